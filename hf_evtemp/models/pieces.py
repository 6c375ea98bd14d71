"""Words to rows of piece ids. Needs neither torch nor transformers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from .words import normalize_word

CASE_TOKENS = ("<capitalized>", "<upper>")

_CACHED_WORDS = 200_000
_WORD_END = 32  # characters; only the two ends of a very long word yield pieces that are kept


class WordEncoder:
    """Gives each word `pieces_per_word` ids: its first pieces and its last, then padding.

    With `fold_case` the pieces are the lower-cased word's, and the final id tells its case.
    With `tame_capitals`, "STRIKE" is read as "strike", which a cased encoder knows far better.
    """

    def __init__(self, tokenizer: Tokenizer, settings: Mapping[str, Any]) -> None:
        """`settings` are those of tokenizer_config.json."""
        self._tokenizer = tokenizer
        self._width: int = settings["pieces_per_word"]
        self._fold_case: bool = settings["fold_case"]
        self._tame_capitals: bool = settings.get("tame_capitals", False)
        self.pad_id, self.unk_id = (self._id_of(str(settings[name])) for name in ("pad_token", "unk_token"))
        self.case_ids = [self._id_of(token) for token in CASE_TOKENS if self._fold_case]
        self._rows: dict[str, bytes] = {}

    def _id_of(self, token: str) -> int:
        if (found := self._tokenizer.token_to_id(token)) is None:
            raise ValueError(f"the tokenizer has no {token} token")
        return found

    def encode(self, forms: Sequence[str]) -> np.ndarray:
        """[words, pieces_per_word]"""
        if len(self._rows) > _CACHED_WORDS:
            self._rows = {}
        rows = self._rows
        if new := list(set(forms).difference(rows)):
            rows.update(zip(new, map(np.ndarray.tobytes, self._encode_new(new)), strict=True))
        return np.frombuffer(b"".join(map(rows.__getitem__, forms)), np.int32).reshape(-1, self._width)

    def _encode_new(self, forms: list[str]) -> np.ndarray:
        words = [normalize_word(f if len(f) <= 2 * _WORD_END else f[:_WORD_END] + f[-_WORD_END:]) for f in forms]
        if self._tame_capitals:
            words = [word.lower() if len(word) > 1 and word.isupper() else word for word in words]
        spellings = list(map(str.lower, words)) if self._fold_case else words
        encoding = self._tokenizer.encode(spellings, is_pretokenized=True, add_special_tokens=False)
        pieces = np.array([*encoding.ids, self.pad_id], np.int32)
        counts = np.bincount(np.array(encoding.word_ids, np.int64), minlength=len(words))[:, None]
        ends = counts.cumsum(0)
        slots = np.arange(self._width - self._fold_case)
        positions = np.where(slots == slots[-1], ends - 1, ends - counts + slots)
        rows = np.empty((len(words), self._width), np.int32)
        rows[:, : len(slots)] = pieces[np.where(slots < counts, positions, -1)]
        rows[rows[:, 0] == self.pad_id, 0] = self.unk_id
        if self._fold_case:
            rows[:, -1] = [
                self.pad_id if word == spelling else self.case_ids[len(word) > 1 and word.isupper()]
                for word, spelling in zip(words, spellings, strict=True)
            ]
        return rows


def pad_rows(rows: Sequence[np.ndarray], value: float) -> np.ndarray:
    """Stack arrays of different lengths as [len(rows), longest, ...]."""
    padded = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), value, rows[0].dtype)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded
