"""Several documents as one run of words, so that batching and decoding work on whole arrays."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from ..document import Document, Event
from ..errors import EvtempError
from ..models.windows import split_windows
from ..models.words import split_words


class Batch(NamedTuple):
    """Each is [windows, words]."""

    words: np.ndarray  # indices into the passage
    present: np.ndarray  # false at padding
    kept: np.ndarray  # true where this window answers for the word; exactly one does


class Passage:
    def __init__(self, documents: Sequence[Document], *, pack_words: int) -> None:
        self.documents = documents
        self.words = [split_words(document.text) for document in documents]
        self.forms = list(chain.from_iterable(words.forms for words in self.words))
        self.firsts = list(accumulate((len(words.forms) for words in self.words), initial=0))
        windows = [
            [first + index for index in window]
            for document, words, first in zip(documents, self.words, self.firsts, strict=False)
            for window in split_windows(document.text, words, pack_words=pack_words)
        ]
        self.windows = np.array(windows, np.int64).reshape(-1, 4)  # as the fields of `Window`

    def batches(self, batch_tokens: int, tokens: np.ndarray | None = None) -> Iterator[Batch]:
        """Windows of like length together, longest first. `tokens` is each word's length, by default 1."""
        bounds = self.windows[:, :2] if tokens is None else np.append(0, tokens.cumsum())[self.windows[:, :2]]
        lengths = bounds[:, 1] - bounds[:, 0]
        order = np.argsort(-lengths, kind="stable")
        while len(order):
            size = max(1, batch_tokens // lengths[order[0]])
            group, order = order[:size], order[size:]
            start, end, keep_start, keep_end = self.windows[group].T[:, :, None]
            words = start + np.arange((end - start).max())
            yield Batch(np.minimum(words, end - 1), words < end, (keep_start <= words) & (words < keep_end))

    def narrow_to_events(self) -> tuple[np.ndarray, np.ndarray]:
        """Drop the windows that hold no event. Returns each event's words in turn, and how many each has."""
        spans = [self.words_of(i, event) for i, document in enumerate(self.documents) for event in document.events]
        words = np.fromiter(chain.from_iterable(spans), np.int64)
        self.windows = self.windows[np.unique(self.windows[:, 3].searchsorted(words, "right"))]
        return words, np.fromiter(map(len, spans), np.int64)

    def words_of(self, index: int, event: Event) -> list[int]:
        """The passage's words that an event of its `index`th document overlaps."""
        first, words = self.firsts[index], self.words[index]
        found = [first + word for start, end in event.spans for word in words.covering(start, end)]
        if not found:
            raise EvtempError(f"{self.documents[index].place}: span {event.start}-{event.end} holds no word")
        return found

    def events_at(self, starts: np.ndarray, ends: np.ndarray, labels: Iterator[tuple]) -> list[list[Event]]:
        """Each document's events, from ascending word spans and their `Event` fields after the text."""
        first_characters = np.concatenate([words.starts for words in self.words])[starts].tolist()
        last_characters = np.concatenate([words.ends for words in self.words])[ends - 1].tolist()
        bounds = starts.searchsorted(self.firsts).tolist()
        return [
            [
                Event(start, end, document.text[start:end], *next(labels))
                for start, end in zip(first_characters[low:high], last_characters[low:high], strict=True)
            ]
            for document, low, high in zip(self.documents, bounds, bounds[1:], strict=False)
        ]
