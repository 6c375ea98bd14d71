"""One optimizer step, in one process or shared among several."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, DistributedType
from accelerate.utils import send_to_device
from torch import Tensor, nn

from ..errors import EvtempError
from ..models.modeling_base import EvtempModel
from .precision import autocast, chosen_precision
from .processes import process_state

_SHARDED = (DistributedType.DEEPSPEED, DistributedType.FSDP, DistributedType.MEGATRON_LM)


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """A recipe's `[training]` table."""

    seed: int = 0
    epochs: int = 10
    patience: int | None = None  # stop after this many epochs without a better validation score
    batch_size: int = 32  # examples
    batch_tokens: int | None = None  # replaces batch_size: examples up to this many tokens, with padding
    optimizer: Literal["adamw", "nadam", "rmsprop"] = "adamw"
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    schedule: Literal["constant", "linear"] = "constant"
    warmup_share: float = 0.0
    max_grad_norm: float | None = None
    average_decay: float | None = None  # validate and keep a moving average of the weights, such as 0.999
    precision: Literal["auto", "fp32", "bf16"] = "auto"  # auto: bf16 where the hardware has it
    checkpoint_seconds: float = 120.0

    def __post_init__(self) -> None:
        for name in ("epochs", "patience", "batch_size", "batch_tokens", "learning_rate", "max_grad_norm"):
            if (value := getattr(self, name)) is not None and value <= 0:
                raise ValueError(f"{name!r} must be above 0")
        if self.seed < 0 or self.weight_decay < 0 or not 0 <= self.warmup_share < 1:
            raise ValueError("'seed' and 'weight_decay' cannot be negative, and 'warmup_share' is below 1")
        if self.average_decay is not None and not 0 < self.average_decay < 1:
            raise ValueError("'average_decay' must be between 0 and 1")


class Stepper:
    """Several processes split each batch between them, and reach the gradient that one would have."""

    def __init__(self, model: EvtempModel, settings: TrainingSettings, *, processes: int) -> None:
        device = process_state().device
        self.mixed = partial(autocast, device, chosen_precision(device, settings.precision))
        # An encoder's pooler gets no gradient, nor do a tree-LSTM's gates for children from trees of one word.
        self._accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
        if self._accelerator.distributed_type in _SHARDED:
            raise EvtempError("each process holds the whole model: launch without DeepSpeed, FSDP or Megatron-LM")
        self.model, self._settings, self._processes = model, settings, processes
        self.rank = self._accelerator.process_index if processes > 1 else 0
        self.scaler = self._accelerator.scaler  # of the loss, in fp16
        self.optimizer = self._accelerator.prepare(_make_optimizer(nn.Module.to(model, device), settings))
        # In evaluation mode, Accelerate does not tie a model to those of the other processes.
        alone = processes < self._accelerator.num_processes
        self.prepared = self._accelerator.prepare_model(model, evaluation_mode=alone)

    def step(self, batch: Mapping[str, Tensor], done: float) -> float:
        """Learn from a whole batch, when a share `done` of the training is over, and return its loss."""
        part, weight = self._own_part(batch) if self._processes > 1 else (batch, 1.0)
        for group in self.optimizer.param_groups:
            group["lr"] = self._settings.learning_rate * _rate_factor(done, self._settings)
        with self.mixed():
            loss = weight * self.prepared(**send_to_device(part, self._accelerator.device)).loss
        self._accelerator.backward(loss)
        if self._settings.max_grad_norm:
            self._accelerator.clip_grad_norm_(self.prepared.parameters(), self._settings.max_grad_norm)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return (self._accelerator.reduce(loss.detach(), "mean") if self._processes > 1 else loss).item()

    def release(self) -> None:
        """Take Accelerate's mixed precision off the model."""
        self._accelerator.unwrap_model(self.prepared, keep_fp32_wrapper=False)

    def _own_part(self, batch: Mapping[str, Tensor]) -> tuple[dict[str, Any], float]:
        """This process's rows, and the weight that makes the processes' mean loss the batch's."""
        if self.rank >= len(batch["input_ids"]):  # it has none, and must still take part in the exchange
            return {name: rows[:1] for name, rows in batch.items()}, 0.0
        part = {name: rows[self.rank :: self._processes] for name, rows in batch.items()}
        own, whole = (self.model.loss_terms(rows["input_ids"]) for rows in (part, batch))
        return part, self._processes * float(own / whole)


def _make_optimizer(model: nn.Module, settings: TrainingSettings) -> torch.optim.Optimizer:
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    common: dict[str, Any] = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    if settings.optimizer == "rmsprop":
        return torch.optim.RMSprop(parameters, alpha=0.9, foreach=True, **common)  # Hinton's decay, as in Keras
    if settings.optimizer == "nadam":
        return torch.optim.NAdam(parameters, foreach=True, **common)
    return torch.optim.AdamW(parameters, fused=True, **common)


def _rate_factor(done: float, settings: TrainingSettings) -> float:
    if done < settings.warmup_share:
        return done / settings.warmup_share
    return (1 - done) / (1 - settings.warmup_share) if settings.schedule == "linear" else 1.0
