"""A card's account of the training data, and of the terms that the weights take from it."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from ..corpora.terms import UNKNOWN, Terms, terms_of
from .cards_text import as_text, listed, table

_THROUGH = {"start": "the model that it started from", "teacher": "its teacher"}
_LEAD = "The weights do not come under the licence of the code (Apache-2.0). They follow the terms of their data."
_COMPACT_PARSER = "The parser learnt from UD English EWT (CC BY-SA 4.0), with vectors from `en_core_web_lg` (MIT)."


def terms_of_weights(record: Mapping[str, Any]) -> list[Terms]:
    unrecorded = [] if record.get("data") else [UNKNOWN]
    return [*map(_terms, _sources(record)), *unrecorded]


def data_section(record: Mapping[str, Any], recipe: Mapping[str, Any], config: Mapping[str, Any]) -> str:
    sources = _sources(record)
    rows = [(entry["name"], _use(entry), entry.get("credit") or "", _terms(entry).stated) for entry in sources]
    bound_by: dict[str, list[str]] = {}
    for entry in sources:
        bound_by.setdefault(_terms(entry).weights, []).append(as_text(entry["name"]))
    paragraphs = [
        "## Data and terms",
        _LEAD,
        _describe_training(record, recipe),
        table(["Source", "Use", "Credit", "Terms"], rows) if rows else "",
        "\n".join(f"- {', '.join(names)}: {condition}" for condition, names in bound_by.items()),
        _describe_starting_point(recipe),
        _COMPACT_PARSER if config.get("parser") == "compact" else "",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _sources(record: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Its own sources, then any other that reached it through another model."""
    sources = list(record.get("data", []))
    for entry in record.get("inherited", []):
        if all((entry["name"], _terms(entry)) != (known["name"], _terms(known)) for known in sources):
            sources.append(entry)
    return sources


def _terms(entry: Mapping[str, Any]) -> Terms:
    terms = terms_of(entry.get("corpus", entry["name"]))
    if terms is UNKNOWN and (stated := entry.get("license")):
        return Terms(stated=f"The dataset's card states {stated}.", weights=UNKNOWN.weights, license=stated)
    return terms


def _use(entry: Mapping[str, Any]) -> str:
    if "through" in entry:
        return f"Learnt by {_THROUGH[entry['through']]}"
    documents, events = entry["train"]["documents"], entry["train"]["events"]
    return f"{events:,} events in {documents:,} documents" if events else f"The text of {documents:,} documents"


def _describe_training(record: Mapping[str, Any], recipe: Mapping[str, Any]) -> str:
    if not record.get("data"):
        return "Its training was not recorded, or not all of it. The terms of whatever data was used apply."
    taught = " A teacher model labelled the text, and it learnt from those labels too." if "teacher" in recipe else ""
    return f"`training.json` has the recipe, each source's digest and each epoch's scores.{taught}"


def _describe_starting_point(recipe: Mapping[str, Any]) -> str:
    vectors = recipe.get("vectors", {})
    names = [recipe.get("model", {}).get("encoder"), *map(vectors.get, ("encoder", "package", "path"))]
    # A folder's path says where the user keeps it, and nothing of the model.
    shown = [as_text(PurePath(name).name if PurePath(name).is_absolute() else name) for name in names if name]
    return f"Its first weights came from {listed(shown)}, whose terms apply too." if shown else ""
