"""Read CSV and TSV, with whichever separator the header has."""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .limits import MAX_RECORD, RECORD_TOO_LONG
from .records import Raw
from .source import Lines, ReadOptions, line_fault, whole_lines
from .tables import HEAD_ROWS, Table, filled, find_header, likely_header, looks_like_names

logger = logging.getLogger(__name__)

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\0"  # a table of one column may leave its commas unquoted
_HEAD_CHARACTERS = 100_000
_HINT = re.compile(r'"?sep=.?"?\s*')  # for Excel; no title of the user's


class Layout(NamedTuple):
    separator: str
    header: list[str]
    line: int  # the header's last
    rows: list[list[str]]  # the first few below it; the last may be cut short
    has_text: bool  # or else the header is only a guess
    titled: bool

    @property
    def aligned(self) -> bool:
        """Whether it has several names, and the next rows have as many cells."""
        below = [row for row in self.rows if filled(row)][:2]
        several = len(filled(self.header)) > 1 and looks_like_names(self.header)
        return several and {len(row) for row in below} == {len(self.header)}


def find_layout(head: Sequence[str], options: ReadOptions) -> Layout | None:
    """None for blank lines."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD))  # one setting for the process: never lower it
    layouts = []
    for separator in _SEPARATORS:
        reader = csv.reader((line[:_HEAD_CHARACTERS] for line in head), delimiter=separator, skipinitialspace=True)
        parsed = [(reader.line_num, row) for row in reader]
        if any(filled(row) for _, row in parsed):
            rows = [row for _, row in parsed]
            found = find_header(rows, options)
            index = likely_header(rows) if found is None else found
            titled = any(filled(row) and not _HINT.fullmatch(separator.join(row)) for row in rows[:index])
            layouts.append(
                Layout(separator, rows[index], parsed[index][0], rows[index + 1 :], found is not None, titled)
            )
    # Below the header of one separator, what looks like that of another is a line of some article.
    top = min((layout.line for layout in layouts if layout.aligned), default=len(head))
    layouts = [layout for layout in layouts if layout.line <= top]
    return max(layouts, key=lambda layout: (layout.has_text, _rank(layout)), default=None)


def _rank(layout: Layout) -> tuple[int, ...]:
    # Under the wrong separator a title may pass for the one column's name, and a row for the header.
    lone_text = layout.has_text and not layout.titled and [name.lower() for name in layout.header] == ["text"]
    return lone_text, len(layout.header) > 1, -layout.line if layout.has_text else 0, len(layout.header)


def take_head(lines: Lines) -> list[tuple[int, str]]:
    head, size = [], 0
    for number, line in islice(lines, HEAD_ROWS):
        head.append((number, line))
        if (size := size + len(line)) > _HEAD_CHARACTERS:
            break
    return head


def records(pieces: Lines, path: Path, options: ReadOptions) -> Iterator[Raw]:
    lines = whole_lines(pieces)
    head = take_head(lines)
    if (layout := find_layout([line for _, line in head], options)) is None:
        if head and (rest := next((pair for pair in lines if pair[1].strip(f"{_SEPARATORS} \r\n")), None)):
            raise InputError(path, rest[0], f"no header stands in the first {HEAD_ROWS} lines")
        return
    for number, line in head[: layout.line]:
        if fault := line_fault(line, options.encoding):
            raise InputError(path, number, fault)
    if len(head[layout.line - 1][1]) > _HEAD_CHARACTERS:
        raise InputError(path, layout.line, f"is no header: it has over {_HEAD_CHARACTERS:,} characters")
    table = Table(layout.header, path, layout.line, options)
    if layout.titled:
        logger.info("%s: the header is on line %d; the lines above it are not read", path, layout.line)
    separator = layout.separator if len(layout.header) > 1 else _NO_SEPARATOR
    spaced = head[layout.line - 1][1].count(f"{separator} ") >= len(filled(layout.header)) - 1 > 0
    yield from _Rows(chain(head[layout.line :], lines), table, delimiter=separator, skipinitialspace=spaced).records()


class _Rows:
    """Feeds lines to the `csv` module and remembers each row's, to name a bad row and to go on after it."""

    def __init__(self, lines: Lines, table: Table, **dialect: Any) -> None:
        self.lines, self.table, self.dialect = lines, table, dialect
        self.again: deque[tuple[int, str]] = deque()
        self.taken: list[tuple[int, str]] = []
        self.size = self.retried_to = 0

    def __iter__(self) -> "_Rows":
        return self

    def __next__(self) -> str:
        self.taken.append(self.again.popleft() if self.again else next(self.lines))
        self.size += len(self.taken[-1][1]) + 16  # so that very many empty lines count too
        if self.size > MAX_RECORD:
            raise InputError(self.table.path, self.taken[0][0], f"has an unclosed quote, or {RECORD_TOO_LONG}")
        return self.taken[-1][1]

    def records(self) -> Iterator[Raw]:
        reader = csv.reader(self, strict=True, **self.dialect)
        while True:
            self.taken, self.size = [], 0
            try:
                row: list[str] | None = next(reader)
            except StopIteration:
                return
            except csv.Error:
                row = self._unquoted()
            yield from self._checked(row)

    def _unquoted(self) -> list[str] | None:
        """A quote left open swallows later rows, which are read again. Many TSV files never quote."""
        first, last = self.taken[0], self.taken[-1]
        if first[0] > self.retried_to:  # only once, or time could grow with the square
            self.again.extendleft(reversed(self.taken[1:]))
            self.taken, self.retried_to = [first], last[0]
        row = first[1].rstrip("\r\n").split(self.dialect["delimiter"])
        never_quotes = self.dialect["delimiter"] in ("\t", _NO_SEPARATOR)
        return row if never_quotes and len(self.taken) == 1 and len(row) == len(self.table.names) else None

    def _checked(self, row: list[str] | None) -> Iterator[Raw]:
        table, line, text = self.table, self.taken[0][0], "".join(line for _, line in self.taken)
        if fault := line_fault(text, table.options.encoding):
            line = next(number for number, part in self.taken if line_fault(part, table.options.encoding))
        elif row is None:
            fault = 'a cell\'s quotes do not pair up; inside a quoted cell, write " as ""'
        elif filled(row[len(table.names) :]) or (len(row) <= table.text_position and filled(row)):
            fault = (
                f"has {len(row)} cell(s) and the header {len(table.names)}; quote cells that hold separators or lines"
            )
        yield from [table.bad(line, text, fault)] if fault else table.records(line, row or [], empty="")
