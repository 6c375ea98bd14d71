"""Events as a table of one line each, with the words around them. Streams, so it suits any input."""

import re
import shutil
from collections.abc import Iterable
from typing import TextIO

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from ..document import Document, Event

_STATUS_STYLES = {"PAST": "blue", "ONGOING": "yellow", "FUTURE": "green"}
_HEADER = f"{'STATUS':<8} {'CLASS':<11} {'NEGATED':<8}"
# Control characters could drive the terminal, and direction marks could reorder the line.
_UNPRINTABLE = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def print_events(documents: Iterable[Document], stream: TextIO) -> None:
    console = Console(file=stream, soft_wrap=True)
    width = max(80, shutil.get_terminal_size().columns if stream.isatty() else 120) - len(_HEADER) - 1
    for number, document in enumerate(documents):
        table = Text("\n" if number else "")
        count = len(document.events)
        table.append(f"{printable(str(document.id))}: {count or 'no'} event{'' if count == 1 else 's'}", "bold")
        if count:
            table.append(f"\n{_HEADER} EVENT", "dim")
        for event in document.events:
            table.append(f"\n{event.status or '-':<8}", _STATUS_STYLES.get(event.status or ""))
            table.append(f" {event.event_class or '-':<11} {'yes' if event.negated else '':<8} ")
            before, mention, after = in_context(document.text, event, width)
            table.append(before).append(mention, "bold").append(after)
        console.print(table)


def in_context(text: str, event: Event, width: int) -> tuple[str, str, str]:
    """The bracketed event and its context, cut to `width` columns so that events line up."""
    room = width * 2 // 5
    before = printable(text[max(0, event.start - 4 * room) : event.start]).lstrip()
    if cell_len(before) > room:
        before = "…" + set_cell_size(before[::-1], room - 1)[::-1]
    mention = f"[{printable(text[event.start : event.end])}]"
    rest = max(1, width - room - cell_len(mention))
    after = printable(text[event.end : event.end + 4 * rest]).rstrip()
    if cell_len(after) > rest:
        after = set_cell_size(after, rest - 1).rstrip() + "…"
    return " " * (room - cell_len(before)) + before, mention, after
