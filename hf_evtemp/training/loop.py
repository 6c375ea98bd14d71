"""The one training loop."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device
from torch import Tensor, nn
from tqdm.auto import tqdm

from ..errors import EvtempError
from .averaging import averaged, update_average
from .checkpoint import Checkpoint, Progress, trainable_weights

logger = logging.getLogger(__name__)

_Example = TypeVar("_Example")

_SORTED_TOGETHER = 50  # batches' worth of examples; sorting by length within them saves padding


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


@dataclass(frozen=True, kw_only=True)
class Task(Generic[_Example]):
    """What a kind of model brings to the loop."""

    model: nn.Module  # called with a batch as keywords, it returns an output with a `loss`
    examples: Sequence[_Example]
    lengths: Sequence[int]  # of each example, in the tokens that the network steps through
    collate: Callable[[list[_Example], np.random.Generator], Mapping[str, Tensor]]
    # Scores of the model as it stands; the highest "score" picks the epoch. None keeps the last epoch.
    validate: Callable[[], dict[str, Any]] | None


def fit(task: Task[Any], settings: TrainingSettings, *, checkpoint: Path, fingerprint: str) -> list[dict[str, Any]]:
    """Train `task.model`, leave it at its best epoch, and return each epoch's loss and scores.

    Resumes from the `checkpoint` file, to the same weights as a run that was never stopped.
    `fingerprint` names the recipe and data, so that no run resumes another's work.
    """
    accelerator = Accelerator()
    if accelerator.num_processes > 1:
        raise EvtempError("training runs in one process, on one device")
    optimizer = _make_optimizer(task.model.to(accelerator.device), settings)
    saved = Checkpoint(checkpoint, fingerprint, task.model, optimizer)
    progress = saved.restore()
    model, optimizer = accelerator.prepare(task.model, optimizer)
    mixed = autocast(accelerator.device, settings.precision)
    last_saved = time.monotonic()

    while progress.epoch < settings.epochs and not progress.out_of_patience(settings.patience):
        batches = make_batches(task.lengths, settings, np.random.default_rng([settings.seed, progress.epoch]))
        model.train()
        title = f"epoch {progress.epoch + 1}/{settings.epochs}"
        with tqdm(desc=title, total=len(batches), initial=progress.step, leave=False, disable=None) as bar:
            for indices in batches[progress.step :]:
                # Seeding each step makes a resumed run draw what the stopped one would have.
                rng = np.random.default_rng([settings.seed, progress.epoch, progress.step, 1])
                torch.manual_seed(int(rng.integers(2**31)))
                batch = send_to_device(task.collate([task.examples[i] for i in indices], rng), accelerator.device)
                done = (progress.epoch + (progress.step + 0.5) / len(batches)) / settings.epochs
                for group in optimizer.param_groups:
                    group["lr"] = settings.learning_rate * _rate_factor(done, settings)
                with mixed:
                    loss = model(**batch).loss
                if not loss.isfinite():
                    raise EvtempError(f"the loss is {loss.item()} in {title}; lower the learning rate")
                accelerator.backward(loss)
                if settings.max_grad_norm:
                    accelerator.clip_grad_norm_(model.parameters(), settings.max_grad_norm)
                optimizer.step()
                optimizer.zero_grad()
                if settings.average_decay:
                    update_average(progress, task.model, settings.average_decay)
                progress.step, progress.loss_sum = progress.step + 1, progress.loss_sum + loss.item()
                bar.set_postfix_str(f"loss {progress.loss_sum / progress.step:.4f}", refresh=False)
                bar.update()
                if time.monotonic() - last_saved >= settings.checkpoint_seconds:
                    saved.save(progress)
                    last_saved = time.monotonic()
        model.eval()
        with averaged(progress, task.model), mixed:
            _finish_epoch(task, progress, title)
        saved.save(progress)

    # Frozen weights never changed.
    task.model.load_state_dict(progress.best_weights or progress.average, strict=False)
    task.model.eval()
    return progress.history


def _finish_epoch(task: Task[Any], progress: Progress, title: str) -> None:
    record = {"epoch": progress.epoch + 1, "loss": progress.loss_sum / progress.step}
    if task.validate:
        with torch.no_grad():
            record |= task.validate()
        if all(record["score"] > earlier["score"] for earlier in progress.history):
            progress.best_epoch = progress.epoch + 1
            progress.best_weights = {name: w.to("cpu", copy=True) for name, w in trainable_weights(task.model).items()}
        logger.info("%s: loss %.4f, validation score %.4f", title, record["loss"], record["score"])
    progress.history.append(record)
    progress.epoch, progress.step, progress.loss_sum = progress.epoch + 1, 0, 0.0


def make_batches(lengths: Sequence[int], settings: TrainingSettings, rng: np.random.Generator) -> list[list[int]]:
    """Every example's index once, in shuffled batches of like length."""
    order = rng.permutation(len(lengths)).tolist()
    typical = settings.batch_tokens * len(lengths) // sum(lengths) if settings.batch_tokens else settings.batch_size
    pool = _SORTED_TOGETHER * max(1, typical)
    batches: list[list[int]] = []
    for first in range(0, len(order), pool):
        batches.append([])
        for index in sorted(order[first : first + pool], key=lengths.__getitem__):
            size = len(batches[-1]) + 1
            full = (
                size * lengths[index] > settings.batch_tokens if settings.batch_tokens else size > settings.batch_size
            )
            if full and batches[-1]:
                batches.append([])
            batches[-1].append(index)
    return [batches[index] for index in rng.permutation(len(batches))]


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def uses_bf16(device: torch.device, precision: str) -> bool:
    return precision == "bf16" or (precision == "auto" and has_bf16(device))


def autocast(device: torch.device, precision: str) -> torch.autocast:
    """Mixed precision for one run. Accelerate's own setting is fixed for the life of a process."""
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bf16(device, precision))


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
