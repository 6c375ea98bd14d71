"""Find the events in news text, with their TimeML class, their status in time and their negation."""

from .document import EVENT_CLASSES, STATUSES, Document, Event
from .errors import EvtempError
from .formats import read, write
from .scoring import score
from .tagging.loading import load, model_path
from .tagging.tagger import Tagger

__version__ = "0.1.0"
__all__ = [
    "EVENT_CLASSES",
    "STATUSES",
    "Document",
    "Event",
    "EvtempError",
    "Tagger",
    "load",
    "model_path",
    "read",
    "score",
    "write",
]
