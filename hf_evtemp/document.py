"""The one record for gold data and predictions."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any
from uuid import UUID

if TYPE_CHECKING:
    import pandas

EVENT_CLASSES = ("OCCURRENCE", "STATE", "I_STATE", "I_ACTION", "REPORTING", "ASPECTUAL", "PERCEPTION")
STATUSES = ("PAST", "ONGOING", "FUTURE")

Span = tuple[int, int]

_EVENT_KEYS = {name: name for name in ("start", "end", "text", "class", "status", "negated")} | {"event_class": "class"}
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def parse_label(value: object, labels: Sequence[str], name: str) -> str | None:
    """The label that `value` spells, in any letter case and with any separator. Blank is unknown."""
    letters = "" if value is None else "".join(filter(str.isalnum, str(value))).upper()
    if not letters:
        return None
    for label in labels:
        if label.replace("_", "") == letters:
            return label
    raise ValueError(f"unknown {name} {value!r}; expected one of {', '.join(labels)}")


def plain(value: Any) -> Any:
    """A cell of a workbook or of Parquet as JSON can hold it, with every digit."""
    if isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, date | time):
        return value.isoformat() if value == value else None  # pandas' NaT
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, timedelta | UUID):
        return str(value)
    return None if isinstance(value, float) and value != value else value


def _parse_flag(value: object, name: str) -> bool | None:
    if value is None or value == "":
        return None
    if (flag := _BOOLEANS.get(str(value).strip().lower())) is None:
        raise ValueError(f"'{name}' must be true, false or null, not {value!r}")
    return flag


def _parse_span(start: object, end: object, text: str) -> Span:
    # Data frames write whole numbers as 3.0, and spreadsheets as "3".
    offsets = [str(offset).removesuffix(".0") for offset in (start, end)]
    if not all(offset.removeprefix("-").isdecimal() for offset in offsets):
        raise ValueError(f"a span needs a whole-number start and end, not {start!r} and {end!r}")
    first, last = map(int, offsets)
    if first < 0 or last > len(text):
        raise ValueError(f"span {first}-{last} is outside its text of {len(text)} characters")
    if first >= last:
        raise ValueError(f"span {first}-{last} is empty: the end is exclusive and comes after the start")
    return first, last


def _parse_spans(spans: object, text: str, name: str) -> list[Span] | None:
    if spans is None:
        return None
    if not isinstance(spans, list) or not all(isinstance(s, list | tuple) and len(s) == 2 for s in spans):
        raise ValueError(f"'{name}' must be a list of [start, end] pairs")
    return [_parse_span(start, end, text) for start, end in spans]


@dataclass(slots=True)
class Event:
    """A mention of an event. Offsets are code points, end exclusive; a label of None is unknown."""

    start: int
    end: int
    text: str = ""
    event_class: str | None = None
    status: str | None = None
    negated: bool | None = None
    score: float | None = None
    status_score: float | None = None
    parts: list[Span] | None = None  # the pieces of a discontinuous event, within start and end
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def spans(self) -> list[Span]:
        return self.parts or [(self.start, self.end)]

    def check(self, text: str) -> None:
        """Raise ValueError unless the offsets point at this event in `text`."""
        _parse_span(self.start, self.end, text)
        found = text[self.start : self.end]
        if not found.strip():
            raise ValueError(f"span {self.start}-{self.end} holds only white space")
        if self.text and self.text != found:
            raise ValueError(f"span {self.start}-{self.end} holds {found!r}, not its text {self.text!r}")
        if any(start < self.start or end > self.end for start, end in self.spans):
            raise ValueError(f"the parts of span {self.start}-{self.end} lie outside it")

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "start": self.start,
            "end": self.end,
            "text": self.text,
            "class": self.event_class,
            "status": self.status,
            "negated": self.negated,
        }
        if self.score is not None:
            record["score"] = self.score
        if self.status_score is not None:
            record["status_score"] = self.status_score
        if self.parts:
            record["parts"] = [list(part) for part in self.parts]
        return record | plain(self.extra) if self.extra else record

    @classmethod
    def from_dict(cls, record: Mapping[str, Any], text: str) -> "Event":
        if not isinstance(record, Mapping):
            raise ValueError(f"an event must be an object with 'start' and 'end', not {record!r}")
        extra = dict(record)
        for key in record:
            if (name := _EVENT_KEYS.get(str(key).lower())) and name not in extra:
                extra[name] = extra.pop(key)
        start, end = _parse_span(extra.pop("start", None), extra.pop("end", None), text)
        event = cls(
            start,
            end,
            extra.pop("text", None) or text[start:end],
            parse_label(extra.pop("class", None), EVENT_CLASSES, "class"),
            parse_label(extra.pop("status", None), STATUSES, "status"),
            _parse_flag(extra.pop("negated", None), "negated"),
            extra.pop("score", None),
            extra.pop("status_score", None),
            _parse_spans(extra.pop("parts", None), text, "parts"),
            extra,
        )
        event.check(text)
        return event


@dataclass(slots=True)
class Document:
    """A text and its events. Where `exhaustive` is false, unmarked words are unknown, not negatives."""

    id: str | int
    text: str
    events: list[Event] = field(default_factory=list)
    lang: str | None = None
    exhaustive: bool = True
    token_spans: list[Span] | None = None
    sentence_spans: list[Span] | None = None
    extra: dict[str, Any] = field(default_factory=dict)  # the user's other columns
    origin: str | None = field(default=None, compare=False, repr=False)  # "file:line", for messages
    unread: set[str] = field(default_factory=set, compare=False, repr=False)  # its file's other annotation
    column_types: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)  # Arrow's, from Parquet

    @property
    def place(self) -> str:
        return self.origin or f"document {self.id}"

    def to_dict(self) -> dict[str, Any]:
        """The JSON record: plain strings, numbers and lists."""
        record: dict[str, Any] = {"id": plain(self.id), "text": self.text}
        if self.lang is not None:
            record["lang"] = self.lang
        record |= plain(self.extra)
        record["events"] = [event.to_dict() for event in self.events]
        if not self.exhaustive:
            record["exhaustive"] = False
        for name, spans in (("token_spans", self.token_spans), ("sentence_spans", self.sentence_spans)):
            if spans is not None:
                record[name] = [list(span) for span in spans]
        return record

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each event. `hf_evtemp.to_frame` takes many documents."""
        from hf_evtemp.formats import to_frame  # here, so that this file also works alone, in the metric

        return to_frame([self])

    def _repr_html_(self) -> str:
        from hf_evtemp.views.markup import document_html

        return document_html(self)

    @classmethod
    def from_dict(cls, record: Mapping[str, Any], *, default_id: str | int = 0) -> "Document":
        """Read a JSON record. Raises ValueError on a bad span or label."""
        extra = dict(record)
        if "text" not in extra:
            raise ValueError(f"no 'text' field among {', '.join(map(repr, record)) or 'its fields'}")
        identifier, text, lang, events = (extra.pop(name, None) for name in ("id", "text", "lang", "events"))
        for name, value in (("text", text), ("lang", lang)):
            if not isinstance(value, str | None):
                raise ValueError(f"'{name}' must be a string or null, not {type(value).__name__}")
        if not isinstance(events, list | None):
            raise ValueError("'events' must be a list of spans")
        text = text or ""
        exhaustive = _parse_flag(extra.pop("exhaustive", None), "exhaustive")
        return cls(
            default_id if identifier is None else identifier,
            text,
            [Event.from_dict(event, text) for event in events or ()],
            lang or None,
            events is not None if exhaustive is None else exhaustive,
            _parse_spans(extra.pop("token_spans", None), text, "token_spans"),
            _parse_spans(extra.pop("sentence_spans", None), text, "sentence_spans"),
            extra,
        )
