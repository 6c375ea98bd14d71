"""Text files: one file is one document."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..document import Document
from . import eventstatus
from .source import ReadOptions, read_lines, source_name


def read(path: Path, options: ReadOptions) -> Iterator[Document]:
    yield from_lines(read_lines(path, options.encoding), path)


def from_lines(numbered: Iterable[tuple[int, str]], path: Path) -> Document:
    lines = [line for _, line in numbered]
    if eventstatus.is_eventstatus(lines):
        return eventstatus.from_lines(lines, path)
    return Document(source_name(path), "".join(lines), exhaustive=False, origin=str(path))
