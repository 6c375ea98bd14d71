"""The `evaluate` module. It is loaded by path, so it names the package in full."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import datasets
import evaluate

from hf_evtemp.scoring.sequences import score_extents, score_statuses

_DESCRIPTION = """Strict and relaxed precision, recall, F1 and F1-class of event extents, as EVENTI and TempEval-3
score them. The config "status" scores PAST, ONGOING and FUTURE labels."""

_INPUTS = """
Args:
    predictions, references: for each text, its BIO tags (strings or ids) or its spans.
        Under the config "status": each event's status (a string or an id).
    label_names: the name of each id. By default, those of hf_evtemp's datasets.
    rule: of relaxed matching, "eventi" or "tempeval3".
"""


def _plain(value: Any) -> Any:
    """An array, a tensor, a Document or an Event, as JSON can hold it."""
    for method in ("tolist", "to_dict"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise ValueError(f"cannot score a {type(value).__name__}: give tags, ids or spans")


# Inputs are stored as JSON. `evaluate` would guess their type from the first item, which may well be empty.
_pack = json.JSONEncoder(default=_plain).encode


class EventScores(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        if self.config_name not in ("default", "extent", "status"):
            raise ValueError(f"unknown config {self.config_name!r}; expected extent (the default) or status")
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features({name: datasets.Value("string") for name in ("predictions", "references")}),
        )

    def add_batch(self, *, predictions: Iterable[Any], references: Iterable[Any]) -> None:
        """Add a batch of predictions and references."""
        packed = [list(map(_pack, side)) for side in (predictions, references)]
        if len(packed[0]) != len(packed[1]):
            raise ValueError(f"there are {len(packed[0])} predictions and {len(packed[1])} references")
        super().add_batch(predictions=packed[0], references=packed[1])

    def add(self, *, prediction: Any, reference: Any) -> None:
        """Add one prediction and its reference."""
        super().add(prediction=_pack(prediction), reference=_pack(reference))

    def _compute(
        self,
        *,
        predictions: Sequence[str],
        references: Sequence[str],
        label_names: Sequence[str] | Mapping[int, str] | None = None,
        rule: str = "eventi",
    ) -> dict[str, Any]:
        given, expected = (list(map(json.loads, side)) for side in (predictions, references))
        if isinstance(label_names, Mapping):  # a config's id2label
            label_names = [label_names[index] for index in range(len(label_names))]
        if self.config_name == "status":
            return score_statuses(given, expected, label_names=label_names)
        return score_extents(given, expected, label_names=label_names, rule=rule)
