"""Highlighted text as HTML, shared by the report, notebooks and the demo."""

import html
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from ..document import STATUSES, Document, Event
from ..errors import counted
from .pieces import Piece, cut_at_events, event_words

if TYPE_CHECKING:
    from ..tagging.explanation import Explanation

NOTEBOOK_CHARACTERS = 20_000  # a notebook keeps its outputs in its file

# HTML cannot hold control characters or half an emoji.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def escape(value: object) -> str:
    """Safe as an element's text and as a quoted attribute."""
    return _UNWRITABLE.sub("\ufffd", html.escape(str(value)))


@cache
def asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def marked_text(text: str, pieces: Iterable[Piece]) -> str:
    return "".join(
        escape(text[piece.start : piece.end]) if piece.event is None else _mark(text, piece, piece.event)
        for piece in pieces
    )


def describe(event: Event) -> str:
    """Such as "FUTURE (0.97), OCCURRENCE, negated"."""
    score = f" ({event.status_score:.2f})" if isinstance(event.status_score, float) else ""
    labels = (event.status and event.status + score, event.event_class, event.negated and "negated")
    return ", ".join(label for label in labels if label) or "event"


def _mark(text: str, piece: Piece, event: Event) -> str:
    shown, words = text[piece.start : piece.end], event_words(text, event)
    attributes = {"title": describe(event), "data-status": event.status, "data-class": event.event_class}
    attributes["data-words"] = words if words != shown else None
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)
    flags = " data-negated" * bool(event.negated) + " data-part" * (not piece.last)
    return f"<mark{written}{flags}>{escape(shown)}</mark>"


def document_html(document: Document, *, characters: int = NOTEBOOK_CHARACTERS) -> str:
    """The text with its events marked, a key, and a table of the events that unfolds."""
    note = ""
    if len(document.text) > characters:
        events = [event for event in document.events if event.end <= characters]
        note = (
            f'<p class="note">These are the first {characters:,} of {len(document.text):,} characters, and '
            f"{len(events):,} of {counted(len(document.events), 'event')}. An HTML report shows them all.</p>"
        )
        document = replace(document, text=document.text[:characters], events=events)
    text = marked_text(document.text, cut_at_events(document))
    return _fragment(f'<div class="text" dir="auto">{text}</div>{note}{_event_table(document)}')


def explanation_html(explanation: "Explanation") -> str:
    """The words that the model read, shaded by their weight; the probabilities; and the weightiest words."""
    shares, (measure, values) = explanation.shares, explanation.measure()
    words = " ".join(
        f'<span class="weight" style="--share:{max(share, 0):.2f}">'
        f"{f'<b>[{escape(word)}]</b>' if index in explanation.mention else escape(word)}</span>"
        for index, (word, share) in enumerate(zip(explanation.words, shares, strict=True))
    )
    statuses = [(escape(status), f"{p:.3f}", _bar(p)) for status, p in explanation.probabilities.items()]
    weights = [
        (escape(explanation.words[index]), f"{values[index]:.3f}", _bar(shares[index]))
        for index in explanation.weightiest
    ]
    tables = _table(("Status", "Probability", ""), statuses) + _table(("Word", measure, ""), weights)
    return _fragment(f'<div class="text" dir="auto">{words}</div><div class="tables">{tables}</div>')


def _event_table(document: Document) -> str:
    if not document.events:
        return '<p class="note">No events.</p>'
    key = " ".join(f'<span class="key" data-status="{status}">{status.lower()}</span>' for status in STATUSES)
    rows = [
        [escape(cell or "") for cell in (event_words(document.text, e), e.status, e.event_class, e.negated and "yes")]
        for e in document.events
    ]
    return (
        f'<p class="note">{key} <span class="key" data-negated>negated</span></p>'
        f"<details><summary>{counted(len(rows), 'event')}</summary>"
        f"{_table(('Event', 'Status', 'Class', 'Negated'), rows)}</details>"
    )


def _bar(share: float) -> str:
    return f'<span class="bar" style="--share:{max(share, 0):.3f}"></span>'


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _fragment(content: str) -> str:
    # The "ignore" classes keep Jupyter from typesetting "$5 or $6" as a formula.
    style = asset("marks.css") + asset("fragment.css")
    return f'<div class="evtemp tex2jax_ignore mathjax_ignore"><style>{style}</style>{content}</div>'
