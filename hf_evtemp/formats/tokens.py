"""A document as tokens, for the formats that are made of them."""

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from ..document import Document, Event, Span
from ..models.windows import sentence_bounds
from ..models.words import split_words
from .detokenize import ELIDED, lay_out
from .losses import Losses

_CLITIC = re.compile(r"['’](?:s|re|ve|ll|d|m)", re.IGNORECASE)


class Tokens:
    """The document's own tokens and sentences where it has them, and otherwise the tagger's."""

    def __init__(self, document: Document, lost: Losses) -> None:
        text = document.text
        if document.token_spans is None:
            self.spans, sentence_starts = _tokenize(document)
        else:
            self.spans, sentence_starts = document.token_spans, [start for start, _ in document.sentence_spans or ()]
        self._starts, self._ends = [start for start, _ in self.spans], [end for _, end in self.spans]
        self._document, self._lost = document, lost
        firsts = {0, len(self.spans), *(bisect_left(self._starts, start) for start in sentence_starts)}
        self.sentences = [range(first, last) for first, last in pairwise(sorted(firsts))]
        self.forms = [" ".join(text[start:end].split()) for start, end in self.spans]
        if lay_out("", [self.forms[s.start : s.stop] for s in self.sentences])[0].text != text:
            lost["the exact spacing of texts"] += 1

    def of(self, event: Event) -> list[int]:
        """The indices of the tokens that an event touches."""
        touched = [range(bisect_right(self._ends, a), bisect_left(self._starts, b)) for a, b in event.spans]
        indices = sorted({index for indices in touched for index in indices})
        if not indices:
            self._lost["events that cover no token"] += 1
        elif self._starts[indices[0]] < event.start or self._ends[indices[-1]] > event.end:
            self._lost["event edges inside a token"] += 1
        return indices


def _tokenize(document: Document) -> tuple[list[Span], list[int]]:
    text, words = document.text, split_words(document.text)
    edges = sorted({edge for event in document.events for span in event.spans for edge in span})
    spans: list[Span] = []
    for start, end in zip(words.starts.tolist(), words.ends.tolist(), strict=True):
        # The tagger's apostrophes stand alone; corpora write "l'" and "'s".
        if spans and spans[-1][1] == start:
            joined = text[spans[-1][0] : end]
            if _CLITIC.fullmatch(joined) or (
                ELIDED.fullmatch(joined) and not _CLITIC.match(text[start : end + 1] + " ")
            ):
                start = spans.pop()[0]
        spans.append((start, end))
    cut = [
        piece
        for start, end in spans
        for piece in pairwise([start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end])
    ]
    return cut, [int(words.starts[start]) for start, _ in sentence_bounds(text, words)]
