"""Columns of a batch: what a caller holds, described to gpucrypt_batch.h with no copy."""

import ctypes
import importlib
import itertools
import math
import operator
from array import array
from collections.abc import Iterator
from ctypes import c_size_t, c_uint, c_void_p
from typing import Any

from . import _memory

_SHARED, _NARROW, _CUDA = 1, 2, 4  # GPUCRYPT_COLUMN_*
_ARROW_OFFSETS = {"binary": "I", "string": "I", "large_binary": "Q", "large_string": "Q"}


class CColumn(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("size", c_size_t),
        ("offsets", c_void_p),
        ("sizes", c_void_p),
        ("flags", c_uint),
    )


class Memory:
    """A contiguous buffer or CUDA array, which this keeps alive."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self.view: memoryview | None = None  # of host memory
        self.stream: int | None = None
        cuda = getattr(owner, "__cuda_array_interface__", None)
        if cuda is None:
            view = _memory.contiguous(owner)
            self.shape, self.size = memoryview(owner).shape or (), view.nbytes
            self.writable = not view.readonly
            self.view = view.cast("B") if view.nbytes else memoryview(bytearray())
            self.address = _memory.address(self.view)
            return

        self.shape, self.size = tuple(cuda["shape"]), int(cuda["typestr"][2:])
        strides = cuda.get("strides")
        for axis, length in reversed(list(enumerate(self.shape))):
            if strides and length > 1 and strides[axis] != self.size and math.prod(self.shape):
                raise ValueError("a CUDA array must be contiguous")
            self.size *= length
        self.address, self.writable = cuda["data"][0], not cuda["data"][1]
        self.stream = cuda.get("stream")
        if type(owner).__module__.startswith("torch"):  # whose interface names no stream
            torch = importlib.import_module("torch")
            self.stream = torch.cuda.current_stream(owner.device).cuda_stream


def _integers(values: Any) -> memoryview:
    if isinstance(values, list | tuple | range):
        values = array("Q", values)
    view = _memory.contiguous(values)
    if view.ndim != 1 or view.format.lstrip("@=<") not in "iIlLqQ":
        raise TypeError("offsets and sizes are integers of 32 or 64 bits, in one dimension")
    return view.cast("B").cast("I") if view.itemsize == 4 else view.cast("B").cast("Q")


class Column:
    """Many items in one buffer or CUDA array. In host memory it is a sequence of bytes.

    With `width`, each item has that many bytes. With `offsets`, item i runs from offsets[i] to
    offsets[i + 1], or has sizes[i] bytes. Those two are in host memory.
    """

    __module__ = "gpucrypt.batch"

    def __init__(
        self, data: Any, offsets: Any = None, sizes: Any = None, *, width: int | None = None
    ) -> None:
        self.memory = Memory(data)
        self.offsets = None if offsets is None else _integers(offsets)
        self.sizes = None if sizes is None else _integers(sizes)
        self.width = width
        if width is not None and self.offsets is None and self.sizes is None:
            if width <= 0 or self.memory.size % width:
                raise ValueError(f"{self.memory.size} bytes are not whole items of {width}")
            self._count = self.memory.size // width
        elif width is not None or self.offsets is None:
            raise ValueError("a column takes either offsets or a width")
        elif self.sizes is None:
            self._count = max(len(self.offsets) - 1, 0)
        elif (len(self.sizes), self.sizes.format) == (len(self.offsets), self.offsets.format):
            self._count = len(self.sizes)
        else:
            raise ValueError("offsets and sizes must have the same length and type")

    @property
    def data(self) -> Any:
        """The buffer or CUDA array that holds the items."""
        return self.memory.owner

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> bytes:
        item = range(self._count)[operator.index(index)]
        if self.offsets is None:
            assert self.width is not None
            start, end = item * self.width, (item + 1) * self.width
        else:
            start = self.offsets[item]
            end = self.offsets[item + 1] if self.sizes is None else start + self.sizes[item]
        if not start <= end <= self.memory.size:
            raise ValueError(f"item {item} lies outside its buffer")
        return self._on_host()[start:end].tobytes()

    def __iter__(self) -> Iterator[bytes]:
        return (self[item] for item in range(self._count))

    def to_arrow(self) -> Any:
        """A pyarrow array of binary values, which shares this column's memory if it can."""
        arrow = importlib.import_module("pyarrow")
        data = arrow.py_buffer(self._on_host())
        if self.offsets is None:
            return arrow.Array.from_buffers(arrow.binary(self.width), len(self), [None, data])
        if self.sizes is not None or not len(self):
            return arrow.array(self, arrow.large_binary())
        kind = arrow.binary() if self.offsets.itemsize == 4 else arrow.large_binary()
        return arrow.Array.from_buffers(
            kind, len(self), [None, arrow.py_buffer(self.offsets), data]
        )

    def _on_host(self) -> memoryview:
        if self.memory.view is None:
            raise TypeError("the items are in CUDA memory; use the column's .data")
        return self.memory.view


