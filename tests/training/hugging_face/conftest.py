"""A small untrained folder of each architecture."""

import functools

import numpy as np
import pytest
import torch

import hf_evtemp
import hf_evtemp.auto
from hf_evtemp.models.chain_words import SHAPES, Context
from hf_evtemp.models.configuration_bilstm_crf import BiLstmCrfConfig
from hf_evtemp.models.modeling_bilstm_crf import BiLstmCrfModel
from hf_evtemp.models.tokenization_bilstm_crf import BiLstmCrfTokenizer
from hf_evtemp.training import chain_setup, joint_setup
from hf_evtemp.training.vectors import WordVectors

JOINT = {
    "joint-bilstm": {"backbone": "bilstm", "embedding_size": 16, "hidden_size": 16},
    "joint-encoder": {},
    "joint-adapters": {"adapter_rank": 4},
}
CHAIN = {
    "chain-lstm": {"bidirectional": True, "attention": True, "word_features": ["target"]},
    "chain-cnn": {"encoder": "cnn", "context": "window"},
    "chain-tree": {"encoder": "tree-lstm", "context": "tree"},
}


def build(name, encoder, words):
    torch.manual_seed(0)
    if name in JOINT:
        return joint_setup.build(joint_setup.ModelSettings(encoder=str(encoder), **JOINT[name]), words, {})
    if name in CHAIN:
        settings, entries = chain_setup.ModelSettings(hidden_size=16, **CHAIN[name]), ["<pad>", *SHAPES, *words]
        context = Context(("will", "strike"), 1, (1, -1), ("aux", "root"), ("AUX", "VERB"))
        tokenizer = chain_setup.build_tokenizer(settings, entries, [context])
        vectors = WordVectors(entries, np.random.default_rng(0).normal(size=(len(entries), 16)).astype("float32"))
        return chain_setup.build_model(settings, vectors, tokenizer, {}), tokenizer
    config = BiLstmCrfConfig(vocab_size=len(words) + 2, embedding_size=16, hidden_size=16, alphabet_size=7, dropout=0.0)
    return BiLstmCrfModel(config), BiLstmCrfTokenizer(words=["<pad>", "<unk>", *words], alphabet="aeiou")


@pytest.fixture(scope="session")
def gold(workshop):
    return list(hf_evtemp.read(workshop / "gold.jsonl"))


@pytest.fixture(scope="session")
def untrained(workshop, gold, tmp_path_factory):
    """Gives the folder of an architecture, by its name."""
    words = sorted({word for document in gold for word in document.text.lower().replace(".", " .").split()})

    @functools.cache
    def folder_of(name):
        folder = tmp_path_factory.mktemp(name)
        for part in build(name, workshop / "encoder", words):
            part.save_pretrained(folder)
        return folder

    return folder_of


@pytest.fixture(params=[*JOINT, *CHAIN, "bilstm-crf"])
def architecture(request):
    return request.param
