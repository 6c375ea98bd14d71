"""Documents as training windows for the joint model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..document import EVENT_CLASSES, STATUSES, Event
from ..models.heads import BEGIN, CLASS, EXTENT, HEADS, INSIDE, NEGATION, OUTSIDE, STATUS, WIDTH
from ..models.pieces import WordEncoder, pad_rows
from ..tagging.passage import Passage


class Example(NamedTuple):
    ids: np.ndarray  # [words, pieces]
    labels: np.ndarray  # [words, WIDTH]
    cased: np.ndarray  # [words]: whether the word has letters with a case


def gold_labels(passage: Passage, heads: Sequence[str]) -> np.ndarray:
    """[words, WIDTH]: one-hot where a label is known and among `heads`, and zero elsewhere."""
    labels = np.zeros((len(passage.forms), WIDTH), np.float32)
    for index, document in enumerate(passage.documents):
        if document.exhaustive:
            labels[passage.firsts[index] : passage.firsts[index + 1], OUTSIDE] = 1
        for start, end in document.extra.get("non_events") or ():
            labels[passage.words_of(index, Event(start, end)), OUTSIDE] = 1
        for event in document.events:
            words = passage.words_of(index, event)
            labels[words] = 0  # of overlapping events, the later one is learnt
            if event.extra.get("learn_extent") is not False:
                for before, word in zip([-2, *words], words, strict=False):
                    labels[word, INSIDE if word == before + 1 else BEGIN] = 1
            if event.event_class:
                labels[words, CLASS.start + EVENT_CLASSES.index(event.event_class)] = 1
            if event.status:
                labels[words, STATUS.start + STATUSES.index(event.status)] = 1
            if event.negated is not None:
                labels[words, NEGATION.start + event.negated] = 1
    return _only(labels, heads)


def _only(labels: np.ndarray, heads: Sequence[str]) -> np.ndarray:
    for name, head in HEADS.items():
        if name not in heads:
            labels[:, head] = 0
    return labels


def with_teacher(gold: np.ndarray, teacher: np.ndarray, heads: Sequence[str]) -> np.ndarray:
    """The gold labels plus the teacher's probabilities for the `heads` that it has learnt."""
    labels = teacher.astype(np.float32)
    # Other heads count by how likely the word is an event. The root keeps doubtful words, which users
    # may give as spans.
    labels[:, EXTENT.stop :] *= np.sqrt(labels[:, BEGIN] + labels[:, INSIDE])[:, None]
    return _only(labels, heads) + gold


def make_examples(passage: Passage, labels: np.ndarray, encoder: WordEncoder) -> list[Example]:
    """The passage's windows, less those with nothing to learn."""
    ids = encoder.encode(passage.forms)
    cased = np.array([form.lower() != form.upper() for form in passage.forms], bool)
    examples = []
    for start, end, keep_start, keep_end in passage.windows.tolist():
        if labels[keep_start:keep_end].any():
            window = np.zeros((end - start, WIDTH), np.float32)
            window[keep_start - start : keep_end - start] = labels[keep_start:keep_end]
            examples.append(Example(ids[start:end], window, cased[start:end]))
    return examples


@dataclass(frozen=True, kw_only=True)
class Collator:
    """Pads a batch. For the small network it also adds the noise of real input."""

    encoder: WordEncoder
    unknown_rate: float = 0.0  # of words, replaced by the unknown piece
    recase_rate: float = 0.0  # of windows, set in capitals, as a headline, or in lower case

    def __call__(self, examples: list[Example], rng: np.random.Generator) -> dict[str, Tensor]:
        pad = self.encoder.pad_id
        ids = pad_rows([example.ids for example in examples], pad)
        present = ids[:, :, 0] != pad
        if self.recase_rate:
            for row in np.flatnonzero(rng.random(len(ids)) < self.recase_rate):
                ids[row, np.flatnonzero(examples[row].cased), -1] = rng.choice([*self.encoder.case_ids, pad])
        if self.unknown_rate:
            unknown = present & (rng.random(present.shape) < self.unknown_rate)
            ids[unknown, 0], ids[unknown, 1:-1] = self.encoder.unk_id, pad
        labels = pad_rows([example.labels for example in examples], 0)
        return {"input_ids": torch.from_numpy(ids).long(), "labels": torch.from_numpy(labels)}
