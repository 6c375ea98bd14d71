"""Make an untrained joint model and its tokenizer from a pretrained encoder."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import torch
from tokenizers import Tokenizer, pre_tokenizers
from tokenizers.models import Unigram
from torch import nn

from ..errors import EvtempError
from ..models.adapters import load_encoder, load_pieces, peft
from ..models.configuration_joint import JointConfig
from ..models.modeling_joint import JointModel
from ..models.pieces import CASE_TOKENS
from ..models.tokenization_joint import JointTokenizer
from ..models.words import normalize_word

_ENCODER_PIECES_PER_WORD = 8
_ADAPTER_ALPHA = 40  # the same at every rank, so that one learning rate suits them all
_PAD, _UNKNOWN = "<pad>", "<unk>"


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """A joint recipe's `[model]` table."""

    encoder: str = ""  # a Hub id or folder: the network itself, or the source of the BiLSTM's pieces and vectors
    revision: str | None = None
    backbone: Literal["encoder", "bilstm"] = "encoder"
    pack_words: int = 64
    dropout: float = 0.1
    loss_weights: dict[str, float | int] = field(default_factory=dict)
    # The encoder backbone
    frozen_layers: int = 0  # from the bottom; the embeddings are always frozen
    adapter_rank: int = 0  # above 0, the encoder is frozen and low-rank adapters on its other layers learn
    tame_capitals: bool = False  # see `WordEncoder`
    encoder_options: dict[str, Any] = field(default_factory=dict)
    # The BiLSTM backbone
    vocab_size: int = 32_000
    embedding_size: int = 128
    hidden_size: int = 128
    layers: int = 2
    unknown_rate: float = 0.0
    recase_rate: float = 0.0

    def __post_init__(self) -> None:
        if self.backbone == "encoder" and (self.unknown_rate or self.recase_rate):
            raise ValueError("'unknown_rate' and 'recase_rate' are for the bilstm backbone")
        if self.backbone == "bilstm" and (self.adapter_rank or self.tame_capitals):
            raise ValueError("'adapter_rank' and 'tame_capitals' are for the encoder backbone")
        if self.adapter_rank < 0:
            raise ValueError("'adapter_rank' cannot be negative")


def build(settings: ModelSettings, forms: Iterable[str], facts: Mapping[str, Any]) -> tuple[JointModel, JointTokenizer]:
    """`forms` are the training words, and `facts` the config's languages and outputs."""
    try:
        pieces = load_pieces(settings.encoder, settings.revision)
        encoder = load_encoder(settings.encoder, settings.revision, **settings.encoder_options)
    except (OSError, ValueError) as error:
        raise EvtempError(f"cannot load the encoder {settings.encoder!r}: {str(error).splitlines()[0]}") from None
    common = {"pack_words": settings.pack_words, "dropout": settings.dropout, "loss_weights": settings.loss_weights}
    if settings.backbone == "encoder":
        return _on_encoder(encoder, pieces, settings, common | dict(facts))
    return _on_bilstm(encoder, pieces.backend_tokenizer, forms, settings, common | dict(facts))


def _on_encoder(
    encoder: Any, pieces: Any, settings: ModelSettings, common: Mapping[str, Any]
) -> tuple[JointModel, JointTokenizer]:
    source = {"name": settings.encoder, "revision": settings.revision, "options": settings.encoder_options}
    tokenizer = JointTokenizer(
        tokenizer_object=pieces.backend_tokenizer,
        pad_token=pieces.pad_token,
        unk_token=pieces.unk_token,
        pieces_per_word=_ENCODER_PIECES_PER_WORD,
        fold_case=False,
        tame_capitals=settings.tame_capitals,
    )
    config = JointConfig(
        encoder_config={name: value for name, value in encoder.config.to_dict().items() if name != "_name_or_path"},
        adapted_encoder=source if settings.adapter_rank else None,
        vocab_size=len(pieces),
        pieces_per_word=_ENCODER_PIECES_PER_WORD,
        pad_token_id=pieces.pad_token_id,
        bos_token_id=pieces.cls_token_id,
        eos_token_id=pieces.sep_token_id,
        **common,
    )
    model = JointModel(config)
    freeze_bottom(encoder, settings.frozen_layers)
    if settings.adapter_rank:
        linear = [name for name, part in encoder.named_modules() if isinstance(part, nn.Linear)]
        targets = [name for name in linear if (_layer_of(name) or 0) >= settings.frozen_layers and "pooler" not in name]
        lora = peft().LoraConfig(r=settings.adapter_rank, lora_alpha=_ADAPTER_ALPHA, target_modules=targets)
        encoder = peft().get_peft_model(encoder, lora)
    model.backbone.encoder = encoder
    return model, tokenizer


