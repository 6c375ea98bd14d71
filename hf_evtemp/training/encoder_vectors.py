"""Static word vectors from a Hugging Face encoder: the mean of its input vectors for a word's pieces."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from ..errors import EvtempError


def encode_words(words: Sequence[str], encoder: str, *, revision: str | None) -> np.ndarray:
    """[words, the width of the encoder's input vectors]"""
    try:
        source: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        tokenizer = AutoTokenizer.from_pretrained(encoder, add_prefix_space=True, **source)
        table = AutoModel.from_pretrained(encoder, dtype=torch.float32, **source).get_input_embeddings().weight
    except (OSError, ValueError) as error:
        raise EvtempError(f"cannot load the encoder {encoder!r}: {str(error).splitlines()[0]}") from None
    pieces = tokenizer(list(words), add_special_tokens=False).input_ids
    ids, firsts = list(chain.from_iterable(pieces)), list(accumulate(map(len, pieces[:-1]), initial=0))
    return torch.nn.functional.embedding_bag(torch.tensor(ids), table.detach(), torch.tensor(firsts)).numpy()
