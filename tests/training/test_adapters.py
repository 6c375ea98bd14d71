import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

import hf_evtemp
import hf_evtemp.auto
from hf_evtemp import EvtempError
from hf_evtemp.models.adapters import encoder_folder, load_encoder
from hf_evtemp.models.pushing import push_files
from hf_evtemp.training import train

TEXT = "Pilots will not say here."


def logits(folder, **options):
    tokens = AutoTokenizer.from_pretrained(folder)(TEXT, return_tensors="pt")
    return AutoModel.from_pretrained(folder, **options)(**tokens).logits


def test_the_folder_holds_neither_the_encoder_nor_its_pieces(trained, workshop):
    folder = trained("adapted")
    assert not (folder / "tokenizer.json").exists()
    assert (folder / "model.safetensors").stat().st_size < 4_000
    settings = json.loads((folder / "adapter" / "adapter_config.json").read_text())
    assert (settings["r"], settings["base_model_name_or_path"]) == (8, (workshop / "encoder").as_posix())


def test_merging_changes_no_result(trained):
    merged = AutoModel.from_pretrained(trained("adapted"))
    assert not any("lora" in name for name in merged.state_dict())
    apart = logits(trained("adapted"), merge_adapters=False)
    torch.testing.assert_close(logits(trained("adapted")), apart, atol=1e-4, rtol=0)


@pytest.mark.parametrize("merge", [True, False])
def test_save_and_load_again(trained, tmp_path, merge):
    AutoModel.from_pretrained(trained("adapted"), merge_adapters=merge).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(trained("adapted")).save_pretrained(tmp_path)
    assert (tmp_path / "adapter").exists() != merge
    torch.testing.assert_close(logits(tmp_path), logits(trained("adapted")), atol=1e-5, rtol=0)


def test_without_its_encoder_it_says_so(trained, tmp_path):
    folder = shutil.copytree(trained("adapted"), tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    config["adapted_encoder"]["name"] = "nobody/no-encoder"
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(EvtempError, match="the encoder nobody/no-encoder must be downloaded once"):
        hf_evtemp.load(folder)


def test_a_folder_cannot_choose_how_its_encoder_is_loaded(trained, tmp_path):
    folder = shutil.copytree(trained("adapted"), tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    options = {"attn_implementation": "nobody/kernel", "use_safetensors": False, "hidden_dropout_prob": 0.25}
    config["adapted_encoder"]["options"] = options
    (folder / "config.json").write_text(json.dumps(config))
    settings = AutoModel.from_pretrained(folder).backbone.encoder.config
    assert (settings._attn_implementation, settings.hidden_dropout_prob) == ("sdpa", 0.25)


def test_an_encoder_is_completed_when_the_cache_has_its_weights_alone(hub, workshop):
    files = {path.name: path for path in (workshop / "encoder").iterdir()}
    revision = push_files(files, "org/encoder").oid
    AutoModel.from_pretrained("org/encoder", revision=revision)
    assert {path.name for path in Path(encoder_folder("org/encoder", revision)).iterdir()} == set(files)


def test_an_encoder_without_safetensors_loads(hub, workshop, tmp_path):
    weights = load_file(workshop / "encoder" / "model.safetensors")
    torch.save(weights, tmp_path / "weights")
    files = {"config.json": workshop / "encoder" / "config.json", "pytorch_model.bin": tmp_path / "weights"}
    push_files(files, "org/older")
    assert all(map(torch.equal, map(load_encoder("org/older", None).get_parameter, weights), weights.values()))


def start_recipe(folder, start, model=""):
    (folder / "next.toml").write_text(
        f'kind = "joint"\n[start]\nfolder = "{start.as_posix()}"\n[model]\n{model}\n'
        '[training]\nepochs = 1\nlearning_rate = 1e-5\n[[data]]\npath = "gold.jsonl"\nlabels = ["extent"]\n'
    )
    return folder / "next.toml"


@pytest.mark.parametrize("name", ["adapted", "student"])
def test_a_run_goes_on_from_a_trained_model_and_keeps_its_outputs(trained, workshop, tmp_path, name):
    folder = train(start_recipe(tmp_path, trained(name)), data=workshop, output=tmp_path / "out")
    (event,) = hf_evtemp.load(folder)(TEXT).events
    assert (event.event_class, event.status, event.negated) == ("REPORTING", "FUTURE", True)
    assert (folder / "adapter").exists() == (name == "adapted")
    assert not torch.equal(logits(folder), logits(trained(name)))


def test_a_start_model_cannot_be_reshaped(trained, workshop, tmp_path):
    with pytest.raises(EvtempError, match="'hidden_size' is set by the"):
        train(start_recipe(tmp_path, trained("student"), "hidden_size = 4"), data=workshop, output=tmp_path / "out")
