"""age's HPKE stanzas by pyca/cryptography. As a program, it is an age-plugin-pq."""

import base64
import contextlib
import hashlib
import hmac
import sys

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric import ec, mlkem, x25519
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

ALPHABET = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
GENERATORS = 0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3


def to_bech32(prefix, data):
    bits = "".join(f"{byte:08b}" for byte in data) + "0" * (-8 * len(data) % 5)
    digits = [int(bits[at : at + 5], 2) for at in range(0, len(bits), 5)]
    codes = prefix.encode()
    check = 1
    for digit in [c >> 5 for c in codes] + [0] + [c & 31 for c in codes] + digits + [0] * 6:
        top, check = check >> 25, (check & 0x1FFFFFF) << 5 ^ digit
        for bit, generator in enumerate(GENERATORS):
            check ^= generator * (top >> bit & 1)
    digits += [(check ^ 1) >> shift & 31 for shift in range(25, -1, -5)]
    return f"{prefix}1{''.join(ALPHABET[digit] for digit in digits)}"


def from_bech32(text):
    bits = "".join(f"{ALPHABET.index(c):05b}" for c in text.lower().rpartition("1")[2][:-6])
    return bytes(int(bits[at : at + 8], 2) for at in range(0, len(bits) - 7, 8))


def encode(data):
    return base64.b64encode(data).decode().rstrip("=")


def decode(text):
    return base64.b64decode(text + "==")


def read_stanza(lines):
    words, body = next(lines).split()[1:], ""
    while len(line := next(lines).strip()) == 64:
        body += line
    return words, decode(body + line)


def suite(kem):
    return hpke.Suite(kem, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)


def info(kind):
    return f"age-encryption.org/{kind}".encode()


def mac(key, message):
    return hmac.digest(key, message, "sha256")


class Token:
    """The private half of a tagged recipient, which hardware would hold."""

    def __init__(self, post_quantum):
        self.curve = ec.generate_private_key(ec.SECP256R1())
        self.lattice = mlkem.MLKEM768PrivateKey.generate() if post_quantum else None
        form = PublicFormat.UncompressedPoint if post_quantum else PublicFormat.CompressedPoint
        self.point = self.curve.public_key().public_bytes(Encoding.X962, form)
        public = self.lattice.public_key().public_bytes_raw() if post_quantum else b""
        self.recipient = to_bech32("age1tagpq" if post_quantum else "age1tag", public + self.point)

    def check(self, sealed):
        """Asserts that the first stanza has our tag, and holds the key of the header's MAC."""
        covered, _, rest = sealed.partition(b"--- ")
        (kind, tag, sent), body = read_stanza(iter(covered.decode().split("\n")[1:]))
        sent = decode(sent)
        assert kind == ("mlkem768p256tag" if self.lattice else "p256tag")
        assert decode(tag) == mac(info(kind), sent + hashlib.sha256(self.point).digest()[:4])[:4]
        if self.lattice:
            file_key = self._open_hybrid(sent, body, info(kind))
        else:
            file_key = suite(hpke.KEM.P256).decrypt(sent + body, self.curve, info(kind))
        key = mac(mac(b"", file_key), b"header\1")
        assert rest.startswith(encode(mac(key, covered + b"---")).encode())

    def _open_hybrid(self, sent, body, context):
        """cryptography has no suite for MLKEM768-P256."""
        share = sent[1088:]
        peer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), share)
        halves = self.lattice.decapsulate(sent[:1088]) + self.curve.exchange(ec.ECDH(), peer)
        shared = hashlib.sha3_256(halves + share + self.point + b"MLKEM768-P256").digest()
        name = b"HPKE-v1HPKE\x00\x50\x00\x01\x00\x03"
        hashes = mac(b"", name + b"psk_id_hash") + mac(b"", name + b"info_hash" + context)
        secret = mac(shared, name + b"secret")
        key, nonce = (
            mac(secret, bytes([0, size]) + name + label + b"\0" + hashes + b"\1")[:size]
            for size, label in ((32, b"key"), (12, b"base_nonce"))
        )
        return ChaCha20Poly1305(key).decrypt(nonce, body, None)


def serve():
    kind, hybrid = "mlkem768x25519", suite(hpke.KEM.MLKEM768_X25519)
    answers = []
    while (message := read_stanza(sys.stdin))[0] != ["done"]:
        match message:
            case ["add-recipient", text], _:
                data = from_bech32(text)
                public = hpke.MLKEM768X25519PublicKey(
                    mlkem.MLKEM768PublicKey.from_public_bytes(data[:1184]),
                    x25519.X25519PublicKey.from_public_bytes(data[1184:]),
                )
            case ["add-identity", text], _:
                assert text.startswith("AGE-PLUGIN-PQ-1")
                seeds = hashlib.shake_256(from_bech32(text)).digest(96)
                private = hpke.MLKEM768X25519PrivateKey(
                    mlkem.MLKEM768PrivateKey.from_seed_bytes(seeds[:64]),
                    x25519.X25519PrivateKey.from_private_bytes(seeds[64:]),
                )
                public = private.public_key()
            case ["wrap-file-key"], file_key:
                sent = hybrid.encrypt(file_key, public, info(kind))
                answers = [(f"recipient-stanza 0 {kind} {encode(sent[:-32])}", sent[-32:])]
            case ["recipient-stanza", "0", "mlkem768x25519", share], body:
                with contextlib.suppress(InvalidTag):
                    file_key = hybrid.decrypt(decode(share) + body, private, info(kind))
                    answers = [("file-key 0", file_key)]
    for words, body in answers:
        print(f"-> {words}\n{encode(body)}", flush=True)
        read_stanza(sys.stdin)
    print("-> done\n", flush=True)


if __name__ == "__main__":
    serve()
