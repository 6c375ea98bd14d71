"""The baseline of Caselli (2018): one SVM finds the events, and a second gives each its class.

It is in the manner of FBK-HLT (Mirza and Minard 2014), not that system: the SVMs are linear, and the
features come from a spaCy pipeline, with no lexicon.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..document import Document
from ..errors import EvtempError, require
from ..models.heads import EXTENT, INSIDE, OUTSIDE
from ..models.word_features import CASINGS, casing
from ..models.words import normalize_word
from ..scoring import score
from ..scoring.bio import bio_spans
from ..tagging.passage import Passage
from .joint_examples import gold_labels

_COSTS = (0.03, 0.1, 0.3, 1.0)  # each SVM's C is the best of these on the validation data
_EDGE = {"word": "", "lemma": "", "pos": "", "morph": ""}


class Analysed(NamedTuple):
    passage: Passage
    features: list[dict[str, Any]]  # for each of its words


def load_analyser(package: str) -> Any:
    try:
        nlp = require("spacy", "spacy").load(package, exclude=["ner"])
    except OSError:
        raise EvtempError(f"spaCy has no pipeline {package!r}: run `python -m spacy download {package}`") from None
    nlp.max_length = float("inf")
    return nlp


def analyse(documents: Sequence[Document], nlp: Any) -> Analysed:
    passage = Passage(documents, pack_words=0)
    features: list[dict[str, Any]] = []
    parsed = nlp.pipe((document.text.replace("’", "'") for document in documents), batch_size=16)
    for words, tokens in zip(passage.words, parsed, strict=True):
        # spaCy reads the text with its own tokenizer; each of our words takes the token that it starts in.
        places = np.searchsorted([token.idx for token in tokens], words.starts, "right") - 1
        own = [_describe(form, tokens[place]) for form, place in zip(words.forms, places.tolist(), strict=True)]
        features += _with_context(own)
    return Analysed(passage, features)


def _describe(form: str, token: Any) -> dict[str, Any]:
    word, lemma = normalize_word(form), token.lemma_.lower()
    return {
        "word": word.lower(),
        "lemma": lemma,
        "pos": token.pos_,
        "morph": token.morph.get("VerbForm") + token.morph.get("Mood") + token.morph.get("Tense"),
        "casing": CASINGS[casing(word)],
        "prefixes": [word.lower()[:size] for size in (4, 5, 6)],
        "suffixes": [f"{token.pos_} {word.lower()[-size:]}" for size in (2, 3, 4, 5)],
        "lemma pos": f"{lemma} {token.pos_}",
        "relation": [token.dep_, f"{token.dep_} {token.pos_} {token.head.pos_}", f"{token.dep_} {lemma}"],
        "head": token.head.lemma_.lower(),
        "children": [f"{token.pos_} {child.dep_}" for child in token.children],
    }


def _with_context(words: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    padded = [_EDGE, _EDGE, *words, _EDGE, _EDGE]
    for index, word in enumerate(words, 2):
        near = {f"{name} {offset:+}": padded[index + offset][name] for offset in (-2, -1, 1, 2) for name in _EDGE}
        pairs = {
            f"{name} with {side}": f"{word[name]} {near[f'pos {side}']} {near[f'morph {side}']}"
            for side in ("-1", "+1")
            for name in ("lemma", "pos")
        }
        yield word | near | pairs


def run_cascade(train: Analysed, validation: Analysed, test: Analysed) -> tuple[list[Document], dict[str, float]]:
    """The test documents with the events that the cascade finds, and the C that each SVM was given."""
    vectorizer = require("sklearn.feature_extraction", "research").DictVectorizer()
    rows, held_out = vectorizer.fit_transform(train.features), vectorizer.transform(validation.features)

    def validate(measure: str, detector: Any, classifier: Any) -> float:
        found = _tag(validation.passage, held_out, detector, classifier)
        return (score(validation.passage.documents, found)["strict"] or {}).get(measure) or 0.0

    costs, classifier = {}, None
    extents = gold_labels(train.passage, ["extent"])[:, EXTENT]
    known = np.flatnonzero(extents.any(1))
    detector, costs["detection"] = _tune(rows[known], extents[known].argmax(1), lambda svm: validate("f1", svm, None))
    classes = {
        train.passage.words_of(index, event)[0]: event.event_class
        for index, document in enumerate(train.passage.documents)
        for event in document.events
        if event.event_class
    }
    if classes:
        classifier, costs["classification"] = _tune(
            rows[list(classes)], list(classes.values()), lambda svm: validate("f1_class", detector, svm)
        )
    return _tag(test.passage, vectorizer.transform(test.features), detector, classifier), costs


def _tune(rows: Any, labels: Any, validate: Callable[[Any], float]) -> tuple[Any, float]:
    if len(set(labels)) == 1:  # an SVM needs two labels
        return require("sklearn.dummy", "research").DummyClassifier().fit(rows, labels), _COSTS[0]
    svm = require("sklearn.svm", "research").LinearSVC
    trials = [(svm(C=cost, random_state=0, max_iter=10_000).fit(rows, labels), cost) for cost in _COSTS]
    return max(trials, key=lambda trial: validate(trial[0]))


def _tag(passage: Passage, rows: Any, detector: Any, classifier: Any) -> list[Document]:
    tags = detector.predict(rows)
    starts, ends = bio_spans(tags != OUTSIDE, tags == INSIDE)
    classes = classifier.predict(rows[starts]).tolist() if classifier and len(starts) else [None] * len(starts)
    found = passage.events_at(starts, ends, zip(classes))
    return [replace(document, events=events) for document, events in zip(passage.documents, found, strict=True)]
