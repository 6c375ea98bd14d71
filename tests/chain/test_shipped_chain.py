import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

import hf_evtemp
import hf_evtemp.auto
from hf_evtemp import Document, Event
from hf_evtemp.corpora import read_corpus
from hf_evtemp.scoring import score_tagger
from hf_evtemp.tagging import chain
from hf_evtemp.training.recipe import Recipe

TEXTS = [
    ("Drivers will go on strike on Friday.", "strike", "FUTURE"),
    ("Police broke up the rally last week.", "rally", "PAST"),
    ("Nurses have been protesting since May.", "protesting", "ONGOING"),
]


def with_span(text, word):
    return Document(0, text, [Event(text.rindex(word), text.rindex(word) + len(word))])


@pytest.fixture(scope="module")
def tagger():
    return hf_evtemp.load("depchain-lstm")


def test_the_folder_is_small_and_was_made_by_the_recipe():
    folder = Path(hf_evtemp.model_path("depchain-lstm"))
    assert sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) <= 14_000_000
    recipe = Path(__file__).parents[2] / "recipes" / "depchain-lstm.toml"
    assert json.loads((folder / "training.json").read_bytes())["recipe"] == Recipe.read(recipe).content


def test_the_auto_classes_classify_a_bare_chain():
    folder = hf_evtemp.model_path("depchain-lstm")
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    chains = ["will launch describing their protest", "dispersed the protest", "is continuing the protest"]
    best = model(**tokenizer(chains, padding=True, return_tensors="pt")).logits.argmax(1).tolist()
    assert [model.config.id2label[index] for index in best] == ["FUTURE", "PAST", "ONGOING"]


@pytest.mark.parametrize("parser", [None, "spacy"])
def test_given_spans_get_a_status_and_need_no_detector(parser, monkeypatch):
    if parser:
        pytest.importorskip("en_core_web_sm", reason="needs the spacy extra and en_core_web_sm")
    monkeypatch.setattr(chain, "load", lambda **_: pytest.fail("loaded the detector"))
    tagger = hf_evtemp.load("depchain-lstm", parser=parser)
    tagged = tagger.pipe([with_span(text, word) for text, word, _ in TEXTS], given_spans=True)
    assert [(e.text, e.status, e.event_class) for d in tagged for e in d.events] == [(w, s, None) for _, w, s in TEXTS]


def test_detected_mentions_keep_the_detectors_class_and_negation(tagger):
    texts = ["Officials said that the union did not strike.", "", "Drivers will strike on Friday."]
    for ours, detected in zip(tagger.pipe(texts), hf_evtemp.load().pipe(texts), strict=True):
        assert bool(ours.events) == bool(ours.text)
        labelled = tagger(detected, given_spans=True).events
        pairs = zip(detected.events, labelled, strict=True)
        assert ours.events == [replace(event, status=own.status, status_score=own.status_score) for event, own in pairs]


def test_a_word_outside_the_vocabulary_still_shows_its_tense(tagger):
    documents = [with_span("Workers glorped the plant.", "glorped"), with_span("Workers will glorp it.", "glorp")]
    assert [d.events[0].status for d in tagger.pipe(documents, given_spans=True)] == ["PAST", "FUTURE"]


@pytest.mark.parametrize("filler", ["The council met again. ", "and the council met again "])
def test_the_last_mention_of_a_long_text_is_read(tagger, filler):
    [event] = tagger(with_span(filler * 200 + "but drivers will strike", "strike"), given_spans=True).events
    assert (event.text, event.status) == ("strike", "FUTURE")


@settings(max_examples=15)
@given(st.sampled_from(TEXTS), st.sampled_from(["", "  ", "\ufeff", "\r\n"]), st.sampled_from([" ", "  ", "\u00a0"]))
def test_spacing_and_other_documents_change_nothing(tagger, example, opening, space):
    text, word, _ = example
    [alone] = tagger(with_span(text, word), given_spans=True).events
    batch = [
        *(with_span(t, w) for t, w, _ in TEXTS),
        Document(0, ""),
        with_span(opening + text.replace(" ", space), word),
    ]
    *_, last = tagger.pipe(batch, given_spans=True)
    [event] = last.events
    assert (last.text[event.start : event.end], event.status) == (word, alone.status)
    assert event.status_score == pytest.approx(alone.status_score, abs=0.0015)
    json.dumps(last.to_dict())


def test_it_reaches_its_score_on_torque_dev(tagger, public_data):
    assert score_tagger(read_corpus("torque", public_data, "test"), tagger)["status"]["macro_f1"] >= 0.70
