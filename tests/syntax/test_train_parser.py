import json
import tomllib
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from hf_evtemp.errors import EvtempError
from hf_evtemp.syntax import load_parser
from hf_evtemp.training import parser as training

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

    training.train_stage("tokenizer", recipe, tmp_path, output / "work")
    with patch.object(training.tokenizer, "main") as train_tokenizer:
        record = training.train_parser(recipe, tmp_path, output)

    train_tokenizer.assert_not_called()
    assert sorted(path.name for path in output.iterdir()) == ["en", "resources.json", "training.json"]
    assert json.loads((output / "training.json").read_text()) == record
    assert set(record["scores"]) == {"dev", "test"}
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in output.rglob("*.pt"))
    assert load_parser(output, lang="en").parse(["Drivers will strike."], [[(13, 19)]])[0]
    assert capsys.readouterr().out == ""


def test_missing_data_and_settings_fail_before_training(recipe, tmp_path):
    with pytest.raises(EvtempError, match=r"en_ewt-ud-train\.conllu does not exist"):
        training.train_parser(recipe, tmp_path, tmp_path / "out")
    del recipe["tagger"]
    with pytest.raises(EvtempError, match="lacks 'tagger'"):
        training.train_parser(recipe, tmp_path, tmp_path / "out")
