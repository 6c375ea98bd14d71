"""A job's output folder: a file for each shard, and in `.evtemp/` what it takes to go on after a stop.

Only the process that holds the lock writes. A shard is done once its receipt stands, which is written after its file.
"""

import json
import logging
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import EvtempError, InputError
from ..formats.columns import Columns
from ..formats.output import open_output
from ..formats.writing import suffix_of, write_parts
from .shards import BadRecord, Shard, Tagged
from .tally import NothingOfUse

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
BAD_RECORDS = "_bad-records.log"  # pyarrow passes over such a name, and so does a glob for the shards

_ADVICE = "give another folder, or delete this one to start again"


def shard_name(number: int, format: str) -> str:
    return f"part-{number:06}{suffix_of(format)}"


@contextmanager
def open_job(folder: Path, identity: Mapping[str, Any], format: str) -> Iterator["JobFolder"]:
    """`identity` holds all that decides the results. A folder that was begun under another is refused."""
    from filelock import FileLock, Timeout

    job = JobFolder(folder, format)
    holds_files = folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir())
    if holds_files and not (job.state / "job.json").exists():
        raise InputError(folder, None, "holds other files; a job needs a new or empty folder")
    job.state.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(job.state / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(folder, None, "another job is writing to it") from None
    with lock:
        job.begin(json.loads(json.dumps(identity, default=str)))
        try:
            yield job
        except EvtempError as error:
            if isinstance(error, NothingOfUse) or job.is_blank():
                job.forget()
            raise
        except (KeyboardInterrupt, SystemExit, OSError):
            logger.info("%s is not finished: the same command goes on from here", folder)
            raise


class JobFolder:
    def __init__(self, folder: Path, format: str) -> None:
        self.folder, self.state, self._format = folder, folder / ".evtemp", format
        self._unfinished = self.state / "unfinished"  # readers refuse a folder that has it
        self._shards = 0
        self.columns: Columns | None = None

    def begin(self, identity: dict[str, Any]) -> None:
        self._is_new = not (self.state / "job.json").exists()
        if self._is_new:
            self._unfinished.touch()
            _write_json(self.state / "job.json", {"format_version": FORMAT_VERSION, "identity": identity})
        else:
            self._check(identity)
        self._was_finished = not self._unfinished.exists()
        for staging in [*self.folder.glob(".evtemp-*"), *self.state.glob(".evtemp-*")]:  # of a write that was killed
            shutil.rmtree(staging)

    def _check(self, identity: dict[str, Any]) -> None:
        stored = _read_json(self.state / "job.json")
        if stored.get("format_version") != FORMAT_VERSION:
            raise InputError(self.folder, None, f"this release cannot read its .evtemp/job.json; {_ADVICE}")
        earlier = stored["identity"]
        if changed := [name for name in identity if earlier.get(name) != identity[name]]:
            raise self._refusal(" and ".join(changed))

    def _refusal(self, changed: str) -> InputError:
        return InputError(self.folder, None, f"was begun with another {changed}, so it cannot be resumed; {_ADVICE}")

    def remaining(self, shards: Iterable[Shard], on_done: Callable[[Shard, Tagged], None]) -> Iterator[Shard]:
        """The shards to tag. Each of the others is checked, as a pipe can only be, and given to `on_done`."""
        for shard in shards:
            self._shards += 1
            receipt, file = _read_json(self._receipt(shard.number)), self._file(shard.number)
            if receipt["digest"] != self._digest(shard) if receipt else self._was_finished:
                raise self._refusal("input")
            if receipt and file.is_file() and file.stat().st_size == receipt["bytes"]:
                on_done(shard, Tagged([], [BadRecord(**bad) for bad in receipt["bad"]], Counter(receipt["counts"])))
            else:
                yield shard
        if self._receipt(self._shards).exists():
            raise self._refusal("input")

    def commit(self, shard: Shard, tagged: Tagged) -> None:
        self._unfinished.touch()
        write_parts(tagged.parts, file := self._file(shard.number), self._format, columns=self.columns)
        with file.open("r+b") as written:
            os.fsync(written.fileno())
        receipt = {"digest": self._digest(shard), "bytes": file.stat().st_size, "counts": tagged.counts}
        _write_json(self._receipt(shard.number), receipt | {"bad": [bad._asdict() for bad in tagged.bad]})

    def finish(self, *, any_bad: bool) -> None:
        if any_bad:
            with open_output(self.folder / BAD_RECORDS) as log:
                for number in range(self._shards):
                    bad = _read_json(self._receipt(number))["bad"]
                    log.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in bad)
        self._unfinished.unlink(missing_ok=True)

    def is_blank(self) -> bool:
        return self._is_new and not self._file(0).exists()

    def forget(self) -> None:
        """So that a mistaken option does not tie the folder to it."""
        for number in range(self._shards):
            self._file(number).unlink(missing_ok=True)
            self._receipt(number).unlink(missing_ok=True)
        (self.state / "job.json").unlink()
        self._unfinished.unlink(missing_ok=True)

    def _digest(self, shard: Shard) -> str:
        """With a table's columns, which other shards have a say in."""
        return f"{shard.digest()} {self.columns.schema()}" if self.columns else shard.digest()

    def _file(self, number: int) -> Path:
        return self.folder / shard_name(number, self._format)

    def _receipt(self, number: int) -> Path:
        return self.state / f"{number:06}.json"


def _write_json(path: Path, content: Mapping[str, Any]) -> None:
    with open_output(path) as stream:
        stream.write(json.dumps(content, default=str))


def _read_json(path: Path) -> dict[str, Any]:
    """Empty for a file that is missing, or that a power cut left damaged."""
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}
