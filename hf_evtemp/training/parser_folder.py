"""Turn Stanza's training checkpoints into a small folder that `stanza.Pipeline` loads."""

import json
from pathlib import Path
from typing import Any

import torch

PACKAGE = "compact"


def write_pipeline(folder: Path, *, lang: str, tokenizer: Path, tagger: Path, parser: Path, vectors: Path) -> None:
    """Lay the models out as Stanza does its own, in low precision and without the paths of their training."""
    models = {"tokenize": tokenizer, "pos": tagger, "depparse": parser}
    for processor, source in (models | {"pretrain": vectors}).items():
        target = folder / lang / processor / f"{PACKAGE}.pt"
        target.parent.mkdir(parents=True, exist_ok=True)
        torch.save(_shrink(torch.load(source, map_location="cpu", weights_only=True)), target)

    with_vectors = {PACKAGE: {"dependencies": [{"model": "pretrain", "package": PACKAGE}]}}
    resources = {
        "packages": {"default": dict.fromkeys(models, PACKAGE) | {"lemma": "identity"}},
        "tokenize": {PACKAGE: {}},
        "pos": with_vectors,
        "depparse": with_vectors,
        "pretrain": {PACKAGE: {}},
    }
    (folder / "resources.json").write_text(json.dumps({lang: resources}, indent=2) + "\n", encoding="utf-8")


def _shrink(checkpoint: dict[str, Any]) -> dict[str, Any]:
    if "emb" in checkpoint:
        # The vectors are the largest table, and the models trained on them under far worse noise: dropout.
        return checkpoint | {"emb": checkpoint["emb"].to(torch.float8_e4m3fn)}
    config = {
        key: None if key.endswith(("_file", "_dir", "save_name", "_gold", "continue_from")) else value
        for key, value in checkpoint["config"].items()
    }
    kept = {key: value for key, value in checkpoint.items() if not key.endswith("_state_dict")}
    return kept | {"config": config, "model": {name: w.half() for name, w in checkpoint["model"].items()}}
