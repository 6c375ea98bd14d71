"""Choose the writer, and never leave a half-written file in place of a good one."""

import logging
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Literal, TextIO

from ..document import Document
from ..errors import EvtempError
from . import cat, conll, jsonl, timeml
from .losses import Losses

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Format:
    title: str
    suffixes: tuple[str, ...]
    dumps: Callable[[Document, Losses], str]
    one_document: bool = False  # a file


_FORMATS = {
    "jsonl": _Format("JSONL", (".jsonl", ".ndjson"), jsonl.dumps),
    "timeml": _Format("TimeML", (".tml",), timeml.dumps, one_document=True),
    "cat": _Format("CAT XML", (".xml",), cat.dumps, one_document=True),
    "conll": _Format("CoNLL", (".conll", ".bio", ".iob"), conll.dumps),
}
FORMATS = tuple(_FORMATS)

_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def write(documents: Iterable[Document], path: str | PathLike[str], *, format: str | None = None) -> None:
    """Write a file. For TimeML and CAT XML, a path with no suffix is a folder with a file for each document."""
    target = Path(path)
    format = format or next((name for name, f in _FORMATS.items() if target.suffix.lower() in f.suffixes), None)
    if format is None or format not in _FORMATS:
        suffixes = ", ".join(known.suffixes[0] for known in _FORMATS.values())
        raise EvtempError(f"{target}: end the name in {suffixes}, or give --format {'|'.join(FORMATS)}")
    if _FORMATS[format].one_document and (target.is_dir() or not (target.suffix or target.exists())):
        _write_folder(documents, target, _FORMATS[format])
    else:
        with open_output(target) as stream:
            write_stream(documents, stream, format)


def write_stream(documents: Iterable[Document], stream: TextIO, format: str) -> None:
    if _FORMATS[format].one_document:
        documents = list(islice(documents, 2))
        if len(documents) != 1:
            raise EvtempError(f"{_FORMATS[format].title} holds exactly one document a file: give a folder with -o")
    stream.writelines(dumped for _, dumped in _dump_each(documents, _FORMATS[format]))


@contextmanager
def open_output(path: Path) -> Iterator[TextIO]:
    """A stream whose text replaces `path` only once all of it is written."""
    if path.is_dir():
        raise EvtempError(f"{path}: is a folder; give a file name")
    # A pipe or a device cannot be replaced, nor can the file that /dev/stdout is redirected to.
    if path.exists() and (not path.is_file() or path.absolute().parent in _DESCRIPTOR_FOLDERS):
        with _open_text(path, "a") as stream:
            yield stream
        return
    path = path.resolve()
    with _staging(path.parent) as staging:
        with _open_text(staging / path.name) as stream:
            yield stream
        if path.exists():
            shutil.copymode(path, staging / path.name)
        os.replace(staging / path.name, path)


def _open_text(path: Path, mode: Literal["w", "a"] = "w") -> TextIO:
    # Half an emoji, as cut-off posts have, cannot be UTF-8; its backslash escape is valid JSON.
    return path.open(mode, encoding="utf-8", errors="backslashreplace", newline="")


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".evtemp-") as staging:
        yield Path(staging)


def _write_folder(documents: Iterable[Document], folder: Path, format: _Format) -> None:
    with _staging(folder) as staging:
        copies: Counter[str] = Counter()
        for document, dumped in _dump_each(documents, format):
            stem = _file_stem(document, format)
            copies[stem.lower()] += 1
            name = stem if copies[stem.lower()] == 1 else f"{stem}~{copies[stem.lower()]}"
            with _open_text(staging / (name + format.suffixes[0])) as stream:
                stream.write(dumped)
        if older := sum(not (staging / path.name).exists() for path in folder.glob(f"*{format.suffixes[0]}")):
            logger.warning("%s also holds %d older %s file(s), which stay", folder, older, format.title)
        for path in staging.iterdir():
            os.replace(path, folder / path.name)


def _file_stem(document: Document, format: _Format) -> str:
    # Official scorers pair gold and system files by name.
    source = Path(document.origin or "")
    name = source.stem if source.suffix in format.suffixes else str(document.id)
    safe = re.sub(r'[\x00-\x1f/\\:*?"<>|~]+', "_", name).strip(". ")
    return safe.encode(errors="replace")[:200].decode(errors="ignore") or "document"


def _dump_each(documents: Iterable[Document], format: _Format) -> Iterator[tuple[Document, str]]:
    lost: Losses = Counter()
    for document in documents:
        yield document, format.dumps(document, lost)
    if lost:
        counted = ", ".join(f"{what} ({count})" for what, count in sorted(lost.items()))
        logger.warning("%s cannot hold, and so lacks: %s. JSONL keeps everything", format.title, counted)
