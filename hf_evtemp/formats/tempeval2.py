"""TempEval-2 tables (Verhagen et al. 2010), read as ordinary text."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..document import EVENT_CLASSES, Document, Event, Span, parse_label
from ..errors import InputError
from .attributes import parse_polarity, parse_pos
from .detokenize import event_on_tokens, lay_out
from .source import ReadOptions, located, read_text
from .tempeval2_spelling import restore_spelling

TOKEN_TABLE = "base-segmentation.tab"

_LANGUAGES = {"italian": "it", "espanol": "es", "spanish": "es", "english": "en", "french": "fr"}
_STATUS_OF_RELATION = {"before": "PAST", "overlap": "ONGOING", "after": "FUTURE"}
_RELATIONS = (*_STATUS_OF_RELATION, "vague", "before-or-overlap", "overlap-or-after", "none", "unknown")

_TokenKey = tuple[str, str, str]  # document, sentence, token
_EventKey = tuple[str, str]  # document, event


def read(folder: Path, options: ReadOptions) -> Iterator[Document]:
    documents, spans = _read_tokens(folder, options)
    events = _read_extents(folder, options, documents, spans)

    path = folder / "event-attributes.tab"
    for number, (name, _, _, _, event_id, _, attribute, *value) in _rows(path, options, 8, least=7):
        with located(path, number):
            event = _find(events, name, event_id)
            if attribute.lower() == "class":
                event.event_class = parse_label("".join(value), EVENT_CLASSES, "class") or event.event_class
            elif attribute.lower() == "polarity" and value:
                event.negated = parse_polarity(value[0])

    path = folder / "tlinks-dct-events.tab"
    for number, (name, event_id, _, relation) in _rows(path, options, 4):
        with located(path, number):
            if relation.lower() not in _RELATIONS:
                raise ValueError(f"unknown relation {relation!r}; expected one of {', '.join(_RELATIONS)}")
            _find(events, name, event_id).status = _STATUS_OF_RELATION.get(relation.lower())

    by_start = {(name, event.start): event for (name, _), event in events.items()}
    for _, (name, sentence, position, category) in _rows(folder / "lex-categories.tab", options, 4):
        if (span := spans.get((name, sentence, position))) and (name, span[0]) in by_start:
            by_start[name, span[0]].extra["pos"] = parse_pos(category)
    yield from documents.values()


def _rows(path: Path, options: ReadOptions, columns: int, least: int = 0) -> Iterator[tuple[int, list[str]]]:
    """A table's rows, or none where it is absent. Some rows have spaces where a tab belongs."""
    lines = io.StringIO(read_text(path, options.encoding) if path.exists() else "", newline="")
    for number, line in enumerate(lines, 1):
        cells = line.strip().split(None, columns - 1)
        if 0 < len(cells) < (least or columns):
            raise InputError(path, number, f"expected {columns} columns, found {len(cells)}")
        if cells:
            yield number, cells


def _read_tokens(folder: Path, options: ReadOptions) -> tuple[dict[str, Document], dict[_TokenKey, Span]]:
    nearby = [part.lower() for part in folder.resolve().parts[-2:]]
    lang = next((_LANGUAGES[part] for part in nearby if part in _LANGUAGES), None)
    tokens: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for _, (name, sentence, position, token) in _rows(folder / TOKEN_TABLE, options, 4):
        tokens[name][sentence][position] = restore_spelling(token, lang)

    documents: dict[str, Document] = {}
    spans: dict[_TokenKey, Span] = {}
    for name, sentences in tokens.items():
        document, token_spans = lay_out(name, [list(sentence.values()) for sentence in sentences.values()])
        document.lang, document.origin = lang, f"{folder} ({name})"
        document.exhaustive = (folder / "event-extents.tab").exists()
        # A phrase that was one token, "per-cento", is words again.
        document.token_spans = [
            (start + word.start(), start + word.end())
            for start, end in document.token_spans or ()
            for word in re.finditer(r"\S+", document.text[start:end])
        ]
        document.unread.add("time expressions, links other than status, and event attributes such as tense")
        documents[name] = document
        keys = [(name, number, position) for number, sentence in sentences.items() for position in sentence]
        spans |= {key: span for key, span in zip(keys, token_spans, strict=True) if span}
    return documents, spans


def _read_extents(
    folder: Path, options: ReadOptions, documents: dict[str, Document], spans: dict[_TokenKey, Span]
) -> dict[_EventKey, Event]:
    path = folder / "event-extents.tab"
    tokens: dict[_EventKey, list[Span]] = defaultdict(list)
    for number, (name, sentence, position, _, event_id, _) in _rows(path, options, 6):
        if (name, sentence, position) not in spans:
            raise InputError(path, number, f"{name} has no token {position} in sentence {sentence}")
        tokens[name, event_id].append(spans[name, sentence, position])

    events = {}
    for (name, event_id), event_tokens in sorted(tokens.items(), key=lambda item: min(item[1])):
        event = events[name, event_id] = event_on_tokens(documents[name].text, event_tokens)
        event.extra["id"] = event_id
        documents[name].events.append(event)
    return events


def _find(events: dict[_EventKey, Event], name: str, event_id: str) -> Event:
    if (name, event_id) not in events:
        raise ValueError(f"event {event_id} of {name} is not in event-extents.tab")
    return events[name, event_id]
