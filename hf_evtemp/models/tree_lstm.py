"""The child-sum tree-LSTM, over a batch of dependency trees at once."""

import torch
from torch import Tensor, nn

from .configuration_chain import ChainConfig


class TreeLstmEncoder(nn.Module):
    """The root's state, by equations 2 to 8 of Tai, Socher and Manning (ACL 2015).

    One step serves all the batch's words at one depth, so there are as many steps as the tallest tree has levels.
    """

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.output_size = size = config.hidden_size
        self.from_word = nn.Linear(config.embedding_size, 4 * size)  # input, output, update and forget gates
        self.from_children = nn.Linear(size, 3 * size, bias=False)
        self.from_child = nn.Linear(size, size, bias=False)  # each child has its own forget gate

    def forward(self, vectors: Tensor, mask: Tensor, heads: Tensor) -> Tensor:
        """`heads` are [batch, words]: the position of each word's head in its row, and -1 at the root."""
        levels = _levels(heads, mask)
        words = torch.cat([words for words, _ in levels])
        gates = self.from_word(vectors.flatten(0, 1).index_select(0, words)).split([len(w) for w, _ in levels])
        below = None
        for level, (_, parents) in zip(reversed(gates), reversed(levels), strict=True):
            updates, forget = level.split([3 * self.output_size, self.output_size], 1)
            memory = torch.zeros_like(forget)
            if below is not None:
                child_states, child_memory, owners = below
                # Most words are leaves, and are spared the product with a sum of no children.
                inner, slots = owners.unique(return_inverse=True)
                summed = child_states.new_zeros(len(inner), self.output_size).index_add(0, slots, child_states)
                updates = updates.index_add(0, inner, self.from_children(summed))
                kept = (forget.index_select(0, owners) + self.from_child(child_states)).sigmoid()
                memory = memory.index_add(0, owners, kept * child_memory)
            admit, reveal, update = updates.chunk(3, 1)
            memory = memory + admit.sigmoid() * update.tanh()
            states = reveal.sigmoid() * memory.tanh()
            below = states, memory, parents
        return states


def _levels(heads: Tensor, mask: Tensor) -> list[tuple[Tensor, Tensor]]:
    """From the roots down: each level's words as flat indices, and their heads' places in the level above."""
    roots = (heads < 0) & mask
    if (roots.sum(1) != 1).any():
        raise ValueError("each tree needs exactly one root, whose head is -1")
    row_starts = torch.arange(len(heads), device=heads.device).unsqueeze(1) * heads.size(1)
    flat_heads = torch.where(mask & ~roots, heads + row_starts, heads.numel()).flatten()
    words = roots.flatten().nonzero()[:, 0]
    levels, parents = [], words
    while len(words):
        levels.append((words, parents))
        places = heads.new_full((heads.numel() + 1,), -1)  # the last stands for no head
        places[words] = torch.arange(len(words), device=heads.device)
        words = (places[flat_heads] >= 0).nonzero()[:, 0]
        parents = places[flat_heads[words]]
    if sum(len(words) for words, _ in levels) != mask.sum():
        raise ValueError("the heads do not form trees: some words do not lead to a root")
    return levels
