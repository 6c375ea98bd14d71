"""The bilstm-crf recipe kind, and tagging with what it trains."""

import json

import numpy as np
import pytest

import hf_evtemp
from hf_evtemp import Document, Event
from hf_evtemp.training.kinds import train
from hf_evtemp.training.vector_sources import VectorSource, make_vectors

RECIPE = """kind = "bilstm-crf"
[model]
hidden_size = 12
dropout = 0.1
recurrent_dropout = 0.1
[training]
optimizer = "nadam"
learning_rate = 0.03
batch_size = 8
epochs = 6
precision = "fp32"
[vectors]
path = "vectors/wiki.it.vec"
format = "word2vec"
[[data]]
path = "gold.jsonl"
validation_share = 0.2
"""


def run(recipe, italian, folder):
    (folder / "recipe.toml").write_text(recipe)
    return train(folder / "recipe.toml", data=italian, output=folder / "model")


def found(document):
    return [(event.text, event.event_class) for event in document.events]


@pytest.fixture(scope="module")
def folder(italian, tmp_path_factory):
    return run(RECIPE, italian, tmp_path_factory.mktemp("bilstm-crf"))


def test_it_learns_extents_and_classes(folder):
    tagger = hf_evtemp.load(folder)
    document = tagger("Sara va via domani. Luca spera oggi.")
    assert found(document) == [("va via", "OCCURRENCE"), ("spera", "I_STATE")]
    assert all(0.5 < event.score <= 1 and event.status is None for event in document.events)
    assert (tagger.languages, tagger.outputs) == (("it",), ("extent", "class"))
    assert json.loads((folder / "training.json").read_bytes())["validation"]["score"] == 1


def test_given_spans_get_a_class_and_the_probability_of_an_event(folder):
    given = Document(0, "Luca dichiara oggi.", [Event(5, 13), Event(0, 4)])
    verb, name = hf_evtemp.load(folder)(given, given_spans=True).events
    assert verb.event_class == "REPORTING" and name.event_class in hf_evtemp.EVENT_CLASSES
    assert name.score < 0.5 < verb.score


def test_blank_texts_and_long_ones_keep_their_places(folder):
    tagger = hf_evtemp.load(folder)
    texts = ["", None, "🔥  Marta\u00a0parte oggi.\r\n", "Irene spera adesso. " * 400, " "]
    batch = list(tagger.pipe(texts))
    assert [len(document.events) for document in batch] == [0, 0, 1, 400, 0]
    assert list(map(found, batch)) == [found(tagger(text)) for text in texts]
    assert all(d.text[e.start : e.end] == e.text for d in batch for e in d.events)


def test_a_model_without_classes_decoded_from_marginals(italian, tmp_path):
    recipe = RECIPE.replace("[training]", 'decoding = "marginals"\nendings = 5\nunknown_rate = 0.05\n[training]')
    tagger = hf_evtemp.load(run(f'{recipe}labels = ["extent"]', italian, tmp_path))
    assert tagger.outputs == ("extent",)
    assert found(tagger("Sara va via domani.")) == [("va via", None)]


def test_a_teacher_gives_the_classes_that_the_gold_data_lacks(italian, tmp_path):
    teacher = f'kind = "joint"\n[model]\nencoder = "{(italian / "encoder").as_posix()}"\n'
    teacher += '[training]\nepochs = 8\nbatch_size = 8\nlearning_rate = 5e-3\nprecision = "fp32"\n'
    (tmp_path / "teacher.toml").write_text(teacher + RECIPE[RECIPE.index("[[data]]") :])
    recipe = f'{RECIPE}labels = ["extent"]\n[teacher]\nrecipe = "teacher.toml"\n[[text]]\npath = "text.jsonl"'
    # Validates classes and teaches none, so that the epoch kept is one that has learnt them.
    recipe += '\n[[data]]\npath = "text.jsonl"\nexhaustive = false\nvalidation_path = "gold.jsonl"'
    tagger = hf_evtemp.load(run(recipe, italian, tmp_path))
    assert found(tagger("Dario spera oggi. Sara dichiara domani.")) == [("spera", "I_STATE"), ("dichiara", "REPORTING")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dropout = 0.1", "dropout = 1.0", "must be from 0 to below 1"),
        ("hidden_size = 12", "hidden_size = 0", "sizes must be above 0"),
        ("wiki.it.vec", "absent.vec", "absent.vec: no such file"),
        ('format = "word2vec"', 'train = "word2vec"', "give one of"),
        ("validation_share = 0.2", 'labels = ["class"]', "marks every event's extent"),
    ],
)
def test_a_bad_recipe_gets_one_line(old, new, message, italian, tmp_path, evtemp):
    (tmp_path / "bad.toml").write_text(RECIPE.replace(old, new, 1))
    code, _, errors = evtemp("train", tmp_path / "bad.toml", "--data", italian, "-o", tmp_path / "out")
    assert code == 1 and message in errors and errors.count("\n") == 1


@pytest.mark.parametrize(("method", "covered"), [("word2vec", []), ("fasttext", ["partire"])])
def test_trained_vectors_repeat_and_only_fasttext_has_unseen_words(method, covered, italian, tmp_path):
    pytest.importorskip("gensim")
    source = VectorSource(train=method, text=["text.jsonl"], size=8, epochs=2)
    first, second = (make_vectors(source, ["Marta", "parte", "partire"], italian, cache=tmp_path / c) for c in "ab")
    assert first.words == ["marta", "parte", *covered]
    assert np.array_equal(first.matrix, second.matrix)


def test_held_out_words_do_not_shape_the_vectors(italian, tmp_path):
    pytest.importorskip("sklearn")
    source = VectorSource(encoder=str(italian / "encoder"), size=3, standardize=True)
    words = ["marta", "parte", "spera", "oggi", "domani"]
    alone = make_vectors(source, words, italian, cache=tmp_path)
    with_others = make_vectors(source, words, italian, cache=tmp_path, others=["zuppa", "luca"])
    assert with_others.words == [*words, "zuppa", "luca"]
    np.testing.assert_allclose(with_others.matrix[:5], alone.matrix, atol=1e-5)
    assert alone.matrix.std() == pytest.approx(0.5)