def freeze_bottom(encoder: Any, layers: int) -> None:
    """Freeze the embeddings, and the lowest `layers`."""
    encoder.get_input_embeddings().requires_grad_(False)
    for name, parameter in encoder.named_parameters():
        if name.startswith("embeddings.") or ((layer := _layer_of(name)) is not None and layer < layers):
            parameter.requires_grad_(False)


def _layer_of(name: str) -> int | None:
    return next((int(part) for part in name.split(".") if part.isdigit()), None)


def _on_bilstm(
    encoder: Any,
    pieces: Tokenizer,
    forms: Iterable[str],
    settings: ModelSettings,
    common: Mapping[str, Any],
) -> tuple[JointModel, JointTokenizer]:
    description = json.loads(pieces.to_str())["model"]
    if description["type"] != "Unigram":
        raise EvtempError(f"the bilstm backbone needs a Unigram tokenizer, as XLM-R has, not {description['type']}")
    special = [_UNKNOWN, _PAD, *CASE_TOKENS]
    kept = _choose_pieces(pieces, description, forms, settings.vocab_size - len(special))
    backend = Tokenizer(Unigram([(t, 0.0) for t in special] + [tuple(description["vocab"][i]) for i in kept], 0))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    config = JointConfig(
        vocab_size=backend.get_vocab_size(),
        embedding_size=settings.embedding_size,
        hidden_size=settings.hidden_size,
        num_hidden_layers=settings.layers,
        pad_token_id=special.index(_PAD),
        bos_token_id=None,
        eos_token_id=None,
        **common,
    )
    tokenizer = JointTokenizer(
        tokenizer_object=backend,
        pad_token=_PAD,
        unk_token=_UNKNOWN,
        pieces_per_word=config.pieces_per_word,
        fold_case=True,
    )
    model = JointModel(config)
    vectors = principal_components(encoder.get_input_embeddings().weight.detach()[kept], settings.embedding_size)
    with torch.no_grad():
        model.get_parameter("backbone.embeddings.weight")[len(special) :] = vectors
    return model, tokenizer


def _choose_pieces(pieces: Tokenizer, description: Mapping[str, Any], forms: Iterable[str], size: int) -> list[int]:
    """The ids of the commonest pieces in the text, and of its characters, which can spell any other word."""
    words: Counter[str] = Counter()
    for form, count in Counter(forms).items():
        words[normalize_word(form).lower()] += count
    counts: Counter[int] = Counter()
    for encoding, count in zip(pieces.encode_batch(list(words), add_special_tokens=False), words.values(), strict=True):
        for piece in encoding.ids:
            counts[piece] += count
    letters = {"▁", *(letter for word in words for letter in word if letter < "\u0250")}
    required = sorted({found for letter in letters if (found := pieces.token_to_id(letter)) is not None})
    common = (piece for piece, _ in counts.most_common() if piece != description["unk_id"])
    return sorted(list(dict.fromkeys([*required, *common]))[:size])


def principal_components(vectors: torch.Tensor, size: int) -> torch.Tensor:
    """The vectors in their `size` strongest directions, at the scale that they have now."""
    if size > vectors.size(1):
        raise EvtempError(f"cannot draw {size} dimensions from vectors of {vectors.size(1)}")
    centred = vectors - vectors.mean(0)
    _, directions = torch.linalg.eigh(centred.T @ centred)
    return centred @ directions[:, -size:]
