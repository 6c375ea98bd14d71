"""Which corpus a document comes from, so that its terms go wherever it goes."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from ..corpora.terms import TERMS, UNIDENTIFIED, UNKNOWN, terms_of
from ..document import Document
from ..formats.dataset import SOURCE_CORPUS
from ..formats.tempeval2 import TOKEN_TABLE

NAMING_COLUMNS = [SOURCE_CORPUS, "id", "source_doc"]

# The corpora's names for their documents, which a conversion to another format keeps.
_IDS = {
    "torque": re.compile(r"docid_.+_sentid_\d+|torque-train-\d+"),
    "tempeval3": re.compile(
        r"wsj_\d{4}|[A-Z]{3}_ENG_\d{8}\.\d{4}|(?:ABC|APW|CNN|NYT|PRI|VOA|XIE|ea|ed)\d{6,9}(?:\.\d{4})+"
        r"|(?:AP|WSJ|SJMN)\d+-\d+|(?:AP|CNN|WSJ|bbc|nyt)_201303\d\d(?:_\w+)?"
    ),
    "tempeval2-it": re.compile(r"(?:cs|els|sole)\.morph\d{3}.*|SO\d+\.txt\.pos"),
    "tempeval2-es": re.compile(r"\d+_(?:(?:199\d|200[0-2])\d{4}(?:_\w)?|C-\d)\.txt"),
    "eventi": re.compile(r"adige\d{8}_id\d+.*"),
}
_FOLDERS = {
    "eventi": re.compile(r"EVENTI_(?:ELG|CORPUS|Task)|Training-EVENTI-"),
    "eventstatus-en": re.compile(r"LDC2017T09|English[/\\]annotated.texts"),
    "eventstatus-es": re.compile(r"Spanish[/\\]annotated.texts"),
    "tempeval3": re.compile(r"TBAQ-cleaned|te3-platinum|TE3-Silver"),
}
_XML_FILE = re.compile(r"\.(?:tml|xml)(?::\d+)?$", re.IGNORECASE)


def is_known(name: object) -> bool:
    """The user's own files may have a `source_corpus` column too, with any names in it."""
    return isinstance(name, str) and terms_of(name) is not UNKNOWN


def corpus_by_id(identifier: object) -> str | None:
    return next((name for name, pattern in _IDS.items() if pattern.fullmatch(str(identifier))), None)


def recognise(document: Document, *, own: bool) -> str | None:
    """`own` says that the user vouches for the text: that settles only what is not recognised."""
    marked, origin = str(document.extra.get(SOURCE_CORPUS)), document.origin or ""
    if marked in TERMS:
        return marked
    if {"chunks", "not_unrest"} <= set(document.extra):
        return "eventstatus-es" if document.lang == "es" else "eventstatus-en"
    if origin.endswith(")") and Path(origin.rpartition(" (")[0], TOKEN_TABLE).is_file():  # "folder (document)"
        return "tempeval2-es" if document.lang == "es" else "tempeval2-it"
    by_folder = next((name for name, pattern in _FOLDERS.items() if pattern.search(origin)), None)
    if name := by_folder or corpus_by_id(document.id) or corpus_by_id(document.extra.get("source_doc")):
        return name
    return UNIDENTIFIED if not own and (marked == UNIDENTIFIED or _XML_FILE.search(origin)) else None


def restriction(corpora: Iterable[str]) -> str | None:
    """The restricted ones among `corpora`, in words for a refusal."""
    names = sorted({name for name in corpora if terms_of(name).restricted})
    if names == [UNIDENTIFIED]:
        return "TimeML or CAT XML of unknown origin (if the text is yours, state its license)"
    return ", ".join(name for name in names if name != UNIDENTIFIED) or None


def corpora_in(table: Any, columns: Collection[str]) -> set[str]:
    """The corpora that the rows of an Arrow table name, or that their ids give away."""
    present = [name for name in NAMING_COLUMNS if name in columns]
    found = set()
    for row in zip(*(table[name].to_pylist() for name in present), strict=True):
        marked = row[0] if present[0] == SOURCE_CORPUS and is_known(row[0]) else None
        found.add(marked or next(filter(None, map(corpus_by_id, row)), None))
    return {name for name in found if name}
