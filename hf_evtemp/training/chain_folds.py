"""The protocol of Dai et al.: tune on one split, and cross-validate on the rest."""

import json
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from accelerate.utils import set_seed

from ..document import STATUSES
from ..errors import EvtempError
from ..formats.writing import open_output
from ..models.tokenization_chain import ChainTokenizer, Row
from ..scoring.measures import label_scores
from ..tagging.chain import classify
from .chain_examples import Example, make_task, one_hot
from .chain_setup import ModelSettings, build_model
from .keys import work_key
from .loop import TrainingSettings, fit
from .processes import share_out
from .vectors import WordVectors

logger = logging.getLogger(__name__)

TUNING = -1  # in place of a fold's number


@dataclass(frozen=True, kw_only=True)
class ProtocolSettings:
    """A table recipe's `[protocol]` table."""

    tuning_share: float = 0.2
    folds: int = 10
    tune_epochs: bool = True  # up to the `epochs` of [training], and with its `patience`
    dropouts: list[float] = field(default_factory=list)  # to choose among; none keeps the model's own

    def __post_init__(self) -> None:
        if not 0 < self.tuning_share < 1 or self.folds < 2 or not all(0 <= rate < 1 for rate in self.dropouts):
            raise ValueError("'tuning_share' must be between 0 and 1, 'folds' 2 or more, and 'dropouts' below 1")


def assign_folds(documents: Sequence[str], protocol: ProtocolSettings, seed: int) -> np.ndarray:
    """Each mention's fold, or `TUNING`, from the name of its source document. Folds get even shares of mentions."""
    sizes = Counter(documents)
    names = sorted(sizes)
    np.random.default_rng(seed).shuffle(names)
    tuning = max(1, round(protocol.tuning_share * len(names)))
    if len(names) - tuning < protocol.folds:
        raise EvtempError(f"{len(names)} labelled documents are too few for a tuning split and {protocol.folds} folds")
    fold_of = dict.fromkeys(names[:tuning], TUNING)
    filled = [0] * protocol.folds
    for name in sorted(names[tuning:], key=sizes.__getitem__, reverse=True):
        fold_of[name] = filled.index(min(filled))
        filled[fold_of[name]] += sizes[name]
    return np.array([fold_of[name] for name in documents])


def status_scores(gold: np.ndarray, predicted: Sequence[str] | np.ndarray) -> dict[str, Any]:
    return label_scores(Counter(zip(gold, predicted, strict=True)), STATUSES)


@dataclass(frozen=True, kw_only=True)
class CrossValidation:
    """One row of the table. Each finished training leaves a file in `work`, so a rerun goes on from there."""

    name: str
    settings: ModelSettings
    training: TrainingSettings
    protocol: ProtocolSettings
    vectors: WordVectors
    tokenizer: ChainTokenizer
    rows: Sequence[Row]  # these three have an entry for each mention
    gold: np.ndarray
    folds: np.ndarray
    work: Path
    fingerprint: str  # of the data, parser and vectors

    def run(self) -> tuple[np.ndarray, dict[str, Any]]:
        """Each mention's status from the model that never saw its fold, and what tuning chose.

        Tuning trains on the first fold's training part, so its winner is also that fold's model.
        """
        rates = self.protocol.dropouts or [self.settings.dropout]
        tuning = partial(self._train, 0, epochs=self.training.epochs, tune=self.protocol.tune_epochs)
        trials = share_out(tuning, rates)
        best = max(trials, key=lambda trial: trial["tuning_macro_f1"])
        predicted = np.full(len(self.gold), "", object)
        as_tuned = partial(self._train, dropout=best["dropout"], epochs=best["epochs"], tune=False)
        for fold, trial in enumerate([best, *share_out(as_tuned, range(1, self.protocol.folds))]):
            predicted[self.folds == fold] = trial["predicted"]
        tried = [{key: value for key, value in trial.items() if key != "predicted"} for trial in trials]
        return predicted, {"dropout": best["dropout"], "epochs": best["epochs"], "tuning": tried}

    def _train(self, fold: int, dropout: float, epochs: int, *, tune: bool) -> Mapping[str, Any]:
        settings, training = replace(self.settings, dropout=dropout), replace(self.training, epochs=epochs)
        described = (self.fingerprint, self.folds.tolist(), fold, settings, training, tune)
        key = work_key(repr(described), length=24)
        result, checkpoint = self.work / f"{key}.json", self.work / f"{key}.pt"
        if result.exists():
            return json.loads(result.read_bytes())

        logger.info("%s: fold %d of %d, dropout %g", self.name, fold + 1, self.protocol.folds, dropout)
        set_seed(training.seed)
        model = build_model(settings, self.vectors, self.tokenizer, {})

        def predict(part: int) -> list[str]:
            return [status for status, _ in classify(model, list(compress(self.rows, self.folds == part)))]

        def validate() -> dict[str, Any]:
            return {"score": status_scores(self.gold[self.folds == TUNING], predict(TUNING))["macro_f1"]}

        learnt = ~np.isin(self.folds, [fold, TUNING])
        examples = map(Example, compress(self.rows, learnt), one_hot(self.gold[learnt]))
        task = make_task(model, self.tokenizer, settings, examples, validate if tune else None)
        history = fit(task, training, checkpoint=checkpoint, fingerprint=key)
        trial = {"dropout": dropout, "epochs": epochs, "epochs_tried": len(history), "predicted": predict(fold)}
        if tune:
            trial["epochs"] = max(history, key=lambda epoch: epoch["score"])["epoch"]
        if fold == 0:
            trial["tuning_macro_f1"] = validate()["score"]
        with open_output(result) as stream:
            json.dump(trial, stream)
        checkpoint.unlink()
        return trial
