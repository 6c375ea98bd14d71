"""A run's output folder: its checkpoint while it trains, then the model and the record of how it was made."""

import hashlib
import json
import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import InputError
from ..formats.writing import open_output
from ..hub.cards import write_card
from ..models.modeling_base import EvtempModel
from ..models.provenance import RECORD, Provenance, as_json, read_record
from .data import Source
from .lineage import inherited_data
from .loop import Task, TrainingSettings, fit
from .precision import chosen_precision
from .processes import available_processes, process_state
from .recipe import Recipe

logger = logging.getLogger(__name__)

WORK = "checkpoints"
_MARK = "evtemp-run"  # in WORK: tells an unfinished run from a folder of the user's own


class Run:
    """Refuses a folder that holds anything but this same run, finished or not."""

    def __init__(self, recipe: Recipe, sources: Sequence[Source], folder: Path) -> None:
        self.folder, self.work, self._recipe = folder, folder / WORK, recipe
        self._record: dict[str, Any] = {"recipe": recipe.content, "data": [s.describe() for s in sources]}
        self.fingerprint = hashlib.sha256(json.dumps(self._record, sort_keys=True).encode()).hexdigest()
        for entry, source in zip(self._record["data"], sources, strict=True):
            entry |= source.recognised()  # outside the fingerprint, which must stay that of earlier releases
        self.finished = (folder / RECORD).exists()
        if self.finished:
            record = read_record(folder) or {}
            ours = record.get("fingerprint") == self.fingerprint
        else:
            ours = (self.work / _MARK).exists() or not folder.exists() or not any(folder.iterdir())
        if not ours:
            raise InputError(folder, None, "holds other files or another run's model; give an empty folder with -o")
        if not self.finished:
            self.work.mkdir(parents=True, exist_ok=True)
            (self.work / _MARK).touch()
        elif record.get("card", {}) != recipe.card:
            self._write_record(record)

    def fit(self, task: Task[Any], settings: TrainingSettings) -> None:
        device = process_state().device
        precision = chosen_precision(device, settings.precision)
        hardware = {"device": device.type, "processes": available_processes(), "precision": precision}
        logger.info("training on %(device)s in %(precision)s, with %(processes)d process(es)", hardware)
        history = fit(task, settings, checkpoint=self.work / "state.pt", fingerprint=self.fingerprint)
        self._record |= {"settings": asdict(settings), "hardware": hardware, "history": history}

    def save_model(self, model: EvtempModel, tokenizer: Any, *, half: bool) -> None:
        """With `half`, weights are stored as float16; the config still loads them as float32."""
        model.float()  # frozen weights may have trained as bfloat16, and the config takes their type
        weights = {k: w.half() if half and w.is_floating_point() else w for k, w in model.state_dict().items()}
        model.provenance = Provenance()  # a [start] model's record would mark this run as done
        # Adapters have their own file, and no run resumes from this one.
        model.save_pretrained(self.folder, state_dict={k: w for k, w in weights.items() if ".lora_" not in k})
        for path in self.folder.rglob("*.safetensors"):  # saved as owner-only
            shutil.copymode(self.folder / "config.json", path)
        tokenizer.save_pretrained(self.folder)

    def finish(self, results: Mapping[str, Any]) -> None:
        """Write the record, which marks the run as done, and drop the checkpoints."""
        versions = {"hf_evtemp": __version__} | {name: version(name) for name in ("torch", "transformers")}
        record = {"fingerprint": self.fingerprint, "versions": versions, **self._record, **results}
        if self._has_model:
            record["inherited"] = inherited_data(self._recipe, self.folder.resolve().parent)
        self._write_record(record)
        shutil.rmtree(self.work, ignore_errors=True)

    @property
    def _has_model(self) -> bool:
        return (self.folder / "config.json").exists()

    def _write_record(self, record: dict[str, Any]) -> None:
        if self._has_model:
            record = {"name": self._recipe.path.stem} | record | {"card": self._recipe.card}
            write_card(self.folder, record)
        with open_output(self.folder / RECORD) as stream:
            stream.write(as_json(record))
