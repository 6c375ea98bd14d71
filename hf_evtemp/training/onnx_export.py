"""Export a joint model's computation for ONNX Runtime."""

import io
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from ..models.configuration_joint import JointConfig
from ..models.modeling_joint import JointModel


class _Probabilities(nn.Module):
    def __init__(self, model: JointModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.model(input_ids).probabilities


def export_graph(config: JointConfig, path: Path) -> None:
    """Write the graph without its weights, which it names as `model.safetensors` does.

    So they are stored once, and the graph stays true when the model is fine-tuned and saved in place.
    """
    model = JointModel(config)
    for parameter in model.parameters():
        nn.init.normal_(parameter)  # the exporter merges weights of equal value
    example = torch.zeros((2, 3, config.pieces_per_word), dtype=torch.int32)
    exported = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Probabilities(model).eval(),
            (example,),
            exported,  # type: ignore[arg-type]
            input_names=["input_ids"],
            output_names=["probabilities"],
            dynamic_axes={name: {0: "windows", 1: "words"} for name in ("input_ids", "probabilities")},
            do_constant_folding=False,
            opset_version=17,
            dynamo=False,  # the newer exporter unrolls an LSTM to the example's length
        )
    graph = onnx.load_from_string(exported.getvalue())
    for weight in graph.graph.initializer:
        onnx.external_data_helper.set_external_data(weight, "model.safetensors")
        weight.ClearField("raw_data")
    for node in graph.graph.node:
        node.ClearField("doc_string")  # stack traces, with the paths of the exporting machine
    path.write_bytes(graph.SerializeToString())
