"""Run a recipe with the trainer that its `kind` names."""

import importlib
from os import PathLike
from pathlib import Path

from ..errors import InputError
from .recipe import Recipe

# Each module has `train(recipe, data_dir, output)`.
_TRAINERS = {
    "joint": ".joint",
    "parser": ".parser",
    "chain": ".chain",
    "chain-table": ".chain_table",
    "bilstm-crf": ".bilstm_crf",
    "embedding-table": ".embedding_table",
}


def train(
    recipe: str | PathLike[str], *, data: str | PathLike[str] = ".", output: str | PathLike[str] | None = None
) -> Path:
    """Run a recipe file, resuming if it was stopped. Returns the output folder: by default `runs/NAME`."""
    loaded = Recipe.read(Path(recipe))
    if (kind := str(loaded.content.get("kind"))) not in _TRAINERS:
        raise InputError(loaded.path, None, f"'kind' must be one of {', '.join(_TRAINERS)}, not {kind}")
    folder = Path("runs", loaded.path.stem) if output is None else Path(output)
    from .processes import lead  # imports torch, which a bad recipe need not wait for

    lead(lambda: importlib.import_module(_TRAINERS[kind], __package__).train(loaded, Path(data), folder))
    return folder
