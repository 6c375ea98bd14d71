"""A model folder that holds only low-rank adapters, and names the pretrained encoder that they belong to."""

import importlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import model_info, snapshot_download
from huggingface_hub.utils import httpx
from safetensors.torch import save_file
from torch import nn
from transformers import AutoModel, AutoTokenizer, logging
from transformers.utils import cached_file

ADAPTER_FOLDER = "adapter"  # in peft's own layout

_ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
_ENCODER_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def peft() -> Any:
    """Imported by name, so that a pushed model without adapters does not ask for it."""
    return importlib.import_module("peft")


def encoder_folder(name: str, revision: str | None) -> str:
    """Downloads once. Unlike `from_pretrained`, it does not retry for half a minute when there is no network."""
    if Path(name).is_dir():
        return name
    with suppress(OSError):
        cached = Path(snapshot_download(name, revision=revision, local_files_only=True, **_only("*.safetensors")))
        # Another program may have fetched the weights alone.
        if revision and all((cached / file).exists() for file in _ENCODER_FILES):
            return str(cached)
    try:
        if revision:
            model_info(name, revision=revision, timeout=10)  # fails at once, where a pinned download would retry
        folder = snapshot_download(name, revision=revision, **_only("*.safetensors"))
        if any(Path(folder).glob("*.safetensors")):
            return folder
        return snapshot_download(name, revision=revision, **_only("pytorch_model*.bin"))  # read as weights only
    except (OSError, ValueError, httpx.TransportError):
        raise OSError(f"the encoder {name} must be downloaded once, and the Hub did not serve it") from None


def _only(weights: str) -> dict[str, Any]:
    return {"allow_patterns": [weights, "*.json", "*.txt", "*.model"], "ignore_patterns": "*/*"}


def load_encoder(name: str, revision: str | None, **options: Any) -> Any:
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would list the language-model head that goes unused
    try:
        return AutoModel.from_pretrained(
            encoder_folder(name, revision), dtype=torch.float32, trust_remote_code=False, **options
        )
    finally:
        logging.set_verbosity(verbosity)


def load_pieces(name: str, revision: str | None) -> Any:
    """The encoder's tokenizer, set to read one word at a time."""
    tokenizer = AutoTokenizer.from_pretrained(
        encoder_folder(name, revision), add_prefix_space=True, trust_remote_code=False
    )
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    return tokenizer


def load_adapted(source: Mapping[str, Any], model: str, *, merge: bool, **hub_options: Any) -> nn.Module:
    """The `source` encoder with the adapters of a model's folder or repo: merged, or apart and trainable."""
    paths = [cached_file(model, f"{ADAPTER_FOLDER}/{name}", **hub_options) for name in _ADAPTER_FILES]
    # The folder may be a stranger's, and other options can make transformers unpickle files or fetch kernels.
    options = {k: v for k, v in source["options"].items() if isinstance(v, float) or v in ("eager", "sdpa")}
    encoder = load_encoder(source["name"], source["revision"], **options)
    adapted = peft().PeftModel.from_pretrained(encoder, Path(str(paths[0])).parent, is_trainable=not merge)
    return adapted.merge_and_unload().requires_grad_(True) if merge else adapted


def save_adapters(adapted: Any, source: Mapping[str, Any], folder: Path) -> None:
    """As float16, which halves the download and moves no score."""
    settings = adapted.active_peft_config
    settings.base_model_name_or_path, settings.revision = source["name"], source["revision"]
    settings.save_pretrained(folder / ADAPTER_FOLDER)
    weights = peft().get_peft_model_state_dict(adapted, save_embedding_layers=False)
    save_file({name: w.half().contiguous() for name, w in weights.items()}, folder / ADAPTER_FOLDER / _ADAPTER_FILES[1])
