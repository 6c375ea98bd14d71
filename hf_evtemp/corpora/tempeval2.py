"""TempEval-2, Italian and Spanish. The Italian release has no classes; ours are model-labelled."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..document import Document
from ..formats import read
from .corpus import Corpus, files, standoff_labels

_CREDIT = "TempEval-2 (Verhagen et al. 2010), annotations CC BY-SA 3.0"


def _italian_with_classes(folder: str, labels: str, data: Path, encoding: str | None) -> Iterator[Document]:
    classes = {(row["document"], row["event"]): row["class"] for row in standoff_labels(labels)}
    for document in read(data / folder, encoding=encoding):
        for event in document.events:
            event.event_class = classes.get((str(document.id), event.extra["id"]))
        yield document


ITALIAN = Corpus(
    lang="it",
    credit=f"{_CREDIT}; event classes model-labelled by this project",
    splits={
        "train": partial(_italian_with_classes, "tempeval2/training/italian", "tempeval2-it-train-classes.tsv"),
        "test": files("tempeval2/test/italian/key"),
        "test-model-labelled": partial(
            _italian_with_classes, "tempeval2/test/italian/key", "tempeval2-it-test-classes.tsv"
        ),
    },
)
SPANISH = Corpus(
    lang="es",
    credit=_CREDIT,
    splits={
        "train": files("tempeval2/training/espanol"),
        "test": files("tempeval2/test/espanol/key"),
    },
)
