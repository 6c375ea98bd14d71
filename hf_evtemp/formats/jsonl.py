"""JSON Lines: one `Document` record a line."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..document import Document
from ..errors import InputError
from .losses import Losses
from .source import ReadOptions, located, read_lines, source_name

_encode = json.JSONEncoder(ensure_ascii=False).encode


def read(path: Path, options: ReadOptions) -> Iterator[Document]:
    return parse_lines(read_lines(path, options.encoding), path, options)


def parse_lines(lines: Iterable[tuple[int, str]], path: Path, options: ReadOptions) -> Iterator[Document]:
    for number, line in lines:
        if line.strip():
            # Joined files carry a byte order mark at each seam.
            record = parse_json(line.lstrip("\ufeff").rstrip("\r\n"), path, number)
            yield to_document(record, path, number, options)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text, parse_constant=lambda name: None if name == "NaN" else float(name))
    except json.JSONDecodeError as error:
        message = f"not valid JSON at column {error.colno}: {error.msg}"
        raise InputError(path, first_line + error.lineno - 1, message) from None
    except (RecursionError, ValueError):
        raise InputError(path, first_line, "JSON nested too deeply, or a number too long") from None


def to_document(record: Any, path: Path, number: int, options: ReadOptions) -> Document:
    with located(path, number):
        if not isinstance(record, dict):
            raise ValueError('expected an object, such as {"text": "..."}')
        _adopt_column(record, options.text_column, "text", required=not options.columns_optional)
        _adopt_column(
            record, options.id_column, "id", required=options.id_column != "id" and not options.columns_optional
        )
        for name in ("lang", "events"):
            _adopt_column(record, name, name, required=False)
        document = Document.from_dict(record, default_id=f"{source_name(path)}-{number}")
    document.origin = f"{path}:{number}"
    return document


def _adopt_column(record: dict[str, Any], column: str, name: str, *, required: bool) -> None:
    """Move the user's `column`, in any letter case, to the record's field `name`."""
    matches = [column] if column in record else [k for k in record if k.strip().lower() == column.lower()]
    if len(matches) > 1:
        raise ValueError(f"both {matches[0]!r} and {matches[1]!r} could be the {name}")
    if not matches and required:
        fields = ", ".join(map(repr, record)) or "its fields"
        raise ValueError(f"no {column!r} field among {fields}; name it with --{name}-column")
    if matches and matches[0] != name:
        if name in record:
            kept = f"original_{name}"
            while kept in record:
                kept = f"original_{kept}"
            record[kept] = record[name]
        record[name] = record.pop(matches[0])


def dumps(document: Document, lost: Losses) -> str:
    line = _encode(document.to_dict())
    # Python's splitlines() and some editors break lines at these, though JSON allows them raw.
    for separator in "\u2028\u2029\x85":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
