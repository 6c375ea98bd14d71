"""A document as rows of a table: one for each event, with its sentence and the user's columns, but not the text."""

import re
from bisect import bisect_right
from functools import cache
from typing import Any, NamedTuple

from ..document import Document, Event
from ..models.windows import sentence_bounds
from ..models.words import split_words

EVENT_COLUMNS = ("start", "end", "text", "class", "status", "negated", "score", "status_score", "sentence")

# Characters of its sentence on each side of an event. Without a bound, an endless sentence's rows grow with the square.
_CONTEXT = 600
_SPACE = re.compile(r"\s+")
_OPENING_QUOTES = "\"'`“‘«„"


class Rows(NamedTuple):
    """The document's own cells are held once, and whoever writes the table repeats them."""

    fields: dict[str, Any]  # the id, and the user's columns
    events: list[Any]  # each one's cells for EVENT_COLUMNS
    event_fields: list[dict[str, Any]]  # each one's other fields


def fields_of(document: Document) -> dict[str, Any]:
    lang = {} if document.lang is None else {"lang": document.lang}
    # A data frame's missing date passes for a datetime.
    users = {str(name): None if type(value).__name__ == "NaTType" else value for name, value in document.extra.items()}
    return {"id": document.id} | lang | users


def event_fields_of(event: Event) -> dict[str, Any]:
    parts = {"parts": [list(part) for part in event.parts]} if event.parts else {}
    return {str(name): value for name, value in event.extra.items()} | parts


def rows_of(document: Document) -> Rows:
    text = document.text
    events = [
        (e.start, e.end, text[e.start : e.end], e.event_class, e.status, e.negated, e.score, e.status_score, sentence)
        for e, sentence in zip(document.events, sentences(document), strict=True)
    ]
    return Rows(fields_of(document), events, list(map(event_fields_of, document.events)))


def sentences(document: Document) -> list[str]:
    """Each event's sentence, on one line. "…" marks where a very long one is cut."""
    if not document.events:
        return []
    text = document.text
    starts = sorted(start for start, _ in document.sentence_spans or ()) or _sentence_starts(text)
    bounds = [0, *starts[1:], len(text)]
    one_line = cache(lambda start, end: " ".join(text[start:end].split()))  # a sentence's events share its string
    found = []
    for event in document.events:
        start = bounds[bisect_right(bounds, event.start, hi=len(bounds) - 1) - 1]
        end = bounds[bisect_right(bounds, event.end - 1, hi=len(bounds) - 1)]
        whole = event.start - start <= _CONTEXT and end - event.end <= _CONTEXT
        found.append(one_line(start, end) if whole else _around(text, event, start, end))
    return found


def _sentence_starts(text: str) -> list[int]:
    words = split_words(text)
    starts = []
    for first, _ in sentence_bounds(text, words):
        # The windows count every quotation mark after a full stop as closing; one that touches the next word opens.
        while (
            first > 1 and words.forms[first - 1][0] in _OPENING_QUOTES and words.ends[first - 1] == words.starts[first]
        ):
            first -= 1
        starts.append(int(words.starts[first]))
    return starts


def _around(text: str, event: Event, start: int, end: int) -> str:
    before, after = (
        text[max(start, event.start - _CONTEXT) : event.start],
        text[event.end : min(end, event.end + _CONTEXT)],
    )
    if start < event.start - _CONTEXT:
        before = "… " + _SPACE.split(before, maxsplit=1)[-1]
    if end > event.end + _CONTEXT:
        after = after.rpartition(" ")[0] + " …"
    return " ".join(f"{before}{text[event.start : event.end]}{after}".split())
