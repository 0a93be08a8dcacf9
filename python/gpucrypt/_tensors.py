"""Loading and saving sealed safetensors files, for any framework."""

import importlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from . import _header, _keys, _memory, _slices
from ._header import DTYPES, Entry
from ._keys import Context, GcmKey, Keys, Passphrase
from ._library import Handle, StrPath
from ._progress import Progress, reporting
from ._sealed import Reader, Stream, Writer

_FRAMEWORKS = {"pt": "torch", "torch": "torch", "pytorch": "torch", "np": "numpy", "numpy": "numpy"}
_SCRATCH_SIZE = 64 << 20  # bounds the extra memory of a slice that is picked out of its cover


class Target(Protocol):
    """Makes one framework's tensors on one device."""

    def layout(self, entry: Entry) -> tuple[Any, list[int]]:
        """The framework's dtype and shape for an entry. ValueError says that it has none."""

    def integer(self, size: int) -> Any:
        """The framework's integer dtype of `size` bytes."""

    def empty(self, dtype: Any, shape: Sequence[int]) -> tuple[Any, int]:
        """A new contiguous tensor, and its address."""

    def stream(self) -> Stream:
        """What the work on those tensors must follow."""

    def deliver(self, tensor: Any) -> Any:
        """A filled tensor as the caller gets it."""


class Source(NamedTuple):
    """A contiguous tensor that is about to be saved."""

    name: str
    dtype: str
    shape: list[int]
    size: int
    address: int
    cuda_device: int | None  # None for host memory
    owner: object  # keeps the memory alive


class TensorFile:
    """A sealed safetensors file whose tensors are read on demand, by any number of threads."""

    def __init__(self, path: StrPath, keyring: Handle, target: Target) -> None:
        self._target = target
        self._reader = Reader(path, keyring)
        try:
            self._header = _header.read(self._reader)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "TensorFile":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._reader.handle.close()

    def keys(self) -> list[str]:
        """The tensors' names, sorted."""
        return sorted(self.offset_keys())

    def offset_keys(self) -> list[str]:
        """The tensors' names, in the order of their data."""
        self._reader.handle.require_usable()
        return list(self._header.entries)

    def metadata(self) -> dict[str, str] | None:
        self._reader.handle.require_usable()
        return None if self._header.metadata is None else dict(self._header.metadata)

    def get_tensor(self, name: str) -> Any:
        return self.get_slice(name)[...]

    def get_tensors(self, *, progress: Progress = False) -> dict[str, Any]:
        """Every tensor. This is much faster than get_tensor() for each of many small ones."""
        reader, target = self._reader, self._target
        tensors, ranges = {}, []
        for name, entry in self._header.entries.items():
            tensors[name], address = target.empty(*_layout(reader, entry, target))
            ranges.append((entry.offset, entry.size, address))
        with reporting(progress, reader.name, sum(size for _, size, _ in ranges)) as advance:
            reader.read(ranges, target.stream(), advance)
        return {name: target.deliver(tensor) for name, tensor in tensors.items()}

    def get_slice(self, name: str) -> "TensorSlice":
        """A tensor that is not yet read. Indexing it reads only the chunks that are needed."""
        self._reader.handle.require_usable()
        if name not in self._header.entries:
            raise KeyError(f"{self._reader.name}: there is no tensor {name!r}")
        return TensorSlice(self._reader, self._header.entries[name], self._target)


class TensorSlice:
    """A tensor in an open file. Index it as you would the tensor."""

    def __init__(self, reader: Reader, entry: Entry, target: Target) -> None:
        self._reader, self._entry, self._target = reader, entry, target

    def get_shape(self) -> list[int]:
        return list(self._entry.shape)

    def get_dtype(self) -> str:
        """The dtype as the file names it, such as "BF16"."""
        return self._entry.dtype

    def __getitem__(self, index: object) -> Any:
        dtype, shape = _layout(self._reader, self._entry, self._target)
        selection = _slices.select(index, shape)
        if selection is None:
            return self[...][index]
        box, result_shape = selection
        item_size = -(-DTYPES[self._entry.dtype].bits // 8)

        tensor, address = self._target.empty(dtype, result_shape)
        if _slices.count(box) == 0:
            self._reader.handle.require_usable()
        elif _slices.cover(box, shape, item_size) == box:
            self._read(box, shape, item_size, address)
        else:
            self._pick(box, shape, item_size, tensor)
        return self._target.deliver(tensor)

    def _read(self, box: _slices.Box, shape: list[int], item_size: int, address: int) -> None:
        offsets, size = _slices.runs(box, shape, item_size)
        start = self._entry.offset
        ranges = ((start + at, size, address + i * size) for i, at in enumerate(offsets))
        self._reader.read(ranges, self._target.stream())

    def _pick(self, box: _slices.Box, shape: list[int], item_size: int, tensor: Any) -> None:
        integer = self._target.integer(item_size)  # not every dtype can be copied with strides
        items = tensor.view(integer).reshape([len(indices) for indices in box])
        for part in _slices.parts(box, shape, item_size, _SCRATCH_SIZE):
            cover = _slices.cover(part, shape, item_size)
            scratch, address = self._target.empty(integer, [len(indices) for indices in cover])
            self._read(cover, shape, item_size, address)
            items[_slices.within(part, box)] = scratch[_slices.within(part, cover)]


def _layout(reader: Reader, entry: Entry, target: Target) -> tuple[Any, list[int]]:
    try:
        return target.layout(entry)
    except ValueError as error:
        raise ValueError(f"{reader.name}: tensor {entry.name!r:.200}: {error}") from None


def safe_open(
    filename: StrPath,
    framework: str,
    device: Any = "cpu",
    *,
    identities: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
) -> TensorFile:
    """Open a sealed safetensors file for the framework "pt" or "np", and check its header."""
    if framework not in _FRAMEWORKS:
        raise ValueError(f'the framework must be "pt" or "np", not {framework!r}')
    target = importlib.import_module(f"{__package__}.{_FRAMEWORKS[framework]}")._Target(device)
    with _keys.for_opening(identities, passphrase, gcm_key, context) as keyring:
        return TensorFile(filename, keyring, target)


def describe(tensors: Mapping[str, Any], source: Callable[[str, Any], Source]) -> list[Source]:
    """Apply a framework's `source` to each tensor, and sort them as safetensors does."""
    if not isinstance(tensors, Mapping):
        raise ValueError(f"expected a dict of tensors, not {type(tensors).__name__}")
    if not all(isinstance(name, str) for name in tensors):
        raise TypeError("the names of tensors must be strings")
    rank = {dtype: place for place, dtype in enumerate(DTYPES)}
    sources = [source(name, tensor) for name, tensor in tensors.items()]
    return sorted(sources, key=lambda each: (rank[each.dtype], each.name))


def save(
    sources: list[Source],
    path: StrPath,
    metadata: Mapping[str, str] | None,
    keyring: Handle,
    sync: bool | None,
    progress: Progress,
    stream_of: Callable[[int | None], Stream] = lambda _: None,
) -> None:
    """Write the tensors from where they lie. `stream_of` takes a Source's cuda_device."""
    header = _header.encode((source[:4] for source in sources), metadata)
    writer = Writer(path, keyring, sync)
    try:
        writer.write([(_memory.address(header), len(header))])
        with reporting(progress, writer.name, sum(source.size for source in sources)) as advance:
            for device, group in itertools.groupby(sources, lambda source: source.cuda_device):
                spans = ((source.address, source.size) for source in group)
                writer.write(spans, stream_of(device), advance)
        writer.commit()
    finally:
        writer.handle.close()
