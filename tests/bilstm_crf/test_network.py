"""The variational BiLSTM, the character network and the model around them."""

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

import hf_evtemp.auto  # noqa: F401
from hf_evtemp.models import variational_lstm
from hf_evtemp.models.configuration_bilstm_crf import BiLstmCrfConfig
from hf_evtemp.models.modeling_bilstm_crf import BiLstmCrfModel
from hf_evtemp.models.reversal import reversal
from hf_evtemp.models.tokenization_bilstm_crf import BiLstmCrfTokenizer
from hf_evtemp.models.variational_lstm import Recurrence, VariationalBiLstm
from hf_evtemp.models.word_features import CASINGS, UNKNOWN_ID, casing

WORDS = ["<pad>", "<unk>", "il", "treno", "è", "partito", "Roma", "…ato", "…to"]


@pytest.fixture
def tokenizer():
    return BiLstmCrfTokenizer(words=WORDS, alphabet="aeilnoprtè")


@pytest.fixture
def model():
    torch.manual_seed(0)
    return BiLstmCrfModel(BiLstmCrfConfig(vocab_size=len(WORDS), embedding_size=6, alphabet_size=12, hidden_size=5))


def test_the_written_backward_pass_is_the_gradient():
    torch.manual_seed(0)
    projected, weights = (torch.randn(s, dtype=torch.double, requires_grad=True) for s in [(4, 2, 3, 8), (2, 8, 2)])
    mask = 2.0 * (torch.rand(2, 3, 2) < 0.6).double()
    assert torch.autograd.gradcheck(Recurrence.apply, (projected, weights, mask))


def test_training_steps_agree_with_the_fused_kernel(monkeypatch):
    monkeypatch.setattr(variational_lstm, "_mask", lambda like, shape, rate: torch.ones(shape))
    torch.manual_seed(0)
    layer, inputs = VariationalBiLstm(4, 3, dropout=0.5, recurrent_dropout=0.5), torch.randn(6, 3, 4)
    reverse = reversal(torch.arange(6).unsqueeze(1) < torch.tensor([6, 2, 4]))
    results = []
    for training in (True, False):
        outputs = layer.train(training)(inputs, reverse)
        results.append((outputs, torch.autograd.grad(outputs.square().sum(), list(layer.parameters()))))
    torch.testing.assert_close(*results)


def test_a_sentence_keeps_one_dropout_mask_at_every_word():
    torch.manual_seed(0)
    layer = VariationalBiLstm(200, 200, dropout=0.5, recurrent_dropout=0.5)
    layer(torch.randn(20, 1, 200), reversal(torch.ones(20, 1, dtype=torch.bool))).sum().backward()
    # A unit that is dropped throughout gives its column no gradient; a new mask at each word would leave none.
    for lstm in (layer.ahead, layer.behind):
        for weights in (lstm.weight_ih_l0, lstm.weight_hh_l0):
            assert 70 < (weights.grad == 0).all(0).sum() < 130


def test_the_character_network_is_a_convolution_and_a_maximum(model, tokenizer):
    network = model.characters
    ids = tokenizer("è partito", return_tensors="pt")["character_ids"][0]
    kernel = network.filters.weight.view(30, 3, 30).transpose(1, 2)
    for row, pooled in zip(ids, network(ids), strict=True):
        embedded = network.embeddings(torch.nn.functional.pad(row[row > 0], (1, 1))).T
        torch.testing.assert_close(pooled, torch.conv1d(embedded, kernel, network.filters.bias).amax(1))


def test_padding_changes_nothing(model, tokenizer):
    alone = model.eval()(**tokenizer("Il treno", return_tensors="pt"))
    batched = model(**tokenizer(["", "Il treno", "Il treno è partito da Roma."], return_tensors="pt"))
    torch.testing.assert_close(alone.probabilities[0], batched.probabilities[1, :2])
    assert alone.tags[0].tolist() == batched.tags[1, :2].tolist()
    assert not batched.probabilities[0].any()
    assert model(**tokenizer("", return_tensors="pt")).probabilities.shape == (1, 0, 15)


def test_saving_and_loading_keeps_the_outputs_and_the_vectors_frozen(model, tokenizer, tmp_path):
    torch.nn.init.normal_(model.crf.transitions)
    text = "Il treno è arrivato 🔥"
    expected = model.eval()(**tokenizer(text, return_tensors="pt")).probabilities
    for folder in (tmp_path / "first", tmp_path / "second"):
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
        inputs = tokenizer(text, return_tensors="pt")
        assert torch.equal(model(**inputs).probabilities, expected)
    model.train()(**inputs, labels=torch.eye(15)[[0, 0, 0, 1, 0]].unsqueeze(0)).loss.backward()
    assert [name for name, weight in model.named_parameters() if weight.grad is None] == ["vectors.weight"]


def test_a_word_is_found_as_it_is_then_in_lower_case_then_by_its_longest_ending(tokenizer):
    ids = tokenizer("Roma TRENO e' arrivato finito xyz")["input_ids"]
    assert tokenizer.convert_ids_to_tokens(ids) == ["Roma", "treno", "è", "…ato", "…to", "<unk>"]


def test_a_long_word_keeps_both_its_ends(tokenizer):
    characters = tokenizer("a" + "z" * 5000 + "e")["character_ids"][0]
    assert characters == [2, *[UNKNOWN_ID] * 22, 3]


def test_casing():
    words = ["2014", "1.200", "treno", "ONU", "Roma", "aB3cD", "?"]
    assert [casing(word) for word in words] == list(range(len(CASINGS)))
