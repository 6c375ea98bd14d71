"""Parse once for a whole experiment."""

from collections.abc import Sequence

from hf_evtemp.syntax.sentence import ParsedMention, Parser, Scheme, Span


class CachedParser:
    """A `Parser` that remembers every mention it has parsed, so that folds and models share the work.

    It keeps the texts too and forgets nothing: it suits a corpus, not an endless stream.
    """

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._parsed: dict[str, dict[Span, ParsedMention]] = {}

    @property
    def scheme(self) -> Scheme:
        return self._parser.scheme

    def parse(self, texts: Sequence[str], mentions: Sequence[Sequence[Span]]) -> list[list[ParsedMention]]:
        new: dict[str, list[Span]] = {}
        for text, spans in zip(texts, mentions, strict=True):
            known = self._parsed.setdefault(text, {})
            if unknown := [span for span in spans if span not in known]:
                new.setdefault(text, []).extend(unknown)
        if new:
            for text, parsed in zip(new, self._parser.parse(list(new), list(new.values())), strict=True):
                self._parsed[text].update(zip(new[text], parsed, strict=True))
        return [[self._parsed[text][s] for s in spans] for text, spans in zip(texts, mentions, strict=True)]
