"""A sealed folder must give the model that the plain one gives."""

import json
import os
import shutil

import pytest

from helpers import CHUNK, flip, optional, run

torch = optional("torch")
transformers = optional("transformers")

from transformers import AutoModel, AutoModelForCausalLM  # noqa: E402

import gpucrypt  # noqa: E402
from gpucrypt.transformers import from_pretrained  # noqa: E402

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch has no CUDA device")
SIZES = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "vocab_size": 2000}
SIZES |= {"num_attention_heads": 4, "num_key_value_heads": 2}


def seal(key, folder, *flags):
    run(
        "gpucrypt",
        "seal",
        "-r",
        key.recipient,
        *flags,
        "-outdir",
        "safe",
        folder.name,
        cwd=folder.parent,
    )
    return folder.parent / "safe" / folder.name


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def assert_same_model(ours, theirs):
    assert type(ours) is type(theirs) and not ours.training
    hidden = {"_name_or_path": None}
    assert ours.config.to_dict() | hidden == theirs.config.to_dict() | hidden
    assert ours.config._attn_implementation == theirs.config._attn_implementation
    if theirs.can_generate():
        assert ours.generation_config == theirs.generation_config
    # Tied parameters are listed once, so equal names mean the same ties.
    got, expected = (
        {**dict(m.named_parameters()), **dict(m.named_buffers())} for m in (ours, theirs)
    )
    assert got.keys() == expected.keys()
    for name, tensor in expected.items():
        assert (got[name].dtype, got[name].device) == (tensor.dtype, tensor.device), name
        assert torch.equal(got[name], tensor), name
    tokens = torch.arange(100, 108, device=theirs.device)[None]
    assert torch.equal(ours(tokens)[0], theirs(tokens)[0])


@pytest.fixture
def plain(tmp_path):
    """A tiny sharded model in bf16, with tied weights and a generation config of its own."""
    torch.manual_seed(0)
    config = transformers.LlamaConfig(**SIZES, tie_word_embeddings=True)
    model = transformers.LlamaForCausalLM(config).to(torch.bfloat16)
    model.generation_config.update(do_sample=True, top_k=7)
    model.save_pretrained(tmp_path / "model", max_shard_size="60KB")
    assert len(list((tmp_path / "model").glob("*.safetensors"))) > 2
    return tmp_path / "model"


@pytest.mark.parametrize(
    ("model_class", "options"),
    [
        (AutoModelForCausalLM, {}),
        (AutoModelForCausalLM, {"dtype": torch.float32, "attn_implementation": "eager"}),
        (AutoModel, {"dtype": "auto", "rms_norm_eps": 0.5}),
        (transformers.LlamaForCausalLM, {"num_hidden_layers": 1, "local_files_only": True}),
    ],
)
def test_a_sharded_model(key, plain, model_class, options):
    sealed, reports = seal(key, plain), []
    before = sorted(plain.parent.rglob("*"))
    ours = from_pretrained(
        model_class, sealed, identities=key.file, progress=lambda *r: reports.append(r), **options
    )
    assert_same_model(ours, model_class.from_pretrained(plain, **options))
    assert ours.name_or_path == str(sealed)
    assert reports and sorted(plain.parent.rglob("*")) == before


def test_a_model_under_a_gcm_key(plain):
    run("gpucrypt", "keygen", "-gcm", "-out", "key", cwd=plain.parent)
    run("gpucrypt", "seal", "-gcm-key", "key", "-outdir", "safe", "model", cwd=plain.parent)
    sealed = plain.parent / "safe/model"
    ours = from_pretrained(AutoModelForCausalLM, sealed, gcm_key=plain.parent / "key")
    assert_same_model(ours, AutoModelForCausalLM.from_pretrained(plain))


def test_plain_json_files_and_a_dtype_that_only_the_weights_give(key, plain):
    edit_json(plain / "config.json", dtype=None, max_length=33)
    (plain / "generation_config.json").unlink()
    sealed = seal(key, plain)
    for file in plain.glob("*.json"):
        (sealed / f"{file.name}.age").unlink()
        shutil.copy(file, sealed)
    ours, report = from_pretrained(
        AutoModelForCausalLM, sealed, identities=key.file, output_loading_info=True
    )
    assert_same_model(ours, AutoModelForCausalLM.from_pretrained(plain))
    assert (ours.dtype, ours.generation_config.max_length) == (torch.bfloat16, 33)
    assert not any(report.values())


