"""Where a model lies and how it runs, so that another process or machine can load the same one."""

import hashlib
import multiprocessing
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import EvtempError
from .cores import available_cores
from .digest import files_digest, weights_digest

if TYPE_CHECKING:
    from .tagger import Tagger

# What shapes a result besides the weights. Cards and training records do not.
_SETTINGS = ("config.json", "tokenizer*.json", "words.json", "adapter/*.json", "parser/**/*.pt")
# The memory to allow a process, with and without torch.
_TORCH_BYTES, _ONNX_BYTES = 1_200_000_000, 400_000_000

_kept = threading.local()  # a Dask worker may run tasks on several threads


@dataclass(frozen=True)
class ModelSource:
    model: str  # a shipped name, a folder or a Hub id
    device: str = "cpu"
    workers: int | None = None
    parser: str | None = None
    digest: str | None = None  # where given, a worker refuses another model of that name
    _stamp: tuple = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_stamp", self._stamp_now())

    def _stamp_now(self) -> tuple:
        return tuple(sorted((path.name, path.stat().st_mtime_ns) for path in Path(self.model).glob("*.safetensors")))

    def is_unchanged(self) -> bool:
        """Whether no other model has been saved over it."""
        return self._stamp == self._stamp_now()

    def kept_tagger(self) -> "Tagger":
        """In a worker: loaded for its first task, and kept for the next."""
        if getattr(_kept, "source", None) != self:
            _kept.tagger, _kept.source = self.load(), self
        return _kept.tagger

    def load(self) -> "Tagger":
        from .loading import load

        if self.digest and self.digest != model_digest(self.model):
            raise EvtempError(f"a worker has another model or release of hf_evtemp than this job's, at {self.model}")
        return load(self.model, device=self.device, workers=self.workers, parser=self.parser)

    def processes(self, config: Mapping[str, Any]) -> int:
        """How many to run it in. A GPU takes one; so does an encoder, whose threads can share its large weights."""
        if self.device != "cpu" or config.get("encoder_config") or self.workers == 1:
            return 1
        import psutil

        room = psutil.virtual_memory().available // (_TORCH_BYTES if _needs_torch(config) else _ONNX_BYTES)
        return max(1, min(self.workers or available_cores(), room))

    def suits_pipe(self, config: Mapping[str, Any]) -> bool:
        """Whether a library call may start processes: the caller runs none, and they soon load the same model."""
        alone = threading.current_thread() is threading.main_thread() and multiprocessing.parent_process() is None
        if not alone or getattr(sys, "frozen", False) or _needs_torch(config):
            return False
        return self.is_unchanged() and self.processes(config) > 1


def forget_tagger() -> None:
    _kept.source = _kept.tagger = None


def model_digest(model: str) -> str:
    """Of all that decides a model's results: this release, its files, and the detector that it leans on."""
    from .. import __version__
    from .loading import DEFAULT_MODEL, model_path, read_config

    folder = Path(model_path(model))
    parts = [__version__, weights_digest(folder), files_digest(sorted(p for s in _SETTINGS for p in folder.glob(s)))]
    if "extent" not in read_config(folder)["outputs"]:
        parts.append(model_digest(DEFAULT_MODEL))
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def _needs_torch(config: Mapping[str, Any]) -> bool:
    return config["model_type"] != "evtemp-joint"
