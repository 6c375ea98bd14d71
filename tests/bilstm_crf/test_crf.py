"""The CRF against the enumeration of every path."""

from itertools import pairwise, product

import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_evtemp.models.crf import BioCrf

quick = settings(max_examples=25)
cases = {
    "seed": st.integers(0, 1000),
    "classes": st.integers(1, 2),
    "lengths": st.lists(st.integers(1, 4), min_size=1, max_size=3),
    "scale": st.sampled_from([0.1, 2.0, 40.0]),
}


def make(seed, classes, lengths, scale):
    torch.manual_seed(seed)
    crf = BioCrf(classes).double()
    for scores in crf.parameters():
        torch.nn.init.normal_(scores, std=2.0)
    emissions = scale * torch.randn(max(lengths), len(lengths), crf.tags, dtype=torch.double)
    return crf, emissions, torch.arange(max(lengths)).unsqueeze(1) < torch.tensor(lengths)


def is_legal(path, classes):
    return all(tag <= classes or before in (tag, tag - classes) for before, tag in pairwise([0, *path]))


@torch.no_grad()
def enumerate_paths(crf, emissions):
    """Every legal path of one row, and its score."""
    paths = torch.tensor([p for p in product(range(crf.tags), repeat=len(emissions)) if is_legal(p, crf.classes)])
    scores = emissions.gather(1, paths.T).sum(0) + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, scores + crf.start[paths[:, 0]] + crf.end[paths[:, -1]]


@quick
@given(**cases)
def test_partition_marginals_and_viterbi_match_brute_force(seed, classes, lengths, scale):
    crf, emissions, mask = make(seed, classes, lengths, scale)
    totals, marginals, best = (f(emissions, mask) for f in (crf.log_partition, crf.marginals, crf.viterbi))
    for row, length in enumerate(lengths):
        paths, scores = enumerate_paths(crf, emissions[:length, row])
        expected = (torch.nn.functional.one_hot(paths, crf.tags) * scores.softmax(0).view(-1, 1, 1)).sum(0)
        torch.testing.assert_close(totals[row], scores.logsumexp(0))
        torch.testing.assert_close(marginals[:length, row], expected)
        assert best[:length, row].tolist() == paths[scores.argmax()].tolist()
        assert not marginals[length:, row].any() and not best[length:, row].any()


@quick
@given(**cases)
def test_loss_sums_over_the_allowed_paths(seed, classes, lengths, scale):
    crf, emissions, mask = make(seed, classes, lengths, scale)
    allowed = torch.rand(emissions.shape) < 0.5
    allowed[:, :, 1] = True  # leaves a legal path
    allowed &= mask.unsqueeze(2)
    losses = crf.loss(emissions, mask, allowed)
    for row, length in enumerate(lengths):
        paths, scores = enumerate_paths(crf, emissions[:length, row])
        agree = allowed[:length, row].gather(1, paths.T).all(0)
        torch.testing.assert_close(losses[row], scores.logsumexp(0) - scores[agree].logsumexp(0))


def test_the_gradients_are_those_of_the_loss():
    crf, emissions, mask = make(0, 2, [4, 1, 3], 1.0)
    allowed = torch.rand(emissions.shape) < 0.5
    allowed[:, :, 1] = True
    inputs = (emissions.requires_grad_(), *crf.parameters())  # gradcheck perturbs the parameters in place
    assert torch.autograd.gradcheck(lambda emissions, *_: crf.loss(emissions, mask, allowed), inputs)


@quick
@given(seed=st.integers(0, 1000))
def test_no_illegal_sequence_however_much_the_scores_favour_one(seed):
    crf, emissions, mask = make(seed, 7, [128, 40, 1], 5.0)
    emissions[:, :, 8:] += 30
    crf, emissions = crf.float(), emissions.float()
    assert all(is_legal(path, 7) for path in crf.viterbi(emissions, mask).T.tolist())
    marginals = crf.marginals(emissions, mask)
    assert not marginals[0, :, 8:].any()
    torch.testing.assert_close(marginals.sum(2), mask.float())
