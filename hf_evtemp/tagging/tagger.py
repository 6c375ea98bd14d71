"""The object that users call. It streams documents through a model's `Engine`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, Protocol

from ..document import Document, Event
from ..errors import EvtempError
from ..formats.limits import check_size
from .filters import Counts, Filters
from .inputs import RECORD_CHARACTERS, Taggable, as_document, chunks
from .keywords import DEFAULT_THRESHOLD, matcher
from .source import ModelSource
from .workers import Pending, in_order, process_pool

_CHUNKS_BEFORE_PROCESSES = 6  # by then their start is a small part of the time
_LANGUAGE_NAMES = {
    "en": ("eng", "english", "inglese", "inglés", "ingles"),
    "it": ("ita", "italian", "italiano"),
    "es": ("spa", "spanish", "spagnolo", "español", "espanol", "castellano"),
}

Chunk = list[tuple[Document, bool]]  # with whether the model is to read it
Found = tuple[list[list[Event]], Counts]


class Engine(Protocol):
    """What a kind of model supplies. A document's result must not depend on the others."""

    def find_events(self, documents: Sequence[Document]) -> list[list[Event]]: ...

    def label_events(self, documents: Sequence[Document]) -> list[list[Event]]:
        """A new event with the model's labels for each of the documents' own, in their order."""
        ...


class Tagger:
    """Made by `hf_evtemp.load`."""

    def __init__(self, engine: Engine, config: Mapping[str, Any], *, source: ModelSource | None = None) -> None:
        self.engine = engine
        self.languages: tuple[str, ...] = tuple(config["languages"])
        self.outputs: tuple[str, ...] = tuple(config["outputs"])
        self.config, self._source = config, source

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A pickle names the model, since a session of ONNX Runtime has none and `Dataset.map` needs one."""
        if self._source and self._source.is_unchanged():
            return self._source.load, ()
        return super().__reduce_ex__(protocol)

    def __call__(self, text: Taggable, **options: Any) -> Document:
        """Tag one text, `Document` or record. The options are those of `pipe`."""
        return next(self.pipe([text], **options))

    def pipe(self, texts: Iterable[Taggable], *, counts: Counts | None = None, **options: Any) -> Iterator[Document]:
        """Lazily yield a new `Document` for each input, in order. A text's id is its position, from 0.

        With `given_spans=True`, label the spans in each input's events and detect none. The filters are `keywords`,
        `status`, `include_negated`, `min_score`, `min_status_score`, `date_column`, `date_order` and `since`, as on
        the command line. A `Counter` given as `counts` gains what they leave out.
        """
        if isinstance(texts, str | Mapping):
            raise TypeError("pipe() takes many texts; call the tagger itself on one")
        if hasattr(texts, "columns"):  # iterating a data frame gives its column names
            raise TypeError('pipe() takes one column of a data frame, or its to_dict("records")')
        filters = Filters.of(**options)
        filters.check(self.outputs)
        return self._stream(texts, filters, Counter() if counts is None else counts)

    def _stream(self, texts: Iterable[Taggable], filters: Filters, counts: Counts) -> Iterator[Document]:
        def admitted() -> Iterator[tuple[Document, bool]]:
            for position, item in enumerate(texts):
                if filters.given_spans and isinstance(item, str):
                    raise EvtempError("given spans need a Document or a record with 'events', not a bare text")
                document = as_document(item, position)
                yield document, self.admit(document, filters, counts)

        stream = chunks(admitted(), lambda pair: len(pair[0].text) + RECORD_CHARACTERS)
        for chunk, (events, left_out) in self._run(stream, filters):
            counts.update(left_out)
            yield from with_events(chunk, events, filters)

    def _run(self, stream: Iterator[Chunk], filters: Filters) -> Iterator[tuple[Chunk, Found]]:
        """A long stream goes on in processes, since threads share only the network's part of the work."""
        for number, chunk in enumerate(stream):
            if number == _CHUNKS_BEFORE_PROCESSES and self._source and self._source.suits_pipe(self.config):
                yield from _run_in_processes(self._source, self.config, chain([chunk], stream), filters)
            else:
                yield chunk, self.find([document for document, wanted in chunk if wanted], filters)

    def admit(self, document: Document, filters: Filters, counts: Counts) -> bool:
        """Whether the model is to read a document. Raises EvtempError where it cannot."""
        check_size(document)
        if not filters.is_recent(document, counts):
            return False
        if self.languages and language_code(document.lang or "") not in ("", *self.languages):
            known = ", ".join(self.languages)
            raise EvtempError(f"{document.place}: its lang is {document.lang!r}, and the model reads {known}")
        for event in document.events if filters.given_spans else ():
            try:
                event.check(document.text)
            except ValueError as error:
                raise EvtempError(f"{document.place}: {error}") from None
        return True

    def find(self, documents: Sequence[Document], filters: Filters) -> Found:
        """The wanted events of admitted documents, and a count of the others."""
        counts: Counts = Counter()
        if not documents:
            return [], counts
        if filters.keywords:
            events = self._find_keywords(documents, filters.keywords, counts)
        elif filters.given_spans:
            labelled = zip(documents, self.engine.label_events(documents), strict=True)
            events = [list(map(_merge, document.events, found)) for document, found in labelled]
        else:
            events = self.engine.find_events(documents)
        return [filters.keep(found, counts) for found in events], counts

    def _find_keywords(
        self, documents: Sequence[Document], keywords: tuple[str, ...], counts: Counts
    ) -> list[list[Event]]:
        find = matcher(keywords)
        matches = [[Event(start, end) for start, end in find(document.text)] for document in documents]
        detector = self if "extent" in self.outputs else self._detector
        threshold = detector.config.get("keyword_threshold", DEFAULT_THRESHOLD)
        scored = _label(detector.engine, documents, matches)
        events = [[event for event in found if (event.score or 0) >= threshold] for found in scored]
        counts.update(no_keyword=matches.count([]), not_an_event=sum(map(len, matches)) - sum(map(len, events)))
        if detector is not self:
            for event, labelled in zip(chain(*events), chain(*_label(self.engine, documents, events)), strict=True):
                event.status, event.status_score = labelled.status, labelled.status_score
        return events

    @cached_property
    def _detector(self) -> "Tagger":
        """It judges the keywords of a model that gives status alone."""
        from .loading import load

        return load(device=self._source.device, workers=self._source.workers) if self._source else load()


