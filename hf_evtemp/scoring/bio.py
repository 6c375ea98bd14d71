"""The one reading of BIO tags, for decoders and scorers: an I- tag that continues nothing starts an event."""

import numpy as np


def bio_spans(in_event: np.ndarray, continues: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Starts and exclusive ends of the events, from whether each word is B or I, and whether it is I."""
    joined = np.zeros(len(in_event) + 1, bool)  # to the word before
    joined[1:-1] = in_event[:-1] & in_event[1:] & continues[1:]
    return np.flatnonzero(in_event & ~joined[:-1]), np.flatnonzero(in_event & ~joined[1:]) + 1
