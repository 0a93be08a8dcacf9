"""gpucrypt.batch's public-key calls on host memory, against pyca/cryptography."""

import random

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, x25519
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

import gpucrypt
from gpucrypt import batch

SEEDS = [random.Random(seed).randbytes(32) for seed in range(8)]
MESSAGES = [random.Random(size).randbytes(size) for size in range(0, 120, 15)]
CLEAR = serialization.NoEncryption()


@pytest.fixture(scope="module")
def theirs():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture(scope="module")
def ours(theirs):
    return batch.RsaKey(theirs.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, CLEAR))


def test_x25519_agrees_and_refuses_a_zero_secret():
    keys = [x25519.X25519PrivateKey.from_private_bytes(seed) for seed in SEEDS]
    public = list(batch.x25519_public(SEEDS))
    assert public == [key.public_key().public_bytes_raw() for key in keys]
    secrets, passed = batch.x25519(SEEDS[0], [*public, bytes(32)])
    assert list(secrets) == [*(key.exchange(keys[0].public_key()) for key in keys), bytes(32)]
    assert list(passed) == [True] * 8 + [False]


def test_ed25519_agrees_and_names_each_forgery():
    keys = [ed25519.Ed25519PrivateKey.from_private_bytes(seed) for seed in SEEDS]
    pairs, public = batch.ed25519_keygen(SEEDS)
    assert list(public) == [key.public_key().public_bytes_raw() for key in keys]
    signatures = list(batch.ed25519_sign(pairs, MESSAGES))
    assert signatures == [key.sign(text) for key, text in zip(keys, MESSAGES, strict=True)]
    assert list(batch.ed25519_sign(pairs[1], MESSAGES)) == [keys[1].sign(x) for x in MESSAGES]
    signatures[3] = signatures[2]
    verdicts = batch.ed25519_verify(public, MESSAGES, signatures)
    assert list(verdicts) == [item != 3 for item in range(8)]
    with pytest.raises(TypeError, match="each item"):
        bool(verdicts)
    assert len(set(batch.ed25519_keygen(5).public_keys)) == 5


def test_a_child_signs_for_the_public_key_derived_apart():
    pairs, public = batch.ed25519_keygen(1)
    signatures = batch.ed25519_sign(batch.ed25519_add_pair(pairs[0], SEEDS), b"text")
    children, passed = batch.ed25519_add_public(public[0], SEEDS)
    assert all(passed) and len(set(children)) == 8
    for child, signature in zip(children, signatures, strict=True):
        ed25519.Ed25519PublicKey.from_public_bytes(child).verify(signature, b"text")
    assert not batch.ed25519_add_public([b"\2" + bytes(31)], SEEDS[0]).passed[0]


def test_curve_inputs_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="key pair of item 0 has 32 bytes"):
        batch.ed25519_sign(SEEDS, MESSAGES)
    with pytest.raises(ValueError, match="3 items, and another 8"):
        batch.x25519(SEEDS, SEEDS[:3])
    with pytest.raises(TypeError, match="at least one input"):
        batch.x25519(SEEDS[0], SEEDS[1])


@pytest.mark.parametrize("hash", [hashes.SHA1(), hashes.SHA256(), hashes.SHA512()])
@pytest.mark.parametrize("label", [b"", b"a label"])
def test_oaep_crosses_both_ways(theirs, ours, hash, label):
    oaep = padding.OAEP(padding.MGF1(hash), hash, label or None)
    ciphertexts = ours.encrypt(MESSAGES, hash=hash.name, label=label)
    assert [theirs.decrypt(each, oaep) for each in ciphertexts] == MESSAGES
    ciphertexts = [theirs.public_key().encrypt(each, oaep) for each in MESSAGES]
    messages, passed = ours.decrypt([*ciphertexts, b"short"], hash=hash.name, label=label)
    assert list(messages) == [*MESSAGES, b""] and list(passed) == [True] * 8 + [False]
    assert not any(ours.decrypt(ciphertexts, hash=hash.name, label=b"another").passed)


def test_rsa_signatures_agree(theirs, ours):
    wanted = [theirs.sign(each, padding.PKCS1v15(), hashes.SHA512()) for each in MESSAGES]
    assert list(ours.sign(MESSAGES, hash="sha512")) == wanted
    assert all(ours.verify(MESSAGES, wanted, hash="sha512"))
    assert not any(ours.verify(MESSAGES, wanted))
    assert list(ours.sign([])) == list(ours.decrypt([]).values) == []


def test_rsa_refusals_name_their_cause(theirs, ours):
    with pytest.raises(ValueError, match=r"item 1 is too long.* 190 bytes"):
        ours.encrypt([bytes(190), bytes(191)])
    with pytest.raises(ValueError, match="must be sha256"):
        ours.sign(MESSAGES, hash="sha1")
    with pytest.raises(ValueError, match="must be sha1, sha256"):
        ours.encrypt(MESSAGES, hash="md5")
    public = batch.RsaKey(theirs.public_key().public_bytes(Encoding.DER, PublicFormat.PKCS1))
    with pytest.raises(ValueError, match="needs a private key"):
        public.decrypt([bytes(256)])
    public.close()
    with pytest.raises(ValueError, match="closed"):
        public.encrypt(MESSAGES)


def test_rsa_keys_load_as_people_save_them(theirs, ours):
    signatures = ours.sign([b"x"])
    pem = theirs.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, CLEAR)
    for data in (
        pem.decode().rstrip(),
        b"\xef\xbb\xbf" + pem.replace(b"\n", b" \r\n"),
        theirs.private_bytes(Encoding.DER, PrivateFormat.PKCS8, CLEAR),
        theirs.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo),
    ):
        assert all(batch.RsaKey(data).verify([b"x"], signatures))

    locked = theirs.private_bytes(
        Encoding.PEM, PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"right")
    )
    assert batch.RsaKey(locked, "right").size == 256
    for passphrase in None, "wrong":
        with pytest.raises(gpucrypt.NoKeyError, match="passphrase"):
            batch.RsaKey(locked, passphrase)
    for data in (
        b"",
        pem[:500],
        theirs.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, CLEAR),
        ec.generate_private_key(ec.SECP256R1()).private_bytes(
            Encoding.PEM, PrivateFormat.PKCS8, CLEAR
        ),
    ):
        with pytest.raises(gpucrypt.FormatError, match="not an RSA key"):
            batch.RsaKey(data)
