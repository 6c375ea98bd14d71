"""The networks under the joint heads. Each turns [batch, words, pieces] ids into [batch, words, size]."""

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from .configuration_joint import JointConfig
from .reversal import reorder, reversal


class BiLstmBackbone(nn.Module):
    """A word is a weighted sum of its pieces' vectors; BiLSTM layers read the words."""

    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        self.output_size = 2 * config.hidden_size
        self.pad_id = config.pad_token_id
        self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size, padding_idx=self.pad_id)
        self.slot_weights = nn.Parameter(torch.empty(config.pieces_per_word, config.embedding_size))
        self.norm = nn.LayerNorm(config.embedding_size)
        self.dropout = nn.Dropout(config.dropout)
        sizes = [config.embedding_size] + [self.output_size] * (config.num_hidden_layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, config.hidden_size) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, config.hidden_size) for size in sizes)

    def forward(self, input_ids: Tensor) -> Tensor:
        ids = input_ids.transpose(0, 1)  # [words, batch, pieces]
        states = self.norm((self.embeddings(ids) * self.slot_weights).sum(2))  # [words, batch, size]
        # Reversing each row within its own length keeps padding last in both directions. Unlike packed
        # sequences, that stays on the fused CPU kernel.
        reverse = reversal(ids[:, :, 0] != self.pad_id)
        for layer, (ahead, behind) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            inputs = self.dropout(states)
            outputs = torch.cat([ahead(inputs)[0], reorder(behind(reorder(inputs, reverse))[0], reverse)], 2)
            states = outputs + states if layer else outputs
        return states.transpose(0, 1)


class EncoderBackbone(nn.Module):
    """A Hugging Face encoder reads the pieces; a word is the state at its first piece."""

    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        settings = AutoConfig.for_model(**(config.encoder_config or {}))
        # An adapted encoder is put in place when the model is built or loaded.
        self.encoder: nn.Module = nn.Identity() if config.adapted_encoder else AutoModel.from_config(settings)
        self.output_size: int = settings.hidden_size
        self.max_pieces: int = settings.max_position_embeddings - 4  # two markers; RoBERTa skips two more
        self.pieces_per_word = config.pieces_per_word
        self.pad_id, self.bos_id, self.eos_id = config.pad_token_id, config.bos_token_id, config.eos_token_id

    def forward(self, input_ids: Tensor) -> Tensor:
        present = input_ids != self.pad_id  # [batch, words, pieces]
        # Where a row is too long for the encoder, its words lose their later pieces; no word is lost.
        present = present & (present.long().sum(1).cumsum(1) <= self.max_pieces).unsqueeze(1)
        flat = present.flatten(1).long()
        positions = flat.cumsum(1)  # [batch, words * pieces]; 0 is the opening marker's
        lengths = positions[:, -1:]
        steps = torch.arange(lengths.max() + 2, device=input_ids.device)  # type: ignore[call-overload]
        sequence = torch.where(steps == lengths + 1, self.eos_id or 0, self.pad_id)  # [batch, steps]
        sequence = sequence.scatter(1, positions * flat, input_ids.flatten(1).long())
        sequence = torch.where(steps == 0, self.bos_id or 0, sequence)
        states = self.encoder(input_ids=sequence, attention_mask=(steps <= lengths + 1).long()).last_hidden_state
        return states.gather(1, positions[:, :: self.pieces_per_word, None].expand(-1, -1, self.output_size))
