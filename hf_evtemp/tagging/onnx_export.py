"""Export a joint model for ONNX Runtime in int8, such that no result depends on its batch."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from ..models.backbones import BiLstmBackbone
from ..models.modeling_joint import JointModel
from .exports import EMBEDDINGS

_SATURATED = 20.0  # sigmoid and tanh of it are 1 in float32
_DEVIATIONS = 5.0  # of a normalised embedding; the rare value beyond is clipped
_BLOCK = 128  # of an encoder's weights and activations, which share a scale


def export_graph(model: JointModel, path: Path, *, digest: str, own_embeddings: bool = True) -> None:
    """`digest` names the weights. Without `own_embeddings`, the runtime takes them from the model's folder."""
    model = copy.deepcopy(model).float().cpu().eval()
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, _quiet():
        traced = Path(scratch, "traced.onnx")
        if isinstance(model.backbone, BiLstmBackbone):
            _pin_ranges(model.backbone)
            _trace(model, traced)
            # Seven bits, since the eighth overflows on processors without VNNI.
            quantize_dynamic(traced, traced, op_types_to_quantize=["LSTM"], per_channel=True, reduce_range=True)
            graph = onnx.load(traced)
        else:
            graph = _quantized_encoder(model, traced)
    for node in graph.graph.node:
        node.ClearField("doc_string")  # stack traces, with the paths of the exporting machine
    del graph.graph.value_info[:]
    onnx.helper.set_model_props(graph, {"weights_digest": digest})
    if not own_embeddings:
        table = next(weight for weight in graph.graph.initializer if weight.name == f"model.{EMBEDDINGS}")
        onnx.external_data_helper.set_external_data(table, "model.safetensors")
        table.ClearField("raw_data")
        path.write_bytes(graph.SerializeToString())
    else:  # in a file apart, the weights are mapped into memory, and shared by all workers
        onnx.save(graph, path, save_as_external_data=bool(model.config.encoder_config), location=f"{path.name}.data")


def _quantized_encoder(model: JointModel, traced: Path) -> onnx.ModelProto:
    """By blocks, because a few huge activations would leave one scale for a whole tensor too coarse."""
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    encoder = model.backbone.get_submodule("encoder")
    encoder.set_attn_implementation("eager")  # type: ignore[operator]
    encoder.set_input_embeddings(_HalfEmbeddings(encoder.get_input_embeddings().weight))  # type: ignore[operator]
    _trace(model, traced)
    quantizer = MatMulNBitsQuantizer(
        onnx.load(traced),
        bits=8,
        block_size=_BLOCK,
        is_symmetric=True,
        accuracy_level=4,  # activations in int8 too
        nodes_to_exclude=["/model/heads/MatMul"],
    )
    quantizer.process()
    return quantizer.model.model


def _trace(model: JointModel, path: Path) -> None:
    example = torch.full((2, 3, model.config.pieces_per_word), model.config.vocab_size - 1, dtype=torch.int32)
    example[0, 0, 1:] = model.config.pad_token_id  # so that the trace keeps the attention mask
    torch.onnx.export(
        _Probabilities(model).eval(),
        (example,),
        str(path),
        input_names=["input_ids"],
        output_names=["probabilities"],
        dynamic_axes={name: {0: "windows", 1: "words"} for name in ("input_ids", "probabilities")},
        opset_version=20,
        dynamo=False,  # the newer exporter unrolls an LSTM to the example's length
    )


class _Probabilities(nn.Module):
    def __init__(self, model: JointModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.model(input_ids).probabilities


class _HalfEmbeddings(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.detach().half())

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float()


def _pin_ranges(backbone: BiLstmBackbone) -> None:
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


@contextmanager
def _quiet() -> Iterator[None]:
    """The quantisers log every node, and set up the root logger to do so."""
    root = logging.getLogger()
    handlers, level, disabled = root.handlers[:], root.level, root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(), torch.random.fork_rng(devices=[]):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(disabled)
        root.handlers[:] = handlers
        root.setLevel(level)
