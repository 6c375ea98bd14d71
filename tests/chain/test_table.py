import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_evtemp.errors import EvtempError
from hf_evtemp.scoring.t_test import paired_t_test
from hf_evtemp.syntax.text_parser import TextParser
from hf_evtemp.training import chain_folds, chain_table
from hf_evtemp.training.chain_folds import TUNING, ProtocolSettings, assign_folds
from hf_evtemp.training.recipe import Recipe

RECIPES = Path(__file__).parents[2] / "recipes"
LABELS = {"PAST": "PA", "ONGOING": "OG", "FUTURE": "FP"}


@pytest.fixture
def eventstatus(tmp_path, data, sentences):
    """The paper's recipe at a small size, with made-up files in the layout that it expects."""
    folder = tmp_path / "data" / "English" / "annotated-texts"
    folder.mkdir(parents=True)
    for number, (before, mention, status) in enumerate(sentences):
        chunk = f"<CHUNK>\n{before} {mention} ||| {LABELS[status]} NO=0 .\n</CHUNK> ||| CU NO=0\n"
        (folder / f"{number}.txt").write_text(f"\nTitle\n\nMetadata\n\n{chunk}")
    vectors = pytest.importorskip("gensim").models.KeyedVectors.load_word2vec_format(
        data / "vectors.txt", no_header=True
    )
    vectors.save_word2vec_format(str(tmp_path / "GoogleNews-vectors-negative300.bin.gz"), binary=True)
    recipe = (RECIPES / "dai-table1-eventstatus.toml").read_text()
    for paper, small in [
        ('name = "stanza"', 'name = "compact"'),
        ("folds = 10", "folds = 3"),
        ("[0.0, 0.25, 0.5]", "[0.9, 0.0]"),
        ("hidden_size = 300", "hidden_size = 12"),
        ("epochs = 50", "epochs = 8"),
        ("learning_rate = 0.001", "learning_rate = 0.03"),
        ("batch_size = 32", "batch_size = 6"),
    ]:
        assert paper in recipe
        recipe = recipe.replace(paper, small)
    (tmp_path / "table.toml").write_text(recipe)
    return "train", tmp_path / "table.toml", "--data", tmp_path, "-o"


def test_the_papers_recipe_makes_the_table_and_resumes_fold_by_fold(eventstatus, tmp_path, evtemp, monkeypatch):
    code, printed, _ = evtemp(*eventstatus, tmp_path / "whole")
    table = json.loads((tmp_path / "whole" / "table.json").read_text())
    assert code == 0
    assert list(table["rows"]) == ["CNN, window", "LSTM, window", "CNN, chain", "LSTM, chain", "Tree-LSTM"]
    assert [sum(counts.values()) for counts in table["mentions"].values()] == [58, 14]
    for name, row in table["rows"].items():
        assert name in printed
        assert f"| {name} |" in (tmp_path / "whole" / "table.md").read_text()
        assert row["targets"]["all"]["mentions"] == 58
        assert row["targets"]["all"]["macro_f1"] > 0.8
        best = max(row["tuning"], key=lambda trial: trial["tuning_macro_f1"])
        assert (row["dropout"], row["epochs"]) == (best["dropout"], best["epochs"])
    lengths = [row["targets"]["noun"]["mean_length"] for row in table["rows"].values()]
    assert lengths[3] < lengths[1] < lengths[4]
    assert len(table["t_tests"]) == 4

    fit, sizes = chain_folds.fit, []

    def fit_and_stop_once(task, *arguments, **options):
        sizes.append(round(sum(example.labels.sum() for example in task.examples)))
        if len(sizes) == 7:
            raise KeyboardInterrupt
        return fit(task, *arguments, **options)

    monkeypatch.setattr(chain_folds, "fit", fit_and_stop_once)
    assert evtemp(*eventstatus, tmp_path / "stopped")[0] == 130
    assert not (tmp_path / "stopped" / "table.json").exists()
    monkeypatch.setattr(TextParser, "parse", lambda *_: pytest.fail("parsed again"))
    assert evtemp(*eventstatus, tmp_path / "stopped")[:2] == (0, printed)
    assert evtemp(*eventstatus, tmp_path / "stopped")[:2] == (0, printed)  # finished, so only printed
    assert len(sizes) == 5 * 4 + 1
    assert set(sizes) == {38, 39}  # two folds of three, and never the tuning split


@pytest.mark.parametrize("path", sorted(RECIPES.glob("dai-table1-*.toml")), ids=lambda path: path.stem)
def test_the_recipes_keep_the_papers_networks(path):
    recipe = Recipe.read(path)
    rows = [
        (m.encoder, m.context, m.hidden_size, m.word_features, m.max_depth) for _, m in chain_table._read_rows(recipe)
    ]
    pairs = [("cnn", "window"), ("lstm", "window"), ("cnn", "chain"), ("lstm", "chain"), ("tree-lstm", "tree")]
    assert rows[:5] == [(*pair, 300, [], None) for pair in pairs]
    assert {"optimizer": "rmsprop", "learning_rate": 0.001, "epochs": 50}.items() <= recipe.content["training"].items()


@given(st.lists(st.integers(1, 6), min_size=13, max_size=40), st.integers(0, 9))
def test_folds_keep_documents_whole_and_are_even(sizes, seed):
    names = [f"d{number}" for number, size in enumerate(sizes) for _ in range(size)]
    folds = assign_folds(names, ProtocolSettings(), seed)
    placed = set(zip(names, folds.tolist(), strict=True))
    assert len(placed) == len(sizes)
    assert sum(fold == TUNING for _, fold in placed) == round(0.2 * len(sizes))
    counts = Counter(folds[folds != TUNING].tolist())
    assert len(counts) == 10
    assert max(counts.values()) - min(counts.values()) <= max(sizes)
    np.testing.assert_array_equal(assign_folds(names[::-1], ProtocolSettings(), seed), folds[::-1])


def test_too_few_documents_are_refused():
    with pytest.raises(EvtempError, match="5 labelled documents are too few"):
        assign_folds(list("abcde"), ProtocolSettings(), 0)


def test_the_t_test_is_paired_and_two_sided():
    pytest.importorskip("scipy", reason="needs the research extra")
    # Differences 1, 2, 3 give t = 2√3, and with two degrees of freedom p = 1 - t / √(2 + t²).
    expected = {"difference": 2, "t": 12**0.5, "p": 1 - (12 / 14) ** 0.5}
    assert paired_t_test([11, 52, 33], [10, 50, 30]) == pytest.approx(expected)
    assert paired_t_test([2, 3], [1, 2]) == {"difference": 1, "t": None, "p": None}
