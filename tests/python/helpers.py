"""What the tests share. Sealed inputs come from age, or from the command where age is missing."""

import os
import random
import shutil
import subprocess
import sys
import textwrap

import pytest

CHUNK = 64 << 10
TAG = 16
HAS_AGE = shutil.which("age") is not None
needs_age = pytest.mark.skipif(not HAS_AGE, reason="age is not installed")


def optional(module):
    return pytest.importorskip(module, reason=f"no {module}, which FULL=1 installs")


def run(*command, data=b"", **options):
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True, **options).stdout


def noise(size):
    return random.Random(size).randbytes(size)


class Key:
    def __init__(self, file):
        run("gpucrypt", "keygen", "-out", file)
        self.file = file
        self.secret = file.read_text().split()[-1]
        self.recipient = run("gpucrypt", "keygen", "-y", file).decode().strip()

    def seal(self, data, path):
        tool = ["age"] if HAS_AGE else ["gpucrypt", "seal"]
        path.write_bytes(run(*tool, "-r", self.recipient, data=data))
        return path

    def open(self, path):
        tool = ["age", "-d"] if HAS_AGE else ["gpucrypt", "open"]
        return run(*tool, "-i", self.file, data=path.read_bytes())


def flip(path, offset):
    """Flips a bit of the ciphertext of one byte of plaintext."""
    sealed = bytearray(path.read_bytes())
    payload = sealed.index(b"\n", sealed.index(b"\n--- ") + 1) + 1 + 16  # past the MAC and nonce
    sealed[payload + offset + offset // CHUNK * TAG] ^= 1
    path.write_bytes(sealed)


def python(code, key, path, **environment):
    """Runs code in a new interpreter, in which `path`, `recipient` and the identity are set."""
    prologue = "import os, sys, gpucrypt\npath, recipient = sys.argv[1:]\n"
    return subprocess.run(
        [sys.executable, "-c", prologue + textwrap.dedent(code), path, key.recipient],
        env={**os.environ, "GPUCRYPT_IDENTITY": str(key.file), **environment},
        capture_output=True,
        text=True,
        timeout=300,
    )


def random_index(rng, shape):
    def item(length):
        if length and rng.random() < 0.2:
            return rng.randrange(-length, length)
        bounds = [rng.choice([None, rng.randint(-length - 2, length + 2)]) for _ in range(2)]
        return slice(*bounds, rng.choice([None, None, 1, 2, 3, 50]))

    items = [item(length) for length in shape]
    start = rng.randint(0, len(items))
    form = rng.randrange(4)
    if form == 0:
        del items[start:]
    elif form == 1:
        items[start : rng.randint(start, len(items))] = [...]
    elif form == 2:
        items.insert(start, None)
    return tuple(items)
