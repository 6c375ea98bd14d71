import json
import tomllib
from pathlib import Path

import torch

from hf_evtemp.syntax import dependency_chain, word_window

PAPER_EXAMPLE = (
    "Climate activists from around the world will launch a hunger strike here on Friday, describing their "
    "protest as a moral reaction to an immoral situation in the face of environmental catastrophe."
)


def test_the_papers_example_gives_the_inputs_of_its_figure_2(compact):
    start = PAPER_EXAMPLE.index("protest")
    [[(sentence, head)]] = compact.parse([PAPER_EXAMPLE], [[(start, start + len("protest"))]])
    chain, window = (" ".join(sentence.words[i] for i in f(sentence, head)) for f in (dependency_chain, word_window))
    assert chain == "will launch describing their protest"
    assert window == "hunger strike here on Friday describing their protest as a moral reaction to an immoral"
    assert sentence.upos[head] == "NOUN"


def test_the_folder_is_small_and_was_made_by_the_recipe(compact_folder):
    assert sum(path.stat().st_size for path in compact_folder.rglob("*") if path.is_file()) <= 7_000_000
    record = json.loads((compact_folder / "training.json").read_text(encoding="utf-8"))
    recipe = Path(__file__).parents[2] / "recipes" / "parser-en.toml"
    assert record["recipe"] == tomllib.loads(recipe.read_text(encoding="utf-8"))
    assert record["scores"]["test"]["las"] >= 78


def test_checkpoints_hold_weights_and_no_paths(compact_folder):
    checkpoints = [torch.load(path, weights_only=True) for path in compact_folder.rglob("*.pt")]
    assert len(checkpoints) == 4
    for checkpoint in checkpoints:
        assert "optimizer_state_dict" not in checkpoint
        assert not [value for value in checkpoint.get("config", {}).values() if "/" in str(value)]


def test_every_weight_is_loaded_and_runs_in_float32(compact, compact_folder):
    # Stanza loads with strict=False, which would leave a renamed layer at its random start.
    for name in ("tokenize", "pos", "depparse"):
        saved = torch.load(compact_folder / "en" / name / "compact.pt", weights_only=True)["model"]
        loaded = compact._pipeline.processors[name].trainer.model.state_dict()
        assert set(loaded) - {"pretrained_emb.weight"} == set(saved)
        assert {weight.dtype for weight in loaded.values()} == {torch.float32}
