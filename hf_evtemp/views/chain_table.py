"""The results of a cross-validation, laid out as table 1 of Dai et al."""

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any, TextIO

from ..document import STATUSES
from .grids import Grid, parts_as_markdown, print_parts

_PARTS = ("recall", "precision", "f1")


def print_table(table: Mapping[str, Any], stream: TextIO) -> None:
    print_parts(_parts(table), stream)


def as_markdown(table: Mapping[str, Any]) -> str:
    return parts_as_markdown(_parts(table))


def _parts(table: Mapping[str, Any]) -> Iterator[str | Grid]:
    rows = table["rows"]
    yield f"{table['title']}: recall/precision/F1 in {table['folds']}-fold cross-validation"
    yield Grid(
        ["Model", *STATUSES, "Macro", "Micro", "Words", "Epochs", "Dropout"],
        [
            [name, *_cells(row["targets"]["all"]), str(row["epochs"]), f"{row['dropout']:g}"]
            for name, row in rows.items()
        ],
    )
    for target in ("noun", "verb"):
        if scores := {name: row["targets"][target] for name, row in rows.items() if target in row["targets"]}:
            title = f"{target.capitalize()} targets ({next(iter(scores.values()))['mentions']:,})"
            yield Grid([title, *STATUSES, "Macro", "Micro", "Words"], [[n, *_cells(s)] for n, s in scores.items()])
    if table["t_tests"]:
        yield Grid(
            ["Paired t-test over folds", "Macro F1", "p", "Micro F1", "p"],
            [
                [f"{test['row']} against {test['against']}", *_test(test["macro_f1"]), *_test(test["micro_f1"])]
                for test in table["t_tests"]
            ],
        )
    yield Grid(
        ["Mentions", *STATUSES],
        [[split, *(f"{counts[status]:,}" for status in STATUSES)] for split, counts in table["mentions"].items()],
    )


def _cells(scores: Mapping[str, Any]) -> list[str]:
    labels = [scores["labels"][status] for status in STATUSES]
    macro = [100 * fmean(label[part] for label in labels) for part in _PARTS]
    micro = 100 * scores["micro_f1"]  # with one label for each mention, recall and precision equal it
    return [
        *("/".join(f"{100 * label[part]:.0f}" for part in _PARTS) for label in labels),
        "{:.0f}/{:.0f}/{:.1f}".format(*macro),
        f"{micro:.0f}/{micro:.0f}/{micro:.1f}",
        f"{scores['mean_length']:.1f}",
    ]


def _test(test: Mapping[str, Any]) -> list[str]:
    p = test["p"]
    return [f"{100 * test['difference']:+.1f}", "n/a" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"]
