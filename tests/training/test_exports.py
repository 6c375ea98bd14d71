import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

import hf_evtemp
from hf_evtemp import Document, Event, read
from hf_evtemp.models.heads import STATUS
from hf_evtemp.tagging.exports import export_of_folder
from hf_evtemp.tagging.joint import engine_for, torch_engine
from hf_evtemp.tagging.loading import read_config
from hf_evtemp.tagging.passage import Passage
from hf_evtemp.tagging.torch_network import load_pretrained


def probabilities(engine, documents):
    return engine.probabilities(Passage(documents, pack_words=64))


@pytest.fixture(params=["fast", "teacher", "student"])
def folder(request, trained):
    return Path(hf_evtemp.model_path("fast")) if request.param == "fast" else trained(request.param)


@pytest.fixture
def documents(workshop):
    texts = [document.text for document in read(workshop / "gold.jsonl")]
    return [Document(n, " ".join(texts[n : 2 * n + 1])) for n in range(20)]


def test_int8_agrees_with_torch_and_ignores_the_batch(folder, documents):
    engine = hf_evtemp.load(folder).engine
    together = probabilities(engine, documents)
    exact = probabilities(torch_engine(*load_pretrained(folder, device="cpu", workers=None)), documents)
    assert 0 < np.abs(together - exact).mean() < 0.005
    assert np.array_equal(together, np.concatenate([probabilities(engine, [document]) for document in documents]))


def test_a_model_in_memory_gives_the_same_as_its_folder(folder, documents):
    in_memory = engine_for(*load_pretrained(folder, device="cpu", workers=None))
    assert np.array_equal(probabilities(in_memory, documents), probabilities(hf_evtemp.load(folder).engine, documents))


def test_small_models_carry_their_export(trained):
    for folder in (Path(hf_evtemp.model_path("fast")), trained("student")):
        assert export_of_folder(folder, read_config(folder)) == folder


@pytest.mark.parametrize("name", ["teacher", "student"])
def test_weights_saved_over_old_ones_never_run_the_old_export(trained, tmp_path, name):
    folder = shutil.copytree(trained(name), tmp_path / "model")
    assert hf_evtemp.load(folder)("Miners will strike here.").events[0].status == "FUTURE"
    weights = load_file(folder / "model.safetensors")
    weights["heads.bias"][STATUS] = torch.tensor([99.0, 0.0, 0.0])
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    assert hf_evtemp.load(folder)("Miners will strike here.").events[0].status == "PAST"


def test_given_spans_run_only_their_own_windows(monkeypatch):
    tagger, filler = hf_evtemp.load(), "Nothing of note is told here.\n\n" * 50
    text = f"{filler}Drivers will strike on Friday.\n\n{filler}"
    (expected,) = (event for event in tagger(text).events if event.text == "strike")
    network, windows = tagger.engine._network, []
    monkeypatch.setattr(tagger.engine, "_network", lambda batches: network(windows.extend(b) or b for b in batches))
    assert tagger(Document(0, text, [Event(expected.start, expected.end)]), given_spans=True).events == [expected]
    assert len(windows) == 1
