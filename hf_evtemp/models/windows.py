"""Cut a text's words into the windows that a network reads. They depend on that text alone."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from .words import QUOTES, Words

MAX_WORDS = 128  # a longer sentence is read in overlapping windows
MARGIN = 16  # words of context on each side of such a cut

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n|\r[^\S\r\n]*+\r(?!\n)|\u2029")
_STOPS = frozenset((".", "!", "?", "…", "..."))
# Opening quotation marks too, since a straight one could be either and the style must not matter.
_CLOSERS = frozenset((")", "]", '"', "'", "`", *QUOTES))
_ABBREVIATIONS = frozenset(
    "Mrs Prof Rev Hon Sen Rep Gov Gen Col Maj Capt Sgt Adm Brig Cmdr Cpl Pvt Det Insp Supt Pres Atty "  # noqa: SIM905
    "Corp Inc Ltd Bros Dept Univ Ave Blvd Art Vol Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec "
    "Sig Dott Avv Ing Mons Sra Srta Dra Lic Gral Sta Avda".split()
)


class Window(NamedTuple):
    """Word indices: the network reads `start:end`, and answers for `keep_start:keep_end`."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def split_windows(text: str, words: Words, *, pack_words: int) -> list[Window]:
    """Whole sentences of one paragraph, together up to `pack_words` words; 0 gives a sentence each."""
    windows: list[Window] = []
    for start, paragraph_end in _paragraph_bounds(text, words):
        end = start
        if paragraph_end - start > pack_words:
            for sentence_end in [*_sentence_starts(words.forms, start, paragraph_end), paragraph_end]:
                if sentence_end - start > pack_words and end > start:
                    windows += _cut(start, end)
                    start = end
                end = sentence_end
        windows += _cut(start, paragraph_end)
    return windows


def sentence_bounds(text: str, words: Words) -> list[tuple[int, int]]:
    """The first and the exclusive last word of each sentence."""
    paragraphs = _paragraph_bounds(text, words)
    starts = ([a, *_sentence_starts(words.forms, a, b, _is_abbreviation), b] for a, b in paragraphs)
    return [pair for cuts in starts for pair in pairwise(cuts)]


def _may_be_abbreviation(word: str) -> bool:
    """Good enough for windows, where a missed cut only makes a longer one."""
    return len(word) <= 4 and word.istitle()


def _is_abbreviation(word: str) -> bool:
    return word.istitle() and (len(word) <= 2 or word in _ABBREVIATIONS)


def _paragraph_bounds(text: str, words: Words) -> list[tuple[int, int]]:
    breaks = [match.end() for match in _BLANK_LINE.finditer(text)]
    breaks = breaks and words.starts.searchsorted(breaks).tolist()
    return list(pairwise(sorted({0, *breaks, len(words.forms)})))


def _sentence_starts(
    forms: list[str], start: int, end: int, abbreviation: Callable[[str], bool] = _may_be_abbreviation
) -> list[int]:
    starts = []
    for stop in [index for index in range(start + 1, end - 1) if forms[index] in _STOPS]:
        before, after = forms[stop - 1], stop + 1
        if forms[stop] == "." and abbreviation(before):
            continue
        while after < end and forms[after] in _CLOSERS:
            after += 1
        if after < end and not (forms[after][0].islower() or forms[after] in _STOPS or forms[after] == ","):
            starts.append(after)
    return starts


def _cut(start: int, end: int) -> list[Window]:
    if end - start <= MAX_WORDS:
        return [Window(start, end, start, end)]
    cuts = [*range(start, end, MAX_WORDS - 2 * MARGIN), end]
    return [Window(max(start, a - MARGIN), min(end, b + MARGIN), a, b) for a, b in pairwise(cuts)]
