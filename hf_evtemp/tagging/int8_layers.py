"""Stand-ins for a network's layers while it is exported, which keep its results right in int8."""

from typing import Any

import torch
from torch import Tensor, nn

from ..models.backbones import BiLstmBackbone

_LEVELS = 63  # seven bits, since the eighth overflows on processors without VNNI
_SATURATED = 20.0  # sigmoid and tanh of it are 1 in float32
_DEVIATIONS = 5.0  # of a normalised embedding; the rare value beyond is clipped
_COMMON_PIECES = 5_000


@torch.no_grad()
def quantize_encoder(encoder: Any) -> None:
    """Its activations on a few rows of random pieces show which channels are the huge ones."""
    samples: dict[nn.Module, Tensor] = {}
    linears = {name: layer for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)}
    for layer in linears.values():
        layer.register_forward_pre_hook(lambda layer, inputs: samples.update({layer: inputs[0]}))
    embeddings = encoder.get_input_embeddings().weight
    seeded = torch.Generator().manual_seed(0)
    encoder(input_ids=torch.randint(min(len(embeddings), _COMMON_PIECES), (4, 48), generator=seeded))
    for name, layer in linears.items():
        if layer in samples and samples[layer].dim() == 3:  # [batch, pieces, size]
            encoder.set_submodule(name, _Int8Linear(layer, samples[layer].flatten(0, 1)))
    encoder.set_input_embeddings(_HalfEmbeddings(embeddings))


class _Int8Linear(nn.Module):
    """One scale for all the activations would be too coarse: a few channels and a few pieces are huge.

    So those channels' size moves partly into the weights (Xiao et al. 2023), and each piece has its own scale.
    """

    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        spread = (sample / _peaks(sample)).square().mean(0).sqrt()
        smoothing = (spread / spread.median().clamp(min=1e-6)).clamp(min=1).sqrt()
        weight = linear.weight * smoothing
        self.shrink, self.bias = 1 / smoothing, 0.0 if linear.bias is None else linear.bias
        self.scales = _peaks(weight).squeeze(1) / _LEVELS
        self.weight = (weight.T / self.scales).round().to(torch.int8).contiguous()

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs * self.shrink
        peaks = _peaks(inputs)
        return _Int8MatMul.apply(inputs / peaks, self.weight, self.scales) * peaks + self.bias


def _peaks(rows: Tensor) -> Tensor:
    return rows.abs().amax(-1, keepdim=True) + 1e-12


class _Int8MatMul(torch.autograd.Function):
    """ONNX Runtime's operator, which torch lacks."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, scales: Tensor) -> Tensor:
        return inputs.new_zeros((*inputs.shape[:-1], len(scales)))  # a trace needs only the shape

    @staticmethod
    def symbolic(graph: Any, inputs: Any, weight: Any, scales: Any) -> Any:
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", inputs, weight, scales)
        return product.setType(inputs.type().with_sizes([None, None, weight.type().sizes()[1]]))


class _HalfEmbeddings(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.detach().half())

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float()


def pin_ranges(backbone: BiLstmBackbone) -> None:
    largest_embedding = float((_DEVIATIONS * backbone.norm.weight.abs() + backbone.norm.bias.abs()).max())
    for direction in (backbone.forwards, backbone.backwards):
        for layer, lstm in enumerate(direction):
            # Each layer adds at most 1 to the states. The margin keeps the constants the extremes.
            direction[layer] = _PinnedLstm(lstm, bound=1.001 * layer or largest_embedding)  # type: ignore[arg-type]


class _PinnedLstm(nn.Module):
    """The same LSTM, with two more inputs and two more units that always hold the ends of their range.

    ONNX Runtime scales inputs and states to int8 by the extremes of the whole batch. So these never vary.
    """

    def __init__(self, lstm: nn.LSTM, *, bound: float) -> None:
        super().__init__()
        self.size, self.bound = lstm.hidden_size, bound
        self.lstm = nn.LSTM(lstm.input_size + 2, self.size + 2)
        self.ends = torch.tensor([0.0] * self.size + [-1.0, 1.0])
        for name, narrow in lstm.named_parameters():
            gates = narrow.detach().unflatten(0, (4, self.size))  # input, forget, cell and output
            wide = nn.functional.pad(gates, (0, 2) * (gates.dim() - 1))
            if name == "bias_ih_l0":
                wide[:, self.size :] = _SATURATED
                wide[2, self.size] = -_SATURATED
            self.lstm.get_parameter(name).data = wide.flatten(0, 1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, None]:
        words, batch = inputs.size(0), inputs.size(1)
        ends = (self.bound * self.ends[-2:]).expand(words, batch, 2)
        state = self.ends.expand(1, batch, self.size + 2)
        outputs, _ = self.lstm(torch.cat([inputs.clamp(-self.bound, self.bound), ends], 2), (state, _SATURATED * state))
        return outputs[:, :, : self.size], None
