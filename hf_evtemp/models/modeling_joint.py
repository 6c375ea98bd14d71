from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import initialization
from transformers.utils import ModelOutput, can_return_tuple

from .adapters import load_adapted, save_adapters
from .backbones import BiLstmBackbone, EncoderBackbone
from .configuration_joint import JointConfig
from .heads import HEADS, WIDTH
from .modeling_base import HUB_OPTIONS, EvtempModel
from .targets import label_weights


@dataclass
class JointOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None  # [batch, words, 15], laid out as in `heads`
    probabilities: Tensor | None = None  # the same, with a softmax over each head


class JointModel(EvtempModel):
    """One pass gives every word's extent tag, TimeML class, status and negation."""

    config: JointConfig
    config_class = JointConfig
    base_model_prefix = "joint"
    task_class = "AutoModelForTokenClassification"
    _supports_sdpa = True
    _keys_to_ignore_on_load_unexpected = {r"\.lora_"}  # noqa: RUF012

    def __init__(self, config: JointConfig) -> None:
        super().__init__(config)
        self.backbone = EncoderBackbone(config) if config.encoder_config else BiLstmBackbone(config)
        self.dropout = nn.Dropout(config.dropout)
        self.heads = nn.Linear(self.backbone.output_size, WIDTH)
        self.post_init()

    @classmethod
    def from_pretrained(  # type: ignore[override]
        cls, pretrained_model_name_or_path: Any, *args: Any, merge_adapters: bool = True, **kwargs: Any
    ) -> Any:
        """Adapters are merged into their encoder, which then trains and saves in full, unless told otherwise."""
        hub_options = {name: kwargs[name] for name in HUB_OPTIONS if name in kwargs}
        loaded: Any = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        if source := model.config.adapted_encoder:
            encoder = load_adapted(source, str(pretrained_model_name_or_path), merge=merge_adapters, **hub_options)
            model.backbone.encoder = encoder.to(model.device, model.dtype).eval()
            model.config.adapted_encoder = None if merge_adapters else source
            model._record_as_loaded()
        return loaded

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        if source := self.config.adapted_encoder:
            weights = kwargs.get("state_dict") or self.state_dict()
            # The adapters stay among the weights too, which is where Trainer looks when it resumes.
            kwargs["state_dict"] = {k: w for k, w in weights.items() if not k.startswith("backbone.") or ".lora_" in k}
            if self.should_save_on_this_rank(kwargs.get("is_main_process", True)):
                save_adapters(self.backbone.encoder, source, Path(save_directory))
        super().save_pretrained(save_directory, *args, **kwargs)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, BiLstmBackbone):
            initialization.normal_(module.slot_weights, mean=1.0, std=0.3)

    def loss_terms(self, input_ids: Tensor) -> Tensor:
        return (input_ids[:, :, 0] != self.config.pad_token_id).sum().clamp(min=1)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        extra_targets: Tensor | None = None,
    ) -> JointOutput:
        """`input_ids` are [batch, words, pieces], as the tokenizer gives them.

        `labels` are [batch, words, 15]: for each head a one-hot label or a teacher's probabilities, scaled
        by their weight. Zeros mean unknown, and give no loss. [batch, words] ids in `config.id2label` give each
        word one label, or none with -100; [batch, words, 15] `extra_targets` then add those of its other heads.
        """
        if attention_mask is not None:
            input_ids = input_ids.masked_fill(attention_mask.unsqueeze(2) == 0, self.config.pad_token_id)
        logits = self._logits(input_ids)
        probabilities = torch.cat([logits[:, :, head].softmax(2) for head in HEADS.values()], 2)
        if labels is None:
            return JointOutput(logits=logits, probabilities=probabilities)
        labels = label_weights(labels, extra_targets, WIDTH)
        weighted = [
            self.config.loss_weights.get(name, 1.0) * logits[:, :, head].log_softmax(2) for name, head in HEADS.items()
        ]
        loss = -(labels * torch.cat(weighted, 2)).sum() / self.loss_terms(input_ids)
        return JointOutput(loss=loss, logits=logits, probabilities=probabilities)

    def _logits(self, input_ids: Tensor) -> Tensor:
        if not input_ids.size(1):  # only empty texts
            return self.heads.weight.new_zeros((len(input_ids), 0, WIDTH), dtype=torch.float32)
        if isinstance(self.backbone, EncoderBackbone) and input_ids.size(1) > self.backbone.max_pieces:
            raise ValueError(
                f"the encoder reads up to {self.backbone.max_pieces} words at once: give the tokenizer "
                "truncation=True, or use the pipeline, which reads a long text in windows"
            )
        return self.heads(self.dropout(self.backbone(input_ids))).float()
