"""The BiLSTM-CRF's engine: sentences through the network, its best path and marginals to events."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedModel

from ..document import Document, Event
from ..models.heads import BEGIN, CLASS, INSIDE, OUTSIDE, WIDTH
from ..models.word_features import CASINGS, PAD_ID, WordFeatures, as_inputs
from ..scoring.bio import bio_spans
from .decoding import JointDecoder
from .passage import Passage
from .torch_network import load_pretrained

_BATCH_WORDS = 4_096
_UPPER, _NOT_UPPER = [CASINGS.index("upper")], [CASINGS.index("lower"), CASINGS.index("capitalized")]
_HEADLINE_WORDS = 3  # fewer in capitals are likelier a dateline or an acronym


class BiLstmCrfEngine:
    def __init__(self, model: PreTrainedModel, features: WordFeatures) -> None:
        self._model, self._features, self._config = model, features, model.config
        self._decoder = JointDecoder(model.config.to_dict())

    def find_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        passage = Passage(documents, pack_words=0)
        tags, probabilities = self._run(passage)
        if self._config.decoding == "marginals":
            return self._decoder.find_events(passage, probabilities)
        starts, ends = bio_spans(tags > 0, tags > self._config.tag_classes)
        names = [name[2:] if "class" in self._config.outputs else None for name in self._config.tag_names]
        in_event = (probabilities[:, BEGIN] + probabilities[:, INSIDE]).astype(np.float64)[tags > 0]
        scores = np.maximum.reduceat(in_event, (ends - starts).cumsum() - (ends - starts)).round(3)
        labels = zip(map(names.__getitem__, tags[starts]), repeat(None), repeat(None), scores.tolist())
        return passage.events_at(starts, ends, labels)

    def label_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        passage = Passage(documents, pack_words=0)
        words, lengths = passage.narrow_to_events()
        return self._decoder.label_events(documents, self._run(passage)[1][words], lengths)

    def _encode(self, passage: Passage) -> np.ndarray:
        """A sentence in capitals is read in lower case. As it stands, the network takes its words for names."""
        rows = self._features.encode(passage.forms).copy()
        casings = rows[:, 1]
        upper, mixed = (np.concatenate([[0], np.isin(casings, kinds).cumsum()]) for kinds in (_UPPER, _NOT_UPPER))
        starts, ends = passage.windows[:, 2:].T
        capitals = (upper[ends] - upper[starts] >= _HEADLINE_WORDS) & (mixed[ends] == mixed[starts])
        for start, end in passage.windows[capitals, 2:].tolist():
            rows[start:end] = self._features.encode([form.lower() for form in passage.forms[start:end]])
        return rows

    def _run(self, passage: Passage) -> tuple[np.ndarray, np.ndarray]:
        """Each word's tag on the best path, and its marginals laid out as the joint model's heads."""
        rows, classes, device = self._encode(passage), self._config.tag_classes, self._model.device
        tags, marginals = np.zeros(len(rows), np.int64), np.zeros((len(rows), 1 + 2 * classes), np.float32)
        for batch in passage.batches(_BATCH_WORDS):
            inputs = as_inputs(np.where(batch.present[:, :, None], rows[batch.words], PAD_ID))
            with torch.no_grad(), torch.autocast(device.type, enabled=False):
                output = self._model(**{name: torch.as_tensor(ids, device=device) for name, ids in inputs.items()})
            tags[batch.words[batch.kept]] = output.tags.cpu().numpy()[batch.kept]
            marginals[batch.words[batch.kept]] = output.probabilities.cpu().numpy()[batch.kept]

        begins, insides = marginals[:, 1 : 1 + classes], marginals[:, 1 + classes :]
        heads = np.zeros((len(rows), WIDTH), np.float32)
        heads[:, OUTSIDE], heads[:, BEGIN], heads[:, INSIDE] = marginals[:, 0], begins.sum(1), insides.sum(1)
        by_class = begins + insides
        heads[:, CLASS] = by_class / by_class.sum(1, keepdims=True).clip(min=np.finfo(np.float32).tiny)
        return tags, heads


def engine_for(model: PreTrainedModel, tokenizer: Any) -> BiLstmCrfEngine:
    return BiLstmCrfEngine(model, tokenizer.features)


def load_engine(folder: Path, config: Mapping[str, Any], *, device: str, workers: int | None) -> BiLstmCrfEngine:
    return engine_for(*load_pretrained(folder, device=device, workers=workers))
