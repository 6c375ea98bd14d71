"""One system's output on the gold data, and the comparison of two."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..document import Document
from .comparison import Mistake, mcnemar, mistakes, recall_by_pos
from .report import LABEL_OF, Report, build_report, pair_by_id, predict

if TYPE_CHECKING:
    from ..tagging.tagger import Tagger

_CONTEXT = 100  # characters on each side of an error


@dataclass(frozen=True)
class Evaluation:
    gold: Sequence[Document]
    found: Sequence[Document] | None  # the system's own events, if it detects any
    labelled: Sequence[Document]  # its labels for the gold spans
    scores: Report

    @classmethod
    def of_tagger(cls, gold: Sequence[Document], tagger: "Tagger", *, rule: str = "eventi") -> "Evaluation":
        found, labelled = predict(gold, tagger)
        return cls(gold, found, labelled, build_report(gold, found, labelled, rule=rule))

    @classmethod
    def of_predictions(
        cls, gold: Sequence[Document], predicted: Iterable[Document], *, rule: str = "eventi"
    ) -> "Evaluation":
        paired = pair_by_id(gold, predicted)
        return cls(gold, paired, paired, build_report(gold, paired, paired, rule=rule))

    def report(self) -> Report:
        """The scores, and recall by part of speech where the gold data gives it."""
        has_pos = any(event.extra.get("pos") for document in self.gold for event in document.events)
        by_pos = recall_by_pos(self.gold, self.found) if has_pos and self.found is not None else None
        return self.scores | {"recall_by_pos": by_pos}

    def outputs(self) -> dict[str, Sequence[Document]]:
        """For each thing that is scored, the documents that it is scored on."""
        outputs = {label: self.labelled for label in LABEL_OF if self.scores[label]}
        return {"extent": self.found} | outputs if self.found is not None and self.scores["strict"] else outputs

    def errors(self) -> dict[str, dict[tuple[str, str], list[Mistake]]]:
        return {label: mistakes(self.gold, documents, label) for label, documents in self.outputs().items()}

    def error_records(self) -> list[dict[str, Any]]:
        return [
            {"label": label, "gold": gold, "predicted": predicted, "id": document.id, "start": e.start, "end": e.end}
            | {"text": e.text, "context": document.text[max(0, e.start - _CONTEXT) : e.end + _CONTEXT]}
            for label, groups in self.errors().items()
            for (gold, predicted), group in groups.items()
            for document, e in group
        ]

    def significance(self, other: "Evaluation") -> dict[str, dict[str, Any]]:
        """McNemar's test on each thing that both systems give."""
        theirs = other.outputs()
        return {
            label: mcnemar(self.gold, ours, theirs[label], label=label)
            for label, ours in self.outputs().items()
            if label in theirs
        }


def score(gold: Iterable[Document], predicted: Iterable[Document], *, rule: str = "eventi") -> Report:
    """Score predictions, paired with the gold documents by id. A section without labels is None."""
    return Evaluation.of_predictions(list(gold), predicted, rule=rule).report()


def score_tagger(gold: Iterable[Document], tagger: "Tagger", *, rule: str = "eventi") -> Report:
    """Score a tagger, both on the events that it finds and on the gold spans."""
    return Evaluation.of_tagger(list(gold), tagger, rule=rule).report()
