"""Saved folders are complete, and their cards say what is true of their weights."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard
from huggingface_hub.utils import httpx
from transformers import AutoModel, AutoTokenizer, pipeline

import hf_evtemp
from hf_evtemp import EvtempError
from hf_evtemp.hub.cards import prepare_for_hub
from hf_evtemp.hub.cards_shipped import current_files
from hf_evtemp.tagging.loading import shipped_models
from hf_evtemp.training import train

TEXT = "Pilots will strike here"
WITHOUT_THE_PACKAGE = """
import json, sys, tempfile
sys.modules["hf_evtemp"] = None
import transformers

results = []
for name, auto_class in json.loads(sys.argv[1]):
    for again in (True, False):
        model = getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=True)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=True)
        if again:
            name = tempfile.mkdtemp(dir=".")
            model.save_pretrained(name), tokenizer.save_pretrained(name)
    results.append(model(**tokenizer(sys.argv[2], return_tensors="pt")).logits.tolist())
print(json.dumps(results))
"""


def card(folder):
    return ModelCard.load(Path(folder, "README.md"))


def logits(name):
    inputs = AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt")
    return AutoModel.from_pretrained(name)(**inputs).logits.detach()


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", shipped_models())
def test_the_shipped_cards_are_current(name):
    for path, text in current_files(name, Path(__file__).parents[3]).items():
        assert path.read_text(encoding="utf-8") == text, "run `python -m hf_evtemp.hub.cards_shipped`"
    assert not list(Path(hf_evtemp.model_path(name)).glob("*.py"))
    assert card(hf_evtemp.model_path(name)).data.license == "other"


@pytest.mark.parametrize("name", ["fast", "depchain-lstm", "bilstm-crf"])
def test_a_shipped_model_keeps_its_record_card_and_parser(name, tmp_path):
    shipped = Path(hf_evtemp.model_path(name))
    AutoModel.from_pretrained(shipped).save_pretrained(tmp_path / "first")
    for _ in range(2):  # the second time over itself
        AutoModel.from_pretrained(tmp_path / "first").save_pretrained(tmp_path / "first")
    saved = files(tmp_path / "first")
    for file, content in files(shipped).items():
        if file.startswith(("parser/", "README", "training")):
            assert saved[file] == content


def test_a_run_writes_its_card(trained):
    written, record = card(trained("student")), json.loads((trained("student") / "training.json").read_bytes())
    scores = {f"{r.dataset_name} {r.metric_name}": r.metric_value for r in written.data.eval_results}
    assert scores["gold.jsonl strict f1"] == record["validation"]["gold.jsonl strict f1"]
    assert (written.data.license, written.data.language) == ("unknown", ["en"])
    assert all(f"## {title}" in written.text for title in ("Use", "Scores", "Data and terms", "Limits"))


def test_the_card_table_is_no_part_of_a_run(trained, workshop, tmp_path):
    folder = shutil.copytree(trained("student"), tmp_path / "out")
    recipe = tmp_path / "noted.toml"
    recipe.write_text((workshop / "student.toml").read_text() + '[card]\nlimits = "It knows five jobs."')
    weights = (folder / "model.safetensors").stat().st_mtime_ns
    train(recipe, data=workshop, output=folder)
    AutoModel.from_pretrained(folder).save_pretrained(tmp_path / "copy")
    assert (folder / "model.safetensors").stat().st_mtime_ns == weights
    assert "It knows five jobs." in card(folder).text == card(tmp_path / "copy").text


def test_adapters_trained_in_bf16_load_as_float32(workshop, tmp_path):
    recipe = (workshop / "teacher.toml").read_text().replace("[training]", "adapter_rank = 2\n[training]")
    (tmp_path / "recipe.toml").write_text(recipe.replace("fp32", "bf16").replace("epochs = 8", "epochs = 1"))
    folder = train(tmp_path / "recipe.toml", data=workshop, output=tmp_path / "out")
    assert {weight.dtype for weight in AutoModel.from_pretrained(folder).parameters()} == {torch.float32}
    assert {path.stat().st_mode for path in folder.rglob("*.safetensors")} == {(folder / "config.json").stat().st_mode}


@pytest.mark.parametrize("offline", [True, False], ids=["offline", "unreachable"])
def test_a_missing_encoder_is_named_without_a_wait(offline, trained, hf_caches, tmp_path, monkeypatch):
    folder = shutil.copytree(trained("adapted"), tmp_path / "model")
    for file, key in (("config.json", "adapted_encoder"), ("tokenizer_config.json", "pieces_from")):
        settings = json.loads((folder / file).read_bytes())
        settings[key] |= {"name": "org/encoder", "revision": "0" * 40}
        (folder / file).write_text(json.dumps(settings))

    def unreachable(*_):
        raise httpx.ConnectError("no network")

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", offline)
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", unreachable)
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail(f"waited {seconds} s to try again"))
    for load in (hf_evtemp.load, AutoModel.from_pretrained, AutoTokenizer.from_pretrained):
        with pytest.raises((EvtempError, OSError), match="the encoder org/encoder must be downloaded once"):
            load(folder)


def test_terms_follow_a_model_into_one_that_starts_from_it(workshop, tmp_path):
    recipe = 'kind = "joint"\n[start]\nmodel = "fast"\n[training]\nepochs = 1\n[[data]]\npath = "gold.jsonl"'
    (tmp_path / "tuned.toml").write_text(recipe)
    written = card(train(tmp_path / "tuned.toml", data=workshop, output=tmp_path / "out"))
    assert "| tempeval3 | Learnt by the model that it started from |" in written.text
    assert written.data.license == "other"
    assert {result.dataset_name for result in written.data.eval_results} <= {"gold.jsonl", "all sources"}


@pytest.mark.parametrize("given", ["dataset", "files"])
def test_terms_are_those_of_the_data_however_a_recipe_names_it(given, workshop, gold, tmp_path):
    if given == "dataset":
        hf_evtemp.build_dataset(workshop / "gold.jsonl", tmp_path / "mine", license="cc-by-nc-4.0")
    else:  # as `evtemp convert` leaves a corpus: with its own names for its documents
        renamed = [replace(document, id=f"wsj_{number:04}") for number, document in enumerate(gold)]
        hf_evtemp.write(renamed, tmp_path / "mine.jsonl")
    recipe = (workshop / "student.toml").read_text().replace("epochs = 8", "epochs = 1")
    (tmp_path / "recipe.toml").write_text(recipe.replace("gold.jsonl", "mine" if given == "dataset" else "mine.jsonl"))
    written = card(train(tmp_path / "recipe.toml", data=tmp_path, output=tmp_path / "out"))
    licence, words = ("cc-by-nc-4.0", "states cc-by-nc-4.0") if given == "dataset" else ("other", "is its publishers'")
    assert written.data.license == licence and words in written.text


@pytest.mark.parametrize("change", ["weights", "config"])
def test_a_changed_model_loses_its_scores_and_keeps_its_terms(change, tmp_path):
    folder = shutil.copytree(hf_evtemp.model_path("bilstm-crf"), tmp_path / "model")
    score = {"dataset": "Some test", "split": "test", "language": "it", "metric": "strict F1", "value": 0.25}
    (folder / "scores.json").write_text(json.dumps([score]))
    model = AutoModel.from_pretrained(folder)
    model.save_pretrained(tmp_path / "same")
    assert "| Some test (it) | test | strict F1 25.0 |" in card(tmp_path / "same").text
    if change == "weights":
        model.crf.start.data[0] += 1e-3
    else:
        model.config.decoding = "viterbi"
    model.save_pretrained(folder)
    AutoModel.from_pretrained(folder).save_pretrained(tmp_path / "again")
    for saved in (folder, tmp_path / "again"):
        assert not card(saved).data.eval_results and "TempEval-2" in card(saved).text
        assert not (saved / "scores.json").exists()
        assert "validation" not in json.loads((saved / "training.json").read_bytes())


def test_saving_keeps_the_users_own_files(trained, tmp_path):
    model = AutoModel.from_pretrained(trained("student"))
    model.save_pretrained(tmp_path)
    edited = (tmp_path / "README.md").read_text().replace("## Limits", "## My limits")
    (tmp_path / "README.md").write_text(edited)
    (tmp_path / "scores.json").write_text('{"mine": 1}')
    model.save_pretrained(tmp_path)
    assert ((tmp_path / "README.md").read_text(), (tmp_path / "scores.json").read_text()) == (edited, '{"mine": 1}')
    (tmp_path / "training.json").write_text("[1]")
    with pytest.raises(FileExistsError):
        model.save_pretrained(tmp_path)
    assert (tmp_path / "training.json").read_text() == "[1]"


def test_a_model_from_the_hub_is_whole_and_asks_for_no_trust(hub, tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: pytest.fail(prompt))
    shipped = Path(hf_evtemp.model_path("depchain-lstm"))
    pushed = pipeline("event-tagging", model=shipped)
    pushed.push_to_hub("org/evtemp-depchain-lstm")
    loaded = pipeline("event-tagging", model="org/evtemp-depchain-lstm")
    assert hub.is_private("org/evtemp-depchain-lstm") and loaded(TEXT) == pushed(TEXT) != []
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    AutoModel.from_pretrained("org/evtemp-depchain-lstm").save_pretrained(tmp_path)
    assert files(tmp_path / "parser") == files(shipped / "parser")
    assert (tmp_path / "README.md").read_bytes() == (shipped / "README.md").read_bytes()


def test_pushed_and_saved_models_run_without_the_package(hub, untrained, tmp_path):
    cases = [(str(untrained("joint-encoder")), "AutoModel"), (str(untrained("chain-cnn")), "AutoModel")]
    for name, task in {"joint-adapters": "Token", "chain-lstm": "Sequence", "bilstm-crf": "Token"}.items():
        options = {"merge_adapters": False} if name == "joint-adapters" else {}
        AutoModel.from_pretrained(untrained(name), **options).push_to_hub(f"org/{name}")
        AutoTokenizer.from_pretrained(untrained(name)).push_to_hub(f"org/{name}")
        cases.append((f"org/{name}", f"AutoModelFor{task}Classification"))
    prepare_for_hub(shutil.copytree(hf_evtemp.model_path("fast"), tmp_path / "fast"))
    cases.append((str(tmp_path / "fast"), "AutoModel"))
    command = [sys.executable, "-c", WITHOUT_THE_PACKAGE, json.dumps(cases), TEXT]
    printed = subprocess.check_output(command, cwd=tmp_path, env=hub.env, stdin=subprocess.DEVNULL)
    for (name, _), remote in zip(cases, json.loads(printed), strict=True):
        torch.testing.assert_close(torch.tensor(remote), logits(name), atol=1e-4, rtol=0)
