"""The picture of a comparison."""

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes

from sslcore.evaluation.verdict import EVERYTHING
from sslcore.presentation.style import GREY, LINES, WRONG


def plot_gains(scores: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw each semi-supervised model's gain over the baseline, from `Comparison.scores`."""
    rows = scores[scores.uses_unlabeled].dropna()[::-1]
    rows = rows.iloc[np.argsort(rows.index == EVERYTHING, kind="stable")]  # the verdict's, on top
    if rows.empty:
        raise ValueError(
            "No semi-supervised model was scored, so there is nothing to plot. "
            "That takes unlabeled rows, and a class with two labels."
        )
    if ax is None:
        _, ax = plt.subplots(figsize=(7, 1.2 + 0.35 * len(rows)), layout="constrained")
    place, gain, low, high = np.arange(len(rows)), *(100 * rows[c] for c in ("gain", "low", "high"))
    for shown, label, color, marker in [
        (low > 0, "ahead", LINES[0], ">"),
        ((low <= 0) & (high >= 0), "cannot tell", GREY, "o"),
        (high < 0, "behind", WRONG, "<"),
    ]:
        if shown.any():
            ax.hlines(place[shown], low[shown], high[shown], color=color)
            ax.plot(gain[shown], place[shown], marker, color=color, label=label)
    ax.axvline(0, color=GREY, linestyle="--", linewidth=0.8, label="supervised blend")
    names = rows.index.str.replace(r" \[[^[,]*\]$|(?<=\[)[^[,]*, ", "", regex=True)  # no scaling
    for height, name in zip(place + 0.22, names, strict=True):  # above the lines, to fit a phone
        weight, frame = "bold" if name == EVERYTHING else None, ax.get_yaxis_transform()
        ax.text(0.02, height, name, transform=frame, size=9, weight=weight, parse_math=False)
    ax.set(yticks=[], ylim=(-0.5, len(rows) - 0.2))
    ax.set_xlabel("gain in balanced accuracy (points)")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize="small")
    return ax
