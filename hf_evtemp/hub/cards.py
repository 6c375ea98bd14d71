"""A model's card, written from its config, its training record and its test scores."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCardData

from ..corpora.terms import license_of
from ..models.provenance import CARD, PARSER_FOLDER, as_json, read_json, read_record, read_scores, replace_card
from ..tagging.loading import read_config
from .cards_data import data_section, terms_of_weights
from .cards_scores import eval_results, scores_section
from .cards_text import as_text, describe_network, limits_section, summary_of, use_section


def model_card(folder: Path, record: Mapping[str, Any] | None = None) -> str:
    """`record` stands in for the folder's own, which a run writes last."""
    config, record = read_config(folder), record or read_record(folder) or {}
    notes, origin = record.get("card", {}), record.get("changed_from")
    recipe = (origin or record).get("recipe") or {}
    name = record.get("name") or (f"{origin['name']}, changed" if origin and origin["name"] else config["model_type"])
    task = "token-classification" if "extent" in config["outputs"] else "text-classification"
    results = eval_results(record, read_scores(folder) or [], task)
    licence = license_of(terms_of_weights(record))
    encoder = (config.get("adapted_encoder") or {}).get("name") or recipe.get("model", {}).get("encoder", "")
    on_hub = config.get("encoder_config") and re.fullmatch(r"\w[\w.-]*/[\w.-]+", encoder) and not Path(encoder).exists()
    metadata = ModelCardData(
        language=config["languages"] or None,
        license=licence,
        license_name="terms-of-the-training-data" if licence == "other" else None,
        library_name="transformers",
        pipeline_tag=task,
        tags=["hf_evtemp", "timeml", "events", *(f"event-{output}" for output in config["outputs"])],
        base_model=encoder if on_hub else None,
        datasets=[entry["dataset"] for entry in record.get("data", []) if entry.get("dataset")] or None,
        model_name=name if results else None,
        eval_results=results or None,
    )
    sections = [
        f"---\n{metadata.to_yaml(line_break=chr(10))}\n---",
        f"# {as_text(name)}",
        notes.get("summary") or summary_of(config),
        describe_network(config, has_parser=(folder / PARSER_FOLDER).is_dir()),
        use_section(config, record["name"] if record.get("shipped") else None),
        notes.get("notes", ""),
        scores_section(record, results),
        data_section(record, recipe, config),
        limits_section(config, notes.get("limits", "")),
    ]
    return "".join(f"{section.strip()}\n\n" for section in sections if section)


def write_card(folder: Path, record: Mapping[str, Any] | None = None) -> None:
    """A card that the user wrote or edited is kept."""
    replace_card(folder, model_card(folder, record))


def prepare_for_hub(folder: Path) -> None:
    """Give a copy of any model folder a card if it has none, and the code that `trust_remote_code` loads."""
    from transformers.dynamic_module_utils import get_relative_import_files

    from ..models import registry
    from ..models.modeling_base import class_reference

    config = read_config(folder)
    model, tokenizer = registry.CLASSES[config["model_type"]]
    for kind in (model, tokenizer):
        module = Path(registry.__file__).with_name(f"{kind.__module__.rpartition('.')[2]}.py")
        for path in {module, *map(Path, get_relative_import_files(module))}:
            shutil.copyfile(path, folder / path.name)
    tokenizer_map = {"AutoTokenizer": [class_reference(tokenizer), None]}
    for name, auto_map in (("config.json", model.auto_map()), ("tokenizer_config.json", tokenizer_map)):
        if settings := read_json(folder / name):
            (folder / name).write_text(as_json(settings | {"auto_map": auto_map}), encoding="utf-8")
    if not (folder / CARD).exists():
        write_card(folder)
