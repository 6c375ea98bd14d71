"""Words to rows of piece ids. Needs neither torch nor transformers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from .words import normalize_word

CASE_TOKENS = ("<capitalized>", "<upper>")

_CACHED_WORDS = 200_000
_LONGEST_WORD = 64  # characters; of a longer one only the two ends yield pieces that are kept


class WordEncoder:
    """Gives each word `pieces_per_word` ids: its first pieces and its last, then padding.

    With `fold_case` the pieces are the lower-cased word's, and the final id tells its case.
    """

    def __init__(self, tokenizer: Tokenizer, settings: Mapping[str, Any]) -> None:
        """`settings` are those of tokenizer_config.json."""
        self._tokenizer = tokenizer
        self._width: int = settings["pieces_per_word"]
        self._fold_case: bool = settings["fold_case"]
        self.pad_id: int = tokenizer.token_to_id(str(settings["pad_token"]))
        self.unk_id: int = tokenizer.token_to_id(str(settings["unk_token"]))
        self.case_ids = [tokenizer.token_to_id(token) for token in CASE_TOKENS]
        self._rows: dict[str, bytes] = {}

    def encode(self, forms: Sequence[str]) -> np.ndarray:
        """[words, pieces_per_word]"""
        if len(self._rows) > _CACHED_WORDS:
            self._rows = {}
        rows = self._rows
        for form in set(forms).difference(rows):
            rows[form] = np.array(self._encode_word(form), np.int32).tobytes()
        return np.frombuffer(b"".join(map(rows.__getitem__, forms)), np.int32).reshape(-1, self._width)

    def _encode_word(self, form: str) -> list[int]:
        if len(form) > _LONGEST_WORD:
            form = form[: _LONGEST_WORD // 2] + form[-_LONGEST_WORD // 2 :]
        word = normalize_word(form)
        room = self._width - self._fold_case
        spelling = word.lower() if self._fold_case else word
        ids = self._tokenizer.encode(spelling, add_special_tokens=False).ids or [self.unk_id]
        if len(ids) > room:
            ids = [*ids[: room - 1], ids[-1]]
        case = []
        if self._fold_case:
            upper = len(word) > 1 and word.isupper()
            case = [self.pad_id if word == spelling else self.case_ids[upper]]
        return ids + [self.pad_id] * (room - len(ids)) + case


def pad_rows(rows: Sequence[np.ndarray], value: float) -> np.ndarray:
    """Stack arrays of different lengths as [len(rows), longest, ...]."""
    padded = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), value, rows[0].dtype)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded
