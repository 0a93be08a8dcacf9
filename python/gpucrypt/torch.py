"""Sealed safetensors files of torch tensors, as `safetensors.torch` has plain ones.

A CUDA tensor is decrypted or encrypted on its own GPU, after the work on torch's current stream.
"""

import os
from collections.abc import Iterator, Mapping, Sequence

import torch

from . import _keys, _memory, _tensors
from ._header import DTYPES, Entry
from ._keys import Context, GcmKey, Keys, Passphrase
from ._library import StrPath
from ._progress import Progress
from ._sealed import Stream
from ._tensors import Source

__all__ = ["load_file", "load_model", "save_file", "save_model"]

_TORCH_DTYPES = {
    code: getattr(torch, dtype.name) for code, dtype in DTYPES.items() if hasattr(torch, dtype.name)
}
_FILE_DTYPES = {dtype: code for code, dtype in _TORCH_DTYPES.items()}


def load_file(
    filename: StrPath,
    device: "str | int | torch.device" = "cpu",
    *,
    identities: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
    progress: Progress = False,
) -> dict[str, torch.Tensor]:
    """Load every tensor of a sealed file onto `device`, and verify it."""
    with _tensors.safe_open(
        filename,
        "pt",
        device,
        identities=identities,
        passphrase=passphrase,
        gcm_key=gcm_key,
        context=context,
    ) as file:
        return file.get_tensors(progress=progress)


def save_file(
    tensors: Mapping[str, torch.Tensor],
    filename: StrPath,
    metadata: Mapping[str, str] | None = None,
    *,
    recipients: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
    identities: Keys = None,
    sync: bool | None = None,
    progress: Progress = False,
) -> None:
    """Seal tensors into a file, which appears only when it is whole.

    They must be dense and contiguous, and share no memory. They may lie on different devices.
    """
    sources = _tensors.describe(tensors, _source)
    if shared := list(_sharing(tensors)):
        raise RuntimeError(
            f"some tensors share memory, which loading would not restore: {shared}; "
            "clone them, or use save_model()"
        )
    with _keys.for_sealing(recipients, passphrase, gcm_key, context, identities) as keyring:
        _tensors.save(sources, filename, metadata, keyring, sync, progress, _current_stream)


def save_model(
    model: torch.nn.Module,
    filename: StrPath,
    metadata: Mapping[str, str] | None = None,
    force_contiguous: bool = True,
    *,
    recipients: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
    identities: Keys = None,
    sync: bool | None = None,
    progress: Progress = False,
) -> None:
    """Seal a model's state. Of tied tensors one is kept, and the metadata maps the others to it."""
    state = model.state_dict()
    for names in list(_sharing(state)):
        covering = _covering(state, names)
        if not covering:
            raise RuntimeError(f"{names} share memory, and none of them covers all of it")
        aliases = {name: covering[0] for name in names if name != covering[0]}
        metadata = {**aliases, **(metadata or {})}
        for name in aliases:
            del state[name]
    if force_contiguous:
        state = {name: tensor.contiguous() for name, tensor in state.items()}
    save_file(
        state,
        filename,
        metadata,
        recipients=recipients,
        passphrase=passphrase,
        gcm_key=gcm_key,
        context=context,
        identities=identities,
        sync=sync,
        progress=progress,
    )


def load_model(
    model: torch.nn.Module,
    filename: StrPath,
    strict: bool = True,
    device: "str | int | torch.device" = "cpu",
    *,
    identities: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
    progress: Progress = False,
) -> tuple[list[str], list[str]]:
    """Load a file into a model whose tensors may be tied. Returns (missing, unexpected) names."""
    loaded = load_file(
        filename,
        device,
        identities=identities,
        passphrase=passphrase,
        gcm_key=gcm_key,
        context=context,
        progress=progress,
    )
    missing, unexpected = model.load_state_dict(loaded, strict=False)
    state = model.state_dict()
    for names in _sharing(state):
        if any(name in loaded for name in _covering(state, names)):
            missing = [name for name in missing if name not in names]
    if strict and (missing or unexpected):
        raise RuntimeError(
            f"{os.fsdecode(filename)} does not fit {type(model).__name__}: "
            f"missing {missing}, unexpected {unexpected}"
        )
    return missing, unexpected


def _extent(tensor: torch.Tensor) -> tuple[int, int]:
    """The first address of a tensor that is not empty, and the one after its last."""
    start = tensor.data_ptr()
    if tensor.is_contiguous():
        return start, start + tensor.nbytes
    last = sum((n - 1) * stride for n, stride in zip(tensor.shape, tensor.stride(), strict=True))
    return start, start + (last + 1) * tensor.element_size()


