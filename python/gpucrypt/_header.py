"""The header of a safetensors file: eight bytes of length, then JSON that lays out the tensors."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ._errors import FormatError
from ._sealed import Reader

_LENGTH_SIZE = 8
_MAX_LENGTH = 100_000_000  # safetensors' own limit
_MAX_DIMENSIONS = 64  # NumPy's limit; it also keeps the product of a hostile shape cheap
_METADATA = "__metadata__"


class Dtype(NamedTuple):
    bits: int
    name: str  # in torch and NumPy, as far as they have it


# In the order in which safetensors stores tensors, which keeps each aligned to its item.
DTYPES = {
    "U64": Dtype(64, "uint64"),
    "I64": Dtype(64, "int64"),
    "F64": Dtype(64, "float64"),
    "C64": Dtype(64, "complex64"),
    "F32": Dtype(32, "float32"),
    "U32": Dtype(32, "uint32"),
    "I32": Dtype(32, "int32"),
    "BF16": Dtype(16, "bfloat16"),
    "F16": Dtype(16, "float16"),
    "U16": Dtype(16, "uint16"),
    "I16": Dtype(16, "int16"),
    "F8_E5M2FNUZ": Dtype(8, "float8_e5m2fnuz"),
    "F8_E4M3FNUZ": Dtype(8, "float8_e4m3fnuz"),
    "F8_E8M0": Dtype(8, "float8_e8m0fnu"),
    "F8_E4M3": Dtype(8, "float8_e4m3fn"),
    "F8_E5M2": Dtype(8, "float8_e5m2"),
    "I8": Dtype(8, "int8"),
    "U8": Dtype(8, "uint8"),
    "F6_E3M2": Dtype(6, "packed float6_e3m2"),
    "F6_E2M3": Dtype(6, "packed float6_e2m3"),
    "F4": Dtype(4, "float4_e2m1fn_x2"),
    "BOOL": Dtype(8, "bool"),
}


class Entry(NamedTuple):
    """A tensor in a file. Entries sort by their place."""

    offset: int  # in the file's plaintext
    size: int
    name: str
    dtype: str
    shape: list[int]


class Header(NamedTuple):
    entries: dict[str, Entry]  # in the order of their data
    metadata: dict[str, str] | None


def read(reader: Reader) -> Header:
    """Read the header, and check that its tensors cover the rest of the file exactly once."""
    if reader.size < _LENGTH_SIZE:
        raise _invalid(reader, "it is too short for a header")
    length = int.from_bytes(reader.read_bytes(0, _LENGTH_SIZE), "little")
    if length > _MAX_LENGTH:
        raise _invalid(reader, f"its header would be longer than {_MAX_LENGTH:,} bytes")
    if length > reader.size - _LENGTH_SIZE:
        raise _invalid(reader, "its header would run past its end")
    text = reader.read_bytes(_LENGTH_SIZE, length)
    try:
        return _parse(text, _LENGTH_SIZE + length, reader.size)
    except (ValueError, RecursionError) as error:
        raise _invalid(reader, str(error)) from None


def _invalid(reader: Reader, cause: str) -> FormatError:
    return FormatError(f"{reader.name}: not a valid safetensors file: {cause}")


def _parse(text: bytes, start: int, end: int) -> Header:
    try:
        fields = json.loads(text.decode())
    except ValueError as error:
        raise ValueError(f"its header is not JSON ({error})") from None
    if not isinstance(fields, dict):
        raise ValueError("its header is not a JSON object")
    metadata = fields.pop(_METADATA, None)
    if metadata is not None and not _is_text_map(metadata):
        raise ValueError("its metadata is not a map of strings")

    entries = sorted([_entry(name, value, start) for name, value in fields.items()])
    position = start
    for entry in entries:
        if entry.offset != position:
            fault = "follows a gap" if entry.offset > position else "overlaps another"
            raise ValueError(f"tensor {entry.name!r:.200} {fault}")
        position += entry.size
    if position != end:
        raise ValueError(f"its tensors take {position - start} bytes, but it holds {end - start}")
    return Header({entry.name: entry for entry in entries}, metadata)


def _entry(name: str, value: object, start: int) -> Entry:
    try:
        if not isinstance(value, dict):
            raise TypeError
        dtype, shape, (begin, end) = value["dtype"], value["shape"], value["data_offsets"]
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"tensor {name!r:.200} needs a dtype, a shape and two offsets") from None

    if not isinstance(dtype, str) or dtype not in DTYPES:
        fault = f"has the unknown dtype {dtype!r:.40}"
    elif not _is_shape(shape):
        fault = "has an invalid shape"
    elif type(begin) is not int or type(end) is not int or not 0 <= begin <= end:
        fault = "has invalid offsets"
    elif math.prod(shape) * DTYPES[dtype].bits != 8 * (end - begin):
        fault = f"has {end - begin} bytes, which do not fit its dtype and shape"
    else:
        return Entry(start + begin, end - begin, name, dtype, shape)
    raise ValueError(f"tensor {name!r:.200} {fault}")


def _is_shape(shape: object) -> bool:
    if not isinstance(shape, list) or len(shape) > _MAX_DIMENSIONS:
        return False
    stride = 1  # even an empty tensor's strides must fit in 63 bits, with items of eight bytes
    for length in shape:
        if type(length) is not int or length < 0:
            return False
        stride *= length or 1
    return stride < 1 << 60


def _is_text_map(value: object) -> bool:
    return isinstance(value, Mapping) and all(
        isinstance(key, str) and isinstance(text, str) for key, text in value.items()
    )


def encode(
    tensors: Iterable[tuple[str, str, list[int], int]], metadata: Mapping[str, str] | None
) -> bytes:
    """The header for each (name, dtype, shape, size) in turn, as safetensors writes it."""
    fields: dict[str, object] = {}
    if metadata is not None:
        if not _is_text_map(metadata):
            raise TypeError("metadata must map strings to strings")
        fields[_METADATA] = dict(metadata)
    offset = 0
    for name, dtype, shape, size in tensors:
        if name == _METADATA:
            raise ValueError(f"a tensor cannot be named {_METADATA}")
        fields[name] = {"dtype": dtype, "shape": shape, "data_offsets": (offset, offset + size)}
        offset += size

    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"the header would be longer than {_MAX_LENGTH:,} bytes")
    return len(text).to_bytes(_LENGTH_SIZE, "little") + text
