"""EventStatus (Huang et al. 2016; LDC2017T09), English and Spanish.

Reconstructed from two independent public readers. No real file has been seen, so whatever does not fit the
layout is refused, with its file and line.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..document import Document, Event
from .source import located

_PHASE_ONLY = "CUNO_PHASE_ONLY"
_OPEN = "<CHUNK>"
_CLOSE = re.compile(r"</CHUNK>\s*\|\|\|\s*(CU|NO)\s+(\S*NO=\d+)")
_INLINE = re.compile(r"\|\|\|\s*+(\S{1,20})\s++(\S*NO=\d+)(?!\S)")
_WORD = re.compile(r"\w(?:.*\w)?")
_STATUSES = {"PA": "PAST", "OG": "ONGOING", "FP": "FUTURE", "FT": "FUTURE", "FM": "FUTURE", "NA": None, "NO": None}
_LANGUAGES = {"english": "en", "spanish": "es"}
_HEADER_LINES = 5


def is_eventstatus(text: str) -> bool:
    if _PHASE_ONLY not in text and _OPEN not in text:
        return False
    lines = text.splitlines()
    return _PHASE_ONLY in lines[0] or any(line.strip() == _OPEN for line in lines)


def from_lines(lines: Sequence[str], path: Path) -> Document:
    """The body is the text. Mentions that are not unrest events, and the chunks' labels, go to `extra`."""
    lang = next((_LANGUAGES[part.lower()] for part in path.resolve().parts[-3:] if part.lower() in _LANGUAGES), None)
    header = [line.strip() for line in lines[:_HEADER_LINES]] + [""] * _HEADER_LINES
    body = _Body()
    for number, line in enumerate(lines, 1):
        with located(path, number):
            if number > _HEADER_LINES:
                body.add(line.strip())
            elif "CHUNK>" in line:
                raise ValueError(
                    f"a chunk stands in the header; an EventStatus body starts on line {_HEADER_LINES + 1}"
                )
    with located(path, len(lines)):
        if body.chunk_start is not None:
            raise ValueError("the last <CHUNK> is not closed")
    extra = {"title": header[1], "metadata": header[3], "chunks": body.chunks, "not_unrest": body.not_unrest}
    return Document(path.stem, "".join(body.pieces), body.events, lang, False, extra=extra, origin=str(path))


class _Body:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0
        self.events: list[Event] = []
        self.not_unrest: list[dict[str, Any]] = []
        self.chunks: list[dict[str, Any]] = []
        self.chunk_start: int | None = None

    def add(self, line: str) -> None:
        if line == _OPEN:
            if self.chunk_start is not None:
                raise ValueError("<CHUNK> opens inside another chunk")
            self.chunk_start = self.length
        elif "CHUNK>" in line:
            if self.chunk_start is None or not (close := _CLOSE.fullmatch(line)):
                raise ValueError("expected <CHUNK> alone on its line, and later </CHUNK> ||| CU or NO, then the votes")
            self.chunks.append({"start": self.chunk_start, "end": self.length, "label": close[1], "votes": close[2]})
            self.chunk_start = None
        else:
            self._add_text(line)

    def _add_text(self, line: str) -> None:
        *marked, rest = _INLINE.split(line)  # words, label, votes, words, label, votes, ..., words
        if any("|||" in words for words in (*marked[::3], rest)) or (marked and self.chunk_start is None):
            raise ValueError("||| must stand in a chunk, before a label and votes that end in NO=<n>")
        for words, label, votes in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
            if label not in _STATUSES:
                raise ValueError(f"unknown label {label!r}; expected one of {', '.join(_STATUSES)}")
            words = words.rstrip()
            token = words.rsplit(None, 1)[-1] if words else ""
            if not (mention := _WORD.search(token)):
                raise ValueError("no word stands before |||")
            start = self.length + len(words) - len(token) + mention.start()
            end, labels = start + len(mention[0]), {"label": label, "votes": votes}
            if _STATUSES[label]:
                self.events.append(Event(start, end, mention[0], status=_STATUSES[label], extra=labels))
            else:
                self.not_unrest.append({"start": start, "end": end} | labels)
            self._append(words)
        self._append(rest + "\n")

    def _append(self, piece: str) -> None:
        self.pieces.append(piece)
        self.length += len(piece)
