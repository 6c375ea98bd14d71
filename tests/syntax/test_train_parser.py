import json
import tomllib
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from hf_evtemp.errors import EvtempError
from hf_evtemp.syntax import load_parser
from hf_evtemp.training import parser as training
from hf_evtemp.training.recipe import Recipe

TREES = [
    "Drivers/NOUN/3/nsubj will/AUX/3/aux strike/VERB/0/root ./PUNCT/3/punct",
    "Talks/NOUN/4/nsubj 2-3:didn't did/AUX/4/aux n't/PART/4/advmod end/VERB/0/root ./PUNCT/4/punct",
]


@pytest.fixture
def recipe():
    return tomllib.loads((Path(__file__).parents[2] / "recipes" / "parser-en.toml").read_text(encoding="utf-8"))


def test_the_recipe_trains_a_loadable_pipeline_and_skips_finished_stages(recipe, write_conllu, tmp_path, capsys):
    nlp = pytest.importorskip("spacy", reason="needs the spacy extra").blank("en")
    for word in ("drivers", "will", "strike", "Talks", "end", "."):
        nlp.vocab.set_vector(word, np.random.default_rng(len(word)).normal(size=8).astype("float32"))
    nlp.to_disk(tmp_path / "vectors")
    for split in training.SPLITS:
        write_conllu(*TREES * 10, name=recipe["data"][split])
    (tmp_path / "news.txt").write_text("Talks will end")
    recipe["data"]["news"] = ["news.txt"]
    recipe["vectors"] |= {"package": str(tmp_path / "vectors"), "dimensions": 3}
    recipe["tokenizer"] |= {"steps": 2, "eval_steps": 2}
    for stage in ("tagger", "parser", "annealing"):
        recipe[stage] |= {"max_steps": 2, "eval_interval": 2}
    output = tmp_path / "out"

    with patch.object(training.tokenizer, "main", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        training.train(Recipe(tmp_path, recipe), tmp_path, output)
    with patch.object(training.tagger, "main") as train_tagger:
        training.train(Recipe(tmp_path, recipe), tmp_path, output)

    train_tagger.assert_not_called()
    assert sorted(path.name for path in output.iterdir()) == ["en", "resources.json", "training.json"]
    record = json.loads((output / "training.json").read_text())
    assert set(record["scores"]) == {"dev", "test"}
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in output.rglob("*.pt"))
    assert load_parser(output, lang="en").parse(["Drivers will strike."], [[(13, 19)]])[0]
    assert capsys.readouterr().out == ""


def test_missing_data_and_settings_fail_before_training(recipe, tmp_path):
    with pytest.raises(EvtempError, match=r"en_ewt-ud-train\.conllu does not exist"):
        training.train(Recipe(tmp_path, recipe), tmp_path, tmp_path / "out")
    del recipe["tagger"]
    with pytest.raises(EvtempError, match="lacks 'tagger'"):
        training.train(Recipe(tmp_path, recipe), tmp_path, tmp_path / "out")
