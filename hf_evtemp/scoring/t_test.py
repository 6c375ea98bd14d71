"""Whether two systems differ by more than the folds of a cross-validation do."""

from collections.abc import Sequence

import numpy as np

from ..errors import require


def paired_t_test(system: Sequence[float], baseline: Sequence[float]) -> dict[str, float | None]:
    """The mean difference over folds, its t and the two-sided p. Those are None if no fold's difference varies."""
    differences = np.subtract(system, baseline)
    result: dict[str, float | None] = {"difference": float(differences.mean()), "t": None, "p": None}
    if np.ptp(differences) > 1e-12:
        test = require("scipy.stats", "research").ttest_rel(system, baseline)
        result |= {"t": float(test.statistic), "p": float(test.pvalue)}
    return result
