"""What Stanza and spaCy have in common: from texts and mentions to a batch of sentences, and back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..errors import EvtempError
from .mentions import check_mentions, closest, locate
from .passages import Passage, split_passages
from .sentence import ParsedMention, ParsedSentence, Scheme, Span

# A graph parser's time and memory grow with the square of a sentence's length.
MAX_SENTENCE_WORDS = 150
# The libraries build several objects for each word that they are handed, so they get a batch in parts.
PASSAGES_PER_CALL = 256
SENTENCES_PER_CALL = 1024

T = TypeVar("T")
R = TypeVar("R")


class Word(NamedTuple):
    text: str
    span: Span


class Tree(NamedTuple):
    heads: tuple[int, ...]
    relations: tuple[str, ...]
    upos: tuple[str, ...]


Words = tuple[Word, ...]


class TextParser(ABC):
    """A `Parser` that splits only the passages that hold a mention, and analyses only such sentences."""

    scheme: Scheme

    @abstractmethod
    def split(self, passages: Sequence[str]) -> list[list[Words]]:
        """Each plain passage's sentences, with spans into the passage."""

    @abstractmethod
    def analyse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """Tag and parse sentences that are already split into words."""

    def parse(self, texts: Sequence[str], mentions: Sequence[Sequence[Span]]) -> list[list[ParsedMention]]:
        sentences = self._find_sentences(texts, mentions)
        forms = list(dict.fromkeys(_forms(words) for of_text in sentences for words in of_text))
        trees = dict(zip(forms, _in_parts(self.analyse, forms, SENTENCES_PER_CALL), strict=True))
        results = []
        for of_text, spans in zip(sentences, mentions, strict=True):
            parsed = {
                words: ParsedSentence(_forms(words), tuple(w.span for w in words), *trees[_forms(words)])
                for words in set(of_text)
            }
            results.append([locate(parsed[words], span) for words, span in zip(of_text, spans, strict=True)])
        return results

    def _find_sentences(self, texts: Sequence[str], mentions: Sequence[Sequence[Span]]) -> list[list[Words]]:
        """The words of each mention's sentence, with spans into its text."""
        needed: list[tuple[int, Passage, list[int]]] = []  # a text's index, a passage, its mentions' indices
        for index, (text, spans) in enumerate(zip(texts, mentions, strict=True)):
            needed += [(index, passage, held) for passage, held in _passages_with_mentions(text, spans)]
        splits = _in_parts(self.split, [passage.text for _, passage, _ in needed], PASSAGES_PER_CALL)

        found: list[list[Words]] = [[()] * len(spans) for spans in mentions]
        for (index, passage, held), split in zip(needed, splits, strict=True):
            placed = [tuple(Word(w.text, passage.original_span(*w.span)) for w in words) for words in split]
            sentences = [piece for words in _rejoin(placed, texts[index]) for piece in _cut_sentence(words)]
            extents = [(words[0].span[0], words[-1].span[1]) for words in sentences]
            for mention in held:
                found[index][mention] = sentences[closest(extents, mentions[index][mention])]
        return found


def _passages_with_mentions(text: str, mentions: Sequence[Span]) -> list[tuple[Passage, list[int]]]:
    if not mentions:
        return []
    check_mentions(text, mentions)
    passages = split_passages(text)
    if not passages:
        raise EvtempError("a text with a mention has no words to parse")
    extents = [passage.span for passage in passages]
    held: dict[int, list[int]] = {}
    for index, mention in enumerate(mentions):
        held.setdefault(closest(extents, mention), []).append(index)
    return [(passages[passage], indices) for passage, indices in held.items()]


def _rejoin(sentences: list[Words], text: str) -> list[Words]:
    """Undo sentence breaks that have neither punctuation nor a line break.

    Splitters learn them from emails and lists. In news they fall mostly within names, and would part a
    mention from its governors.
    """
    joined = sentences[:1]
    for words in sentences[1:]:
        last = joined[-1][-1]
        if last.text.isalnum() and "\n" not in text[last.span[1] : words[0].span[0]]:
            joined[-1] += words
        else:
            joined.append(words)
    return joined


def _cut_sentence(words: Words) -> list[Words]:
    """Cut an over-long sentence into even pieces, so that none is left with a word or two."""
    size = math.ceil(len(words) / math.ceil(len(words) / MAX_SENTENCE_WORDS))
    return [words[start : start + size] for start in range(0, len(words), size)]


def _forms(words: Words) -> tuple[str, ...]:
    return tuple(word.text for word in words)


def _in_parts(function: Callable[[Sequence[T]], list[R]], items: Sequence[T], size: int) -> Iterator[R]:
    for start in range(0, len(items), size):
        yield from function(items[start : start + size])
