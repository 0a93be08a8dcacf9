"""Sealed safetensors files of NumPy arrays, as `safetensors.numpy` has plain ones."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _keys, _tensors
from ._header import DTYPES, Entry
from ._keys import Context, GcmKey, Keys, Passphrase
from ._library import StrPath
from ._progress import Progress

__all__ = ["load_file", "save_file"]


def load_file(
    filename: StrPath,
    *,
    identities: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
    progress: Progress = False,
) -> dict[str, NDArray[Any]]:
    """Load and verify every array of a sealed file."""
    with _tensors.safe_open(
        filename,
        "np",
        identities=identities,
        passphrase=passphrase,
        gcm_key=gcm_key,
        context=context,
    ) as file:
        return file.get_tensors(progress=progress)


def save_file(
    tensor_dict: Mapping[str, NDArray[Any]],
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
    """Seal the arrays into a file, which appears only when it is whole."""
    sources = _tensors.describe(tensor_dict, _source)
    with _keys.for_sealing(recipients, passphrase, gcm_key, context, identities) as keyring:
        _tensors.save(sources, filename, metadata, keyring, sync, progress)


def _source(name: str, array: object) -> _tensors.Source:
    if not isinstance(array, np.ndarray | np.generic):
        raise ValueError(f"{name!r} is a {type(array).__name__}, not a NumPy array")
    dtype = _file_dtype(array.dtype)
    if dtype is None:
        raise ValueError(f"{name!r} has the dtype {array.dtype}, which safetensors lacks")
    native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
    packed = np.asarray(array, native, order="C")
    shape = list(packed.shape)
    return _tensors.Source(name, dtype, shape, packed.nbytes, packed.ctypes.data, None, packed)


@functools.cache
def _file_dtype(dtype: np.dtype[Any]) -> str | None:
    return next((code for code, known in DTYPES.items() if known.name == dtype.name), None)


class _Target:
    """See _tensors.Target. NumPy asks for huge pages by itself."""

    def __init__(self, device: object) -> None:
        if device not in ("cpu", None):
            raise ValueError(f'NumPy arrays are on the device "cpu", not {device!r}')

    def layout(self, entry: Entry) -> tuple[np.dtype[Any], list[int]]:
        bits, name = DTYPES[entry.dtype]
        try:
            return np.dtype(name), entry.shape
        except TypeError:
            remedy = "; import ml_dtypes first, which adds it" if bits >= 8 else ""
            raise ValueError(f"NumPy has no dtype for {entry.dtype}{remedy}") from None

    def integer(self, size: int) -> np.dtype[Any]:
        return np.dtype(f"i{size}")

    def empty(self, dtype: np.dtype[Any], shape: Sequence[int]) -> tuple[NDArray[Any], int]:
        array = np.empty(shape, dtype)
        return array, array.ctypes.data

    def stream(self) -> None:
        return None

    def deliver(self, tensor: NDArray[Any]) -> NDArray[Any]:
        return tensor
