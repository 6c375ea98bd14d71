"""A row of a 🤗 dataset as a record of ours, whether it holds a document, a tagged sentence or one mention."""

import json
from collections.abc import Mapping
from typing import Any

from ..document import STATUSES
from ..scoring.bio import tagged_spans
from .detokenize import event_on_tokens, lay_out

OTHER_FIELDS = "extra_json"  # a row's or an event's fields that fit no one column type

_TAG_COLUMNS = ("tags", "ner_tags")


def to_record(row: Mapping[str, Any], features: Mapping[str, Any]) -> dict[str, Any]:
    """Raises ValueError on a bad tag or label id."""
    record = {name: _with_label_names(value, features.get(name)) for name, value in row.items()}
    if OTHER_FIELDS in record or "exhaustive" in record:  # ours: in other datasets a null stays a field
        record = _unpack(record)
    if isinstance(record.get("events"), list):
        record["events"] = [_unpack(event) if isinstance(event, dict) else event for event in record["events"]]
    elif "tokens" in record and (column := next((name for name in _TAG_COLUMNS if name in record), None)):
        record |= _sentence(record.pop("tokens"), record.pop(column))
    elif {"start", "end"} <= set(record) and getattr(features.get("label"), "names", None) == list(STATUSES):
        mention = {"start": record.pop("start"), "end": record.pop("end"), "status": record.pop("label", None)}
        record |= {"events": [mention], "exhaustive": False}
    return record


def _with_label_names(value: Any, feature: Any) -> Any:
    """`value` with each ClassLabel id as its name. A negative id is unknown, as 🤗 Datasets has it."""
    if value is None:
        return None
    if isinstance(feature, dict):
        return {name: _with_label_names(item, feature.get(name)) for name, item in value.items()}
    if hasattr(feature, "feature"):
        return [_with_label_names(item, feature.feature) for item in value]
    if hasattr(feature, "int2str"):
        return feature.int2str(value) if value >= 0 else None
    return value


def _unpack(fields: dict[str, Any]) -> dict[str, Any]:
    """A table gives every row every column: null stands for a field that this one lacks."""
    others = json.loads(fields.pop(OTHER_FIELDS, None) or "{}")
    return {name: value for name, value in fields.items() if value is not None} | others


def _sentence(tokens: list[str], tags: list[Any]) -> dict[str, Any]:
    if len(tokens) != len(tags):
        raise ValueError(f"{len(tokens)} tokens have {len(tags)} tags")
    if not all(isinstance(tag, str | None) for tag in tags):
        raise ValueError("its tags are numbers without names; cast the column to a list of ClassLabel")
    document, spans = lay_out("", [tokens])
    for first, last, name in tagged_spans([tag or "O" for tag in tags]):
        if not (covered := [span for span in spans[first:last] if span]):
            raise ValueError("an event stands on an empty token")
        document.events.append(event_on_tokens(document.text, covered))
        document.events[-1].event_class = name
    document.exhaustive = None not in tags
    return {name: value for name, value in document.to_dict().items() if name != "id"}
