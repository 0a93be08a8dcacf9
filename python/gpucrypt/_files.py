"""Sealed files as Python file objects."""

import ctypes
import errno
import io
import operator
import os
import sys
import threading
from types import TracebackType
from typing import TYPE_CHECKING, Literal, overload

from . import _keys, _memory
from ._keys import Context, GcmKey, Keys, Passphrase
from ._library import StrPath
from ._sealed import CHUNK, Reader, Writer

if TYPE_CHECKING:
    from typing_extensions import Buffer


class ReadableFile(io.BufferedIOBase):
    """The plaintext of a sealed file. It is seekable, and gives only verified bytes."""

    mode = "rb"

    def __init__(self, reader: Reader) -> None:
        self.name = reader.name
        self._reader = reader
        self._lock = threading.RLock()
        self._position = 0
        self._chunk = (0, b"")  # the offset and plaintext of the chunk that small reads last used

    def readable(self) -> bool:
        self._reader.handle.require_usable()
        return True

    seekable = readable

    def tell(self) -> int:
        self._reader.handle.require_usable()
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        with self._locked():
            origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._reader.size}
            if whence not in origins:
                raise ValueError(f"whence must be 0, 1 or 2, not {whence!r}")
            position = origins[whence] + operator.index(offset)
            if position < 0:
                # zipfile, among others, expects what lseek() gives here.
                raise OSError(errno.EINVAL, "cannot seek before the start", self.name)
            self._position = position
            return position

    def read(self, size: int | None = -1, /) -> bytes:
        with self._locked():
            size = self._available(size)
            if size >= CHUNK:
                data = self._reader.read_bytes(self._position, size)
            else:
                data = self._peek(self._position, size)
                data += self._peek(self._position + len(data), size - len(data))
            self._position += size
            return data

    def read1(self, size: int | None = -1, /) -> bytes:
        return self.read(CHUNK if size is None or size < 0 else size)

    def readinto(self, buffer: "Buffer", /) -> int:
        with self._locked(), _memory.view_of(buffer) as view:
            if view.readonly or not view.c_contiguous:
                raise TypeError("readinto() needs a writable, contiguous buffer")
            size = self._available(view.nbytes)
            if size < CHUNK:
                ctypes.memmove(_memory.address(view), self.read(size), size)
            else:
                self._reader.read([(self._position, size, _memory.address(view))])
                self._position += size
            return size

    def readline(self, size: int | None = -1, /) -> bytes:
        with self._locked():
            position, end = self._position, self._position + self._available(size)
            parts = [b""]
            while position < end and not parts[-1].endswith(b"\n"):
                chunk, start = self._chunk_at(position)
                stop = chunk.find(b"\n", start) + 1 or len(chunk)
                parts.append(chunk[start : min(stop, start + end - position)])
                position += len(parts[-1])
            self._position = position
            return b"".join(parts)

    def peek(self, size: int = 0, /) -> bytes:
        """Some of the next bytes, without moving past them."""
        with self._locked():
            return self._peek(self._position, self._available(max(size, io.DEFAULT_BUFFER_SIZE)))

    @property
    def closed(self) -> bool:
        return self._reader.handle.closed

    def close(self) -> None:
        self._reader.handle.close()
        self._chunk = (0, b"")

    def _locked(self) -> "threading.RLock":
        self._reader.handle.require_usable()  # first, since fork() may have copied the lock as held
        return self._lock

    def _available(self, size: int | None) -> int:
        rest = max(self._reader.size - self._position, 0)
        return rest if size is None or size < 0 else min(operator.index(size), rest)

    def _chunk_at(self, position: int) -> tuple[bytes, int]:
        """The chunk that holds `position`, and the index of that byte in it."""
        index = position % CHUNK
        offset, chunk = self._chunk
        if offset != position - index or not chunk:
            offset = position - index
            chunk = self._reader.read_bytes(offset, min(CHUNK, self._reader.size - offset))
            self._chunk = (offset, chunk)
        return chunk, index

    def _peek(self, position: int, size: int) -> bytes:
        """Up to `size` bytes, as far as the end of one chunk."""
        if size == 0:
            return b""
        chunk, start = self._chunk_at(position)
        return chunk[start : start + size]


class WritableFile(io.BufferedIOBase):
    """A new sealed file. It appears only on close(), or at a clean end of `with`."""

    mode = "wb"

    def __init__(self, writer: Writer) -> None:
        self.name = writer.name
        self._writer = writer
        self._in_with = False
        self._older_exception: BaseException | None = None

    def writable(self) -> bool:
        self._writer.handle.require_usable()
        return True

    def tell(self) -> int:
        self._writer.handle.require_usable()
        return self._writer.size

    def write(self, data: "Buffer", /) -> int:
        with _memory.contiguous(data) as view:
            self._writer.write([(_memory.address(view), view.nbytes)])
            return view.nbytes

    def flush(self) -> None:
        """Does nothing: only a file's last chunk may be short."""
        self._writer.handle.require_usable()

    @property
    def closed(self) -> bool:
        return self._writer.handle.closed

    def close(self) -> None:
        """Commit: create the file, or replace it atomically."""
        # A wrapper such as TextIOWrapper closes its file even while an exception unwinds. The end
        # of our own `with` block sees whether that exception was handled, so it decides.
        if self._in_with and sys.exc_info()[1] is not self._older_exception:
            return
        if not self.closed:
            self._writer.commit()

    def discard(self) -> None:
        """Close the file, and leave whatever has its name as it was."""
        self._writer.handle.close()

    def __enter__(self) -> "WritableFile":
        self._writer.handle.require_usable()
        self._in_with, self._older_exception = True, sys.exc_info()[1]
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        exception: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._in_with, self._older_exception = False, None
        if kind is None:
            self.close()
        else:
            self.discard()

    def __del__(self) -> None:
        self.discard()  # the inherited method would call close()

    def _dealloc_warn(self, wrapper: object) -> None:
        """The wrappers of the io module call this, and then close(), when they are collected."""
        if not self._in_with:
            self.discard()


@overload
def open(
    path: StrPath,
    mode: Literal["rb"] = "rb",
    *,
    identities: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
) -> ReadableFile: ...


@overload
def open(
    path: StrPath,
    mode: Literal["wb"],
    *,
    recipients: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
    identities: Keys = None,
    sync: bool | None = None,
) -> WritableFile: ...


def open(
    path: StrPath,
    mode: str = "rb",
    *,
    identities: Keys = None,
    recipients: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
    sync: bool | None = None,
) -> ReadableFile | WritableFile:
    """Open a sealed file for reading ("rb"), or begin a new one ("wb").

    `sync` is True for the command's -sync, and False for its -nosync.
    """
    if mode == "rb":
        if recipients is not None or sync is not None:
            raise ValueError('recipients= and sync= are for mode "wb"; reading takes identities=')
        with _keys.for_opening(identities, passphrase, gcm_key, context) as keyring:
            return ReadableFile(Reader(path, keyring))
    if mode == "wb":
        with _keys.for_sealing(recipients, passphrase, gcm_key, context, identities) as keyring:
            return WritableFile(Writer(path, keyring, sync))
    raise ValueError('the mode must be "rb" or "wb"; for text, use io.TextIOWrapper')
