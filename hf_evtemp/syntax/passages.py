"""Text as parsers read it: in short passages, typographically plain, with a way back to the original."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from .sentence import Span

MAX_PASSAGE_CHARS = 4000

_STRAIGHT_QUOTES = dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc", "'") | dict.fromkeys("“”„‟", '"')
_EMOJI_SELECTOR = "\ufe0f"
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\r\r|\u2029")
# Where to cut a long paragraph, best first. A stop after a long word is seldom an abbreviation's.
_CUTS = (re.compile(r"\w{5}[.!?][\"')]* (?![a-z])"), re.compile(r"[.!?;] "), re.compile(" "))


@dataclass(frozen=True, slots=True)
class Passage:
    """Plain text, and for each of its characters the offset of the one it came from."""

    text: str
    origins: list[int]

    def original_span(self, start: int, end: int) -> Span:
        return self.origins[start], self.origins[end - 1] + 1

    @property
    def span(self) -> Span:
        return self.original_span(0, len(self.text))

    def part(self, start: int, end: int) -> "Passage":
        """A slice, less a space at its end."""
        text = self.text[start:end].rstrip(" ")
        return Passage(text, self.origins[start : start + len(text)])


@lru_cache(maxsize=4096)
def _plain_form(char: str) -> str:
    category = unicodedata.category(char)
    if char.isspace() or category == "Cc":
        return " "
    if category == "Cf" or char == _EMOJI_SELECTOR:  # zero-width spaces and joiners, soft hyphens
        return ""
    if category == "Cs":  # a lone surrogate, which spaCy cannot encode
        return " \ufffd "
    if category == "So":  # tokenizers take an emoji for a letter of the word beside it
        return f" {char} "
    return _STRAIGHT_QUOTES.get(char, char)


def make_plain(text: str, *, offset: int = 0) -> Passage:
    """Straighten quotes, drop invisible characters, and leave single spaces between words."""
    chars: list[str] = []
    origins: list[int] = []
    for origin, original in enumerate(text, offset):
        for char in _plain_form(original):
            if char != " " or (chars and chars[-1] != " "):
                chars.append(char)
                origins.append(origin)
    return Passage("".join(chars), origins).part(0, len(chars))


def split_passages(text: str) -> list[Passage]:
    """A text's paragraphs, made plain and cut to `MAX_PASSAGE_CHARS`. A single line break is a space."""
    starts = [0, *(match.end() for match in _PARAGRAPH_BREAK.finditer(text))]
    paragraphs = zip(starts, [*starts[1:], len(text)], strict=True)
    return [part for start, end in paragraphs for part in _cut(make_plain(text[start:end], offset=start))]


def _cut(paragraph: Passage) -> Iterator[Passage]:
    text, start = paragraph.text, 0
    while start < len(text):
        end = start + MAX_PASSAGE_CHARS
        if end < len(text):
            middle = end - MAX_PASSAGE_CHARS // 2
            cuts = ([match.end() for match in pattern.finditer(text, middle, end)] for pattern in _CUTS)
            end = next((found[-1] for found in cuts if found), end)
        yield paragraph.part(start, end)
        start = end + text.startswith(" ", end)
