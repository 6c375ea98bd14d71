"""`pipeline("event-tagging")` gives what `hf_evtemp.load` gives, on every input that has troubled similar tools."""

import itertools
import json
import pickle
import shutil
import unicodedata

import pandas as pd
import pytest
import torch
from datasets import Dataset, DatasetDict
from datasets.fingerprint import Hasher
from transformers import AutoModel, AutoTokenizer, pipeline
from transformers.pipelines.pt_utils import KeyDataset

import hf_evtemp
import hf_evtemp.auto
from hf_evtemp.tagging.loading import shipped_models

ENGLISH = "Workers will strike after the café’s owner decriminalised the counterdemonstrations"
ITALIAN = "È arrivata la notizia dell’incontro e la società ha firmato l’accordo"


@pytest.fixture(scope="module", params=shipped_models())
def case(request, shipped):
    tagger = shipped(request.param)
    sentence = ENGLISH if "en" in tagger.languages else ITALIAN
    return pipeline("event-tagging", model=hf_evtemp.model_path(request.param)), tagger, sentence


@pytest.fixture
def small(case):
    if case[1].config.get("encoder_config"):
        pytest.skip("would copy and export a whole encoder; test_trainer.py has small ones")
    return case


def without_scores(results):
    """A score's last digit may depend on the batch."""
    return [[{key: value for key, value in e.items() if "score" not in key} for e in events] for events in results]


def test_it_agrees_with_the_tagger_on_troublesome_text(case):
    pipe, tagger, sentence = case
    respellings = [(" ", "  "), (" ", "\u00a0"), (" ", "\u200b\r\n"), ("’", "'"), ("È", "E'")]
    texts = [f"🔥🔥 {sentence}", "", None, " \n", unicodedata.normalize("NFD", sentence)]
    texts += [f" {sentence.replace(old, new)}" for old, new in respellings]
    copies = 30 if tagger.config.get("encoder_config") else 350  # an encoder is slow
    texts += [f"{sentence}. " * copies, f"{sentence} " * copies]
    results = pipe(texts)
    assert json.loads(json.dumps(results)) == results
    assert results == [[event.to_dict() for event in document.events] for document in tagger.pipe(texts)]
    for text, events in zip(texts, results, strict=True):
        assert bool(events) == bool(text and text.strip())
        assert all(text[event["start"] : event["end"]] == event["text"] for event in events)
        assert not events or events[-1]["end"] > len(text) - len(sentence)
    assert without_scores(map(pipe, texts[:5])) == without_scores(results[:5])


def test_every_kind_of_input_gives_the_same_events(case):
    pipe, _, sentence = case
    texts = [sentence, None, f"{sentence}. {sentence}."]
    rows, expected = Dataset.from_dict({"text": texts}), pipe(texts)
    renamed = rows.rename_column("text", "body")
    streams = [(t for t in texts), rows, rows["text"], rows.to_iterable_dataset(), KeyDataset(renamed, "body")]
    streams += [tuple(texts), list(rows), pd.Series(texts), rows.to_pandas(), KeyDataset(list(rows), "text")]
    assert all(list(pipe(stream, batch_size=2)) == expected for stream in streams)
    assert list(pipe(renamed, text_column="body")) == pipe(list(renamed), text_column="body") == expected
    assert pipe(sentence.split(), is_split_into_words=True) == pipe(sentence) == pipe({"text": sentence})
    assert pipe([sentence.split(), None], is_split_into_words=True) == [pipe(sentence), []]
    assert pipe([]) == []
    assert pipe(sentence, truncation=True, aggregation_strategy="simple") == pipe(sentence)
    with pytest.raises(TypeError, match="give one split of the dataset: test"):
        pipe(DatasetDict(test=rows))
    with pytest.raises(TypeError, match="not bytes"):
        pipe(sentence.encode())


def test_it_streams(case):
    pipe, _, sentence = case
    assert next(pipe(itertools.chain([sentence], itertools.repeat(" "))))


def test_given_spans_are_labelled(case):
    pipe, _, sentence = case
    found = pipe(sentence)[-1]
    record = {"text": sentence, "events": [{"start": found["start"], "end": found["end"]}]}
    (labelled,) = pipe(record, given_spans=True)
    assert (labelled["text"], labelled["status"]) == (found["text"], found["status"])
    with pytest.raises(TypeError, match="'given_span'"):
        pipe(record, given_span=True)


def test_a_saved_pipeline_loads_again(small, tmp_path):
    pipe, _, sentence = small
    again = pipe
    for folder in (tmp_path / "first", tmp_path / "second"):
        again.save_pretrained(folder)
        again = pipeline("event-tagging", model=folder)
    assert again(sentence) == pipe(sentence)


def test_it_pickles_as_dataset_map_needs(small):
    pipe, _, sentence = small
    assert Hasher.hash(pipe) == Hasher.hash(pipe)
    assert pickle.loads(pickle.dumps(pipe))(sentence) == pipe(sentence)


def test_an_unchanged_model_needs_no_export_of_its_own(case, monkeypatch):
    pipe, _, sentence = case
    monkeypatch.setattr("hf_evtemp.tagging.joint.export_of_model", lambda *_: pytest.fail("exported again"))
    assert pipeline("event-tagging", model=pipe.model, tokenizer=pipe.tokenizer)(sentence) == pipe(sentence)


def test_it_runs_the_weights_in_memory_whatever_their_folder_holds(tmp_path):
    folder, text = shutil.copytree(hf_evtemp.model_path("fast"), tmp_path / "model"), "Drivers will strike on Friday."
    kept, swapped, tokenizer = *map(AutoModel.from_pretrained, [folder] * 2), AutoTokenizer.from_pretrained(folder)
    pair = [swapped.config.label2id[name] for name in ("PAST", "FUTURE")]
    for weight in swapped.heads.parameters():
        weight.data[pair] = weight.data[pair[::-1]]
    assert pipeline("event-tagging", model=swapped, tokenizer=tokenizer)(text)[0]["status"] == "PAST"
    swapped.save_pretrained(folder)
    assert pipeline("event-tagging", model=kept, tokenizer=tokenizer)(text)[0]["status"] == "FUTURE"


def test_it_follows_a_model_that_is_trained_in_memory():
    folder, text = hf_evtemp.model_path("fast"), "Drivers will strike on Friday."
    model = AutoModel.from_pretrained(folder)
    pipe = pipeline("event-tagging", model=model, tokenizer=AutoTokenizer.from_pretrained(folder))
    assert pipe(text) == pipeline("event-tagging")(text) and pipe(text)[0]["status"] == "FUTURE"
    model.train().heads.bias.data += 100 * torch.eye(15)[model.config.label2id["PAST"]]
    assert pipe(text)[0]["status"] == "PAST" and not model.training
