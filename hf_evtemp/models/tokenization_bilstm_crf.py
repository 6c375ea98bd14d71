import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import BatchEncoding, PythonBackend

from .pieces import pad_rows
from .word_features import PAD, PAD_ID, UNKNOWN, WordFeatures, as_inputs
from .words import normalize_word, split_words


class BiLstmCrfTokenizer(PythonBackend):
    """Splits a text into words, and gives each its id, its casing and its characters.

    `words` is the vocabulary, from PAD and UNKNOWN on; `alphabet` has the characters that have ids.
    """

    vocab_files_names = {"words_file": "words.json"}  # noqa: RUF012
    model_input_names = ["input_ids", "casing_ids", "character_ids"]  # noqa: RUF012

    def __init__(
        self, *, words: Sequence[str] = (), words_file: str | None = None, alphabet: str = "", **kwargs: Any
    ) -> None:
        self._words: list[str] = json.loads(Path(words_file).read_bytes()) if words_file else list(words)
        if self._words[:2] != [PAD, UNKNOWN]:
            raise ValueError(f"the vocabulary (words.json) is missing, or does not start with {PAD} and {UNKNOWN}")
        self.features = WordFeatures(self._words, alphabet)
        super().__init__(alphabet=alphabet, **{"pad_token": PAD, "unk_token": UNKNOWN} | kwargs)

    def __call__(  # type: ignore[override]
        self,
        text: str | Sequence[str],
        *,
        return_tensors: str | None = None,
        return_offsets_mapping: bool = False,
        padding: bool = True,
    ) -> BatchEncoding:
        """Ids of [texts, words], characters of [texts, words, 24], and each word's offsets if asked. Always pads."""
        texts = [split_words(one) for one in ([text] if isinstance(text, str) else text)]
        arrays = as_inputs(pad_rows([self.features.encode(words.forms) for words in texts], PAD_ID))
        if return_offsets_mapping:
            arrays["offset_mapping"] = pad_rows([np.stack([words.starts, words.ends], 1) for words in texts], 0)
        data: dict[str, Any] = {name: array if return_tensors else array.tolist() for name, array in arrays.items()}
        return BatchEncoding(data, tensor_type=return_tensors)

    @property
    def vocab_size(self) -> int:
        return len(self._words)

    def get_vocab(self) -> dict[str, int]:
        return dict(self.features.ids)

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str]:
        path = Path(save_directory, "-".join(filter(None, [filename_prefix, self.vocab_files_names["words_file"]])))
        path.write_text(json.dumps(self._words, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")
        return (str(path),)

    def _tokenize(self, text: str, **kwargs: Any) -> list[str]:
        return list(map(normalize_word, split_words(text).forms))

    def _convert_token_to_id(self, token: str) -> int:
        return self.features.word_id(token)

    def _convert_id_to_token(self, index: int) -> str:
        return self._words[index]
