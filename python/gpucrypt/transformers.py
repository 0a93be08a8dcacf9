"""Loads a transformers model from a folder that `gpucrypt seal -outdir` has sealed."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.dynamic_module_utils import get_class_from_dynamic_module
from transformers.models.auto.auto_factory import _get_model_class
from transformers.utils import check_torch_load_is_safe

from . import _header, _keys, _memory
from ._errors import FormatError
from ._files import ReadableFile
from ._keys import Context, GcmKey, Keys, Passphrase
from ._library import Handle, StrPath
from ._progress import Advance, Progress, reporting
from ._sealed import Reader
from ._tensors import TensorSlice
from .torch import _Target

__all__ = ["from_pretrained"]

_AGE_MARKS = (b"age-encryption.org/", b"-----BEGIN AGE ENCRYPTED FILE-----")


def from_pretrained(
    model_class: Any,
    folder: StrPath,
    *model_args: Any,
    identities: Keys = None,
    passphrase: Passphrase = None,
    gcm_key: GcmKey = None,
    context: Context = None,
    device: "str | int | torch.device | None" = None,
    suffix: str | None = None,
    progress: Progress = False,
    **options: Any,
) -> Any:
    """As `model_class.from_pretrained(folder, **options)`, with sealed weights.

    The JSON files may be sealed or plain. Each weight is decrypted on the device that `device` or
    `device_map` gives it, and no plaintext is written. `suffix` is the one that sealing added.
    """
    _check_placement(device, options)
    if suffix is None:
        suffix = ".age" if gcm_key is None else ".gcm"
    path = Path(os.fsdecode(folder), options.pop("subfolder", ""))
    with ExitStack() as stack:
        keyring = stack.enter_context(_keys.for_opening(identities, passphrase, gcm_key, context))
        files = _Folder(path, suffix, keyring, stack)
        model_class, config = _configure(model_class, files, options)
        readers = [files.open(name) for name in _weight_files(files, config, options)]

        state: dict[str, Any] = {}
        weights = []
        for reader in readers:
            if reader.name.removesuffix(suffix).endswith(".safetensors"):
                entries = _header.read(reader).entries
                weights += [(reader, entries[name]) for name in sorted(entries)]
            else:
                state |= _unpickle(reader, options.get("weights_only", True))
        total = sum(entry.size for _, entry in weights)
        advance = stack.enter_context(reporting(progress, str(path), total))
        for reader, entry in weights:
            state[entry.name] = _Weight(reader, entry, device, advance)

        result = model_class.from_pretrained(
            None, *model_args, config=config, state_dict=state, **options
        )
        model = result[0] if options.get("output_loading_info") else result
        model.name_or_path = model.config.name_or_path = os.fsdecode(folder)
        if model.can_generate() and options.get("generation_config") is None:
            _configure_generation(model, files)
    if device is not None:
        model.to(device)  # the buffers and new weights that were not in the files
    return result


def _check_placement(device: object, options: dict[str, Any]) -> None:
    device_map = options.get("device_map")
    if device is not None and device_map is not None:
        raise ValueError("give device= or device_map=, not both")
    places = device_map.values() if isinstance(device_map, dict) else [device_map]
    if "disk" in places or options.get("offload_folder") is not None:
        raise ValueError("offloading to disk is refused, since it would write plaintext")


class _Folder:
    """A model's files, by the names that they had before sealing."""

    def __init__(self, path: Path, suffix: str, keyring: Handle, stack: ExitStack) -> None:
        self.path, self._suffix, self._keyring, self._stack = path, suffix, keyring, stack

    def find(self, name: str) -> Path | None:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise FormatError(f"{self.path}: the file {name!r:.200} would lie outside this folder")
        candidates = (self.path / (name + self._suffix), self.path / name)
        return next((path for path in candidates if path.is_file()), None)

    def require(self, name: str) -> Path:
        path = self.find(name)
        if path is None:
            missing = self.path / (name + self._suffix)
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(missing))
        return path

    def open(self, name: str) -> Reader:
        """A file that must be sealed. It stays open until the model is loaded."""
        reader = Reader(self.require(name), self._keyring)
        self._stack.callback(reader.handle.close)
        return reader

    def read_json(self, name: str) -> dict[str, Any]:
        """A file that is sealed or plain."""
        path = self.require(name)
        text = path.read_bytes()
        if path != self.path / name or text.startswith(_AGE_MARKS):
            reader = self.open(name)
            text = reader.read_bytes(0, reader.size)
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise FormatError(f"{path}: not JSON: {error}") from None
        if not isinstance(fields, dict):
            raise FormatError(f"{path}: not a JSON object")
        return fields


@contextmanager
def _in_memory(fields: dict[str, Any]) -> Iterator[Path]:
    """The path of a JSON file that is on no disk: transformers reads a config only from a path."""
    with open(_memory.anonymous_file(), "w", encoding="utf-8") as file:
        json.dump(fields, file)
        file.flush()
        yield Path(f"/proc/self/fd/{file.fileno()}")


