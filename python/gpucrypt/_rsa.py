"""RSA on many short messages under one key. Every column is in host memory."""

from array import array
from typing import Any, Literal

from . import _memory
from ._batches import Backend, Verdicts, run
from ._columns import Column, Shared, column, fixed_output
from ._curves import Results, flags
from ._keys import Passphrase
from ._library import Handle, lib

SignatureHash = Literal["sha256", "sha384", "sha512"]
OaepHash = SignatureHash | Literal["sha1"]


class RsaKey:
    """A private or public key, from the contents of a PEM or DER file.

    A private key stays on the CPU, whatever the back end, unless a call has keys_on_gpu=True.
    """

    __module__ = "gpucrypt.batch"

    def __init__(self, data: bytes | str, passphrase: Passphrase = None) -> None:
        text = data.encode() if isinstance(data, str) else bytes(memoryview(data))
        secret = passphrase.encode() if isinstance(passphrase, str) else passphrase
        if secret is not None and b"\0" in secret:
            raise ValueError("a passphrase cannot hold a NUL byte")
        self._handle = Handle(
            "RSA key",
            lambda out: lib.gpucrypt_rsa_key_load(out, text, len(text), secret),
            lib.gpucrypt_rsa_key_destroy,
        )
        with self._handle.use() as key:
            self.size: int = lib.gpucrypt_rsa_key_size(key)  # of each ciphertext and signature

    def close(self) -> None:
        """Wipe the library's copy of the key now, and not when this object is collected."""
        self._handle.close()

    def encrypt(
        self,
        messages: Any,
        *,
        hash: OaepHash = "sha256",
        label: bytes = b"",
        backend: Backend = "cpu",
    ) -> Column:
        """RSAES-OAEP, with MGF1 on the same hash."""
        texts = column(messages)
        ciphertexts = fixed_output(len(texts), self.size)
        with self._handle.use() as key:
            arguments = ciphertexts, key.value, texts, Shared(label)
            run("rsa_encrypt", len(texts), backend, hash.encode(), *arguments)
        return ciphertexts

    def decrypt(
        self,
        ciphertexts: Any,
        *,
        hash: OaepHash = "sha256",
        label: bytes = b"",
        backend: Backend = "cpu",
        keys_on_gpu: bool = False,
    ) -> Results:
        """The messages. One that does not pass is empty."""
        texts = column(ciphertexts)
        count = len(texts)
        rooms, lengths = fixed_output(count, self.size), memoryview(bytearray(4 * count))
        with self._handle.use() as key:
            arguments = rooms, _memory.address(lengths), key.value, texts, Shared(label)
            passed = run(
                "rsa_decrypt", count, backend, hash.encode(), *arguments, flags(keys_on_gpu)
            )
        offsets = range(0, count * self.size, self.size)
        return Results(Column(rooms.data, offsets, array("Q", lengths.cast("I"))), passed)

    def sign(
        self,
        messages: Any,
        *,
        hash: SignatureHash = "sha256",
        backend: Backend = "cpu",
        keys_on_gpu: bool = False,
    ) -> Column:
        """RSASSA-PKCS1-v1_5."""
        texts = column(messages)
        signatures = fixed_output(len(texts), self.size)
        with self._handle.use() as key:
            arguments = signatures, key.value, texts, flags(keys_on_gpu)
            run("rsa_sign", len(texts), backend, hash.encode(), *arguments)
        return signatures

    def verify(
        self,
        messages: Any,
        signatures: Any,
        *,
        hash: SignatureHash = "sha256",
        backend: Backend = "cpu",
    ) -> Verdicts:
        """Whether each signature is good."""
        texts = column(messages)
        with self._handle.use() as key:
            arguments = key.value, texts, column(signatures)
            return run("rsa_verify", len(texts), backend, hash.encode(), *arguments)
