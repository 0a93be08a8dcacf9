"""gpucrypt.torch against safetensors, on the host and, where there is one, on a GPU."""

import random
import sys
from pathlib import Path

import pytest

from helpers import CHUNK, flip, noise, optional, random_index, run

torch = optional("torch")

import safetensors.torch  # noqa: E402

import gpucrypt.torch  # noqa: E402

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch has no CUDA device")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])

NAMES = """bool uint8 int8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64
complex64 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu
float4_e2m1fn_x2"""
DTYPES = [getattr(torch, name) for name in NAMES.split() if hasattr(torch, name)]


def tensor_of(dtype, shape, device="cpu"):
    size = torch.Size(shape).numel() * dtype.itemsize
    if size == 0:
        return torch.empty(shape, dtype=dtype, device=device)
    data = torch.frombuffer(bytearray(noise(size)), dtype=torch.uint8)
    return (data & 1 if dtype == torch.bool else data).to(device).view(dtype).reshape(shape)


def every_kind(device):
    return {
        f"{dtype} {shape}": tensor_of(dtype, shape, device)
        for dtype in DTYPES
        for shape in [(), (0,), (3, 0), (7,), (33, 1001)]
        if shape or "float4" not in str(dtype)
    }


def contents(tensor):
    integers = tensor.view(getattr(torch, f"int{8 * tensor.element_size()}"))
    return tensor.dtype, tensor.shape, tensor.device.type, integers.cpu().numpy().tobytes()


def assert_same(loaded, expected):
    assert loaded.keys() == expected.keys()
    for name, tensor in expected.items():
        assert contents(loaded[name]) == contents(tensor), name


@on_each_device
def test_the_plaintext_is_what_safetensors_writes(key, path, device):
    gpucrypt.torch.save_file(every_kind(device), path, {"format": "pt"}, recipients=key.recipient)
    assert key.open(path) == safetensors.torch.save(every_kind("cpu"), {"format": "pt"})


@on_each_device
def test_what_safetensors_writes_loads(key, path, device):
    expected = every_kind(device)
    key.seal(safetensors.torch.save(every_kind("cpu")), path)
    assert_same(gpucrypt.torch.load_file(path, device, identities=key.file), expected)
    with gpucrypt.safe_open(path, "pt", torch.device(device), identities=key.file) as file:
        assert_same({name: file.get_tensor(name) for name in expected}, expected)
        wide = {name: tensor for name, tensor in expected.items() if "1001" in name}
        columns = {name: file.get_slice(name)[1:, 5::3] for name in wide}
        assert_same(columns, {name: tensor[1:, 5::3] for name, tensor in wide.items()})


@on_each_device
@pytest.mark.parametrize("shape", [(9001,), (150, 4099), (6, 40, 301)])
def test_slices_are_torchs(key, path, device, shape):
    tensor, rng = tensor_of(torch.bfloat16, shape, device), random.Random(3)
    key.seal(safetensors.torch.save({"t": tensor.cpu()}), path)
    with gpucrypt.safe_open(path, "pt", device, identities=key.file) as file:
        for _ in range(50):
            index = random_index(rng, shape)
            assert contents(file.get_slice("t")[index]) == contents(tensor[index]), index


@on_each_device
@pytest.mark.parametrize("offset", [20, 3 * CHUNK, 8 * CHUNK + 9], ids=["header", "tensor", "last"])
def test_a_flipped_bit_fails_the_load(key, path, device, offset):
    flip(key.seal(safetensors.torch.save({"t": tensor_of(torch.uint8, (8, CHUNK))}), path), offset)
    with pytest.raises(gpucrypt.AuthenticationError, match=path.name):
        gpucrypt.torch.load_file(path, device, identities=key.file)


def test_what_safetensors_refuses_is_refused(key, path):
    base = torch.zeros(4, 4)
    for error, tensors in (
        (RuntimeError, {"a": base, "b": base}),
        (RuntimeError, {"a": base, "b": base[3]}),
        (ValueError, {"a": base.T}),
        (ValueError, {"a": base.to_sparse()}),
        (ValueError, {"a": base.numpy()}),
        (ValueError, [base]),
    ):
        with pytest.raises(error):
            safetensors.torch.save(tensors)
        with pytest.raises(error):
            gpucrypt.torch.save_file(tensors, path, recipients=key.recipient)
    assert not path.exists()


def test_tensors_without_data_are_refused(key, path):
    freed = torch.zeros(8)[2:]
    freed.untyped_storage().resize_(0)
    for tensor in torch.zeros(3, device="meta"), freed:
        with pytest.raises(ValueError, match="no data"):
            gpucrypt.torch.save_file({"a": tensor}, path, recipients=key.recipient)


def test_disjoint_views_parameters_and_conjugates_are_saved(key, path):
    base = torch.arange(8.0)
    tensors = {"a": base[:3], "b": base[3:], "p": torch.nn.Parameter(torch.ones(2))}
    tensors["c"] = torch.tensor([1 + 2j]).conj()
    gpucrypt.torch.save_file(tensors, path, recipients=key.recipient)
    loaded = safetensors.torch.load(key.open(path))
    assert all(torch.equal(loaded[name], tensor) for name, tensor in tensors.items())


def tied_model():
    model = torch.nn.Sequential(torch.nn.Embedding(9, 4), torch.nn.Linear(4, 9))
    model[1].weight = model[0].weight
    return model


def test_a_model_with_tied_weights(key, path, tmp_path):
    saved, loaded = tied_model(), tied_model()
    gpucrypt.torch.save_model(saved, path, recipients=key.recipient)
    safetensors.torch.save_model(saved, tmp_path / "plain")
    assert key.open(path) == (tmp_path / "plain").read_bytes()
    assert gpucrypt.torch.load_model(loaded, path, identities=key.file) == ([], [])
    assert_same(loaded.state_dict(), saved.state_dict())
    loaded.append(torch.nn.Linear(1, 1))
    with pytest.raises(RuntimeError, match=r"missing \['2.weight', '2.bias'\]"):
        gpucrypt.torch.load_model(loaded, path, identities=key.file)


def test_the_default_device_does_not_matter_and_others_are_reached(key, path):
    tensors = {"t": torch.ones(5)}
    gpucrypt.torch.save_file(tensors, path, recipients=key.recipient)
    with torch.device("meta"):
        loaded = gpucrypt.torch.load_file(path, identities=key.file)
    assert_same(loaded, tensors)
    assert gpucrypt.torch.load_file(path, "meta", identities=key.file)["t"].is_meta


def test_torch_save_and_load_take_the_file_object(key, path):
    tensors = {"t": tensor_of(torch.float32, (300, 300))}
    with gpucrypt.open(path, "wb", recipients=key.recipient) as file:
        torch.save(tensors, file)
    with gpucrypt.open(path, identities=key.file) as file:
        assert_same(torch.load(file, weights_only=True), tensors)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_data_loader_workers(key, path):
    tensor = tensor_of(torch.int32, (4, 50_000))
    gpucrypt.torch.save_file({"t": tensor}, path, recipients=key.recipient)

    def row(index):
        with gpucrypt.safe_open(path, "pt", identities=key.file) as file:
            return file.get_slice("t")[index].numpy()

    loader = torch.utils.data.DataLoader(
        range(4), None, num_workers=2, collate_fn=row, multiprocessing_context="fork", timeout=60
    )
    assert [row.tobytes() for row in loader] == [row.numpy().tobytes() for row in tensor]


def test_the_example(key):
    example = Path(__file__).parents[2] / "docs/examples/tensor.py"
    assert b"2 tensors" in run(sys.executable, example, key.file, key.recipient)
