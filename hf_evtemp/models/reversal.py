"""Reverse each row of a padded batch within its own length, so that padding comes last in both directions."""

import torch
from torch import Tensor, nn


def reversal(mask: Tensor) -> Tensor:
    """For a [words, batch] mask, the flat index of each word's mirror image in its row."""
    steps = torch.arange(mask.size(0), device=mask.device).unsqueeze(1)
    rows = torch.arange(mask.size(1), device=mask.device)
    return torch.where(mask, mask.long().sum(0) - 1 - steps, steps) * mask.size(1) + rows


def reorder(states: Tensor, index: Tensor) -> Tensor:
    """[words, batch, size] states in the order of a `reversal`."""
    return nn.functional.embedding(index, states.reshape(-1, states.size(2)))
