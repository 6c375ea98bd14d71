"""What every tokenizer shares. A position in their output is a word, which may have several ids."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from transformers import BatchEncoding

from .configuration_base import IGNORED
from .pushing import PrivatePushMixin
from .windows import MAX_WORDS
from .words import normalize_word, split_words

Row = dict[str, np.ndarray]  # the model's inputs for one text, each with an entry for each word

# Callers in transformers pass these to any tokenizer. Ours add no special tokens and read one text at a time.
_WITHOUT_EFFECT = {"add_special_tokens", "return_token_type_ids", "verbose"}
_PER_TEXT = {"label", "weights", "length"}


class Split(NamedTuple):
    forms: list[str]
    offsets: np.ndarray  # [words, 2]
    word_ids: list[int]  # of the caller's word that each is part of


class WordEncoding(BatchEncoding):
    """`word_ids` aligns the caller's labels with our words, as it does with a usual tokenizer's pieces."""

    _word_ids: Sequence[Sequence[int | None]] = ()
    _tokens: Sequence[Sequence[str]] = ()

    def tokens(self, batch_index: int = 0) -> list[str]:
        """The word at each position, as the text has it."""
        return list(self._tokens[batch_index])

    def word_ids(self, batch_index: int = 0) -> list[int | None]:
        return list(self._word_ids[batch_index])


class WordTokenizerMixin(PrivatePushMixin):
    """Goes before the transformers backend among a tokenizer's bases."""

    _auto_class = "AutoTokenizer"  # saving then copies the code, for those who lack this package
    labels_words = True  # and not whole texts
    pad_token: Any
    pad_token_id: Any
    model_max_length: int
    padding_side: str
    truncation_side: str

    def encode_words(self, forms: Sequence[str]) -> Row:
        raise NotImplementedError

    def split(self, text: str | Sequence[str]) -> Split:
        """A text's words. The caller's own words are split further, to read as the same text would."""
        if isinstance(text, str):
            words = split_words(text)
            return Split(words.forms, np.stack([words.starts, words.ends], 1), list(range(len(words.forms))))
        forms, offsets, _ = self.split(" ".join(text))
        starts = np.cumsum([0, *(len(word) + 1 for word in text)])
        owners = starts.searchsorted(offsets[:, 0], "right") - 1
        return Split(forms, offsets - starts[owners, None], owners.tolist())

    def tokenize(self, text: str, **_: Any) -> list[str]:
        return list(map(normalize_word, self.split(text).forms))

    def encode(self, text: Any, **options: Any) -> Any:
        return self(text, **options)["input_ids"]

    def __call__(
        self,
        text: Any,
        *,
        is_split_into_words: bool = False,
        padding: bool | str | None = None,
        truncation: bool | str | None = None,
        max_length: int | None = None,
        return_tensors: str | None = None,
        return_offsets_mapping: bool = False,
        return_special_tokens_mask: bool = False,
        return_length: bool = False,
        **options: Any,
    ) -> WordEncoding:
        """As any tokenizer's, with lengths in words. Tensors are padded unless `padding=False`."""
        items = [text] if isinstance(text, str) or text is None else list(text)
        single = isinstance(text, str) or text is None
        if is_split_into_words and not single and all(isinstance(word, str) for word in items):
            items, single = [items], True
        if not all(is_split_into_words or item is None or isinstance(item, str) for item in items):
            raise ValueError("expected a text or a list of texts; for lists of words, give is_split_into_words=True")
        truncates = truncation not in (None, False, "do_not_truncate") or (
            truncation is None and max_length is not None and not padding
        )
        limit = max_length or self._default_length
        kept = (
            slice(None) if not truncates else slice(limit) if self.truncation_side == "right" else slice(-limit, None)
        )
        splits = [Split._make(part[kept] for part in self.split("" if item is None else item)) for item in items]
        together = self.encode_words([form for split in splits for form in split.forms])
        bounds = pairwise(accumulate((len(split.forms) for split in splits), initial=0))
        rows = [{name: ids[start:end] for name, ids in together.items()} for start, end in bounds]
        for row, split in zip(rows, splits, strict=True):
            extras = {
                "offset_mapping": (return_offsets_mapping, split.offsets),
                "special_tokens_mask": (return_special_tokens_mask, np.zeros(len(split.forms), np.int64)),
                "length": (return_length, np.array(len(split.forms))),
            }
            row.update({name: values for name, (wanted, values) in extras.items() if wanted})
        padding = return_tensors is not None if padding is None else padding
        options = {name: value for name, value in options.items() if name not in _WITHOUT_EFFECT}
        batch = self.pad(
            rows, padding=padding, max_length=max_length, return_tensors=return_tensors or False, **options
        )
        padded = [(s, len(ids) - len(s.forms)) for s, ids in zip(splits, batch["input_ids"], strict=True)]
        encoding = WordEncoding({name: v[0] if single and not return_tensors else v for name, v in batch.items()})
        encoding._word_ids = [[*split.word_ids, *[None] * pads] for split, pads in padded]
        encoding._tokens = [[*split.forms, *[self.pad_token] * pads] for split, pads in padded]
        return encoding

    def pad(
        self,
        encoded_inputs: Sequence[Mapping[str, Any]] | Mapping[str, Any],
        padding: bool | str = True,
        max_length: int | None = None,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_attention_mask: bool | None = None,
        return_tensors: Any = None,
        verbose: bool = True,
    ) -> BatchEncoding:
        """Pads a batch, with its labels. That is all that transformers' data collators need."""
        if (padding_side or self.padding_side) != "right":
            raise ValueError("these models read rows that are padded on the right")
        if not isinstance(encoded_inputs, Mapping):
            names = encoded_inputs[0] if encoded_inputs else ["input_ids"]
            encoded_inputs = {name: [row[name] for row in encoded_inputs] for name in names}
        columns = {name: list(map(np.asarray, rows)) for name, rows in encoded_inputs.items()}
        lengths = list(map(len, columns["input_ids"]))
        if return_attention_mask is not False:
            columns.setdefault("attention_mask", [np.ones(length, np.int64) for length in lengths])
        if not lengths or padding in (False, "do_not_pad"):
            batch: dict[str, Any] = {name: list(map(_widened, rows)) for name, rows in columns.items()}
        else:
            size = max(*lengths, (max_length or self._default_length) if padding == "max_length" else 0)
            size += -size % (pad_to_multiple_of or 1)
            batch = {name: self._pad_column(name, rows, lengths, size) for name, rows in columns.items()}
        if not return_tensors:
            return BatchEncoding({name: [row.tolist() for row in rows] for name, rows in batch.items()})
        return BatchEncoding(batch, tensor_type=return_tensors)

    @property
    def _default_length(self) -> int:
        """What `truncation=True` and `padding="max_length"` mean by default: the tagger's longest window."""
        return min(self.model_max_length, MAX_WORDS)

    def _pad_column(self, name: str, rows: list[np.ndarray], lengths: list[int], size: int) -> np.ndarray:
        model = max(rows, key=np.size)  # an empty list has lost its shape
        dtype = _widened(model).dtype
        if name in _PER_TEXT or (name == "labels" and not self.labels_words):
            return np.array(rows, dtype)
        if [len(row) if row.ndim else None for row in rows] != lengths:
            raise ValueError(f"{name!r} needs an entry for each position of input_ids; `word_ids()` aligns them")
        fills = {"input_ids": self.pad_token_id, "special_tokens_mask": 1, "labels": IGNORED if model.ndim == 1 else 0}
        padded = np.full((len(rows), size, *model.shape[1:]), fills.get(name, 0), dtype)
        for index in np.flatnonzero(lengths):
            padded[index, : lengths[index]] = rows[index]
        return padded


def _widened(values: np.ndarray) -> np.ndarray:
    """In the types that torch expects of ids and of weights."""
    return values.astype(np.float32 if values.dtype.kind == "f" and values.size else np.int64)
