"""Many small items in one call, on every core or on a GPU.

Items come as a list of bytes, an Arrow array, a Column, or a NumPy or CUDA array with a row for
each. Only a list is copied. `backend` says what works on host memory; a CUDA array's own device
works on that. A result is a Column in host memory, unless `out` gives it a buffer or CUDA array.
"""

from typing import Any

from ._batches import Backend, Verdicts, run
from ._columns import Column, column, fixed_output
from ._curves import (
    KeyPairs,
    Results,
    ed25519_add_pair,
    ed25519_add_public,
    ed25519_keygen,
    ed25519_sign,
    ed25519_verify,
    x25519,
    x25519_public,
)
from ._records import Opened, Sealed, open, open_each, seal
from ._rsa import RsaKey

__all__ = [
    "Column",
    "KeyPairs",
    "Opened",
    "Results",
    "RsaKey",
    "Sealed",
    "Verdicts",
    "ed25519_add_pair",
    "ed25519_add_public",
    "ed25519_keygen",
    "ed25519_sign",
    "ed25519_verify",
    "open",
    "open_each",
    "seal",
    "sha256",
    "sha512",
    "x25519",
    "x25519_public",
]


def sha256(messages: Any, *, out: Any = None, backend: Backend = "cpu") -> Column:
    """The digest of each message, of 32 bytes."""
    return _hash(b"sha256", 32, column(messages), out, backend)


def sha512(messages: Any, *, out: Any = None, backend: Backend = "cpu") -> Column:
    """The digest of each message, of 64 bytes."""
    return _hash(b"sha512", 64, column(messages), out, backend)


def _hash(name: bytes, size: int, messages: Column, out: Any, backend: Backend) -> Column:
    digests = fixed_output(len(messages), size, out)
    run("hash", len(messages), backend, name, digests, messages)
    return digests
