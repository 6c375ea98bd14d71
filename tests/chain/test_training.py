import itertools
import json
import shutil

import numpy as np
import pytest

import hf_evtemp
from hf_evtemp.models.chain_words import SHAPES
from hf_evtemp.models.heads import BEGIN, STATUS, WIDTH
from hf_evtemp.tagging.passage import Passage
from hf_evtemp.training import chain
from hf_evtemp.training.chain_setup import VocabularySettings, make_vocabulary
from hf_evtemp.training.kinds import train
from hf_evtemp.training.vectors import VectorSettings


def test_a_recipe_learns_its_corpus_and_its_folder_stands_alone(trained, data, tmp_path, evtemp):
    folder = shutil.copytree(trained, tmp_path / "moved")
    code, out, _ = evtemp("evaluate", data / "corpus.jsonl", "--model", folder, "--json")
    assert (code, json.loads(out)["status"]["macro_f1"]) == (0, 1.0)
    assert (folder / "parser" / "resources.json").exists()
    record = (folder / "training.json").read_text()
    assert json.loads(record)["validation_f1"]["corpus.jsonl"] == {"PAST": 1, "ONGOING": 1, "FUTURE": 1}
    assert str(data) not in record + (folder / "config.json").read_text()


def test_a_teachers_probabilities_on_unlabelled_text_are_learnt(data, write_recipe, write_jsonl, tmp_path, monkeypatch):
    class Teacher:
        def probabilities(self, documents, title):
            forms = np.array(Passage(documents, pack_words=0).forms)
            probabilities = np.zeros((len(forms), WIDTH))
            probabilities[forms == "vigil", BEGIN] = probabilities[forms == "vigil", STATUS.start + 2] = 1
            return probabilities

    monkeypatch.setattr(chain, "prepare_teacher", lambda *_: Teacher())
    text = write_jsonl([{"id": f"t{n}", "text": f"They ended {n} of the vigil."} for n in range(40)])
    recipe = write_recipe(more=f"[teacher]\nfolder = 'unused'\n[[text]]\npath = '{text}'")
    rising = itertools.count()  # keeps the last epoch, as the gold data is learnt in the first
    monkeypatch.setattr(chain, "validate", lambda *_: {"score": next(rising)})
    tagger = hf_evtemp.load(train(recipe, data=data, output=tmp_path / "model"))
    record = {"text": "They ended 77 of the vigil.", "events": [{"start": 21, "end": 26}]}
    assert tagger(record, given_spans=True).events[0].status == "FUTURE"  # the gold data would say PAST


def test_a_model_of_spacy_trees_runs_on_spacy_and_refuses_ud(data, write_recipe, tmp_path):
    pytest.importorskip("en_core_web_sm", reason="needs the spacy extra and en_core_web_sm")
    folder = train(write_recipe(more="[parser]\nname = 'spacy'"), data=data, output=tmp_path / "model")
    record = {"text": "Pilots will launch their strike.", "events": [{"start": 25, "end": 31}]}
    assert hf_evtemp.load(folder)(record, given_spans=True).events[0].status == "FUTURE"
    with pytest.raises(hf_evtemp.EvtempError, match="trained on spacy trees"):
        hf_evtemp.load(folder, parser="compact")


def test_the_vocabulary_holds_the_datas_words_first_and_fills_up_from_the_vectors(data):
    settings = VocabularySettings(size=4, dimensions=3, fold_case=True)
    counts = {"Strike": 3, "strike": 4, "unlisted": 6, "rare": 1, "will": 2}
    words, matrix = make_vocabulary(counts, settings, VectorSettings(path="vectors.txt", format="glove"), data)
    assert words == ["<pad>", *SHAPES, "strike", "unlisted", "will", "are"]
    assert matrix.shape == (len(words), 3)
    assert matrix.any(1).tolist() == [False] + [True] * (len(words) - 1)


@pytest.mark.parametrize(
    ("model", "more", "message"),
    [
        ("encoder = 'gru'", "", "encoder"),
        ("encoder = 'cnn'\nattention = true", "", "for the lstm encoder"),
        ("encoder = 'tree-lstm'\ncontext = 'window'", "", "a window is no tree"),
        ("word_features = ['colour']", "", "unknown word feature 'colour'"),
        ("max_depth = -1", "", "0 or more"),
        ("", "[parser]\nname = 'corenlp'", "unknown parser"),
        ("", "labels = ['class']", "no labelled events"),
        ("", "[[data]]\npath = 'corpus.jsonl'\nlang = 'es'", "one language"),
    ],
)
def test_a_bad_recipe_is_one_line_and_trains_nothing(data, write_recipe, tmp_path, evtemp, model, more, message):
    code, _, err = evtemp("train", write_recipe(model, more), "--data", data, "-o", tmp_path / "out")
    assert (code, len(err.splitlines())) == (1, 1)
    assert message in err
    assert not list(tmp_path.rglob("*.pt"))


def test_an_unknown_status_is_refused_with_its_line(data, write_recipe, write_jsonl, tmp_path):
    bad = write_jsonl([{"text": "Fine."}, {"text": "A strike.", "events": [{"start": 2, "end": 8, "status": "SOON"}]}])
    with pytest.raises(hf_evtemp.EvtempError, match=r"input\.jsonl:2: unknown status 'SOON'"):
        train(write_recipe(more=f"[[data]]\npath = '{bad}'"), data=data, output=tmp_path / "out")
