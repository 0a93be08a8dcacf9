"""Authenticated encryption of bytes, files and tensors, in age's format.

`gpucrypt.torch`, `gpucrypt.numpy` and `gpucrypt.transformers` are imported on first use, so this
module needs none of those packages.
"""

import importlib
from types import ModuleType

from . import batch
from ._buffers import decrypt, encrypt
from ._errors import AuthenticationError, DeviceError, Error, FormatError, NoKeyError
from ._files import ReadableFile, WritableFile, open
from ._keys import Identity
from ._library import lib as _lib
from ._plugins import Prompt, allow_plugins
from ._tensors import TensorFile, TensorSlice, safe_open

__version__: str = _lib.gpucrypt_version().decode()

__all__ = [
    "AuthenticationError",
    "DeviceError",
    "Error",
    "FormatError",
    "Identity",
    "NoKeyError",
    "Prompt",
    "ReadableFile",
    "TensorFile",
    "TensorSlice",
    "WritableFile",
    "allow_plugins",
    "batch",
    "decrypt",
    "encrypt",
    "open",
    "safe_open",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("numpy", "torch", "transformers"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
