"""A comparison of word vectors, laid out as the tables of Caselli (2018)."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..document import EVENT_CLASSES
from .grids import Grid

_MEASURES = {"recall": "R", "precision": "P", "f1": "F1", "f1_class": "F1-class"}
_SPLITS = ("Training", "Validation", "Test")


def describe_table(table: Mapping[str, Any]) -> Iterator[str | Grid]:
    rows, seeds = table["rows"], len(table["seeds"])
    networks = {name: row for name, row in rows.items() if "mcnemar" in row}
    classed = has_classes(table)
    yield from _corpus(table)

    method = f"mean ± standard deviation over {seeds} seeds" if seeds > 1 else "one seed"
    yield f"Table 3. {table['title']}, test set: {method}"
    columns = [(match, key) for match in ("strict", "relaxed") for key in _MEASURES if classed or key != "f1_class"]
    yield Grid(
        ["Vectors", *(f"{match.capitalize()} {_MEASURES[key]}" for match, key in columns)],
        [[name, *(_figure(row[match].get(key)) for match, key in columns)] for name, row in rows.items()],
    )

    yield "Running words without a vector, in percent"
    yield Grid(
        ["Vectors", "Dimensions", *_SPLITS],
        [
            [name, str(run["dimensions"]), *(f"{100 * rate:.2f}" for rate in run["out_of_vocabulary"].values())]
            for name, run in ((name, row["runs"][0]) for name, row in networks.items())
        ],
    )

    yield "McNemar's test against the baseline. From here on, each row is the seed that validated best"
    labels = ["extent", "class"] if classed else ["extent"]
    yield Grid(
        ["Vectors", *(cell for label in labels for cell in (f"{label.capitalize()}: only it right", "only SVM", "p"))],
        [
            [name, *(cell for label in labels for cell in _test(row["mcnemar"][label]))]
            for name, row in networks.items()
        ],
    )
    parts = next(iter(rows.values()))["recall_by_pos"]
    yield Grid(
        ["Strict recall", *(f"{pos.capitalize()} ({scores['gold']:,})" for pos, scores in parts.items())],
        [[name, *(f"{100 * row['recall_by_pos'][pos]['recall']:.1f}" for pos in parts)] for name, row in rows.items()],
    )
    if classed:
        wrong = {name: [row["wrong_classes"].get(label, 0) for label in EVENT_CLASSES] for name, row in rows.items()}
        yield Grid(
            ["Found events wrongly called", *EVENT_CLASSES, "All"],
            [[name, *(f"{count:,}" for count in (*counts, sum(counts)))] for name, counts in wrong.items()],
        )


def has_classes(table: Mapping[str, Any]) -> bool:
    return any("f1_class" in row["strict"] for row in table["rows"].values())


def _corpus(table: Mapping[str, Any]) -> Iterator[str | Grid]:
    splits = list(table["corpus"].values())
    tagged = f" ({table['tagged_pos']:,} events tagged by {table['spacy_package']})" if table["tagged_pos"] else ""
    yield f"Table 1. {table['title']}: event tokens by part of speech{tagged}"
    yield Grid(["Part of speech", *_SPLITS], _counts([split["pos"] for split in splits], "All event tokens"))
    yield f"Table 2. {table['title']}: events by class"
    totals = [
        [title, *(f"{split[key]:,}" for split in splits)]
        for title, key in (("Multi-token events", "multi_token"), ("Documents", "documents"))
    ]
    yield Grid(["Class", *_SPLITS], _counts([split["classes"] for split in splits], "All events") + totals)


def _counts(splits: list[Mapping[str, int]], total: str) -> list[list[str]]:
    names = sorted({name for split in splits for name in split}, key=lambda name: (-splits[0].get(name, 0), name))
    rows = [[name, *(f"{split.get(name, 0):,}" for split in splits)] for name in names]
    return [*rows, [total, *(f"{sum(split.values()):,}" for split in splits)]]


def _figure(scores: Mapping[str, Any] | None) -> str:
    if scores is None:
        return ""
    return f"{100 * scores['mean']:.1f}" + ("" if scores["spread"] is None else f" ± {100 * scores['spread']:.1f}")


def _test(test: Mapping[str, Any]) -> list[str]:
    p = test["p_value"]
    return [str(test["only_first"]), str(test["only_second"]), "<0.001" if p < 0.001 else f"{p:.3f}"]
