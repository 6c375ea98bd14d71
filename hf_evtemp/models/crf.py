"""A linear-chain CRF over BIO tags: O, then B- for each class, then I- for each class."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from .reversal import reorder, reversal

IMPOSSIBLE = -1e9  # finite, so that sums and gradients never meet inf - inf


class BioCrf(nn.Module):
    """Lafferty et al. (2001). A path on which I-X follows anything but B-X or I-X has no probability.

    `emissions` are [words, batch, tags]. `mask` is [words, batch], true for a row's words, which come first.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.classes, self.tags = classes, 1 + 2 * classes
        self.transitions = nn.Parameter(torch.zeros(self.tags, self.tags))  # [from, to]
        self.start = nn.Parameter(torch.zeros(self.tags))
        self.end = nn.Parameter(torch.zeros(self.tags))

    def log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """[batch]"""
        return _LogPartition.apply(*self._potentials(emissions, mask), mask)

    def loss(self, emissions: Tensor, mask: Tensor, allowed: Tensor) -> Tensor:
        """[batch]: minus the log probability of all the paths that keep to each word's `allowed` tags.

        With one tag for each word, that is the usual negative log likelihood.
        """
        both = torch.cat([emissions, emissions.masked_fill(~allowed, IMPOSSIBLE)], 1)
        free, constrained = self.log_partition(both, mask.repeat(1, 2)).chunk(2)
        return free - constrained

    @torch.no_grad()
    def marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """[words, batch, tags], zero at padding."""
        scores, transitions = self._potentials(emissions, mask)
        before, after = _messages(scores, transitions, mask)
        return (before + scores + after).softmax(2) * mask.unsqueeze(2)

    @torch.no_grad()
    def viterbi(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """[words, batch]: each row's best path, then O at padding."""
        scores, transitions = self._potentials(emissions, mask)
        # From the last word back, so that every row's best path can then be followed from its first word.
        best, choices = scores[-1], []
        for score, followed in zip(scores[:-1].flip(0), mask[1:].flip(0).unsqueeze(2), strict=True):
            onward, choice = (transitions + best.unsqueeze(1)).max(2)  # [batch, tags]
            best = score + onward * followed
            choices.append(choice)
        path = [best.argmax(1, keepdim=True)]
        for choice in reversed(choices):
            path.append(choice.gather(1, path[-1]))
        return torch.stack(path).squeeze(2) * mask

    def _potentials(self, emissions: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Word scores that include the start and end scores, and transitions without the illegal ones."""
        tags = torch.arange(self.tags, device=emissions.device)
        inside, before = tags > self.classes, tags.unsqueeze(1)
        illegal = inside & (before != tags) & (before != tags - self.classes)
        steps = torch.arange(len(mask), device=mask.device).view(-1, 1, 1)
        first, last = steps == 0, steps == mask.sum(0).unsqueeze(1) - 1
        scores = emissions + first * self.start.masked_fill(inside, IMPOSSIBLE) + last * self.end
        return scores, self.transitions.masked_fill(illegal, IMPOSSIBLE)


def _messages(scores: Tensor, transitions: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """For each word and tag, the log sum over paths before it and after it. One loop runs both ways."""
    reverse = reversal(mask)
    both = torch.stack([scores, reorder(scores, reverse)], 1)  # [words, 2, batch, tags]
    # In doubles, a product of matrices is as safe as a log-sum-exp, and several times as fast.
    weights = torch.stack([transitions, transitions.T]).double().exp()
    peaks = both.amax(3, keepdim=True)
    factors = (both - peaks).double().exp()
    factors.masked_fill_(~mask[:, None, :, None], 1)  # padding may allow no legal path
    messages, totals = torch.ones_like(factors), torch.ones_like(factors[:, :, :, :1])
    message = messages[0]
    for factor, following, total in zip(factors[:-1], messages[1:], totals[1:], strict=True):
        message = torch.bmm(message * factor, weights, out=following)
        message.div_(torch.sum(message, 2, keepdim=True, out=total))
    scales = totals.log()
    scales[1:] += peaks[:-1]
    logs = (messages.log() + scales.cumsum(0)).clamp(min=IMPOSSIBLE).to(scores.dtype)
    return logs[:, 0], reorder(logs[:, 1], reverse)


class _LogPartition(torch.autograd.Function):
    """Its gradients are the marginals, so no graph of the steps is needed."""

    @staticmethod
    def forward(ctx: Any, scores: Tensor, transitions: Tensor, mask: Tensor) -> Tensor:
        before, after = _messages(scores, transitions, mask)
        total = (scores[0] + after[0]).logsumexp(1)
        ctx.save_for_backward(scores, transitions, mask, before, after)
        return total * mask[0]

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_total: Tensor) -> tuple[Tensor, Tensor, None]:
        scores, transitions, mask, before, after = ctx.saved_tensors
        scale = (d_total * mask).unsqueeze(2)  # [words, batch, 1]
        pairs = (before + scores)[:-1].unsqueeze(3) + transitions + (scores + after)[1:].unsqueeze(2)
        d_transitions = scale[1:].flatten() @ pairs.flatten(2).softmax(2).flatten(0, 1)
        return (before + scores + after).softmax(2) * scale, d_transitions.view_as(transitions), None
