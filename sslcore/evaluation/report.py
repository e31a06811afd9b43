"""The result of `compare`."""

from dataclasses import dataclass
from html import escape
from textwrap import fill
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """Whether unlabeled rows help, and the evidence.

    Attributes
    ----------
    verdict : str
        "helps", "hurts" or "cannot tell".
    reason : str
        The verdict's grounds, in a few sentences.
    scores : DataFrame
        A row for each model and for the two blends, best first, on held-out real labels. `gain` is
        balanced accuracy minus the baseline's, and `low` to `high` a 95% interval for that gain.
        The verdict rests on the row "blend of all models". The intervals of the single
        semi-supervised models hold all at once. `log_loss` judges the probabilities.
    baseline : str
        The row of `scores` that gains are measured from: the blend of supervised models.
    choice : str
        The model that has most weight in the blend that `AutoClassifier` fits.
    graph : DataFrame
        A row for each neighbour graph: its components, the rows that no label reaches, and how
        often an edge between two labeled rows joins one class, beside chance.
    labels : Series
        The number of labels of each class.
    columns : Series or None
        How each column of a table was read. None for a matrix.
    weights : Series
        The weight of each model in the blend that `AutoClassifier` fits.
    sample : str
        "shifted" if the labeled rows differ from the others, "picked" if they are spread too
        evenly to be random, and otherwise "fair". Unless it is "fair", the verdict is
        "cannot tell" and every interval runs from -1 to 1.
    """

    verdict: str
    reason: str
    scores: pd.DataFrame
    baseline: str
    choice: str
    graph: pd.DataFrame
    labels: pd.Series
    columns: pd.Series | None
    weights: pd.Series
    sample: str

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each semi-supervised model's gain with its interval, and return the Axes.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. The default is a new figure.
        """
        from sslcore.presentation.comparison import plot_gains

        return plot_gains(self.scores, ax=ax)

    def _parts(self) -> tuple[list[str], list[pd.DataFrame]]:
        fits = f"a blend of {len(self.weights)} models, led by " if len(self.weights) > 1 else ""
        text = [
            f"Verdict: {self.verdict}.",
            self.reason,
            f"AutoClassifier fits {fits}{self.choice}.",
        ]
        if self.columns is not None:
            dropped = self.columns[self.columns.str.startswith("left out")]
            names = [f"{name!r} ({why.split()[-1]})" for name, why in dropped.items()]
            if names:
                more = f" and {len(names) - 8} more" if len(names) > 8 else ""
                text.append(f"Columns left out: {', '.join(names[:8])}{more}.")
        shown = self.scores[self.scores.uses_unlabeled | (self.scores.index == self.baseline)]
        shown = shown[["balanced_accuracy", "gain", "low", "high"]].dropna().rename_axis(None)
        shown = shown.rename(columns={"balanced_accuracy": "balanced"})
        shown = shown.rename(index={self.baseline: f"baseline: {self.baseline}"})
        if self.sample != "fair":  # its scores would be read as if they held for all rows
            shown = shown[:0]
        return text, [table.round(3) for table in (shown, self.graph.reset_index()) if len(table)]

    def __repr__(self) -> str:
        text, tables = self._parts()
        bodies = [table.to_string(index="gain" in table) for table in tables]
        return "\n\n".join(["\n".join(fill(line, 88) for line in text), *bodies])

    def _repr_html_(self) -> str:
        (verdict, *text), tables = self._parts()
        parts = [f"<p><strong>{verdict}</strong></p>", *(f"<p>{escape(t)}</p>" for t in text)]
        with pd.option_context("display.max_colwidth", None):
            parts += [table.to_html(border=0, index="gain" in table) for table in tables]
        # The classes keep MathJax from reading a $ in a column's name as maths.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
