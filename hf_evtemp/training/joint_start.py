"""Go on training a joint model that is already trained."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..models.heads import HEADS
from ..models.modeling_joint import JointModel
from ..models.tokenization_joint import JointTokenizer
from ..tagging.loading import read_config
from ..tagging.torch_network import load_pretrained
from .joint_setup import ModelSettings, freeze_bottom
from .recipe import Recipe

_CHANGEABLE = {"pack_words", "loss_weights", "frozen_layers", "tame_capitals", "unknown_rate", "recase_rate"}


def settings_from(recipe: Recipe, folder: Path) -> ModelSettings:
    """The recipe's `[model]`, which may not reshape the network of `folder`, over that model's own settings."""
    config, table = read_config(folder), recipe.content.get("model", {})
    own = {name: config[name] for name in ("pack_words", "loss_weights")}
    own["backbone"] = "encoder" if config["encoder_config"] else "bilstm"
    if fixed := set(table) - _CHANGEABLE:
        raise InputError(recipe.path, None, f"[model]: {min(fixed)!r} is set by the [start] model")
    return recipe.parse(own | table, ModelSettings, "[model]")


def load_start(folder: Path, settings: ModelSettings, facts: Mapping[str, Any]) -> tuple[JointModel, JointTokenizer]:
    """`facts` are the new data's languages and outputs; the model keeps its earlier ones too."""
    model, tokenizer = load_pretrained(folder, device="cpu", workers=None, merge_adapters=False)
    config = model.config
    config.pack_words, config.loss_weights = settings.pack_words, settings.loss_weights
    config.languages = config.languages and sorted({*config.languages, *facts["languages"]})
    config.outputs = [name for name in HEADS if name in config.outputs or name in facts["outputs"]]
    if settings.tame_capitals:
        tokenizer.init_kwargs["tame_capitals"] = True
    if config.encoder_config:
        freeze_bottom(model.backbone.encoder, settings.frozen_layers)
    return model, tokenizer
