"""A document's text cut at its events, for every view that highlights them."""

from collections.abc import Iterator
from typing import NamedTuple

from ..document import Document, Event


class Piece(NamedTuple):
    start: int
    end: int
    event: Event | None = None
    last: bool = True  # of its event's pieces


def cut_at_events(document: Document) -> Iterator[Piece]:
    """Pieces that follow each other and make up the whole text. Each event has exactly one last piece.

    Where events overlap, the earlier or longer one keeps the shared text, so a piece may be empty.
    """
    spans = [
        Piece(start, end, event, number == len(event.spans))
        for event in document.events
        for number, (start, end) in enumerate(sorted(event.spans), 1)
    ]
    reached = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start > reached:
            yield Piece(reached, span.start)
        start, reached = max(span.start, reached), max(span.end, reached)
        yield Piece(start, reached, span.event, span.last)
    if reached < len(document.text):
        yield Piece(reached, len(document.text))


def event_words(text: str, event: Event) -> str:
    return " ".join(word for start, end in event.spans for word in text[start:end].split())
