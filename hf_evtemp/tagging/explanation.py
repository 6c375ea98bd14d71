"""What a model read of one mention, and which of those words moved its status."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..document import Event, Span
from ..errors import EvtempError
from .joint import JointEngine
from .tagger import Tagger

_NAMED_WORDS = 5
_LEAST_SHARE = 0.02


@dataclass(frozen=True, kw_only=True)
class Explanation(ABC):
    words: list[str]  # those that the model read, in text order
    mention: range  # indices into `words`
    probabilities: dict[str, float]  # likeliest first
    weights: np.ndarray  # for each word; the larger, the more it speaks for the status

    @property
    def status(self) -> str:
        return next(iter(self.probabilities))

    @property
    def shares(self) -> list[float]:
        """The weights, as fractions of the largest in size."""
        return (self.weights / (np.abs(self.weights).max() or 1)).tolist()

    @property
    def weightiest(self) -> list[int]:
        """The indices of the few words that speak most for the status."""
        shares = self.shares
        ranking = sorted(range(len(shares)), key=lambda index: -shares[index])
        return [index for index in ranking[:_NAMED_WORDS] if shares[index] >= _LEAST_SHARE]

    @abstractmethod
    def measure(self) -> tuple[str, np.ndarray]:
        """The figure to show beside a word: its heading, and its value for each word."""

    def to_dict(self) -> dict[str, Any]:
        return {"status": self.status, "words": self.words, "probabilities": self.probabilities}

    def _repr_html_(self) -> str:
        from ..views.markup import explanation_html

        return explanation_html(self)


def explain(tagger: Tagger, text: str, span: Span) -> Explanation:
    """Why the mention at `span` has its status: a `WindowExplanation` or a `ChainExplanation`, by the model."""
    if "status" not in tagger.outputs:
        raise EvtempError("this model gives no status, so there is none to explain")
    try:
        Event(*span).check(text)
    except ValueError as error:
        raise EvtempError(str(error)) from None
    engine: Any = tagger.engine
    if isinstance(engine, JointEngine):
        from .occlusion import explain_window

        return explain_window(engine, tagger.config, text, span)

    from .saliency import explain_chain  # needs torch

    return explain_chain(engine, text, span)
