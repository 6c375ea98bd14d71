"""What the figures of an explanation share."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from ..errors import require
from .events import printable

MARKED, PLAIN = "#1f5fa8", "#777777"

_LONGEST_LABEL = 24  # characters
_STYLE = {
    "text.parse_math": False,  # "$5 or $6" is the user's text, not a formula
    "svg.fonttype": "none",
    "svg.hashsalt": "evtemp",  # the same figure gives the same file
    "font.size": 9,
}


@contextmanager
def figure_file(path: Path, width: float, height: float) -> Iterator[Any]:
    """A figure of that many inches, which is then written in the format of the path's suffix."""
    with require("matplotlib", "research").rc_context(_STYLE):
        figure = require("matplotlib.figure", "research").Figure((width, height), layout="constrained")
        yield figure
        content = BytesIO()  # a failed drawing leaves no broken file
        figure.savefig(content, format=path.suffix[1:].lower(), dpi=110)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.getvalue())


def short_label(word: str) -> str:
    word = printable(word).encode(errors="replace").decode()  # half an emoji cannot be drawn
    return word if len(word) <= _LONGEST_LABEL else word[: _LONGEST_LABEL - 1] + "…"
