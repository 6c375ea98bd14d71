"""The user's copy of a corpus, read into splits. Nothing is cached, so changed files give changed rows."""

import logging
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ..corpora import CORPORA, read_corpus
from ..document import Document
from ..errors import InputError
from ..formats import read
from ..formats.dataset import SOURCE_CORPUS
from .catalog import Collection, find_corpora
from .recognition import is_known, recognise

logger = logging.getLogger(__name__)

_SPLITS = {
    "train": ("train", "training"),
    "validation": ("validation", "valid", "val", "dev", "development"),
    "test": ("test", "testing", "platinum"),
}
_SPLIT_OF = {word: split for split, words in _SPLITS.items() for word in words}
_ENTRY = re.compile(r"[/\\]([^/\\:]*)")
_PLACE_IN_FILE = re.compile(r":\d+$| \([^()]*\)$")


@dataclass(frozen=True)
class CorpusCopy:
    collection: Collection
    splits: dict[str, list[Document]]  # none is empty
    license: str | None  # as the user states it, for text of their own

    @property
    def documents(self) -> list[Document]:
        return [document for documents in self.splits.values() for document in documents]

    @property
    def corpora(self) -> list[str]:
        return sorted({d.extra[SOURCE_CORPUS] for d in self.documents if is_known(d.extra.get(SOURCE_CORPUS))})

    @property
    def languages(self) -> list[str]:
        return sorted({document.lang for document in self.documents if document.lang})


def read_copy(
    source: str | PathLike[str],
    *,
    corpus: str | None = None,
    license: str | None = None,
    encoding: str | None = None,
    text_column: str = "text",
    id_column: str = "id",
    input_format: str | None = None,
) -> CorpusCopy:
    """A corpus of known layout with its own splits, or else any readable file or folder."""
    path = Path(os.path.abspath(source))
    splits: dict[str, list[Document]] = defaultdict(list)
    if found := find_corpora(path, corpus):
        collection, names, data = found
        for name in sorted(names):
            for split in filter(_SPLIT_OF.__contains__, CORPORA[name].splits):
                for document in read_corpus(name, data, split, encoding=encoding):
                    document.extra[SOURCE_CORPUS] = name
                    splits[_SPLIT_OF[split]].append(document)
    else:
        collection = Collection(title=path.stem, corpora={})
        stream = read(path, encoding=encoding, text_column=text_column, id_column=id_column, input_format=input_format)
        documents = _less_stray_files(list(stream))
        for document, split in zip(documents, _name_splits(documents, path), strict=True):
            if recognised := recognise(document, own=license is not None):
                document.extra[SOURCE_CORPUS] = recognised
            elif is_known(document.extra.get(SOURCE_CORPUS)):  # of unknown origin until now
                del document.extra[SOURCE_CORPUS]
            splits[split].append(document)
    if not splits:
        raise InputError(source, None, "holds no documents")
    return CorpusCopy(collection, {split: splits[split] for split in _SPLITS if split in splits}, license)


def _less_stray_files(documents: list[Document]) -> list[Document]:
    """A file without labels, beside labelled ones, is no part of the corpus unless it is named as a split."""
    files = [_PLACE_IN_FILE.sub("", document.origin or "") for document in documents]
    kept = {file for file, document in zip(files, documents, strict=True) if document.events or document.exhaustive}
    if not kept:
        return documents
    if stray := {file for file in set(files) - kept if Path(file).stem.lower() not in _SPLIT_OF}:
        logger.warning("left out %d file(s) without labels, such as %s", len(stray), min(stray))
    return [document for file, document in zip(files, documents, strict=True) if file not in stray]


def _name_splits(documents: list[Document], folder: Path) -> list[str]:
    """By the names of the folder's entries: `test.jsonl` or `dev/`, and `news-test.jsonl` if all are named so."""
    folder = next(one for one in (folder, *folder.parents) if one.exists())  # of a glob
    entries = [
        match[1] if (match := _ENTRY.match((document.origin or "").removeprefix(str(folder)))) else ""
        for document in documents
    ]
    words = {entry: re.findall("[a-z]+", Path(entry).stem.lower()) for entry in set(entries)}
    named = {entry: {_SPLIT_OF[word] for word in words[entry] if word in _SPLIT_OF} for entry in words}
    all_named = len(named) > 1 and all(len(splits) == 1 for splits in named.values())
    split_of = {
        entry: min(splits) if splits and (all_named or len(words[entry]) == 1 or entry == "te3-platinum") else "train"
        for entry, splits in named.items()
    }
    return [split_of[entry] for entry in entries]
