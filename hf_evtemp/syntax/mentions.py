"""From a mention's character offsets to its sentence and its head word."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from ..errors import EvtempError
from .sentence import ParsedMention, ParsedSentence, Span


def check_mentions(text: str, mentions: Sequence[Span]) -> None:
    for start, end in mentions:
        if not 0 <= start <= end <= len(text):
            raise EvtempError(f"the mention {start}:{end} is not within its text of {len(text)} characters")


def overlap(a: Span, b: Span) -> int:
    """The number of characters that two spans share, or minus the gap between them."""
    return min(a[1], b[1]) - max(a[0], b[0])


def closest(spans: Sequence[Span], mention: Span) -> int:
    """The index, among spans in text order, of the one that overlaps a mention most or else is nearest."""
    first = bisect_right(spans, mention[0], key=lambda span: span[1])
    last = bisect_left(spans, mention[1], key=lambda span: span[0])
    candidates = range(max(first - 1, 0), min(last + 1, len(spans)))
    # On a tie the span in which the mention starts wins over the one that ends there.
    return max(candidates, key=lambda i: (overlap(spans[i], mention), spans[i][1] > mention[0]))


def locate(sentence: ParsedSentence, mention: Span) -> ParsedMention:
    """Find a mention's head: of the words that it touches, the highest in the tree, punctuation last."""
    touched = [i for i, span in enumerate(sentence.spans) if overlap(span, mention) > 0]
    head = min(
        touched or [closest(sentence.spans, mention)],
        key=lambda i: (sentence.is_punctuation(i), len(sentence.governors(i))),
    )
    return ParsedMention(sentence, head)
