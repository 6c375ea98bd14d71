"""Read a document's date as people save it. The order of day and month is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from ..document import Document
from ..errors import EvtempError
from ..formats.fields import date_candidates, find_column, listed

DATE_ORDERS = ("dmy", "mdy", "ymd")

_LONGEST = 80  # characters
_EMPTY = ("", "-", "na", "n/a", "nan", "nat", "<na>", "none", "null")
_EXCEL_EPOCH = date(1899, 12, 30)
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?")
_NUMERIC = re.compile(r"(?:[^\W\d]+\.?,? )?(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?(?:[ ,T_].*)?")
# Times and zones do not move the day: it is the one that the writer saw.
_TIME = re.compile(r"(?:\b(?:at|alle ore|alle|ore|a las?) )?\b\d\d?(?::\d\d|\.\d\d(?![\d.])).*?(?= \d{4}$|$)")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun|lun|mart|mer|mi[eé]|gio|jue|ven|vie|s[aá]b|dom)\w*\.?,? ")
_TUESDAY = re.compile(r"^mar\.?,? (?=\d+ [^\W\d]{3}|\d+ de )")  # the same letters as March
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|\.?[º°])|\b(?:de|del|of|the)\b")
_MONTHS = (
    "january gennaio enero",
    "february febbraio febrero",
    "march marzo",
    "april aprile abril",
    "may maggio mayo",
    "june giugno junio",
    "july luglio julio",
    "august agosto",
    "september settembre septiembre setiembre sept",
    "october ottobre octubre",
    "november novembre noviembre",
    "december dicembre diciembre",
)


class AmbiguousDate(EvtempError):
    """A date such as 03/04/2024. Its whole column is in doubt, so it is never set aside as one bad record."""


def document_date(document: Document, column: str, order: str | None = None) -> date | None:
    """The date in one of the user's columns, named in any letter case. None where its cell is empty."""
    try:
        return parse_date(document.extra[_column(list(map(str, document.extra)), column)], order)
    except ValueError as error:
        kind = AmbiguousDate if isinstance(error, AmbiguousDate) else EvtempError
        raise kind(f"{document.place}: {error}") from None


def _column(names: list[str], column: str) -> str:
    """The name "date" stands for the obvious column."""
    found = date_candidates(names) if column == "date" else list(filter(None, [find_column(names, column)]))
    if len(found) > 1:
        raise ValueError(f"both {found[0]!r} and {found[1]!r} could be the date; name one with --date-column")
    if not found and not names:
        raise ValueError(f"no {column!r} column: it has only a text and an id")
    if not found:
        raise ValueError(f"no {column!r} column among {listed(names)}; name it with --date-column")
    return found[0]


def parse_date(value: Any, order: str | None = None) -> date | None:
    """None for an empty cell. Raises ValueError for anything else that does not name one day."""
    text = " ".join(str(value).split())
    if text.lower() in _EMPTY:
        return None
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    try:
        if len(text) <= _LONGEST:
            return _parse(text, order)
    except AmbiguousDate:
        raise
    except (ValueError, OverflowError):
        pass
    shown = text[:_LONGEST]
    wanted = f"under --date-order {order}" if order and _NUMERIC.fullmatch(shown) else "with a day, a month and a year"
    raise EvtempError(f"{shown!r} is not a date {wanted}")


@lru_cache(4096)
def _parse(text: str, order: str | None) -> date:
    if number := _NUMBER.fullmatch(text):
        return _from_number(number[1])
    with suppress(ValueError):
        return datetime.fromisoformat(text).date()
    if numeric := _NUMERIC.fullmatch(text):
        return _from_numbers(numeric, order)
    return _from_names(text.lower())


def _from_number(digits: str) -> date:
    if len(digits) == 5:  # a spreadsheet's count of days, from 1927 on
        return _EXCEL_EPOCH + timedelta(int(digits))
    if len(digits) in (8, 14):  # 20260331, with or without a time
        return date.fromisoformat(digits[:8])
    if len(digits) in (9, 10, 12, 13):  # Unix time, in seconds or as pandas writes it, in milliseconds
        return datetime.fromtimestamp(int(digits if len(digits) <= 10 else digits[:-3]), UTC).date()
    raise ValueError(digits)


def _from_numbers(found: re.Match[str], order: str | None) -> date:
    first, second, last = int(found[1]), int(found[3]), int(found[4])
    if len(found[1]) == 4:
        return date(first, second, last)
    if order == "ymd":
        return date(datetime.strptime(found[1], "%y").year, second, last)
    if order is None and found[2] == "-" and len(found[1]) == len(found[4]) == 2 and second <= 12 and last <= 31:
        raise AmbiguousDate(f"{found[0]!r} could have its year first or last; give --date-order ymd, dmy or mdy")
    year = last if len(found[4]) == 4 else datetime.strptime(found[4], "%y").year
    if order is None and first != second and max(first, second) <= 12:
        raise AmbiguousDate(f"{found[0]!r} could have its day or its month first; give --date-order dmy or mdy")
    day_first = order == "dmy" if order else first > 12
    return date(year, second, first) if day_first else date(year, first, second)


def _from_names(text: str) -> date:
    text = _ORDINAL.sub(" ", _TIME.sub("", _TUESDAY.sub("", _WEEKDAY.sub("", text))))
    # dateutil takes what a text lacks from a default, which two defaults show up.
    one, other = (_name_parser().parse(text, datetime(2000 + 4 * n, 1 + 2 * n, 1 + n)).date() for n in (0, 1))
    if one != other or not re.search(r"[a-z]{3}", text):
        raise ValueError(text)
    return one


@cache
def _name_parser() -> Any:
    from dateutil import parser

    class Names(parser.parserinfo):
        MONTHS: Any = [(*names.split(), *(name[:3] for name in names.split())) for names in _MONTHS]  # noqa: RUF012

    return parser.parser(Names())
