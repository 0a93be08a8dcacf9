"""The geometry of a slice: which items an index selects, and where their bytes lie."""

import math
import numbers
import operator
from collections.abc import Iterator, Sequence
from typing import Any

Box = list[range]  # the selected indices of each dimension

# Runs of bytes that start closer together than this are read as one, with what lies between them.
# Their chunks are decrypted anyway, and a range for each would cost more than picking them out.
_LEAST_PITCH = 4096


def select(index: object, shape: Sequence[int]) -> tuple[Box, list[int]] | None:
    """The box and the result's shape, or None unless the index is basic and runs forwards."""
    items: list[Any] = list(index) if isinstance(index, tuple) else [index]
    if not all(map(_is_basic, items)):
        return None
    if items.count(...) > 1:
        raise IndexError("an index can have only one ellipsis")
    unnamed = len(shape) - sum(item is not None and item is not ... for item in items)
    if unnamed < 0:
        raise IndexError(f"too many indices for a tensor of {len(shape)} dimensions")
    at = items.index(...) if ... in items else len(items)
    items[at : at + 1] = [slice(None)] * unnamed

    box: Box = []
    result = []
    for item in items:
        if item is None:
            result.append(1)
            continue
        length = shape[len(box)]
        if isinstance(item, slice):
            indices = range(length)[item]
            result.append(len(indices))
        elif -length <= item < length:
            indices = range(length)[int(item) :][:1]
        else:
            raise IndexError(f"index {item} is outside dimension {len(box)}, of size {length}")
        box.append(indices)
    return box, result


def _is_basic(item: object) -> bool:
    if isinstance(item, slice):
        return item.step is None or operator.index(item.step) > 0
    is_integer = isinstance(item, numbers.Integral) and not isinstance(item, bool)
    return is_integer or item is None or item is ...


def count(box: Box) -> int:
    return math.prod(map(len, box))


def _strides(shape: Sequence[int], item_size: int) -> list[int]:
    return [item_size * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def cover(box: Box, shape: Sequence[int], item_size: int) -> Box:
    """The box to read for one that is not empty: itself, or a larger one with fewer runs."""
    for axis, (indices, stride) in enumerate(zip(box, _strides(shape, item_size), strict=True)):
        if len(indices) > 1 and indices.step * stride < _LEAST_PITCH:
            return [*box[:axis], range(indices[0], indices[-1] + 1), *map(range, shape[axis + 1 :])]
    return box


def within(box: Box, outer: Box) -> tuple[slice, ...]:
    """The index that picks a box that is not empty out of the items of one that contains it."""
    return tuple(
        slice(whole.index(part[0]), whole.index(part[-1]) + 1, max(part.step // whole.step, 1))
        for part, whole in zip(box, outer, strict=True)
    )


def parts(box: Box, shape: Sequence[int], item_size: int, limit: int) -> Iterator[Box]:
    """The box in parts whose covers take at most `limit` bytes."""
    if count(cover(box, shape, item_size)) * item_size <= limit:
        yield box
        return
    axis = next(axis for axis, indices in enumerate(box) if len(indices) > 1)
    middle = len(box[axis]) // 2
    for half in box[axis][:middle], box[axis][middle:]:
        yield from parts([*box[:axis], half, *box[axis + 1 :]], shape, item_size, limit)


def runs(box: Box, shape: Sequence[int], item_size: int) -> tuple[list[int], int]:
    """The offsets, in order, of the box's runs of adjacent bytes, and the size that each has."""
    strides = _strides(shape, item_size)
    axis, size, first = len(box), item_size, 0
    while (
        axis and size == strides[axis - 1] and (box[axis - 1].step == 1 or len(box[axis - 1]) == 1)
    ):
        axis -= 1
        first += box[axis].start * size
        size *= len(box[axis])
    offsets = [first]
    for indices, stride in zip(box[:axis], strides, strict=False):
        offsets = [offset + index * stride for offset in offsets for index in indices]
    return offsets, size
