"""The names under which a table keeps its finished trainings and their checkpoints."""

import hashlib
import re

# Settings that came after 0.1.0. At their defaults they stay out of a key, so that its runs still resume.
_LATER_SETTINGS = re.compile(r", (?:average_decay=None|config=None|model_labels=False|teacher=True|calibrate=True)")


def work_key(settings: str, *, length: int) -> str:
    """From the `repr` of all that decides a training's result."""
    return hashlib.sha256(_LATER_SETTINGS.sub("", settings).encode()).hexdigest()[:length]
