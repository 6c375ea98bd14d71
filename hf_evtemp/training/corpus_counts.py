"""What Caselli (2018) reports of a corpus: events by part of speech and class, and words without a vector."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Any

from ..document import Document
from ..models.word_features import known_spelling
from .svm_cascade import Analysed

_FROM_UPOS = {"VERB": "VERB", "AUX": "VERB", "NOUN": "NOUN", "PROPN": "NOUN", "ADJ": "ADJECTIVE", "ADP": "PREPOSITION"}


def fill_parts_of_speech(analysed: Analysed) -> int:
    """Give each event that has no part of speech the tagger's for its first word, and count them."""
    filled = 0
    for index, document in enumerate(analysed.passage.documents):
        for event in document.events:
            if not event.extra.get("pos"):
                word = analysed.passage.words_of(index, event)[0]
                event.extra["pos"] = _FROM_UPOS.get(analysed.features[word]["pos"], "OTHER")
                filled += 1
    return filled


def count_events(documents: Sequence[Document]) -> dict[str, Any]:
    """As in the paper, parts of speech count an event's tokens, and classes count events."""
    tokens: Counter[str] = Counter()
    classes: Counter[str] = Counter()
    multi_token = 0
    for document in documents:
        for event in document.events:
            size = _count_tokens(document, event.spans)
            tokens[event.extra.get("pos") or "UNKNOWN"] += size
            classes[event.event_class or "UNKNOWN"] += 1
            multi_token += size > 1
    return {"documents": len(documents), "multi_token": multi_token, "pos": dict(tokens), "classes": dict(classes)}


def _count_tokens(document: Document, spans: Sequence[tuple[int, int]]) -> int:
    if document.token_spans is None:
        return sum(len(document.text[start:end].split()) for start, end in spans)
    return sum(low < end and start < high for start, end in spans for low, high in document.token_spans)


def out_of_vocabulary(words: Counter[str], vocabulary: Container[str]) -> float:
    """The share of the running words that have no vector."""
    return sum(count for word, count in words.items() if known_spelling(word, vocabulary) is None) / words.total()
