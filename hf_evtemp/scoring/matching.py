"""Which predicted event answers for each gold event."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate

from ..document import Document, Event, Span

RULES = ("eventi", "tempeval3")

Matches = list[int | None]  # for each gold event, the index of its predicted event


def extent(event: Event, text: str) -> tuple[Span, ...]:
    """The event's characters, without white space at the edges, which belongs to no token."""
    return tuple(
        (end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())) for start, end in event.spans
    )


def match_strict(gold: Document, predicted: Document) -> Matches:
    return _match_one_to_one(gold, predicted, lambda event: extent(event, gold.text))


def match_relaxed(gold: Document, predicted: Document, rule: str) -> Matches:
    """EVENTI: the exact match, else the first that overlaps. TempEval-3: the same start, one to one."""
    if rule == "tempeval3":
        return _match_one_to_one(gold, predicted, lambda event: extent(event, gold.text)[0][0])
    first_overlap = _overlap_finder(predicted.events, gold.text)
    return [
        first_overlap(event) if exact is None else exact
        for event, exact in zip(gold.events, match_strict(gold, predicted), strict=True)
    ]


def _match_one_to_one(gold: Document, predicted: Document, key: Callable[[Event], Hashable]) -> Matches:
    unused: dict[Hashable, list[int]] = defaultdict(list)
    for index, event in reversed(list(enumerate(predicted.events))):
        unused[key(event)].append(index)
    return [candidates.pop() if (candidates := unused[key(event)]) else None for event in gold.events]


def _overlap_finder(events: Sequence[Event], text: str) -> Callable[[Event], int | None]:
    order = sorted(range(len(events)), key=lambda index: events[index].start)
    starts = [events[index].start for index in order]
    reaches = list(accumulate((events[index].end for index in order), max))

    def first_overlap(event: Event) -> int | None:
        for index in order[bisect_right(reaches, event.start) : bisect_left(starts, event.end)]:
            if any(a < d and c < b for a, b in extent(event, text) for c, d in extent(events[index], text)):
                return index
        return None

    return first_overlap
