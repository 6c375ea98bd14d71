"""The shipped Italian model."""

import pytest

import hf_evtemp
from hf_evtemp.corpora import read_corpus


@pytest.fixture(scope="module")
def tagger():
    return hf_evtemp.load("bilstm-crf")


def test_it_finds_verbs_and_nouns_with_their_classes(tagger):
    events = tagger("Il sindacato ha annunciato uno sciopero.").events
    assert [(e.text, e.event_class) for e in events] == [("annunciato", "REPORTING"), ("sciopero", "OCCURRENCE")]


def test_an_unseen_verb_is_an_event(tagger):
    assert [event.text for event in tagger("I ragazzi sbrindellarono le bandiere.").events] == ["sbrindellarono"]


def test_a_headline_in_capitals_has_the_events_of_the_sentence(tagger):
    text = "Il governo approva la riforma."
    plain, capitals = ([(e.start, e.end) for e in d.events] for d in tagger.pipe([text, text.upper()]))
    assert plain and capitals == plain


def test_strict_f1_on_tempeval2_italian(tagger, public_data):
    gold = list(read_corpus("tempeval2-it", public_data, "test"))
    assert hf_evtemp.score(gold, tagger.pipe(gold))["strict"]["f1"] >= 0.88
