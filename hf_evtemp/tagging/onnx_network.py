"""Run an exported joint model with ONNX Runtime, without importing torch."""

import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors import safe_open
from tokenizers import Tokenizer

from ..errors import InputError
from ..models.pieces import WordEncoder
from .cores import available_cores
from .exports import EMBEDDINGS, GRAPH


def load_network(folder: Path, export: Path, *, workers: int | None) -> tuple["OnnxNetwork", WordEncoder]:
    """`export` holds the graph: it is the model's `folder`, or one in the cache."""
    try:
        return OnnxNetwork(export, embeddings_apart=export == folder, workers=workers), _load_word_encoder(
            folder, export
        )
    except Exception as error:  # tokenizers and ONNX Runtime have no common error class
        raise InputError(folder, None, f"cannot load the model: {str(error).splitlines()[0]}") from None


def _load_word_encoder(folder: Path, export: Path) -> WordEncoder:
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    pieces = (export if settings.get("pieces_from") else folder) / "tokenizer.json"
    return WordEncoder(Tokenizer.from_file(str(pieces)), settings)


class OnnxNetwork:
    """Each batch runs on one core. That scales better than splitting a network's steps."""

    def __init__(self, export: Path, *, embeddings_apart: bool = False, workers: int | None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        if embeddings_apart:
            with safe_open(export / "model.safetensors", "numpy") as weights:
                table = onnxruntime.OrtValue.ortvalue_from_numpy(weights.get_tensor(EMBEDDINGS).astype(np.float32))
            options.add_external_initializers([f"model.{EMBEDDINGS}"], [table])
        graph = (export / GRAPH).read_bytes() if embeddings_apart else export / GRAPH
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._workers = workers

    def __call__(self, batches: Iterable[np.ndarray]) -> list[np.ndarray]:
        inputs = list(batches)
        if len(inputs) <= 1 or (workers := self._workers or available_cores()) == 1:
            return list(map(self._run, inputs))
        with ThreadPoolExecutor(workers) as pool:
            return list(pool.map(self._run, inputs))

    def _run(self, ids: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"input_ids": ids})[0]
