"""In a clone, `python -m hf_evtemp.hub.cards_shipped` brings the shipped models' cards up to date."""

import json
from pathlib import Path

from ..models.provenance import CARD, RECORD, as_json, read_json, signed
from ..tagging.loading import model_path, shipped_models
from ..training.lineage import inherited_data
from ..training.recipe import Recipe
from .cards import model_card

_CLONE = Path(__file__).parents[2]


def current_files(name: str, clone: Path = _CLONE) -> dict[Path, str]:
    """What a shipped model's record and its two cards should hold, given the recipe's `[card]`."""
    folder, recipe = Path(model_path(name)), Recipe.read(clone / "recipes" / f"{name}.toml")
    record = read_json(folder / RECORD) | {"name": name, "shipped": True, "card": recipe.card}
    if "inherited" not in record:
        record["inherited"] = inherited_data(recipe, None)
    card = signed(model_card(folder, record))
    return {folder / RECORD: as_json(record), folder / CARD: card, clone / "model_cards" / f"{name}.md": card}


def remove_code(folder: Path) -> None:
    """A run saves a copy of the code with its model. Inside the package that would only go stale."""
    for path in folder.glob("*.py"):
        path.unlink()
    for path in (folder / "config.json", folder / "tokenizer_config.json"):
        settings = read_json(path)
        if settings.pop("auto_map", None):
            path.write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def main() -> None:
    (_CLONE / "model_cards").mkdir(exist_ok=True)
    for name in shipped_models():
        remove_code(Path(model_path(name)))
        for path, text in current_files(name).items():
            path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
