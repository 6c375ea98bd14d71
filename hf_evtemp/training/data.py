"""The documents that a recipe names, split into training and validation."""

import hashlib
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..corpora import CORPORA, read_corpus
from ..corpora.model_labels import MODEL_LABELLED, add_model_labels
from ..corpora.terms import terms_of
from ..document import Document
from ..errors import EvtempError, InputError
from ..formats import read
from ..formats.dataset import SOURCE_CORPUS, VALIDATION_SPLITS, StoredDataset, is_dataset, is_hub_id
from ..hub.recognition import recognise
from ..models.heads import HEADS
from ..scoring.report import LABEL_OF
from ..tagging.tagger import language_code


@dataclass(frozen=True, kw_only=True)
class DataSettings:
    """One `[[data]]` table: a named `corpus`, or the `path` of any readable file, folder or dataset."""

    corpus: str | None = None
    path: str | None = None  # relative to the data folder, or a dataset's Hub id
    config: str | None = None  # of a dataset
    validation_path: str | None = None  # replaces the held-out share
    validation_share: float = 0.1
    lang: str | None = None
    encoding: str | None = None
    exhaustive: bool | None = None  # overrides the documents' own
    labels: list[str] = field(default_factory=lambda: list(HEADS))  # the ones to learn from it
    weight: float = 1.0
    model_labels: bool = False  # give the corpus's training documents our status labels where they lack one
    teacher: bool | list[str] = True  # whether a [teacher] labels it too, or which labels it gives
    calibrate: bool = True  # whether its validation data sets the temperature of the status scores

    def __post_init__(self) -> None:
        if (self.corpus is None) == (self.path is None):
            raise ValueError("give either 'corpus' or 'path'")
        if self.config and not self.path:
            raise ValueError("'config' is for a dataset, given as 'path'")
        if self.model_labels and self.corpus not in MODEL_LABELLED:
            raise ValueError(f"'model_labels' is for the corpora {', '.join(MODEL_LABELLED)}")
        if unknown := {*self.labels, *self.taught} - set(HEADS):
            raise ValueError(f"unknown label {min(unknown)!r}; expected {', '.join(HEADS)}")
        if not 0 <= self.validation_share < 1 or self.weight <= 0:
            raise ValueError("'validation_share' must be from 0 to below 1, and 'weight' above 0")

    @property
    def taught(self) -> list[str]:
        """The labels that a teacher may give it."""
        return self.teacher if isinstance(self.teacher, list) else list(HEADS) * self.teacher


@dataclass(frozen=True)
class Source:
    name: str
    settings: DataSettings
    train: list[Document]
    validation: list[Document]
    origin: Mapping[str, Any] = field(default_factory=dict)  # of a dataset: its corpus, credit, licence and Hub id

    def describe(self) -> dict[str, Any]:
        """For the model folder's record."""
        corpus = CORPORA.get(self.settings.corpus or "")
        splits = {"train": self.train, "validation": self.validation}
        return {
            "name": self.name,
            "credit": corpus.credit if corpus else None,
            "sha256": digest([*self.train, *self.validation]),
            **self.origin,
        } | {name: {"documents": len(d), "events": sum(len(x.events) for x in d)} for name, d in splits.items()}

    def recognised(self) -> dict[str, Any]:
        """For the record too: the corpus that a `path`'s files come from, where they show it."""
        names = set() if self.settings.corpus or self.origin else {recognise(d, own=True) for d in self.train}
        return _binding_corpus(known) if (known := set(filter(None, names))) else {}

    def outputs(self) -> set[str]:
        """The outputs that a model can learn from it."""
        events = [event for document in self.train for event in document.events]
        given = {name for name, label in LABEL_OF.items() if any(map(label, events))}
        if events and any(document.exhaustive for document in self.train):
            given.add("extent")
        return given & set(self.settings.labels)


def source_document(document: Document) -> str:
    """The article that a document is, or is quoted from; splits go by it across corpora."""
    return str(document.extra.get("source_doc") or document.id)


def is_held_out(document: Document, share: float) -> bool:
    return zlib.crc32(source_document(document).encode(errors="replace")) % 1000 < share * 1000


