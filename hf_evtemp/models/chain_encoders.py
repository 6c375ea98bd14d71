"""The sequence networks of Dai et al. Each turns [batch, words, size] vectors into [batch, output_size]."""

import torch
from torch import Tensor, nn

from .configuration_chain import ChainConfig
from .reversal import reorder, reversal


def drop_dimensions(states: Tensor, rate: float, *, training: bool) -> Tensor:
    """Dropout with one mask for all the words of a row (Gal and Ghahramani 2016)."""
    if not training:
        return states
    return states * nn.functional.dropout(states.new_ones(len(states), 1, states.size(2)), rate)


class LstmEncoder(nn.Module):
    """The last state of an LSTM or, with `attention`, a weighted mean of its states (Wang et al. 2016)."""

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.output_size = config.hidden_size * (2 if config.bidirectional else 1)
        self.dropout = config.dropout
        sizes = [config.embedding_size] + [self.output_size] * (config.num_hidden_layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, config.hidden_size) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, config.hidden_size) for size in sizes if config.bidirectional)
        self.attention: nn.Module | None = None
        if config.attention:
            hidden = nn.Linear(self.output_size, config.hidden_size)
            self.attention = nn.Sequential(hidden, nn.Tanh(), nn.Linear(config.hidden_size, 1, bias=False))

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        reverse = reversal(mask.T)  # keeps padding last in both directions
        for layer, ahead in enumerate(self.forwards):
            if layer:
                vectors = drop_dimensions(vectors, self.dropout, training=self.training)
            inputs = vectors.transpose(0, 1)  # [words, batch, size]
            states = in_reading_order = ahead(inputs)[0]
            if self.backwards:
                behind = self.backwards[layer](reorder(inputs, reverse))[0]
                states = torch.cat([states, reorder(behind, reverse)], 2)
                in_reading_order = torch.cat([in_reading_order, behind], 2)
            vectors = states.transpose(0, 1)
        if self.attention is None:
            return in_reading_order[mask.sum(1) - 1, torch.arange(len(mask), device=mask.device)]
        weights = self.attention(vectors).masked_fill(~mask.unsqueeze(2), -torch.inf).softmax(1)
        return (weights * vectors).sum(1)


class CnnEncoder(nn.Module):
    """One convolution and the maximum over words (Kim 2014)."""

    def __init__(self, config: ChainConfig) -> None:
        super().__init__()
        self.output_size = config.hidden_size
        self.filter_size = config.filter_size
        # As one matrix product, since a CPU convolution builds a kernel anew for each shape of batch.
        self.filters = nn.Linear(config.filter_size * config.embedding_size, config.hidden_size)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        present = mask.unsqueeze(2)
        padded = nn.functional.pad(vectors * present, (0, 0, (self.filter_size - 1) // 2, self.filter_size // 2))
        spans = torch.cat([padded[:, shift : shift + mask.size(1)] for shift in range(self.filter_size)], 2)
        return self.filters(spans).masked_fill(~present, -torch.inf).max(1).values.relu()
