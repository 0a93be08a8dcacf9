"""Records: many small messages, each sealed under an AEAD with a nonce and a tag of its own."""

from typing import Any, Literal, NamedTuple

from ._batches import Backend, Verdicts, run
from ._columns import Column, Shared, column, column_or_shared, fixed_output, output_like
from ._errors import AuthenticationError

Aead = Literal["chacha20-poly1305", "aes-128-gcm", "aes-256-gcm"]

_NONCE_SIZE, _TAG_SIZE = 12, 16
_OWN_NONCES = 1  # GPUCRYPT_OWN_NONCES


class Sealed(NamedTuple):
    """The three columns to store. Each ciphertext is as long as its plaintext."""

    ciphertexts: Column
    nonces: Column
    tags: Column


class Opened(NamedTuple):
    """A record that has not passed has zeros for its plaintext."""

    plaintexts: Column
    passed: Verdicts


def _optional(items: Any) -> Column | Shared | None:
    return None if items is None else column_or_shared(items)


def seal(
    plaintexts: Any,
    key: Any,
    *,
    associated: Any = None,
    nonces: Any = None,
    aead: Aead = "chacha20-poly1305",
    out: Any = None,
    tags_out: Any = None,
    backend: Backend = "cpu",
) -> Sealed:
    """Encrypt and authenticate each record. `key` and `associated` are bytes, or columns.

    Nonces are random, which is safe for 2**32 records under one key. If you give your own, none
    may ever be used twice under a key.
    """
    texts = column(plaintexts)
    count = len(texts)
    sealed = Sealed(
        output_like(texts, out),
        fixed_output(count, _NONCE_SIZE) if nonces is None else column(nonces),
        fixed_output(count, _TAG_SIZE, tags_out),
    )
    inputs = column_or_shared(key), texts, _optional(associated)
    run(
        "seal",
        count,
        backend,
        aead.encode(),
        *sealed,
        *inputs,
        0 if nonces is None else _OWN_NONCES,
    )
    return sealed


def open_each(
    sealed: tuple[Any, Any, Any],
    key: Any,
    *,
    associated: Any = None,
    aead: Aead = "chacha20-poly1305",
    out: Any = None,
    backend: Backend = "cpu",
) -> Opened:
    """Open (ciphertexts, nonces, tags), and give a verdict on each record."""
    texts, nonces, tags = (column(each) for each in sealed)
    plaintexts = output_like(texts, out)
    inputs = column_or_shared(key), texts, nonces, tags, _optional(associated)
    return Opened(plaintexts, run("open", len(texts), backend, aead.encode(), plaintexts, *inputs))


def open(
    sealed: tuple[Any, Any, Any],
    key: Any,
    *,
    associated: Any = None,
    aead: Aead = "chacha20-poly1305",
    out: Any = None,
    backend: Backend = "cpu",
) -> Column:
    """As open_each(), but raise AuthenticationError unless every record passes."""
    opened = open_each(sealed, key, associated=associated, aead=aead, out=out, backend=backend)
    verdicts = opened.passed.data.tobytes()
    if 0 in verdicts:
        raise AuthenticationError(
            f"{verdicts.count(0)} of {len(verdicts)} records failed authentication; "
            f"the first is number {verdicts.index(0)}"
        )
    return opened.plaintexts
