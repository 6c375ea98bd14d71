"""Which documents and events are wanted, and a count of what that leaves out."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from ..document import STATUSES, Document, Event, parse_label
from ..errors import EvtempError, counted
from .dates import DATE_ORDERS, document_date, parse_date
from .keywords import keyword_list

Counts = Counter[str]


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Made by `of`, which checks them and gives each one spelling."""

    given_spans: bool = False
    keywords: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    include_negated: bool = False
    min_score: float = 0
    min_status_score: float = 0
    date_column: str | None = None
    date_order: str | None = None
    since: date | None = None

    @classmethod
    def of(
        cls,
        *,
        given_spans: bool = False,
        keywords: str | Iterable[str] | None = None,
        status: str | Iterable[str] | None = None,
        include_negated: bool = False,
        min_score: float | None = None,
        min_status_score: float | None = None,
        date_column: str | None = None,
        date_order: str | None = None,
        since: str | date | None = None,
    ) -> "Filters":
        if given_spans and keywords is not None:
            raise EvtempError("--keywords and --given-spans each choose the spans: give one of them")
        if date_order not in (None, *DATE_ORDERS):
            raise EvtempError(f"--date-order is one of {', '.join(DATE_ORDERS)}, not {date_order!r}")
        for name, score in (("--min-score", min_score), ("--min-status-score", min_status_score)):
            if not 0 <= (score or 0) <= 1:
                raise EvtempError(f"{name} is a probability, from 0 to 1, not {score}")
        return cls(
            given_spans=given_spans,
            keywords=() if keywords is None else keyword_list(keywords),
            status=() if status is None else _statuses(status),
            include_negated=include_negated,
            min_score=min_score or 0,
            min_status_score=min_status_score or 0,
            date_column=date_column or (None if since is None else "date"),
            date_order=date_order,
            since=None if since is None else _first_day(since, date_order),
        )

    @property
    def drop_events(self) -> bool:
        return bool(self.keywords or self.status or self.min_score or self.min_status_score)

    def check(self, outputs: Collection[str]) -> None:
        """Refuse a filter on an output that the model lacks."""
        if "status" not in outputs and (self.status or self.min_status_score):
            option = "--status" if self.status else "--min-status-score"
            raise EvtempError(f"{option} needs a model that gives status, and this one gives {', '.join(outputs)}")
        if "extent" not in outputs and self.given_spans and self.min_score:
            raise EvtempError("--min-score needs a model that scores given spans; this one has --min-status-score")

    def is_recent(self, document: Document, counts: Counts) -> bool:
        if self.date_column is None:
            return True
        day = document_date(document, self.date_column, self.date_order)
        if self.since is None or (day is not None and day >= self.since):
            return True
        counts["undated" if day is None else "too_old"] += 1
        return False

    def keep(self, events: list[Event], counts: Counts) -> list[Event]:
        if not self.drop_events:
            return events
        reasons = list(map(self._reason_to_drop, events))
        counts.update(filter(None, reasons))
        return [event for event, reason in zip(events, reasons, strict=True) if not reason]

    def _reason_to_drop(self, event: Event) -> str | None:
        if self.status and event.status not in self.status:
            return "other_status"
        if (event.score or 0) < self.min_score:
            return "low_score"
        if (event.status_score or 0) < self.min_status_score:
            return "low_status_score"
        return "negated" if self.status and event.negated and not self.include_negated else None

    def explain(self, counts: Counts) -> Iterator[str]:
        """A line for each filter that left something out."""
        for name, option, noun, why in (
            ("too_old", "--since", "document", f" dated before {self.since}"),
            ("undated", "--since", "document", " with no date"),
            ("no_keyword", "--keywords", "document", " with no keyword"),
            ("not_an_event", "--keywords", "keyword", " that named no event"),
            ("other_status", "--status", "event", f" other than {' or '.join(self.status)}"),
            ("negated", "--status", "negated event", ", which --include-negated keeps"),
            ("low_score", "--min-score", "event", ""),
            ("low_status_score", "--min-status-score", "event", ""),
        ):
            if counts[name]:
                yield f"{option} left out {counted(counts[name], noun)}{why}"


def _statuses(status: str | Iterable[str]) -> tuple[str, ...]:
    try:
        found = {
            parse_label(one, STATUSES, "status") for one in (status.split(",") if isinstance(status, str) else status)
        }
    except ValueError as error:
        raise EvtempError(str(error)) from None
    if not found - {None}:
        raise EvtempError(f"--status takes one or more of {', '.join(STATUSES)}")
    return tuple(known for known in STATUSES if known in found)


def _first_day(since: str | date, order: str | None) -> date:
    """A year or a month begins on its first day."""
    text = str(since).strip()
    if text.replace("-", "").isdecimal() and (len(text) == 4 or (len(text) == 7 and text[4] == "-")):
        since = f"{text}-01-01"[:10]
    try:
        day = parse_date(since, order)
    except ValueError as error:
        raise EvtempError(f"--since: {error}") from None
    if day is None:
        raise EvtempError("--since takes a date, such as 2026-03-31")
    return day
