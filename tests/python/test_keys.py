"""encrypt() and decrypt(), and the forms that a key takes."""

import array
import shutil
import traceback
from pathlib import Path

import pytest

import gpucrypt

from helpers import CHUNK, needs_age, noise, run


@needs_age
@pytest.mark.parametrize("size", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 80 * CHUNK + 5])
@pytest.mark.parametrize("armor", [False, True])
def test_age_agrees_in_both_directions(key, size, armor):
    data = noise(size)
    ours = gpucrypt.encrypt(data, [key.recipient], armor=armor)
    assert ours.startswith(b"-----BEGIN" if armor else b"age-encryption.org/v1")
    assert run("age", "-d", "-i", key.file, data=ours) == data
    theirs = run("age", "-r", key.recipient, *["-a"] * armor, data=data)
    assert gpucrypt.decrypt(theirs, [key.file]) == data


def test_any_buffer_is_data(key):
    for data in bytearray(b"abc"), array.array("d", [1, 2]), memoryview(b"abcdef")[::2]:
        assert gpucrypt.decrypt(gpucrypt.encrypt(data, key.recipient), key.file) == bytes(data)
    with pytest.raises(TypeError):
        gpucrypt.encrypt("text", key.recipient)


def test_a_key_is_its_text_or_a_path(key, other_key, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(key.file.parent))
    both = tmp_path / "recipients"
    both.write_text(f"# ours\r\n{other_key.recipient}\r\n{key.recipient}\r\n")
    for recipients in both, str(both), both.read_text(), (other_key.recipient, key.recipient):
        sealed = gpucrypt.encrypt(b"x", recipients)
        assert gpucrypt.decrypt(sealed, other_key.file) == b"x"
        for identity in key.secret, key.file.read_bytes(), str(key.file), f"~/{key.file.name}":
            assert gpucrypt.decrypt(sealed, identity) == b"x"


def test_a_file_named_like_a_recipient_does_not_replace_it(key, other_key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(key.recipient).write_text(other_key.recipient)
    assert gpucrypt.decrypt(gpucrypt.encrypt(b"x", key.recipient), key.file) == b"x"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
@pytest.mark.parametrize("kind", [("-t", "ed25519"), ("-t", "rsa", "-b", "2048", "-m", "PEM")])
def test_ssh_keys(tmp_path, kind):
    private = tmp_path / "id"
    run("ssh-keygen", "-q", *kind, "-N", "", "-f", private)
    sealed = gpucrypt.encrypt(b"x", (tmp_path / "id.pub").read_text().strip())
    assert gpucrypt.decrypt(sealed, private) == b"x"
    assert gpucrypt.decrypt(sealed, private.read_text()) == b"x"


def test_a_passphrase_opens_a_file_or_unlocks_an_identity(key, path):
    path.write_bytes(gpucrypt.encrypt(key.file.read_bytes(), passphrase="pässword"))
    opened = run("gpucrypt", "open", "-pass", "pass:pässword", "-in", path)
    assert opened == key.file.read_bytes()
    sealed = gpucrypt.encrypt(b"x", key.recipient)
    assert gpucrypt.decrypt(sealed, path, passphrase="pässword".encode()) == b"x"
    with pytest.raises(gpucrypt.NoKeyError):
        gpucrypt.decrypt(path.read_bytes(), passphrase="password")


def test_the_environment_names_the_default_identity(key, other_key, monkeypatch):
    sealed = gpucrypt.encrypt(b"x", key.recipient)
    with pytest.raises(gpucrypt.NoKeyError, match="GPUCRYPT_IDENTITY"):
        gpucrypt.decrypt(sealed)
    monkeypatch.setenv("GPUCRYPT_IDENTITY", str(key.file))
    assert gpucrypt.decrypt(sealed) == b"x"
    with pytest.raises(gpucrypt.NoKeyError):
        gpucrypt.decrypt(sealed, other_key.file)


def test_forgery_and_bad_format_are_told_apart(key):
    sealed = gpucrypt.encrypt(noise(3 * CHUNK), key.recipient)
    for damaged in sealed[:-1], sealed[: -CHUNK - 16], sealed[:-1] + bytes([sealed[-1] ^ 1]):
        with pytest.raises(gpucrypt.AuthenticationError):
            gpucrypt.decrypt(damaged, key.file)
    for other in b"", b"plain text\n":
        with pytest.raises(gpucrypt.FormatError):
            gpucrypt.decrypt(other, key.file)


def test_unusable_arguments_are_refused(key):
    for keys in (
        {},
        {"recipients": []},
        {"recipients": ""},
        {"recipients": key.recipient[:-1]},
        {"recipients": key.recipient, "passphrase": "both"},
        {"passphrase": ""},
        {"passphrase": "cut\0short"},
    ):
        with pytest.raises(ValueError):
            gpucrypt.encrypt(b"x", **keys)
    with pytest.raises(FileNotFoundError, match=r"keys/absent\.txt"):
        gpucrypt.encrypt(b"x", "keys/absent.txt")


def test_no_exception_repeats_a_secret(key):
    secret = key.secret
    sealed = gpucrypt.encrypt(b"x", key.recipient)
    mangled = [secret[:-1], secret[3:], secret[16:], secret[16:].lower(), Path(secret)]
    mangled += [f"'{secret}'", secret + "\0", secret + "\ud800", bytearray(secret.encode())]
    calls = [(gpucrypt.decrypt, identity) for identity in mangled]
    for function, argument in [*calls, (gpucrypt.encrypt, secret)]:
        with pytest.raises((ValueError, OSError, TypeError)) as caught:
            function(sealed, [argument])
        shown = "".join(traceback.format_exception(caught.value)) + repr(caught.value)
        assert secret[25:45] not in shown.upper()
