"""Plugins, one's own identity as a recipient, and the keys that use HPKE."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import gpucrypt

from helpers import python, run

TESTS = Path(__file__).resolve().parents[1]
RECENT = TESTS.parent / "build-recent"
AGE = RECENT / "bin/age"
WITH_MLKEM = {"LD_LIBRARY_PATH": str(RECENT / "lib")}
MOCK_RECIPIENT, MOCK_IDENTITY = "age1mock1ddjhjnv26hn", "AGE-PLUGIN-MOCK-1DDJHJW4AV0A"

needs_recent_age = pytest.mark.skipif(not AGE.exists(), reason="conda-forge's age is not installed")


@pytest.fixture
def heard(monkeypatch, tmp_path):
    """Puts the mock plugin on PATH, and gives its log."""
    monkeypatch.setenv("PATH", str(TESTS / "plugins"), prepend=os.pathsep)
    monkeypatch.setenv("MOCK_LOG", str(tmp_path / "heard"))
    return tmp_path / "heard"


@pytest.fixture
def pq(tmp_path):
    """A post-quantum identity from age, and its recipient."""
    file = tmp_path / "pq.txt"
    run(RECENT / "bin/age-keygen", "-pq", "-o", file)
    return file, run(RECENT / "bin/age-keygen", "-y", file).decode().strip()


@pytest.fixture
def hpke():
    pytest.importorskip("cryptography", minversion="51")
    return pytest.importorskip("hpke")


def test_a_plugin_runs_only_where_it_is_allowed(heard):
    with pytest.raises(gpucrypt.Error, match="no plugin may be run"):
        gpucrypt.encrypt(b"data", MOCK_RECIPIENT)
    assert not heard.exists()
    with gpucrypt.allow_plugins():
        sealed = gpucrypt.encrypt(b"data", MOCK_RECIPIENT)
        assert gpucrypt.decrypt(sealed, MOCK_IDENTITY) == b"data"
    with pytest.raises(gpucrypt.Error, match="no plugin may be run"):
        gpucrypt.decrypt(sealed, MOCK_IDENTITY)


def test_a_plugins_questions_reach_the_prompter(heard, monkeypatch):
    monkeypatch.setenv("MOCK_SAYS", r"request-secret\nUElO|confirm WQ Tg\nT0s|request-public\n")
    prompts, answers = [], ["1234", False, None]
    with gpucrypt.allow_plugins(lambda prompt: prompts.append(prompt) or answers.pop(0)):
        gpucrypt.encrypt(b"", gpucrypt.Identity(MOCK_IDENTITY))
    assert prompts == [
        gpucrypt.Prompt("secret", "age-plugin-mock", "PIN", None, None),
        gpucrypt.Prompt("confirm", "age-plugin-mock", "OK", "Y", "N"),
        gpucrypt.Prompt("public", "age-plugin-mock", "", None, None),
    ]
    assert "done\nok : MTIzNA\nok no\nfail\n" in heard.read_text()


def test_the_prompters_exception_reaches_the_caller(heard, monkeypatch, path):
    monkeypatch.setenv("MOCK_SAYS", r"request-secret\n")
    with gpucrypt.allow_plugins(lambda _: 1 / 0), pytest.raises(ZeroDivisionError):
        gpucrypt.open(path, "wb", recipients=MOCK_RECIPIENT)
    assert not path.exists()


def test_an_identity_stands_for_its_recipient(key, other_key, path, tmp_path):
    locked = tmp_path / "key.age"
    locked.write_bytes(gpucrypt.encrypt(other_key.secret.encode(), passphrase="secret"))
    own = [gpucrypt.Identity(key.secret), gpucrypt.Identity(locked, passphrase="secret")]
    path.write_bytes(gpucrypt.encrypt(b"data", own))
    assert key.open(path) == other_key.open(path) == b"data"
    assert key.secret not in repr(own)
    with pytest.raises(gpucrypt.NoKeyError, match="needs a passphrase"):
        gpucrypt.encrypt(b"data", gpucrypt.Identity(locked))
    with pytest.raises(ValueError, match="a key file"):
        gpucrypt.open(key.file, "wb", recipients=gpucrypt.Identity(key.file))


@needs_recent_age
def test_post_quantum_keys_go_both_ways_with_age(pq, key, path):
    identity, recipient = pq
    run(AGE, "-r", recipient, "-o", path, data=b"data")
    code = f"""
        data = gpucrypt.open(path, "rb", identities={str(identity)!r}).read()
        print(gpucrypt.encrypt(data, {recipient!r}, armor=True).decode(), end="")
    """
    result = python(code, key, path, **WITH_MLKEM)
    assert result.returncode == 0, result.stderr
    assert run(AGE, "-d", "-i", identity, data=result.stdout.encode()) == b"data"


@needs_recent_age
@pytest.mark.parametrize("post_quantum", [False, True])
def test_a_token_opens_ages_tagged_stanza_and_ours(hpke, post_quantum):
    token = hpke.Token(post_quantum)
    token.check(run(AGE, "-r", token.recipient))
    token.check(run("gpucrypt", "seal", "-r", token.recipient, env=os.environ | WITH_MLKEM))


@needs_recent_age
def test_a_key_that_is_off_its_curve_or_lattice_is_refused(hpke):
    for prefix, data, reason in (
        ("age1tag", b"\2" + b"\xff" * 32, b"not on the curve"),
        ("age1pq", b"\xff" * 1184 + b"\x09" + bytes(31), b"ML-KEM key is not valid"),
        ("age1pq", bytes(1216), b"low order"),
    ):
        command = ["gpucrypt", "seal", "-r", hpke.to_bech32(prefix, data)]
        result = subprocess.run(
            command, input=b"", capture_output=True, env=os.environ | WITH_MLKEM
        )
        assert result.returncode == 1 and reason in result.stderr


@needs_recent_age
def test_an_older_libcrypto_hands_over_to_the_plugin(hpke, pq, tmp_path, monkeypatch):
    if subprocess.run(["gpucrypt", "keygen", "-pq"], capture_output=True).returncode == 0:
        pytest.skip("the system's libcrypto has ML-KEM")
    identity, recipient = pq
    plugin = tmp_path / "age-plugin-pq"
    plugin.write_text(f"#!/bin/sh\nexec '{sys.executable}' '{hpke.__file__}'\n")
    plugin.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    for flags in ("-r", recipient), ("-i", identity):
        sealed = run("gpucrypt", "seal", *flags, data=b"data")
        assert run(AGE, "-d", "-i", identity, data=sealed) == b"data"
    sealed = run(AGE, "-r", recipient, data=b"data")
    assert run("gpucrypt", "open", "-i", identity, data=sealed) == b"data"
    with pytest.raises(gpucrypt.Error, match=r"OpenSSL 3\.5"):
        gpucrypt.decrypt(sealed, identity)
    with gpucrypt.allow_plugins():
        assert gpucrypt.decrypt(sealed, identity) == b"data"
