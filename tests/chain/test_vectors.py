import gzip

import numpy as np
import pytest

from hf_evtemp.errors import EvtempError
from hf_evtemp.training.vectors import VectorSettings, load_vectors

gensim = pytest.importorskip("gensim")

WORDS = ["the", "strike", "Paris", "città", "march"]
MATRIX = np.arange(15, dtype=np.float32).reshape(5, 3)


def write_vectors(path, format):
    vectors = gensim.models.KeyedVectors(3)
    vectors.add_vectors(WORDS, MATRIX)
    vectors.save_word2vec_format(str(path), binary=format == "word2vec-binary", write_header=format != "glove")
    return VectorSettings(path=path.name, format=format)


@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove"])
def test_files_give_the_wanted_words_then_the_common_ones(tmp_path, format, name):
    settings = write_vectors(tmp_path / name, format)
    words, matrix = load_vectors(settings, ["città", "unseen", "STRIKE", "paris", "città"], tmp_path, common=1)
    assert words == ["città", "STRIKE", "paris", "the"]
    np.testing.assert_array_equal(matrix, MATRIX[[3, 1, 2, 0]])


def test_glove_words_with_spaces_are_passed_over(tmp_path):
    (tmp_path / "v.gz").write_bytes(gzip.compress(b"a 1 2\n. . . 3 4\n. 5 6\n"))
    words, matrix = load_vectors(VectorSettings(path="v.gz", format="glove"), ["."], tmp_path)
    assert (words, matrix.tolist()) == (["."], [[5, 6]])


def test_fasttext_composes_unseen_words(tmp_path):
    model = gensim.models.FastText([WORDS], vector_size=4, min_count=1, bucket=50, epochs=1, workers=1)
    gensim.models.fasttext.save_facebook_model(model, str(tmp_path / "v.bin"))
    words, matrix = load_vectors(VectorSettings(path="v.bin", format="fasttext"), ["strike", "strikers"], tmp_path)
    assert words == ["strike", "strikers"]
    np.testing.assert_allclose(matrix, model.wv[words], atol=1e-6)


def test_spacy_package(tmp_path):
    nlp = pytest.importorskip("spacy").blank("en")
    for word, vector in zip(WORDS, MATRIX, strict=True):
        nlp.vocab.set_vector(word, vector)
    nlp.to_disk(tmp_path)
    words, matrix = load_vectors(VectorSettings(package=str(tmp_path)), ["March", "unseen"], tmp_path)
    assert (words, matrix.tolist()) == (["March"], [MATRIX[4].tolist()])


@pytest.mark.parametrize(
    ("written", "claimed"),
    [("glove", "word2vec"), ("word2vec", "glove"), ("glove", "word2vec-binary"), ("word2vec-binary", "fasttext")],
)
def test_a_wrong_format_is_one_line(tmp_path, written, claimed):
    write_vectors(tmp_path / "v", written)
    with pytest.raises(EvtempError, match=f"not {claimed} vectors"):
        load_vectors(VectorSettings(path="v", format=claimed), WORDS, tmp_path)
