"""Find the ONNX export of a joint model's present weights: in its folder, or in a cache where it is made once."""

import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .digest import weights_digest

logger = logging.getLogger(__name__)

GRAPH = "graph.onnx"
EMBEDDINGS = "backbone.embeddings.weight"  # a graph in a model's folder leaves them in model.safetensors

_EXPORT_VERSION = 1  # raised when the exporter changes, so that no cache serves an older one's work
_CACHED_EXPORTS = 8


def export_digest(folder: Path, config: Mapping[str, Any]) -> str:
    named = json.dumps([_EXPORT_VERSION, weights_digest(folder), config.get("adapted_encoder")], sort_keys=True)
    return hashlib.sha256(named.encode()).hexdigest()[:32]


def export_into_folder(folder: Path, config: Mapping[str, Any]) -> None:
    """For a small model, so that it runs without torch wherever its folder goes."""
    from .onnx_export import export_graph

    export_graph(_load(folder)[0], folder / GRAPH, digest=export_digest(folder, config), own_embeddings=False)


def export_of_folder(folder: Path, config: Mapping[str, Any]) -> Path | None:
    """The folder that holds the graph. None where the encoder is one that torch cannot export."""
    digest = export_digest(folder, config)
    if (folder / GRAPH).is_file() and digest.encode() in (folder / GRAPH).read_bytes():
        return folder
    return _cached_export(digest, lambda: _load(folder))


def export_of_model(model: Any, tokenizer: Any) -> Path | None:
    """The same for a model in memory."""
    digest = hashlib.sha256(f"{_EXPORT_VERSION} {model.config.encoder_config}".encode())
    for weight in model.parameters():
        digest.update(weight.detach().float().contiguous().numpy())
    return _cached_export(digest.hexdigest()[:32], lambda: (model, tokenizer))


def _load(folder: Path) -> tuple[Any, Any]:
    from .torch_network import load_pretrained

    return load_pretrained(folder, device="cpu", workers=None)


def _cached_export(digest: str, load: Callable[[], tuple[Any, Any]]) -> Path | None:
    from filelock import FileLock
    from huggingface_hub import cached_assets_path

    export = cached_assets_path("hf_evtemp", namespace="exports", subfolder="onnx") / digest
    if not export.is_dir():
        with FileLock(export.with_name("lock")):  # workers start together
            if not export.is_dir():
                _make_export(*load(), export)
    elif os.access(export, os.W_OK):
        export.touch()
    return export if (export / GRAPH).exists() else None


def _make_export(model: Any, tokenizer: Any, export: Path) -> None:
    from torch.onnx.errors import OnnxExporterError

    from .onnx_export import export_graph

    if model.config.encoder_config:
        logger.info("converting the model to int8, once, in %s", export.parent)
    with tempfile.TemporaryDirectory(dir=export.parent, prefix=".") as staging:
        (made := Path(staging, export.name)).mkdir()
        tokenizer.backend_tokenizer.save(str(made / "tokenizer.json"), pretty=False)
        try:
            export_graph(model, made / GRAPH, digest=export.name)
        except OnnxExporterError:
            logger.warning("this encoder has no ONNX export, so torch runs it, more slowly")
        made.rename(export)
    for unused in sorted(export.parent.glob("[0-9a-f]*/"), key=os.path.getmtime)[:-_CACHED_EXPORTS]:
        shutil.rmtree(unused, ignore_errors=True)
