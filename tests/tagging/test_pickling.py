import os
import pickle
import shutil

import pytest

import hf_evtemp

TEXT = "Drivers will strike on Friday."


def test_a_tagger_pickles_as_its_model():
    tagger = hf_evtemp.load(workers=1)
    assert len(pickled := pickle.dumps(tagger)) < 2_000
    assert pickle.loads(pickled)(TEXT) == tagger(TEXT)


def test_a_pickle_never_stands_for_weights_saved_since(tmp_path):
    tagger = hf_evtemp.load(folder := shutil.copytree(hf_evtemp.model_path(), tmp_path / "model"), workers=1)
    os.utime(folder / "model.safetensors", (0, 0))
    with pytest.raises((TypeError, AttributeError), match="pickle"):
        pickle.dumps(tagger)
