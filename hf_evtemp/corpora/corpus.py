"""What the project knows of a public corpus. Its files are the user's to fetch."""

import csv
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..document import Document
from ..formats import read


@dataclass(frozen=True, kw_only=True)
class Corpus:
    lang: str
    credit: str
    splits: Mapping[str, Callable[[Path, str | None], Iterable[Document]]]  # each takes data folder and encoding


def files(relative: str) -> Callable[[Path, str | None], Iterable[Document]]:
    """A split that is a file or folder of the data folder, as it stands."""
    return lambda data, encoding: read(data / relative, encoding=encoding)


def standoff_labels(name: str) -> list[dict[str, str]]:
    """The rows of one of the project's model-labelled files."""
    with (Path(__file__).parent / "labels" / name).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))
