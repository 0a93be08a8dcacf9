"""Calling the functions of gpucrypt_batch.h."""

import ctypes
import os
import threading
from collections.abc import Iterator
from ctypes import byref, c_size_t, c_void_p
from typing import Literal

from . import _memory
from ._columns import Column, Shared, describe
from ._library import Handle, check, engine, lib

Backend = Literal["cpu", "auto", "cuda", "opencl"]
Argument = Column | Shared | bytes | int | None

_ERR_AUTH = 7


class Verdicts:
    """Whether each item passed. It refuses `if`, which would take any forgery for good."""

    __module__ = "gpucrypt.batch"

    def __init__(self, data: "memoryview[bool]") -> None:
        self.data = data

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> bool:
        return self.data[index]

    def __iter__(self) -> Iterator[bool]:
        return iter(self.data)

    def __bool__(self) -> bool:
        raise TypeError("there is a verdict for each item: use all(), or look at one")


class _CBatch(ctypes.Structure):
    _fields_ = (
        ("engine", c_void_p),
        ("count", c_size_t),
        ("passed", c_void_p),
        ("stream", c_void_p),
    )


_engines: dict[str, Handle] = {}
_engines_lock = threading.Lock()


def _engine(backend: Backend) -> Handle:
    if backend == "cpu":
        return engine()
    with _engines_lock:
        if backend not in _engines:
            _engines[backend] = Handle(
                "gpucrypt",
                lambda out: lib.gpucrypt_engine_open(out, backend.encode(), 0, 0),
                lib.gpucrypt_engine_close,
            )
        return _engines[backend]


def _forget_engines() -> None:
    global _engines, _engines_lock
    _engines, _engines_lock = {}, threading.Lock()


os.register_at_fork(after_in_child=_forget_engines)


def run(name: str, count: int, backend: Backend, *arguments: Argument) -> Verdicts:
    """Call gpucrypt_batch_NAME."""
    columns = [each for each in arguments if isinstance(each, Column | Shared)]
    for each in columns:
        if isinstance(each, Column) and len(each) != count:
            raise ValueError(f"one column has {len(each)} items, and another {count}")
    streams = {each.memory.stream for each in columns} - {None}
    if len(streams) > 1:
        raise ValueError("the CUDA arrays name different streams")

    passed = memoryview(bytearray(count))
    described = [
        byref(describe(each)) if isinstance(each, Column | Shared) else each for each in arguments
    ]
    with _engine(backend).use() as workers:
        batch = _CBatch(workers, count, _memory.address(passed), next(iter(streams), None))
        status = getattr(lib, f"gpucrypt_batch_{name}")(byref(batch), *described)
        check(0 if status == _ERR_AUTH else status)
    return Verdicts(passed.cast("?"))