def language_code(lang: str) -> str:
    """The language of a tag such as "EN" or "en_US", or of a name such as "English"."""
    name = lang.strip().lower().replace("_", "-").partition("-")[0]
    return next((code for code, names in _LANGUAGE_NAMES.items() if name in names), name)


def with_events(chunk: Chunk, events: list[list[Event]], filters: Filters) -> Iterator[Document]:
    """New documents. `events` are for those that the model read. Filtered ones do not mark every event."""
    found = iter(events)
    for document, wanted in chunk:
        exhaustive = wanted and not filters.drop_events and (document.exhaustive or not filters.given_spans)
        yield replace(document, events=next(found) if wanted else [], exhaustive=exhaustive, extra=dict(document.extra))


def _run_in_processes(
    source: ModelSource, config: Mapping[str, Any], stream: Iterator[Chunk], filters: Filters
) -> Iterator[tuple[Chunk, Found]]:
    def submit(chunk: Chunk) -> Pending[Found]:
        # The user's other columns stay here: they may be large, or not picklable.
        read = (document for document, wanted in chunk if wanted)
        bare = [Document(d.id, d.text, d.events if filters.given_spans else [], origin=d.origin) for d in read]
        return pool.submit(_find_in_worker, replace(source, workers=1), bare, filters)

    processes = source.processes(config)
    with process_pool(processes) as pool:
        yield from in_order(stream, submit, lambda: 2 * processes)


def _find_in_worker(source: ModelSource, documents: list[Document], filters: Filters) -> Found:
    return source.kept_tagger().find(documents, filters)


def _label(engine: Engine, documents: Sequence[Document], spans: list[list[Event]]) -> list[list[Event]]:
    """A document with no span never reaches the engine."""
    marked = [replace(document, events=events) for document, events in zip(documents, spans, strict=True) if events]
    labelled = iter(engine.label_events(marked) if marked else ())
    return [next(labelled) if events else [] for events in spans]


def _merge(given: Event, labelled: Event) -> Event:
    """The model's labels, and whatever else the user's event holds."""
    labelled.event_class = labelled.event_class or given.event_class
    labelled.status = labelled.status or given.status
    labelled.negated = given.negated if labelled.negated is None else labelled.negated
    labelled.start, labelled.end = int(given.start), int(given.end)
    labelled.parts, labelled.extra = given.parts, dict(given.extra)
    return labelled
