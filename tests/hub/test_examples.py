import json
import re
from pathlib import Path

import hf_evtemp


def test_tag_news(run_script, capsys):
    run_script("examples/tag_news.py")
    output = capsys.readouterr().out
    assert "news: strike (OCCURRENCE)" in output
    assert "news: collapsed" not in output


def test_fine_tune(run_script, capsys, tmp_path):
    run_script("examples/fine_tune.py", tmp_path / "tuned")
    before, after = map(float, re.findall(r"strict F1 ([\d.]+)", capsys.readouterr().out))
    assert min(before, after) > 0.6
    (source,) = json.loads((tmp_path / "tuned/training.json").read_bytes())["data"]
    assert (source["train"]["documents"], source["validation"]["documents"]) == (24, 6)
    shipped, tuned = (Path(folder, "model.safetensors") for folder in (hf_evtemp.model_path(), tmp_path / "tuned"))
    assert tuned.read_bytes() != shipped.read_bytes()
    assert "protestano" in [event.text for event in hf_evtemp.load(tmp_path / "tuned")("Gli operai protestano.").events]


def test_dataset_to_hub(run_script, hub, evaluate, capsys, tmp_path):
    run_script("examples/dataset_to_hub.py", "org", tmp_path)
    local, reloaded = map(float, re.findall(r"strict F1 ([\d.]+)", capsys.readouterr().out))
    assert local == reloaded > 0.6
    assert hub.is_private("org/evtemp-harbour")
    assert hub.is_private("org/harbour-events", "dataset")
