"""A chain recipe's settings, and the untrained model and tokenizer that they describe."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from ..document import STATUSES
from ..models.chain_words import FEATURES, SHAPES, Context, feature_labels, word_shape
from ..models.configuration_chain import ChainConfig
from ..models.modeling_chain import ChainModel
from ..models.tokenization_chain import ChainTokenizer
from ..models.words import normalize_word
from .joint_setup import principal_components
from .vectors import VectorSettings, WordVectors, load_vectors

_PAD = "<pad>"
_MIN_COUNT = 5  # for a word without a pretrained vector to get one of its own; word2vec lacks "to" and "of"


@dataclass(frozen=True, kw_only=True)
class VocabularySettings:
    """A chain recipe's `[vocabulary]` table."""

    size: int | None = None  # the data's commonest words, then the vectors' own; by default all the data's
    dimensions: int | None = None  # reduces the vectors by PCA
    fold_case: bool = False

    def __post_init__(self) -> None:
        if any(value is not None and value < 1 for value in (self.size, self.dimensions)):
            raise ValueError("'size' and 'dimensions' must be above 0")


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """A chain recipe's `[model]` table. The defaults are the paper's best model; see `ChainConfig`."""

    context: Literal["chain", "window", "tree"] = "chain"
    window_size: int = 7
    max_depth: int | None = None
    extra_relations: list[str] = field(default_factory=list)
    word_features: list[str] = field(default_factory=list)
    encoder: Literal["lstm", "cnn", "tree-lstm"] = "lstm"
    hidden_size: int = 300
    layers: int = 1
    bidirectional: bool = False
    attention: bool = False
    filter_size: int = 5
    dropout: float = 0.5
    # Training only
    train_vectors: bool = False
    trained_words: int | None = None  # only this many of the commonest; a rare word's vector would learn its few uses
    unknown_rate: float = 0.0  # of words, replaced by their shape
    bare_rate: float = 0.0  # of mentions, shown without word features
    status_weights: dict[str, float | int] = field(default_factory=dict)  # in the loss; 1 where absent

    def __post_init__(self) -> None:
        if unknown := set(self.word_features) - set(FEATURES):
            raise ValueError(f"unknown word feature {min(unknown)!r}; expected {', '.join(FEATURES)}")
        if set(self.status_weights) - set(STATUSES) or any(w <= 0 for w in self.status_weights.values()):
            raise ValueError(f"'status_weights' must give weights above 0 to {', '.join(STATUSES)}")
        if min(self.hidden_size, self.layers, self.filter_size) < 1 or min(self.window_size, self.max_depth or 0) < 0:
            raise ValueError("the network's sizes must be above 0, and 'window_size' and 'max_depth' 0 or more")
        if not all(0 <= rate < 1 for rate in (self.dropout, self.unknown_rate, self.bare_rate)):
            raise ValueError("'dropout', 'unknown_rate' and 'bare_rate' must be from 0 to below 1")
        if self.trained_words is not None and not (self.train_vectors and self.trained_words >= 0):
            raise ValueError("'trained_words' must be 0 or more, and goes with 'train_vectors = true'")
        if self.encoder != "lstm" and (self.layers > 1 or self.bidirectional or self.attention):
            raise ValueError("'layers', 'bidirectional' and 'attention' are for the lstm encoder")
        if (self.encoder, self.context) == ("tree-lstm", "window"):
            raise ValueError("a window is no tree: give the tree-lstm the context 'tree' or 'chain'")


def make_vocabulary(
    counts: Mapping[str, int], settings: VocabularySettings, source: VectorSettings, data_dir: Path
) -> WordVectors:
    """Padding, the shapes that stand for unknown words, and then the words, from their `counts` in the data."""

    def spell(word: str) -> str:
        return normalize_word(word).lower() if settings.fold_case else normalize_word(word)

    spelled: Counter[str] = Counter()
    for word, count in counts.items():
        spelled[spell(word)] += count
    ranked = [word for word, _ in spelled.most_common()]
    found = dict(zip(*load_vectors(source, ranked, data_dir, common=2 * (settings.size or 0)), strict=True))
    candidates = [word for word in ranked if word in found or spelled[word] >= _MIN_COUNT]
    candidates += [word for word in found if word not in spelled and word == spell(word) and word.isalpha()]
    words = [word for word in candidates if word not in (_PAD, *SHAPES)][: settings.size]

    known = np.array([found[word] for word in words if word in found] or list(found.values()))
    if settings.dimensions:
        known = principal_components(torch.from_numpy(known), settings.dimensions).numpy()
    # Sources differ tenfold in scale. The paper's word2vec is near this one, which suits its learning rate.
    known = known * (0.25 / known.std())
    matrix = np.random.default_rng(0).normal(0, 0.25, (len(words), known.shape[1]))
    matrix[[word in found for word in words]] = known[: sum(word in found for word in words)]
    shapes = np.array([word_shape(word) for word in words])
    means = [matrix[shapes == shape].mean(0) if shape in shapes else matrix.mean(0) for shape in SHAPES]
    table = np.vstack([np.zeros_like(matrix[0]), *means, matrix])
    return WordVectors([_PAD, *SHAPES, *words], table.astype(np.float32))


def build_tokenizer(settings: ModelSettings, words: Sequence[str], contexts: Sequence[Context]) -> ChainTokenizer:
    labels = {label for context in contexts for row in feature_labels(context, settings.word_features) for label in row}
    return ChainTokenizer(
        tokenizer_object=Tokenizer(WordLevel({word: index for index, word in enumerate(words)}, SHAPES[0])),
        pad_token=_PAD,
        unk_token=SHAPES[0],
        word_features=settings.word_features,
        feature_labels=sorted(labels),
    )


def build_model(
    settings: ModelSettings, vectors: WordVectors, tokenizer: ChainTokenizer, facts: Mapping[str, Any]
) -> ChainModel:
    """`facts` are the config's languages and parser."""
    config = ChainConfig(
        vocab_size=len(vectors.words),
        embedding_size=vectors.matrix.shape[1],
        feature_count=len(tokenizer.init_kwargs["feature_labels"]),
        num_hidden_layers=settings.layers,
        **{name: value for name, value in asdict(settings).items() if name in ChainConfig.__dataclass_fields__},
        **facts,
    )
    model = ChainModel(config)
    with torch.no_grad():
        model.embeddings.weight.copy_(torch.from_numpy(vectors.matrix))
    model.embeddings.requires_grad_(settings.train_vectors)
    if settings.trained_words is not None:
        model.embeddings.register_forward_hook(partial(_freeze_from, len(SHAPES) + 1 + settings.trained_words))
    return model


def _freeze_from(first_id: int, _: torch.nn.Module, ids: tuple[torch.Tensor], vectors: torch.Tensor) -> torch.Tensor:
    return torch.where(ids[0].unsqueeze(-1) < first_id, vectors, vectors.detach())
