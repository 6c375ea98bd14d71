"""What CSV, workbooks and Parquet share: finding the header, and naming each row's cells by it."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import InputError
from .event_rows import EVENT_COLUMNS
from .fields import NoTextColumn, choose, id_candidates, listed, text_candidates, unused_name
from .records import Raw
from .source import ReadOptions, located

logger = logging.getLogger(__name__)

HEAD_ROWS = 50  # the header is among so many
STRUCTURED = ("events", "exhaustive", "token_spans", "sentence_spans")  # fields of ours that no plain cell can be

_VALUE = re.compile(r"[\d\s.,:/+-]+|.{65,}|.*\w{3}[.!]", re.DOTALL)  # a number, a date, or prose

Row = Sequence[Any]


def filled(row: Row) -> list[str]:
    return [text for cell in row if cell is not None and (text := str(cell).strip())]


def looks_like_names(row: Row) -> bool:
    return not any(_VALUE.fullmatch(cell) for cell in filled(row))


def find_header(rows: Sequence[Row], options: ReadOptions) -> int | None:
    """The index of the row that names the text column. Titles and notes may stand above it, but no other header."""
    lone: int | None = None  # a title may be "Articles" too, so a wider row comes first
    widest = 0
    for index, row in enumerate(rows):
        names = filled(row)
        if texts := text_candidates(names, options):
            named = texts[0].casefold() == options.text_column.casefold()
            if len(names) == 1 and named and not widest:
                return index
            if len(names) == 1:
                lone = index if lone is None and widest <= 1 else lone
            elif widest <= 1 or ((named or len(names) > widest) and _opens_a_table(rows, index)):
                return index
        widest = max(widest, len(names))
    return lone


def _opens_a_table(rows: Sequence[Row], index: int) -> bool:
    """Below another header, "text" or "article" in this row is only a value."""
    for above in reversed(rows[:index]):
        if not filled(above):
            break
        if len(filled(above)) == len(above) == len(rows[index]) and looks_like_names(above):
            return False
    return looks_like_names(rows[index])


def likely_header(rows: Sequence[Row]) -> int:
    """For the message when no row names the text column."""
    return max(range(len(rows)), key=lambda index: (looks_like_names(rows[index]), len(filled(rows[index]))))


def column_names(header: Row, options: ReadOptions, *, structured: Sequence[str] = ()) -> list[str]:
    """A different name for each column. Those in `structured` are ours; others with such a name are the user's."""
    names: dict[str, None] = {}
    given = ["" if cell is None else str(cell).strip() for cell in header]
    taken, copies = set(given), count(2)
    for position, name in enumerate(given, 1):
        if name in names and text_candidates([name], options):
            raise ValueError(f"two columns are named {name!r}; rename one")
        if not name or name in names:
            name = f"{name or 'column'}_{position}"
            while name in taken:
                name = f"{name}_{next(copies)}"
        elif name.lower() in STRUCTURED and name not in (*structured, options.text_column, options.id_column):
            name = unused_name(name, taken)
        taken.add(name)
        names[name] = None
    return list(names)


def text_column(names: Sequence[str], path: Path, line: int | None, options: ReadOptions) -> str:
    """Refuses a table once, not at each row, if there is doubt about its columns."""
    try:
        chosen = choose(tuple(names), options, "column")
    except ValueError as error:
        raise (InputError if text_candidates(names, options) else NoTextColumn)(path, line, str(error)) from None
    if chosen.text == "text" and set(EVENT_COLUMNS) <= set(names):
        raise NoTextColumn(path, line, "is a table of events, not of documents; --text-column sentence reads it")
    if chosen.id is None and len(ids := id_candidates(names)) > 1:
        logger.warning("%s: rows are numbered, since each of %s could be the id; see --id-column", path, listed(ids))
    return chosen.text or ""


class Table:
    """Turns the rows below a header into records. Ids count the rows that hold something, wherever they stand."""

    def __init__(self, header: Row, path: Path, line: int, options: ReadOptions, *, sheet: str = "") -> None:
        with located(path, line):
            self.names = column_names(header, options)
        named = [name for name, cell in zip(self.names, header, strict=True) if filled([cell])]
        self.unnamed = set(self.names) - set(named)
        self.text = text_column(named, path, line, options)
        self.text_position = self.names.index(self.text)
        self.header, self.path, self.options = filled(header), path, options
        self.numbers = (f"{sheet}-{number}" if sheet else number for number in count(1))

    def records(self, line: int, row: Row, *, empty: str | None) -> Iterator[Raw]:
        """None for an empty row, or for the header again, as joined files have it. `empty` fills a short row."""
        if (values := filled(row)) and [values[0].lstrip("\ufeff"), *values[1:]] != self.header:
            cells = dict(zip(self.names, [*row, *[empty] * (len(self.names) - len(row))], strict=False))
            cells |= {f"column_{n}": cell for n, cell in enumerate(row[len(self.names) :], len(self.names) + 1)}
            for name in [*self.unnamed, *list(cells)[len(self.names) :]]:
                if not filled([cells[name]]):
                    del cells[name]
            if not isinstance(cells[self.text], str | None):
                cells[self.text] = str(cells[self.text])
            yield Raw(self.path, line, cells, self.options, next(self.numbers))

    def bad(self, line: int, text: str, fault: str) -> Raw:
        next(self.numbers)
        return Raw.bad(self.path, line, text, self.options, fault)
