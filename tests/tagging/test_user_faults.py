"""Faults that users of similar tools have met, for every shipped model."""

import itertools
import json
import random
import unicodedata
from pathlib import Path

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

import hf_evtemp
import hf_evtemp.auto
from hf_evtemp import Document, Event, EvtempError
from hf_evtemp.tagging.loading import read_config, shipped_models

SENTENCES = {
    "en": [
        "Workers will strike on Friday, the union’s leader said.",
        "The café closed last week after police arrested its owner.",
        "Farmers are blocking the road and didn’t accept the offer.",
        "Negotiators decriminalised the counterdemonstrations yesterday.",
    ],
    "it": [
        "I lavoratori hanno firmato l’accordo, ha detto il sindacato.",
        "È arrivata la notizia dell’incontro e la società chiuderà un po’ di negozi.",
        "Gli studenti protestano contro la riforma.",
        "Il governo ha deindustrializzato la regione.",
    ],
}
CONFIGS = {name: read_config(Path(hf_evtemp.model_path(name))) for name in shipped_models()}
CASES = [(name, lang) for name, config in CONFIGS.items() for lang in SENTENCES if lang in config["languages"]]
ADAPTED = [name for name, config in CONFIGS.items() if config.get("adapted_encoder")]


@pytest.fixture(params=CASES, ids="-".join)
def case(request, shipped):
    name, lang = request.param
    return shipped(name), SENTENCES[lang]


def summary(document):
    """The events without their offsets, which are checked here."""
    assert all(document.text[event.start : event.end] == event.text for event in document.events)
    spelled = [unicodedata.normalize("NFC", e.text.replace("a'", "à").replace("E'", "È")) for e in document.events]
    return [(text, e.event_class, e.status, e.negated) for text, e in zip(spelled, document.events, strict=True)]


@pytest.mark.parametrize("stop", [". ", " "])
def test_events_are_found_to_the_end_of_a_long_text(case, stop):
    tagger, sentences = case
    copies = 60 if tagger.config.get("encoder_config") else 560  # an encoder is slow; that is still past its 512 pieces
    text = (sentences[0][:-1] + stop) * copies
    document = tagger(text)
    assert len(summary(document)) >= copies
    assert document.events[-1].end > len(text) - len(sentences[0])


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: "  \n" + text.replace(" ", "  "),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: "\ufeff" + text.replace(" ", "\u200b "),
        lambda text: text.replace(" ", "\r\n", 3),
        lambda text: text.replace("’", "'"),
        lambda text: text.replace("È", "E'").replace("à", "a'"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(",", " ,").replace(".", " .").replace("l’", "l’ ").replace("’s", " ’s"),
    ],
    ids=["spaces", "no-break", "zero-width", "crlf", "apostrophes", "typed-accents", "combining", "tokenised"],
)
def test_spelling_changes_only_the_offsets(case, respell):
    tagger, sentences = case
    for sentence in sentences:
        assert summary(tagger(respell(sentence))) == summary(tagger(sentence)) != []


@pytest.mark.parametrize("name", ["fast", "accurate"])
def test_a_noun_keeps_its_own_status_in_any_letter_case(name, shipped):
    sentences = {
        "The union called a walkout for the spring.": ("walkout", "FUTURE"),
        "A panel will examine the 2019 riots.": ("riots", "PAST"),
        "The blockade dragged into a second month.": ("blockade", "ONGOING"),
    }
    for (text, expected), spell in itertools.product(sentences.items(), (str, str.lower, str.upper)):
        assert expected in [(event.text.lower(), event.status) for event in shipped(name)(spell(text)).events]


def test_offsets_count_code_points(case):
    tagger, sentences = case
    plain, decorated = tagger(sentences[0]), tagger("🔥🔥 " + sentences[0])
    assert summary(decorated)
    assert (plain.events[0].start + 3, plain.events[0].end + 3) in [(e.start, e.end) for e in decorated.events]


def test_events_are_whole_words_without_their_article(case):
    tagger, sentences = case
    for document in tagger.pipe(sentences):
        for event in document.events:
            assert not (document.text[event.start - 1 : event.start] + document.text[event.end]).strip(" ,.’")
            assert "’" not in event.text


