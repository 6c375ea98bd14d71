"""Figure 1 of Caselli (2018): the F1 of each network against the baseline's, for extents and for classes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import require
from .embedding_table import has_classes

_MATCHES = {"strict": ("#1f5fa8", "o", -0.14), "relaxed": ("#d9730d", "s", 0.14)}  # colour, marker, offset


def draw_figure(table: Mapping[str, Any], path: Path) -> None:
    *networks, baseline = table["rows"]
    panels = {"f1": "Event extent, F1"} | ({"f1_class": "Event class, F1-class"} if has_classes(table) else {})
    size = (2.5 + 4 * len(panels), 1.9 + 0.55 * len(networks))
    figure = require("matplotlib.figure", "research").Figure(figsize=size, layout="constrained")
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (measure, title) in zip(all_axes, panels.items(), strict=True):
        for match, (colour, marker, offset) in _MATCHES.items():
            scores = {name: row[match][measure] for name, row in table["rows"].items() if measure in row[match]}
            places = [place for place, name in enumerate(networks) if name in scores]
            axes.errorbar(
                [100 * scores[networks[place]]["mean"] for place in places],
                [place + offset for place in places],
                xerr=[100 * (scores[networks[place]]["spread"] or 0) for place in places],
                fmt=marker,
                color=colour,
                capsize=3,
                label=f"BiLSTM-CRF, {match}",
            )
            if baseline in scores:
                style = "--" if match == "strict" else ":"
                axes.axvline(100 * scores[baseline]["mean"], color=colour, ls=style, label=f"{baseline}, {match}")
        axes.set_xlabel(title)
        axes.grid(axis="x", alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    # Names and titles are the user's text, in which "$" starts no formula.
    all_axes[0].set_yticks(range(len(networks)), networks, parse_math=False)
    all_axes[0].set_ylim(len(networks) - 0.5, -0.5)
    seeds = len(table["seeds"])
    method = f"mean and standard deviation over {seeds} seeds" if seeds > 1 else "one seed"
    figure.suptitle(f"{table['title']}: {method}", parse_math=False)
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)
