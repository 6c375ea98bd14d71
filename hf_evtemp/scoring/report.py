"""All the scores of one system, as a record."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..document import EVENT_CLASSES, STATUSES, Document, Event
from ..errors import EvtempError
from .matching import RULES, match_relaxed, match_strict
from .measures import Aligned, count_confusions, extent_scores, label_scores

if TYPE_CHECKING:
    from ..tagging.tagger import Tagger

Report = dict[str, Any]

NEGATION_LABELS = ("NEGATED", "AFFIRMED")
LABEL_OF: dict[str, Callable[[Event], str | None]] = {
    "class": lambda event: event.event_class,
    "status": lambda event: event.status,
    "negation": lambda event: None if event.negated is None else NEGATION_LABELS[not event.negated],
}


def predict(
    gold: Sequence[Document], tagger: "Tagger", *, detect: bool = True
) -> tuple[list[Document] | None, list[Document]]:
    """The events that a tagger finds, if it finds any itself, and its labels for the bare gold spans."""
    bare = [replace(d, events=[Event(e.start, e.end, parts=e.parts) for e in d.events]) for d in gold]
    labelled = list(tagger.pipe(bare, given_spans=True))
    return list(tagger.pipe(bare)) if detect and "extent" in tagger.outputs else None, labelled


def pair_by_id(gold: Sequence[Document], predicted: Iterable[Document]) -> list[Document]:
    """The prediction for each gold document. Repeated ids pair in order."""
    unused: dict[str, deque[Document]] = defaultdict(deque)
    for document in predicted:
        unused[str(document.id)].append(document)
    paired = []
    for document in gold:
        if not unused[str(document.id)]:
            raise EvtempError(f"{document.place}: the predictions have no document with id {document.id!r}")
        paired.append(_on_text(unused[str(document.id)].popleft(), document.text))
    if left := next((documents[0] for documents in unused.values() if documents), None):
        raise EvtempError(f"{left.place}: the gold data has no document for this prediction, id {left.id!r}")
    return paired


def _on_text(predicted: Document, text: str) -> Document:
    """The prediction with offsets into the gold text. Formats made of tokens change its spacing."""
    if predicted.text == text:
        return predicted
    if "".join(predicted.text.split()) != "".join(text.split()):
        raise EvtempError(f"{predicted.place}: the text of {predicted.id!r} is not the gold document's")
    theirs, ours = ([i for i, letter in enumerate(one) if not letter.isspace()] for one in (predicted.text, text))
    events = []
    for event in predicted.events:
        spans = [(ours[bisect_left(theirs, a)], ours[bisect_left(theirs, b) - 1] + 1) for a, b in event.spans]
        start, end = spans[0][0], spans[-1][1]
        events.append(replace(event, start=start, end=end, text=text[start:end], parts=event.parts and spans))
    return Document(predicted.id, text, events)


def build_report(
    gold: Sequence[Document],
    found: Sequence[Document] | None,
    labelled: Sequence[Document],
    *,
    rule: str = "eventi",
) -> Report:
    """`found` holds a system's own events, and `labelled` its labels for the gold spans."""
    if rule not in RULES:
        raise EvtempError(f"unknown scoring rule {rule!r}; expected one of {', '.join(RULES)}")
    if not any(document.events or document.exhaustive for document in gold):
        raise EvtempError("the gold data marks no events")
    on_gold = [(g, p, match_strict(g, p)) for g, p in zip(gold, labelled, strict=True)]
    detected = [] if found is None else [(g, p, match_strict(g, p)) for g, p in zip(gold, found, strict=True)]
    strict = [(g, p, matches) for g, p, matches in detected if g.exhaustive]
    relaxed = [(g, p, match_relaxed(g, p, rule)) for g, p, _ in strict]
    report: Report = {
        "documents": len(gold),
        "events": sum(len(document.events) for document in gold),
        "rule": rule,
        "strict": extent_scores(strict) if strict else None,
        "relaxed": extent_scores(relaxed) if strict else None,
    }
    for name, labels in (("class", EVENT_CLASSES), ("status", STATUSES), ("negation", NEGATION_LABELS)):
        report[name] = _section(on_gold, name, labels, spurious=False)
        if name != "class":  # F1-class is its end-to-end figure
            report[f"{name}_end_to_end"] = _section(detected, name, labels, spurious=True)
    return report


def _section(aligned: Aligned, name: str, labels: Sequence[str], *, spurious: bool) -> dict[str, Any] | None:
    label = LABEL_OF[name]
    gold = [event for document, _, _ in aligned for event in document.events]
    predicted = [event for _, document, _ in aligned for event in document.events]
    if not any(map(label, gold)) or (predicted and not any(map(label, predicted))):
        return None
    scores = label_scores(count_confusions(aligned, label, spurious=spurious), labels)
    if name != "negation":
        return scores
    negated = scores["labels"]["NEGATED"]
    return negated | {"confusion": scores["confusion"]} if negated["gold"] or negated["predicted"] else None
