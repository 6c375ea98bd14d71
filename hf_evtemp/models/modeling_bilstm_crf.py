from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers import initialization
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_base import IGNORED
from .configuration_bilstm_crf import BiLstmCrfConfig
from .crf import BioCrf
from .modeling_base import EvtempModel
from .reversal import reversal
from .targets import label_weights
from .variational_lstm import VariationalBiLstm
from .word_features import CASINGS, PAD_ID


@dataclass
class BiLstmCrfOutput(ModelOutput):
    """Tags are in the order of `config.tag_names`. A training step computes only the loss and logits."""

    loss: Tensor | None = None
    logits: Tensor | None = None  # [batch, words, tags]: the CRF's emission scores
    probabilities: Tensor | None = None  # [batch, words, tags]: its marginals
    tags: Tensor | None = None  # [batch, words]: its best path


class CharacterCnn(nn.Module):
    """A convolution over a word's characters, then each filter's maximum (Ma and Hovy 2016)."""

    def __init__(self, config: BiLstmCrfConfig) -> None:
        super().__init__()
        self.width = config.character_width
        self.embeddings = nn.Embedding(config.alphabet_size, config.character_size)  # padding marks a word's edges
        self.filters = nn.Linear(self.width * config.character_size, config.character_filters)

    def forward(self, character_ids: Tensor) -> Tensor:
        """[words, characters] to [words, filters]. Most positions are padding, and are not computed."""
        word, position = (character_ids != PAD_ID).nonzero(as_tuple=True)
        padded = nn.functional.pad(character_ids, ((self.width - 1) // 2, self.width // 2), value=PAD_ID)
        windows = padded.unfold(1, self.width, 1)[word, position]  # [characters in all, width]
        # In mixed precision a CPU compiles a kernel for each new size, and this size is new in every batch.
        with torch.autocast(windows.device.type, enabled=False):
            responses = self.filters(self.embeddings(windows).flatten(1))
        pooled = responses.new_zeros((len(character_ids), responses.size(1)))
        return pooled.scatter_reduce(0, word.unsqueeze(1).expand_as(responses), responses, "amax", include_self=False)


class BiLstmCrfModel(EvtempModel):
    """Detects and classifies events in one step.

    Caselli (2018), "Italian Event Detection Goes Deep Learning", on the network of Reimers and Gurevych (2017).
    """

    config_class = BiLstmCrfConfig
    base_model_prefix = "bilstm_crf"
    task_class = "AutoModelForTokenClassification"

    def __init__(self, config: BiLstmCrfConfig) -> None:
        super().__init__(config)
        self.vectors = nn.Embedding(config.vocab_size, config.embedding_size, padding_idx=PAD_ID)
        self.vectors.requires_grad_(not config.freeze_vectors)
        self.characters = CharacterCnn(config)
        first = config.embedding_size + len(CASINGS) + config.character_filters
        self.layers = nn.ModuleList(
            VariationalBiLstm(
                size, config.hidden_size, dropout=config.dropout, recurrent_dropout=config.recurrent_dropout
            )
            for size in [first] + [2 * config.hidden_size] * (config.num_hidden_layers - 1)
        )
        self.crf = BioCrf(config.tag_classes)
        self.emissions = nn.Linear(2 * config.hidden_size, self.crf.tags)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """As in Keras, in which the paper's network is written."""
        if isinstance(module, nn.Embedding):
            bound = (3 / module.embedding_dim) ** 0.5
            initialization.uniform_(module.weight, -bound, bound)
        elif isinstance(module, nn.Linear):
            initialization.xavier_uniform_(module.weight)
            initialization.zeros_(module.bias)
        elif isinstance(module, nn.LSTM):
            to_gates, recurrent, bias, second_bias = module.parameters()
            initialization.xavier_uniform_(to_gates)
            initialization.orthogonal_(recurrent)
            initialization.copy_(bias, (torch.arange(len(bias)) // module.hidden_size == 1).float())  # forget gate
            initialization.zeros_(second_bias)
        elif isinstance(module, BioCrf):
            for scores in module.parameters():
                initialization.zeros_(scores)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        casing_ids: Tensor,
        character_ids: Tensor,
        labels: Tensor | None = None,
        weights: Tensor | None = None,
        attention_mask: Tensor | None = None,
        extra_targets: Tensor | None = None,
    ) -> BiLstmCrfOutput:
        """The ids are as the tokenizer gives them.

        `labels` are [batch, words] tag ids, with -100 for a word of which nothing is known. Or they are [batch,
        words, tags], true for each tag that a word may have, such as the B- tags of all classes for an event of
        unknown class. Beside ids, `extra_targets` give such rows for the words that have -100. `weights` are [batch].
        """
        if attention_mask is not None:
            input_ids = input_ids.masked_fill(attention_mask == 0, PAD_ID)
        if not input_ids.size(1):  # only empty texts
            empty = self.emissions.weight.new_zeros((len(input_ids), 0, self.crf.tags))
            return BiLstmCrfOutput(logits=empty, probabilities=empty, tags=input_ids)
        mask = input_ids.T != PAD_ID  # [words, batch]
        vectors = self.vectors(input_ids.T)
        features = [
            vectors.detach() if self.config.freeze_vectors else vectors,  # loading forgets requires_grad
            nn.functional.one_hot(casing_ids.T, len(CASINGS)),
            self.characters(character_ids.transpose(0, 1).flatten(0, 1)).unflatten(0, mask.shape),
        ]
        states, reverse = torch.cat(features, 2), reversal(mask)
        for layer in self.layers:
            states = layer(states, reverse)
        with torch.autocast(states.device.type, enabled=False):
            emissions = self.emissions(states.to(vectors.dtype)).float()  # [words, batch, tags]
            loss = probabilities = tags = None
            if labels is not None:
                losses = self.crf.loss(emissions, mask, self._allowed_tags(labels, extra_targets).transpose(0, 1))
                loss = (losses if weights is None else losses * weights).mean()
            if labels is None or not self.training:
                probabilities = self.crf.marginals(emissions, mask).transpose(0, 1)
                tags = self.crf.viterbi(emissions, mask).T
        return BiLstmCrfOutput(loss=loss, logits=emissions.transpose(0, 1), probabilities=probabilities, tags=tags)

    def _allowed_tags(self, labels: Tensor, extra_targets: Tensor | None = None) -> Tensor:
        """[batch, words, tags]. As in scoring, an I- tag that continues nothing begins an event."""
        if labels.dim() == 2:
            classes, before = self.crf.classes, nn.functional.pad(labels[:, :-1], (1, 0))
            stray = (labels > classes) & (before != labels) & (before != labels - classes) & (before != IGNORED)
            labels = labels - (stray & (labels < self.crf.tags)) * classes
        allowed = label_weights(labels, extra_targets, self.crf.tags).bool()
        return allowed | ~allowed.any(2, keepdim=True)
