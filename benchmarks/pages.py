"""Write measured tables into a page of the docs, between its `<!-- table: NAME -->` and `<!-- end -->` lines."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["--:"] * (len(header) - text_columns)
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], f"|{'|'.join(rule)}|", *lines[1:]])


def fill(page: Path, tables: Mapping[str, str]) -> None:
    text = page.read_text(encoding="utf-8")
    for name, content in tables.items():
        if not (place := re.search(rf"<!-- table: {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)):
            raise SystemExit(f"{page} has no place for the table {name!r}")
        text = f"{text[: place.start(1)]}{content}\n{text[place.end(1) :]}"
    page.write_text(text, encoding="utf-8")