def _configure(model_class: Any, files: _Folder, options: dict[str, Any]) -> tuple[Any, Any]:
    """The class to load and its config. The options that the config absorbs are removed."""
    trusted = options.pop("trust_remote_code", False)
    revision = options.pop("code_revision", None)

    def custom_class(auto_class: Any, auto_map: dict[str, str] | None) -> Any:
        reference = (auto_map or {}).get(auto_class.__name__)
        if not trusted or reference is None:
            return auto_class
        return get_class_from_dynamic_module(reference, files.path, code_revision=revision)

    config = options.pop("config", None)
    if config is None:
        fields = files.read_json("config.json")
        config_class = getattr(model_class, "config_class", None)
        config_class = config_class or custom_class(transformers.AutoConfig, fields.get("auto_map"))
        withheld = ("dtype", "torch_dtype", "quantization_config")  # these are for the model
        offered = {name: options.pop(name) for name in list(options) if name not in withheld}
        with _in_memory(fields) as path:
            config, unused = config_class.from_pretrained(
                path, return_unused_kwargs=True, trust_remote_code=False, **offered
            )
        options.update(unused)
    elif not isinstance(config, transformers.PreTrainedConfig):
        raise TypeError("config= must be a PreTrainedConfig")
    return _resolve_auto(custom_class(model_class, getattr(config, "auto_map", None)), config)


def _resolve_auto(model_class: Any, config: Any) -> tuple[Any, Any]:
    """The class and config that an Auto class stands for. It cannot load a state dict itself."""
    if issubclass(model_class, transformers.PreTrainedModel):
        return model_class, config
    if type(config) not in model_class._model_mapping:
        raise ValueError(
            f"{model_class.__name__} has no model for {type(config).__name__}; "
            "custom code needs trust_remote_code=True"
        )
    model_class = _get_model_class(config, model_class._model_mapping)
    text_config_class = config.sub_configs.get("text_config")
    if text_config_class is not None and model_class.config_class is text_config_class:
        whole, config = config, config.get_text_config()  # the text model of a multimodal one
        if getattr(whole, "quantization_config", None) is not None:
            config.quantization_config = whole.quantization_config
    return model_class, config


def _configure_generation(model: Any, files: _Folder) -> None:
    if files.find("generation_config.json"):
        with _in_memory(files.read_json("generation_config.json")) as path:
            model.generation_config = transformers.GenerationConfig.from_pretrained(
                path.parent, config_file_name=path.name
            )
    elif files.find("config.json"):  # older models keep these settings there
        fields = files.read_json("config.json")
        model.generation_config = transformers.GenerationConfig.from_model_config(fields)


def _weight_files(files: _Folder, config: Any, options: dict[str, Any]) -> list[str]:
    """The names of the files of weights, chosen as transformers chooses them."""
    variant = f".{options['variant']}" if options.get("variant") else ""
    safetensors = options.get("use_safetensors")
    names = []
    if safetensors is not False:
        names += [f"model{variant}.safetensors", f"model.safetensors.index{variant}.json"]
    if not safetensors:
        names += [f"pytorch_model{variant}.bin", f"pytorch_model.bin.index{variant}.json"]
    if getattr(config, "transformers_weights", None):
        names = [config.transformers_weights]

    name = next((name for name in names if files.find(name)), names[0])
    if not name.endswith(".json"):
        return [name]
    index = files.read_json(name)
    shards = index.get("weight_map")
    if not isinstance(shards, dict) or {type(shard) for shard in shards.values()} != {str}:
        raise FormatError(f"{files.require(name)}: it has no valid weight_map")
    if ".safetensors" in name and not all(s.endswith(".safetensors") for s in shards.values()):
        raise FormatError(f"{files.require(name)}: it names a shard that is not safetensors")
    if config.dtype is None and "dtype" in index.get("metadata", {}):
        options.setdefault("dtype", options.get("torch_dtype", index["metadata"]["dtype"]))
    return sorted(set(shards.values()))


def _unpickle(reader: Reader, weights_only: bool) -> dict[str, torch.Tensor]:
    if weights_only:
        check_torch_load_is_safe()
    return dict(torch.load(ReadableFile(reader), map_location="cpu", weights_only=weights_only))


class _Weight(TensorSlice):
    """A weight that is read only when transformers says where it goes.

    transformers takes each value of a state dict as `value[...].to(device=, dtype=)`.
    """

    def __init__(self, reader: Reader, entry: _header.Entry, device: Any, advance: Advance) -> None:
        super().__init__(reader, entry, _Target(device))
        self._device, self._advance = device, advance

    @property
    def dtype(self) -> torch.dtype:
        return self._target.layout(self._entry)[0]

    def is_floating_point(self) -> bool:
        return bool(self.dtype.is_floating_point)

    def __getitem__(self, index: object) -> Any:
        return self if index is ... else super().__getitem__(index)

    def to(self, device: Any = None, dtype: "torch.dtype | None" = None) -> torch.Tensor:
        target = _Target(device) if self._device is None else self._target
        tensor = TensorSlice(self._reader, self._entry, target)[...]
        self._advance(self._entry.size)
        return tensor.to(dtype=dtype)