class Shared:
    """The same bytes for every item."""

    def __init__(self, data: Any) -> None:
        self.memory = Memory(data)


def describe(column: Column | Shared) -> CColumn:
    """The struct for C. It is valid while the column lives."""
    memory = column.memory
    described = CColumn(memory.address, memory.size, flags=_CUDA if memory.view is None else 0)
    if isinstance(column, Shared):
        described.flags |= _SHARED
    elif column.offsets is None:
        described.size = column.width
    else:
        described.offsets = _memory.address(column.offsets)
        described.sizes = None if column.sizes is None else _memory.address(column.sizes)
        described.flags |= _NARROW if column.offsets.itemsize == 4 else 0
    return described


def _from_arrow(values: Any) -> Column:
    if hasattr(values, "chunks"):
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    kind, first, count = str(values.type), values.offset, len(values)
    if kind not in _ARROW_OFFSETS and not kind.startswith("fixed_size_binary"):
        raise TypeError(f"an Arrow column must hold binary values or strings, not {kind}")
    if values.null_count:
        raise ValueError("the Arrow column has nulls; fill or drop them first")
    if count == 0:
        return Column(b"", [0])
    data = memoryview(values.buffers()[-1] or b"")
    if kind not in _ARROW_OFFSETS:
        width = values.type.byte_width
        return _from_rows(data[first * width : (first + count) * width], count)
    step = array(_ARROW_OFFSETS[kind]).itemsize
    offsets = memoryview(values.buffers()[1]).cast("B")[first * step : (first + count + 1) * step]
    return Column(data, offsets.cast("I") if step == 4 else offsets.cast("Q"))


def _from_rows(data: Any, count: int) -> Column:
    size = Memory(data).size
    return Column(data, width=size // count) if size else Column(data, [0] * (count + 1))


def column(items: Any) -> Column:
    """A Column, a list of buffers, an Arrow array, or an array with one row for each item."""
    if isinstance(items, Column):
        return items
    if hasattr(items, "null_count"):
        return _from_arrow(items)
    if isinstance(items, list | tuple):
        views = [_memory.contiguous(item) for item in items]
        ends = itertools.accumulate(view.nbytes for view in views)
        return Column(b"".join(views), array("Q", itertools.chain((0,), ends)))
    memory = Memory(items)
    if len(memory.shape) < 2:
        raise TypeError("give a list, an Arrow array, a Column, or an array with a row to an item")
    return _from_rows(items if memory.view is None else memory.view, memory.shape[0])


def column_or_shared(items: Any) -> Column | Shared:
    """As column(), but plain bytes serve every item."""
    return Shared(items) if isinstance(items, bytes | bytearray) else column(items)


def _destination(out: Any, size: int) -> Any:
    if out is None:
        return bytearray(size)
    memory = Memory(out)
    if not memory.writable or (memory.view is not None and not memoryview(out).c_contiguous):
        raise ValueError("out must be writable and contiguous")
    if memory.size != size:
        raise ValueError(f"out has {memory.size} bytes, not {size}")
    return out


def fixed_output(count: int, width: int, out: Any = None) -> Column:
    """`count` items of `width` bytes, in `out` or else in new host memory."""
    return Column(_destination(out, count * width), width=width)


def _offsets_from_zero(offsets: memoryview, sizes: memoryview | None, room: int) -> memoryview:
    """Offsets for items of the same sizes, one after another. Those given had `room` bytes."""
    first = offsets[0] if offsets else 0
    if sizes is not None:  # the items may overlap, or lie apart
        if max(sizes, default=0) <= room:
            return memoryview(array("Q", itertools.accumulate(sizes, initial=0)))
    elif not offsets:
        return memoryview(array("Q", [0]))
    elif first == 0 and offsets[-1] <= room:
        return offsets
    elif first <= min(offsets) and offsets[-1] <= room:  # such as a slice of an Arrow array
        return memoryview(array(offsets.format, [each - first for each in offsets]))
    raise ValueError("an item lies outside its buffer")


def output_like(model: Column, out: Any = None) -> Column:
    """Items as long as the model's, one after another, in `out` or else in new host memory."""
    if model.offsets is None:
        return Column(_destination(out, model.memory.size), width=model.width)
    offsets = _offsets_from_zero(model.offsets, model.sizes, model.memory.size)
    return Column(_destination(out, offsets[-1]), offsets)
