"""Run the small joint model with ONNX Runtime, without importing torch."""

import json
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from ..errors import InputError
from ..models.pieces import WordEncoder


def load_network(graph: Path, *, workers: int | None) -> tuple["OnnxNetwork", WordEncoder]:
    try:
        return OnnxNetwork(graph, workers=workers), _load_word_encoder(graph.parent)
    except Exception as error:  # tokenizers and ONNX Runtime have no common error class
        raise InputError(graph.parent, None, f"cannot load the model: {str(error).splitlines()[0]}") from None


def _load_word_encoder(folder: Path) -> WordEncoder:
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    return WordEncoder(Tokenizer.from_file(str(folder / "tokenizer.json")), settings)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class OnnxNetwork:
    """Each batch runs on one core. That scales better than splitting a small LSTM's steps."""

    def __init__(self, graph: Path, *, workers: int | None) -> None:
        weights = {
            f"model.{k}": w.astype(np.float32) for k, w in load_file(graph.with_name("model.safetensors")).items()
        }
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in weights.values()]
        options.add_external_initializers(list(weights), values)
        self._session = onnxruntime.InferenceSession(graph.read_bytes(), options, ["CPUExecutionProvider"])
        self._workers = workers or available_cores()

    def __call__(self, batches: Iterable[np.ndarray]) -> list[np.ndarray]:
        inputs = list(batches)
        if min(self._workers, len(inputs)) <= 1:
            return list(map(self._run, inputs))
        with ThreadPoolExecutor(self._workers) as pool:
            return list(pool.map(self._run, inputs))

    def _run(self, ids: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"input_ids": ids})[0]
