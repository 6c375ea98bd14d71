"""The joint model's engine: words to windows, windows through a network, probabilities to events."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..document import Document, Event
from ..models.heads import WIDTH
from ..models.pieces import WordEncoder
from .decoding import JointDecoder
from .exports import export_of_folder, export_of_model
from .passage import Passage

# Batches of [windows, words, pieces] ids to batches of [windows, words, WIDTH] probabilities, in order.
Network = Callable[[Iterable[np.ndarray]], Iterable[np.ndarray]]

_BATCH_TOKENS = 2_048
_GPU_BATCH_TOKENS = 16_384


class JointEngine:
    def __init__(
        self, network: Network, encoder: WordEncoder, config: Mapping[str, Any], *, batch_tokens: int = _BATCH_TOKENS
    ) -> None:
        self._network, self._encoder, self._batch_tokens = network, encoder, batch_tokens
        self._pack_words: int = config["pack_words"]
        self._steps_through_pieces = bool(config["encoder_config"])
        self._decoder = JointDecoder(config)

    def find_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        passage = Passage(documents, pack_words=self._pack_words)
        return self._decoder.find_events(passage, self.probabilities(passage))

    def label_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        passage = Passage(documents, pack_words=self._pack_words)
        words, lengths = passage.narrow_to_events()
        return self._decoder.label_events(documents, self.probabilities(passage)[words], lengths)

    def probabilities(self, passage: Passage) -> np.ndarray:
        """[words, WIDTH] for the passage's words; zeros where it has dropped their window."""
        ids = self._encoder.encode(passage.forms)
        pieces = (ids != self._encoder.pad_id).sum(1) if self._steps_through_pieces else None
        batches = list(passage.batches(self._batch_tokens, pieces))
        inputs = (np.where(b.present[:, :, None], ids[b.words], self._encoder.pad_id) for b in batches)
        probabilities = np.zeros((len(ids), WIDTH), np.float32)
        for batch, output in zip(batches, self._network(inputs), strict=True):
            probabilities[batch.words[batch.kept]] = output[batch.kept]
        return probabilities


def load_engine(folder: Path, config: Mapping[str, Any], *, device: str, workers: int | None) -> JointEngine:
    """On a CPU, ONNX Runtime in int8, since it starts and runs faster; else torch."""
    if device == "cpu" and (export := export_of_folder(folder, config)):
        from .onnx_network import load_network

        return _int8_engine(*load_network(folder, export, workers=workers), config)

    from .torch_network import load_pretrained

    return torch_engine(*load_pretrained(folder, device=device, workers=workers))


def engine_for(model: Any, tokenizer: Any) -> JointEngine:
    """What `load_engine` would give for a model in memory, with its weights as they are now."""
    if model.device.type == "cpu" and (export := export_of_model(model, tokenizer)):
        from .onnx_network import OnnxNetwork

        return _int8_engine(OnnxNetwork(export, workers=None), tokenizer.word_encoder(), model.config.to_dict())
    return torch_engine(model, tokenizer)


def torch_engine(model: Any, tokenizer: Any) -> JointEngine:
    """It follows the model's weights as they change."""
    from .torch_network import TorchNetwork

    batch_tokens = _BATCH_TOKENS if model.device.type == "cpu" else _GPU_BATCH_TOKENS
    return JointEngine(TorchNetwork(model), tokenizer.word_encoder(), model.config.to_dict(), batch_tokens=batch_tokens)


def _int8_engine(network: Network, encoder: WordEncoder, config: Mapping[str, Any]) -> JointEngine:
    # An encoder reads one window at a time: padding would move its sums by a last bit, which int8 magnifies.
    return JointEngine(network, encoder, config, batch_tokens=1 if config["encoder_config"] else _BATCH_TOKENS)
