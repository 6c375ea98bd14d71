"""The joint models that a recipe builds on: its `[teacher]`, and the one that it takes as its `[start]`."""

from dataclasses import astuple, dataclass
from pathlib import Path

from ..errors import InputError
from ..tagging.loading import model_path, read_config
from .kinds import train
from .recipe import Recipe


@dataclass(frozen=True, kw_only=True)
class EarlierSettings:
    """Paths are relative to the recipe file."""

    recipe: str | None = None  # trained first, in a folder of its name beside the output
    folder: str | None = None  # already trained
    model: str | None = None  # a shipped name or a Hub id

    def __post_init__(self) -> None:
        if astuple(self).count(None) != 2:
            raise ValueError("give one of 'recipe', 'folder' and 'model'")


def earlier_model(recipe: Recipe, table: str, data_dir: Path, output: Path) -> Path | None:
    """The folder of the model that a table names, trained first if need be."""
    if table not in recipe.content:
        return None
    settings = recipe.table(table, EarlierSettings)
    if settings.recipe:
        folder = output.resolve().parent / Path(settings.recipe).stem
        if folder == output.resolve():
            raise InputError(recipe.path, None, f"[{table}]: it trains in {folder}, so give another folder with -o")
        train(recipe.path.parent / settings.recipe, data=data_dir, output=folder)
    else:
        folder = Path(model_path(settings.model)) if settings.model else recipe.path.parent / str(settings.folder)
    if read_config(folder)["model_type"] != "evtemp-joint":
        raise InputError(folder, None, f"[{table}] must be a joint model")
    return folder
