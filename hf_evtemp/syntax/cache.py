"""Parse once for a whole experiment."""

import json
from collections.abc import Sequence
from pathlib import Path

from .sentence import ParsedMention, ParsedSentence, Parser, Scheme, Span

_TEXTS_PER_SAVE = 500  # a killed run loses the parses of this many at most


class CachedParser:
    """A `Parser` that remembers every mention it has parsed, so that folds and models share the work.

    It keeps the texts too and forgets nothing: it suits a corpus, not an endless stream. With a `path`, it
    also keeps its parses in that file, a text a line, and starts from those that are there.
    """

    def __init__(self, parser: Parser, path: Path | None = None) -> None:
        self._parser, self._path = parser, path
        self._parsed: dict[str, dict[Span, ParsedMention]] = {}
        if path and path.exists():
            self._restore(path)

    @property
    def scheme(self) -> Scheme:
        return self._parser.scheme

    def parse(self, texts: Sequence[str], mentions: Sequence[Sequence[Span]]) -> list[list[ParsedMention]]:
        new: dict[str, list[Span]] = {}
        for text, spans in zip(texts, mentions, strict=True):
            known = self._parsed.setdefault(text, {})
            if unknown := [span for span in spans if span not in known]:
                new.setdefault(text, []).extend(unknown)
        waiting = list(new)
        for first in range(0, len(waiting), _TEXTS_PER_SAVE):
            part = waiting[first : first + _TEXTS_PER_SAVE]
            for text, parsed in zip(part, self._parser.parse(part, [new[text] for text in part]), strict=True):
                self._parsed[text].update(zip(new[text], parsed, strict=True))
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("a", encoding="ascii") as stream:
                    stream.writelines(map(self._line, part))
        return [[self._parsed[text][s] for s in spans] for text, spans in zip(texts, mentions, strict=True)]

    def _line(self, text: str) -> str:
        numbers: dict[ParsedSentence, int] = {}
        mentions = [(span, numbers.setdefault(s, len(numbers)), head) for span, (s, head) in self._parsed[text].items()]
        return json.dumps([text, [(s.words, s.spans, s.heads, s.relations, s.upos) for s in numbers], mentions]) + "\n"

    def _restore(self, path: Path) -> None:
        with path.open("rb+") as stream:
            content = stream.read()
            stream.truncate(content.rfind(b"\n") + 1)  # a killed run may have left half a line
        for line in content.split(b"\n")[:-1]:
            text, trees, mentions = json.loads(line)
            sentences = [
                ParsedSentence(tuple(words), tuple(map(tuple, spans)), *map(tuple, rest))
                for words, spans, *rest in trees
            ]
            self._parsed[text] = {tuple(span): ParsedMention(sentences[i], head) for span, i, head in mentions}
