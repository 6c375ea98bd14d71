"""Lay a corpus's tokens out as ordinary text, keeping each token's span."""

import re
from collections.abc import Sequence

from ..document import Document, Event, Span

_CLOSES = re.compile(r"[.,;:!?%)\]}»”…]+|''|['’](?:s|re|ve|ll|d|m)?|n['’]t", re.IGNORECASE)
_OPENS = re.compile(r"[(\[{«“¿¡$£]|``?")
# Only an elision ends in a consonant and an apostrophe; an English plural possessive ends in s'.
ELIDED = re.compile(r"(?:.*[^\Waeiousàèéìòù\d]|s)['’]", re.IGNORECASE)
_ENDS_SENTENCE = re.compile(r"[.!?…][\"'»”)]*$")


def lay_out(identifier: str, sentences: Sequence[Sequence[str]]) -> tuple[Document, list[Span | None]]:
    """A document without events, and the span of every token in order: None for an empty token."""
    pieces: list[str] = []
    spans: list[Span | None] = []
    sentence_spans: list[Span] = []
    length, gap = 0, ""
    for sentence in sentences:
        first_piece, sentence_start, quoted = len(pieces), None, False
        for token in sentence:
            if not token:
                spans.append(None)
                continue
            quoted ^= token == '"'
            closes = _CLOSES.fullmatch(token) or (token == '"' and not quoted)
            opens = _OPENS.fullmatch(token) or ELIDED.fullmatch(token) or (token == '"' and quoted)
            if closes and sentence_start is not None:
                gap = ""
            start = length + len(gap)
            sentence_start = start if sentence_start is None else sentence_start
            pieces.append(gap + token)
            length = start + len(token)
            spans.append((start, length))
            gap = "" if opens else " "
        if sentence_start is not None:
            sentence_spans.append((sentence_start, length))
            gap = " " if _ENDS_SENTENCE.search("".join(pieces[first_piece:][-4:])) else "\n"
    tokens = [span for span in spans if span]
    return Document(identifier, "".join(pieces), token_spans=tokens, sentence_spans=sentence_spans), spans


def event_on_tokens(text: str, tokens: Sequence[Span]) -> Event:
    """The event that covers these tokens; discontinuous where other words lie between them."""
    parts: list[Span] = []
    for start, end in sorted(set(tokens)):
        if parts and not text[parts[-1][1] : start].strip():
            parts[-1] = (parts[-1][0], end)
        else:
            parts.append((start, end))
    start, end = parts[0][0], parts[-1][1]
    return Event(start, end, text[start:end], parts=parts if len(parts) > 1 else None)
