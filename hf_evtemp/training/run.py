"""A run's output folder: its checkpoint while it trains, then the model and the record of how it was made."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from transformers import PreTrainedModel

from .. import __version__
from ..errors import InputError
from ..formats.writing import open_output
from .data import Source
from .loop import Task, TrainingSettings, fit
from .recipe import Recipe

RECORD = "training.json"
WORK = "checkpoints"
_MARK = "evtemp-run"  # in WORK: tells an unfinished run from a folder of the user's own


class Run:
    """Refuses a folder that holds anything but this same run, finished or not."""

    def __init__(self, recipe: Recipe, sources: Sequence[Source], folder: Path) -> None:
        self.folder, self.work = folder, folder / WORK
        self._record: dict[str, Any] = {"recipe": recipe.content, "data": [s.describe() for s in sources]}
        self.fingerprint = hashlib.sha256(json.dumps(self._record, sort_keys=True).encode()).hexdigest()
        self.finished = (folder / RECORD).exists()
        if self.finished:
            ours = json.loads((folder / RECORD).read_bytes()).get("fingerprint") == self.fingerprint
        else:
            ours = (self.work / _MARK).exists() or not folder.exists() or not any(folder.iterdir())
        if not ours:
            raise InputError(folder, None, "holds other files or another run's model; give an empty folder with -o")
        if not self.finished:
            self.work.mkdir(parents=True, exist_ok=True)
            (self.work / _MARK).touch()

    def fit(self, task: Task[Any], settings: TrainingSettings) -> None:
        history = fit(task, settings, checkpoint=self.work / "state.pt", fingerprint=self.fingerprint)
        self._record |= {"settings": asdict(settings), "history": history}

    def save_model(self, model: PreTrainedModel, tokenizer: Any, *, half: bool) -> None:
        """With `half`, weights are stored as float16; the config still loads them as float32."""
        weights = {k: w.half() if half and w.is_floating_point() else w for k, w in model.state_dict().items()}
        model.save_pretrained(self.folder, state_dict=weights)
        shutil.copymode(self.folder / "config.json", self.folder / "model.safetensors")  # saved as owner-only
        tokenizer.save_pretrained(self.folder)

    def finish(self, results: Mapping[str, Any]) -> None:
        """Write the record, which marks the run as done, and drop the checkpoints."""
        versions = {"hf_evtemp": __version__} | {name: version(name) for name in ("torch", "transformers")}
        record = {"fingerprint": self.fingerprint, "versions": versions, **self._record, **results}
        with open_output(self.folder / RECORD) as stream:
            stream.write(json.dumps(record, indent=1, ensure_ascii=False) + "\n")
        shutil.rmtree(self.work, ignore_errors=True)