def _sharing(tensors: Mapping[str, torch.Tensor]) -> Iterator[list[str]]:
    """The sorted names of each group of tensors whose memory overlaps."""
    extents = [
        (tensor.get_device(), *_extent(tensor), name)
        for name, tensor in tensors.items()
        if tensor.numel() and tensor.data_ptr()
    ]
    groups: list[list[str]] = []
    reached = (-2, 0)  # the device and the end of the last group; the host is device -1
    for device, start, end, name in sorted(extents):
        if (device, start) >= reached:
            groups.append([])
        groups[-1].append(name)
        reached = max(reached, (device, end))
    return (sorted(group) for group in groups if len(group) > 1)


def _covering(tensors: Mapping[str, torch.Tensor], names: list[str]) -> list[str]:
    """Those of a sharing group that hold every byte of it."""
    starts, ends = zip(*(_extent(tensors[name]) for name in names), strict=True)
    whole = (min(starts), max(ends) - min(starts))
    return [name for name in names if (tensors[name].data_ptr(), tensors[name].nbytes) == whole]


def _source(name: str, tensor: torch.Tensor) -> Source:
    if not isinstance(tensor, torch.Tensor):
        raise ValueError(f"{name!r} is a {type(tensor).__name__}, not a torch.Tensor")
    if tensor.layout != torch.strided:
        raise ValueError(f"{name!r} is sparse; save its .to_dense()")
    if not tensor.is_contiguous():
        raise ValueError(f"{name!r} is not contiguous; save its .contiguous()")
    if tensor.dtype not in _FILE_DTYPES:
        raise ValueError(f"{name!r} has the dtype {tensor.dtype}, which safetensors lacks")
    dtype, shape, size = _FILE_DTYPES[tensor.dtype], list(tensor.shape), tensor.nbytes
    if dtype == "F4":
        if not shape:
            raise ValueError(f"{name!r} packs two values, so it needs a dimension")
        shape[-1] *= 2

    if tensor.is_conj() or tensor.is_neg():  # the memory lacks the sign that these flags stand for
        tensor = tensor.resolve_conj().resolve_neg()
    if not (tensor.is_cpu or tensor.is_cuda or tensor.is_meta):
        tensor = tensor.cpu()
    if size and (
        tensor.is_meta or not tensor.data_ptr() or tensor.untyped_storage().nbytes() < size
    ):
        raise ValueError(f"{name!r} has no data of its own: it is a meta, sharded or freed tensor")
    device = tensor.get_device() if tensor.is_cuda else None
    return Source(name, dtype, shape, size, tensor.data_ptr(), device, tensor)


def _current_stream(cuda_device: int | None) -> Stream:
    return None if cuda_device is None else int(torch.cuda.current_stream(cuda_device).cuda_stream)


class _Target:
    """See _tensors.Target. Tensors for a device that is not CUDA's are filled on the host."""

    def __init__(self, device: "str | int | torch.device | None") -> None:
        if isinstance(device, int):
            device = f"cuda:{device}"
        self._device = torch.device(device or "cpu")
        self._cuda_device: int | None = None
        self._filled_on = torch.device("cpu")
        if self._device.type == "cuda":
            index = self._device.index
            self._cuda_device = torch.cuda.current_device() if index is None else index
            self._filled_on = torch.device("cuda", self._cuda_device)
        self._must_move = self._device.type != self._filled_on.type

    def layout(self, entry: Entry) -> tuple[torch.dtype, list[int]]:
        if entry.dtype not in _TORCH_DTYPES:
            raise ValueError(f"torch {torch.__version__} has no dtype for {entry.dtype}")
        shape = entry.shape
        if entry.dtype == "F4":  # torch counts pairs of values
            if shape[-1] % 2:
                raise ValueError("torch needs an even last dimension for F4")
            shape = [*shape[:-1], shape[-1] // 2]
        return _TORCH_DTYPES[entry.dtype], shape

    def integer(self, size: int) -> torch.dtype:
        return _TORCH_DTYPES[f"I{8 * size}"]

    def empty(self, dtype: torch.dtype, shape: Sequence[int]) -> tuple[torch.Tensor, int]:
        tensor = torch.empty(shape, dtype=dtype, device=self._filled_on)
        address = tensor.data_ptr()
        if self._cuda_device is None:
            _memory.prefer_huge_pages(address, tensor.nbytes)
        return tensor, address

    def stream(self) -> Stream:
        return _current_stream(self._cuda_device)

    def deliver(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.to(self._device) if self._must_move else tensor
