"""Training and tagging on a GPU. Needs no datasets, evaluate, stanza or download."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from accelerate.state import AcceleratorState
from transformers import AutoModel, AutoTokenizer, pipeline

import hf_evtemp
import hf_evtemp.auto
from hf_evtemp.models.chain_words import Context
from hf_evtemp.models.crf import BioCrf
from hf_evtemp.models.modeling_chain import ChainModel
from hf_evtemp.training.loop import Task, TrainingSettings, fit

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")

DEVICE = "cuda"
TEXTS = {"fast": "Drivers will strike on Friday.", "bilstm-crf": "Il sindacato ha annunciato uno sciopero."}
CHAIN = Context(("will", "launch", "protest"), 2, (1, -1, 1), ("aux", "root", "obj"), ("AUX", "VERB", "NOUN"))


@pytest.fixture(params=["no", "bf16", "fp16"])
def precision(request, monkeypatch):
    """As `accelerate launch --mixed_precision` sets it. Accelerate reads it once in a process."""
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", request.param)
    AcceleratorState._reset_state(reset_partial_state=True)
    yield request.param
    AcceleratorState._reset_state(reset_partial_state=True)


def model_and_batch(name):
    folder = hf_evtemp.model_path(name if name in TEXTS else "depchain-lstm")
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    if name in TEXTS:
        batch = tokenizer([TEXTS[name]] * 4, return_tensors="pt")
        return model, {**batch, "labels": torch.ones_like(batch["attention_mask"])}
    model.config.encoder = name
    return ChainModel(model.config), {
        **tokenizer.encode_contexts([CHAIN] * 4, return_tensors="pt"),
        "labels": torch.ones(4, dtype=torch.long),
    }


@pytest.mark.parametrize("name", [*TEXTS, "lstm", "cnn", "tree-lstm"])
def test_every_model_learns_and_the_crf_stays_in_float32(name, precision, tmp_path, monkeypatch):
    potentials, crf_inputs = BioCrf._potentials, set()

    def watched(crf, emissions, mask):
        crf_inputs.add((emissions.dtype, torch.is_autocast_enabled(DEVICE)))
        return potentials(crf, emissions, mask)

    monkeypatch.setattr(BioCrf, "_potentials", watched)
    model, batch = model_and_batch(name)
    task = Task(model=model, examples=range(20), lengths=[1] * 20, collate=lambda *_: batch, validate=None)
    settings = TrainingSettings(epochs=3, batch_size=1, max_grad_norm=1.0, precision="fp32")
    losses = [epoch["loss"] for epoch in fit(task, settings, checkpoint=tmp_path / "state.pt", fingerprint="")]
    assert model.device.type == DEVICE and model.dtype == torch.float32
    assert np.isfinite(losses).all() and losses[-1] < losses[0] / 2
    assert crf_inputs == ({(torch.float32, False)} if name == "bilstm-crf" else set())
    assert bool(torch.load(tmp_path / "state.pt")["scaler"]) == (precision == "fp16")
    resumed = fit(
        task, TrainingSettings(**vars(settings) | {"epochs": 4}), checkpoint=tmp_path / "state.pt", fingerprint=""
    )
    assert [epoch["loss"] for epoch in resumed[:3]] == losses and resumed[3]["loss"] < losses[0] / 2


@pytest.mark.parametrize("name", TEXTS)
def test_a_gpu_finds_the_events_that_a_cpu_does(name):
    expected = [(event.text, event.event_class, event.status) for event in hf_evtemp.load(name)(TEXTS[name]).events]
    tagged = [event.to_dict() for event in hf_evtemp.load(name, device=DEVICE)(TEXTS[name]).events]
    piped = pipeline("event-tagging", model=hf_evtemp.model_path(name), device=DEVICE)(TEXTS[name])
    for events in (tagged, piped):
        assert [(event["text"], event["class"], event["status"]) for event in events] == expected != []


def test_accelerate_launch_trains_a_recipe_on_every_gpu(tmp_path, write_jsonl):
    event = {"start": 13, "end": 19, "class": "OCCURRENCE", "status": "PAST"}
    write_jsonl([{"id": number, "text": TEXTS["fast"], "events": [event]} for number in range(200)], "gold.jsonl")
    recipe = 'kind = "joint"\n[start]\nmodel = "fast"\n[training]\nbatch_size = 9\n[[data]]\npath = "gold.jsonl"'
    (tmp_path / "recipe.toml").write_text(recipe)
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--mixed_precision=fp16", "--main_process_port=0"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([*launch, "-m", "hf_evtemp", "train", "recipe.toml"], cwd=tmp_path, env=environment, check=True)
    hardware = json.loads((tmp_path / "runs/recipe/training.json").read_bytes())["hardware"]
    assert hardware == {"device": DEVICE, "processes": torch.cuda.device_count(), "precision": "fp16"}
    assert [e.status for e in hf_evtemp.load(tmp_path / "runs/recipe")(TEXTS["fast"]).events] == ["PAST"]
