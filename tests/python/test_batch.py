"""gpucrypt.batch on host memory: the shapes that items come in."""

import hashlib
import random

import numpy as np
import pytest

import gpucrypt
from gpucrypt import batch

from helpers import optional

MESSAGES = [random.Random(size).randbytes(size) for size in range(301)]


def digests(messages):
    return [hashlib.sha256(message).digest() for message in messages]


def test_a_list_hashes_as_in_hashlib():
    assert list(batch.sha256(MESSAGES)) == digests(MESSAGES)
    assert list(batch.sha512(MESSAGES)) == [hashlib.sha512(each).digest() for each in MESSAGES]
    assert list(batch.sha256([])) == []


@pytest.mark.parametrize("shape", [(7, 5), (3, 4, 2), (4, 0), (0, 4)])
def test_each_row_of_an_array_is_an_item(shape):
    rows = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    for each in rows, rows[::2, ::-1]:
        assert list(batch.sha256(each)) == digests(row.tobytes() for row in each)


@pytest.mark.parametrize("kind", [np.int32, np.uint32, np.int64, np.uint64])
def test_offsets_and_sizes_pick_the_items(kind):
    offsets, sizes = np.array([4, 1, 9], kind), np.array([3, 8, 0], kind)
    items = batch.Column(b"012345678", offsets, sizes)
    assert list(items) == [b"456", b"12345678", b""]
    assert list(batch.sha256(items)) == digests(items)


def test_arrow_arrays_are_taken_and_given():
    pa = optional("pyarrow")
    words = [b"one", b"two", b"six", b"ten"]
    for kind in pa.binary(), pa.large_binary(), pa.string(), pa.large_string(), pa.binary(3):
        values = pa.array(words).cast(kind)
        assert batch.sha256(values[1:3]).to_arrow().to_pylist() == digests(words[1:3])
        assert list(batch.sha256(pa.chunked_array([values, values]))) == digests(words * 2)
        assert list(batch.sha256(values[:0])) == []
    with pytest.raises(ValueError, match="nulls"):
        batch.sha256(pa.array([b"one", None]))
    with pytest.raises(TypeError, match="not int64"):
        batch.sha256(pa.array([1]))


def test_out_receives_the_result():
    out = np.zeros((len(MESSAGES), 32), np.uint8)
    assert batch.sha256(MESSAGES, out=out).data is out
    assert out.tobytes() == b"".join(digests(MESSAGES))


def test_an_array_of_objects_is_refused_as_input_and_as_output(key, path):
    objects = np.array([[b"a", b"b", b"c", b"d"]], dtype=object)
    with gpucrypt.open(path, "wb", recipients=key.recipient) as file:
        file.write(bytes(32))
        with pytest.raises(TypeError, match="references"):
            file.write(objects)
    with gpucrypt.open(path, identities=key.file) as file:
        for mistake in (
            lambda: batch.seal(objects, bytes(32)),
            lambda: batch.sha256([objects]),
            lambda: batch.sha256(np.zeros((1, 1), [("id", "u1"), ("name", "O")])),
            lambda: batch.sha256([b""], out=objects),
            lambda: gpucrypt.encrypt(objects, recipients=key.recipient),
            lambda: file.readinto(objects),
        ):
            with pytest.raises(TypeError, match="references"):
                mistake()
    assert list(batch.sha256(np.zeros((1, 1), [("OK", "u1")]))) == digests([b"\0"])


def test_mistakes_are_named():
    rows = np.zeros((2, 32), np.uint8)
    for items, out, words in [
        (batch.Column(b"0123", [0, 2, 5]), None, "item 1 lies outside"),
        (batch.Column(b"0123", np.array([0, -1], np.int32)), None, "item 0 lies outside"),
        (rows, bytearray(63), "63 bytes, not 64"),
        (rows, bytes(64), "writable"),
        (rows, np.zeros(128, np.uint8)[::2], "contiguous"),
        (rows, rows, "overlap"),
    ]:
        with pytest.raises(ValueError, match=words):
            batch.sha256(items, out=out)
    with pytest.raises(TypeError, match="a row to an item"):
        batch.sha256(b"one message")
    with pytest.raises(TypeError, match="integers"):
        batch.Column(b"", np.zeros(2))
