"""A job's input: its files, a digest of them, and its shards, which can be read twice even from a pipe."""

import pickle
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, Any

from ..document import Document
from ..formats.reading import input_files, raw_records
from ..formats.records import Raw
from ..formats.source import ReadOptions
from .digest import files_digest
from .outputs import Name
from .shards import Shard, cut_shards


class JobInput:
    def __init__(
        self,
        inputs: Name | Sequence[Name | Document],
        reading: Mapping[str, Any],
        *,
        as_files: bool,
        shard_size: int | None,
    ) -> None:
        """Checks now that every path is there, and reads later."""
        self._inputs = [inputs] if isinstance(inputs, str | PathLike) else list(inputs)
        self.reading, self.shard_size, self._as_files = dict(reading), shard_size, as_files
        self.paths = [path for path in self._inputs if not isinstance(path, Document)]
        self.files = [file for path in self.paths for file in input_files(path, input_format=reading["input_format"])]
        self._unread: Iterator[Raw] | None = self._records()
        self._copy: IO[bytes] | None = None
        self._copied = 0

    def digest(self) -> str:
        """A pipe or a Hub dataset has none; its shards are checked one by one."""
        return files_digest(list(filter(Path.is_file, self.files)))

    def shards(self, *, again_later: bool = False) -> Iterator[Shard]:
        if (copy := self._copy) is not None:
            copy.seek(0)
            return (pickle.load(copy) for _ in range(self._copied))
        records, self._unread = self._unread or self._records(), None
        shards = cut_shards(records, as_files=self._as_files, size=self.shard_size)
        has_pipe = again_later and ("-" in map(str, self.paths) or not all(map(Path.is_file, self.files)))
        return self._copying(shards) if has_pipe else shards

    def close(self) -> None:
        if self._copy is not None:
            self._copy.close()

    def _records(self) -> Iterator[Raw]:
        return chain.from_iterable(
            [
                [Raw(Path(item.place), None, item, ReadOptions())]
                if isinstance(item, Document)
                else raw_records(item, **self.reading)
                for item in self._inputs
            ]
        )

    def _copying(self, shards: Iterator[Shard]) -> Iterator[Shard]:
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115
        for shard in shards:
            pickle.dump(shard, self._copy)
            self._copied += 1
            yield shard
