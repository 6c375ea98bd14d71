"""Sentences that a language model wrote and labelled for this project, and variants generated from them.

The corpora label few nouns, and fewer whose status disagrees with the tense around them. A line marks its labels
in place: `The rally/P! never took/P! place.` is a past rally, negated; `/N` marks a word that is no event.
"""

import random
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from ..document import STATUSES, Document, Event
from .corpus import Corpus

_FOLDER = Path(__file__).parent / "sentences"
_MARK = re.compile(r"([\w-]+)/([POFN])(!?)")
_STATUS_OF = {status[0]: status for status in STATUSES}
_CREDIT = "Sentences written and model-labelled by this project"
_FILE_OF = {"written": "train", "written-more": "more", "written-extra": "extra"}
_VARIANTS = 3
_HEADLINE_SHARE = 0.1
_NEIGHBOUR_SHARE = 0.3


def parse_sentence(line: str, identifier: str, nouns: frozenset[str] | None = None) -> Document:
    """Extents are learnt from the `nouns` alone, since other words are marked more freely than TimeML allows."""
    document = Document(identifier, _MARK.sub(r"\1", line), exhaustive=False)
    removed = 0
    for mark in _MARK.finditer(line):
        word, code, negated = mark.groups()
        start, end = mark.start(1) - removed, mark.end(1) - removed
        removed += len(mark[0]) - len(word)
        if code == "N":
            document.extra.setdefault("non_events", []).append([start, end])
        else:
            extra = {} if nouns is None or word.lower() in nouns else {"learn_extent": False}
            document.events.append(Event(start, end, word, None, _STATUS_OF[code], bool(negated), extra=extra))
    return document


def _lines(name: str) -> list[str]:
    return (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()


@cache
def _alternatives(lang: str) -> dict[str, list[str]]:
    """For each event noun, those that take the same articles and agreement."""
    classes = [line.partition(":")[2].split() for line in _lines(f"nouns-{lang}")]
    return {noun: nouns for nouns in reversed(classes) for noun in nouns}


def _read_written(name: str, lang: str, data: Path, encoding: str | None) -> Iterator[Document]:
    nouns = frozenset(_alternatives(lang))
    for number, line in enumerate(_lines(f"{_FILE_OF[name]}-{lang}")):
        yield parse_sentence(line, f"{name}-{lang}-{number}", nouns)


def read_validation(kind: str, lang: str) -> Iterator[Document]:
    """Written apart from the training sentences. Each `kind` keeps only the label that it is balanced for."""
    for number, line in enumerate(_lines(f"validation-{kind}-{lang}")):
        document = parse_sentence(line, f"{kind}-{lang}-{number}")
        document.lang = lang
        for event in document.events:
            event.status = event.status if kind == "status" else None
            event.negated = event.negated if kind == "negation" else None
        yield document


def _read_dev(lang: str, data: Path, encoding: str | None) -> list[Document]:
    return [*read_validation("status", lang), *read_validation("negation", lang)]


def vary(line: str, lang: str, rng: random.Random) -> str:
    """The line with other event nouns, so that a status cannot be learnt from the noun or its topic."""
    alternatives = _alternatives(lang)

    def swap(mark: re.Match[str]) -> str:
        word, code, negated = mark.groups()
        if code == "N" or word.lower() not in alternatives:
            return mark[0]
        noun = rng.choice(alternatives[word.lower()])
        return f"{noun.capitalize() if word[0].isupper() else noun}/{code}{negated}"

    return _MARK.sub(swap, line)


def _read_generated(lang: str, data: Path, encoding: str | None) -> Iterator[Document]:
    rng, nouns = random.Random(0), frozenset(_alternatives(lang))
    lines = [line for name in _FILE_OF.values() for line in _lines(f"{name}-{lang}")]
    whole_sentences = [line for line in lines if line.endswith(".")]
    for number, line in enumerate(lines * _VARIANTS):
        variant, shape = vary(line, lang, rng), rng.random()
        if shape < _HEADLINE_SHARE:
            variant = variant.removesuffix(".")
        elif shape < _HEADLINE_SHARE + _NEIGHBOUR_SHARE and variant.endswith("."):
            # Beside a sentence whose tense and dates have no bearing on it
            variant = " ".join(rng.sample([variant, vary(rng.choice(whole_sentences), lang, rng)], 2))
        yield parse_sentence(variant, f"generated-{lang}-{number}", nouns)


LANGUAGES = ("en", "it", "es")
_READERS = {name: partial(_read_written, name) for name in _FILE_OF} | {"generated": partial(_read_generated)}
SENTENCES = {
    f"{name}-{lang}": Corpus(
        lang=lang, credit=_CREDIT, splits={"train": partial(read, lang), "dev": partial(_read_dev, lang)}
    )
    for name, read in _READERS.items()
    for lang in LANGUAGES
}
