"""Documents as rows, in each view that a config can have."""

import logging
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from datasets import ClassLabel, List, Value

from ..document import EVENT_CLASSES, STATUSES, Document, Event
from ..formats import conll
from ..formats.dataset import SOURCE_CORPUS
from ..formats.tokens import Tokens
from ..scoring.bio import TAGS
from ..syntax import Parser, dependency_chain, word_window
from ..syntax.contexts import read_context

logger = logging.getLogger(__name__)

Row = dict[str, Any]

_STRING, _OFFSET = Value("string"), Value("int32")
_SPANS = List(List(_OFFSET))
_STATUS = ClassLabel(names=list(STATUSES))
_EVENT = {"start": _OFFSET, "end": _OFFSET, "text": _STRING, "class": ClassLabel(names=list(EVENT_CLASSES))}
_EVENT |= {"status": _STATUS, "negated": Value("bool"), "parts": _SPANS}
_PART = {"id": _STRING, "source_doc": _STRING, "lang": _STRING}
_MENTION = _PART | {"text": _STRING, "start": _OFFSET, "end": _OFFSET, "label": _STATUS}
_CONTEXT = {"words": List(_STRING), "target": _OFFSET, "heads": List(_OFFSET)}
_CONTEXT |= {"relations": List(_STRING), "upos": List(_STRING)}

PARSED_VIEWS: dict[str, Callable[..., Iterable[int]]] = {
    "chains": dependency_chain,
    "windows": word_window,
    "trees": lambda sentence, target: range(len(sentence)),
}
# Beside these, a row has its document's other fields.
FEATURES: dict[str, dict[str, Any]] = {
    "documents": {"id": _STRING, "text": _STRING, "lang": _STRING, "events": List(_EVENT), "exhaustive": Value("bool")}
    | {"token_spans": _SPANS, "sentence_spans": _SPANS},
    "bio": _PART | {"tokens": List(_STRING), "tags": List(ClassLabel(names=list(TAGS)))},
    "mentions": _MENTION,
    **dict.fromkeys(PARSED_VIEWS, _MENTION | _CONTEXT),
}


def document_rows(documents: Sequence[Document]) -> Iterator[Row]:
    return (document.to_dict() | {"exhaustive": document.exhaustive} for document in documents)


def bio_rows(documents: Sequence[Document]) -> Iterator[Row]:
    """The sentences that CoNLL would hold. Where a document leaves events unmarked, O is unknown."""
    lost: Counter[str] = Counter()
    for document in documents:
        lines = conll.dumps(document, lost).rstrip("\n").partition("\n")[2]
        for number, sentence in enumerate(filter(None, lines.split("\n\n"))):
            cells = [line.split("\t") for line in sentence.strip("\n").split("\n")]
            tags = [None if row[-1] == "O" and not document.exhaustive else row[-1] for row in cells]
            yield _part_of(document, number) | {"tokens": [row[0] for row in cells], "tags": tags}
    if counted := [
        f"{what} ({count})" for what, count in sorted(lost.items()) if "event" in what and "field" not in what
    ]:
        logger.warning("BIO tags cannot hold %s; the config 'documents' keeps them", ", ".join(counted))


def mention_rows(documents: Sequence[Document]) -> Iterator[Row]:
    """Each event that has a status, in its sentence."""
    for document in documents:
        if events := _with_status(document):
            tokens = Tokens(document, Counter())
            sentences = [(tokens.spans[s.start][0], tokens.spans[s.stop - 1][1]) for s in tokens.sentences]
            for number, event in enumerate(events):
                index = bisect_right(sentences, event.start, key=lambda span: span[0]) - 1
                yield _mention(document, number, event, *(sentences[index] if index >= 0 else event.spans[0]))


def parsed_rows(documents: Sequence[Document], view: str, parser: Parser) -> Iterator[Row]:
    """Each event that has a status, with the words that a model of Dai et al. reads for it."""
    events = [_with_status(document) for document in documents]
    parsed = parser.parse([d.text for d in documents], [[(e.start, e.end) for e in own] for own in events])
    for document, own, mentions in zip(documents, events, parsed, strict=True):
        for number, (event, mention) in enumerate(zip(own, mentions, strict=True)):
            spans = mention.sentence.spans
            context = read_context(mention, list(PARSED_VIEWS[view](*mention)))
            row = _mention(document, number, event, spans[0][0], spans[-1][1])
            yield row | dict(zip(_CONTEXT, context, strict=True))


def _with_status(document: Document) -> list[Event]:
    return [event for event in document.events if event.status]


def _part_of(document: Document, number: int) -> Row:
    article = str(document.extra.get("source_doc") or document.id)
    corpus = document.extra.get(SOURCE_CORPUS)
    return {"id": f"{document.id}#{number}", "source_doc": article, "lang": document.lang, SOURCE_CORPUS: corpus}


def _mention(document: Document, number: int, event: Event, start: int, end: int) -> Row:
    start, end = min(start, event.start), max(end, event.end)
    place = {"text": document.text[start:end], "start": event.start - start, "end": event.end - start}
    return _part_of(document, number) | place | {"label": event.status, "sub_label": event.extra.get("label")}
