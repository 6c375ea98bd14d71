"""A record as a reader finds it, and the `Document` that it makes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..document import Document
from ..errors import InputError
from .fields import choose, unused_name
from .limits import DOCUMENT_TOO_LONG, MAX_DOCUMENT, TOO_DEEP, check_depth, check_size
from .source import ReadOptions, located, source_name

JSON = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))


class Raw(NamedTuple):
    """Cheap to make and to send to another process, which calls `document`."""

    path: Path
    line: int | None
    content: str | dict[str, Any] | Document | None  # a line of JSON, a row, or what a corpus reader made
    options: ReadOptions
    number: int | str | None = None  # for its id, if not the line's
    types: Mapping[str, Any] | None = None  # Arrow's, for a row of Parquet
    fault: str | None = None
    ends_file: bool = False  # nothing after it could be read

    @classmethod
    def bad(cls, path: Path, line: int | None, text: str, options: ReadOptions, fault: str) -> "Raw":
        """Text that makes no record. Bytes that did not decode are shown as "?", and text past the limit is cut."""
        return cls(path, line, text[:MAX_DOCUMENT].encode(errors="replace").decode(), options, fault=fault)

    @property
    def size(self) -> int:
        """Roughly, in characters."""
        if isinstance(self.content, dict):
            return sum(len(value) if isinstance(value, str | bytes) else 8 for value in self.content.values())
        return len(self.content.text if isinstance(self.content, Document) else self.content or "")

    def document(self) -> Document:
        if self.fault:
            raise InputError(self.path, self.line, self.fault)
        if isinstance(self.content, Document):
            check_size(self.content)
            return self.content
        record = parse_json(self.content, self.path, self.line or 1) if isinstance(self.content, str) else self.content
        return to_document(record, self.path, self.line, self.options, number=self.number, types=self.types)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return JSON.decode(text)
    except (RecursionError, ValueError) as error:
        raise json_fault(error, path, first_line) from None


def json_fault(error: Exception, path: Path, first_line: int) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        return InputError(path, first_line + error.lineno - 1, f"not valid JSON at column {error.colno}: {error.msg}")
    reason = f"JSON {TOO_DEEP}" if isinstance(error, RecursionError) else "holds a number of over 4,300 digits"
    return InputError(path, first_line, reason)


def to_document(
    record: Any,
    path: Path,
    line: int | None,
    options: ReadOptions,
    *,
    number: int | str | None = None,
    types: Mapping[str, Any] | None = None,
) -> Document:
    with located(path, line):
        if not isinstance(record, dict):
            raise ValueError('expected an object, such as {"text": "..."}')
        check_depth(record.values())
        names = _sources(tuple(record), options)
        fields = {name: record[source] for name, source in names.items()}
        if fields.get("id") in (None, ""):
            fields["id"] = f"{source_name(path, options)}-{number or line}"
            names.pop("id", None)
        document = Document.from_dict(fields)
        if len(document.text) > MAX_DOCUMENT:
            raise ValueError(DOCUMENT_TOO_LONG)
    document.origin = f"{path}:{line}"
    if types:
        document.column_types = {name: types[source] for name, source in names.items() if source in types}
    return document


def _sources(columns: tuple[str, ...], options: ReadOptions) -> dict[str, str]:
    """For each field of the document's record, the user's column that fills it."""
    chosen = choose(columns, options)
    found = {"text": chosen.text, "id": chosen.id, "lang": chosen.lang, "events": chosen.events}
    ours = {name: source for name, source in found.items() if source is not None}
    # A column that only looks like an id also stays where it was.
    moved = {source for name, source in ours.items() if name != "id" or not chosen.id_guessed}
    return ours | {unused_name(c, columns) if c in ours else c: c for c in columns if c not in moved}
