"""TempEval-3: TimeBank and AQUAINT for training, the platinum set for testing, and the silver text."""

import logging
from collections.abc import Iterator
from pathlib import Path

from ..document import Document
from ..formats import read
from ..formats.event_times import read_event_times, read_timebank_dense
from .corpus import Corpus, files

logger = logging.getLogger(__name__)

_CREDIT = "TempEval-3 (UzZaman et al. 2013)"


def _add_on(path: Path, without_it: str) -> Path | None:
    """A file that is no part of the corpus's own download."""
    if path.exists():
        return path
    logger.warning("there is no %s, so %s", path, without_it)
    return None


def read_gold(data: Path, encoding: str | None = None) -> Iterator[Document]:
    """All 256 documents. TimeBank-Dense and then EventTime give a status where TimeML gives none."""
    folder = data / "tempeval3"
    documents = list(read(folder / "TBAQ-cleaned" / "TimeBank", encoding=encoding))
    dates = {str(document.id): document.extra["date"] for document in documents}
    statuses: dict[tuple[str, str], str] = {}
    if times := _add_on(folder / "event-times_normalized.tab", "fewer events have a status"):
        statuses |= read_event_times(times, dates)
    if dense := _add_on(folder / "TimebankDense.T3.txt", "fewer events have a status"):
        statuses |= read_timebank_dense(dense)
    for document in documents:
        for event in document.events:
            event.status = event.status or statuses.get((str(document.id), event.extra["id"]))
        yield document
    for document in read(folder / "TBAQ-cleaned" / "AQUAINT", encoding=encoding):
        for event in document.events:
            event.negated = None  # corrupt in this release: nearly half are NEG, "said" among them
        yield document


def _read_train(data: Path, encoding: str | None = None) -> Iterator[Document]:
    listed = _add_on(data / "tempeval3" / "in-torque-dev.txt", "training keeps the articles that TORQUE dev quotes")
    quoted_by_torque_dev = set(listed.read_text(encoding="utf-8").split()) if listed else set()
    return (document for document in read_gold(data, encoding) if document.id not in quoted_by_torque_dev)


_read_silver = files("tempeval3/TE3-Silver-data")


def read_silver_text(data: Path, encoding: str | None = None) -> Iterator[Document]:
    for document in _read_silver(data, encoding):
        yield Document(document.id, document.text, exhaustive=False)


GOLD = Corpus(
    lang="en",
    credit=f"{_CREDIT}; TimeBank-Dense (Cassidy et al. 2014); EventTime (Reimers et al. 2016)",
    splits={"train": _read_train, "test": files("tempeval3/te3-platinum")},
)
SILVER = Corpus(lang="en", credit=f"{_CREDIT}, silver set, labelled by systems", splits={"train": _read_silver})
SILVER_TEXT = Corpus(lang="en", credit=f"{_CREDIT}, silver set, text only", splits={"train": read_silver_text})
