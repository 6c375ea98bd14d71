"""The one training loop."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor
from tqdm.auto import tqdm

from ..errors import EvtempError
from ..models.modeling_base import EvtempModel
from .averaging import averaged, update_average
from .checkpoint import Checkpoint, Progress, State, restore, trainable_weights
from .processes import available_processes, from_main, others_calling
from .stepping import Stepper, TrainingSettings

logger = logging.getLogger(__name__)

_Example = TypeVar("_Example")

_SORTED_TOGETHER = 50  # batches' worth of examples; sorting by length within them saves padding


@dataclass(frozen=True, kw_only=True)
class Task(Generic[_Example]):
    """What a kind of model brings to the loop. All but `validate` is pickled for the other processes, if any."""

    model: EvtempModel  # called with a batch as keywords, it returns an output with a `loss`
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
    saved = Checkpoint(checkpoint, fingerprint)
    state, processes = saved.read(), available_processes()
    with others_calling(_train, replace(task, validate=None), settings, state, processes, None):
        progress = _train(task, settings, state, processes, saved)
    # Frozen weights never changed.
    task.model.load_state_dict(progress.best_weights or progress.average, strict=False)
    task.model.eval()
    return progress.history


def _train(
    task: Task[Any], settings: TrainingSettings, state: State | None, processes: int, saved: Checkpoint | None
) -> Progress:
    """Only the process with the `saved` checkpoint validates, writes and decides when to stop."""
    stepper = Stepper(task.model, settings, processes=processes)
    progress = restore(state, stepper) if state else Progress()
    last_saved = time.monotonic()

    def goes_on() -> bool:
        verdict = progress.epoch < settings.epochs and not progress.out_of_patience(settings.patience)
        return from_main(verdict) if processes > 1 else verdict

    while goes_on():
        batches = make_batches(task.lengths, settings, np.random.default_rng([settings.seed, progress.epoch]))
        stepper.prepared.train()
        title = f"epoch {progress.epoch + 1}/{settings.epochs}"
        hidden = None if saved else True
        with tqdm(desc=title, total=len(batches), initial=progress.step, leave=False, disable=hidden) as bar:
            for indices in batches[progress.step :]:
                # Seeding each step makes a resumed run draw what the stopped one would have.
                rng = np.random.default_rng([settings.seed, progress.epoch, progress.step, 1])
                torch.manual_seed(int(rng.integers(2**31)) + stepper.rank)
                done = (progress.epoch + (progress.step + 0.5) / len(batches)) / settings.epochs
                loss = stepper.step(task.collate([task.examples[i] for i in indices], rng), done)
                if not math.isfinite(loss):
                    raise EvtempError(f"the loss is {loss} in {title}; lower the learning rate")
                if saved and settings.average_decay:
                    update_average(progress, task.model, settings.average_decay)
                progress.step, progress.loss_sum = progress.step + 1, progress.loss_sum + loss
                bar.set_postfix_str(f"loss {progress.loss_sum / progress.step:.4f}", refresh=False)
                bar.update()
                if saved and time.monotonic() - last_saved >= settings.checkpoint_seconds:
                    saved.save(progress, stepper)
                    last_saved = time.monotonic()
        task.model.eval()
        with averaged(progress, task.model), stepper.mixed():
            _finish_epoch(task, progress, title)
        if saved:
            saved.save(progress, stepper)
    stepper.release()
    return progress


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
