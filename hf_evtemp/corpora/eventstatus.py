"""EventStatus, as the LDC lays it out. The data folder is the one that holds `data/English`."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..document import STATUSES, Document
from ..errors import InputError
from ..formats import read
from .corpus import Corpus

logger = logging.getLogger(__name__)

_CREDIT = "EventStatus (Huang et al. 2016), LDC2017T09"
_PAPER_COUNTS = "1,760 PAST, 586 ONGOING, 320 FUTURE in 2,364 documents"


def _read(language: str, data: Path, encoding: str | None) -> Iterator[Document]:
    # English has "annotated-texts" and Spanish "annotated_texts".
    folders = [*data.glob(f"data/{language}/annotated?texts"), *data.glob(f"{language}/annotated?texts")]
    if not folders:
        raise InputError(data, None, f"holds no data/{language}/annotated-texts; give EventStatus's folder with --data")
    documents = [document for document in read(folders[0], encoding=encoding) if document.events]
    counts = Counter(event.status for document in documents for event in document.events)
    found = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES)
    paper = f"; Dai et al. have {_PAPER_COUNTS}" if language == "English" else ""
    logger.info("EventStatus %s: %s in %s documents with a mention%s", language, found, f"{len(documents):,}", paper)
    yield from documents


ENGLISH = Corpus(lang="en", credit=_CREDIT, splits={"train": partial(_read, "English")})
SPANISH = Corpus(lang="es", credit=_CREDIT, splits={"train": partial(_read, "Spanish")})
