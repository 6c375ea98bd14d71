from dataclasses import field

from .configuration_base import EvtempConfig


class ChainConfig(EvtempConfig):
    """A classifier of one mention's status. The defaults are the best model of Dai et al. (2017)."""

    model_type = "evtemp-chain"

    outputs: list[str] = field(default_factory=lambda: ["status"])

    # What it reads
    parser: str | None = "compact"  # for a model folder that holds no parser/ of its own
    parser_scheme: str = "ud"  # or "spacy"
    context: str = "chain"  # or "window" or "tree"
    window_size: int = 7  # words on each side
    max_depth: int | None = None  # of the target's dependents in a chain
    extra_relations: list[str] = field(default_factory=list)  # join a chain as aux and cop do

    # The network
    encoder: str = "lstm"  # or "cnn" or "tree-lstm"
    vocab_size: int = 2
    feature_count: int = 0  # labels of word features, such as "role=target"; 0 reads the words alone
    embedding_size: int = 300
    hidden_size: int = 300  # the CNN's filters; in each direction of an LSTM
    num_hidden_layers: int = 1
    bidirectional: bool = False
    attention: bool = False
    filter_size: int = 5
    dropout: float = 0.5
    pad_token_id: int = 0

    @property
    def logit_names(self) -> list[str]:
        return self.statuses
