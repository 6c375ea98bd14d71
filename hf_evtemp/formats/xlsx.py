"""Read Excel workbooks: every visible sheet that has a text column."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import datetime, time
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError
from .compression import open_seekable
from .fields import listed
from .records import Raw
from .source import ReadOptions
from .tables import HEAD_ROWS, Table, filled, find_header, likely_header
from .xlsx_limits import MAX_ROWS, scan

logger = logging.getLogger(__name__)

_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")  # how Excel stores a carriage return and the like
_PADDED = re.compile(r"0{2,30}")  # the number format that shows 7 as 007

Rows = Iterator[tuple[int, list[Any]]]


def records(path: Path, options: ReadOptions) -> Iterator[Raw]:
    with open_seekable(path, b"PK") as stream:
        try:
            yield from _workbook(stream, path, options)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # openpyxl lets through whatever a damaged file causes
            reason = f"is damaged, has a password, or is no .xlsx workbook ({type(error).__name__}: {error})"
            raise InputError(path, None, reason) from None


def _workbook(stream: BinaryIO, path: Path, options: ReadOptions) -> Iterator[Raw]:
    from openpyxl import load_workbook

    kinds = [True, False] if scan(stream, path).has_formulas else [True]
    with ExitStack() as stack:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            books = [load_workbook(stream, read_only=True, data_only=values, keep_links=False) for values in kinds]
        sheets, passed_over, guesses = [], [], []
        for views in zip(*(stack.enter_context(closing(book)).worksheets for book in books), strict=True):
            rows = _rows(views, path)
            head = list(islice(rows, HEAD_ROWS))
            cells = [row for _, row in head]
            index = find_header(cells, options) if views[0].sheet_state == "visible" else None
            if index is not None:
                sheets.append((views[0].title, head[index], index > 0, chain(head[index + 1 :], rows)))
            elif head:
                passed_over.append(views[0].title)
                guesses += [head[likely_header(cells)]] * (views[0].sheet_state == "visible")
        if passed_over and not sheets:
            if not guesses:
                raise InputError(path, None, "all of its sheets are hidden or empty")
            line, header = max(guesses, key=lambda guess: len(filled(guess[1])))
            Table(header, path, line, options)  # raises, with the columns and the option
            raise InputError(path, line, "cannot tell whether this row is the header; remove the rows above it")
        if passed_over:
            logger.warning("%s: passed over sheet(s) %s: hidden, or with no text column", path, listed(passed_over))
        for title, (line, header), titled, below in sheets:
            table = Table(header, path, line, options, sheet=title if len(sheets) > 1 else "")
            if titled:
                logger.info("%s: the header of %r is in row %d; the rows above it are not read", path, title, line)
            for line, row in below:
                yield from table.records(line, row, empty=None)


def _rows(views: tuple[Any, ...], path: Path) -> Rows:
    """The rows that hold something, from a sheet's values and, if there are any, its formulas."""
    for view in views:
        view.reset_dimensions()  # some programs state a wrong size, which would cut the sheet short
    for number, rows in enumerate(zip(*(view.iter_rows() for view in views), strict=True), 1):
        if number > MAX_ROWS:
            raise InputError(path, number, f"has more than the {MAX_ROWS:,} rows that a sheet can hold")
        if filled(values := [_value(*cells) for cells in zip_longest(*rows)]):
            yield number, values


def _value(cell: Any, source: Any = None) -> Any:
    value = cell.value
    if value is None and cell.data_type == "n" and source is not None and isinstance(source.value, str):
        value = source.value  # never calculated: programs store any text that opens with "=" so
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time() and "h" not in cell.number_format.lower():
        return value.date()
    if type(value) is int and _PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value
