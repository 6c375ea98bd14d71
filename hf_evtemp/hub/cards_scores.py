"""A card's scores, as `model-index` metadata and as a table."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from huggingface_hub import EvalResult

from .cards_text import table

_VALIDATION = "validation"
_ALL_SOURCES = "all sources"


def eval_results(record: Mapping[str, Any], test_scores: Sequence[Mapping[str, Any]], task: str) -> list[EvalResult]:
    """The scores of scores.json, then those that the run measured on its validation data."""
    names = sorted((entry["name"] for entry in record.get("data", [])), key=len, reverse=True)
    scores = list(test_scores)
    for figure, value in record.get("validation", {}).items():
        if figure != "score":  # the mean that chose the epoch
            source = next((name for name in names if figure.startswith(f"{name} ")), _ALL_SOURCES)
            metric = figure.removeprefix(f"{source} ")
            scores.append({"dataset": source, "split": _VALIDATION, "metric": metric, "value": value})
    return [
        EvalResult(
            task_type=task,
            dataset_type=_slug(score["dataset"], "-"),
            dataset_name=score["dataset"],
            dataset_config=score.get("language"),
            dataset_split=score["split"],
            metric_type=_slug(score["metric"], "_"),
            metric_name=score["metric"],
            metric_value=score["value"],
        )
        for score in scores
    ]


def scores_section(record: Mapping[str, Any], results: Sequence[EvalResult]) -> str:
    if "changed_from" in record:
        return (
            "## Scores\n\nNone are recorded. This model was changed after it was loaded, so the scores of the one that "
            "it came from do not apply. `evtemp evaluate` measures it."
        )
    if not results:
        return "## Scores\n\nNone are recorded. `evtemp evaluate` measures it."
    rows: dict[tuple[str, str, str], dict[str, str]] = {}
    for result in results:
        key = result.dataset_name, result.dataset_config or "", str(result.dataset_split)
        rows.setdefault(key, {})[str(result.metric_name)] = f"{100 * result.metric_value:.1f}"
    lines = [
        (f"{data} ({language})" if language else data, split, "; ".join(map(" ".join, scores.items())))
        for (data, language, split), scores in rows.items()
    ]
    validated = [str(result.metric_name) for result in results if result.dataset_split == _VALIDATION]
    caveat = "The validation data chose the epoch, so its figures may flatter." if validated else ""
    if any("macro" in metric for metric in validated):
        caveat += " Macro F1 is low on a validation set that lacks one of the three statuses."
    return f"## Scores\n\n{table(['Data', 'Split', 'Percent'], lines)}\n\n{caveat}"


def _slug(name: str, separator: str) -> str:
    return re.sub(r"\W+", separator, name.lower()).strip(separator)
