from dataclasses import field

from .configuration_base import EvtempConfig


class BiLstmCrfConfig(EvtempConfig):
    """The defaults are those of Caselli (2018) and of the network that it adapts."""

    model_type = "evtemp-bilstm-crf"

    outputs: list[str] = field(default_factory=lambda: ["extent", "class"])
    vocab_size: int = 2
    embedding_size: int = 300
    freeze_vectors: bool = True
    alphabet_size: int = 2
    character_size: int = 30
    character_filters: int = 30
    character_width: int = 3
    hidden_size: int = 100  # in each direction
    num_hidden_layers: int = 2
    dropout: float = 0.5
    recurrent_dropout: float = 0.5
    decoding: str = "viterbi"  # or "marginals": a word is in an event when that is likelier than not
    pad_token_id: int = 0

    @property
    def tag_classes(self) -> int:
        """A model that learnt no classes has the three tags O, B and I."""
        return len(self.event_classes) if "class" in self.outputs else 1

    @property
    def tag_names(self) -> list[str]:
        classes = self.event_classes if "class" in self.outputs else ["EVENT"]
        return ["O", *(f"{prefix}-{name}" for prefix in "BI" for name in classes)]

    @property
    def logit_names(self) -> list[str]:
        return self.tag_names
