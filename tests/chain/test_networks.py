import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

import hf_evtemp.auto  # noqa: F401
from hf_evtemp.models.chain_words import SHAPES, Context, feature_labels
from hf_evtemp.tagging.chain import status_probabilities
from hf_evtemp.training.chain_setup import ModelSettings, build_model, build_tokenizer
from hf_evtemp.training.vectors import WordVectors

WORDS = ["will", "launch", "their", "protest", "March", "march"]
NETWORKS = {
    "lstm": {},
    "stacked": {"layers": 2},
    "bidirectional": {"bidirectional": True, "layers": 2},
    "attention": {"attention": True, "bidirectional": True, "word_features": ["role", "relation"]},
    "cnn": {"encoder": "cnn"},
    "even cnn": {"encoder": "cnn", "filter_size": 2},
    "tree-lstm": {"encoder": "tree-lstm", "context": "tree"},
}


def context(words, heads, target=0):
    return Context(tuple(words), target, tuple(heads), ("dep",) * len(words), ("X",) * len(words))


EXAMPLE = context(WORDS[:4], [1, -1, 3, 1], 3)


@st.composite
def trees(draw):
    order = draw(st.permutations(range(draw(st.integers(1, 9)))))
    heads = [-1] * len(order)
    for rank, word in enumerate(order[1:], 1):
        heads[word] = order[draw(st.integers(0, rank - 1))]
    return context([draw(st.sampled_from(WORDS)) for _ in order], heads, draw(st.sampled_from(order)))


def build(**options):
    torch.manual_seed(0)
    model_settings, entries = ModelSettings(hidden_size=5, **options), ["<pad>", *SHAPES, *WORDS]
    vectors = WordVectors(entries, np.random.default_rng(0).normal(size=(len(entries), 4)).astype(np.float32))
    tokenizer = build_tokenizer(model_settings, entries, [EXAMPLE])
    return build_model(model_settings, vectors, tokenizer, {}).eval(), tokenizer


@pytest.fixture(scope="module", params=NETWORKS)
def network(request):
    return build(**NETWORKS[request.param])


@settings(max_examples=12)
@given(st.lists(trees(), min_size=2, max_size=5))
def test_a_mention_scores_the_same_alone_and_in_any_batch(network, contexts):
    model, tokenizer = network
    rows = list(map(tokenizer.encode_context, contexts))
    alone = np.concatenate([status_probabilities(model, [row]) for row in rows])
    np.testing.assert_allclose(status_probabilities(model, rows), alone, atol=1e-6)


def test_saving_and_loading_keeps_the_scores(network, tmp_path):
    model, tokenizer = network
    expected = model(**tokenizer.encode_contexts([EXAMPLE], return_tensors="pt")).logits
    for folder in (tmp_path / "first", tmp_path / "second"):
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    torch.testing.assert_close(model(**tokenizer.encode_contexts([EXAMPLE], return_tensors="pt")).logits, expected)
    assert model.config.id2label == {0: "PAST", 1: "ONGOING", 2: "FUTURE"}


def test_every_weight_learns(network):
    model, tokenizer = network
    model(**tokenizer.encode_contexts([EXAMPLE], return_tensors="pt"), labels=torch.tensor([2])).loss.backward()
    assert [name for name, w in model.named_parameters() if w.requires_grad and not w.grad.any()] == []


def recursive_tree_lstm(encoder, vectors, heads, word):
    children = [recursive_tree_lstm(encoder, vectors, heads, c) for c, head in enumerate(heads) if head == word]
    admit, reveal, update, forget = encoder.from_word(vectors[word]).chunk(4)
    summed = encoder.from_children(sum((state for state, _ in children), torch.zeros(5))).chunk(3)
    memory = torch.sigmoid(admit + summed[0]) * torch.tanh(update + summed[2])
    for state, child_memory in children:
        memory = memory + torch.sigmoid(forget + encoder.from_child(state)) * child_memory
    return torch.sigmoid(reveal + summed[1]) * torch.tanh(memory), memory


