from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import initialization
from transformers.utils import ModelOutput, can_return_tuple

from .chain_encoders import CnnEncoder, LstmEncoder, drop_dimensions
from .configuration_chain import ChainConfig
from .modeling_base import EvtempModel
from .tree_lstm import TreeLstmEncoder

_ENCODERS: dict[str, Any] = {"lstm": LstmEncoder, "cnn": CnnEncoder, "tree-lstm": TreeLstmEncoder}


@dataclass
class ChainOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None  # [batch, statuses]
    probabilities: Tensor | None = None


class ChainModel(EvtempModel):
    """An event's status, from its dependency chain, its word window or its sentence's tree.

    Dai, Yao and Huang, "Using Context Events in Neural Network Models for Event Temporal Status
    Identification", IJCNLP 2017.
    """

    config_class = ChainConfig
    base_model_prefix = "chain"
    task_class = "AutoModelForSequenceClassification"

    def __init__(self, config: ChainConfig) -> None:
        super().__init__(config)
        if config.encoder not in _ENCODERS:
            raise ValueError(f"unknown encoder {config.encoder!r}; expected one of {', '.join(_ENCODERS)}")
        self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size, padding_idx=config.pad_token_id)
        if config.feature_count:
            self.features = nn.EmbeddingBag(config.feature_count + 1, config.embedding_size, mode="sum", padding_idx=0)
        self.encoder = _ENCODERS[config.encoder](config)
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(self.encoder.output_size, len(config.statuses))
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):  # transformers' own scale suits deep residual networks, not these
            initialization.xavier_uniform_(module.weight)
            if module.bias is not None:
                initialization.zeros_(module.bias)
        elif isinstance(module, nn.EmbeddingBag):
            initialization.normal_(module.weight, std=0.1)
        else:
            super()._init_weights(module)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embeddings

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        feature_ids: Tensor | None = None,
        head_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
    ) -> ChainOutput:
        """Inputs are [batch, words], padded on the right, and `feature_ids` [batch, words, features].

        Features may be left out. The tree-LSTM needs `head_ids`. `labels` are [batch] indices into the
        config's statuses, or [batch, statuses] weights such as a teacher's probabilities.
        """
        vectors = self.embeddings(input_ids) if inputs_embeds is None else inputs_embeds
        if attention_mask is not None:
            mask = attention_mask.bool()
        elif input_ids is not None:
            mask = input_ids != self.config.pad_token_id
        else:
            mask = vectors.new_ones(vectors.shape[:2], dtype=torch.bool)
        if not mask.any(1).all():
            raise ValueError("every row needs at least one word")
        if feature_ids is not None and self.config.feature_count:
            vectors = vectors + self.features(feature_ids.flatten(0, 1)).view_as(vectors)
        vectors = drop_dimensions(vectors, self.config.dropout, training=self.training)
        if not isinstance(self.encoder, TreeLstmEncoder):
            summary = self.encoder(vectors, mask)
        elif head_ids is not None:
            summary = self.encoder(vectors, mask, head_ids)
        else:
            raise ValueError("the tree-LSTM needs head_ids, which the tokenizer's `encode_contexts` gives")
        logits = self.classifier(self.dropout(summary)).float()
        loss = None if labels is None else nn.functional.cross_entropy(logits, labels)
        return ChainOutput(loss=loss, logits=logits, probabilities=logits.softmax(1))
