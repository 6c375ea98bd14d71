"""Choose the reader for a file, a folder or standard input."""

import itertools
import logging
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path

from ..document import Document
from ..errors import InputError
from . import cat, conll, eventi_standoff, jsonl, tempeval2, text, timeml, torque
from .source import STDIN, ReadOptions, read_lines, read_text
from .xml import parse_xml

logger = logging.getLogger(__name__)

_XML_READERS = {"TimeML": timeml.from_tree, "Document": cat.from_tree}
_NOT_DATA = ("readme", "license", "licence")


def _read_xml(path: Path, options: ReadOptions) -> Iterator[Document]:
    encoding = None if options.encoding == ReadOptions.encoding else "utf-8"  # None: as the file declares
    content = read_text(path, options.encoding).encode() if encoding else path.read_bytes()
    standoff = eventi_standoff.is_standoff(content)
    root = parse_xml(eventi_standoff.escape_ampersands(content) if standoff else content, path, encoding)
    if (reader := eventi_standoff.from_tree if standoff else _XML_READERS.get(str(root.tag))) is None:
        raise InputError(path, root.sourceline, f"<{root.tag!s}> is the root of neither TimeML nor CAT XML")
    yield reader(root, path)


def _read_json(path: Path, options: ReadOptions) -> Iterator[Document]:
    """TORQUE, one record, a list of records, or JSON Lines under the shorter suffix."""
    head = list(itertools.islice((line for _, line in read_lines(path, options.encoding) if line.strip()), 2))
    if len(head) != 1 and all(line.startswith("{") for line in head):
        yield from jsonl.read(path, options)
        return
    content = jsonl.parse_json(read_text(path, options.encoding), path)
    if torque.is_torque(content):
        yield from torque.from_json(content, path)
    else:
        for number, record in enumerate(content if isinstance(content, list) else [content], 1):
            yield jsonl.to_document(record, path, number, options)


def _read_unnamed(path: Path, options: ReadOptions) -> Iterator[Document]:
    """With no suffix to go by: JSON Lines if it opens with a brace, else one text. A pipe is read once."""
    lines, opening = read_lines(path, options.encoding), []
    for number, line in lines:
        opening.append((number, line))
        if line.strip():
            break
    if opening and opening[-1][1].lstrip().startswith("{"):
        yield from jsonl.parse_lines(itertools.chain(opening, lines), path, options)
    else:
        yield text.from_lines(itertools.chain(opening, lines), path)


_READERS: dict[str, Callable[[Path, ReadOptions], Iterator[Document]]] = {
    ".txt": text.read,
    ".text": text.read,
    ".md": text.read,
    ".jsonl": jsonl.read,
    ".ndjson": jsonl.read,
    ".json": _read_json,
    ".tml": _read_xml,
    ".xml": _read_xml,
    ".conll": conll.read,
    ".bio": conll.read,
    ".iob": conll.read,
}


def read(
    path: str | PathLike[str],
    *,
    encoding: str | None = None,
    text_column: str = "text",
    id_column: str = "id",
    columns_optional: bool = False,
) -> Iterator[Document]:
    """Stream the documents of a file, of a folder and its subfolders, or of standard input ("-").

    With `columns_optional`, a record that lacks the named columns may have "text" and "id", as our output does.
    """
    source = Path(path)
    if encoding is None or encoding.lower() in ("utf-8", "utf8"):
        encoding = ReadOptions.encoding
    options = ReadOptions(
        encoding=encoding, text_column=text_column, id_column=id_column, columns_optional=columns_optional
    )
    if source != STDIN and not source.exists():
        raise InputError(source, None, "no such file or folder")
    if source.is_dir():
        return _read_folder(source, options)
    if source.name == tempeval2.TOKEN_TABLE:
        return tempeval2.read(source.parent, options)
    if not source.suffix:
        return _read_unnamed(source, options)
    if source.suffix.lower() not in _READERS:
        known = ", ".join(_READERS)
        raise InputError(source, None, f"cannot read {source.suffix} files; use {known} or a TempEval-2 folder")
    return _READERS[source.suffix.lower()](source, options)


def _read_folder(folder: Path, options: ReadOptions) -> Iterator[Document]:
    readable: list[Path] = []
    skipped: list[Path] = []
    for path in _walk(folder):
        (readable if path.is_dir() or path.suffix.lower() in _READERS else skipped).append(path)
    if any(path.is_dir() for path in readable):  # TempEval-2 keeps its creation dates beside the tables
        readable = [path for path in readable if not path.match("dct-*.txt")]
    if not readable:
        raise InputError(folder, None, f"holds no {', '.join(_READERS)} files or TempEval-2 tables")
    if skipped:
        logger.warning("skipped %d file(s) of other formats, such as %s", len(skipped), skipped[0])
    for path in readable:
        reader = tempeval2.read if path.is_dir() else _READERS[path.suffix.lower()]
        for document in reader(path, options):
            if reader is text.read:  # one file name may stand in several subfolders
                document.id = path.relative_to(folder).with_suffix("").as_posix()
            yield document


def _walk(folder: Path) -> Iterator[Path]:
    """Files in name order; a folder of TempEval-2 tables counts as one."""
    if (folder / tempeval2.TOKEN_TABLE).exists():
        yield folder
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.stem.lower() in _NOT_DATA:
            continue
        yield from _walk(path) if path.is_dir() else [path]
