import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

import hf_evtemp
import hf_evtemp.auto
from hf_evtemp import Document, Event, EvtempError
from hf_evtemp.models.heads import HEADS
from hf_evtemp.tagging.passage import Passage
from hf_evtemp.training import joint_examples, train
from hf_evtemp.training.data import DataSettings, Source
from hf_evtemp.training.distillation import Teacher
from hf_evtemp.training.joint import _labels


@pytest.mark.parametrize("name", ["teacher", "adapted", "student", "distilled"])
def test_a_recipe_learns_every_output(trained, name):
    """The distilled student's gold labels are extents alone; the rest comes from the teacher."""
    (event,) = hf_evtemp.load(trained(name))("Pilots will not say here.").events
    assert (event.text, event.event_class, event.status, event.negated) == ("say", "REPORTING", "FUTURE", True)


def test_the_folder_records_settings_data_and_scores(trained):
    folder = trained("student")
    record, config = (json.loads((folder / name).read_text()) for name in ("training.json", "config.json"))
    assert (record["settings"]["seed"], len(record["history"])) == (0, 8)
    assert record["data"][0]["train"]["documents"] + record["data"][0]["validation"]["documents"] == 120
    assert record["validation"]["score"] == pytest.approx(max(epoch["score"] for epoch in record["history"]))
    assert (config["format_version"], config["languages"], config["dtype"]) == (2, ["en"], "float32")
    assert not (folder / "checkpoints").exists()


def test_a_killed_run_resumes_to_the_same_weights(trained, workshop, tmp_path, monkeypatch):
    expected = (trained("student") / "model.safetensors").read_bytes()
    collate, steps = joint_examples.Collator.__call__, []

    def dying(*arguments):
        steps.append(None)
        if len(steps) == 25:
            raise KeyboardInterrupt
        return collate(*arguments)

    monkeypatch.setattr(joint_examples.Collator, "__call__", dying)
    with pytest.raises(KeyboardInterrupt):
        train(workshop / "student.toml", data=workshop, output=tmp_path)
    with pytest.raises(EvtempError, match="belongs to another recipe"):
        train(workshop / "teacher.toml", data=workshop, output=tmp_path)
    train(workshop / "student.toml", data=workshop, output=tmp_path)
    resumed = len(steps) - 25
    train(workshop / "student.toml", data=workshop, output=tmp_path / "again")
    assert resumed < (len(steps) - 25 - resumed) - 10
    assert (tmp_path / "model.safetensors").read_bytes() == expected


def edited(workshop, tmp_path, old, new):
    recipe = (workshop / "student.toml").read_text()
    assert old in recipe
    (tmp_path / "recipe.toml").write_text(recipe.replace(old, new))
    return tmp_path / "recipe.toml"


def test_early_stopping(workshop, tmp_path):
    recipe = edited(workshop, tmp_path, "epochs = 8", "epochs = 60\npatience = 2")
    folder = train(recipe, data=workshop, output=tmp_path / "out")
    scores = [epoch["score"] for epoch in json.loads((folder / "training.json").read_text())["history"]]
    assert scores.index(max(scores)) == len(scores) - 3


def test_a_model_gives_only_the_outputs_that_it_learnt(workshop, tmp_path):
    recipe = edited(workshop, tmp_path, "validation_share", 'labels = ["extent", "status"]\nvalidation_share')
    (event,) = hf_evtemp.load(train(recipe, data=workshop, output=tmp_path / "out"))("Miners did strike here.").events
    assert (event.event_class, event.status, event.negated) == (None, "PAST", None)


