"""The object that users call. It streams documents through a model's `Engine`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from ..document import Document, Event
from ..errors import EvtempError

# Enough text to fill the network's batches, and little enough to keep memory flat.
_CHUNK_CHARACTERS = 250_000
_CHUNK_DOCUMENTS = 2_000

Taggable = str | Document | Mapping[str, Any] | None


class Engine(Protocol):
    """What a kind of model supplies. A document's result must not depend on the others."""

    def find_events(self, documents: Sequence[Document]) -> list[list[Event]]: ...

    def label_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        """A new event with the model's labels for each of the documents' own, in their order."""
        ...


class Tagger:
    """Made by `hf_evtemp.load`."""

    def __init__(self, engine: Engine, config: Mapping[str, Any]) -> None:
        self.engine = engine
        self.languages: tuple[str, ...] = tuple(config["languages"])
        self.outputs: tuple[str, ...] = tuple(config["outputs"])

    def __call__(self, text: Taggable, *, given_spans: bool = False) -> Document:
        """Tag one text, `Document` or record."""
        return next(self.pipe([text], given_spans=given_spans))

    def pipe(self, texts: Iterable[Taggable], *, given_spans: bool = False) -> Iterator[Document]:
        """Lazily yield a new `Document` for each input, in order. A text's id is its position, from 0.

        With `given_spans`, label the spans in each input's events and detect none.
        """
        if isinstance(texts, str | Mapping):
            raise TypeError("pipe() takes many texts; call the tagger itself on one")
        if hasattr(texts, "columns"):  # iterating a data frame gives its column names
            raise TypeError('pipe() takes one column of a data frame, or its to_dict("records")')
        documents = (self._accept(text, position, given_spans) for position, text in enumerate(texts))
        return (tagged for chunk in _chunks(documents) for tagged in self._tag(chunk, given_spans))

    def _accept(self, item: Taggable, position: int, given_spans: bool) -> Document:
        document = _as_document(item, position)
        if document.lang and self.languages and language_code(document.lang) not in self.languages:
            known = ", ".join(self.languages)
            raise EvtempError(f"{document.place}: its lang is {document.lang!r}, and the model reads {known}")
        if given_spans and isinstance(item, str):
            raise EvtempError("given spans need a Document or a record with 'events', not a bare text")
        for event in document.events if given_spans else ():
            try:
                event.check(document.text)
            except ValueError as error:
                raise EvtempError(f"{document.place}: {error}") from None
        return document

    def _tag(self, documents: list[Document], given_spans: bool) -> Iterator[Document]:
        if given_spans:
            for document, events in zip(documents, self.engine.label_events(documents), strict=True):
                merged = list(map(_merge, document.events, events))
                yield replace(document, events=merged, extra=dict(document.extra))
        else:
            for document, events in zip(documents, self.engine.find_events(documents), strict=True):
                yield replace(document, events=events, exhaustive=True, extra=dict(document.extra))


def language_code(lang: str) -> str:
    """The language of a tag such as "EN" or "en_US"."""
    return lang.strip().lower().replace("_", "-").partition("-")[0]


def _as_document(item: Taggable, position: int) -> Document:
    if isinstance(item, Document):
        return item
    if isinstance(item, str):
        return Document(position, item, exhaustive=False)
    if isinstance(item, Mapping):
        try:
            return Document.from_dict(_plain(item), default_id=position)
        except ValueError as error:
            raise EvtempError(f"document {position}: {error}") from None
    if _is_null(item):
        return Document(position, "")
    raise TypeError(f"expected a text, a Document or a record, not {type(item).__name__}; for many, use pipe()")


def _plain(value: Any) -> Any:
    """As JSON would hold it: data frames give NumPy's numbers and arrays."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return None if _is_null(value) else value


def _is_null(value: object) -> bool:
    """An empty cell, as Python and pandas spell it."""
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


def _merge(given: Event, labelled: Event) -> Event:
    """The model's labels, and whatever else the user's event holds."""
    labelled.event_class = labelled.event_class or given.event_class
    labelled.status = labelled.status or given.status
    labelled.negated = given.negated if labelled.negated is None else labelled.negated
    labelled.start, labelled.end = int(given.start), int(given.end)
    labelled.parts, labelled.extra = given.parts, dict(given.extra)
    return labelled


def _chunks(documents: Iterator[Document]) -> Iterator[list[Document]]:
    chunk: list[Document] = []
    characters = 0
    try:
        for document in documents:
            chunk.append(document)
            characters += len(document.text)
            if characters >= _CHUNK_CHARACTERS or len(chunk) >= _CHUNK_DOCUMENTS:
                yield chunk
                chunk, characters = [], 0
    except (EvtempError, OSError):
        if chunk:  # the documents before a bad one still get their results
            yield chunk
        raise
    if chunk:
        yield chunk
