"""A BiLSTM layer with variational dropout, which torch's fused LSTM does not offer."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from .reversal import reorder


class VariationalBiLstm(nn.Module):
    """Drops the same input and recurrent units at every word of a sentence (Gal and Ghahramani 2016).

    The four gates share a mask, as in their tied-weights form. Without recurrent dropout, and so whenever
    it infers, the layer runs on the fused kernel.
    """

    def __init__(self, input_size: int, hidden_size: int, *, dropout: float, recurrent_dropout: float) -> None:
        super().__init__()
        self.dropout, self.recurrent_dropout = dropout, recurrent_dropout
        self.ahead, self.behind = nn.LSTM(input_size, hidden_size), nn.LSTM(input_size, hidden_size)

    def forward(self, inputs: Tensor, reverse: Tensor) -> Tensor:
        """[words, batch, input] to [words, batch, 2 * hidden]; `reverse` is the batch's `reversal`."""
        both = [inputs, reorder(inputs, reverse)]
        if self.training and self.dropout:
            both = [side * _mask(inputs, inputs.shape[1:], self.dropout) for side in both]
        if self.training and self.recurrent_dropout:
            ahead, behind = self._with_recurrent_dropout(both)
        else:
            ahead, behind = self.ahead(both[0])[0], self.behind(both[1])[0]
        return torch.cat([ahead, reorder(behind, reverse)], 2)

    def _with_recurrent_dropout(self, both: list[Tensor]) -> tuple[Tensor, ...]:
        sides: list[Any] = [self.ahead, self.behind]
        weights = torch.stack([lstm.weight_hh_l0 for lstm in sides])
        projected = [
            nn.functional.linear(inputs, lstm.weight_ih_l0, lstm.bias_ih_l0 + lstm.bias_hh_l0)
            for inputs, lstm in zip(both, sides, strict=True)
        ]
        mask = _mask(weights, (2, both[0].size(1), weights.size(2)), self.recurrent_dropout)
        # Matrices this small gain nothing from mixed precision.
        with torch.autocast(weights.device.type, enabled=False):
            return Recurrence.apply(torch.stack(projected, 1).to(weights.dtype), weights, mask).unbind(1)


def _mask(like: Tensor, shape: tuple[int, ...], rate: float) -> Tensor:
    return (torch.rand(shape, device=like.device) >= rate).to(like.dtype) / (1 - rate)


class Recurrence(torch.autograd.Function):
    """The LSTM's steps, for both directions at once.

    At batch 8 a step's cost is the number of calls, not their arithmetic. So the loops hold only what depends
    on the step before, write into buffers, and record no graph.
    """

    @staticmethod
    def forward(ctx: Any, projected: Tensor, weights: Tensor, mask: Tensor) -> Tensor:
        """`projected` inputs are [words, 2, batch, 4 * hidden], and the result [words, 2, batch, hidden].

        The recurrent `weights` are [2, 4 * hidden, hidden], and their dropout `mask` [2, batch, hidden].
        """
        gates = projected.clone()
        candidates, squashed, outputs = gates.new_empty((3, len(gates), *mask.shape))
        cells, fed = gates.new_zeros((2, len(gates) + 1, *mask.shape))  # each has the state before the first word
        transposed = weights.transpose(1, 2).contiguous()
        cell, state = cells[0], fed[0]
        steps = (gates, *gates.chunk(4, 3), candidates, cells[1:], squashed, outputs, fed[1:])
        for gate, write, keep, raw, read, candidate, new_cell, tanh, output, new_state in zip(*steps, strict=True):
            gate.baddbmm_(state, transposed)
            candidate.copy_(raw).tanh_()
            gate.sigmoid_()
            cell = torch.mul(keep, cell, out=new_cell).addcmul_(write, candidate)
            torch.mul(read, torch.tanh(cell, out=tanh), out=output)
            state = torch.mul(output, mask, out=new_state)
        ctx.save_for_backward(gates, candidates, cells, squashed, fed, weights, mask)
        return outputs

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor, Tensor, None]:
        gates, candidates, cells, squashed, fed, weights, mask = ctx.saved_tensors
        write, keep, _, read = gates.chunk(4, 3)
        # First each gate's local derivative, for all words at once; the loop scales it by what flows back.
        d_gates = torch.addcmul(gates, gates, gates, value=-1)
        d_write, d_keep, d_raw, d_read = d_gates.chunk(4, 3)
        d_write.mul_(candidates)
        d_keep.mul_(cells[:-1])
        torch.addcmul(write, write, candidates.square(), value=-1, out=d_raw)
        d_read.mul_(squashed)
        output_to_cell = torch.addcmul(read, read, squashed.square(), value=-1)

        d_cell, d_state, d_output = mask.new_zeros((3, *mask.shape))
        d_cell_for_gates = d_cell.unsqueeze(2)
        cell_gates = d_gates.unflatten(3, (4, -1))[:, :, :, :3]
        steps = list(zip(d_outputs, output_to_cell, keep, d_gates, cell_gates, d_read, strict=True))
        for from_above, to_cell, kept, d_gate, d_cell_gates, d_read_gate in reversed(steps):
            torch.addcmul(from_above, d_state, mask, out=d_output)
            d_cell.addcmul_(d_output, to_cell)
            d_cell_gates.mul_(d_cell_for_gates)
            d_read_gate.mul_(d_output)
            d_cell.mul_(kept)
            torch.bmm(d_gate, weights, out=d_state)
        return d_gates, torch.einsum("wdbg,wdbh->dgh", d_gates, fed[:-1]), None
