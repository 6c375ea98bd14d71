"""A document as rows of a table: one for each event, with its sentence and the user's columns, but not the text."""

import re
from bisect import bisect_right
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
    fields: dict[str, Any]  # the id, and the user's columns
    events: list[tuple[list[Any], dict[str, Any]]]  # each one's cells for EVENT_COLUMNS, and its other fields


def rows_of(document: Document) -> Rows:
    fields: dict[str, Any] = {"id": document.id} | ({} if document.lang is None else {"lang": document.lang})
    fields |= {str(name): value for name, value in document.extra.items()}
    events = []
    for event, sentence in zip(document.events, sentences(document), strict=True):
        text = event.text or document.text[event.start : event.end]
        cells = [event.start, event.end, text, event.event_class, event.status, event.negated]
        others = {str(name): value for name, value in event.extra.items()}
        if event.parts:
            others["parts"] = [list(part) for part in event.parts]
        events.append(([*cells, event.score, event.status_score, sentence], others))
    return Rows(fields, events)


def sentences(document: Document) -> list[str]:
    """Each event's sentence, on one line. "…" marks where a very long one is cut."""
    if not document.events:
        return []
    text = document.text
    starts = sorted(start for start, _ in document.sentence_spans or ()) or _sentence_starts(text)
    bounds = [0, *starts[1:], len(text)]
    return [_sentence(text, event, bounds) for event in document.events]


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


def _sentence(text: str, event: Event, bounds: list[int]) -> str:
    start = bounds[bisect_right(bounds, event.start, hi=len(bounds) - 1) - 1]
    end = bounds[bisect_right(bounds, event.end - 1, hi=len(bounds) - 1)]
    before, after = (
        text[max(start, event.start - _CONTEXT) : event.start],
        text[event.end : min(end, event.end + _CONTEXT)],
    )
    if start < event.start - _CONTEXT:
        before = "… " + _SPACE.split(before, maxsplit=1)[-1]
    if end > event.end + _CONTEXT:
        after = after.rpartition(" ")[0] + " …"
    return " ".join(f"{before}{text[event.start : event.end]}{after}".split())