@settings(max_examples=30)
@given(st.lists(trees(), min_size=1, max_size=4))
def test_the_batched_tree_lstm_agrees_with_a_recursive_one(contexts):
    model, tokenizer = build(**NETWORKS["tree-lstm"])
    batch = tokenizer.encode_contexts(contexts, return_tensors="pt")
    vectors = model.embeddings(batch["input_ids"]).requires_grad_()
    batched = model.encoder(vectors, batch["input_ids"] > 0, batch["head_ids"])
    pairs = zip(vectors, contexts, strict=True)
    plain = torch.stack([recursive_tree_lstm(model.encoder, v, c.heads, c.heads.index(-1))[0] for v, c in pairs])
    torch.testing.assert_close(batched, plain)
    torch.testing.assert_close(*(torch.autograd.grad(states.sum(), vectors)[0] for states in (batched, plain)))


@pytest.mark.parametrize("heads", [[-1, -1, 0], [1, 0, 0], [-1, 2, 1]])
def test_the_tree_lstm_refuses_what_is_no_tree(heads):
    model, _ = build(**NETWORKS["tree-lstm"])
    with pytest.raises(ValueError, match="root"):
        model(torch.tensor([[1, 2, 3]]), head_ids=torch.tensor([heads]))


def test_the_bidirectional_stack_agrees_with_torchs_packed_one():
    encoder = build(**NETWORKS["bidirectional"])[0].encoder
    reference = torch.nn.LSTM(4, 5, num_layers=2, bidirectional=True)
    reference.load_state_dict(
        {
            name.replace("l0", f"l{layer}") + suffix: weight
            for suffix, stack in (("", encoder.forwards), ("_reverse", encoder.backwards))
            for layer, lstm in enumerate(stack)
            for name, weight in lstm.state_dict().items()
        }
    )
    vectors, lengths = torch.randn(3, 6, 4), torch.tensor([6, 3, 1])
    _, (last, _) = reference(torch.nn.utils.rnn.pack_padded_sequence(vectors, lengths, batch_first=True))
    torch.testing.assert_close(encoder(vectors, torch.arange(6) < lengths[:, None]), torch.cat([*last[-2:]], 1))


def test_the_cnn_agrees_with_torchs_convolution():
    encoder = build(encoder="cnn")[0].encoder
    vectors, filters = torch.randn(2, 7, 4), encoder.filters.weight.view(5, 5, 4).mT
    expected = torch.nn.functional.conv1d(vectors.mT, filters, encoder.filters.bias, padding=2).relu().amax(2)
    torch.testing.assert_close(encoder(vectors, torch.ones(2, 7, dtype=torch.bool)), expected)


def test_the_tokenizer_takes_a_chain_in_each_usual_form():
    _, tokenizer = build()
    ids = tokenizer.encode_context(EXAMPLE)["input_ids"].tolist()
    assert tokenizer("will launch their protest")["input_ids"] == ids
    assert tokenizer(WORDS[:4], is_split_into_words=True)["input_ids"] == ids
    batch = tokenizer([WORDS[:4], ["Will"]], is_split_into_words=True, padding=True)
    assert (batch["input_ids"], batch["attention_mask"]) == ([ids, [ids[0], 0, 0, 0]], [[1] * 4, [1, 0, 0, 0]])


def test_an_unknown_word_is_read_by_its_shape():
    _, tokenizer = build()
    ids = tokenizer("March MARCH picketed Picketing 1986 Zog 🔥 zog <pad>")["input_ids"]
    expected = "March march <-ed> <-ing> <number> <name> <symbol> <word> <word>"
    assert tokenizer.convert_ids_to_tokens(ids) == expected.split()


def test_roles_place_each_word_against_the_target():
    chain = context(["will", "launch", "describing", "their", "protest"], [1, -1, 1, 4, 2], 4)
    [roles] = feature_labels(chain, ["role"])
    assert [role[5:] for role in roles] == ["under governor", "governor", "head", "under target", "target"]


def test_only_the_commonest_words_vectors_learn_when_asked():
    model, tokenizer = build(train_vectors=True, trained_words=2)
    model(**tokenizer("will launch their protest", return_tensors="pt"), labels=torch.tensor([2])).loss.backward()
    moved = model.embeddings.weight.grad.any(1).nonzero()[:, 0].tolist()
    assert tokenizer.convert_ids_to_tokens(moved) == ["will", "launch"]
