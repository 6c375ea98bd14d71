"""The format of standard input, or of a file with no suffix. What shows no sign of another is one text."""

import re
from itertools import chain
from pathlib import Path

from ..errors import InputError
from . import delimited
from .fields import listed
from .source import Lines, ReadOptions, peek
from .tables import filled, looks_like_names

_JSON_LIST = re.compile(r'\[\s*(?:\{\s*["}]|"[^\n]*"\s*[,\]]|\]\s*\Z)')
_JSON_BELOW = re.compile(r'(?:(?:```|//|#).*+\s++)++(?:\[\s*)?\{\s*"')  # a comment or a Markdown fence
_XML = re.compile(r"<(?:\?xml|TimeML|Document)\b|<!DOCTYPE (?:TimeML|Document)|<\w[^<>]*+>\s*<TEXT>")
_CONLL_LINE = re.compile(r"#.*|\S+(?:[ \t]+\S+){0,20}?[ \t]+(?:O|[BI]-[A-Z_]+)")
_NAME = re.compile(r"[\w.-]+(?: [\w.-]+){0,2}")


def recognise(pieces: Lines, path: Path, options: ReadOptions) -> tuple[str, Lines]:
    """The format, and the pieces again, since a pipe is read once."""
    first, pieces = peek(pieces, 1)
    opening = "".join(first).strip()
    if opening.startswith("{"):
        return "jsonl" if opening.endswith("}") else "json", pieces
    head = delimited.take_head(pieces)
    lines = [line for _, line in head]
    return _by_lines(lines, path, options), chain(head, pieces)


def text_or_table(pieces: Lines, options: ReadOptions) -> tuple[str, Lines]:
    """For a .txt file, which is also what Excel calls a sheet that it saves with tabs."""
    first, pieces = peek(pieces, 1)
    if "\t" not in "".join(first):
        return "text", pieces
    head = delimited.take_head(pieces)
    layout = delimited.find_layout([line for _, line in head], options)
    is_table = layout and layout.separator == "\t" and layout.has_text and layout.aligned
    return "tsv" if is_table else "text", chain(head, pieces)


def _by_lines(lines: list[str], path: Path, options: ReadOptions) -> str:
    text, rows = "".join(lines).lstrip(), [line.strip() for line in lines if line.strip()]
    if _JSON_LIST.match(text):
        return "json"
    if _JSON_BELOW.match(text):
        raise InputError(path, 1, "could be JSON below other lines: remove them, or give --input-format text")
    if _XML.match(text):
        return "xml"
    if text.startswith("-DOCSTART-") or (
        len(rows) > 1 and all(map(_CONLL_LINE.fullmatch, rows)) and not all(row[0] == "#" for row in rows)
    ):
        return "conll"
    if (options.text_column, options.id_column) != ("text", "id") and not options.columns_optional:
        return "csv"
    layout = delimited.find_layout(lines, options)
    if layout is None or not looks_like_names(layout.header):
        return "text"
    names, below = filled(layout.header), [row for row in layout.rows if filled(row)]
    if layout.has_text and layout.aligned and all(map(_NAME.fullmatch, names)):
        return "csv"
    # Prose has a space after each comma, and a header seldom does.
    unspaced = f"{layout.separator} " not in lines[layout.line - 1]
    if unspaced and layout.has_text and len(names) > 1:
        return "csv"
    if (unspaced and layout.aligned and not layout.titled) or (rows[0] in ("text", '"text"') and below):
        advice = "give --text-column for a table, or --input-format text"
        if layout.has_text:
            advice = "give --input-format csv or text"
        raise InputError(path, layout.line, f"could be a table with the column(s) {listed(names)}: {advice}")
    return "text"
