"""Ready parses from a CoNLL-U file, matched to the texts that hold their sentences."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import EvtempError
from .conllu import read_conllu
from .mentions import check_mentions, closest, locate, overlap
from .passages import Passage, make_plain
from .sentence import ParsedMention, ParsedSentence, Scheme, Span

_INDEXED_CHARS = 6


class ConlluParser:
    """Looks sentences up by their characters, whatever the spacing and the style of quotes.

    The file may hold them in any order, and needs only those with a mention. Of two trees for one sentence
    the first is used.
    """

    def __init__(self, path: Path, *, scheme: Scheme = "ud") -> None:
        self.scheme = scheme
        self._path = path
        self._by_opening: dict[str, dict[str, ParsedSentence]] = {}
        for text, sentence in read_conllu(path):
            self._by_opening.setdefault(text[:_INDEXED_CHARS], {}).setdefault(text, sentence)
        if not self._by_opening:
            raise EvtempError(f"{path} holds no sentences")

    def parse(self, texts: Sequence[str], mentions: Sequence[Sequence[Span]]) -> list[list[ParsedMention]]:
        return [self._parse(text, spans) if spans else [] for text, spans in zip(texts, mentions, strict=True)]

    def _parse(self, text: str, mentions: Sequence[Span]) -> list[ParsedMention]:
        check_mentions(text, mentions)
        sentences = self._find_sentences(text)
        extents = [(sentence.spans[0][0], sentence.spans[-1][1]) for sentence in sentences]
        results = []
        for start, end in mentions:
            index = closest(extents, (start, end)) if sentences else None
            if index is None or overlap(extents[index], (start, end)) < min(end - start, 1):
                context = make_plain(text[max(start - 30, 0) : end + 30]).text
                raise EvtempError(f"{self._path} has no sentence for {text[start:end]!r} in {context!r}")
            results.append(locate(sentences[index], (start, end)))
        return results

    def _find_sentences(self, text: str) -> list[ParsedSentence]:
        plain = make_plain(text)
        origins = [origin for char, origin in zip(plain.text, plain.origins, strict=True) if char != " "]
        unspaced = Passage(plain.text.replace(" ", ""), origins)
        matches = self._longest_matches(unspaced.text)
        starts, ends = {start for start, _ in matches}, {end for _, end in matches}

        def may_break(at: int) -> bool:
            # Otherwise the headline "Strike" would pass for a part of a sentence that the file lacks.
            return (
                at in (0, len(origins))
                or (at in starts and at in ends)
                or not unspaced.text[at - 1 : at + 1].isalnum()
                or "\n" in text[origins[at - 1] : origins[at]]
            )

        return [
            replace(sentence, spans=tuple(_place(span, start, unspaced) for span in sentence.spans))
            for (start, end), sentence in matches.items()
            if may_break(start) and may_break(end)
        ]

    def _longest_matches(self, unspaced: str) -> dict[Span, ParsedSentence]:
        matches, start = {}, 0
        while start < len(unspaced):
            found = {
                text: sentence
                for size in range(1, _INDEXED_CHARS + 1)
                for text, sentence in self._by_opening.get(unspaced[start : start + size], {}).items()
                if unspaced.startswith(text, start)
            }
            if longest := max(found, key=len, default=""):
                matches[start, start + len(longest)] = found[longest]
            start += len(longest) or 1
        return matches


def _place(span: Span, sentence_start: int, unspaced: Passage) -> Span:
    start, end = sentence_start + span[0], sentence_start + span[1]
    if start < end:
        return unspaced.original_span(start, end)
    # A word of invisible characters alone has nothing left to point at.
    position = unspaced.origins[start - 1] + 1 if span[0] else unspaced.origins[start]
    return position, position
