"""The tokenizers take the options that any other does."""

import pytest
import torch
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer, DataCollatorWithPadding

TEXTS = ["Pilots will not strike here", "Say"]


@pytest.fixture(scope="module", params=["joint-bilstm", "joint-encoder", "chain-lstm", "bilstm-crf"])
def parts(request, untrained):
    return AutoModel.from_pretrained(untrained(request.param)), AutoTokenizer.from_pretrained(untrained(request.param))


@pytest.mark.parametrize(
    ("options", "lengths"),
    [
        ({}, [5, 1]),
        ({"padding": True, "truncation": True, "add_special_tokens": False}, [5, 5]),
        ({"padding": "max_length", "max_length": 7}, [7, 7]),
        ({"padding": "max_length", "max_length": 3, "truncation": True}, [3, 3]),
        ({"truncation": True, "max_length": 2}, [2, 1]),
        ({"padding": True, "pad_to_multiple_of": 4}, [8, 8]),
        ({"return_tensors": "np"}, [5, 5]),
    ],
)
def test_padding_and_truncation(parts, options, lengths):
    _, tokenizer = parts
    batch = tokenizer(TEXTS, return_offsets_mapping=True, **options)
    assert all(list(map(len, rows)) == lengths for rows in batch.values())
    assert list(map(sum, batch["attention_mask"])) == [min(5, lengths[0]), 1]
    assert batch.word_ids(1) == [0] + [None] * (lengths[1] - 1)
    assert batch.tokens(1) == ["Say"] + [tokenizer.pad_token] * (lengths[1] - 1)
    assert [list(pair) for pair in batch["offset_mapping"][0][:2]] == [[0, 6], [7, 11]]


def test_nothing_is_cut_unless_asked(parts):
    _, tokenizer = parts
    assert [len(tokenizer("a " * 900, **options)["input_ids"]) for options in ({}, {"truncation": True})] == [900, 128]


@pytest.mark.parametrize("batched", [False, True])
def test_a_mapped_dataset_collates_to_the_batch_of_its_texts(parts, batched):
    model, tokenizer = parts
    texts = Dataset.from_dict({"text": TEXTS})
    rows = texts.map(lambda row: tokenizer(row["text"]), batched=batched, remove_columns="text")
    batch = DataCollatorWithPadding(tokenizer)(list(rows))
    torch.testing.assert_close(dict(batch), dict(tokenizer(TEXTS, return_tensors="pt")))
    alone = model(**tokenizer(TEXTS[0], return_tensors="pt")).logits
    torch.testing.assert_close(model(**batch).logits[:1], alone)


@given(st.lists(st.sampled_from(["l'accordo", "didn't", "Pilots", "🔥", "U.S.", ",", "sit-in", "here."]), min_size=1))
def test_words_read_as_their_text_does(parts, words):
    _, tokenizer = parts
    split = tokenizer(words, is_split_into_words=True, return_offsets_mapping=True)
    assert split["input_ids"] == tokenizer(" ".join(words))["input_ids"]
    rebuilt = [""] * len(words)
    for word, (start, end) in zip(split.word_ids(), split["offset_mapping"], strict=True):
        rebuilt[word] += words[word][start:end]
    assert rebuilt == words


@pytest.mark.parametrize("name", ["joint-bilstm", "joint-encoder", "bilstm-crf"])
def test_empty_texts_have_no_words(name, untrained):
    model, tokenizer = AutoModel.from_pretrained(untrained(name)), AutoTokenizer.from_pretrained(untrained(name))
    assert model(**tokenizer(["", None], return_tensors="pt")).logits.shape == (2, 0, 15)
    batch = DataCollatorWithPadding(tokenizer)([tokenizer(""), tokenizer("Say so")])
    assert batch["attention_mask"].tolist() == [[0, 0], [1, 1]] and model(**batch).logits.isfinite().all()


def test_what_cannot_be_honoured_is_refused(parts):
    _, tokenizer = parts
    with pytest.raises(ValueError, match="on the right"):
        tokenizer(TEXTS, padding=True, padding_side="left")
    with pytest.raises(ValueError, match="is_split_into_words=True"):
        tokenizer([["Say"]])
    with pytest.raises(TypeError, match="stride"):
        tokenizer(TEXTS, stride=2)
