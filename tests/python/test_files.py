"""gpucrypt.open()"""

import contextlib
import gc
import io
import os
import random
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpucrypt

from helpers import CHUNK, flip, noise, optional


@pytest.fixture
def old(path):
    """An existing file, which must be alone and unchanged when the test ends."""
    path.write_bytes(b"precious")
    yield path
    assert path.read_bytes() == b"precious"
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize("size", [0, 1, CHUNK, 5 * CHUNK + 77])
def test_reading_is_as_from_bytesio(key, path, size):
    data, rng = noise(size).replace(b"\n", b"x", size // 400), random.Random(1)
    model = io.BytesIO(data)
    with gpucrypt.open(key.seal(data, path), identities=key.file) as file:
        assert list(file) == list(model)
        for _ in range(400):
            if rng.random() < 0.6:
                target, whence = rng.randint(0, size + 2), rng.randrange(3)
                offset = target - [0, model.tell(), size][whence]
                assert file.seek(offset, whence) == model.seek(offset, whence)
            count = rng.choice([-1, 0, 1, 100, CHUNK - 1, CHUNK, 2 * CHUNK + 3])
            method = rng.choice(["read", "readline", "readinto", "peek"])
            if method == "readinto":
                ours, theirs = bytearray(abs(count)), bytearray(abs(count))
                assert (file.readinto(ours), ours) == (model.readinto(theirs), theirs)
            elif method == "peek":
                ahead = file.peek(count)
                assert data.startswith(ahead, model.tell()) if ahead else model.tell() >= size
            else:
                assert getattr(file, method)(count) == getattr(model, method)(count)
            assert file.tell() == model.tell()
    with pytest.raises(ValueError, match="closed"):
        file.read(1)


def test_writes_of_any_size_and_flushes_make_one_file(key, path):
    parts = [noise(size) for size in (0, 1, CHUNK - 1, CHUNK, 7, 40 * CHUNK + 1, 0)]
    with gpucrypt.open(path, "wb", recipients=key.recipient) as file:
        for part in parts:
            assert file.write(part) == len(part)
            file.flush()
        assert file.tell() == sum(map(len, parts))
        assert not path.exists()
    assert key.open(path) == b"".join(parts)


@pytest.mark.parametrize("sync", [None, True, False])
def test_close_commits_even_an_empty_file(key, path, sync):
    path.write_bytes(b"old")
    file = gpucrypt.open(path, "wb", recipients=key.recipient, sync=sync)
    file.close()
    file.close()
    assert key.open(path) == b""
    with pytest.raises(ValueError, match="closed"):
        file.write(b"late")


def test_an_exception_does_not_commit(key, old):
    with pytest.raises(KeyboardInterrupt), gpucrypt.open(old, "wb", recipients=key.recipient) as f:
        f.write(noise(3 * CHUNK))
        raise KeyboardInterrupt
    assert f.closed


def test_a_wrapper_that_closes_during_an_exception_does_not_commit(key, old):
    with (
        pytest.raises(ZeroDivisionError),
        gpucrypt.open(old, "wb", recipients=key.recipient) as file,
        io.TextIOWrapper(file) as text,
    ):
        text.write("half")
        raise ZeroDivisionError


def test_a_file_can_be_written_while_an_exception_is_handled(key, path):
    try:
        raise MemoryError
    except MemoryError:
        with gpucrypt.open(path, "wb", recipients=key.recipient) as file:
            file.write(b"rescued")
            file.close()
            assert key.open(path) == b"rescued"


@pytest.mark.parametrize("wrap", [lambda file: file, io.BufferedWriter, io.TextIOWrapper])
@pytest.mark.parametrize("in_cycle", [False, True])
def test_garbage_collection_does_not_commit(key, old, wrap, in_cycle):
    file = gpucrypt.open(old, "wb", recipients=key.recipient)
    file.write(b"half")
    holder = [wrap(file)]
    if in_cycle:
        holder.append(holder)
    del file, holder
    gc.collect()


def test_discard_does_not_commit(key, old):
    with gpucrypt.open(old, "wb", recipients=key.recipient) as file:
        file.write(b"half")
        file.discard()


def test_errors_name_the_file(key, other_key, path):
    with pytest.raises(FileNotFoundError) as caught:
        gpucrypt.open(path, identities=key.file)
    assert caught.value.filename == str(path)
    with pytest.raises(FileNotFoundError):
        gpucrypt.open(path / "below", "wb", recipients=key.recipient)
    with pytest.raises(gpucrypt.NoKeyError, match=path.name):
        gpucrypt.open(key.seal(b"x", path), identities=other_key.file)
    with pytest.raises(ValueError, match="NUL"):
        gpucrypt.open(f"{path}\0.txt", identities=key.file)
    for mode in "r", "w", "ab", "r+b":
        with pytest.raises(ValueError, match="mode"):
            gpucrypt.open(path, mode, passphrase="x")
    path.write_bytes(b"plain text\n")
    with pytest.raises(gpucrypt.FormatError, match=path.name):
        gpucrypt.open(path, identities=key.file)


def test_only_the_damaged_chunk_is_unreadable(key, path):
    data = noise(4 * CHUNK)
    flip(key.seal(data, path), CHUNK + 5)
    with gpucrypt.open(path, identities=key.file) as file:
        assert file.read(CHUNK) == data[:CHUNK]
        for count in 1, -1:
            with pytest.raises(gpucrypt.AuthenticationError, match=path.name):
                file.read(count)
        buffer = bytearray(CHUNK)
        with pytest.raises(gpucrypt.AuthenticationError):
            file.readinto(buffer)
        assert not any(buffer)
        file.seek(2 * CHUNK)
        assert file.read() == data[2 * CHUNK :]


def test_a_file_that_shrinks_is_an_error(key, path):
    with gpucrypt.open(key.seal(noise(9 * CHUNK), path), identities=key.file) as file:
        os.truncate(path, 2 * CHUNK)
        with pytest.raises((gpucrypt.Error, OSError), match=path.name):
            file.read()


def test_closing_waits_for_other_threads_reads(key, path):
    data = noise(64 * CHUNK)
    file = gpucrypt.open(key.seal(data, path), identities=key.file)

    def read_until_closed():
        with contextlib.suppress(ValueError):
            while True:
                file.seek(0)
                assert file.read() in (data, b"")

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(read_until_closed) for _ in range(3)]
        for _ in range(5):
            file.read(0)
        file.close()
    assert [reader.result() for reader in readers] == [None] * 3


