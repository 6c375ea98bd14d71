import random
import re
from collections import Counter

import pytest

from hf_evtemp import Document, Event
from hf_evtemp.corpora import model_labels, read_corpus
from hf_evtemp.corpora.sentences import LANGUAGES, parse_sentence, read_validation, vary
from hf_evtemp.models.heads import BEGIN, EXTENT, OUTSIDE
from hf_evtemp.tagging.passage import Passage
from hf_evtemp.training.joint_examples import gold_labels


def test_marks_become_events_at_their_offsets():
    document = parse_sentence("L'agitazione/P! di marzo/N non ebbe/P! luogo; sit-in/F domani.", "x")
    assert document.text == "L'agitazione di marzo non ebbe luogo; sit-in domani."
    found = [(document.text[e.start : e.end], e.status, e.negated) for e in document.events]
    assert found == [("agitazione", "PAST", True), ("ebbe", "PAST", True), ("sit-in", "FUTURE", False)]
    assert document.extra["non_events"] == [[16, 21]]


def test_extents_are_learnt_from_nouns_and_non_events_alone():
    document = parse_sentence("A strike/F is/O due in March/N", "x", frozenset(["strike"]))
    extents = gold_labels(Passage([document], pack_words=64), ["extent"])[:, EXTENT]
    assert list(zip(*extents.nonzero(), strict=True)) == [(1, BEGIN), (5, OUTSIDE)]


def test_a_variant_keeps_labels_and_agreement():
    variants = {vary("Lo sciopero/F! è saltato/P.", "it", random.Random(seed)) for seed in range(20)}
    assert len(variants) > 5
    assert all(re.fullmatch(r"Lo (s[^aeiou]|z|ps|gn)\S+/F! è saltato/P\.", variant) for variant in variants)


def runs_of_six(document):
    words = re.findall(r"\w+", document.text.lower())
    return {tuple(words[first : first + 6]) for first in range(max(1, len(words) - 5))}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_validation_is_balanced_and_shares_no_phrase_with_training(lang):
    status, negation = (list(read_validation(kind, lang)) for kind in ("status", "negation"))
    assert set(Counter(event.status for d in status for event in d.events).values()) == {80}
    assert Counter(event.negated for d in negation for event in d.events) == {True: 50, False: 50}
    held_out = set().union(*map(runs_of_six, status + negation))
    training = [d for part in ("", "-more", "-extra") for d in read_corpus(f"written{part}-{lang}", ".")]
    assert not any(runs_of_six(document) & held_out for document in training)


def test_model_labels_never_replace_peoples(monkeypatch):
    rows = [{"document": "d", "start": s, "end": s + 4, "status": "FUTURE", "negated": "false"} for s in (0, 5, 10)]
    monkeypatch.setattr(model_labels, "standoff_labels", lambda name: rows)
    for exhaustive, expected in ((True, ["PAST", "FUTURE"]), (False, ["PAST", "FUTURE", "FUTURE"])):
        document = Document("d", "said went came", [Event(0, 4, status="PAST"), Event(5, 9)], exhaustive=exhaustive)
        model_labels.add_model_labels("torque", [document])
        assert [event.status for event in document.events] == expected
