"""Turns the key arguments of every public function into a keyring. No message repeats a secret."""

import errno
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from ctypes import c_void_p
from dataclasses import dataclass

from . import _plugins
from ._errors import NoKeyError
from ._library import Handle, StrPath, c_path, check, lib

Passphrase = str | bytes | None
GcmKey = StrPath | bytearray | None  # the key's bytes, its hex, or the path of its file
Context = str | bytes | None


@dataclass(frozen=True, repr=False)
class Identity:
    """Among `recipients`, it stands for the recipient of each identity in `key`."""

    __module__ = "gpucrypt"

    key: StrPath
    passphrase: Passphrase = None


Key = StrPath | Identity  # a key's text, or the path of a file of keys
Keys = Key | Iterable[Key] | None

# Text is told from a path by its look alone. Asking the file system would show it the secret, and
# would let a file that is named like a recipient take that recipient's place.
_KEY_TEXT = re.compile(
    rb"\n|AGE-SECRET-KEY-1|AGE-PLUGIN-\S+-1|-----BEGIN |\b(ssh|ecdsa|sk)-\S+\s+AAAA"
    rb"|^\W*age1([0-9a-z+._-]+1[0-9a-z]{6}|[0-9a-z]{8})[0-9a-z]*\s*$",
    re.IGNORECASE,
)
_MAYBE_SECRET = re.compile(rb"[0-9A-Z]{20}|[0-9a-z+/=]{40}|[0-9A-Za-z+]{24}")
_HEX_KEY = re.compile(rb"\s*([0-9A-Fa-f]{32}){1,2}\s*")


def for_sealing(
    recipients: Keys, passphrase: Passphrase, gcm_key: GcmKey, context: Context, identities: Keys
) -> AbstractContextManager[Handle]:
    """A keyring that is wiped at the end of the `with` block."""
    keys = _listed(recipients)
    if gcm_key is not None:
        if keys:
            raise ValueError("gcm_key= does not go with recipients=")
        return for_opening(identities, passphrase, gcm_key, context)
    if identities is not None:
        raise ValueError("sealing takes recipients=; identities= only opens a sealed gcm_key=")
    if not keys and passphrase is None:
        raise ValueError("sealing needs recipients=, passphrase= or gcm_key=")
    if keys and passphrase is not None:
        raise ValueError("a file is sealed to recipients or to a passphrase, never to both")
    return _keyring("recipients", keys, passphrase, context=context)


def for_opening(
    identities: Keys, passphrase: Passphrase, gcm_key: GcmKey, context: Context
) -> AbstractContextManager[Handle]:
    """The same for opening, with the file that GPUCRYPT_IDENTITY names as the default identity."""
    if identities is None:
        identities = os.environ.get("GPUCRYPT_IDENTITY") or None
    keys = _listed(identities)
    if not keys and passphrase is None and gcm_key is None:
        raise NoKeyError("opening needs identities=, passphrase=, gcm_key= or GPUCRYPT_IDENTITY")
    return _keyring("identities", keys, passphrase, gcm_key, context)


def _listed(keys: Keys) -> list[Key]:
    if keys is None:
        return []
    return [keys] if isinstance(keys, str | bytes | os.PathLike | Identity) else list(keys)


@contextmanager
def _keyring(
    role: str,
    keys: list[Key],
    passphrase: Passphrase,
    gcm_key: GcmKey = None,
    context: Context = None,
) -> Iterator[Handle]:
    keyring = Handle(role, lib.gpucrypt_keyring_create, lib.gpucrypt_keyring_destroy)
    plugins = _plugins.Relay()
    try:
        with keyring.use() as pointer:
            plugins.enable(pointer)
            if passphrase is not None:
                text = _c_text(passphrase, "passphrase")
                check(lib.gpucrypt_keyring_set_passphrase(pointer, text))
            for index, key in enumerate(keys):
                _add(pointer, role, f"{role}[{index}]", key)
            if gcm_key is not None:
                _set_gcm_key(pointer, gcm_key)
            if context is not None:
                _set_context(pointer, context)
            skipped = os.fsdecode(lib.gpucrypt_keyring_warnings(pointer))
        for line in skipped.splitlines():
            warnings.warn(line, stacklevel=4)
        yield keyring
    finally:
        keyring.close()
        plugins.raise_interruption()


def _add(keyring: c_void_p, role: str, argument: str, key: Key) -> None:
    if isinstance(key, Identity):
        if role != "recipients":
            raise TypeError(f"{argument}: Identity is for sealing; give its key as it is")
        with _keyring("identities", [key.key], key.passphrase) as owner, owner.use() as pointer:
            check(lib.gpucrypt_keyring_add_recipients_of(keyring, pointer), argument)
        return

    text = c_path(key) if isinstance(key, os.PathLike) else _c_text(key, argument)
    if not isinstance(key, os.PathLike) and _KEY_TEXT.search(text):
        check(getattr(lib, f"gpucrypt_keyring_add_{role}")(keyring, text), argument)
        return

    path = os.path.expanduser(text)
    # A key that lost its first characters looks like a path, which the library's message names.
    if _MAYBE_SECRET.search(path) and not os.path.exists(path):
        raise FileNotFoundError(errno.ENOENT, f"{argument} is neither a key nor an existing file")
    check(getattr(lib, f"gpucrypt_keyring_add_{role}_file")(keyring, path), os.fsdecode(path))


def _set_gcm_key(keyring: c_void_p, key: StrPath | bytearray) -> None:
    if isinstance(key, bytes | bytearray):
        if _HEX_KEY.fullmatch(key):  # 32 digits could pass for a key of 32 bytes
            raise ValueError("gcm_key as bytes is the key itself; give hex as a str")
        check(lib.gpucrypt_keyring_set_gcm_key(keyring, bytes(key), len(key)), "gcm_key")
        return

    text = c_path(key) if isinstance(key, os.PathLike) else _c_text(key, "gcm_key")
    if isinstance(key, str) and _HEX_KEY.fullmatch(text):
        _set_gcm_key(keyring, bytes.fromhex(key))
        return
    path = os.path.expanduser(text)
    if isinstance(key, str) and not os.path.exists(path):  # it may be a password
        raise FileNotFoundError(errno.ENOENT, "gcm_key is neither hex nor an existing file")
    check(lib.gpucrypt_keyring_set_gcm_key_file(keyring, path), os.fsdecode(path))


def _set_context(keyring: c_void_p, context: object) -> None:
    if isinstance(context, str):
        context = context.encode("utf-8", "surrogateescape")
    if not isinstance(context, bytes):
        raise TypeError(f"context must be str or bytes, not {type(context).__name__}")
    check(lib.gpucrypt_keyring_set_gcm_context(keyring, context, len(context)))


def _c_text(value: object, argument: str) -> bytes:
    if isinstance(value, str):
        # UnicodeEncodeError would carry the text. The escapes from os.environ can be encoded.
        if re.search("[\ud800-\udc7f\udd00-\udfff]", value):
            raise ValueError(f"{argument} is not valid Unicode")
        value = value.encode("utf-8", "surrogateescape")
    if not isinstance(value, bytes):
        raise TypeError(f"{argument} must be str or bytes, not {type(value).__name__}")
    if not value:
        raise ValueError(f"{argument} is empty")
    if b"\0" in value:
        raise ValueError(f"{argument} holds a NUL byte")
    return value
