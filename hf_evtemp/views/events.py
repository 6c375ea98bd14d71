"""For a terminal: the text with its events marked, and a table of them. Streams, so it suits any input."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from typing import TextIO

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from ..document import Document, Event
from ..errors import counted
from .pieces import cut_at_events

_STATUS_STYLES = {"PAST": "blue", "ONGOING": "yellow", "FUTURE": "green"}
_HEADER = f"{'STATUS':<8} {'CLASS':<11} {'NEGATED':<8}"
# Control characters could drive the terminal, and direction marks could reorder the line.
_UNPRINTABLE = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*+\n\s*+")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def print_events(documents: Iterable[Document], stream: TextIO, *, with_text: bool = False) -> None:
    # Under NO_COLOR rich would still send the codes for bold and dim.
    console = Console(file=stream, soft_wrap=True, color_system=None if os.environ.get("NO_COLOR") else "auto")
    width = max(80, shutil.get_terminal_size().columns if stream.isatty() else 120) - len(_HEADER) - 1
    for number, document in enumerate(documents):
        count = len(document.events)
        heading = f"{printable(str(document.id))}: {counted(count, 'event') if count else 'no events'}"
        console.print(Text("\n" if number else "").append(heading, "bold"))
        if count and with_text:
            for paragraph in _marked_paragraphs(document):
                paragraph.rstrip()
                console.print(paragraph, soft_wrap=False, end="\n\n")
        if count:
            console.print(_table(document, width))


def _marked_paragraphs(document: Document) -> Iterator[Text]:
    """Each event is spelled as "[strike:FUTURE]", so the colour only repeats it."""
    paragraph = Text()
    for start, end, event, last in cut_at_events(document):
        text = document.text[start:end]
        if event is not None:
            labels = (event.status or event.event_class, event.negated and "negated") if last else ()
            words = printable(text or document.text[event.start : event.end])
            marked = ":".join([words, *(label for label in labels if label)])
            paragraph.append(f"[{marked}]", f"bold {_STATUS_STYLES.get(event.status or '', '')}")
            continue
        for number, part in enumerate(_PARAGRAPH_BREAK.split(text)):
            if number and paragraph:
                yield paragraph
                paragraph = Text()
            paragraph.append(printable(part) if paragraph else printable(part).lstrip())
    if paragraph:
        yield paragraph


def _table(document: Document, width: int) -> Text:
    table = Text().append(f"{_HEADER} EVENT", "dim")
    for event in document.events:
        table.append(f"\n{event.status or '-':<8}", _STATUS_STYLES.get(event.status or ""))
        table.append(f" {event.event_class or '-':<11} {'yes' if event.negated else '':<8} ")
        before, mention, after = in_context(document.text, event, width)
        table.append(before).append(mention, "bold").append(after)
    return table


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
