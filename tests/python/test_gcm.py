"""Chunked AES-GCM, in the package and the command, against the `cryptography` package."""

import numpy as np
import pytest
import safetensors.numpy

import gpucrypt
import gpucrypt.numpy

from helpers import noise, run

cobblestone = pytest.importorskip("cryptography.cobblestone", reason="no cryptography 50 or later")

CHUNK = 16 << 10
EDGES = [chunks * CHUNK + step for chunks in (0, 1, 2, 64, 128) for step in (-1, 0, 1)][1:]
KEY = noise(32)


def theirs(role, key, data, context=b""):
    cipher = getattr(cobblestone, f"Cobblestone{8 * len(key)}{role}")(key, context)
    return cipher.update(data) + cipher.finalize()


@pytest.mark.parametrize("key_size", [16, 32])
def test_the_command_agrees_at_every_chunk_edge(tmp_path, key_size):
    key, context = noise(key_size), "reports/été"
    (tmp_path / "key").write_text(key.hex())
    flags = ["-gcm-key", tmp_path / "key", "-context", context]
    for data in map(noise, EDGES):
        ours = run("gpucrypt", "seal", *flags, data=data)
        assert theirs("Decryptor", key, ours, context.encode()) == data
        sealed = theirs("Encryptor", key, data, context.encode())
        assert run("gpucrypt", "open", *flags, data=sealed) == data


@pytest.mark.parametrize("context", [b"", noise(5000)], ids=["none", "long"])
@pytest.mark.parametrize("key_size", [16, 32])
def test_bytes_and_files_agree_at_every_chunk_edge(path, key_size, context):
    key = noise(key_size)
    keys = {"gcm_key": key, "context": context}
    for data in map(noise, EDGES):
        assert theirs("Decryptor", key, gpucrypt.encrypt(data, **keys), context) == data
        with gpucrypt.open(path, "wb", sync=False, **keys) as file:
            file.write(data[:100])
            file.write(data[100:])
        assert theirs("Decryptor", key, path.read_bytes(), context) == data

        path.write_bytes(theirs("Encryptor", key, data, context))
        assert gpucrypt.decrypt(path.read_bytes(), **keys) == data
        with gpucrypt.open(path, **keys) as file:
            file.seek(len(data) // 3)
            assert file.read() == data[len(data) // 3 :]


def test_tensors_are_safetensors_inside(path):
    arrays = {"weights": np.arange(30000, dtype=np.float32)}
    gpucrypt.numpy.save_file(arrays, path, gcm_key=KEY, context="model")
    plain = theirs("Decryptor", KEY, path.read_bytes(), b"model")
    assert np.array_equal(safetensors.numpy.load(plain)["weights"], arrays["weights"])

    path.write_bytes(theirs("Encryptor", KEY, safetensors.numpy.save(arrays)))
    assert np.array_equal(gpucrypt.numpy.load_file(path, gcm_key=KEY)["weights"], arrays["weights"])


def test_a_key_may_be_hex_or_a_file_or_a_sealed_file(tmp_path, key, monkeypatch):
    plain, sealed = tmp_path / "key", key.seal(KEY.hex().encode(), tmp_path / "key.age")
    plain.write_text(KEY.hex() + "\r\n")
    message = theirs("Encryptor", KEY, b"text")
    for form in KEY.hex(), KEY.hex() + "\n", plain, str(plain), bytearray(KEY):
        assert gpucrypt.decrypt(message, gcm_key=form) == b"text"
    assert gpucrypt.decrypt(message, key.file, gcm_key=sealed) == b"text"
    with pytest.raises(gpucrypt.NoKeyError):
        gpucrypt.encrypt(b"text", gcm_key=sealed)
    ours = gpucrypt.encrypt(b"text", gcm_key=sealed, identities=key.file)
    assert theirs("Decryptor", KEY, ours) == b"text"
    monkeypatch.setenv("GPUCRYPT_IDENTITY", str(key.file))
    assert theirs("Decryptor", KEY, gpucrypt.encrypt(b"text", gcm_key=sealed)) == b"text"

    with pytest.raises(ValueError, match="key file"):
        gpucrypt.open(plain, "wb", gcm_key=plain)


def test_a_wrong_key_is_told_from_damage(path):
    sealed = theirs("Encryptor", KEY, noise(2 * CHUNK))
    with pytest.raises(gpucrypt.NoKeyError, match="wrong key or context, or damaged header"):
        gpucrypt.decrypt(sealed, gcm_key=KEY, context="other")
    for damaged in sealed[:-16], sealed[:-1] + bytes([sealed[-1] ^ 1]):
        path.write_bytes(damaged)
        with pytest.raises(gpucrypt.AuthenticationError):
            gpucrypt.open(path, gcm_key=KEY)


def test_mistakes_are_refused_and_no_secret_is_repeated(key):
    for options in (
        {"gcm_key": b"hunter2"},
        {"gcm_key": noise(16).hex().encode()},
        {"gcm_key": KEY, "recipients": key.recipient},
        {"gcm_key": KEY, "armor": True},
        {"context": "a", "recipients": key.recipient},
        {"identities": key.file, "recipients": key.recipient},
    ):
        with pytest.raises(ValueError):
            gpucrypt.encrypt(b"", **options)
    for text in "hunter2", KEY.hex()[1:]:
        with pytest.raises(FileNotFoundError) as failure:
            gpucrypt.encrypt(b"", gcm_key=text)
        assert text not in str(failure.value)
