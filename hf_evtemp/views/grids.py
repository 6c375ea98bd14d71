"""Results as paragraphs and grids of text, for a terminal and for Markdown."""

from collections.abc import Iterable
from typing import NamedTuple, TextIO

from .scores import make_table, print_tables


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]


def print_parts(parts: Iterable[str | Grid], stream: TextIO) -> None:
    print_tables((part if isinstance(part, str) else make_table(*part) for part in parts), stream)


def parts_as_markdown(parts: Iterable[str | Grid]) -> str:
    return "\n\n".join(part if isinstance(part, str) else _markdown(part) for part in parts) + "\n"


def _markdown(grid: Grid) -> str:
    rule = ["---", *["--:"] * (len(grid.header) - 1)]
    lines = ([cell.replace("|", r"\|") for cell in row] for row in (grid.header, rule, *grid.rows))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