def test_merged_experts_a_variant_a_subfolder_and_no_suffix(key, tmp_path):
    model = transformers.MixtralForCausalLM(transformers.MixtralConfig(**SIZES))
    model.save_pretrained(tmp_path / "model/inner", variant="v2")
    options = {"subfolder": "inner", "variant": "v2"}
    sealed = seal(key, tmp_path / "model", "-suffix", "")
    ours = from_pretrained(AutoModelForCausalLM, sealed, identities=key.file, suffix="", **options)
    assert_same_model(ours, AutoModelForCausalLM.from_pretrained(tmp_path / "model", **options))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda:0", marks=needs_cuda)])
def test_device(key, plain, device):
    ours = from_pretrained(
        AutoModelForCausalLM, seal(key, plain), identities=key.file, device=device
    )
    assert_same_model(ours, AutoModelForCausalLM.from_pretrained(plain).to(device))


@pytest.mark.parametrize("device_map", ["auto", {"": "cpu"}, pytest.param(0, marks=needs_cuda)])
def test_device_map(key, plain, device_map):
    optional("accelerate")
    ours = from_pretrained(AutoModel, seal(key, plain), identities=key.file, device_map=device_map)
    assert_same_model(ours, AutoModel.from_pretrained(plain, device_map=device_map))


def test_nothing_is_offloaded_to_disk(key, plain, tmp_path):
    optional("accelerate")
    sealed = seal(key, plain)
    for options in (
        {"device_map": {"": "disk"}},
        {"device_map": "auto", "offload_folder": tmp_path / "offload"},
        {"device_map": "auto", "max_memory": {"cpu": 1000}},
    ):
        with pytest.raises(ValueError, match="disk"):
            from_pretrained(AutoModel, sealed, identities=key.file, **options)
    assert sorted(os.listdir(tmp_path)) == ["model", "safe"]


class Unlisted:
    """Not among the classes that weights_only allows."""


def test_pickled_weights_are_loaded_with_weights_only(key, plain):
    state = AutoModelForCausalLM.from_pretrained(plain).state_dict()
    torch.save(state, plain / "pytorch_model.bin")
    options = {"identities": key.file, "use_safetensors": False}
    ours = from_pretrained(AutoModelForCausalLM, seal(key, plain), **options)
    assert_same_model(ours, AutoModelForCausalLM.from_pretrained(plain, use_safetensors=False))
    torch.save({**state, "extra": Unlisted()}, plain / "pytorch_model.bin")
    with pytest.raises(Exception, match="Weights only load failed"):
        from_pretrained(AutoModelForCausalLM, seal(key, plain), **options)


def test_custom_code_runs_only_when_trusted(key, plain, tmp_path, monkeypatch):
    monkeypatch.setattr(
        transformers.dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "code")
    )
    edit_json(plain / "config.json", auto_map={"AutoModel": "custom.Custom"})
    sealed = seal(key, plain)
    (sealed / "custom.py").write_text(
        "from transformers import LlamaModel\nclass Custom(LlamaModel):\n    pass\n"
    )
    for trusted, name in (None, "LlamaModel"), (True, "Custom"):
        model = from_pretrained(AutoModel, sealed, identities=key.file, trust_remote_code=trusted)
        assert type(model).__name__ == name


def test_errors_name_the_file(key, other_key, plain):
    sealed = seal(key, plain)
    with pytest.raises(gpucrypt.NoKeyError, match=r"config\.json\.age"):
        from_pretrained(AutoModel, sealed, identities=other_key.file)
    with pytest.raises(gpucrypt.FormatError, match=r"model-00001.*safetensors"):
        from_pretrained(AutoModel, plain, identities=key.file)

    shard = max(sealed.iterdir(), key=lambda path: path.stat().st_size)
    flip(shard, 2 * CHUNK)
    with pytest.raises(gpucrypt.AuthenticationError, match=shard.name):
        from_pretrained(AutoModel, sealed, identities=key.file)
    shard.unlink()
    with pytest.raises(FileNotFoundError, match=shard.name):
        from_pretrained(AutoModel, sealed, identities=key.file)

    edit_json(plain / "model.safetensors.index.json", weight_map={"a": "../a.safetensors"})
    with pytest.raises(gpucrypt.FormatError, match="outside"):
        from_pretrained(AutoModel, plain, identities=key.file)


def test_a_real_model_gives_the_same_outputs(key, tmp_path):
    import huggingface_hub
    from huggingface_hub.errors import LocalEntryNotFoundError

    folder = tmp_path / "model"
    folder.mkdir()
    for name in "config.json", "model.safetensors":
        try:
            cached = huggingface_hub.hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", name)
        except LocalEntryNotFoundError:
            pytest.skip("all-MiniLM-L6-v2 is not cached, and cannot be downloaded")
        shutil.copy(cached, folder / name)
    ours = from_pretrained(AutoModel, seal(key, folder), identities=key.file)
    assert_same_model(ours, AutoModel.from_pretrained(folder))
