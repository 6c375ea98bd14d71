from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from transformers import BatchEncoding, TokenizersBackend

from .chain_words import Context, feature_labels, word_shape
from .pieces import pad_rows
from .words import normalize_word

Row = dict[str, np.ndarray]  # the model's inputs for one mention


class ChainTokenizer(TokenizersBackend):
    """One id for each word of a chain: `tokenizer("will launch describing their protest")`.

    Takes `word_features` and their `feature_labels` (see `chain_words`) beside the usual arguments.
    """

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012

    def __call__(self, text: Any, *, is_split_into_words: bool = False, **options: Any) -> BatchEncoding:  # type: ignore[override]
        """A chain or a batch of them, each as a list of words or with spaces between its words."""
        single = isinstance(text, str) or (is_split_into_words and all(isinstance(word, str) for word in text))
        chains = [chain.split() if isinstance(chain, str) else chain for chain in ([text] if single else text)]
        entries = [[self.entry(word) for word in chain] for chain in chains]
        return super().__call__(entries[0] if single else entries, is_split_into_words=True, **options)

    def entry(self, word: str) -> str:
        """The vocabulary's entry for a word: itself, its lower case, or else its shape."""
        word = normalize_word(word)
        for spelling in (word, word.lower()):
            if self._ids.get(spelling):  # id 0 is padding, which no word may pass for
                return spelling
        return word_shape(word)

    def encode_contexts(self, contexts: Sequence[Context], *, return_tensors: str | None = None) -> BatchEncoding:
        """A padded batch, with the features and heads that only a parse can give."""
        arrays = pad_batch([self.encode_context(context) for context in contexts])
        return BatchEncoding({name: array.tolist() for name, array in arrays.items()}, tensor_type=return_tensors)

    def encode_context(self, context: Context) -> Row:
        row = {"input_ids": [self._ids[self.entry(word)] for word in context.words], "head_ids": context.heads}
        arrays = {name: np.array(values, np.int32) for name, values in row.items()}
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
