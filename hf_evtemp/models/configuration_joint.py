from dataclasses import field
from typing import Any

from .configuration_base import EvtempConfig


class JointConfig(EvtempConfig):
    """Extent, class, status and negation heads, on a Hugging Face encoder or on a small BiLSTM."""

    model_type = "evtemp-joint"

    encoder_config: dict[str, Any] | None = None  # None chooses the BiLSTM
    # The name, revision and options of the encoder, where the folder holds adapters in place of its weights
    adapted_encoder: dict[str, Any] | None = None
    pack_words: int = 64  # neighbouring sentences are read together up to this length
    dropout: float = 0.1
    loss_weights: dict[str, float] = field(default_factory=dict)  # by head; 1 where absent
    pad_token_id: int = 1

    # The BiLSTM
    vocab_size: int = 32_000
    pieces_per_word: int = 4
    embedding_size: int = 128
    hidden_size: int = 128  # in each direction
    num_hidden_layers: int = 2

    # The encoder's sentence markers
    bos_token_id: int | None = 0
    eos_token_id: int | None = 2
