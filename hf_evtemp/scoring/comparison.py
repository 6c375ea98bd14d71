"""Where two systems differ, and where one goes wrong."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..document import Document, Event
from .matching import match_strict
from .measures import NO_EVENT
from .report import LABEL_OF


class Mistake(NamedTuple):
    document: Document
    event: Event


def mcnemar(
    gold: Sequence[Document], first: Sequence[Document], second: Sequence[Document], *, label: str = "extent"
) -> dict[str, Any]:
    """McNemar's exact two-sided test, on strict matches. The three lists are in the same order.

    For "extent" the items are the gold events and every spurious span of either system, which the other
    gets right by not proposing it. For "class", "status" and "negation" they are the gold events with that label.
    """
    only_first = only_second = 0
    for truth, *systems in zip(gold, first, second, strict=True):
        wrong_first, wrong_second = (_wrong_items(truth, system, label) for system in systems)
        only_first += len(wrong_second - wrong_first)
        only_second += len(wrong_first - wrong_second)
    return {"only_first": only_first, "only_second": only_second, "p_value": _sign_test(only_first, only_second)}


def _wrong_items(gold: Document, predicted: Document, label: str) -> set[object]:
    matches = match_strict(gold, predicted)
    if label != "extent":
        return {
            index
            for index, (_, expected, given) in enumerate(_labels(gold, predicted, label))
            if expected and expected != given
        }
    if not gold.exhaustive:
        return set()
    spurious = set(range(len(predicted.events))).difference(matches)
    missed = {index for index, match in enumerate(matches) if match is None}
    return {*missed, *(tuple(predicted.events[index].spans) for index in spurious)}


def _sign_test(wins: int, losses: int) -> float:
    trials = wins + losses
    log_choices = (
        math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1) for k in range(min(wins, losses) + 1)
    )
    return min(1.0, 2 * sum(math.exp(log_choice - trials * math.log(2)) for log_choice in log_choices))


def _labels(gold: Document, predicted: Document, label: str) -> list[tuple[Event, str | None, str]]:
    """Each gold event with its label and the predicted one."""
    read = LABEL_OF[label]
    return [
        (event, read(event), (match is not None and read(predicted.events[match])) or NO_EVENT)
        for event, match in zip(gold.events, match_strict(gold, predicted), strict=True)
    ]


def recall_by_pos(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, dict[str, Any]]:
    """Strict recall for each value of the gold events' "pos" field, commonest first."""
    total: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for truth, system in zip(gold, predicted, strict=True):
        for event, match in zip(truth.events, match_strict(truth, system), strict=True):
            pos = str(event.extra.get("pos") or "UNKNOWN")
            total[pos] += 1
            found[pos] += match is not None
    return {pos: {"recall": found[pos] / count, "gold": count} for pos, count in total.most_common()}


def mistakes(
    gold: Sequence[Document], predicted: Sequence[Document], label: str
) -> dict[tuple[str, str], list[Mistake]]:
    """The errors in "extent" or in a label, by gold and predicted value, the commonest confusion first."""
    groups: dict[tuple[str, str], list[Mistake]] = defaultdict(list)
    for truth, system in zip(gold, predicted, strict=True):
        if label != "extent":
            for event, expected, given in _labels(truth, system, label):
                if expected and expected != given:
                    groups[expected, given].append(Mistake(truth, event))
        elif truth.exhaustive:
            matches = match_strict(truth, system)
            for event in (event for event, match in zip(truth.events, matches, strict=True) if match is None):
                groups["EVENT", NO_EVENT].append(Mistake(truth, event))
            for index in sorted(set(range(len(system.events))).difference(matches)):
                groups[NO_EVENT, "EVENT"].append(Mistake(truth, system.events[index]))
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))
