"""A scoring report as tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from ..scoring import Report
from ..scoring.evaluation import Evaluation
from ..scoring.measures import NO_EVENT
from .events import in_context, printable

_VIEWS = (("", "gold spans"), ("_end_to_end", "end to end"))


def make_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """Row names on the left; fractions as percentages."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        table.add_column(name, justify="right" if index else "left")
    for row in rows:
        table.add_row(*("" if c is None else f"{100 * c:.1f}" if isinstance(c, float) else str(c) for c in row))
    return table


def print_tables(tables: Iterable[Table | str], stream: TextIO) -> None:
    console = Console(file=stream, width=200, markup=False, highlight=False, emoji=False)  # never cuts a figure
    for number, table in enumerate(tables):
        if number:
            console.print()
        console.print(table, soft_wrap=isinstance(table, str))


def print_evaluations(names: Sequence[str], evaluations: Sequence[Evaluation], stream: TextIO, *, errors: bool) -> None:
    tables: list[Table | str] = []
    for name, evaluation in zip(names, evaluations, strict=True):
        tables += [f"== {printable(name)} =="] * (len(names) > 1)
        tables += _tables(evaluation.report())
        tables += _error_lists(evaluation) if errors else ()
    if len(evaluations) == 2:
        tests = evaluations[0].significance(evaluations[1]).items()
        rows = [(label, test["only_first"], test["only_second"], f"{test['p_value']:.2g}") for label, test in tests]
        tables.append(make_table(("McNemar's test", "only the first is right", "only the second", "p"), rows))
    print_tables(tables, stream)


def _error_lists(evaluation: Evaluation) -> Iterator[str]:
    for label, groups in evaluation.errors().items():
        for (gold, predicted), group in groups.items():
            lines = [f"  {''.join(in_context(d.text, event, 120)):<120}  {printable(str(d.id))}" for d, event in group]
            yield "\n".join([f"{label}: gold {gold}, predicted {predicted} ({len(group)})", *lines])


def _tables(report: Report) -> Iterator[Table | str]:
    yield f"{report['documents']} documents, {report['events']} gold events"
    if report["strict"]:
        rows = [(name, *_prf(report[name]), report[name]["f1_class"]) for name in ("strict", "relaxed")]
        yield make_table(("Extent", "P", "R", "F1", "gold", "F1-class"), rows)
    if by_pos := report.get("recall_by_pos"):
        rows = [(printable(pos), scores["recall"], scores["gold"]) for pos, scores in by_pos.items()]
        yield make_table(("Part of speech", "R", "gold"), rows)
    for suffix, view in _VIEWS:
        if status := report[f"status{suffix}"]:
            rows = [(label, *_prf(scores)) for label, scores in status["labels"].items()]
            rows += [(mean, None, None, status[f"{mean}_f1"], None) for mean in ("macro", "micro")]
            yield make_table((f"Status, {view}", "P", "R", "F1", "gold"), rows)
    if rows := [(view, *_prf(scores)) for suffix, view in _VIEWS if (scores := report[f"negation{suffix}"])]:
        yield make_table(("Negation", "P", "R", "F1", "gold"), rows)
    for name in ("status", "class"):
        if report[name]:
            yield _confusion_table(name.capitalize(), report[name]["confusion"])


def _prf(scores: Mapping[str, Any]) -> tuple[Any, ...]:
    return scores["precision"], scores["recall"], scores["f1"], scores["gold"]


def _confusion_table(name: str, confusion: Mapping[str, Mapping[str, int]]) -> Table:
    rows = {gold: row for gold, row in confusion.items() if gold != NO_EVENT}
    columns = [*rows, NO_EVENT] if any(row[NO_EVENT] for row in rows.values()) else list(rows)
    cells = [(gold, *(row[column] for column in columns)) for gold, row in rows.items()]
    return make_table((f"{name}: gold \\ predicted", *columns), cells)
