from collections.abc import Sequence
from typing import Any

from transformers import TokenizersBackend

from .adapters import load_pieces
from .pieces import WordEncoder
from .tokenization_base import Row, WordTokenizerMixin


class JointTokenizer(WordTokenizerMixin, TokenizersBackend):  # type: ignore[misc]
    """Splits a text into words, and each word into a fixed number of piece ids: [texts, words, pieces].

    Takes `pieces_per_word` and `fold_case` (see `WordEncoder`) beside the usual arguments. A folder without
    tokenizer.json names the encoder that has the pieces, as `pieces_from`.
    """

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        if (source := kwargs.pop("pieces_from", None)) and not kwargs.get("tokenizer_file"):
            return kwargs | {"tokenizer_object": load_pieces(source["name"], source["revision"]).backend_tokenizer}
        return super().convert_to_native_format(trust_remote_code, **kwargs)

    def word_encoder(self) -> WordEncoder:
        tokens = {"pad_token": self.pad_token, "unk_token": self.unk_token}
        return WordEncoder(self.backend_tokenizer, self.init_kwargs | tokens)

    def encode_words(self, forms: Sequence[str]) -> Row:
        return {"input_ids": self.word_encoder().encode(forms)}
