"""Write a table of events as an Excel workbook, in which no cell is ever a formula."""

import io
import math
import tempfile
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from typing import Any, BinaryIO

from ..errors import EvtempError
from .columns import Columns, as_text, encodable
from .event_rows import EVENT_COLUMNS, Rows
from .losses import Losses
from .xlsx_limits import MAX_CELL, MAX_COLUMNS, MAX_ROWS

_SURELY_FITS = MAX_CELL // 6  # even if every character is written as an escape
_DIGITS = 15  # that Excel keeps
_FIRST_DATE = date(1900, 3, 1)  # its calendar is wrong before
_WIDTHS = {"text": 16, "class": 14, "status": 11, "sentence": 90}
_USE_ANOTHER = "write .csv, .parquet or .jsonl"


def check_sheet(rows: Rows, events_so_far: int) -> None:
    """Refuses what a sheet cannot hold as soon as it is met, not after all of the input."""
    if events_so_far >= MAX_ROWS:
        raise EvtempError(f"a workbook's sheet holds {MAX_ROWS - 1:,} events, and there are more; {_USE_ANOTHER}")
    own = [
        zip(EVENT_COLUMNS, cells, strict=True) for cells in rows.events if len(cells[-1]) + len(cells[2]) > _SURELY_FITS
    ]
    others = [fields.items() for fields in rows.event_fields]
    for name, value in chain(rows.fields.items(), *own, *others) if rows.events else ():
        if _too_long(encodable(as_text(value), Losses())):
            where = f"document {rows.fields['id']}: its {name!r}"
            raise EvtempError(
                f"{where} is longer than the {MAX_CELL:,} characters of a workbook's cell; {_USE_ANOTHER}"
            )


def _too_long(text: str) -> bool:
    return len(text) > MAX_CELL // 2 and len(text.encode("utf-16-le")) // 2 > MAX_CELL  # Excel counts an emoji twice


def write(documents: Iterable[Rows], columns: Columns, stream: BinaryIO, lost: Losses) -> None:
    import xlsxwriter

    names = [encodable(name, lost) for name in columns.names()]
    if len(names) > MAX_COLUMNS or any(map(_too_long, names)):
        raise EvtempError(
            f"a workbook holds {MAX_COLUMNS:,} columns with names of {MAX_CELL:,} characters; {_USE_ANOTHER}"
        )
    with tempfile.TemporaryDirectory(prefix="evtemp-") as folder:
        book = xlsxwriter.Workbook(
            lent := _Lent(stream), {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        )
        sheet, number = _Sheet(book, lost), 0
        for position, name in enumerate(names):
            sheet.cells.set_column(position, position, _WIDTHS.get(name, max(11, min(len(name) + 3, 30))))
            sheet.text(0, position, name, sheet.bold)
        for number, row in enumerate(_rows(documents, columns), 1):
            for position, value in enumerate(row):
                if value is not None:
                    sheet.value(number, position, value)
        sheet.cells.freeze_panes(1, 0)
        sheet.cells.autofilter(0, 0, number, len(names) - 1)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk
        finally:
            lent.stream = io.BytesIO()


class _Lent:
    """After a failure XlsxWriter leaves its zip file open, to write again, and print a traceback, when collected."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def _rows(documents: Iterable[Rows], columns: Columns) -> Iterator[list[Any]]:
    for fields, events, event_fields in documents:
        identifier, *users = map(fields.get, columns.of_documents)
        for cells, own in zip(events, event_fields, strict=True):
            yield [identifier, *cells, *map(own.get, columns.of_events), *users]


class _Sheet:
    """A value that Excel would round or shift is written as text."""

    def __init__(self, book: Any, lost: Losses) -> None:
        self.cells, self.lost = book.add_worksheet("events"), lost
        self.bold = book.add_format({"bold": True})
        styles = {"whole": "0", "date": "yyyy-mm-dd", "time": "yyyy-mm-dd hh:mm:ss"}
        self.styles = {name: book.add_format({"num_format": code}) for name, code in styles.items()}

    def value(self, row: int, column: int, value: Any) -> None:
        if isinstance(value, bool):
            self.cells.write_boolean(row, column, value)
        elif isinstance(value, int) and abs(value) < 10**_DIGITS:
            self.cells.write_number(row, column, value, self.styles["whole"])
        elif (isinstance(value, float) and math.isfinite(value)) or _is_short_decimal(value):
            self.cells.write_number(row, column, value)
        elif type(value) is date and value >= _FIRST_DATE:
            self.cells.write_datetime(row, column, value, self.styles["date"])
        elif isinstance(value, datetime) and value.date() >= _FIRST_DATE and len(value.isoformat()) == 19:
            self.cells.write_datetime(row, column, value, self.styles["time"])  # whole seconds, and no time zone
        elif text := as_text(value):
            self.text(row, column, encodable(text, self.lost))

    def text(self, row: int, column: int, text: str, style: Any = None) -> None:
        self.cells.write_string(row, column, text, style)


def _is_short_decimal(value: Any) -> bool:
    return isinstance(value, Decimal) and value.is_finite() and len(value.as_tuple().digits) <= _DIGITS
