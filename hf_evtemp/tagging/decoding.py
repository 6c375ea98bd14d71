"""From the joint model's word probabilities to events. Tagging and evaluation both come through here."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ..document import Document, Event
from ..models.heads import BEGIN, CLASS, INSIDE, NEGATION, STATUS
from ..scoring.bio import bio_spans
from .passage import Passage

_DECIMALS = 3


def pool(rows: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities and the score of each event, whose words are consecutive `rows`."""
    rows = rows.astype(np.float64)
    firsts = lengths.cumsum() - lengths
    # In a span such as "will strike", the word that is most like an event has the most say.
    weights = rows[:, BEGIN] + rows[:, INSIDE] + 1e-9
    pooled = np.add.reduceat(rows * weights[:, None], firsts) / np.add.reduceat(weights, firsts)[:, None]
    return pooled, np.maximum.reduceat(weights, firsts)


class JointDecoder:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self._outputs = config["outputs"]
        self._classes, self._statuses = np.array(config["event_classes"]), np.array(config["statuses"])

    def find_events(self, passage: Passage, probabilities: np.ndarray) -> list[list[Event]]:
        in_event = probabilities[:, BEGIN] + probabilities[:, INSIDE] > 0.5
        continues = probabilities[:, INSIDE] > probabilities[:, BEGIN]
        continues[passage.windows[:, 0][passage.windows[:, 0] == passage.windows[:, 2]]] = False  # a new sentence
        starts, ends = bio_spans(in_event, continues)
        return passage.events_at(starts, ends, self._labels(probabilities[in_event], ends - starts))

    def label_events(self, documents: Sequence[Document], rows: np.ndarray, lengths: np.ndarray) -> list[list[Event]]:
        """`rows` are the probabilities of each event's words in turn, and `lengths` how many each has."""
        labels = self._labels(rows, lengths)
        return [
            [Event(e.start, e.end, document.text[e.start : e.end], *next(labels)) for e in document.events]
            for document in documents
        ]

    def _labels(self, rows: np.ndarray, lengths: np.ndarray) -> Iterator[tuple]:
        """Class, status, negated, score and status score of events whose words are consecutive `rows`."""
        pooled, scores = pool(rows, lengths)
        columns = [
            ("class", self._classes[pooled[:, CLASS].argmax(1)]),
            ("status", self._statuses[pooled[:, STATUS].argmax(1)]),
            ("negation", pooled[:, NEGATION].argmax(1) == 1),
            ("extent", scores.round(_DECIMALS)),
            ("status", pooled[:, STATUS].max(1).round(_DECIMALS)),
        ]
        known = (values.tolist() if output in self._outputs else repeat(None) for output, values in columns)
        return zip(*known, strict=False)
