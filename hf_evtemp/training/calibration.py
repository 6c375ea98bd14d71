"""Temperature scaling (Guo et al. 2017), so that a status score of 0.9 is right nine times in ten."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from ..document import STATUSES, Document
from ..models.heads import STATUS
from ..models.modeling_joint import JointModel
from ..tagging.decoding import pool
from ..tagging.joint import JointEngine
from ..tagging.passage import Passage

_ENOUGH_EVENTS = 200  # fewer would set a worse temperature than none
_TEMPERATURES = np.geomspace(0.25, 4, 161)


def calibrate(model: JointModel, engine: JointEngine, documents: Sequence[Document]) -> float:
    """Divide the status head by the temperature that suits `documents`, and return it. No label changes."""
    labelled = [replace(document, events=[e for e in document.events if e.status]) for document in documents]
    gold = np.array([STATUSES.index(str(event.status)) for document in labelled for event in document.events])
    if len(gold) < _ENOUGH_EVENTS:
        return 1.0
    passage = Passage(labelled, pack_words=model.config.pack_words)
    words, lengths = passage.narrow_to_events()
    pooled, _ = pool(engine.probabilities(passage)[words], lengths)
    temperature = best_temperature(pooled[:, STATUS], gold)
    with torch.no_grad():
        model.heads.weight[STATUS] /= temperature
        model.heads.bias[STATUS] /= temperature
    return temperature


def best_temperature(probabilities: np.ndarray, gold: np.ndarray) -> float:
    """The one under which the `gold` indices of [events, labels] are likeliest."""
    logits = np.log(probabilities.astype(np.float64) + 1e-30) / _TEMPERATURES[:, None, None]
    losses = np.logaddexp.reduce(logits, axis=2) - logits[:, np.arange(len(gold)), gold]
    return round(float(_TEMPERATURES[losses.mean(1).argmin()]), 3)
