"""How far a status score is from the share of such answers that are right."""

import numpy as np

from .measures import Aligned

_BINS = 10


def status_calibration_error(aligned: Aligned) -> float:
    """Expected calibration error (Guo et al. 2017) over ten equal bins, on matched events with a gold status."""
    pairs = [
        (event.status, predicted.events[match])
        for gold, predicted, matches in aligned
        for event, match in zip(gold.events, matches, strict=True)
        if event.status and match is not None
    ]
    scores = np.array([given.status_score for _, given in pairs], float)
    right = np.array([given.status == status for status, given in pairs], float)
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, right - scores)).sum() / len(pairs))
