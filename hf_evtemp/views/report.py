"""One self-contained HTML page of highlighted articles, with counts, a timeline and filters."""

import base64
import hashlib
import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import TextIO

import jinja2
from markupsafe import Markup

from ..document import EVENT_CLASSES, STATUSES, Document
from ..errors import EvtempError, counted
from ..formats.fields import date_candidates
from ..models.windows import sentence_bounds
from ..models.words import split_words
from ..tagging.dates import document_date
from .markup import asset, escape, marked_text
from .pieces import Piece, cut_at_events

logger = logging.getLogger(__name__)

# A browser holds the whole page in memory.
MAX_EVENTS = 100_000
MAX_CHARACTERS = 30_000_000

_TITLE_COLUMNS = ("title", "headline", "titolo", "título", "titulo", "titular")


@dataclass(frozen=True, slots=True)
class _Article:
    title: str
    columns: list[tuple[str, str]]
    lang: str | None
    text: Markup


class _Calendar:
    """The articles' dates. A column that the user did not name may hold anything, so it is used whole or not at all."""

    def __init__(self, column: str | None, order: str | None) -> None:
        self._column, self._order = column, order
        self.dates: list[date | None] = []
        self.readable = True

    def add(self, document: Document) -> None:
        column = self._column or ("date" if self.readable and date_candidates(document.extra) else None)
        try:
            self.dates.append(document_date(document, column, self._order) if column else None)
        except EvtempError as error:
            if self._column:
                raise
            logger.warning("the report has no timeline: %s", error)
            self.dates.append(None)
            self.readable = False


def write_report(
    documents: Iterable[Document],
    stream: TextIO,
    *,
    date_column: str | None = None,
    date_order: str | None = None,
    include_negated: bool = False,
) -> None:
    """Nothing is written until all is read. Documents with no events are counted, and not shown.

    The timeline follows `date_column`, or else the obvious column of dates.
    """
    articles: list[_Article] = []
    labels: Counter[tuple[str | None, str | None, bool]] = Counter()
    calendar = _Calendar(date_column, date_order)
    eventless = characters = 0
    for document in documents:
        if not document.events:
            eventless += 1
            continue
        title, columns = _title_and_columns(document)
        labels.update((event.status, event.event_class, bool(event.negated)) for event in document.events)
        characters += len(document.text) + len(title) + sum(len(name) + len(value) for name, value in columns)
        _refuse_too_much(labels.total(), characters)
        articles.append(_Article(title, columns, document.lang, Markup("".join(_sentences(document)))))
        calendar.add(document)

    included = Counter({key: count for key, count in labels.items() if include_negated or not key[2]})
    environment = jinja2.Environment(finalize=_as_text, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(asset("report.html")).generate(
        articles=list(zip(articles, calendar.dates, strict=True)),
        dated=calendar.readable and any(calendar.dates),
        facets={"status": _facet(STATUSES, 0, labels, included), "class": _facet(EVENT_CLASSES, 1, labels, included)},
        events=included.total(),
        negated=sum(count for key, count in labels.items() if key[2]),
        include_negated=include_negated,
        eventless=eventless,
        counted=counted,
        style=Markup(asset("marks.css") + asset("report.css")),
        head_script=Markup('document.documentElement.classList.add("js");'),
        script=Markup(asset("timeline.js") + asset("report.js")),
        digest=lambda script: base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    stream.writelines(page)


def _as_text(value: object) -> str:
    """Every value in the template passes through here."""
    return value if isinstance(value, Markup) else escape(value)


def _refuse_too_much(events: int, characters: int) -> None:
    if events > MAX_EVENTS or characters > MAX_CHARACTERS:
        raise EvtempError(
            f"a report holds at most {MAX_EVENTS:,} events and {MAX_CHARACTERS:,} characters: "
            "narrow it with --keywords, --status or --since, or write CSV, Parquet or JSONL"
        )


def _facet(order: Iterable[str], field: int, labels: Counter, included: Counter) -> dict[str, int]:
    """The count for each label that occurs. "" is the unknown one."""
    present = {key[field] or "" for key in labels}
    names = [name for name in order if name in present] + sorted(present.difference(order))
    return {name: sum(count for key, count in included.items() if (key[field] or "") == name) for name in names}


def _title_and_columns(document: Document) -> tuple[str, list[tuple[str, str]]]:
    columns = {str(name): text for name, value in document.extra.items() if (text := _cell_text(value)).strip()}
    if name := next((name for name in columns if name.strip().lower() in _TITLE_COLUMNS), None):
        return columns.pop(name), [("id", str(document.id)), *columns.items()]
    return str(document.id), list(columns.items())


def _cell_text(value: object) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _sentences(document: Document) -> Iterator[str]:
    """A span for each sentence with events, and one for each stretch between, so that the page can fold them."""
    text, words = document.text, split_words(document.text)
    cuts = [int(words.starts[first]) for first, _ in reversed(sentence_bounds(text, words)[1:])]
    held: list[Piece] = []
    for piece in cut_at_events(document):
        inside = []
        while cuts and cuts[-1] <= piece.end - bool(piece.event):
            inside.append(cuts.pop())
        if piece.event or not inside:
            held.append(piece)
            continue
        yield f"<span>{marked_text(text, [*held, Piece(piece.start, inside[0])])}</span>"
        if len(inside) > 1:
            yield f"<span>{escape(text[inside[0] : inside[-1]])}</span>"
        held = [Piece(inside[-1], piece.end)]
    yield f"<span>{marked_text(text, held)}</span>"
