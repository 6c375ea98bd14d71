"""Plain text: one file is one document."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..document import Document
from .source import ReadOptions, read_lines, source_name


def read(path: Path, options: ReadOptions) -> Iterator[Document]:
    yield from_lines(read_lines(path, options.encoding), path)


def from_lines(lines: Iterable[tuple[int, str]], path: Path) -> Document:
    return Document(source_name(path), "".join(line for _, line in lines), exhaustive=False, origin=str(path))
