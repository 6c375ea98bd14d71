import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from transformers import BatchEncoding, TokenizersBackend

from .chain_words import Context, feature_labels, word_shape
from .pieces import pad_rows
from .tokenization_base import Row, Split, WordTokenizerMixin
from .words import normalize_word


class ChainTokenizer(WordTokenizerMixin, TokenizersBackend):  # type: ignore[misc]
    """One id for each word of a chain: `tokenizer("will launch describing their protest")`.

    Takes `word_features` and their `feature_labels` (see `chain_words`) beside the usual arguments.
    """

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012
    labels_words = False

    def split(self, text: str | Sequence[str]) -> Split:
        """A chain is a list of words, or has spaces between them."""
        if isinstance(text, str):
            forms, spans = text.split(), [match.span() for match in re.finditer(r"\S+", text)]
        else:
            forms, spans = list(text), [(0, len(word)) for word in text]
        return Split(forms, np.array(spans, np.int64).reshape(-1, 2), list(range(len(forms))))

    def tokenize(self, text: str, **_: Any) -> list[str]:  # type: ignore[override]
        return list(map(self.entry, text.split()))

    def encode_words(self, forms: Sequence[str]) -> Row:
        return {"input_ids": np.array([self._ids[self.entry(form)] for form in forms], np.int32)}

    def entry(self, word: str) -> str:
        """The vocabulary's entry for a word: itself, its lower case, or else its shape."""
        word = normalize_word(word)
        for spelling in (word, word.lower()):
            if self._ids.get(spelling):  # id 0 is padding, which no word may pass for
                return spelling
        return word_shape(word)

    def encode_contexts(self, contexts: Sequence[Context], *, return_tensors: str | None = None) -> BatchEncoding:
        """A padded batch, with the features and heads that only a parse can give."""
        return self.pad([self.encode_context(context) for context in contexts], return_tensors=return_tensors)

    def encode_context(self, context: Context) -> Row:
        arrays = self.encode_words(context.words) | {"head_ids": np.array(context.heads, np.int32)}
        if labels := feature_labels(context, self.init_kwargs.get("word_features", ())):
            ids = [[self._feature_ids.get(label, 0) for label in of_feature] for of_feature in labels]
            arrays["feature_ids"] = np.array(ids, np.int32).T
        return arrays

    @cached_property
    def _ids(self) -> dict[str, int]:
        return self.get_vocab()

    @cached_property
    def _feature_ids(self) -> dict[str, int]:
        return {label: index for index, label in enumerate(self.init_kwargs["feature_labels"], 1)}


def pad_batch(rows: Sequence[Row]) -> Row:
    """Id 0 is padding, for words and for features."""
    return {name: pad_rows([row[name] for row in rows], 0).astype(np.int64) for name in rows[0]}
