"""Split English, Italian and Spanish text into words, by one rule and with exact offsets.

Spacing and the choice of apostrophe make no difference, so tokenised and ordinary text give the same words.
"""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

_MARKS = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff"
_JOINERS = "\u00ad\u200c\u200d\u2060\ufeff"  # invisible, and do not end a word
_INVISIBLE = f"{_JOINERS}\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufe00-\ufe0f\x00-\x08\x0e-\x1b\x7f"
_RUN = rf"[^\W_]++(?:[{_MARKS}]++[^\W_]*+)*+"
_WRAP = r"[ \t]*+(?:\r*+\n|\r)[ \t]*+"  # where a line was broken after a hyphen
_WORD = re.compile(
    rf"""(
        (?:[A-Z]\.){{2,}}+                                               # U.S.
      | {_RUN} (?:                                                       # sit-in, 1,200.5
          (?: [-\u2010\u2011](?:{_WRAP})? | _ | [{_JOINERS}]++ | (?<=\d)[.,:/](?=\d) ) {_RUN}
        )*+
        (?: ' (?: (?<=[nN]')[tT]\b | (?<=[aeiouAEIOU]')(?![\w']) ) )?     # didn't, liberta'
      | '' | `` | \.{{2,}} | -{{2,}}
      | [^\s{_INVISIBLE}]
    )""",
    re.VERBOSE,
)
_APOSTROPHES = "’‘ʼ´"
_UNSETTLED = re.compile(r"'(?:(?<=[nN]')[tT]\b|(?<=[aeiouAEIOU]')(?![\w']))")
QUOTES = dict.fromkeys(("``", "''", "“", "”", "„", "«", "»"), '"')
_PUNCTUATION = QUOTES | dict.fromkeys(("--", "---", "–", "—", "_"), "-") | {"`": "'"}
_INSIDE_WORDS = dict.fromkeys(map(ord, f"{_JOINERS} \t\r\n")) | {0x2010: "-", 0x2011: "-"}
_ACUTE = re.compile(r".*che|ne|se|.+tre", re.IGNORECASE)
_SHORTENED = ("po'", "mo'", "ca'", "de'", "va'", "fa'", "sta'", "be'")  # Italian; no accent is meant
_NOT_QUOTED = re.compile(r"s|re|ve|ll|d|m|\d\ds?|[nN][dg]\w+")  # "it 's", "the '90s", "'ndrangheta"
_QUOTATION_WORDS = 60


@dataclass(frozen=True, slots=True)
class Words:
    """A text's words, with every apostrophe spelled `'`, and where they stand."""

    forms: list[str]
    starts: np.ndarray
    ends: np.ndarray

    def covering(self, start: int, end: int) -> range:
        """The indices of the words that overlap a span of characters."""
        return range(int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end, "left")))


def split_words(text: str) -> Words:
    for apostrophe in _APOSTROPHES:
        text = text.replace(apostrophe, "'")
    pieces = _WORD.split(text)  # gap, word, gap, ..., gap
    if _UNSETTLED.search(text):
        pieces = _settle_apostrophes(pieces)
    offsets = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()
    return Words(pieces[1::2], offsets[:-1:2], offsets[1::2])


def _settle_apostrophes(pieces: list[str]) -> list[str]:
    """Split "didn't" as "did n't", and tell the quotation mark in "'strike'" from the accent in "sara'"."""
    settled: list[str] = []
    copied, quoted_until = 0, -1
    for index in [index for index, piece in enumerate(pieces) if "'" in piece or piece == "`"]:
        word, tail = pieces[index], 0
        if word in ("'", "`"):
            before = pieces[index - 1] or (pieces[index - 2] if index > 1 else " ")
            after = pieces[index + 1] or (pieces[index + 2] if index + 2 < len(pieces) else " ")
            if not before[-1].isalnum() and after[0].isalnum() and not _NOT_QUOTED.fullmatch(after):
                quoted_until = index + 2 * _QUOTATION_WORDS
            elif not after[0].isalnum() and before[-1] != "s":  # neither inside a word nor "workers'"
                quoted_until = -1
        elif word[-1] != "'":
            tail = 3 if len(word) > 3 else 0
        elif index <= quoted_until and len(word) > 2 and word.lower() not in _SHORTENED:
            tail, quoted_until = 1, -1
        if tail:
            settled += [*pieces[copied:index], word[:-tail], "", word[-tail:]]
            copied = index + 1
    return settled + pieces[copied:]


def restore_accent(word: str) -> str:
    """An Italian word typed with a final apostrophe, as printed: "E'" is "È", "perche'" is "perché"."""
    if word.lower() in _SHORTENED:
        return word
    accent = "\u0301" if _ACUTE.fullmatch(word[:-1]) else "\u0300"
    return unicodedata.normalize("NFC", word[:-1] + accent)


def normalize_word(form: str) -> str:
    """One spelling for all the ways to type a word."""
    if form.isascii() and form.isalnum():
        return form
    if form in _PUNCTUATION:
        return _PUNCTUATION[form]
    if len(form) > 1 and form[-1] == "'":
        form = restore_accent(form)
    form = form.translate(_INSIDE_WORDS).encode(errors="replace").decode()  # lone surrogates
    return unicodedata.normalize("NFKC", form)
