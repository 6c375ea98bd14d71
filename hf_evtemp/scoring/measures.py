"""Precision, recall and F1 of extents and of labels. All are fractions, micro-averaged over documents."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ..document import Document, Event
from .matching import Matches

NO_EVENT = "(none)"  # in a confusion table: a missed event's prediction, or a spurious event's gold label

Aligned = Sequence[tuple[Document, Document, Matches]]  # gold, predicted, their matches
Confusion = Counter[tuple[str, str]]  # by gold and predicted label


def prf(right_predictions: int, predicted: int, found_gold: int, gold: int) -> dict[str, Any]:
    precision = right_predictions / predicted if predicted else 0.0
    recall = found_gold / gold if gold else 0.0
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {"precision": precision, "recall": recall, "f1": f1, "gold": gold, "predicted": predicted}


def extent_scores(aligned: Aligned) -> dict[str, Any]:
    """Precision is counted from the predictions' side, so one that serves two gold events counts once."""
    scores = prf(
        sum(len(set(matches) - {None}) for _, _, matches in aligned),
        sum(len(predicted.events) for _, predicted, _ in aligned),
        sum(len(matches) - matches.count(None) for _, _, matches in aligned),
        sum(len(gold.events) for gold, _, _ in aligned),
    )
    return scores | {"f1_class": _f1_class(aligned)}


def _f1_class(aligned: Aligned) -> float | None:
    """Leaves out gold events of unknown class, their matches, and documents whose events all lack one."""
    given = [event.event_class for _, predicted, _ in aligned for event in predicted.events]
    if given and not any(given):
        return None
    right = predictions = found = golds = 0
    for gold, predicted, matches in aligned:
        known = [(event, match) for event, match in zip(gold.events, matches, strict=True) if event.event_class]
        if gold.events and not known:
            continue
        unjudged = set(matches) - {match for _, match in known} - {None}
        correct = [m for event, m in known if m is not None and predicted.events[m].event_class == event.event_class]
        right, predictions = right + len(set(correct)), predictions + len(predicted.events) - len(unjudged)
        found, golds = found + len(correct), golds + len(known)
    return prf(right, predictions, found, golds)["f1"] if golds else None


def count_confusions(aligned: Aligned, label: Callable[[Event], str | None], *, spurious: bool) -> Confusion:
    """Gold events of unknown label are left out, with their matches.

    With `spurious`, a prediction that matches nothing counts, if its document marks every event and gives
    this label to any.
    """
    counts: Confusion = Counter()
    for gold, predicted, matches in aligned:
        labels = [label(event) for event in gold.events]
        for expected, match in zip(labels, matches, strict=True):
            if expected:
                counts[expected, (match is not None and label(predicted.events[match])) or NO_EVENT] += 1
        if spurious and gold.exhaustive and (any(labels) or not labels):
            unmatched = set(range(len(predicted.events))).difference(matches)
            counts.update((NO_EVENT, given) for index in unmatched if (given := label(predicted.events[index])))
    return counts


def label_scores(counts: Confusion, labels: Sequence[str]) -> dict[str, Any]:
    """P/R/F1 for each label, the mean of their F1, the F1 over all, and the confusion table."""
    table = {gold: {given: counts[gold, given] for given in (*labels, NO_EVENT)} for gold in (*labels, NO_EVENT)}
    by_label = {
        label: prf(
            counts[label, label],
            sum(row[label] for row in table.values()),
            counts[label, label],
            sum(table[label].values()),
        )
        for label in labels
    }
    right = sum(counts[label, label] for label in labels)
    predicted, gold = (sum(scores[side] for scores in by_label.values()) for side in ("predicted", "gold"))
    return {
        "macro_f1": sum(scores["f1"] for scores in by_label.values()) / len(labels),
        "micro_f1": prf(right, predicted, right, gold)["f1"],
        "labels": by_label,
        "confusion": table,
    }
