"""Choose the reader for a file, a folder, a glob, a dataset or standard input."""

import codecs
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..document import Document
from ..errors import EvtempError, InputError
from . import arrow, cat, conll, delimited, eventi_standoff, json_file, parquet, tempeval2, text, timeml, xlsx
from .compression import STDIN, open_bytes
from .dataset import is_hub_id
from .fields import NoTextColumn
from .folders import SUFFIXES, TEMPEVAL2, Source, sources
from .limits import MAX_RECORD, RECORD_TOO_LONG
from .records import Raw
from .source import Lines, ReadOptions, read_pieces, whole_text
from .unnamed import recognise, text_or_table
from .xml import parse_xml

logger = logging.getLogger(__name__)

INPUT_FORMATS = tuple(SUFFIXES)

_TABLES = ("csv", "tsv", "xlsx", "parquet", "arrow")
_XML_READERS = {"TimeML": timeml.from_tree, "Document": cat.from_tree}


def read(
    path: str | PathLike[str],
    *,
    encoding: str | None = None,
    text_column: str = "text",
    id_column: str = "id",
    columns_optional: bool = False,
    input_format: str | None = None,
    on_bad: Callable[[InputError], object] | None = None,
) -> Iterator[Document]:
    """Stream the documents of a file, a folder and its subfolders, a glob, a 🤗 dataset, or standard input ("-").

    With `columns_optional`, a record that lacks the named columns may have "text" and "id", as our output does.
    `on_bad` is given each error that would have been raised, and reading goes on with the next record or file.
    """
    columns: dict[str, Any] = {"text_column": text_column, "id_column": id_column, "columns_optional": columns_optional}
    return _documents(raw_records(path, encoding=encoding, input_format=input_format, **columns), on_bad)


def _documents(records: Iterable[Raw], on_bad: Callable[[InputError], object] | None) -> Iterator[Document]:
    for record in records:
        try:
            document = record.document()
        except InputError as error:
            if on_bad is None:
                raise
            on_bad(error)
        else:
            yield document


def raw_records(
    path: str | PathLike[str], *, encoding: str | None = None, input_format: str | None = None, **columns: Any
) -> Iterator[Raw]:
    """What `read` makes its documents from. Checks the path now; after that, bad data never raises."""
    if input_format not in (None, *INPUT_FORMATS):
        raise EvtempError(f"unknown input format {input_format!r}; expected one of {', '.join(INPUT_FORMATS)}")
    options = ReadOptions(encoding=_codec(encoding), input_format=input_format, **columns)
    found = sources(path, input_format)
    beside_documents = any(source.format not in _TABLES for source in found)
    return (record for source in found for record in _guarded(source, options, beside_documents))


def input_files(path: str | PathLike[str], *, input_format: str | None = None) -> list[Path]:
    """The files on this machine that `read` would open."""
    if Path(path) == STDIN or is_hub_id(path):
        return []
    found = [source.path for source in sources(path, input_format, quiet=True)]
    return [file for source in found for file in (sorted(source.glob("*.tab")) if source.is_dir() else [source])]


def _codec(encoding: str | None) -> str:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise EvtempError(f"unknown encoding {encoding!r}") from None
    return ReadOptions.encoding if encoding is None or codecs.lookup(encoding).name == "utf-8" else encoding


def _guarded(source: Source, options: ReadOptions, beside_documents: bool) -> Iterator[Raw]:
    """A fault that ends a file is its last record."""
    any_read = False
    try:
        for record in _records(source, replace(options, folder=source.folder)):
            any_read = True
            yield record
    except InputError as error:
        if isinstance(error, NoTextColumn) and source.folder and beside_documents:  # a corpus's index, say
            logger.warning("skipped %s", error)
        else:
            reason = error.reason + ("; the rest of the file is not read" if any_read else "")
            yield Raw(Path(error.path), error.line, None, options, fault=reason, ends_file=True)
    except OSError as error:
        yield Raw(source.path, None, None, options, fault=error.strerror or str(error), ends_file=True)


def _records(source: Source, options: ReadOptions) -> Iterator[Raw]:
    path, format = source.path, source.format
    if format == TEMPEVAL2:
        return (Raw(path, None, document, options) for document in tempeval2.read(path, options))
    if format in _BINARY_READERS:
        return _BINARY_READERS[format](path, options)
    if format == "xml" and options.encoding == ReadOptions.encoding:  # in the encoding that the file declares
        with open_bytes(path) as stream:
            return _xml(stream.read(MAX_RECORD + 1), path, options, None)
    pieces = read_pieces(path, options.encoding)
    if format is None:
        format, pieces = recognise(pieces, path, options)
    elif format == "text" and options.input_format != "text":
        format, pieces = text_or_table(pieces, options)
    return _TEXT_READERS[format](pieces, path, options)


def _decoded_xml(pieces: Lines, path: Path, options: ReadOptions) -> Iterator[Raw]:
    return _xml(whole_text(pieces, path, options.encoding).encode(errors="replace"), path, options, "utf-8")


def _xml(content: bytes, path: Path, options: ReadOptions, encoding: str | None) -> Iterator[Raw]:
    if len(content) > MAX_RECORD:
        raise InputError(path, None, RECORD_TOO_LONG)
    standoff = eventi_standoff.is_standoff(content)
    root = parse_xml(eventi_standoff.escape_ampersands(content) if standoff else content, path, encoding)
    standoff = standoff or (root.find("TAGS") is not None and root.find("TEXT") is not None)  # in UTF-16
    if (reader := eventi_standoff.from_tree if standoff else _XML_READERS.get(str(root.tag))) is None:
        raise InputError(path, root.sourceline, f"<{root.tag!s}> is the root of neither TimeML nor CAT XML")
    yield Raw(path, None, reader(root, path), options)


_BINARY_READERS = {"xlsx": xlsx.records, "parquet": parquet.records, "arrow": arrow.records}
_TEXT_READERS: dict[str, Callable[[Lines, Path, ReadOptions], Iterator[Raw]]] = {
    "text": text.records,
    "csv": delimited.records,
    "tsv": delimited.records,
    "json": json_file.records,
    "jsonl": json_file.line_records,
    "xml": _decoded_xml,
    "conll": conll.records,
}
