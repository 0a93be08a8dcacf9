"""Sealing and opening a whole message in memory."""

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING

from . import _keys, _memory
from ._keys import Context, GcmKey, Keys, Passphrase
from ._library import ARMOR, Handle, check, engine, lib

if TYPE_CHECKING:
    from typing_extensions import Buffer


def encrypt(
    data: "Buffer",
    recipients: Keys = None,
    *,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
    identities: Keys = None,
    armor: bool = False,
) -> bytes:
    """Seal `data` as an age file, to recipients or a passphrase; or with `gcm_key`, in AES-GCM."""
    with _keys.for_sealing(recipients, passphrase, gcm_key, context, identities) as keyring:
        return _convert(lib.gpucrypt_seal, keyring, data, ARMOR if armor else 0)


def decrypt(
    data: "Buffer",
    identities: Keys = None,
    *,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
) -> bytes:
    """Open the bytes of a sealed file, armored or not. It must be authentic as a whole."""
    with _keys.for_opening(identities, passphrase, gcm_key, context) as keyring:
        return _convert(lib.gpucrypt_open, keyring, data)


def _convert(function: Callable[..., int], keyring: Handle, data: "Buffer", *flags: int) -> bytes:
    view = _memory.contiguous(data)
    message = (_memory.address(view), view.nbytes)
    out, size = ctypes.c_void_p(), ctypes.c_size_t()
    try:
        with engine().use() as workers, keyring.use() as keys:
            check(function(ctypes.byref(out), ctypes.byref(size), workers, keys, *message, *flags))
        result, start = _memory.unfilled_bytes(size.value)
        ctypes.memmove(start, out, size.value)
        return result
    finally:
        lib.gpucrypt_free(out)