@pytest.mark.parametrize(("given", "heads"), [(True, list(HEADS)), (False, []), (["status"], ["status"])])
def test_a_source_chooses_the_labels_that_a_teacher_gives(trained, tmp_path, given, heads):
    documents = [Document(0, "Miners did strike here.", exhaustive=False)]
    source = Source("text", DataSettings(path="text", teacher=given), documents, [])
    labels = _labels(source, Passage(documents, pack_words=64), Teacher(trained("teacher"), tmp_path), list(HEADS))
    assert [name for name, head in HEADS.items() if labels[:, head].any()] == heads


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("validation_share", 'teacher = ["tense"]\nvalidation_share', "unknown label 'tense'"),
        ("epochs = 8", "epoch = 8", "[training]: unknown key 'epoch'"),
        ("epochs = 8", 'epochs = "8"', "[training]: Field 'epochs' expected int"),
        ("epochs = 8", "epochs = 0", "'epochs' must be above 0"),
        ("epochs = 8", "epochs 8", "at line 10"),
        ("[training]", "[train]", "unknown key 'train'"),
        ('"joint"', '"other"', "'kind' must be one of"),
        ("gold.jsonl", "absent.jsonl", "absent.jsonl: no such file"),
        ("0.2", "0.0", "no validation events"),
    ],
)
def test_a_bad_recipe_gets_one_line(workshop, tmp_path, evtemp, old, new, message):
    code, _, error = evtemp("train", edited(workshop, tmp_path, old, new), "--data", workshop, "-o", tmp_path / "out")
    assert (code, len(error.splitlines())) == (1, 1)
    assert message in error


def test_an_unknown_label_is_refused_before_the_first_step(workshop, tmp_path):
    lines = (workshop / "gold.jsonl").read_text().splitlines()
    (tmp_path / "gold.jsonl").write_text("\n".join([*lines, lines[0].replace("OCCURRENCE", "HAPPENING")]))
    with pytest.raises(EvtempError, match=r"gold\.jsonl:121: unknown class 'HAPPENING'"):
        train(workshop / "student.toml", data=tmp_path, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_training_never_overwrites_other_files(trained, workshop, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "checkpoints").mkdir()
    for folder in (tmp_path, trained("teacher")):
        with pytest.raises(EvtempError, match="give an empty folder"):
            train(workshop / "student.toml", data=workshop, output=folder)


def test_missing_labels_give_no_loss(trained):
    model, tokenizer = AutoModel.from_pretrained(trained("student")), AutoTokenizer.from_pretrained(trained("student"))
    document = Document(0, "Miners did strike here.", [Event(11, 17, status="PAST")], exhaustive=False)
    labels = joint_examples.gold_labels(Passage([document], pack_words=64), list(HEADS))
    output = model(**tokenizer(document.text, return_tensors="pt"), labels=torch.from_numpy(labels)[None])
    (gradient,) = torch.autograd.grad(output.loss, output.logits)
    touched = {(word, name) for word in range(5) for name, head in HEADS.items() if gradient[0, word, head].any()}
    assert touched == {(2, "extent"), (2, "status")}


@pytest.mark.parametrize("name", ["teacher", "student"])
def test_padding_changes_nothing_and_no_word_is_lost(trained, name):
    model, tokenizer = AutoModel.from_pretrained(trained(name)), AutoTokenizer.from_pretrained(trained(name))
    texts = ["Miners did strike.", "zzzzzzzzzzzz " * 127 + "strike"]  # more pieces than the encoder takes
    together = model(**tokenizer(texts, return_tensors="pt")).logits
    alone = model(**tokenizer(texts[0], return_tensors="pt")).logits
    assert together.shape == (2, 128, 15)
    torch.testing.assert_close(together[:1, :4], alone, atol=1e-4, rtol=0)
    assert not torch.equal(together[1, -1], together[1, -2])


@pytest.mark.parametrize("name", ["teacher", "student"])
def test_damaged_folders_get_one_line(trained, tmp_path, name):
    folder = shutil.copytree(trained(name), tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    save_file({key: weight for key, weight in weights.items() if key != "heads.bias"}, folder / "model.safetensors")
    with pytest.raises(EvtempError, match=r"model: (its weights lack|cannot load)"):
        hf_evtemp.load(folder)
    (folder / "model.safetensors").write_text("version https://git-lfs")
    with pytest.raises(EvtempError, match="model: cannot load"):
        hf_evtemp.load(folder)
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    with pytest.raises(EvtempError, match="format version 99"):
        hf_evtemp.load(folder)
