"""libgpucrypt through ctypes, which releases the GIL for each call: statuses and handles."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from ._errors import AuthenticationError, DeviceError, Error, FormatError, NoKeyError

StrPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# From gpucrypt_file.h.
ARMOR = 1
SYNC = 2
NOSYNC = 4

_ERR_SYSTEM = 6
_EXCEPTIONS: dict[int, type[Exception]] = {
    1: ValueError,
    3: DeviceError,
    4: DeviceError,
    5: MemoryError,
    7: AuthenticationError,
    8: FormatError,
    9: NoKeyError,
}

_POINTER = c_void_p
_PROTOTYPES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "version": (c_char_p,),
    "last_error": (c_char_p,),
    "engine_open": (c_int, _POINTER, c_char_p, c_uint, c_uint),
    "keyring_create": (c_int, _POINTER),
    "keyring_destroy": (None, _POINTER),
    "keyring_add_recipients": (c_int, _POINTER, c_char_p),
    "keyring_add_recipients_file": (c_int, _POINTER, c_char_p),
    "keyring_add_identities": (c_int, _POINTER, c_char_p),
    "keyring_add_identities_file": (c_int, _POINTER, c_char_p),
    "keyring_add_recipients_of": (c_int, _POINTER, _POINTER),
    "keyring_allow_plugins": (c_int, _POINTER, _POINTER, _POINTER),
    "keyring_set_passphrase": (c_int, _POINTER, c_char_p),
    "keyring_set_gcm_key": (c_int, _POINTER, c_char_p, c_size_t),
    "keyring_set_gcm_key_file": (c_int, _POINTER, c_char_p),
    "keyring_set_gcm_context": (c_int, _POINTER, c_char_p, c_size_t),
    "keyring_warnings": (c_char_p, _POINTER),
    "seal": (c_int, _POINTER, _POINTER, _POINTER, _POINTER, _POINTER, c_size_t, c_uint),
    "open": (c_int, _POINTER, _POINTER, _POINTER, _POINTER, _POINTER, c_size_t),
    "free": (None, _POINTER),
    "reader_open": (c_int, _POINTER, _POINTER, _POINTER, c_char_p),
    "reader_close": (None, _POINTER),
    "reader_size": (c_uint64, _POINTER),
    "reader_read": (c_int, _POINTER, _POINTER, c_size_t),
    "reader_read_cuda": (c_int, _POINTER, _POINTER, c_size_t, _POINTER),
    "writer_open": (c_int, _POINTER, _POINTER, _POINTER, c_char_p, c_uint),
    "writer_write": (c_int, _POINTER, _POINTER, c_size_t),
    "writer_write_cuda": (c_int, _POINTER, _POINTER, c_size_t, _POINTER),
    "writer_commit": (c_int, _POINTER),
    "writer_close": (None, _POINTER),
    "batch_seal": (c_int, _POINTER, c_char_p, *[_POINTER] * 6, c_uint),
    "batch_open": (c_int, _POINTER, c_char_p, *[_POINTER] * 6),
    "batch_hash": (c_int, _POINTER, c_char_p, _POINTER, _POINTER),
    "batch_x25519": (c_int, *[_POINTER] * 4, c_uint),
    "batch_ed25519_keygen": (c_int, *[_POINTER] * 4, c_uint),
    "batch_ed25519_sign": (c_int, *[_POINTER] * 4, c_uint),
    "batch_ed25519_verify": (c_int, *[_POINTER] * 4),
    "batch_ed25519_add_pair": (c_int, *[_POINTER] * 4, c_uint),
    "batch_ed25519_add_public": (c_int, *[_POINTER] * 4),
    "rsa_key_load": (c_int, _POINTER, c_char_p, c_size_t, c_char_p),
    "rsa_key_destroy": (None, _POINTER),
    "rsa_key_size": (c_size_t, _POINTER),
    "batch_rsa_encrypt": (c_int, _POINTER, c_char_p, *[_POINTER] * 4),
    "batch_rsa_decrypt": (c_int, _POINTER, c_char_p, *[_POINTER] * 5, c_uint),
    "batch_rsa_sign": (c_int, _POINTER, c_char_p, *[_POINTER] * 3, c_uint),
    "batch_rsa_verify": (c_int, _POINTER, c_char_p, *[_POINTER] * 3),
}


def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(
        os.path.join(os.path.dirname(__file__), "libgpucrypt.so.1"), use_errno=True
    )
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, f"gpucrypt_{name}")
        function.restype, function.argtypes = result, arguments
    return library


lib = _load()


def check(status: int, subject: str | None = None) -> None:
    """Raise the exception for this thread's last call, if it failed. `subject` names its file."""
    if status == 0:
        return
    number = ctypes.get_errno()
    cause = os.fsdecode(lib.gpucrypt_last_error())
    if subject is not None:
        cause = cause.removeprefix(f"{subject}: ")
    if status == _ERR_SYSTEM and number != 0:
        raise OSError(number, cause, subject)
    exception = OSError if status == _ERR_SYSTEM else _EXCEPTIONS.get(status, Error)
    raise exception(cause if subject is None else f"{subject}: {cause}")