def test_empty_cells_keep_their_place(case):
    tagger, sentences = case
    documents = list(tagger.pipe(["", sentences[0], None, " \n", float("nan"), {"text": None}, sentences[1]]))
    assert [(d.id, bool(d.events)) for d in documents] == list(enumerate([0, 1, 0, 0, 0, 0, 1]))
    assert list(tagger.pipe([])) == []
    assert tagger("").events == []


def test_a_document_is_the_same_alone_and_in_any_batch(case):
    tagger, sentences = case
    rng = random.Random(0)
    texts = [" ".join(rng.choices(sentences, k=rng.randint(1, 9))) for _ in range(12)]
    alone = {text: tagger(text) for text in texts}
    rng.shuffle(texts)
    for document in tagger.pipe(texts * 2):
        expected = alone[document.text]
        assert [(e.start, e.end) for e in document.events] == [(e.start, e.end) for e in expected.events]
        assert summary(document) == summary(expected)


def test_pipe_is_lazy(case):
    tagger, sentences = case
    endless = itertools.chain(sentences[:1], itertools.repeat(" "))
    assert next(tagger.pipe(endless)).events


def test_results_are_plain_json(case):
    tagger, sentences = case
    document = tagger(sentences[0])
    assert Document.from_dict(json.loads(json.dumps(document.to_dict()))) == document
    assert {type(v) for e in document.events for v in e.to_dict().values()} <= {int, float, str, bool, type(None)}


def test_given_spans_get_the_labels_of_the_found_events(case):
    tagger, sentences = case
    found = tagger(" ".join(sentences))
    spans = [Event(e.start, e.end, extra={"note": i}) for i, e in enumerate(reversed(found.events))]
    labelled = tagger(Document("d", found.text, spans), given_spans=True)
    assert [row[2] for row in summary(labelled)] == [row[2] for row in reversed(summary(found))]
    assert [event.extra for event in labelled.events] == [event.extra for event in spans]
    assert tagger(Document("d", found.text), given_spans=True).events == []
    with pytest.raises(EvtempError, match="document d: span 2-9 is outside its text"):
        tagger(Document("d", "short", [Event(2, 9)]), given_spans=True)


def test_another_language_is_refused(case):
    tagger, sentences = case
    assert tagger({"text": sentences[0], "lang": tagger.languages[0].upper() + "-XX"}).events
    with pytest.raises(EvtempError, match="its lang is 'de'"):
        tagger({"text": "Sie streiken.", "lang": "de"})


@pytest.mark.parametrize(("name", "lang"), [case for case in CASES if case[0] not in ADAPTED])
def test_save_load_save_load(name, lang, shipped, tmp_path):
    folder = hf_evtemp.model_path(name)
    for copy in (tmp_path / "first", tmp_path / "second"):
        AutoModel.from_pretrained(folder).save_pretrained(copy)
        AutoTokenizer.from_pretrained(folder).save_pretrained(copy)
        folder = copy
    saved, original = (list(tagger.pipe(SENTENCES[lang])) for tagger in (hf_evtemp.load(folder), shipped(name)))
    assert list(map(summary, saved)) == list(map(summary, original))
    for ours, theirs in zip(saved, original, strict=True):
        assert [e.score for e in ours.events] == pytest.approx([e.score for e in theirs.events], abs=0.002)


@pytest.mark.parametrize("name", ADAPTED)
def test_adapters_save_and_load_again(name, shipped, tmp_path):
    """By their logits, since a tagger of the saved folder would need an export of its own."""
    shipped(name)
    folder, logits = hf_evtemp.model_path(name), []
    for _ in range(2):
        model = AutoModel.from_pretrained(folder, merge_adapters=False)
        tokenizer = AutoTokenizer.from_pretrained(folder)
        logits.append(model(**tokenizer(SENTENCES["en"], return_tensors="pt")).logits)
        model.save_pretrained(folder := tmp_path), tokenizer.save_pretrained(folder)
    torch.testing.assert_close(*logits)
    assert (tmp_path / "README.md").read_bytes() == Path(hf_evtemp.model_path(name), "README.md").read_bytes()
