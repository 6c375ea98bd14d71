"""What every reader shares: options, decoding, and errors that name file and line."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ..errors import InputError
from .compression import STDIN, open_bytes, uncompressed_name
from .limits import MAX_RECORD, RECORD_TOO_LONG

Lines = Iterator[tuple[int, str]]  # numbered from 1, with their own line endings, so that offsets index the file

_PIECE = 1_000_000

# Stands for bytes that do not decode, so that one line fails and not the file. No decoder gives a lone surrogate.
_UNDECODED = "\udc80"
codecs.register_error("evtemp-mark", lambda error: (_UNDECODED, error.end))  # type: ignore[attr-defined]
_BINARY = {
    "PAR1\x15": "Parquet: give --input-format parquet",
    "PK\x03\x04": "a workbook or a zip file: give --input-format xlsx, or unpack it",
    f"\x1f{_UNDECODED}\x08": "compressed: unpack it, or end its name in .gz",
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: str = "utf-8-sig"  # UTF-8, with or without a byte order mark
    text_column: str = "text"  # these two defaults also take the other usual names
    id_column: str = "id"
    columns_optional: bool = False
    input_format: str | None = None  # where the user named it
    folder: Path | None = None  # that the file was found in


def source_name(path: Path, options: ReadOptions) -> str:
    """What ids are made from. It includes subfolders, since one file name may stand in several."""
    if path == STDIN:
        return "stdin"
    return uncompressed_name(path.relative_to(options.folder or path.parent)).with_suffix("").as_posix()


def read_pieces(path: Path, encoding: str) -> Lines:
    """Lines, of which a very long one comes in several pieces with one number. Ask `line_fault` about each."""
    with open_bytes(path) as stream:
        text, number = io.TextIOWrapper(stream, encoding, "evtemp-mark", newline=""), 1
        try:
            piece = text.readline(_PIECE).removeprefix("\ufeff")
        except UnicodeError:  # UTF-16 without a byte order mark
            raise InputError(path, 1, str(line_fault(_UNDECODED, encoding))) from None
        if kind := next((kind for start, kind in _BINARY.items() if piece.startswith(start)), None):
            raise InputError(path, None, f"is {kind}")
        if "\0" in piece:  # no later line will be better
            raise InputError(path, 1, str(line_fault(piece, encoding)))
        while piece:
            yield number, piece
            number += piece[-1] in "\r\n"
            piece = text.readline(_PIECE)


def whole_lines(pieces: Lines) -> Lines:
    """A line past the limit is cut soon after it, and its rest is skipped only if more lines are asked for."""
    cut = 0
    for number, piece in pieces:
        if number == cut:
            continue
        parts = [piece]
        while parts[-1][-1] not in "\r\n" and len(parts) <= MAX_RECORD // _PIECE + 1 and (more := next(pieces, None)):
            parts.append(more[1])
        cut = number
        yield number, "".join(parts)


def peek(pieces: Lines, count: int) -> tuple[list[str], Lines]:
    """The first `count` lines that are not blank, or their starts, and all the pieces again."""
    seen: list[tuple[int, str]] = []
    head: dict[int, str] = {}
    size = 0
    for number, piece in pieces:
        seen.append((number, piece))
        if piece.strip():
            head.setdefault(number, piece)
        if len(head) == count or (size := size + len(piece)) >= _PIECE:
            break
    return list(head.values()), chain(seen, pieces)


def line_fault(line: str, encoding: str) -> str | None:
    if _UNDECODED in line:
        return f"not {encoding.removesuffix('-sig')} text; name its encoding, as in --encoding cp1252 or utf-16"
    if "\0" in line:
        return "holds NUL bytes: binary, or needs --encoding utf-16"
    return RECORD_TOO_LONG if len(line) > MAX_RECORD else None


def checked_lines(pieces: Lines, path: Path, encoding: str) -> Lines:
    for number, line in whole_lines(pieces):
        if fault := line_fault(line, encoding):
            raise InputError(path, number, fault)
        yield number, line


def whole_text(pieces: Lines, path: Path, encoding: str, limit: int = MAX_RECORD, why: str = RECORD_TOO_LONG) -> str:
    text = io.StringIO(newline="")
    for number, piece in pieces:
        if fault := line_fault(piece, encoding):
            raise InputError(path, number, fault)
        if (limit := limit - text.write(piece)) < 0:
            raise InputError(path, None, why)
    return text.getvalue()


def read_lines(path: Path, encoding: str) -> Lines:
    return checked_lines(read_pieces(path, encoding), path, encoding)


def read_text(path: Path, encoding: str) -> str:
    return whole_text(read_pieces(path, encoding), path, encoding)


@contextmanager
def located(path: Path, line: int | None) -> Iterator[None]:
    """Turn a ValueError about a value into an error at its file and line."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(path, line, str(error)) from None
