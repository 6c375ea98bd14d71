"""A small made-up corpus, in which a mention's status follows from a governing word."""

import itertools
import json

import numpy as np
import pytest

from hf_evtemp.training.kinds import train

SUBJECTS = ("Drivers", "Nurses", "Students", "Miners", "Teachers", "Farmers")
MENTIONS = ("strike", "protest", "march", "rally")
VERBS = {"PAST": "ended", "ONGOING": "are continuing", "FUTURE": "will launch"}

RECIPE = """
kind = "chain"
[vectors]
path = "vectors.txt"
format = "glove"
[model]
hidden_size = 16
dropout = 0.1
{model}
[training]
epochs = 6
batch_size = 8
learning_rate = 0.03
precision = "fp32"
[[data]]
path = "corpus.jsonl"
lang = "en"
validation_share = 0.25
{more}
"""


@pytest.fixture(scope="session")
def sentences():
    """The words before the mention, the mention, and its status."""
    return [(f"{s} {VERBS[status]} their", m, status) for s, m, status in itertools.product(SUBJECTS, MENTIONS, VERBS)]


@pytest.fixture(scope="session")
def data(tmp_path_factory, sentences):
    pytest.importorskip("gensim", reason="needs the research extra")
    folder = tmp_path_factory.mktemp("chain-data")
    with (folder / "corpus.jsonl").open("w") as stream:
        for number, (before, mention, status) in enumerate(sentences):
            event = {"start": len(before) + 1, "end": len(before) + 1 + len(mention), "status": status}
            print(json.dumps({"id": f"d{number}", "text": f"{before} {mention}.", "events": [event]}), file=stream)
    words = sorted({word.lower() for before, mention, _ in sentences for word in (*before.split(), mention)})
    vectors = np.random.default_rng(0).normal(size=(len(words), 12)).round(3)
    lines = (" ".join([word, *map(str, vector)]) + "\n" for word, vector in zip(words, vectors, strict=True))
    (folder / "vectors.txt").write_text("".join(lines))
    return folder


@pytest.fixture(scope="session")
def write_recipe(tmp_path_factory):
    def write(model="", more=""):
        path = tmp_path_factory.mktemp("recipe") / "chain.toml"
        path.write_text(RECIPE.format(model=model, more=more))
        return path

    return write


@pytest.fixture(scope="session")
def trained(data, write_recipe):
    recipe = write_recipe('word_features = ["role", "shape"]\nbare_rate = 0.2\nunknown_rate = 0.05')
    return train(recipe, data=data, output=recipe.parent / "model")