def c_path(path: StrPath) -> bytes:
    """The path as a C string, which a NUL would silently shorten."""
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("a path cannot hold a NUL byte")
    return encoded


class Handle:
    """Owns a pointer of the library, until close(), garbage collection or the interpreter's exit.

    Releasing waits for other threads' calls. A forked child neither uses nor releases the pointer.
    """

    def __init__(
        self, name: str, create: Callable[[Any], int], release: Callable[[c_void_p], None]
    ) -> None:
        self.name = name
        self._pid = os.getpid()
        self._pointer = c_void_p()
        # Each thread holds a lock of its own during a call. Unlike a count of calls, a lock stays
        # right wherever KeyboardInterrupt strikes.
        self._users: dict[int, threading.RLock] = {}
        self.close = weakref.finalize(
            self, self._release, self._pid, self._users, self._pointer, release
        )
        check(create(byref(self._pointer)), name)

    @staticmethod
    def _release(
        pid: int,
        users: "dict[int, threading.RLock]",
        pointer: c_void_p,
        release: Callable[[c_void_p], None],
    ) -> None:
        if os.getpid() != pid:
            return
        for lock in users.copy().values():
            with lock:
                pass
        release(pointer)

    @property
    def closed(self) -> bool:
        return not self.close.alive

    def require_usable(self) -> None:
        if os.getpid() != self._pid:
            raise Error(f"{self.name}: opened before fork(); open it again in this process")
        if self.closed:
            raise ValueError(f"{self.name}: I/O operation on closed file")

    @contextmanager
    def use(self) -> Iterator[c_void_p]:
        """The pointer, which stays valid within the block."""
        self.require_usable()
        with self._users.setdefault(threading.get_ident(), threading.RLock()):
            self.require_usable()  # a release that began meanwhile has not seen this lock
            yield self._pointer


_engine: Handle | None = None
_engine_lock = threading.Lock()


def engine() -> Handle:
    """The process's engine, which keeps its threads and pinned buffers between calls.

    Its back end is the CPU: "auto" could make a CUDA context that the program did not ask for, and
    CUDA tensors are handled on their own device anyway. At exit it refuses further calls, but is
    left open, since a daemon thread may just have opened a file on it.
    """
    global _engine
    with _engine_lock:
        # The main thread may still need an engine in an atexit function that runs after ours.
        if _engine is None or (
            _engine.closed and threading.current_thread() is threading.main_thread()
        ):
            _engine = Handle(
                "gpucrypt", lambda out: lib.gpucrypt_engine_open(out, b"cpu", 0, 0), lambda _: None
            )
        return _engine


def _forget_engine() -> None:
    global _engine, _engine_lock
    _engine, _engine_lock = None, threading.Lock()


os.register_at_fork(after_in_child=_forget_engine)
