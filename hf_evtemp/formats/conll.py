"""CoNLL columns: a token a line, a blank line after each sentence, and the BIO tag last."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..document import EVENT_CLASSES, STATUSES, Document, parse_label
from ..errors import InputError
from ..scoring.bio import bio_spans
from .detokenize import event_on_tokens, lay_out
from .limits import DOCUMENT_TOO_LONG, MAX_DOCUMENT
from .losses import Losses, count_fields, flatten
from .records import Raw
from .source import Lines, ReadOptions, checked_lines, located, source_name
from .tokens import Tokens

_DOCUMENT_START = "-DOCSTART-"
_UNKNOWN = "_"
_ANY_CLASS = "EVENT"
_TAG = re.compile(r"O|([BI])(?:[-_](.*))?", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_COMMENT = re.compile(r"#[\w. ]+=")
_POLARITIES = {"NEG": True, "POS": False}


class _Row(NamedTuple):
    cells: list[str]
    prefix: str  # B, I or O
    event_class: str | None

    def has_labels(self) -> bool:
        """Whether status and polarity stand between token and tag, as `dumps` writes them."""
        cells = self.cells
        return len(cells) == 3 and cells[1] in (*STATUSES, _UNKNOWN) and cells[2] in (*_POLARITIES, _UNKNOWN)


@dataclass
class _Block:
    """One document's lines."""

    id: str
    line: int
    lang: str | None = None
    size: int = 0
    sentences: list[list[_Row]] = field(default_factory=lambda: [[]])


def records(pieces: Lines, path: Path, options: ReadOptions) -> Iterator[Raw]:
    for block in _blocks(checked_lines(pieces, path, options.encoding), path, source_name(path, options)):
        try:
            yield Raw(path, block.line, _to_document(block, path), options)
        except InputError as error:
            yield Raw(path, error.line, None, options, fault=error.reason)


def _blocks(lines: Lines, path: Path, source: str) -> Iterator[_Block]:
    block: _Block | None = None
    count = 0
    for number, line in lines:
        cells = [cell.strip() for cell in line.strip().split("\t" if "\t" in line else None)]
        if cells[:1] == [_DOCUMENT_START]:
            if block:
                yield block
            count += 1
            ours = len(cells) == 4 and cells[1] != "-X-" and "\t" in line
            lang = cells[2] if ours and cells[2] != _UNKNOWN else None
            block = _Block(cells[1] if ours else f"{source}-{count}", number, lang)
        elif not line.strip():
            if block and block.sentences[-1]:
                block.sentences.append([])
        elif len(cells) > 1 and not _COMMENT.match(line) and (tag := _TAG.fullmatch(cells[-1])):
            block = block or _Block(source, number)
            block.size += len(cells[0]) + 1
            if block.size > MAX_DOCUMENT:
                raise InputError(path, number, f"{DOCUMENT_TOO_LONG} with {_DOCUMENT_START} lines")
            with located(path, number):
                name = None if (tag[2] or "").upper() == _ANY_CLASS else parse_label(tag[2], EVENT_CLASSES, "class")
            block.sentences[-1].append(_Row(cells[:-1], (tag[1] or "O").upper(), name))
        elif not line.startswith("#"):
            raise InputError(path, number, f"expected a token and, last, a tag such as O or B-STATE, not {cells[-1]!r}")
    if block:
        yield block


def _to_document(block: _Block, path: Path) -> Document:
    sentences = [sentence for sentence in block.sentences if sentence]
    rows = [row for sentence in sentences for row in sentence]
    numbered = all(len(row.cells) > 1 and row.cells[0].isdecimal() and not row.has_labels() for row in rows)
    if (
        not numbered
        and len(rows) > 1
        and all(len(row.cells) > 1 and not row.has_labels() and _NUMBER.fullmatch(row.cells[0]) for row in rows)
    ):
        raise InputError(
            path, block.line, "this document has token ranges or empty nodes (2-3, 2.1); remove those rows"
        )
    document, spans = lay_out(block.id, [[row.cells[numbered] for row in sentence] for sentence in sentences])
    document.lang, document.origin = block.lang, f"{path}:{block.line}"
    continues = [
        position > 0 and row.prefix == "I" and row.event_class == sentence[position - 1].event_class
        for sentence in sentences
        for position, row in enumerate(sentence)
    ]
    starts, ends = bio_spans(np.array([row.prefix != "O" for row in rows], bool), np.array(continues, bool))
    for start, end in zip(starts, ends, strict=True):
        if not (tokens := [span for span in spans[start:end] if span]):
            raise InputError(path, block.line, "an event of this document stands on an empty token")
        event = event_on_tokens(document.text, tokens)
        event.event_class = rows[start].event_class
        if rows[start].has_labels():
            _, status, polarity = rows[start].cells
            event.status, event.negated = None if status == _UNKNOWN else status, _POLARITIES.get(polarity)
        document.events.append(event)
    return document


def dumps(document: Document, lost: Losses) -> str:
    """Token, status, polarity and tag, between tabs."""
    count_fields(document, lost, kept=(), kept_on_events=())
    if not document.exhaustive:
        lost["the mark that a document is only partly labelled"] += 1
    tokens = Tokens(document, lost)
    labels = [f"{_UNKNOWN}\t{_UNKNOWN}\tO"] * len(tokens.forms)
    firsts = {sentence.start for sentence in tokens.sentences}
    taken = -1
    for event in flatten(document.events, lost):
        if not (indices := tokens.of(event)):
            continue
        if indices[0] <= taken:
            lost["events that overlap an earlier one"] += 1
            continue
        taken = indices[-1]
        firsts -= set(indices[1:])  # a sentence break would cut the event in two
        polarity = _UNKNOWN if event.negated is None else "NEG" if event.negated else "POS"
        for index in indices:
            tag = f"{'B' if index == indices[0] else 'I'}-{event.event_class or _ANY_CLASS}"
            labels[index] = f"{event.status or _UNKNOWN}\t{polarity}\t{tag}"
    name = " ".join(str(document.id).split()) or _UNKNOWN
    lines = [f"{_DOCUMENT_START}\t{name}\t{''.join((document.lang or '').split()) or _UNKNOWN}\tO"]
    for index, (form, label) in enumerate(zip(tokens.forms, labels, strict=True)):
        lines += [""] * (index in firsts) + [f"{form}\t{label}"]
    return "\n".join(lines) + "\n\n"
