"""Bootstrap intervals. Whole documents are drawn, since the events of one are alike."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

_Item = TypeVar("_Item")


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def bootstrap(
    documents: Sequence[_Item], measure: Callable[[Sequence[_Item]], float], *, draws: int = 1_000, seed: int = 0
) -> Interval:
    """The measure of all the documents, and the middle 95% of its values on samples of them."""
    samples = np.random.default_rng(seed).integers(len(documents), size=(draws, len(documents))).tolist()
    low, high = np.percentile([measure([documents[index] for index in sample]) for sample in samples], [2.5, 97.5])
    return Interval(measure(documents), float(low), float(high))