def load_source(settings: DataSettings, data_dir: Path) -> Source:
    """Reads every document now, so that a bad label stops the run before its first step."""
    name, origin = settings.corpus or Path(str(settings.path)).name, {}
    own_validation: Iterable[Document] | None = None
    if settings.corpus:
        documents = _prepare(read_corpus(settings.corpus, data_dir, encoding=settings.encoding), settings)
        if "dev" in CORPORA[settings.corpus].splits:
            own_validation = read_corpus(settings.corpus, data_dir, "dev", encoding=settings.encoding)
    elif stored := _open_dataset(str(settings.path), data_dir):
        config = stored.config(settings.config)
        documents = _prepare(stored.documents(config, "train"), settings)
        if split := stored.split(config, VALIDATION_SPLITS):
            own_validation = stored.documents(config, split)
        name, origin = f"{name} {config}" if settings.config else name, _origin(stored, documents)
    elif settings.config:
        raise InputError(data_dir / str(settings.path), None, "is not a dataset folder, so it has no 'config'")
    else:
        documents = _prepare(read(data_dir / str(settings.path), encoding=settings.encoding), settings)

    if settings.validation_path:
        return Source(name, settings, documents, _prepare(_read_validation(settings, data_dir), settings), origin)
    if own_validation is not None and settings.validation_share:
        return Source(name, settings, documents, _prepare(own_validation, settings), origin)
    share = settings.validation_share
    train = [document for document in documents if not is_held_out(document, share)]
    if settings.model_labels:
        add_model_labels(name, train)
    return Source(name, settings, train, [document for document in documents if is_held_out(document, share)], origin)


def _open_dataset(path: str, data_dir: Path) -> StoredDataset | None:
    source = path if is_hub_id(path) and not (data_dir / path).parent.exists() else data_dir / path
    return StoredDataset.open(source) if is_dataset(source) else None


def _read_validation(settings: DataSettings, data_dir: Path) -> Iterable[Document]:
    """Of a dataset, never the test split."""
    if not (stored := _open_dataset(str(settings.validation_path), data_dir)):
        return read(data_dir / str(settings.validation_path), encoding=settings.encoding)
    config = stored.config(settings.config if settings.config in stored.configs else None)
    only_train = list(stored.configs[config]) == ["train"]
    return stored.documents(
        config, stored.split(config, VALIDATION_SPLITS) or ("train" if only_train else "validation")
    )


def _origin(stored: StoredDataset, documents: Sequence[Document]) -> dict[str, Any]:
    in_rows = {str(name) for document in documents if (name := document.extra.get(SOURCE_CORPUS))}
    return _binding_corpus(in_rows or stored.corpora) | {
        "license": stored.license,
        "dataset": stored.name if stored.on_hub else None,
    }


def _binding_corpus(names: Iterable[str]) -> dict[str, Any]:
    """Of several corpora, a restricted one is named, since its terms are the ones that bind."""
    corpora = sorted(names, key=lambda name: (not terms_of(name).restricted, name))
    credit = "; ".join(dict.fromkeys(CORPORA[name].credit for name in corpora if name in CORPORA))
    return {"corpus": next(iter(corpora), None), "credit": credit or None}


def load_sources(tables: Sequence[DataSettings], data_dir: Path) -> list[Source]:
    sources = [load_source(settings, data_dir) for settings in tables]
    if not any(source.outputs() for source in sources):
        raise EvtempError("the recipe's [[data]] holds no labelled events to train on")
    if not any(document.events for source in sources for document in source.validation):
        raise EvtempError("no validation events: raise 'validation_share' or give a 'validation_path'")
    return sources


def languages(sources: Iterable[Source]) -> list[str]:
    """Empty where a document does not name its language."""
    names = {document.lang for source in sources for document in source.train}
    return [] if None in names else sorted({language_code(name) for name in names if name})


def digest(documents: Iterable[Document]) -> str:
    content = hashlib.sha256()
    for document in documents:
        labels = [(e.spans, e.event_class, e.status, e.negated) for e in document.events]
        content.update(repr((document.text, document.exhaustive, labels)).encode())
    return content.hexdigest()


def _prepare(documents: Iterable[Document], settings: DataSettings) -> list[Document]:
    prepared = list(documents)
    for document in prepared:
        document.lang = document.lang or settings.lang
        if settings.exhaustive is not None:
            document.exhaustive = settings.exhaustive
    return prepared
