"""What a job's output is, and that writing it loses nothing: neither an input nor an earlier, complete result."""

import fnmatch
import glob
import logging
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from os import PathLike
from pathlib import Path

from ..errors import EvtempError
from ..formats.output import is_stream, staging_folder
from ..formats.writing import TABLE_FORMATS

logger = logging.getLogger(__name__)

Name = str | PathLike[str]

_SHARDED_FORMATS = ("jsonl", "conll", *TABLE_FORMATS)
_FILE_IF_NAMED = ("jsonl", "conll", "table", "html")  # `-o NAME --format jsonl` has always written a file


def is_job_folder(output: Name, format: str | None) -> bool:
    """TimeML and CAT XML fill a folder in their own way, with a file for each document."""
    path = Path(output)
    named_folder = path.is_dir() or os.fspath(output).endswith(("/", os.sep))
    if named_folder and path.exists() and not path.is_dir():
        raise EvtempError(f"{path}: is a file, not a folder")
    if named_folder and format in ("table", "html"):
        raise EvtempError(f"{path}: --format {format} writes one file, not a folder")
    new_name = not (path.suffix or path.exists()) and format not in _FILE_IF_NAMED
    return (named_folder or new_name) and format in (None, *_SHARDED_FORMATS)


def refuse_overwriting(paths: Sequence[Name], files: Sequence[Path], output: Name | None) -> None:
    """`files` are those that `paths` stand for. An input's own labels, or its format, would be lost."""
    written = _status(sys.stdout if output is None else Path(output))
    if written is None:
        return
    read = [*files, *([sys.stdin] if "-" in map(str, paths) else [])]
    is_input = stat.S_ISREG(written.st_mode) and any((s := _status(f)) and os.path.samestat(s, written) for f in read)
    if output is None:
        if is_input:
            raise EvtempError("standard output is also an input; send it to another file")
        return
    target = Path(output).resolve()
    in_input = any(target.is_relative_to(Path(path).resolve()) for path in paths if Path(path).is_dir())
    if is_input or in_input or (target.is_dir() and any(file.resolve().parent == target for file in files)):
        raise EvtempError(f"{output} is also an input, holds one or lies in one; give another name with -o")


def refuse_reading_back(paths: Sequence[Name], shard: Path) -> None:
    """A job that read its own `shard` could not be resumed."""
    shard = shard.resolve()
    for path in paths:
        given = Path(path).resolve()
        pattern = glob.has_magic(os.fspath(path)) and not given.exists()
        for place in (shard, *shard.parents):
            deep = "**" in given.parts and fnmatch.fnmatch(str(place), str(given).replace(f"**{os.sep}", "*"))
            if place == given or (pattern and (deep or place.match(str(given)))):
                raise EvtempError(f"{shard.parent} would become part of the input {path}; give a folder outside it")


def _status(file: object) -> os.stat_result | None:
    with suppress(OSError, ValueError):  # it does not exist yet, or is a stream with no file behind it
        return file.stat() if isinstance(file, Path) else os.fstat(file.fileno())  # type: ignore[attr-defined]
    return None


@contextmanager
def replacing_if(complete: Callable[[], bool], path: Path) -> Iterator[Path]:
    """Where to write. If the result turns out to lack records, it goes beside an earlier file and not over it."""
    if not path.is_file() or is_stream(path):
        yield path
        return
    real = path.resolve()
    with staging_folder(real.parent) as staging:
        yield staging / path.name
        shutil.copymode(real, staging / path.name)
        if not complete():
            names = (real.with_name(f"incomplete{f'-{n}' if n > 1 else ''}-{path.name}") for n in count(1))
            real = next(name for name in names if not name.exists())
            logger.warning("%s is kept as it was; the new result, which lacks the bad records, is %s", path, real)
        os.replace(staging / path.name, real)
