"""What release 0.1.0 wrote still opens and resumes.

version_1/ holds its output for five small recipes on the `workshop` corpus: finished model folders (the chain model's
without its copy of the parser), and runs that were stopped after some epochs. Never write those files again.
"""

import json
import shutil
from pathlib import Path

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

import hf_evtemp
import hf_evtemp.auto
from hf_evtemp import EvtempError
from hf_evtemp.training import train
from hf_evtemp.training.checkpoint import Checkpoint

RECORD = {"text": "Pilots will strike here.", "events": [{"start": 12, "end": 18}]}


@pytest.fixture
def old(workshop, tmp_path, monkeypatch):
    """The recipes name their files relative to the working folder."""
    folder = shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "old")
    shutil.copytree(workshop / "encoder", folder / "encoder")
    shutil.copy(workshop / "gold.jsonl", folder)
    monkeypatch.chdir(folder)


@pytest.fixture
def epochs_trained(monkeypatch):
    save, epochs = Checkpoint.save, []
    monkeypatch.setattr(Checkpoint, "save", lambda *parts: epochs.append(parts[1].epoch) or save(*parts))
    return epochs


def losses(folder):
    return [epoch["loss"] for epoch in json.loads(Path(folder, "training.json").read_bytes())["history"]]


@pytest.mark.parametrize(
    ("name", "as_it_was"),
    [
        ("joint", {"class": "OCCURRENCE", "status": "FUTURE", "score": 0.613, "status_score": 0.34}),
        ("chain", {"status": "FUTURE", "status_score": 0.339}),
        ("crf", {"class": "I_ACTION", "score": 0.823}),
    ],
)
def test_a_folder_opens_and_saves_again(name, as_it_was, old, epochs_trained):
    folder = train(f"{name}.toml", output=f"finished/{name}")
    assert json.loads((folder / "config.json").read_bytes())["format_version"] == 1 and not epochs_trained
    for auto in (AutoModel, AutoTokenizer):
        auto.from_pretrained(folder).save_pretrained("again")
    for model in (folder, "again"):
        event = hf_evtemp.load(model)(RECORD, given_spans=True).events[0].to_dict()
        assert {key: event[key] for key in as_it_was} == pytest.approx(as_it_was, abs=0.01)
    assert losses("again") == losses(folder)


@pytest.mark.parametrize("name", ["joint", "chain", "crf"])
def test_a_checkpoint_resumes(name, old, epochs_trained):
    resumed = train(f"{name}.toml", output=f"stopped/{name}")
    assert epochs_trained == [2] and losses(resumed) == pytest.approx(losses(f"finished/{name}"), rel=0.01)


@pytest.mark.parametrize(("name", "left"), [("folds", [2, 1, 2]), ("vectors", [2])])
def test_a_table_keeps_the_work_that_it_has_done(name, left, old, epochs_trained):
    for module in ("gensim", "sklearn", "matplotlib"):
        pytest.importorskip(module)
    pytest.importorskip("spacy").blank("en").to_disk("spacy")
    train(f"{name}.toml", output=f"stopped/{name}")
    assert epochs_trained == left


def test_a_checkpoint_of_another_network_is_refused_in_one_line(old):
    state = torch.load(path := "stopped/crf/checkpoints/state.pt", weights_only=True)
    state["weights"]["characters.embeddings.weight"] = torch.zeros(3, 2)
    torch.save(state, path)
    with pytest.raises(EvtempError, match="of another network"):
        train("crf.toml", output="stopped/crf")
