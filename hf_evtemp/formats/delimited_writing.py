"""Write a table of events as CSV or TSV, in which no cell is ever a formula."""

import logging
import re
from collections.abc import Iterable
from typing import Any, NamedTuple, TextIO

from .columns import Columns, as_text
from .event_rows import Rows

logger = logging.getLogger(__name__)

# A spreadsheet computes what opens with one of these signs, unless it is a number, such as -5 or +1,5%, or a dash.
_FORMULA = re.compile(r"\s*+(?![-+]?[\d.,]*+(?:[eE][-+]?\d+)?%?\Z|-+\Z)[-=+@＝＋－＠]")


class Rendered(NamedTuple):
    """`Rows` with every cell as it will stand in the file, so that little is left for the one process that writes."""

    fields: dict[str, str]
    events: list[str]
    event_fields: list[dict[str, str]]
    guarded: int


class _Cells:
    def __init__(self, separator: str) -> None:
        self.separator, self.guarded = separator, 0
        self.needs_quotes = re.compile(f'[{separator}"\\r\\n]').search

    def one(self, value: Any) -> str:
        if type(value) is int:
            return str(value)
        text = value if type(value) is str else as_text(value)
        if _FORMULA.match(text):
            text = f"'{text}"
            self.guarded += 1
        return '"' + text.replace('"', '""') + '"' if self.needs_quotes(text) else text

    def row(self, values: Iterable[Any]) -> str:
        return self.separator.join(map(self.one, values))

    def named(self, fields: dict[str, Any]) -> dict[str, str]:
        return {name: self.one(value) for name, value in fields.items()}


def render(rows: Rows, separator: str) -> Rendered:
    cells = _Cells(separator)
    events, event_fields = list(map(cells.row, rows.events)), list(map(cells.named, rows.event_fields))
    return Rendered(cells.named(rows.fields), events, event_fields, cells.guarded)


def write(documents: Iterable[Rendered], columns: Columns, stream: TextIO, separator: str) -> None:
    header = _Cells(separator)
    stream.write(header.row(columns.names()) + "\r\n")
    guarded, users = header.guarded, list(columns.of_documents)[1:]

    def further(fields: dict[str, str], names: Iterable[str]) -> str:
        return "".join([separator + fields.get(name, "") for name in names])

    for fields, events, event_fields, count in documents:
        guarded += count
        if columns.of_events:
            events = [cells + further(own, columns.of_events) for cells, own in zip(events, event_fields, strict=True)]
        start, end = fields["id"] + separator, further(fields, users) + "\r\n"
        stream.writelines(f"{start}{cells}{end}" for cells in events)
    if guarded:
        logger.warning("put ' before %d value(s) that a spreadsheet would run as a formula; .xlsx needs none", guarded)
