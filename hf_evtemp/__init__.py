"""Find the events in news text, with their TimeML class, their status in time and their negation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .document import EVENT_CLASSES, STATUSES, Document, Event
from .errors import EvtempError
from .formats import read, write
from .scoring import score
from .tagging.loading import load, model_path
from .tagging.tagger import Tagger

if TYPE_CHECKING:
    from .hub.dataset_folder import build_dataset
    from .hub.dataset_loading import load_dataset
    from .hub.metric import metric_path
    from .hub.push import push

__version__ = "0.1.0"
__all__ = [
    "EVENT_CLASSES",
    "STATUSES",
    "Document",
    "Event",
    "EvtempError",
    "Tagger",
    "build_dataset",
    "load",
    "load_dataset",
    "metric_path",
    "model_path",
    "push",
    "read",
    "score",
    "write",
]

# Imported on first use: 🤗 Datasets takes seconds.
_IN_HUB = {
    "build_dataset": "dataset_folder",
    "load_dataset": "dataset_loading",
    "metric_path": "metric",
    "push": "push",
}


def __getattr__(name: str) -> Any:
    if name not in _IN_HUB:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".hub.{_IN_HUB[name]}", __name__), name)
