"""What every reader shares: options, decoding, and errors that name file and line."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import EvtempError, InputError

STDIN = Path("-")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: str = "utf-8-sig"  # UTF-8, with or without a byte order mark
    text_column: str = "text"
    id_column: str = "id"
    columns_optional: bool = False


def source_name(path: Path) -> str:
    return "stdin" if path == STDIN else path.stem


def read_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Numbered lines with their own line endings, so that offsets index the file's text."""
    number = 0
    with open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as raw:
        try:
            for number, line in enumerate(io.TextIOWrapper(raw, encoding=encoding, newline=""), 1):
                if "\0" in line:
                    raise InputError(path, number, "holds NUL bytes: binary, or needs --encoding utf-16")
                yield number, line
        except LookupError:
            raise EvtempError(f"unknown encoding {encoding!r}") from None
        except UnicodeError as error:
            # Decoding runs a block ahead of the lines handed out.
            ahead = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            message = f"not {encoding.removesuffix('-sig')} text; name its encoding, as in --encoding cp1252 or utf-16"
            raise InputError(path, number + ahead + 1, message) from None


def read_text(path: Path, encoding: str) -> str:
    return "".join(line for _, line in read_lines(path, encoding))


@contextmanager
def located(path: Path, line: int | None) -> Iterator[None]:
    """Turn a ValueError about a value into an error at its file and line."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(path, line, str(error)) from None
