"""Output files. A half-written one never stands in place of a good one."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, TextIO

from ..errors import EvtempError
from .compression import CODECS

_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


@contextmanager
def open_output(path: Path) -> Iterator[TextIO]:
    """A stream whose text replaces `path` only once all of it is written. A suffix such as .gz compresses it."""
    codec = CODECS.get(path.suffix.lower())
    with (
        open_binary_output(path) as file,
        codec(file, "wb") if codec else nullcontext(file) as raw,
        text_stream(raw) as text,
    ):
        yield text


@contextmanager
def open_binary_output(path: Path) -> Iterator[BinaryIO]:
    if path.is_dir():
        raise EvtempError(f"{path}: is a folder; give a file name")
    if is_stream(path):
        with path.open("ab") as stream:
            yield stream
        return
    path = path.resolve()
    with staging_folder(path.parent) as staging:
        with (staging / path.name).open("wb") as stream:
            yield stream
        if path.exists():
            shutil.copymode(path, staging / path.name)
        os.replace(staging / path.name, path)


def is_stream(path: Path) -> bool:
    """A pipe or a device cannot be replaced, nor can the file that /dev/stdout is redirected to."""
    return path.exists() and (not path.is_file() or path.absolute().parent in _DESCRIPTOR_FOLDERS)


def text_stream(stream: BinaryIO) -> TextIO:
    # Half an emoji, as cut-off posts have, cannot be UTF-8; its backslash escape is valid JSON.
    return io.TextIOWrapper(stream, encoding="utf-8", errors="backslashreplace", newline="")


@contextmanager
def staging_folder(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".evtemp-") as staging:
        yield Path(staging)
