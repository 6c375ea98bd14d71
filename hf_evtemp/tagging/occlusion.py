"""Explain a joint model's status by leaving out each word in turn. Needs no gradients, and so no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..document import Document, Event, Span
from ..errors import EvtempError
from ..models.heads import STATUS
from ..models.windows import split_windows
from ..models.words import split_words
from .decoding import pool
from .explanation import Explanation
from .joint import JointEngine
from .passage import Passage


@dataclass(frozen=True, kw_only=True)
class WindowExplanation(Explanation):
    """A word's weight is how far the status's probability falls without it. The mention's own words have 0."""

    @property
    def without(self) -> np.ndarray:
        return self.probabilities[self.status] - self.weights

    def measure(self) -> tuple[str, np.ndarray]:
        return f"{self.status} without it", self.without

    def to_dict(self) -> dict[str, Any]:
        without = [None if index in self.mention else value for index, value in enumerate(self.without.tolist())]
        return super().to_dict() | {"without": without}


def explain_window(engine: JointEngine, config: Mapping[str, Any], text: str, span: Span) -> WindowExplanation:
    words = split_words(text)
    target = words.covering(*span)
    if not target:
        raise EvtempError(f"span {span[0]}-{span[1]} holds no word")
    windows = split_windows(text, words, pack_words=config["pack_words"])
    window = next(window for window in windows if window.keep_start <= target.start < window.keep_end)
    if target.stop > window.end:
        raise EvtempError("the mention runs over more text than the model reads at once: give a shorter one")
    first, read = window.start, range(window.start, window.end)
    mention = range(target.start - first, target.stop - first)
    forms = [text[words.starts[index] : words.ends[index]] for index in read]
    # A single space for each gap, since a word left out of a line of its own would leave a paragraph break.
    spaced = [" " * int(i > first and words.starts[i] > words.ends[i - 1]) + forms[i - first] for i in read]
    others = [index for index in range(len(forms)) if index not in mention]

    variants = [_leave_out(spaced, index, mention) for index in others]
    passage = Passage([Document(0, text, [Event(*span)]), *variants], pack_words=config["pack_words"])
    whole, *rest = _status_probabilities(engine, passage)
    probabilities = dict(sorted(zip(config["statuses"], whole.tolist(), strict=True), key=lambda item: -item[1]))
    weights = np.zeros(len(forms))
    weights[others] = [whole.max() - without[whole.argmax()] for without in rest]
    return WindowExplanation(words=forms, mention=mention, probabilities=probabilities, weights=weights)


def _status_probabilities(engine: JointEngine, passage: Passage) -> np.ndarray:
    """For each event, all of them and unrounded, which an `Event` does not hold."""
    words, lengths = passage.narrow_to_events()
    return pool(engine.probabilities(passage)[words], lengths)[0][:, STATUS]


def _leave_out(spaced: list[str], index: int, mention: range) -> Document:
    kept = [*spaced[:index], " ", *spaced[index + 1 :]]
    start, end = (len("".join(kept[:bound])) for bound in (mention.start, mention.stop))
    return Document(index, "".join(kept), [Event(start, end)])
