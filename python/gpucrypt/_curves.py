"""X25519 and Ed25519 on many keys. Plain bytes, in place of a column, serve every item.

Private keys stay on the CPU, whatever the back end, unless a call has keys_on_gpu=True.
"""

import os
from typing import Any, NamedTuple

from ._batches import Backend, Verdicts, run
from ._columns import Column, Shared, column, column_or_shared, fixed_output

_SIZE, _PAIR_SIZE, _CHILD_SIZE, _SIGNATURE_SIZE = 32, 64, 96, 64


class Results(NamedTuple):
    """An item that has not passed has no value: its bytes, if any, are zeros."""

    values: Column
    passed: Verdicts


class KeyPairs(NamedTuple):
    """A pair is secret: it is a seed, and then the public key."""

    pairs: Column
    public_keys: Column


def flags(keys_on_gpu: bool) -> int:
    return 2 if keys_on_gpu else 0  # GPUCRYPT_KEYS_ON_GPU


def _inputs(*inputs: Any) -> tuple[int, list[Column | Shared]]:
    """How many items there are, and the columns."""
    columns = [column_or_shared(each) for each in inputs]
    counts = [len(each) for each in columns if isinstance(each, Column)]
    if not counts:
        raise TypeError("bytes serve every item, so at least one input must be a list or an array")
    return counts[0], columns


def x25519(
    private_keys: Any,
    public_keys: Any,
    *,
    out: Any = None,
    backend: Backend = "cpu",
    keys_on_gpu: bool = False,
) -> Results:
    """The shared secrets. One of zero, from a public key of low order, does not pass."""
    count, inputs = _inputs(private_keys, public_keys)
    secrets = fixed_output(count, _SIZE, out)
    return Results(secrets, run("x25519", count, backend, secrets, *inputs, flags(keys_on_gpu)))


def x25519_public(
    private_keys: Any, *, out: Any = None, backend: Backend = "cpu", keys_on_gpu: bool = False
) -> Column:
    """The public key of each private key, which is any 32 random bytes."""
    keys = column(private_keys)
    public_keys = fixed_output(len(keys), _SIZE, out)
    run("x25519", len(keys), backend, public_keys, keys, None, flags(keys_on_gpu))
    return public_keys


def ed25519_keygen(
    seeds: Any,
    *,
    out: Any = None,
    public_out: Any = None,
    backend: Backend = "cpu",
    keys_on_gpu: bool = False,
) -> KeyPairs:
    """The keys of these seeds of 32 bytes; or, for a number, that many random keys."""
    given = (
        Column(os.urandom(seeds * _SIZE), width=_SIZE) if isinstance(seeds, int) else column(seeds)
    )
    count = len(given)
    keys = KeyPairs(fixed_output(count, _PAIR_SIZE, out), fixed_output(count, _SIZE, public_out))
    run("ed25519_keygen", count, backend, *keys, given, flags(keys_on_gpu))
    return keys


def ed25519_sign(
    pairs: Any,
    messages: Any,
    *,
    out: Any = None,
    backend: Backend = "cpu",
    keys_on_gpu: bool = False,
) -> Column:
    """Signatures of 64 bytes. Each pair must be as ed25519_keygen or ed25519_add_pair made it."""
    count, inputs = _inputs(pairs, messages)
    signatures = fixed_output(count, _SIGNATURE_SIZE, out)
    run("ed25519_sign", count, backend, signatures, *inputs, flags(keys_on_gpu))
    return signatures


def ed25519_verify(
    public_keys: Any, messages: Any, signatures: Any, *, backend: Backend = "cpu"
) -> Verdicts:
    """Whether each signature is good, exactly as OpenSSL would judge it."""
    count, inputs = _inputs(public_keys, messages, signatures)
    return run("ed25519_verify", count, backend, *inputs)


def ed25519_add_pair(
    pairs: Any,
    scalars: Any,
    *,
    out: Any = None,
    backend: Backend = "cpu",
    keys_on_gpu: bool = False,
) -> Column:
    """Children's pairs, of 96 bytes: the last 32 are the public key. A scalar has 32 bytes."""
    count, inputs = _inputs(pairs, scalars)
    children = fixed_output(count, _CHILD_SIZE, out)
    run("ed25519_add_pair", count, backend, children, *inputs, flags(keys_on_gpu))
    return children


def ed25519_add_public(
    public_keys: Any, scalars: Any, *, out: Any = None, backend: Backend = "cpu"
) -> Results:
    """The same children's public keys. A parent that is no point does not pass."""
    count, inputs = _inputs(public_keys, scalars)
    children = fixed_output(count, _SIZE, out)
    return Results(children, run("ed25519_add_public", count, backend, children, *inputs))
