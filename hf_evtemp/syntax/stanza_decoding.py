"""Spare Stanza's parser the search for a tree where its answer is plain."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from stanza.models.depparse.model import GraphParser


def shortcut_decoding(model: Any) -> None:
    """Give the same trees sooner.

    Stanza's spanning-tree search penalises every arc to the root, and so contracts a cycle for nearly every
    word, in Python. In most sentences each word's best head already makes a tree, which is then the best one.
    """

    def decode(vocab: Any, batch_size: int, preds: Sequence[np.ndarray], lengths: Sequence[int], **options: Any) -> Any:
        for scores, length in zip(preds[0], lengths, strict=True):
            _keep_only_a_plain_tree(scores[:length, :length])
        return GraphParser.decode_graph_predictions(vocab, batch_size, preds, lengths, **options)

    model.decode_graph_predictions = decode


def _keep_only_a_plain_tree(scores: np.ndarray) -> None:
    """`scores` are [dependents, heads], and place 0 is the root's."""
    heads = scores.argmax(1)
    heads[0] = 0
    ancestors = heads
    for _ in range(len(heads).bit_length()):  # each step doubles the distance climbed
        ancestors = ancestors[ancestors]
    if not ancestors.any() and (heads[1:] == 0).sum() == 1:
        scores[np.arange(len(heads)) != heads[:, None]] = -np.inf
