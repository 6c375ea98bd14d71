from collections.abc import Sequence
from typing import Any

import numpy as np
from transformers import BatchEncoding, TokenizersBackend

from .adapters import load_pieces
from .pieces import WordEncoder, pad_rows
from .words import split_words


class JointTokenizer(TokenizersBackend):
    """Splits a text into words, and each word into a fixed number of piece ids.

    Takes `pieces_per_word` and `fold_case` (see `WordEncoder`) beside the usual arguments. A folder without
    tokenizer.json names the encoder that has the pieces, as `pieces_from`.
    """

    model_input_names = ["input_ids"]  # noqa: RUF012

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        if (source := kwargs.pop("pieces_from", None)) and not kwargs.get("tokenizer_file"):
            return kwargs | {"tokenizer_object": load_pieces(source["name"], source["revision"]).backend_tokenizer}
        return super().convert_to_native_format(trust_remote_code, **kwargs)

    def word_encoder(self) -> WordEncoder:
        tokens = {"pad_token": self.pad_token, "unk_token": self.unk_token}
        return WordEncoder(self.backend_tokenizer, self.init_kwargs | tokens)

    def __call__(  # type: ignore[override]
        self,
        text: str | Sequence[str],
        *,
        return_tensors: str | None = None,
        return_offsets_mapping: bool = False,
        padding: bool = True,
    ) -> BatchEncoding:
        """`input_ids` of [texts, words, pieces], and each word's offsets if asked. Always pads."""
        encoder = self.word_encoder()
        texts = [split_words(one) for one in ([text] if isinstance(text, str) else text)]
        arrays = {"input_ids": pad_rows([encoder.encode(words.forms) for words in texts], encoder.pad_id)}
        if return_offsets_mapping:
            arrays["offset_mapping"] = pad_rows([np.stack([words.starts, words.ends], 1) for words in texts], 0)
        data: dict[str, Any] = {name: array.tolist() for name, array in arrays.items()}
        return BatchEncoding(data, tensor_type=return_tensors)
