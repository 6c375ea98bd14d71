"""Choose the writer. Writing has two halves, so that other processes can do the first: `serialise`, `write_parts`."""

import logging
import os
import pickle
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..document import Document
from ..errors import EvtempError
from . import cat, conll, delimited_writing, jsonl, parquet, timeml, xlsx_writing
from .columns import Columns
from .compression import uncompressed_name
from .event_rows import rows_of
from .losses import Losses
from .output import is_stream, open_binary_output, open_output, staging_folder, text_stream

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Format:
    title: str
    suffixes: tuple[str, ...]
    dumps: Callable[[Document, Losses], str] | None = None
    one_document: bool = False  # a file


_FORMATS = {
    "jsonl": _Format("JSONL", (".jsonl", ".ndjson"), jsonl.dumps),
    "csv": _Format("CSV", (".csv",)),
    "tsv": _Format("TSV", (".tsv",)),
    "xlsx": _Format("A workbook", (".xlsx",)),
    "parquet": _Format("Parquet", (".parquet", ".pq")),
    "html": _Format("HTML", (".html", ".htm")),
    "timeml": _Format("TimeML", (".tml",), timeml.dumps, one_document=True),
    "cat": _Format("CAT XML", (".xml",), cat.dumps, one_document=True),
    "conll": _Format("CoNLL", (".conll", ".bio", ".iob"), conll.dumps),
}
FORMATS = tuple(_FORMATS)
TABLE_FORMATS = ("csv", "tsv", "xlsx", "parquet")

_SEPARATORS = {"csv": ",", "tsv": "\t"}
_BINARY_WRITERS = {"xlsx": xlsx_writing.write, "parquet": parquet.write}


class Part(NamedTuple):
    """Some documents, as ready for their format as they can be without the others."""

    items: list[Any]  # one for each: its text (with a file name, for XML), its rows, or for HTML itself
    lost: Losses
    columns: Columns | None = None


def format_of(path: str | PathLike[str] | None, format: str | None = None) -> str:
    target = None if path is None else Path(path)
    suffix = ".jsonl" if target is None else uncompressed_name(target).suffix.lower()
    format = format or next((name for name, known in _FORMATS.items() if suffix in known.suffixes), None)
    if format is None or format not in _FORMATS:
        suffixes = ", ".join(map(suffix_of, FORMATS))
        raise EvtempError(f"{path}: end the name in {suffixes}, or give --format {'|'.join(FORMATS)}")
    if format in _BINARY_WRITERS and (target is None or target != uncompressed_name(target)):
        raise EvtempError(f"{format} is binary, and compressed already: give -o NAME{suffix_of(format)}")
    if format == "xlsx" and target and is_stream(target):
        raise EvtempError(f"{path}: a workbook needs a file, not a pipe or a device")
    return format


def suffix_of(format: str) -> str:
    return _FORMATS[format].suffixes[0]


def write(
    documents: Iterable[Document],
    path: str | PathLike[str] | None,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    **report_options: Any,
) -> None:
    """Write a file, or with no path standard output.

    For TimeML and CAT XML, a path with no suffix is a folder with a file for each document. A table starts from
    `columns`, so that several files can have the same. HTML takes `date_column`, `date_order` and `include_negated`.
    """
    format = format_of(path, format)
    parts = (serialise([document], format) for document in documents)
    write_parts(parts, None if path is None else Path(path), format, columns=columns, **report_options)


def serialise(documents: Iterable[Document], format: str) -> Part:
    known, documents, lost = _FORMATS[format], list(documents), Losses()
    if format in TABLE_FORMATS:
        rows: Iterable[Any] = map(rows_of, documents)
        if format in _SEPARATORS:
            rows = (delimited_writing.render(own, _SEPARATORS[format]) for own in rows)
        return Part(list(rows), lost, Columns.of(documents))
    if known.dumps is None:
        return Part(documents, lost)
    if known.one_document:
        return Part([(_file_stem(document, known), known.dumps(document, lost)) for document in documents], lost)
    return Part([known.dumps(document, lost) for document in documents], lost)


def write_parts(
    parts: Iterable[Part], path: Path | None, format: str, *, columns: Columns | None = None, **report_options: Any
) -> None:
    known, lost, all_columns = _FORMATS[format], Losses(), Columns()
    all_columns.update(columns or Columns())

    def items() -> Iterator[Any]:
        for part in parts:
            lost.update(part.lost)
            if part.columns:
                all_columns.update(part.columns)
            yield from part.items

    if path and known.one_document and (path.is_dir() or not (path.suffix or path.exists())):
        _write_folder(items(), path, known)
    elif format in _BINARY_WRITERS:
        format_of(path, format)
        with open_binary_output(Path(str(path))) as file:
            _BINARY_WRITERS[format](_spooled(items(), path, format), all_columns, file, lost)
    else:
        with open_output(path) if path else nullcontext(sys.stdout) as stream:
            if format in _SEPARATORS:
                rows = _spooled(items(), path, format)
                stream.write("\ufeff" if path and not is_stream(path) else "")  # or Excel garbles the accents
                delimited_writing.write(rows, all_columns, stream, _SEPARATORS[format])
            elif format == "html":
                from ..views.report import write_report

                write_report(items(), stream, **report_options)
            else:
                stream.writelines([_only(items(), known)] if known.one_document else items())
    if lost:
        counted = ", ".join(f"{what} ({count})" for what, count in sorted(lost.items()))
        logger.warning("%s cannot hold, and so lacks: %s. JSONL keeps everything", known.title, counted)


def _spooled(documents: Iterable[Any], path: Path | None, format: str) -> Iterator[Any]:
    """Takes all the rows now, since the last may bring a new column, and keeps them on disk."""

    def spool() -> Iterator[Any]:
        # Beside the output, since the system's temporary folder may be in memory. The file has no name.
        with tempfile.TemporaryFile(dir=path.resolve().parent if path and not is_stream(path) else None) as file:
            count = events = 0
            for rows in documents:
                events += len(rows.events)
                if format == "xlsx":
                    xlsx_writing.check_sheet(rows, events)
                if rows.events:
                    pickle.dump(rows, file)
                    count += 1
            file.seek(0)
            yield None
            yield from (pickle.load(file) for _ in range(count))

    next(rows := spool())
    return rows


def _only(files: Iterable[tuple[str, str]], format: _Format) -> str:
    if len(first := list(islice(files, 2))) != 1:
        raise EvtempError(f"{format.title} holds exactly one document a file: give a folder with -o")
    return first[0][1]


def _write_folder(files: Iterable[tuple[str, str]], folder: Path, format: _Format) -> None:
    with staging_folder(folder) as staging:
        copies: Counter[str] = Counter()
        for stem, dumped in files:
            copies[stem.lower()] += 1
            name = stem if copies[stem.lower()] == 1 else f"{stem}~{copies[stem.lower()]}"
            with text_stream((staging / (name + format.suffixes[0])).open("wb")) as stream:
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
