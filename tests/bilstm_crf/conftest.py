"""A made-up Italian corpus, small enough for the real recipes to learn it in seconds."""

import itertools

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import TokenizersBackend, XLMRobertaConfig, XLMRobertaModel

from hf_evtemp import Document, Event, write

SUBJECTS = ["Marta", "Paolo", "Irene", "Dario", "Luca", "Sara"]
EVENTS = {"parte": "OCCURRENCE", "spera": "I_STATE", "dichiara": "REPORTING", "va via": "OCCURRENCE"}
TIMES = ["oggi", "domani", "adesso"]
WORDS = [*map(str.lower, SUBJECTS), *" ".join(EVENTS).split(), *TIMES, "."]


def make_corpus():
    for number, (subject, event, time) in enumerate(itertools.product(SUBJECTS, EVENTS, TIMES)):
        start = len(subject) + 1
        marked = Event(start, start + len(event), event, EVENTS[event], extra={"pos": "VERB"})
        yield Document(f"d{number}", f"{subject} {event} {time}.", [marked], "it")


def write_vectors(path, *, header, words=WORDS):
    rows = np.random.default_rng(0).normal(size=(len(words), 12))
    lines = [f"{word} {' '.join(f'{value:.3f}' for value in row)}\n" for word, row in zip(words, rows, strict=True)]
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join([f"{len(words)} 12\n"] * header + lines), encoding="utf-8")


def save_encoder(folder):
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    pieces = [*special.values(), *(f"▁{word}" for word in WORDS), *"▁abcdefghijklmnopqrstuvwxyz"]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    TokenizersBackend(tokenizer_object=backend, cls_token="<s>", sep_token="</s>", **special).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"initializer_range": 0.15, "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    XLMRobertaModel(XLMRobertaConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)


@pytest.fixture(scope="session")
def italian(tmp_path_factory):
    """A data folder: gold.jsonl, text.jsonl, an encoder, and what the EVENTI recipe reads."""
    folder = tmp_path_factory.mktemp("italian")
    documents = list(make_corpus())
    write(documents, folder / "gold.jsonl")
    write((Document(f"t{d.id}", d.text) for d in documents), folder / "text.jsonl")
    save_encoder(folder / "encoder")

    test, development = documents[::5], documents[1::15]
    for document, name in zip(development, ["001", "008", "011", "001.a", "001.b"], strict=True):
        document.id = f"cs.morph{name}"
    train = [document for document in documents if document not in test]
    root = folder / "EVENTI_ELG"
    write(train[:30], root / "EVENTI_CORPUS/Training-EVENTI-FBK/training-data/part", format="cat")
    write(train[30:], root / "EVENTI_CORPUS/Training-EVENTI-ILC", format="cat")
    write(test, root / "EVENTI_Task_EVALITA_2014_Test-Gold_MAIN/Gold-Main/Gold-Main_taskABCD", format="cat")
    for name in ("berardi2015-w2v.txt", "wiki.it.vec", "ilc-itwack.txt", "dh-fbk-100.txt"):
        write_vectors(folder / "vectors" / name, header=True)
    write_vectors(folder / "vectors/berardi2015-glove.txt", header=False, words=WORDS[:-1])  # has no full stop
    return folder
