"""Choose the writer, and never leave a half-written file in place of a good one."""

import logging
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TextIO

from ..document import Document
from ..errors import EvtempError
from . import jsonl, timeml

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _FileFormat:
    """A format that holds one document a file."""

    title: str
    suffix: str
    dumps: Callable[[Document], str]
    losses: Callable[[Document], set[str]]


_STREAM_FORMATS: dict[str, Callable[[Iterable[Document], TextIO], None]] = {"jsonl": jsonl.write}
_FILE_FORMATS = {"timeml": _FileFormat("TimeML", ".tml", timeml.dumps, timeml.losses)}
_FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".tml": "timeml", ".xml": "timeml"}

FORMATS = (*_STREAM_FORMATS, *_FILE_FORMATS)


def write(documents: Iterable[Document], path: str | PathLike[str], *, format: str | None = None) -> None:
    """Write a file, or for TimeML and a path with no suffix, a folder with a file for each document."""
    target = Path(path)
    format = format or _FORMAT_OF_SUFFIX.get(target.suffix.lower())
    if format not in FORMATS:
        raise EvtempError(f"{target}: end the name in .jsonl or .tml, or give --format {'|'.join(FORMATS)}")
    if format in _FILE_FORMATS and (target.is_dir() or not (target.suffix or target.exists())):
        _write_folder(documents, target, _FILE_FORMATS[format])
    else:
        with open_output(target) as stream:
            write_stream(documents, stream, format)


def write_stream(documents: Iterable[Document], stream: TextIO, format: str) -> None:
    if format in _STREAM_FORMATS:
        _STREAM_FORMATS[format](documents, stream)
        return
    file_format = _FILE_FORMATS[format]
    content = ""
    for _, dumped in _dump_each(documents, file_format):
        if content:
            raise EvtempError(f"{file_format.title} holds one document a file: give a folder with -o")
        content = dumped
    stream.write(content)


@contextmanager
def open_output(path: Path) -> Iterator[TextIO]:
    """A stream whose text replaces `path` only once all of it is written."""
    if path.is_dir():
        raise EvtempError(f"{path}: is a folder; give a file name")
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with _open_text(path) as stream:
            yield stream
        return
    path = path.resolve()
    with _staging(path.parent) as staging:
        with _open_text(staging / path.name) as stream:
            yield stream
        if path.exists():
            shutil.copymode(path, staging / path.name)
        os.replace(staging / path.name, path)


def _open_text(path: Path) -> TextIO:
    # Half an emoji, as cut-off posts have, cannot be UTF-8; its backslash escape is valid JSON.
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".evtemp-") as staging:
        yield Path(staging)


def _write_folder(documents: Iterable[Document], folder: Path, file_format: _FileFormat) -> None:
    with _staging(folder) as staging:
        copies: dict[str, int] = {}
        for document, dumped in _dump_each(documents, file_format):
            stem = re.sub(r"[^\w.-]+", "_", str(document.id)).strip(".")[:60] or "document"
            copy = copies[stem.lower()] = copies.get(stem.lower(), 0) + 1
            name = f"{stem}~{copy}" if copy > 1 else stem
            with _open_text(staging / (name + file_format.suffix)) as stream:
                stream.write(dumped)
        for path in staging.iterdir():
            os.replace(path, folder / path.name)


def _dump_each(documents: Iterable[Document], file_format: _FileFormat) -> Iterator[tuple[Document, str]]:
    lost: set[str] = set()
    for document in documents:
        lost |= file_format.losses(document)
        yield document, file_format.dumps(document)
    if lost:
        logger.warning("%s has no place for %s; JSONL keeps everything", file_format.title, ", ".join(sorted(lost)))