def test_archives_and_text(key, path):
    data = noise(3 * CHUNK)
    with (
        gpucrypt.open(path, "wb", recipients=key.recipient) as file,
        tarfile.open(fileobj=file, mode="w") as tar,
    ):
        member = tarfile.TarInfo("data")
        member.size = len(data)
        tar.addfile(member, io.BytesIO(data))
    with gpucrypt.open(path, identities=key.file) as file, tarfile.open(fileobj=file) as tar:
        assert tar.extractfile("data").read() == data

    with io.TextIOWrapper(gpucrypt.open(path, "wb", recipients=key.recipient), "utf-8") as text:
        text.write("é\nb\n")
    with io.TextIOWrapper(gpucrypt.open(path, identities=key.file), "utf-8") as text:
        assert list(text) == ["é\n", "b\n"]
    with gpucrypt.open(path, identities=key.file) as file:
        assert not zipfile.is_zipfile(file)


@pytest.mark.parametrize("save", [np.save, np.savez])
def test_numpy(key, path, save):
    array = np.arange(100_000).reshape(100, -1)
    with gpucrypt.open(path, "wb", recipients=key.recipient) as file:
        save(file, array)
    with gpucrypt.open(path, identities=key.file) as file:
        loaded = np.load(file)
        assert np.array_equal(loaded if save is np.save else loaded["arr_0"], array)


def test_pyarrow(key, path):
    pa, parquet = optional("pyarrow"), optional("pyarrow.parquet")
    table = pa.table({"a": np.arange(100_000), "b": np.arange(100_000) / 3})
    with gpucrypt.open(path, "wb", recipients=key.recipient) as file:
        parquet.write_table(table, file, row_group_size=10_000)
    with gpucrypt.open(path, identities=key.file) as file:
        assert parquet.read_table(file).equals(table)
