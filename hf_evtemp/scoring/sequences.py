"""The scores of bare tags, spans and labels, as the `evaluate` module takes them. Raises ValueError on bad input."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..document import EVENT_CLASSES, STATUSES, Document, Event, parse_label
from .bio import TAGS, tagged_spans
from .matching import RULES, match_relaxed, match_strict
from .measures import NO_EVENT, extent_scores, label_scores

_Span = tuple[int, int, str | None]  # start, exclusive end, class
_FIGURES = ("precision", "recall", "f1")


def score_extents(
    predictions: Sequence[Any], references: Sequence[Any], *, label_names: Sequence[str] | None, rule: str
) -> dict[str, Any]:
    """Each item is one text's BIO tags, as strings or ids, or its spans."""
    if rule not in RULES:
        raise ValueError(f"unknown scoring rule {rule!r}; expected one of {', '.join(RULES)}")
    pairs = []
    for number, (predicted, gold) in enumerate(zip(predictions, references, strict=True)):
        try:
            pairs.append(_as_documents(*_spans(predicted, gold, label_names)))
        except ValueError as error:
            raise ValueError(f"item {number}: {error}") from None
    sections = {
        "strict": extent_scores([(gold, given, match_strict(gold, given)) for gold, given in pairs]),
        "relaxed": extent_scores([(gold, given, match_relaxed(gold, given, rule)) for gold, given in pairs]),
    }
    gold_events, predicted_events = sections["strict"]["gold"], sections["strict"]["predicted"]
    return {
        f"{name}_{figure}": scores[figure] if gold_events else 0.0
        for name, scores in sections.items()
        for figure in (*_FIGURES, "f1_class")
    } | {"gold_events": gold_events, "predicted_events": predicted_events}


def score_statuses(
    predictions: Sequence[Any], references: Sequence[Any], *, label_names: Sequence[str] | None
) -> dict[str, Any]:
    """Each item is one event's status, as a string or an id, or a list of them."""
    names = STATUSES if label_names is None else label_names
    counts: Counter[tuple[str, str]] = Counter()
    for pair in zip(predictions, references, strict=True):
        given, expected = (side if isinstance(side, list) else [side] for side in pair)
        _check_lengths(given, expected)
        for labels in zip(given, expected, strict=True):
            predicted, gold = (parse_label(_name(label, names), STATUSES, "status") for label in labels)
            if gold:
                counts[gold, predicted or NO_EVENT] += 1
    scores = label_scores(counts, STATUSES)
    by_label = {f"{name.lower()}_{figure}": scores["labels"][name][figure] for name in STATUSES for figure in _FIGURES}
    return {"macro_f1": scores["macro_f1"], "micro_f1": scores["micro_f1"], **by_label, "gold_events": counts.total()}


def _name(label: Any, names: Sequence[str]) -> str | None:
    """None where it is unknown: null, or a negative id such as transformers' -100."""
    if label is None or isinstance(label, str):
        return label
    if type(label) is not int or label >= len(names):
        raise ValueError(f"{label!r} is neither a label nor the id of one of {', '.join(names)}")
    return names[label] if label >= 0 else None


def _check_lengths(predicted: Sequence[Any], gold: Sequence[Any]) -> None:
    if len(predicted) != len(gold):
        raise ValueError(f"the prediction has {len(predicted)} labels and the reference {len(gold)}")


def _spans(predicted: Any, gold: Any, label_names: Sequence[str] | None) -> tuple[list[_Span], list[_Span]]:
    """The gold spans and the predicted ones."""
    predicted, gold = (side.get("events") if isinstance(side, Mapping) else side for side in (predicted, gold))
    if not isinstance(predicted, list) or not isinstance(gold, list):
        raise ValueError("expected a list of tags or of spans for each text, as in [['O', 'B-STATE']]")
    are_spans = {isinstance(item, list | Mapping) for item in (*predicted, *gold)}
    if len(are_spans) > 1:
        raise ValueError("give tags on both sides, or spans on both")
    if True in are_spans:
        return [_span(item) for item in gold], [_span(item) for item in predicted]
    _check_lengths(predicted, gold)
    names = TAGS if label_names is None else label_names
    judged = [(tag, given) for label, given in zip(gold, predicted, strict=True) if (tag := _name(label, names))]
    expected = tagged_spans([tag for tag, _ in judged])
    by_our_ids = label_names is None and not any(isinstance(label, str) for label in gold)
    if by_our_ids and any(judged[start][0].startswith("I") for start, _, _ in expected):
        raise ValueError("these ids do not follow the order of hf_evtemp's tags; give their names as label_names")
    return expected, tagged_spans([_name(given, names) or "O" for _, given in judged])


def _span(item: Any) -> _Span:
    if isinstance(item, Mapping):
        item = [item.get("start"), item.get("end"), item.get("class", item.get("label"))]
    if len(item) not in (2, 3) or any(type(offset) is not int for offset in item[:2]) or not 0 <= item[0] < item[1]:
        raise ValueError(f"{item!r} is not a span: a start, a later exclusive end and, if known, a class")
    name = _name(item[2] if len(item) == 3 else None, EVENT_CLASSES)
    return item[0], item[1], name.upper() if name else None


def _as_documents(gold: list[_Span], predicted: list[_Span]) -> tuple[Document, Document]:
    """Over a stand-in text, with a letter for each stretch between two offsets: matching needs only their order."""
    offsets = sorted({offset for span in (*gold, *predicted) for offset in span[:2]})
    rank, text = {offset: index for index, offset in enumerate(offsets)}, "x" * len(offsets)

    def document(spans: list[_Span]) -> Document:
        return Document(0, text, [Event(rank[start], rank[end], event_class=name) for start, end, name in spans])

    return document(gold), document(predicted)
