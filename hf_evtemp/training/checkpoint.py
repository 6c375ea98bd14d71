"""The state that a killed run resumes from: one file, replaced whole."""

import logging
import os
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import EvtempError, InputError
from .stepping import Stepper

logger = logging.getLogger(__name__)

State = dict[str, Any]

_FORMAT_VERSION = 1


@dataclass
class Progress:
    epoch: int = 0  # finished epochs
    step: int = 0  # finished steps of the next one
    loss_sum: float = 0.0
    history: list[dict[str, Any]] = field(default_factory=list)
    best_epoch: int | None = None
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    average: dict[str, Tensor] = field(default_factory=dict)  # the weights' moving average, if one is kept
    averaged_steps: int = 0

    def out_of_patience(self, patience: int | None) -> bool:
        return patience is not None and self.best_epoch is not None and self.epoch - self.best_epoch >= patience


def trainable_weights(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach() for name, weight in model.named_parameters() if weight.requires_grad}


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    fingerprint: str

    def save(self, progress: Progress, stepper: Stepper) -> None:
        state = {
            "format_version": _FORMAT_VERSION,
            "fingerprint": self.fingerprint,
            "weights": trainable_weights(stepper.model),
            "optimizer": stepper.optimizer.state_dict(),
            "scaler": stepper.scaler and stepper.scaler.state_dict(),
            "progress": vars(progress),
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_suffix(".partial")
        torch.save(state, partial)
        os.replace(partial, self.path)

    def read(self) -> State | None:
        if not self.path.exists():
            return None
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, pickle.UnpicklingError):
            raise InputError(self.path, None, "not a readable checkpoint; delete it to start again") from None
        if (state.get("format_version"), state.get("fingerprint")) != (_FORMAT_VERSION, self.fingerprint):
            raise InputError(self.path, None, "belongs to another recipe or other data; delete it or change -o")
        logger.info("resuming after %d epoch(s) and %d step(s)", state["progress"]["epoch"], state["progress"]["step"])
        return state


def restore(state: State, stepper: Stepper) -> Progress:
    """Empties `state`, so that its copy of the weights is not held for the whole run."""
    weights = state.pop("weights")
    shapes = {name: weight.shape for name, weight in trainable_weights(stepper.model).items()}
    if shapes != {name: weight.shape for name, weight in weights.items()}:
        raise EvtempError("the checkpoint is of another network than the recipe gives now; delete it or change -o")
    stepper.model.load_state_dict(weights, strict=False)
    stepper.optimizer.load_state_dict(state.pop("optimizer"))
    if stepper.scaler and state.get("scaler"):
        stepper.scaler.load_state_dict(state["scaler"])
    return Progress(**state.pop("progress"))
