"""An explanation as text and as a figure."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from rich.cells import cell_len, set_cell_size

from ..errors import EvtempError
from ..tagging.explanation import Explanation
from ..tagging.occlusion import WindowExplanation
from .chain_figures import draw_chain
from .events import printable
from .figures import MARKED, PLAIN, figure_file, short_label

_BAR = 20  # columns


def explanation_text(explanation: Explanation) -> str:
    """The words that the model read, the probabilities, and for a joint model the words that drove the status."""
    lines = [printable(" ".join(explanation.words))]
    lines += [f"{status:<8}{probability:.3f}" for status, probability in explanation.probabilities.items()]
    if isinstance(explanation, WindowExplanation):
        lines += ["", *_drivers(explanation)]
    return "\n".join(lines)


def draw_explanation(explanation: Any, path: str | PathLike[str], *, panels: Sequence[str] | None = None) -> None:
    """Write a figure in the format of the path's suffix. A chain model's `panels` are "tree" and "saliency"."""
    if not isinstance(explanation, WindowExplanation):
        draw_chain(explanation, Path(path), panels=panels or ("tree", "saliency"))
    elif panels:
        raise EvtempError("this model reads no tree and has one figure: leave out --figure")
    else:
        _draw_window(explanation, Path(path))


def _drivers(explanation: WindowExplanation) -> list[str]:
    labels = {index: short_label(explanation.words[index]) for index in explanation.weightiest}
    if not labels:
        return [f"Leaving out no single other word makes {explanation.status} less likely."]
    width = max(map(cell_len, labels.values()))
    return [f"{explanation.status} without the word:"] + [
        f"{set_cell_size(label, width)}  {explanation.without[index]:.3f}  "
        + "█" * max(1, round(_BAR * explanation.shares[index]))
        for index, label in labels.items()
    ]


def _draw_window(explanation: WindowExplanation, path: Path) -> None:
    """A bar for each word, from the status's probability to what it is without the word."""
    status, rows = explanation.status, np.arange(len(explanation.words))
    probability = explanation.probabilities[status]
    changes = explanation.without - probability
    with figure_file(path, 6.5, 0.2 * len(rows) + 1.3) as figure:
        axes = figure.subplots()
        bars = axes.barh(rows, changes, left=probability, color=np.where(changes < 0, MARKED, PLAIN))
        named = explanation.weightiest
        axes.bar_label(bars, [f"{explanation.without[row]:.3f}" if row in named else "" for row in rows], padding=3)
        axes.axvline(probability, color="black", lw=0.8)
        labels = [short_label(word) for word in explanation.words]
        axes.set_yticks(
            rows, [f"[{label}]" if row in explanation.mention else label for row, label in enumerate(labels)]
        )
        for row in explanation.mention:
            axes.get_yticklabels()[row].set_weight("bold")
        room = max(np.ptp(changes), 0.01)
        axes.set_xlim(probability + changes.min() - 0.12 * room, probability + changes.max() + 0.05 * room)
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.set_xlabel(f"Probability of {status} without the word")
        mention = short_label(" ".join(explanation.words[row] for row in explanation.mention))
        axes.set_title(f"“{mention}” is {status} (probability {probability:.3f})")
        axes.spines[["top", "right"]].set_visible(False)
