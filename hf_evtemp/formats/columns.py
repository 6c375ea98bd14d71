"""The columns of a table of events: every field that any document has, each with one name and one type."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from ..document import Document, plain
from ..errors import EvtempError
from .event_rows import EVENT_COLUMNS, Rows, event_fields_of, fields_of, rows_of
from .fields import unused_name
from .losses import Losses

if TYPE_CHECKING:
    import pandas

_EVENT_TYPES = ("int64", "int64", "string", "string", "string", "bool", "double", "double", "string")
_ARROW_TYPES = {
    bool: "bool",
    float: "double",
    bytes: "binary",
    date: "date32",
    time: "time64[us]",
    timedelta: "duration[us]",
}


def as_text(value: Any) -> str:
    if isinstance(value := plain(value), bool):
        return "true" if value else "false"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def encodable(text: str, lost: Losses) -> str:
    """Half an emoji, as cut-off posts have, cannot be UTF-8, and becomes its backslash escape."""
    if text.isascii() or (escaped := text.encode(errors="backslashreplace").decode()) == text:
        return text
    lost["halves of characters, written as escapes"] += 1
    return escaped


def _kind(value: Any) -> str:
    if type(value) is int:
        return "exact" if abs(value) <= 2**53 else "int64" if abs(value) < 2**63 else "string"
    if isinstance(value, datetime):
        too_fine = getattr(value, "nanosecond", 0) != 0
        return "string" if value.tzinfo or too_fine else "timestamp[us]"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "strings"
    return _ARROW_TYPES.get(type(value), "string")


@dataclass
class _Column:
    kinds: set[str] = field(default_factory=set)  # of its values
    declared: set[Any] = field(default_factory=set)  # the Arrow types of the files that they came from, or None

    def arrow_type(self) -> Any:
        """A column that mixes types is text, which loses no digit."""
        import pyarrow as pa

        if len(self.declared) == 1 and None not in self.declared:
            declared = next(iter(self.declared))
            return pa.string() if declared == pa.string_view() else declared  # Arrow cannot repeat views
        if self.kinds and self.kinds <= {"exact", "int64"}:
            return pa.int64()
        kinds = {"double"} if self.kinds == {"exact", "double"} else self.kinds
        if kinds == {"strings"}:
            return pa.list_(pa.string())
        return pa.type_for_alias(next(iter(kinds))) if len(kinds) == 1 else pa.string()


@dataclass
class Columns:
    of_documents: dict[str, _Column] = field(default_factory=lambda: {"id": _Column()})
    of_events: dict[str, _Column] = field(default_factory=dict)

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "Columns":
        columns = cls()
        for document in documents:
            _note(columns.of_documents, fields_of(document), document.column_types)
            for event in document.events:
                if event.extra or event.parts:
                    _note(columns.of_events, event_fields_of(event), None)
        return columns

    def update(self, other: "Columns") -> None:
        for mine, theirs in ((self.of_documents, other.of_documents), (self.of_events, other.of_events)):
            for name, column in theirs.items():
                own = mine.get(name) or mine.setdefault(name, _Column())
                own.kinds |= column.kinds
                own.declared |= column.declared

    def names(self) -> list[str]:
        """Spreadsheets and databases ignore letter case, so the user's "Status" clashes with our "status"."""
        ours = ["id", *EVENT_COLUMNS]
        of_events = [f"event_{name}" for name in self.of_events]
        reserved, taken = {name.lower() for name in ours + of_events}, set(self.of_documents)
        users = [unused_name(name, taken) if name.lower() in reserved else name for name in list(self.of_documents)[1:]]
        return ours + of_events + users

    def schema(self) -> Any:
        import pyarrow as pa

        identifier, *users = (column.arrow_type() for column in self.of_documents.values())
        of_events = [column.arrow_type() for column in self.of_events.values()]
        types = [identifier, *map(pa.type_for_alias, _EVENT_TYPES), *of_events, *users]
        return pa.schema([(encodable(name, Losses()), type_) for name, type_ in zip(self.names(), types, strict=True)])

    def to_arrow(self, documents: Sequence[Rows], lost: Losses) -> Any:
        import pyarrow as pa

        schema = self.schema()
        columns = iter(schema)
        owners = np.arange(len(documents)).repeat([len(rows.events) for rows in documents])

        def of_documents(name: str) -> Any:
            return _array([rows.fields.get(name) for rows in documents], next(columns), lost).take(owners)

        events = [cells for rows in documents for cells in rows.events]
        others = [fields for rows in documents for fields in rows.event_fields]
        arrays = [of_documents("id")]
        arrays += [_array([cells[i] for cells in events], next(columns), lost) for i in range(len(EVENT_COLUMNS))]
        arrays += [_array([fields.get(name) for fields in others], next(columns), lost) for name in self.of_events]
        arrays += map(of_documents, list(self.of_documents)[1:])
        return pa.Table.from_arrays(arrays, schema=schema)


def _array(cells: list[Any], column: Any, lost: Losses) -> Any:
    import pyarrow as pa

    if column.type == pa.string():
        cells = [c if c is None or (type(c) is str and c.isascii()) else encodable(as_text(c), lost) for c in cells]
    elif column.type == pa.list_(pa.string()):
        cells = [cell and [item and encodable(item, lost) for item in cell] for cell in cells]
    try:
        return pa.array(cells, column.type)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise EvtempError(f"a value of the column {column.name!r} is no {column.type}: {error}") from None


def _note(columns: dict[str, _Column], fields: Mapping[str, Any], types: Mapping[str, Any] | None) -> None:
    for name, value in fields.items():
        column = columns.get(name) or columns.setdefault(name, _Column())
        declared = types.get(name) if types else None
        if value is not None:
            column.kinds.add(_kind(value))
        if value is not None or declared is not None:
            column.declared.add(declared)


def to_frame(documents: Iterable[Document]) -> "pandas.DataFrame":
    """A pandas data frame with a row for each event, and the columns and types of Parquet output."""
    columns, rows = Columns(), []
    for document in documents:
        columns.update(Columns.of([document]))
        rows.append(rows_of(document))
    return columns.to_arrow(rows, Losses()).to_pandas(integer_object_nulls=True)
