"""The two baselines of the results page, as taggers. Both read one language."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import spacy

from hf_evtemp import Document, Event, Tagger
from hf_evtemp.models.words import split_words

_PIPELINES = {"en": "en_core_web_sm", "it": "it_core_news_md", "es": "es_core_news_md"}
_FUTURE_AUXILIARIES = {"will", "shall", "wo", "'ll", "would"}
_PERFECT_AUXILIARIES = {"have", "avere", "haber"}


@cache
def parse(text: str, lang: str) -> Any:
    return _pipeline(lang)(text)


@cache
def _pipeline(lang: str) -> Any:
    return spacy.load(_PIPELINES[lang], exclude=["ner"])


def head_word(document: Document, event: Event) -> Any:
    return parse(document.text, document.lang).char_span(*event.spans[0], alignment_mode="expand").root


def _commonest(counts: Counter) -> Any:
    return max(counts, key=counts.__getitem__, default=None)


class _Majority:
    """A word is an event if it mostly is one in training, with its commonest class. All have the commonest status."""

    def __init__(self, train: Sequence[Document]) -> None:
        words = Counter(form.lower() for document in train for form in split_words(document.text).forms)
        events = [event for document in train for event in document.events]
        classes = defaultdict(Counter)
        for event in events:
            classes[event.text.lower()][event.event_class] += 1
        self._classes = {word: _commonest(seen) for word, seen in classes.items() if 2 * seen.total() > words[word]}
        self._status = _commonest(Counter(event.status for event in events if event.status))

    def _event(self, document: Document, start: int, end: int) -> Event:
        word = document.text[start:end]
        return Event(start, end, word, self._classes.get(word.lower(), "OCCURRENCE"), self._status)

    def find_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        found = []
        for document in documents:
            words = split_words(document.text)
            spans = zip(words.forms, words.starts.tolist(), words.ends.tolist(), strict=True)
            found.append([self._event(document, a, b) for form, a, b in spans if form.lower() in self._classes])
        return found

    def label_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        return [[self._event(document, e.start, e.end) for e in document.events] for document in documents]


class _TenseRules:
    """Every lexical verb is an event. A mention has the tense of the nearest finite clause at or above it."""

    def find_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        verbs = ([word for word in parse(d.text, d.lang) if word.pos_ == "VERB"] for d in documents)
        return [[Event(w.idx, w.idx + len(w), w.text, None, _status(w)) for w in words] for words in verbs]

    def label_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        return [[Event(e.start, e.end, e.text, None, _status(head_word(d, e))) for e in d.events] for d in documents]


def _status(mention: Any) -> str:
    for verb in (mention, *mention.ancestors):
        group = [*(child for child in verb.children if child.dep_.startswith(("aux", "cop"))), verb]
        finite = next((word for word in group if "Fin" in word.morph.get("VerbForm")), None)
        if finite is None:
            continue
        features = {*finite.morph.get("Tense"), *finite.morph.get("Mood")}
        if features & {"Fut", "Cnd"} or finite.lower_ in _FUTURE_AUXILIARIES:
            return "FUTURE"
        progressive = "Prog" in verb.morph.get("Aspect") or "Ger" in verb.morph.get("VerbForm")
        perfect = finite is not verb and finite.lemma_ in _PERFECT_AUXILIARIES
        participle = finite is not verb and "Past" in verb.morph.get("Tense") and verb.lang_ == "it"  # è arrivato
        return "PAST" if features & {"Past", "Imp"} or ((perfect or participle) and not progressive) else "ONGOING"
    return "PAST"


def majority(train: Sequence[Document]) -> Tagger:
    return Tagger(_Majority(train), {"languages": [], "outputs": ["extent", "class", "status"]})


def tense_rules() -> Tagger:
    return Tagger(_TenseRules(), {"languages": [], "outputs": ["extent", "status"]})
