"""Rows as Arrow tables, with one schema for all of a config's splits."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa
from datasets import ClassLabel, Features, List, Value

from ..formats.dataset_rows import OTHER_FIELDS
from .rows import Row

logger = logging.getLogger(__name__)

_DTYPES: dict[type, str] = {str: "string", bool: "bool", int: "int64", float: "float64"}
_SURROGATE = re.compile("[\ud800-\udfff]")


def make_tables(splits: Mapping[str, list[Row]], known: Mapping[str, Any]) -> dict[str, pa.Table]:
    """An empty split is left out: `datasets` could not load it."""
    rows = [row for split in splits.values() for row in split]
    features = _with_other_fields(rows, known)
    if "events" in known:
        features["events"] = List(
            _with_other_fields((e for row in rows for e in row["events"]), known["events"].feature)
        )
    if all(_kind(row["id"]) is int for row in rows):
        features["id"] = Value("int64")
    schema = Features(features).arrow_schema
    return {name: _table([_encode(row, features) for row in split], schema) for name, split in splits.items() if split}


def _kind(value: object) -> type:
    return object if type(value) is int and abs(value) >= 2**63 else type(value)


def _with_other_fields(rows: Iterable[Row], known: Mapping[str, Any]) -> dict[str, Any]:
    """A field whose values are all of one plain type gets a column. The rest share one, as JSON."""
    kinds: dict[str, set[type]] = defaultdict(set)
    for row in rows:
        for name in row:
            if name not in known and row[name] is not None:
                kinds[name].add(_kind(row[name]))
    plain = {name: _DTYPES.get(next(iter(kind))) for name, kind in kinds.items() if len(kind) == 1}
    columns = {name: Value(dtype) for name, dtype in plain.items() if dtype and name != OTHER_FIELDS}
    return {**known, **columns} | ({OTHER_FIELDS: Value("string")} if len(columns) < len(kinds) else {})


def _encode(value: Any, feature: Any) -> Any:
    if value is None:
        return None
    if isinstance(feature, dict):
        others = {k: v for k, v in value.items() if (k not in feature or k == OTHER_FIELDS) and v is not None}
        value = value | {OTHER_FIELDS: json.dumps(others, default=str) if others else None}
        return {name: _encode(value.get(name), inner) for name, inner in feature.items()}
    if isinstance(feature, ClassLabel):
        return feature.names.index(value)
    if isinstance(feature, List):
        holds_labels = isinstance(feature.feature, dict | ClassLabel)
        return [_encode(item, feature.feature) for item in value] if holds_labels else value
    return str(value) if feature.dtype == "string" else value


def _table(rows: list[Row], schema: pa.Schema) -> pa.Table:
    try:
        return pa.Table.from_pylist(rows, schema)
    except UnicodeEncodeError:
        # As in a post cut off inside an emoji. One character for one, so that offsets hold.
        logger.warning("Parquet cannot hold half of a surrogate pair; each is now U+FFFD")
        return pa.Table.from_pylist(json.loads(_SURROGATE.sub("\ufffd", json.dumps(rows, ensure_ascii=False))), schema)
