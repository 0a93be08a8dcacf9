"""public_keys.py SET BACKEND: checks a set of $SHARED/vectors, and prints how many rows it had."""

import itertools
import math
import os
import re
import sys
from pathlib import Path

from gpucrypt import batch

VECTORS = Path(os.environ["SHARED"]) / "vectors"
PUBLIC = {"backend": sys.argv[2]}
PRIVATE = {**PUBLIC, "keys_on_gpu": True}


def rows(text, pattern, last):
    """Every field so far, each time that the one named `last` comes."""
    row = {}
    for name, value in re.findall(pattern, text, re.MULTILINE):
        row[name] = value
        if name == last:
            yield dict(row)


def assignments(path, last):
    return list(rows((VECTORS / path).read_text(), r"^(\w+) = (\w+)", last))


def field(group, name):
    return [bytes.fromhex(row[name]) for row in group]


def x25519():
    known = assignments("x25519/rfc7748.txt", "OUTPUT_U")
    products = batch.x25519(field(known, "INPUT_SCALAR"), field(known, "INPUT_U"), **PRIVATE)
    assert list(products.values) == field(known, "OUTPUT_U")

    more = assignments("x25519/rfc7748-dh-iterated.txt", "K")
    private = field(more, "ALICE_PRIVATE") + field(more, "BOB_PRIVATE")
    public = field(more, "ALICE_PUBLIC") + field(more, "BOB_PUBLIC")
    assert list(batch.x25519_public(private, **PRIVATE)) == public
    assert list(batch.x25519(private, public[::-1], **PRIVATE).values) == field(more, "SHARED") * 2

    k = u = b"\x09" + bytes(31)
    for _ in range(int(more[0]["ITERATIONS"])):
        k, u = batch.x25519([k], [u], **PRIVATE).values[0], k
    assert [k] == field(more, "K")
    return len(known) + 2


def ed25519():
    table = (VECTORS / "rfc8032/ed25519.tsv").read_text().replace("\t-", "\t").splitlines()[1:]
    known = [line.split("\t")[1:] for line in table]
    for line in (VECTORS / "ed25519/sign-subset.input").read_text().split():
        pair, public, message, signed, _ = line.split(":")
        known.append([pair[:64], public, message, signed[:128]])
    seeds, public, messages, signatures = (field(known, index) for index in range(4))

    keys = batch.ed25519_keygen(seeds, **PRIVATE)
    assert list(keys.public_keys) == public
    assert list(batch.ed25519_sign(keys.pairs, messages, **PRIVATE)) == signatures
    assert all(batch.ed25519_verify(public, messages, signatures, **PUBLIC))
    assert not any(batch.ed25519_verify(public, [x + b"!" for x in messages], signatures, **PUBLIC))
    return len(known)


def rsa_key(*numbers):
    """From the integers of PKCS #1's RSAPublicKey or RSAPrivateKey."""

    def element(tag, body):
        size = bytes([len(body)]) if len(body) < 128 else b"\x82" + len(body).to_bytes(2, "big")
        return bytes([tag]) + size + body

    integers = (element(2, each.to_bytes(each.bit_length() // 8 + 1, "big")) for each in numbers)
    return batch.RsaKey(element(0x30, b"".join(integers)))


def private_key(n, e, d, p):
    q = n // p
    return rsa_key(0, n, e, d, p, q, d % (p - 1), d % (q - 1), pow(q, -1, p))


def oaep():
    count = 0
    for name, hash in ("oaep-vect.txt", "sha1"), ("oaep-sha256-sha256.txt", "sha256"):
        text = (VECTORS / "rsa-oaep" / name).read_text()
        known = rows(text, r"^# ([\w ]+): *\n([0-9a-f\s]+)", "Encryption")
        for _, each in itertools.groupby(known, lambda row: row["Modulus"]):
            group = list(each)
            parts = "Modulus", "Public exponent", "Exponent", "Prime 1"
            key = private_key(*(int("".join(group[0][part].split()), 16) for part in parts))
            messages, passed = key.decrypt(field(group, "Encryption"), hash=hash, **PRIVATE)
            assert all(passed) and list(messages) == field(group, "Message")
            count += len(group)
    return count


def find_prime(n, e, d):
    """NIST gives none, but a GPU needs them (SP 800-56B, appendix C.2)."""
    quotient, remainder = divmod((d * e - 1) * math.gcd(n - 1, d * e - 1), n)
    total = (n - remainder) // (quotient + 1) + 1
    p = (total + math.isqrt(total * total - 4 * n)) // 2
    assert 1 < p < n and n % p == 0
    return p


def rsa_signing():
    known = assignments("rsa-pkcs1-sign/SigGen15_186-2.txt", "S")
    for (_, hash), each in itertools.groupby(known, lambda row: (row["n"], row["SHAAlg"].lower())):
        group = list(each)
        n, e, d = (int(group[0][part], 16) for part in "ned")
        key = private_key(n, e, d, find_prime(n, e, d))
        assert list(key.sign(field(group, "Msg"), hash=hash, **PRIVATE)) == field(group, "S")
    return len(known)


def rsa_verifying():
    known = assignments("rsa-pkcs1-sign/SigVer15_186-3.rsp", "Result")
    for row in known:
        key, hash = rsa_key(int(row["n"], 16), int(row["e"], 16)), row["SHAAlg"].lower()
        passed = key.verify(field([row], "Msg"), field([row], "S"), hash=hash, **PUBLIC)
        assert list(passed) == [row["Result"] == "P"]
    return len(known)


print(globals()[sys.argv[1]]())
