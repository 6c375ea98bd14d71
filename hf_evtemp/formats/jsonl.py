"""JSON Lines: one `Document` record a line."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..document import Document
from .losses import Losses
from .records import Raw
from .source import Lines, ReadOptions, line_fault, whole_lines

_encode = json.JSONEncoder(ensure_ascii=False).encode


def records(pieces: Lines, path: Path, options: ReadOptions) -> Iterator[Raw]:
    for number, line in whole_lines(pieces):
        if fault := line_fault(line, options.encoding):
            yield Raw.bad(path, number, line, options, fault)
        # Joined files carry a byte order mark at each seam.
        elif (line := line.lstrip("\ufeff").rstrip("\r\n")).strip():
            yield Raw(path, number, line, options)


def dumps(document: Document, lost: Losses) -> str:
    line = _encode(document.to_dict())
    # Python's splitlines() and some editors break lines at these, though JSON allows them raw.
    for separator in "\u2028\u2029\x85":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
