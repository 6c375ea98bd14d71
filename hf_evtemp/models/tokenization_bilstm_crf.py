import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transformers import PythonBackend

from .tokenization_base import Row, WordTokenizerMixin
from .word_features import PAD, UNKNOWN, WordFeatures, as_inputs


class BiLstmCrfTokenizer(WordTokenizerMixin, PythonBackend):  # type: ignore[misc]
    """Splits a text into words, and gives each its id, its casing and its 24 characters.

    `words` is the vocabulary, from PAD and UNKNOWN on; `alphabet` has the characters that have ids.
    """

    vocab_files_names = {"words_file": "words.json"}  # noqa: RUF012
    model_input_names = ["input_ids", "casing_ids", "character_ids", "attention_mask"]  # noqa: RUF012

    def __init__(
        self, *, words: Sequence[str] = (), words_file: str | None = None, alphabet: str = "", **kwargs: Any
    ) -> None:
        self._words: list[str] = json.loads(Path(words_file).read_bytes()) if words_file else list(words)
        if self._words[:2] != [PAD, UNKNOWN]:
            raise ValueError(f"the vocabulary (words.json) is missing, or does not start with {PAD} and {UNKNOWN}")
        self.features = WordFeatures(self._words, alphabet)
        super().__init__(alphabet=alphabet, **{"pad_token": PAD, "unk_token": UNKNOWN} | kwargs)

    def encode_words(self, forms: Sequence[str]) -> Row:
        return as_inputs(self.features.encode(forms))

    @property
    def vocab_size(self) -> int:
        return len(self._words)

    def get_vocab(self) -> dict[str, int]:
        return dict(self.features.ids)

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str]:
        path = Path(save_directory, "-".join(filter(None, [filename_prefix, self.vocab_files_names["words_file"]])))
        path.write_text(json.dumps(self._words, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")
        return (str(path),)

    def _convert_token_to_id(self, token: str) -> int:
        return self.features.word_id(token)

    def _convert_id_to_token(self, index: int) -> str:
        return self._words[index]
