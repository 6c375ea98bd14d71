"""Figures 1 and 2 of Dai et al.: the tree with the chain marked, and the saliency heat map."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..syntax.sentence import ROOT
from .events import printable
from .figures import MARKED, PLAIN, figure_file, short_label

if TYPE_CHECKING:
    from ..tagging.saliency import ChainExplanation

# In inches
_LETTER, _LEVEL, _ROW, _MIN_WIDTH = 0.085, 0.24, 0.26, 7.0


def draw_chain(explanation: "ChainExplanation", path: Path, *, panels: Sequence[str]) -> None:
    """Write the figure in the format of the path's suffix."""
    labels = [short_label(word) for word in explanation.sentence.words]
    widths = np.array([_LETTER * max(len(label), 3) + 0.2 for label in labels])
    levels = arc_levels(explanation.sentence.heads)
    heights = {"tree": _LEVEL * (max(levels) + 2) + 0.5, "saliency": _ROW * len(explanation.chosen) + 1.1}
    width = max(_MIN_WIDTH, widths.sum() if "tree" in panels else 0)
    ratios = [heights[panel] for panel in panels]
    with figure_file(path, width + 0.2, sum(ratios)) as figure:
        for panel, part in zip(
            panels, figure.subfigures(len(panels), squeeze=False, height_ratios=ratios).flat, strict=True
        ):
            if panel == "tree":
                _draw_tree(part.subplots(), explanation, labels, widths, levels)
            else:
                _draw_saliency(part.subplots(), explanation, labels)


def arc_levels(heads: Sequence[int]) -> list[int]:
    """The height of the arc to each word, from 1: above every shorter arc that it overlaps. The root has 0."""
    levels = [0] * len(heads)
    skyline = np.zeros(len(heads), int)  # over the gap after each word
    for word in sorted(range(len(heads)), key=lambda word: abs(heads[word] - word)):
        if heads[word] != ROOT:
            gaps = slice(*sorted((word, heads[word])))
            skyline[gaps] = levels[word] = int(skyline[gaps].max()) + 1
    return levels


def _draw_tree(
    axes: Any, explanation: "ChainExplanation", labels: list[str], widths: np.ndarray, levels: list[int]
) -> None:
    sentence, chosen = explanation.sentence, set(explanation.chosen)
    centres, top = widths.cumsum() - widths / 2, max(levels) + 1
    for word, (label, head, x) in enumerate(zip(labels, sentence.heads, centres, strict=True)):
        read = word in chosen
        ring = {"boxstyle": "round,pad=0.25,rounding_size=0.7", "fc": "none", "ec": MARKED}
        axes.text(
            *(x, -0.6, label),
            ha="center",
            va="center",
            color=MARKED if read else "black",
            weight="bold" if read else "normal",
            bbox=ring if word == explanation.target else None,
        )
        marked = read and (head == ROOT or head in chosen) and explanation.context != "window"
        line = {"color": MARKED if marked else PLAIN, "lw": 1.8 if marked else 0.7}
        if head == ROOT:
            start, level = x, top
        else:
            # Leaving a head off its centre keeps the way clear for the arc that arrives there.
            level = levels[word]
            start = centres[head] + np.sign(x - centres[head]) * (0.04 + 0.1 / level)
            axes.plot([start, start, x], [0, level, level], **line)
        axes.plot([x, x], [level, 0.15], **line)
        axes.plot(x, 0.15, marker="v", ms=5 if marked else 3.5, color=line["color"])
        axes.text(
            (start + x) / 2,
            level + 0.08,
            printable(sentence.relations[word]),
            size=6.5,
            ha="center",
            va="bottom",
            color=line["color"],
        )
    axes.set(xlim=(0, widths.sum()), ylim=(-1.2, top + 0.7))
    axes.set_title(f"The {explanation.context} of “{labels[explanation.target]}”")
    axes.axis("off")


def _draw_saliency(axes: Any, explanation: "ChainExplanation", labels: list[str]) -> None:
    image = axes.imshow(explanation.saliency, cmap="Blues", vmin=0, aspect="auto", interpolation="none")
    axes.set_yticks(range(len(explanation.chosen)), [labels[word] for word in explanation.chosen])
    axes.get_yticklabels()[explanation.chosen.index(explanation.target)].set_weight("bold")
    axes.set_xlabel("Word embedding dimension")
    axes.set_title(
        f"Saliency for {explanation.status} (probability {explanation.probabilities[explanation.status]:.2f})"
    )
    axes.figure.colorbar(image, ax=axes, label="|gradient of the loss|", pad=0.01, aspect=10)
