"""Files as bytes, compressed or not as their last suffix says."""

import bz2
import gzip
import io
import lzma
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError
from .limits import MAX_UNPACKED, UNPACKS_TOO_LARGE

STDIN = Path("-")

_BLOCK = 1 << 20


def _zstandard(stream: BinaryIO, mode: str) -> Any:
    import pyarrow as pa

    if mode == "rb":
        return io.BufferedReader(pa.CompressedInputStream(stream, "zstd"))
    return pa.CompressedOutputStream(stream, "zstd")


def _gzip(stream: BinaryIO, mode: str) -> gzip.GzipFile:
    return gzip.GzipFile("", mode, compresslevel=6, fileobj=stream, mtime=0)  # the same input gives the same bytes


CODECS: dict[str, Callable[[BinaryIO, str], Any]] = {
    ".gz": _gzip,
    ".gzip": _gzip,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _zstandard,
    ".zstd": _zstandard,
}


def uncompressed_name(path: Path) -> Path:
    """news.csv, for news.csv.gz."""
    return path.with_suffix("") if path.suffix.lower() in CODECS else path


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    with open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as stream:
        if (codec := CODECS.get(path.suffix.lower())) is None:
            yield stream
            return
        try:
            with codec(stream, "rb") as unpacked:
                yield unpacked
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise InputError(path, None, f"is cut short, damaged or no {path.suffix} file: {error}") from None


@contextmanager
def open_seekable(path: Path, signature: bytes) -> Iterator[BinaryIO]:
    """For formats whose index is at the end. A pipe or a compressed file is first copied to a temporary one."""
    if path != STDIN and path.is_file():
        with path.open("rb") as stream:
            # Spark and pandas name a Parquet file after the compression inside it.
            if path == uncompressed_name(path) or stream.peek().startswith(signature):
                yield stream
                return
    with tempfile.TemporaryFile() as copy:
        with open_bytes(path) as source:
            while block := source.read(_BLOCK):
                if copy.tell() + len(block) > MAX_UNPACKED:
                    raise InputError(path, None, f"{UNPACKS_TOO_LARGE}; give it as an uncompressed file")
                copy.write(block)
                if copy.tell() == len(block) and not block.startswith(signature):
                    break  # enough for its reader to refuse it
        copy.seek(0)
        yield copy
