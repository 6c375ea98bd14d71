"""Which predicted event answers for each gold event."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate

from ..document import Document, Event, Span

RULES = ("eventi", "tempeval3")

Extent = tuple[Span, ...]
Matches = list[int | None]  # for each gold event, the index of its predicted event


def _extent_reader(gold: Document) -> Callable[[Event], Extent]:
    """An event's characters, less white space at the edges, and widened to the gold corpus's tokens."""
    text, tokens = gold.text, gold.token_spans or []
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]

    def widen(start: int, end: int) -> Span:
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if first <= last:
            return starts[first], ends[last]
        return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())

    return lambda event: tuple(widen(start, end) for start, end in event.spans)


def _extents(gold: Document, predicted: Document) -> tuple[list[Extent], list[Extent]]:
    extent = _extent_reader(gold)
    return list(map(extent, gold.events)), list(map(extent, predicted.events))


def match_strict(gold: Document, predicted: Document) -> Matches:
    return _match_one_to_one(*_extents(gold, predicted))


def match_relaxed(gold: Document, predicted: Document, rule: str) -> Matches:
    """EVENTI: the exact match, else the first that overlaps. TempEval-3: the same start, one to one."""
    expected, given = _extents(gold, predicted)
    if rule == "tempeval3":
        return _match_one_to_one([extent[0][0] for extent in expected], [extent[0][0] for extent in given])
    first_overlap = _overlap_finder(given)
    exact = _match_one_to_one(expected, given)
    return [first_overlap(extent) if match is None else match for extent, match in zip(expected, exact, strict=True)]


def _match_one_to_one(expected: Sequence[Hashable], given: Sequence[Hashable]) -> Matches:
    unused: dict[Hashable, list[int]] = defaultdict(list)
    for index in reversed(range(len(given))):
        unused[given[index]].append(index)
    return [unused[key].pop() if unused[key] else None for key in expected]


def _overlap_finder(given: Sequence[Extent]) -> Callable[[Extent], int | None]:
    order = sorted(range(len(given)), key=given.__getitem__)
    starts = [given[index][0][0] for index in order]
    reaches = list(accumulate((given[index][-1][1] for index in order), max))

    def first_overlap(extent: Extent) -> int | None:
        for position in range(bisect_right(reaches, extent[0][0]), bisect_left(starts, extent[-1][1])):
            if any(a < d and c < b for a, b in extent for c, d in given[order[position]]):
                return order[position]
        return None

    return first_overlap
