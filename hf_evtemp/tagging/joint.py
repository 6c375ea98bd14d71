"""The joint model's engine: words to windows, windows through a network, probabilities to events."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..document import Document, Event
from ..models.heads import WIDTH
from ..models.pieces import WordEncoder
from .decoding import JointDecoder
from .passage import Passage

# Batches of [windows, words, pieces] ids to batches of [windows, words, WIDTH] probabilities, in order.
Network = Callable[[Iterable[np.ndarray]], Iterable[np.ndarray]]

ONNX_GRAPH = "graph.onnx"

_BATCH_TOKENS = 2_048


class JointEngine:
    def __init__(self, network: Network, encoder: WordEncoder, config: Mapping[str, Any]) -> None:
        self._network, self._encoder = network, encoder
        self._pack_words: int = config["pack_words"]
        self._steps_through_pieces = bool(config["encoder_config"])
        self._decoder = JointDecoder(config)

    def find_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        passage = Passage(documents, pack_words=self._pack_words)
        return self._decoder.find_events(passage, self.probabilities(passage))

    def label_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        passage = Passage(documents, pack_words=self._pack_words)
        return self._decoder.label_events(passage, self.probabilities(passage))

    def probabilities(self, passage: Passage) -> np.ndarray:
        """[words, WIDTH] for all the passage's words."""
        ids = self._encoder.encode(passage.forms)
        pieces = (ids != self._encoder.pad_id).sum(1) if self._steps_through_pieces else None
        batches = list(passage.batches(_BATCH_TOKENS, pieces))
        inputs = (np.where(b.present[:, :, None], ids[b.words], self._encoder.pad_id) for b in batches)
        probabilities = np.empty((len(ids), WIDTH), np.float32)
        for batch, output in zip(batches, self._network(inputs), strict=True):
            probabilities[batch.words[batch.kept]] = output[batch.kept]
        return probabilities


def load_engine(folder: Path, config: Mapping[str, Any], *, device: str, workers: int | None) -> JointEngine:
    """ONNX Runtime where the folder has a graph, since it starts and runs faster; else torch."""
    if device == "cpu" and (folder / ONNX_GRAPH).exists():
        from .onnx_network import load_network

        return JointEngine(*load_network(folder / ONNX_GRAPH, workers=workers), config)

    from .torch_network import TorchNetwork, load_pretrained

    model, tokenizer = load_pretrained(folder, device=device, workers=workers)
    return JointEngine(TorchNetwork(model), tokenizer.word_encoder(), config)
