"""Encrypt a PyTorch CUDA tensor in place, check the result and time it.

Usage: python3 tensor.py PATH/libgpucrypt.so.1
"""

import ctypes
import os
import sys
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_size_t, c_uint, c_uint64, c_void_p

import torch  # type: ignore[import-not-found, unused-ignore]

CIPHER = "aes-128-ctr"
ENCRYPT = 0
SIZE = 1 << 30
ROUNDS = 50


def load(path: str) -> ctypes.CDLL:
    """Declare the calls: ctypes would otherwise cut pointers down to ints."""
    lib = ctypes.CDLL(path)
    span = (c_char_p, c_size_t)
    transform = (c_void_p, c_void_p, c_void_p, c_size_t, c_uint64, c_void_p)
    lib.gpucrypt_engine_open.argtypes = [c_void_p, c_char_p, c_uint, c_uint]
    lib.gpucrypt_engine_close.argtypes = [c_void_p]
    lib.gpucrypt_key_create.argtypes = [c_void_p, c_void_p, c_char_p, c_uint, *span * 2]
    lib.gpucrypt_key_destroy.argtypes = [c_void_p]
    lib.gpucrypt_transform.argtypes = transform
    lib.gpucrypt_transform_cuda.argtypes = [*transform, c_void_p]
    lib.gpucrypt_last_error.restype = c_char_p
    return lib


def check(lib: ctypes.CDLL, status: int) -> None:
    """Raise the library's own explanation of a failure."""
    if status != 0:
        raise RuntimeError(lib.gpucrypt_last_error().decode())


def encrypt(lib: ctypes.CDLL, key: c_void_p, tensor: torch.Tensor) -> None:
    """Encrypt in place. On a GPU this only queues the work, as torch's own calls do."""
    if not tensor.is_contiguous():
        raise ValueError("the tensor must be contiguous")
    data, size = tensor.data_ptr(), tensor.numel() * tensor.element_size()
    if tensor.is_cuda:
        stream = torch.cuda.current_stream(tensor.device).cuda_stream
        check(lib, lib.gpucrypt_transform_cuda(key, data, data, size, 0, None, stream))
    else:
        check(lib, lib.gpucrypt_transform(key, data, data, size, 0, None))


def demonstrate(lib: ctypes.CDLL, key: c_void_p) -> None:
    """Compare the GPU's result with the host's, and print the GPU's rate."""
    tensor = torch.randint(256, (SIZE,), dtype=torch.uint8, device="cuda")
    on_host = tensor.cpu()
    encrypt(lib, key, tensor)
    encrypt(lib, key, on_host)
    if not torch.equal(tensor.cpu(), on_host):
        sys.exit("the GPU and the host disagree")

    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(ROUNDS):
        encrypt(lib, key, tensor)
    end.record()
    end.synchronize()
    seconds = start.elapsed_time(end) / 1000 / ROUNDS
    print(f"{CIPHER} matches the host, at {SIZE / seconds / 1e9:.1f} GB/s on 1 GiB")


def main() -> None:
    """Make an engine and a random key, and release them in the right order."""
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    lib = load(sys.argv[1])
    engine, key = c_void_p(), c_void_p()
    secret, iv = os.urandom(16), os.urandom(16)

    with ExitStack() as stack:
        check(lib, lib.gpucrypt_engine_open(byref(engine), b"cpu", 0, 0))
        stack.callback(lib.gpucrypt_engine_close, engine)
        status = lib.gpucrypt_key_create(
            byref(key), engine, CIPHER.encode(), ENCRYPT, secret, 16, iv, 16
        )
        check(lib, status)
        stack.callback(lib.gpucrypt_key_destroy, key)
        demonstrate(lib, key)


if __name__ == "__main__":
    main()
