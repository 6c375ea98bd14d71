"""Cut a job's records into shards, and do the work on one. That is the same here, in a process and on a cluster."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..document import Document, plain
from ..errors import EvtempError, InputError
from ..formats.columns import Columns
from ..formats.records import Raw
from ..formats.source import source_name
from ..formats.writing import Part, serialise
from .dates import AmbiguousDate
from .filters import Counts, Filters
from .inputs import CHUNK_CHARACTERS, RECORD_CHARACTERS, chunks
from .source import ModelSource
from .tagger import Tagger, with_events

VIEWS = ("table", "terminal", "html")  # for people to read

# Shards grow with the input so far: a small job keeps every core busy to its end, and a large one has few files.
_FIRST_SHARD, _LARGEST_FILE, _GROWTH = 100_000, 2_000_000, 400


@dataclass(frozen=True)
class Shard:
    number: int
    records: list[Raw]
    characters: int

    def digest(self) -> str:
        digest = hashlib.sha256()
        for record in {record.path: record for record in self.records}.values():
            digest.update(ascii(source_name(record.path, record.options)).encode())  # ids are made from it
        for record in self.records:
            content = record.content if isinstance(record.content, str) else repr(record.content)
            digest.update(f"{record.line} {len(content)} {content}".encode(errors="surrogatepass"))
        return digest.hexdigest()


@dataclass(frozen=True)
class Work:
    """What is to be done with every shard."""

    source: ModelSource
    filters: Filters
    format: str


class BadRecord(NamedTuple):
    file: str
    line: int | None
    reason: str
    record: Any

    def __str__(self) -> str:
        return str(InputError(self.file, self.line, self.reason))


@dataclass
class Tagged:
    parts: list[Part] = field(default_factory=list)
    bad: list[BadRecord] = field(default_factory=list)
    counts: Counts = field(default_factory=Counter)


def cut_shards(records: Iterable[Raw], *, as_files: bool, size: int | None = None) -> Iterator[Shard]:
    """They depend on the records alone, so a job can go on with other workers. There is always one."""
    largest = _LARGEST_FILE if as_files else CHUNK_CHARACTERS
    if size:
        groups = chunks(records, lambda _: 1, limit=lambda _: size)
    else:
        groups = chunks(records, _cost, limit=lambda total: min(max(_FIRST_SHARD, total // _GROWTH), largest))
    number = None
    for number, group in enumerate(groups):
        yield Shard(number, group, sum(record.size for record in group))
    if number is None:
        yield Shard(0, [], 0)


def _cost(record: Raw) -> int:
    return record.size + RECORD_CHARACTERS


def shard_columns(work: Work, shard: Shard) -> Columns:
    """Those that a table of its events needs."""
    work.source.kept_tagger()  # loky restarts a worker that grows much after its first task
    documents = []
    for record in shard.records:
        try:
            document = record.document()
        except InputError:
            continue  # it is set aside when the shard is tagged
        documents.append(document if work.filters.given_spans or not document.events else replace(document, events=[]))
    return Columns.of(documents)


def tag_shard(work: Work, shard: Shard) -> Tagged:
    tagger, tagged = work.source.kept_tagger(), Tagged()
    for records in chunks(shard.records, _cost):
        _tag(tagger, work, records, tagged)
    return tagged


def _tag(tagger: Tagger, work: Work, records: list[Raw], tagged: Tagged) -> None:
    counts: Counts = Counter()
    bad: list[BadRecord] = []
    admitted: list[tuple[Document, bool]] = []
    for record in records:
        document = None
        try:
            document = record.document()
            admitted.append((document, tagger.admit(document, work.filters, counts)))
        except EvtempError as error:
            bad.append(_set_aside(record, document, error))
    try:
        tagged.parts.append(_tag_admitted(tagger, work, admitted, counts))
    except EvtempError as error:  # one document that the model or the format refuses: find it by halves
        if len(records) > 1:
            _tag(tagger, work, records[: len(records) // 2], tagged)
            _tag(tagger, work, records[len(records) // 2 :], tagged)
        else:
            tagged.bad.append(_set_aside(records[0], document, error))
        return
    tagged.bad += bad
    tagged.counts += counts


def _tag_admitted(tagger: Tagger, work: Work, admitted: list[tuple[Document, bool]], counts: Counts) -> Part:
    events, left_out = tagger.find([document for document, wanted in admitted if wanted], work.filters)
    counts.update(left_out, documents=len(admitted), events=sum(map(len, events)))
    if work.filters.given_spans:
        counts["with_spans"] += sum(document.exhaustive or bool(document.events) for document, _ in admitted)
    documents = list(with_events(admitted, events, work.filters))
    if work.format not in VIEWS:
        return serialise(documents, work.format)
    shown = zip(documents, admitted, strict=True)
    return Part([d for d, (_, wanted) in shown if d.events or (wanted and not work.filters.drop_events)], Counter())


def _set_aside(record: Raw, document: Document | None, error: EvtempError) -> BadRecord:
    """Raises `error` again unless it is about this record alone."""
    content = record.content.to_dict() if isinstance(record.content, Document) else plain(record.content)
    if document is None and isinstance(error, InputError):
        return BadRecord(str(error.path), error.line, error.reason, content)
    if isinstance(error, AmbiguousDate) or document is None or not str(error).startswith(f"{document.place}: "):
        raise error
    return BadRecord(str(record.path), record.line, str(error).removeprefix(f"{document.place}: "), content)
