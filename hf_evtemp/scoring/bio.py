"""The one reading of BIO tags, for decoders and scorers: an I- tag that continues nothing starts an event."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..document import EVENT_CLASSES

_ANY_CLASS = "EVENT"
_TAG = re.compile(r"O|([BI])(?:[-_](.+))?")

# By id, in our datasets. The BiLSTM-CRF's tags are the first fifteen.
TAGS = ("O", *(f"{prefix}-{name}" for prefix in "BI" for name in EVENT_CLASSES), f"B-{_ANY_CLASS}", f"I-{_ANY_CLASS}")


def bio_spans(in_event: np.ndarray, continues: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Starts and exclusive ends of the events, from whether each word is B or I, and whether it is I."""
    joined = np.zeros(len(in_event) + 1, bool)  # to the word before
    joined[1:-1] = in_event[:-1] & in_event[1:] & continues[1:]
    return np.flatnonzero(in_event & ~joined[:-1]), np.flatnonzero(in_event & ~joined[1:]) + 1


@lru_cache(maxsize=1024)
def _split_tag(tag: str) -> tuple[str, str | None]:
    if not (match := _TAG.fullmatch(tag.strip().upper())):
        raise ValueError(f"{tag!r} is not a BIO tag, such as O, B-STATE or I-STATE")
    return match[1] or "O", None if match[2] == _ANY_CLASS else match[2]


def tagged_spans(tags: Sequence[str]) -> list[tuple[int, int, str | None]]:
    """Each event's first token, exclusive last token and class. B, I, B-EVENT and I-EVENT give no class."""
    parsed = [_split_tag(tag) for tag in tags]
    continues = [prefix == "I" and name == parsed[index - 1][1] for index, (prefix, name) in enumerate(parsed)]
    starts, ends = bio_spans(np.array([prefix != "O" for prefix, _ in parsed], bool), np.array(continues, bool))
    return [(start, end, parsed[start][1]) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
