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
from .int8_layers import pin_ranges, quantize_encoder


def export_graph(model: JointModel, path: Path, *, digest: str, own_embeddings: bool = True) -> None:
    """`digest` names the weights. Without `own_embeddings`, the runtime takes them from the model's folder."""
    model = copy.deepcopy(model).float().cpu().eval()
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, _quiet():
        traced = Path(scratch, "traced.onnx")
        if isinstance(model.backbone, BiLstmBackbone):
            pin_ranges(model.backbone)
            _trace(model, traced)
            quantize_dynamic(traced, traced, op_types_to_quantize=["LSTM"], per_channel=True, reduce_range=True)
        else:
            model.backbone.encoder.set_attn_implementation("eager")  # type: ignore[operator]
            quantize_encoder(model.backbone.encoder)
            _trace(model, traced)
        graph = onnx.load(traced)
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


@contextmanager
def _quiet() -> Iterator[None]:
    """The quantiser gives advice, and sets up the root logger to do so."""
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
