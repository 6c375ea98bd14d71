"""Stand-off status for TimeBank events: TimeBank-Dense links and EventTime anchors."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import InputError
from .source import ReadOptions, read_lines

EventKey = tuple[str, str]  # document, event

_DENSE_STATUS = {"b": "PAST", "i": "ONGOING", "a": "FUTURE"}
_DATE = r"(\d{4}-\d\d-\d\d)"
_POINT = re.compile(f"{_DATE}|(?:after{_DATE})?(?:before{_DATE})?")


def _rows(path: Path, columns: int) -> Iterator[list[str]]:
    for number, line in read_lines(path, ReadOptions.encoding):
        if cells := line.split():
            if len(cells) != columns:
                raise InputError(path, number, f"expected {columns} columns, found {len(cells)}")
            yield cells


def read_timebank_dense(path: Path) -> dict[EventKey, str]:
    return {
        (document, source): _DENSE_STATUS[relation]
        for document, source, target, relation in _rows(path, 4)
        if target == "t0" and source.startswith("e") and relation in _DENSE_STATUS
    }


def read_event_times(path: Path, creation_dates: Mapping[str, str]) -> dict[EventKey, str]:
    return {
        (document, event): status
        for document, _, _, _, event, _, _, anchor in _rows(path, 8)
        if document in creation_dates and (status := anchor_status(anchor, creation_dates[document][:10]))
    }


def anchor_status(anchor: str, today: str) -> str | None:
    """The status of an event anchored to a day, or from `beginPoint=` to `endPoint=`."""
    begin, _, end = anchor.removeprefix("beginPoint=").partition("endPoint=")
    begins, ends = _side(begin, today), _side(end or begin, today)
    if ends == "before":
        return "PAST"
    if begins == "after":
        return "FUTURE"
    return "ONGOING" if begins in ("before", "on") and ends == "after" else None


def _side(point: str, today: str) -> str | None:
    match = _POINT.fullmatch(point)
    day, after, before = match.groups() if match else (None, None, None)
    if day:
        return "before" if day < today else "after" if day > today else "on"
    if before and before <= today:
        return "before"
    return "after" if after and after >= today else None
