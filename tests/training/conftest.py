"""A made-up corpus and a tiny encoder, so that the real recipes run in seconds."""

import itertools

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import TokenizersBackend, XLMRobertaConfig, XLMRobertaModel

from hf_evtemp import Document, Event, write
from hf_evtemp.training import train

SUBJECTS = ["Nurses", "Pilots", "Miners", "Students", "Dockers"]
VERBS = {"strike": "OCCURRENCE", "march": "OCCURRENCE", "say": "REPORTING", "hope": "I_STATE"}
TENSES = {"did": "PAST", "do": "ONGOING", "will": "FUTURE"}

DATA = """
[[data]]
path = "gold.jsonl"
validation_share = 0.2
"""
DISTILLATION = """
[teacher]
recipe = "teacher.toml"
[[text]]
path = "text.jsonl"
[[data]]
path = "gold.jsonl"
labels = ["extent"]
[[data]]  # nothing to learn from, and every label to validate on
path = "text.jsonl"
validation_path = "gold.jsonl"
"""
TEACHER = """kind = "joint"
[model]
encoder = "{encoder}"
[training]
epochs = 8
batch_size = 8
learning_rate = 5e-3
precision = "fp32"
"""
ADAPTED = TEACHER.replace("[training]", "adapter_rank = 8\n[training]\naverage_decay = 0.5").replace("5e-3", "3e-3")
STUDENT = """kind = "joint"
[model]
backbone = "bilstm"
encoder = "{encoder}"
embedding_size = 16
hidden_size = 16
unknown_rate = 0.01
recase_rate = 0.05
[training]
epochs = 8
batch_tokens = 64
learning_rate = 2e-2
precision = "fp32"
checkpoint_seconds = 0.01
"""


def corpus():
    for number, (subject, verb, tense, no) in enumerate(itertools.product(SUBJECTS, VERBS, TENSES, ("", "not "))):
        before = f"{subject} {tense} {no}"
        event = Event(len(before), len(before) + len(verb), verb, VERBS[verb], TENSES[tense], bool(no))
        yield Document(f"d{number}", f"{before}{verb} here.", [event], "en")


def save_encoder(folder):
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    words = [f"▁{word}" for word in (*SUBJECTS, *map(str.lower, SUBJECTS), *VERBS, *TENSES, "not", "here")]
    vocabulary = [(piece, -1.0) for piece in (*special.values(), *words, *"▁.abcdefghijklmnopqrstuvwxyz")]
    backend = Tokenizer(models.Unigram(vocabulary, 3))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    TokenizersBackend(tokenizer_object=backend, cls_token="<s>", sep_token="</s>", **special).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 4}
    sizes |= {"initializer_range": 0.15, "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    XLMRobertaModel(XLMRobertaConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    """A folder with data and the recipes teacher.toml, adapted.toml, student.toml and distilled.toml."""
    folder = tmp_path_factory.mktemp("workshop")
    save_encoder(folder / "encoder")
    write(corpus(), folder / "gold.jsonl")
    write((Document(f"t{d.id}", d.text) for d in corpus()), folder / "text.jsonl")
    recipes = {"teacher": TEACHER + DATA, "adapted": ADAPTED + DATA, "student": STUDENT + DATA}
    for name, recipe in (recipes | {"distilled": STUDENT + DISTILLATION}).items():
        (folder / f"{name}.toml").write_text(recipe.format(encoder=(folder / "encoder").as_posix()))
    return folder


@pytest.fixture(scope="session")
def trained(workshop):
    """Train one of those recipes, once, and give its folder."""
    return lambda name: train(workshop / f"{name}.toml", data=workshop, output=workshop / "runs" / name)
