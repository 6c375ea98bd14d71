"""EVENTI (EVALITA 2014), as the European Language Grid lays it out, with the splits of Caselli (2018)."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..document import Document
from ..errors import InputError
from ..formats import read
from .corpus import Corpus

logger = logging.getLogger(__name__)

_TRAINING = ("EVENTI_CORPUS/Training-EVENTI-FBK/training-data", "EVENTI_CORPUS/Training-EVENTI-ILC")
_TEST = ("EVENTI_Task_EVALITA_2014_Test-Gold_MAIN/Gold-Main/Gold-Main_taskABCD",)
_PAPER_EVENTS = {"train": 17_528, "dev": 301, "test": 3_798}
# The development set is the training articles that were TempEval-2's Italian test data.
_DEVELOPMENT = (
    "cs.morph001",
    "cs.morph008",
    "cs.morph011",
    "els.morph015",
    "els.morph019",
    "els.morph020",
    "sole.morph002",
    "sole.morph003",
    "sole.morph016",
    "sole.morph017",
    "sole.morph041",
    "sole.morph042",
    "sole.morph043",
)


def _is_development(document: Document) -> bool:
    names = (str(document.id), Path(document.origin or "").name)
    return any(f"{name}.".startswith(f"{article}.") for name in names for article in _DEVELOPMENT)


def _read(split: str, data: Path, encoding: str | None) -> Iterator[Document]:
    root = data / "EVENTI_ELG" if (data / "EVENTI_ELG").is_dir() else data
    documents = []
    for folder in _TEST if split == "test" else _TRAINING:
        if not (paths := sorted((root / folder).rglob("[!.]*.xml"))):
            raise InputError(root / folder, None, "holds no .xml files; give the EVENTI_ELG folder with --data")
        documents += [document for path in paths for document in read(path, encoding=encoding)]
    if split != "test":
        documents = [document for document in documents if _is_development(document) == (split == "dev")]
    events = sum(len(document.events) for document in documents)
    logger.info("EVENTI %s: %s events; the paper has %s", split, f"{events:,}", f"{_PAPER_EVENTS[split]:,}")
    yield from documents


EVENTI = Corpus(
    lang="it",
    credit="EVENTI (Caselli et al. 2014)",
    splits={split: partial(_read, split) for split in _PAPER_EVENTS},
)
