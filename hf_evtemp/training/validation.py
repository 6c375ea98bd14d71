"""Validation scores, through the same tagger and scorer that users call."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..document import Document
from ..scoring.report import Report, build_report, predict
from ..tagging.tagger import Tagger
from .data import Source

# Fewer labelled events than this give a figure too noisy to choose by, unless there is no other.
_ENOUGH_EVENTS = 100


def validate(tagger: Tagger, sources: Sequence[Source]) -> dict[str, Any]:
    """Each source's figures, negation F1 over all since it is rare, and their mean as "score"."""
    figures: dict[str, tuple[float, int]] = {}
    negation_gold: list[Document] = []
    negation_labelled: list[Document] = []
    for source in sources:
        if not any(document.events for document in source.validation):
            continue
        detect = any(document.exhaustive for document in source.validation)
        found, labelled = predict(source.validation, tagger, detect=detect)
        for name, figure in _figures(build_report(source.validation, found, labelled), source.settings.labels).items():
            figures[f"{source.name} {name}"] = figure
        if "negation" in source.settings.labels:
            negation_gold += source.validation
            negation_labelled += labelled
    if negation_gold and (negation := build_report(negation_gold, None, negation_labelled)["negation"]):
        figures["negation f1"] = negation["f1"], sum(negation["confusion"]["AFFIRMED"].values()) + negation["gold"]
    steady = [value for value, events in figures.values() if events >= _ENOUGH_EVENTS]
    score = fmean(steady or [value for value, _ in figures.values()] or [0.0])
    return {"score": score} | {name: round(value, 4) for name, (value, _) in figures.items()}


def _figures(report: Report, labels: Sequence[str]) -> dict[str, tuple[float, int]]:
    """Each figure with the number of gold events behind it."""
    figures = {}
    if (strict := report["strict"]) and "extent" in labels:
        figures["strict f1"] = strict["f1"], strict["gold"]
        if report["class"] and strict["f1_class"] is not None and "class" in labels:
            figures["f1-class"] = strict["f1_class"], strict["gold"]
    elif report["class"] and "class" in labels:
        figures["class accuracy"] = report["class"]["micro_f1"], report["events"]
    if (status := report["status"]) and "status" in labels:
        if all(counts := [scores["gold"] for scores in status["labels"].values()]):
            figures["status macro f1"] = status["macro_f1"], sum(counts)
        else:  # a status that the source lacks would count as an F1 of 0
            figures["status accuracy"] = status["micro_f1"], 0
    return figures
