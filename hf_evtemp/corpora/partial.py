"""English corpora that label some events only: TORQUE, MEANTIME and EventStoryLine."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..document import Document
from ..formats import read
from .corpus import Corpus, files


def _read_torque_train(data: Path, encoding: str | None = None) -> Iterator[Document]:
    partial = data / "torque" / "train-partial.jsonl"
    path = partial if partial.exists() else partial.with_name("train.json")
    return (replace(document, exhaustive=False) for document in read(path, encoding=encoding))


TORQUE = Corpus(
    lang="en",
    credit="TORQUE (Ning et al. 2020), Apache-2.0",
    splits={"train": _read_torque_train, "test": files("torque/dev.json")},
)
MEANTIME = Corpus(
    lang="en",
    credit="MEANTIME (Minard et al. 2016), CC BY 4.0",
    splits={"train": files("meantime")},
)
EVENT_STORY_LINE = Corpus(
    lang="en",
    credit="EventStoryLine (Caselli and Vossen 2017), CC BY 3.0",
    splits={"train": files("eventstoryline")},
)
