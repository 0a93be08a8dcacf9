"""What is particular to CUDA memory. test_torch.py has the dtypes, slices and flipped bits.

Tests with "large" in their names are too slow for compute-sanitizer.
"""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import CHUNK, flip, noise, optional, python

torch = optional("torch")

import safetensors.torch  # noqa: E402

import gpucrypt.torch  # noqa: E402
from gpucrypt import _keys, _sealed  # noqa: E402

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch has no CUDA device")

FILL = 0xA5
DELAY_CYCLES = 300_000_000


def on_gpu(data):
    return torch.frombuffer(bytearray(data), dtype=torch.uint8).cuda()


def to_bytes(tensor):
    return tensor.cpu().numpy().tobytes()


def read_ranges(key, path, ranges):
    """Reads into memory of the test's choosing, which the public functions never do."""
    with _keys.for_opening(key.file, None, None, None) as keyring:
        reader = _sealed.Reader(path, keyring)
    try:
        reader.read(ranges, torch.cuda.current_stream().cuda_stream)
    finally:
        reader.handle.close()


@pytest.mark.parametrize("size", [5, 16 << 10, 5 << 20, (5 << 20) + 1])
@pytest.mark.parametrize("key_size", [16, 32])
def test_gcm_on_the_device_agrees_with_the_host(path, key_size, size):
    data, gcm_key = noise(size), noise(key_size)
    gpucrypt.torch.save_file({"data": on_gpu(data)}, path, gcm_key=gcm_key)
    plain = gpucrypt.decrypt(path.read_bytes(), gcm_key=gcm_key)
    assert to_bytes(safetensors.torch.load(plain)["data"]) == data

    sealed = bytearray(gpucrypt.encrypt(plain, gcm_key=gcm_key))
    path.write_bytes(sealed)
    assert to_bytes(gpucrypt.torch.load_file(path, "cuda", gcm_key=gcm_key)["data"]) == data
    sealed[len(sealed) // 2] ^= 1
    path.write_bytes(sealed)
    with pytest.raises(gpucrypt.AuthenticationError):
        gpucrypt.torch.load_file(path, "cuda", gcm_key=gcm_key)


def test_ranges_at_any_alignment_touch_nothing_else(key, path):
    data, rng = noise(70 * CHUNK + 123), random.Random(4)
    sizes = [1, 2, 15, 16, 17, 63, 64, 65, 4097, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK + 5] * 8
    wanted = [(rng.randrange(len(data) - size), size) for size in sizes]
    wanted += [(0, len(data)), (len(data) - 1, 1), (CHUNK, CHUNK), (CHUNK - 1, 2)]
    expected, places = bytearray(), []
    for offset, size in wanted:
        expected += bytes([FILL]) * rng.randint(1, 40)
        places.append(len(expected))
        expected += data[offset : offset + size]
    expected += bytes([FILL]) * 64

    memory = on_gpu(bytes([FILL]) * len(expected))
    ranges = [(*want, memory.data_ptr() + at) for want, at in zip(wanted, places, strict=True)]
    read_ranges(key, key.seal(data, path), ranges)
    assert to_bytes(memory) == expected


@pytest.mark.parametrize("chunk", [0, 17, 39])
def test_a_failed_read_leaves_no_unverified_plaintext(key, path, chunk):
    data = noise(40 * CHUNK + 9)
    flip(key.seal(data, path), chunk * CHUNK + 1000)
    memory = on_gpu(bytes([FILL]) * len(data))
    with pytest.raises(gpucrypt.AuthenticationError):
        read_ranges(key, path, [(3, len(data) - 3, memory.data_ptr() + 3)])
    left, genuine = memory.cpu(), on_gpu(data).cpu()
    blank = (left == FILL) | (left == 0)
    assert blank[chunk * CHUNK : (chunk + 1) * CHUNK].all()
    assert (blank | (left == genuine)).all()


def test_saving_from_odd_addresses_mixed_with_host_tensors(key, path):
    data, rng = noise(60 * CHUNK), random.Random(5)
    memory = {"cuda": on_gpu(data), "cpu": on_gpu(data).cpu()}
    tensors, at = {}, 0
    for index, size in enumerate([1, 15, 17, 0, 4099, CHUNK - 1, CHUNK, 5 * CHUNK + 3] * 6):
        at += rng.randint(1, 19)
        tensors[f"{index:02}"] = memory[rng.choice(["cuda", "cuda", "cpu"])][at : at + size]
        at += size
    gpucrypt.torch.save_file(tensors, path, recipients=key.recipient)
    assert key.open(path) == safetensors.torch.save({n: t.cpu() for n, t in tensors.items()})
    assert to_bytes(memory["cuda"]) == data


@pytest.mark.parametrize("excess", [-1, 0, 1])
def test_a_file_that_ends_near_a_chunk_boundary(key, path, excess):
    header = len(safetensors.torch.save({"t": torch.zeros(120_000, dtype=torch.uint8)})) - 120_000
    data = noise(2 * CHUNK - header + excess)
    gpucrypt.torch.save_file({"t": on_gpu(data)}, path, recipients=key.recipient)
    plain = key.open(path)
    assert len(plain) == 2 * CHUNK + excess and plain.endswith(data)
    assert to_bytes(gpucrypt.torch.load_file(path, 0, identities=key.file)["t"]) == data


def test_many_small_tensors(key, path):
    rng = random.Random(6)
    parts = {f"{index:04}": rng.randbytes(rng.randint(1, 3000)) for index in range(3000)}
    whole = b"".join(parts.values())
    views = on_gpu(whole).split([len(part) for part in parts.values()])
    gpucrypt.torch.save_file(dict(zip(parts, views, strict=True)), path, recipients=key.recipient)
    assert key.open(path).endswith(whole)
    loaded = gpucrypt.torch.load_file(path, "cuda", identities=key.file)
    assert {name: to_bytes(tensor) for name, tensor in loaded.items()} == parts


@pytest.mark.parametrize("side", [False, True], ids=["default stream", "side stream"])
def test_work_follows_the_current_stream(key, path, side):
    data = noise(30 * CHUNK)
    source, tensor = on_gpu(data), on_gpu(bytes(len(data)))
    # A first call may wait for the whole device while it sets up, which would hide a fault.
    gpucrypt.torch.save_file({"t": tensor}, path, recipients=key.recipient)
    gpucrypt.torch.load_file(path, "cuda", identities=key.file)
    tensor.fill_(1)
    torch.cuda.synchronize()

    with torch.cuda.stream(torch.cuda.Stream() if side else torch.cuda.default_stream()):
        torch.cuda._sleep(DELAY_CYCLES)
        tensor.copy_(source)
        gpucrypt.torch.save_file({"t": tensor}, path, recipients=key.recipient)
        plain = key.open(path)
        assert plain.endswith(data)

        torch.cuda._sleep(DELAY_CYCLES)
        tensor.fill_(FILL)
        read_ranges(key, path, [(len(plain) - len(data), len(data), tensor.data_ptr())])
    torch.cuda.synchronize()
    assert to_bytes(tensor) == data


def test_threads_share_a_file(key, path):
    tensors = {str(index): on_gpu(noise(5 * CHUNK + index)) for index in range(24)}
    gpucrypt.torch.save_file(tensors, path, recipients=key.recipient)
    with (
        gpucrypt.safe_open(path, "pt", "cuda", identities=key.file) as file,
        ThreadPoolExecutor(6) as pool,
    ):
        loaded = list(pool.map(file.get_tensor, tensors))
    assert list(map(to_bytes, loaded)) == list(map(to_bytes, tensors.values()))


@pytest.mark.parametrize("allocator", ["", "expandable_segments:True", "backend:cudaMallocAsync"])
def test_large_files_take_bounded_memory(key, path, allocator):
    """CUDA reports the free memory of the whole device, so nothing else may be using it."""
    code = """
        import json, threading, torch
        def used():
            with open("/proc/self/status") as file:
                status = dict(line.split(":", 1) for line in file)
            host = sum(int(status[name].split()[0]) << 10 for name in ("RssAnon", "RssShmem"))
            free, total = torch.cuda.mem_get_info()
            return host, total - free - torch.cuda.memory_reserved()
        def watch():
            while not finished.wait(0.005):
                samples.append(used())

        tensors = {str(i): torch.randint(1 << 62, (12_000_001,), device="cuda") for i in range(24)}
        spare = [torch.empty_like(tensor) for tensor in tensors.values()]
        del spare  # torch keeps this for the load, so its own use stays the same throughout
        torch.cuda.synchronize()
        samples, finished = [used()], threading.Event()
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        gpucrypt.torch.save_file(tensors, path, recipients=recipient)
        loaded = gpucrypt.torch.load_file(path, "cuda")
        finished.set()
        watcher.join()
        samples.append(used())
        os.unlink(path)
        assert all(torch.equal(loaded[name], tensor) for name, tensor in tensors.items())
        print(json.dumps([max(side) - side[0] for side in zip(*samples)]))
    """
    result = python(code, key, path, PYTORCH_CUDA_ALLOC_CONF=allocator)
    assert result.returncode == 0, result.stderr
    host, device = json.loads(result.stdout)
    assert host < 512 << 20
    assert device < 512 << 20


def test_curve_keys_can_stay_on_the_device():
    """The CPU's results are libcrypto's. No item is aligned, and no byte around them changes."""
    count, batch = 1000, gpucrypt.batch
    seeds, texts = (batch.Column(noise(count * size), width=size) for size in (32, 37))

    def rows(width, data=b""):
        buffer = torch.full((count * width + 2,), FILL, dtype=torch.uint8, device="cuda")
        buffer[1 : 1 + len(data)] = torch.tensor(list(data), dtype=torch.uint8)
        buffers.append(buffer)
        return buffer[1:-1].view(count, width)

    buffers = []
    given, messages = rows(32, seeds.data), rows(37, texts.data)
    pairs, public, signatures, secrets = rows(64), rows(32), rows(64), rows(32)
    with pytest.raises(ValueError, match="keys_on_gpu"):
        batch.ed25519_keygen(given)
    batch.ed25519_keygen(given, out=pairs, public_out=public, keys_on_gpu=True)
    batch.ed25519_sign(pairs, messages, out=signatures, keys_on_gpu=True)
    batch.x25519(given, public, out=secrets, keys_on_gpu=True)

    wanted = batch.ed25519_keygen(seeds)
    assert to_bytes(signatures) == batch.ed25519_sign(wanted.pairs, texts).data
    assert to_bytes(secrets) == batch.x25519(seeds, wanted.public_keys).values.data
    signatures[7, 40] ^= 1
    verdicts = batch.ed25519_verify(public, messages, signatures)
    assert list(verdicts) == [item != 7 for item in range(count)]
    assert all(each[0] == each[-1] == FILL for each in buffers)
