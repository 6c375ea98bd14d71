"""A parsed sentence, and the protocol of the parsers that make one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

Span = tuple[int, int]
"""Offsets into the caller's string, in code points, end exclusive."""

Scheme = Literal["ud", "spacy"]
"""UD hangs prepositions and copulas under content words; spaCy's English makes them heads."""

ROOT = -1


@dataclass(frozen=True, slots=True)
class ParsedSentence:
    """A dependency tree, as one entry for each word in each field.

    `words` are as the parser read them, with straight quotes and no invisible characters. `spans` point
    into the text as it was given; the words of a multi-word token (della: di, la) share the token's span.
    `heads` index `words`, and the root's is `ROOT`.
    """

    words: tuple[str, ...]
    spans: tuple[Span, ...]
    heads: tuple[int, ...]
    relations: tuple[str, ...]
    upos: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.words)

    def governors(self, index: int) -> list[int]:
        """The words from a word's head up to the root."""
        path = []
        while (index := self.heads[index]) != ROOT:
            path.append(index)
        return path

    def is_punctuation(self, index: int) -> bool:
        return self.upos[index] == "PUNCT"


class ParsedMention(NamedTuple):
    """A mention's sentence, and the index there of the mention's head word."""

    sentence: ParsedSentence
    head: int


class Parser(Protocol):
    @property
    def scheme(self) -> Scheme: ...

    def parse(self, texts: Sequence[str], mentions: Sequence[Sequence[Span]]) -> list[list[ParsedMention]]:
        """Parse the mentions of a batch of texts: `result[i][j]` is for `mentions[i][j]`, in `texts[i]`."""
        ...
