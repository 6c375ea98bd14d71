"""The BiLSTM-CRF's view of a word: its row among the vectors, its casing and its characters."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from .words import normalize_word

PAD, UNKNOWN = "<pad>", "<unk>"
PAD_ID, UNKNOWN_ID = 0, 1  # among words, and among characters
CASINGS = ("numeric", "mainly numeric", "lower", "upper", "capitalized", "has a digit", "other")
MAX_CHARACTERS = 24  # of a longer word, the character network reads the two ends

_LONGEST_ENDING = 6
_CACHED_WORDS = 200_000


def casing(word: str) -> int:
    """The index in CASINGS, by the rule of Reimers and Gurevych (2017)."""
    digits = sum(map(str.isdigit, word))
    tests = (word.isdigit(), 2 * digits > len(word), word.islower(), word.isupper(), word[:1].isupper(), digits, True)
    return next(index for index, holds in enumerate(tests) if holds)


def known_spelling(word: str, vocabulary: Container[str]) -> str | None:
    """The word as it is, or else in lower case."""
    return next((spelling for spelling in (word, word.lower()) if spelling in vocabulary), None)


def endings(word: str) -> Iterator[str]:
    """The vocabulary entries that can stand for an unseen word, best first: "…arono", "…rono", …"""
    lower = word.lower()
    return (f"…{lower[-size:]}" for size in range(min(_LONGEST_ENDING, len(lower) - 1), 0, -1))


class WordFeatures:
    def __init__(self, vocabulary: Sequence[str], alphabet: str) -> None:
        """`vocabulary` starts with PAD and UNKNOWN."""
        self.ids = {word: index for index, word in enumerate(vocabulary)}
        self._character_ids = {character: index for index, character in enumerate(alphabet, UNKNOWN_ID + 1)}
        self._rows: dict[str, bytes] = {}

    def encode(self, forms: Sequence[str]) -> np.ndarray:
        """[words, 2 + MAX_CHARACTERS]: each word's id, its casing, and its character ids with padding."""
        if len(self._rows) > _CACHED_WORDS:
            self._rows = {}
        rows = self._rows
        for form in set(forms).difference(rows):
            rows[form] = np.array(self._encode_word(normalize_word(form)), np.int32).tobytes()
        return np.frombuffer(b"".join(map(rows.__getitem__, forms)), np.int32).reshape(-1, 2 + MAX_CHARACTERS)

    def word_id(self, word: str) -> int:
        spelling = known_spelling(word, self.ids)
        return self.stand_in_id(word) if spelling is None else self.ids[spelling]

    def stand_in_id(self, word: str) -> int:
        """The id that the word would get if it were unseen."""
        return next((self.ids[ending] for ending in endings(word) if ending in self.ids), UNKNOWN_ID)

    def _encode_word(self, word: str) -> list[int]:
        half = MAX_CHARACTERS // 2
        letters = word if len(word) <= MAX_CHARACTERS else word[:half] + word[-half:]
        characters = [self._character_ids.get(letter, UNKNOWN_ID) for letter in letters]
        return [self.word_id(word), casing(word), *characters, *[PAD_ID] * (MAX_CHARACTERS - len(characters))]


def as_inputs(rows: np.ndarray) -> dict[str, np.ndarray]:
    """The model's arguments, from the rows of `encode` or a padded batch of them."""
    rows = rows.astype(np.int64)
    return {"input_ids": rows[..., 0], "casing_ids": rows[..., 1], "character_ids": rows[..., 2:]}
