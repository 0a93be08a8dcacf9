"""gpucrypt.numpy and safe_open(), against safetensors."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors
import safetensors.numpy

import gpucrypt.numpy
from gpucrypt import _sealed, _tensors

from helpers import CHUNK, flip, noise, optional, random_index


def array_of(dtype, *shape):
    dtype = np.dtype(dtype)
    return np.frombuffer(noise(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)


def contents(array):
    return array.dtype, array.shape, array.tobytes()


def assert_same(loaded, expected):
    assert loaded.keys() == expected.keys()
    for name, array in expected.items():
        assert contents(loaded[name]) == contents(array), name


@pytest.fixture
def arrays():
    dtypes = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8"]
    shapes = [(), (0,), (3, 0, 2), (7,), (33, 5, 101)]
    return {f'{d} "é"\n{shape}': array_of(d, *shape) for d in dtypes for shape in shapes}


@pytest.mark.parametrize("metadata", [None, {"format": "né"}])
def test_the_plaintext_is_what_safetensors_writes(key, path, arrays, metadata):
    for saved in arrays, {"one": arrays.popitem()[1]}:
        gpucrypt.numpy.save_file(saved, path, metadata, recipients=[key.recipient])
        assert key.open(path) == safetensors.numpy.save(saved, metadata)


def test_what_safetensors_writes_loads(key, path, arrays):
    key.seal(safetensors.numpy.save(arrays, {"a": "b"}), path)
    loaded = gpucrypt.numpy.load_file(path, identities=[key.file])
    assert_same(loaded, arrays)
    assert all(array.flags.writeable for array in loaded.values())
    with gpucrypt.safe_open(path, framework="np", identities=key.file) as file:
        assert file.keys() == sorted(arrays)
        assert file.offset_keys() == list(loaded)
        assert file.metadata() == {"a": "b"}
        assert_same({name: file.get_tensor(name) for name in arrays}, arrays)
        with pytest.raises(KeyError, match=rf"{path.name}.*absent"):
            file.get_tensor("absent")
    with pytest.raises(ValueError, match="closed"):
        file.keys()


def test_a_file_of_no_tensors(key, path):
    gpucrypt.numpy.save_file({}, path, recipients=key.recipient)
    assert key.open(path) == safetensors.numpy.save({})
    assert gpucrypt.numpy.load_file(path, identities=key.file) == {}


def test_bfloat16_with_ml_dtypes(key, path):
    arrays = {"a": array_of(optional("ml_dtypes").bfloat16, 5, 3)}
    gpucrypt.numpy.save_file(arrays, path, recipients=key.recipient)
    assert key.open(path) == safetensors.numpy.save(arrays)
    assert_same(gpucrypt.numpy.load_file(path, identities=key.file), arrays)


def test_strided_and_big_endian_arrays_keep_their_values(key, path):
    base = np.arange(24, dtype="f4").reshape(4, 6)
    arrays = {"t": base.T, "step": base[::-1, ::2], "big": base.astype(">i4"), "item": base[1, 1]}
    gpucrypt.numpy.save_file(arrays, path, recipients=key.recipient)
    loaded = safetensors.numpy.load(key.open(path))
    assert all(np.array_equal(loaded[name], array) for name, array in arrays.items())


@pytest.mark.parametrize(
    ("arrays", "metadata"),
    [
        ([np.zeros(1)], None),
        ({"a": [1]}, None),
        ({1: np.zeros(1)}, None),
        ({"a": np.array([None])}, None),
        ({"a": np.zeros(1, "c16")}, None),
        ({"__metadata__": np.zeros(1)}, None),
        ({"a": np.zeros(1)}, {"step": 1}),
    ],
)
def test_what_cannot_be_saved_is_refused(key, path, arrays, metadata):
    with pytest.raises((TypeError, ValueError)):
        gpucrypt.numpy.save_file(arrays, path, metadata, recipients=key.recipient)
    assert not path.exists()


def test_work_in_many_pieces_reports_its_progress(key, path, arrays, monkeypatch, capsys):
    for limit in "_FIRST_PIECE", "_LEAST_PIECE", "_LARGEST_PIECE":
        monkeypatch.setattr(_sealed, limit, 100_000)
    arrays["long"] = array_of("u1", 10 * CHUNK + 1)
    total, reports = sum(array.nbytes for array in arrays.values()), []
    gpucrypt.numpy.save_file(
        arrays, path, recipients=key.recipient, progress=lambda *report: reports.append(report)
    )
    assert key.open(path) == safetensors.numpy.save(arrays)
    assert len(reports) > 8 and reports == sorted(set(reports)) and reports[-1] == (total, total)
    assert_same(gpucrypt.numpy.load_file(path, identities=key.file), arrays)
    assert capsys.readouterr().err == ""
    gpucrypt.numpy.load_file(path, identities=key.file, progress=True)
    assert capsys.readouterr().err.endswith(f"{path}: 100% of {total / 1e6:.1f} MB\n")


@pytest.mark.parametrize("scratch", [5000, 1 << 26])
@pytest.mark.parametrize("shape", [(), (0, 4), (9001,), (60, 2500), (500, 9), (6, 1, 40, 300)])
def test_slices_are_numpys(key, path, shape, scratch, monkeypatch):
    monkeypatch.setattr(_tensors, "_SCRATCH_SIZE", scratch)
    array, rng = array_of("f4", *shape), random.Random(2)
    key.seal(safetensors.numpy.save({"before": array_of("f8", 3), "t": array}), path)
    with gpucrypt.safe_open(path, "np", identities=key.file) as file:
        lazy = file.get_slice("t")
        assert (lazy.get_shape(), lazy.get_dtype()) == (list(shape), "F32")
        for _ in range(100):
            index = random_index(rng, shape)
            assert contents(lazy[index]) == contents(array[index]), index


def test_unusual_indices(key, path):
    array = array_of("i2", 5, 6)
    key.seal(safetensors.numpy.save({"t": array}), path)
    with gpucrypt.safe_open(path, "np", identities=key.file) as file:
        lazy = file.get_slice("t")
        for index in np.s_[::-1], [3, 0], np.int64(-2), True, np.s_[:, np.array([1, 1])]:
            assert contents(lazy[index]) == contents(array[index])
        for index in 5, -6, (0, 0, 0), (..., ...), 1.0:
            with pytest.raises(IndexError):
                lazy[index]


def test_threads_share_a_file(key, path, arrays):
    key.seal(safetensors.numpy.save(arrays), path)
    with gpucrypt.safe_open(path, "np", identities=key.file) as file, ThreadPoolExecutor(4) as pool:
        assert_same(dict(zip(arrays, pool.map(file.get_tensor, arrays), strict=True)), arrays)


@pytest.mark.parametrize("offset", [20, 3 * CHUNK, 8 * CHUNK + 9], ids=["header", "tensor", "last"])
def test_a_flipped_bit_fails_the_load(key, path, offset):
    flip(key.seal(safetensors.numpy.save({"t": array_of("u1", 8, CHUNK)}), path), offset)
    with pytest.raises(gpucrypt.AuthenticationError, match=path.name):
        gpucrypt.numpy.load_file(path, identities=key.file)


def test_a_slice_of_rows_reads_only_its_own_chunks(key, path):
    array = array_of("u1", 8, CHUNK)
    key.seal(safetensors.numpy.save({"t": array}), path)
    for chunk in 2, 6:  # row N lies in chunks N and N + 1
        flip(path, chunk * CHUNK)
    with gpucrypt.safe_open(path, "np", identities=key.file) as file:
        for index in np.s_[3:5], np.s_[3:5, ::2], np.s_[::4]:
            assert np.array_equal(file.get_slice("t")[index], array[index])
        with pytest.raises(gpucrypt.AuthenticationError):
            file.get_slice("t")[3:6]


def framed(header, size=0):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + bytes(size)


def entry(begin, end, shape=None, dtype="U8"):
    shape = [end - begin] if shape is None else shape
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


MALFORMED = [
    ("too short", b"\1\0\0"),
    ("longer than", b"\xff" * 8 + b"{}"),
    ("past its end", framed({})[:-1]),
    ("not JSON", framed(b"{")),
    ("not JSON", framed(b'{"\xff":1}')),
    ("recursion|Stack|not JSON", framed(b"[" * 100_000)),
    ("not a JSON object", framed([])),
    ("metadata", framed({"__metadata__": {"a": 1}})),
    ("needs a dtype", framed({"a": 1})),
    ("needs a dtype", framed({"a": {"dtype": "U8", "shape": [0], "data_offsets": [0]}})),
    ("unknown dtype", framed({"a": entry(0, 1, dtype="F128")}, 1)),
    ("unknown dtype", framed({"a": entry(0, 1, dtype=[])}, 1)),
    ("invalid shape", framed({"a": entry(0, 1, [-1, -1])}, 1)),
    ("invalid shape", framed({"a": entry(0, 1, [True])}, 1)),
    ("invalid shape", framed({"a": entry(0, 1, [1.0])}, 1)),
    ("invalid shape", framed({"a": entry(0, 0, [1 << 32, 1 << 32])})),
    ("invalid offsets", framed({"a": entry(-1, 0)}, 1)),
    ("invalid offsets", framed({"a": entry(1, 0, [1])}, 1)),
    ("do not fit", framed({"a": entry(0, 4, [1 << 40])}, 4)),
    ("do not fit", framed({"a": entry(0, 1, [3], "F4")}, 1)),
    ("gap", framed({"a": entry(0, 2), "b": entry(3, 4)}, 4)),
    ("overlaps", framed({"a": entry(0, 3), "b": entry(2, 4)}, 4)),
    ("overlaps", framed({"a": entry(0, 4), "b": entry(0, 4)}, 4)),
    ("holds 5", framed({"a": entry(0, 4)}, 5)),
    ("holds 4", framed({"a": entry(0, 1 << 50)}, 4)),
]


@pytest.mark.parametrize(("cause", "plain"), MALFORMED, ids=[cause for cause, _ in MALFORMED])
def test_a_header_that_safetensors_refuses_is_refused(key, path, cause, plain):
    with pytest.raises(safetensors.SafetensorError):
        safetensors.deserialize(plain)
    with pytest.raises(gpucrypt.FormatError, match=rf"{path.name}: .*({cause})"):
        gpucrypt.safe_open(key.seal(plain, path), "np", identities=key.file)


def test_an_unsorted_unaligned_header_and_a_dtype_that_numpy_lacks(key, path):
    header = {"b": entry(3, 7, [1], "F32"), "__metadata__": None, "a": entry(0, 3, [4], "F6_E2M3")}
    plain = framed(header) + b"abc" + np.float32(1.5).tobytes()
    assert len(safetensors.deserialize(plain)) == 2
    with gpucrypt.safe_open(key.seal(plain, path), "np", identities=key.file) as file:
        assert file.get_tensor("b").tolist() == [1.5]
        with pytest.raises(ValueError, match=rf"{path.name}: tensor 'a'.*F6_E2M3"):
            file.get_tensor("a")
