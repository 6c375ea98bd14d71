"""The EVENTI recipe from end to end, on a made-up corpus in EVENTI's layout."""

import json
from collections import Counter
from pathlib import Path

import pytest

from hf_evtemp import Document, Event
from hf_evtemp.training import embedding_runs
from hf_evtemp.training.bilstm_crf_setup import ModelSettings
from hf_evtemp.training.corpus_counts import count_events, out_of_vocabulary
from hf_evtemp.training.loop import TrainingSettings
from hf_evtemp.training.recipe import Recipe
from hf_evtemp.training.vector_sources import VectorSource

RECIPES = Path(__file__).parents[2] / "recipes"


@pytest.fixture
def recipe(tmp_path):
    """The shipped recipe, with a pipeline that needs no download, and shorter."""
    for module in ("gensim", "sklearn", "matplotlib"):
        pytest.importorskip(module)
    pytest.importorskip("spacy").blank("it").to_disk(tmp_path / "pipeline")
    text = (RECIPES / "caselli-table3-eventi.toml").read_text()
    changes = {"it_core_news_md": (tmp_path / "pipeline").as_posix(), "[1, 2, 3]": "[1, 2]", "ILC-ItWack": "a $x^$ | b"}
    changes |= {"epochs = 100": "epochs = 2", "0.002": "0.03", "[training]": "[model]\nhidden_size = 8\n[training]"}
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "recipe.toml").write_text(text)
    return tmp_path / "recipe.toml"


def test_the_tables_are_made_and_a_stopped_comparison_resumes(recipe, italian, tmp_path, evtemp, monkeypatch):
    fit, seeds = embedding_runs.fit, []

    def stop_at_the_fourth(task, training, **options):
        seeds.append(training.seed)
        if len(seeds) == 4:
            raise KeyboardInterrupt
        return fit(task, training, **options)

    monkeypatch.setattr(embedding_runs, "fit", stop_at_the_fourth)
    command = ("train", recipe, "--data", italian, "-o", tmp_path / "out")
    assert evtemp(*command)[0] == 130
    code, printed, _ = evtemp(*command)
    assert code == 0 and seeds == [1] * 6 + [2] * 5

    table = json.loads((tmp_path / "out/table.json").read_bytes())
    *networks, baseline = table["rows"].values()
    assert len(networks) == 5 and list(table["rows"])[-1] == "SVM cascade"
    assert baseline["strict"]["f1"]["mean"] == baseline["strict"]["f1_class"]["mean"] == 1
    assert [split["documents"] for split in table["corpus"].values()] == [52, 5, 15]
    assert [row["runs"][0]["out_of_vocabulary"]["test"] > 0.2 for row in networks] == [False, True, False, False, False]
    for row in networks:
        first, second = row["strict"]["f1"]["runs"]
        assert row["strict"]["f1"]["mean"] == pytest.approx((first + second) / 2)
        assert row["strict"]["f1"]["spread"] == pytest.approx(abs(first - second) / 2**0.5)
        assert row["mcnemar"]["extent"]["only_first"] == 0  # the baseline makes no mistake

    assert all(f"Table {number}. EVENTI" in printed for number in "123") and "a $x^$ | b" in printed
    assert r"| a $x^$ \| b |" in (tmp_path / "out/table.md").read_text()
    assert (tmp_path / "out/figure.png").read_bytes().startswith(b"\x89PNG")
    assert evtemp(*command)[1] == printed and len(seeds) == 11


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dh-fbk-100.txt", "absent.txt", "absent.txt: no such file"),
        ("DH-FBK 100", "Fastext-It", "a 'name' of its own"),
        ("[1, 2]", "[1, 1]", "'seeds' must be different"),
        ('pipeline"', 'absent"', "spaCy has no pipeline"),
    ],
)
def test_faults_stop_it_before_any_training(old, new, message, recipe, italian, tmp_path, evtemp):
    recipe.write_text(recipe.read_text().replace(old, new))
    code, _, errors = evtemp("train", recipe, "--data", italian, "-o", tmp_path / "out")
    assert code == 1 and message in errors.splitlines()[-1] and "training with" not in errors


@pytest.mark.parametrize("name", ["eventi", "tempeval2-it", "tempeval2-es"])
def test_the_table_recipes_keep_the_papers_settings(name):
    recipe = Recipe.read(RECIPES / f"caselli-table3-{name}.toml")
    model, training = recipe.table("model", ModelSettings), recipe.table("training", TrainingSettings)
    assert (model.num_hidden_layers, model.hidden_size, model.dropout, model.recurrent_dropout) == (2, 100, 0.5, 0.5)
    assert (training.optimizer, training.batch_size, training.max_grad_norm) == ("nadam", 8, 1)
    assert len(recipe.tables("vectors", VectorSource)) >= 3


def test_parts_of_speech_count_tokens_and_classes_count_events():
    events = [Event(0, 1, event_class="STATE", extra={"pos": "VERB"}), Event(2, 10, extra={"pos": "PREPOSITION"})]
    assert count_events([Document(0, "è in grado", events, token_spans=[(0, 1), (2, 4), (5, 10)])]) == {
        "documents": 1,
        "multi_token": 1,
        "pos": {"VERB": 1, "PREPOSITION": 2},
        "classes": {"STATE": 1, "UNKNOWN": 1},
    }


def test_out_of_vocabulary_counts_running_words():
    assert out_of_vocabulary(Counter({"Il": 2, "treno": 5, "zzz": 3}), {"il", "treno"}) == 0.3
