"""Count a job's documents as its shards come in, show its progress, and report its bad records."""

import logging
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from ..errors import EvtempError, counted
from .filters import Counts
from .shards import Shard, Tagged

logger = logging.getLogger(__name__)

_MEASURABLE = (".jsonl", ".ndjson", ".csv", ".tsv", ".txt")  # a character of such a file is about a byte


class NothingOfUse(EvtempError):
    """No record could be tagged, which is a mistake in the command more than in each record."""


class Tally:
    def __init__(self, held: IO[str], bar: Any) -> None:
        self.counts: Counts = Counter()
        self._held, self._bar = held, bar
        self._first_place: str | None = None

    def add(self, shard: Shard, tagged: Tagged) -> None:
        """Messages wait for a good record, so that a wrong option gets one line and not one for each record."""
        self.counts.update(tagged.counts, bad_records=len(tagged.bad))
        if shard.records and not self._first_place:
            first = shard.records[0]
            self._first_place = f"{first.path}:{first.line}" if first.line else str(first.path)
        self._held.writelines(f"{bad}\n" for bad in tagged.bad)
        if self.counts["documents"] and self._held.tell():
            self._held.seek(0)
            for line in self._held:
                logger.warning("set aside %s", line.rstrip("\n"))
            self._held.seek(0)
            self._held.truncate()
        if self._bar is not None:
            self._bar.set_postfix_str(counted(self.counts["documents"], "document"), refresh=False)
            self._bar.update(shard.characters)

    def check(self, *, given_spans: bool) -> None:
        """At the end of the input, and before any output is replaced."""
        if (bad := self.counts["bad_records"]) and not self.counts["documents"]:
            self._held.seek(0)
            rest = f" (none of the {bad:,} records could be tagged)" if bad > 1 else ""
            raise NothingOfUse(self._held.readline().rstrip("\n") + rest)
        # Input that has no place for spans at all is a mistake; a document with none of its own is not.
        if given_spans and self.counts["documents"] and not self.counts.pop("with_spans", 0):
            raise NothingOfUse(
                f"{self._first_place}: it has no 'events' for --given-spans to label, and nor has the rest"
            )


@contextmanager
def open_tally(files: Sequence[Path], *, progress: bool) -> Iterator[Tally]:
    with ExitStack() as stack:
        held = stack.enter_context(tempfile.SpooledTemporaryFile(1_000_000, "w+", encoding="utf-8", errors="replace"))
        yield Tally(held, stack.enter_context(_progress_bar(files)) if progress else None)


@contextmanager
def _progress_bar(files: Sequence[Path]) -> Iterator[Any]:
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    measurable = all(file.suffix.lower() in _MEASURABLE and file.is_file() for file in files)
    total = sum(file.stat().st_size for file in files) if measurable else 0
    ours = logging.getLogger("hf_evtemp")
    with (
        tqdm(total=total or None, unit="B", unit_scale=True, delay=1, leave=False) as bar,
        logging_redirect_tqdm([ours] if ours.handlers else []),  # so that a message does not tear the bar
    ):
        yield bar
