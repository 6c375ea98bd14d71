"""The data that reaches a model through its recipe's `[start]` and `[teacher]`, and whose terms bear on it too."""

from pathlib import Path
from typing import Any

from ..corpora import CORPORA
from ..models.provenance import inherited_from, read_record
from ..tagging.loading import model_path
from .recipe import Recipe


def inherited_data(recipe: Recipe, runs: Path | None) -> list[dict[str, Any]]:
    """Entries as in a record's `data`. `runs` is where earlier recipes were trained; None reads only their files."""
    roles = (role for role in ("start", "teacher") if role in recipe.content)
    return [entry for role in roles for entry in inherited_from(_record_of(recipe, role, runs), role)]


def _record_of(recipe: Recipe, role: str, runs: Path | None) -> dict[str, Any]:
    table = recipe.content[role]
    if "recipe" not in table:
        folder = Path(model_path(table["model"])) if "model" in table else recipe.path.parent / table["folder"]
        return read_record(folder) or {"data": [{"name": folder.name, "corpus": None}]}
    earlier = Recipe.read(recipe.path.parent / table["recipe"])
    if runs and (record := read_record(runs / earlier.path.stem)):
        return {"inherited": inherited_data(earlier, runs)} | record
    tables = [*earlier.content.get("data", []), *earlier.content.get("text", [])]
    data = [
        {"name": t["corpus"], "credit": CORPORA[t["corpus"]].credit}
        if "corpus" in t
        else {"name": Path(t["path"]).name}
        for t in tables
    ]
    return {"data": data, "inherited": inherited_data(earlier, runs)}
