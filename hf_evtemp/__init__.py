"""Find the events in news text, with their TimeML class, their status in time and their negation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .document import EVENT_CLASSES, STATUSES, Document, Event
from .errors import EvtempError
from .formats import read, to_frame, write
from .scoring import score
from .tagging.loading import load, model_path
from .tagging.tagger import Tagger

if TYPE_CHECKING:
    from .hub.dataset_folder import build_dataset
    from .hub.dataset_loading import load_dataset
    from .hub.metric import metric_path
    from .hub.push import push
    from .tagging.jobs import tag_files

__version__ = "0.2.0"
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
    "tag_files",
    "to_frame",
    "write",
]

# Imported on first use, so that `import hf_evtemp` stays quick: 🤗 Datasets alone takes seconds.
_MODULE_OF = {
    "build_dataset": ".hub.dataset_folder",
    "load_dataset": ".hub.dataset_loading",
    "metric_path": ".hub.metric",
    "push": ".hub.push",
    "tag_files": ".tagging.jobs",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)
