"""Documents as training sentences for the BiLSTM-CRF."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..models.heads import BEGIN, CLASS, EXTENT, INSIDE, OUTSIDE
from ..models.pieces import pad_rows
from ..models.word_features import PAD_ID, WordFeatures, as_inputs
from ..models.words import normalize_word
from ..tagging.passage import Passage
from .joint_examples import gold_labels


class Sentence(NamedTuple):
    rows: np.ndarray  # as `WordFeatures.encode` gives them
    stand_ins: np.ndarray  # [words]: the id that each word would get if it were unseen
    allowed: np.ndarray  # [words, tags]
    weight: float


def allowed_tags(labels: np.ndarray, *, classes: int) -> np.ndarray:
    """[words, 1 + 2 * classes]: the tags that agree with a sentence's `gold_labels`. A legal path always does."""
    extents, kinds = labels[:, EXTENT] > 0, labels[:, CLASS] > 0
    # An event that the sentence or an overlapping event cuts into begins again after the cut.
    follows = np.concatenate([[False], extents[:-1, BEGIN:].any(1) & (kinds[:-1] == kinds[1:]).all(1)])
    cut = extents[:, INSIDE] & ~follows
    extents[cut, BEGIN], extents[cut, INSIDE] = True, False

    classed = kinds.sum(1) > 0
    extents[~extents.any(1)] = True
    extents[classed, OUTSIDE] = False
    kinds = kinds | ~classed[:, None] if classes > 1 else np.ones((len(labels), 1), bool)
    return np.hstack([extents[:, [OUTSIDE]], extents[:, [BEGIN]] & kinds, extents[:, [INSIDE]] & kinds])


def make_sentences(
    passage: Passage, heads: Sequence[str], features: WordFeatures, *, classes: int, weight: float
) -> list[Sentence]:
    """The passage's sentences, less those with nothing to learn."""
    rows, labels = features.encode(passage.forms), gold_labels(passage, heads)
    stand_in = {form: features.stand_in_id(normalize_word(form)) for form in set(passage.forms)}
    stand_ins = np.array([stand_in[form] for form in passage.forms], np.int32)
    sentences = (
        Sentence(rows[start:end], stand_ins[start:end], allowed_tags(labels[start:end], classes=classes), weight)
        for start, end, _, _ in passage.windows.tolist()
    )
    return [sentence for sentence in sentences if not sentence.allowed.all()]


@dataclass(frozen=True, kw_only=True)
class SentenceCollator:
    unknown_rate: float = 0.0  # of words, read as if they were unseen

    def __call__(self, sentences: list[Sentence], rng: np.random.Generator) -> dict[str, Tensor]:
        arrays = as_inputs(pad_rows([sentence.rows for sentence in sentences], PAD_ID))
        if self.unknown_rate:
            stand_ins = pad_rows([sentence.stand_ins for sentence in sentences], PAD_ID)
            np.copyto(arrays["input_ids"], stand_ins, where=rng.random(stand_ins.shape) < self.unknown_rate)
        arrays["labels"] = pad_rows([sentence.allowed for sentence in sentences], True)
        arrays["weights"] = np.array([sentence.weight for sentence in sentences], np.float32)
        return {name: torch.from_numpy(array) for name, array in arrays.items()}
