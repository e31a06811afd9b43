"""Click points to label them, and watch the labels spread beside 1-NN.

Spreading is linear in Y, so the page only adds up columns of (1 - α)(I - αS)⁻¹. For 1-NN it
looks up the first labeled entry in each point's list of neighbours. Both tables are made here.
"""

from base64 import b64encode

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone

from sslcore.estimators.label_spreading import LabelSpreading
from sslcore.maths.diffusion import spreading_solution
from sslcore.presentation.inputs import class_codes, coordinates
from sslcore.presentation.scene import Panel, Scene
from sslcore.presentation.viewer import Bundle, mimebundle
from sslcore.types import Features, Labels

MAX_POINTS = 500  # the page holds a table of every pair
TITLES = ("Label spreading", "Nearest label (1-NN)")
READOUT = (
    "Labels: {labels}. On the other {open} points, spreading is right on {spread} "
    "and the nearest label on {copied}."
)


class LabelExplorer:
    """An explorer in which the reader chooses the labels. End a cell with it to show it.

    Parameters
    ----------
    X : array of shape (n, 2)
        The points. Of more than 500, it shows the labeled ones and a sample of the rest, and
        says so. Repeats, and rows with a missing value, are left out.
    y : array of shape (n,)
        The opening labels, with -1 or a missing value for none.
    truth : array of shape (n,)
        The true classes.
    model : LabelSpreading, optional
        Gives the graph and α. It needs `class_mass=False`, and is not changed.
    question : str
        The heading, in plain text.
    description : str
        What the picture shows and what to try, in plain text.

    Examples
    --------
    >>> from sslcore import datasets
    >>> from sslcore.presentation import LabelExplorer
    >>> X, y, truth = datasets.chapter_moons()
    >>> explorer = LabelExplorer(X, y, truth, question="Where?", description="Click a point.")
    """

    def __init__(
        self,
        X: Features,
        y: Labels,
        truth: Labels,
        *,
        model: LabelSpreading | None = None,
        question: str,
        description: str,
    ) -> None:
        model = LabelSpreading(class_mass=False) if model is None else clone(model)
        if not isinstance(model, LabelSpreading) or model.get_params()["class_mass"] is True:
            raise ValueError("Click-to-label needs a LabelSpreading model without class_mass.")
        X = coordinates(X)
        (y, truth), names = class_codes(len(X), y=y, truth=truth)
        rows = _drawable(X, y >= 0, truth >= 0)
        if len(rows) < len(X):
            description += f" The picture and its numbers use {len(rows)} of the {len(X):,} points."
        X, y, truth = X[rows], y[rows], truth[rows]
        n, given = len(X), y >= 0
        model.set_params(class_mass=False).fit(X, y)
        influence = spreading_solution(model.graph_, np.eye(n), model.alpha, solver="direct").value
        lower = influence[np.tril_indices(n)].astype("<f4")  # it is symmetric
        nearest = cdist(X, X).argsort(axis=1, kind="stable")
        spread = np.where(given, y, model.transduction_)
        copied = y[nearest[np.arange(n), given[nearest].argmax(axis=1)]]
        guesses = {"spread": spread, "copied": copied}
        scores = {
            name: "–" if given.all() else f"{np.mean((classes == truth)[~given]):.1%}"
            for name, classes in guesses.items()
        }
        readout = READOUT.format(labels=given.sum(), open=(~given).sum(), **scores)
        panels = (
            Panel(f"{TITLES[0]}: {scores['spread']}").edges(X, model.graph_),
            Panel(f"{TITLES[1]}: {scores['copied']}"),
        )
        for panel, classes in zip(panels, guesses.values(), strict=True):
            called = [names.get(c, "") for c in range(max(names) + 1)]
            panel.points(X, classes, given=given, truth=truth, names=called)
        self._content = {
            "question": question,
            "description": " ".join(description.split()),
            "opening": Scene(*panels, readout=readout).to_dict(),
            "titles": TITLES,
            "readout": READOUT,
            "labels": y.tolist(),
            "truth": truth.tolist(),
            "classNames": list(names.items()),
        }
        self._tables = {
            "influence": b64encode(lower.tobytes()).decode(),
            "nearest": nearest.tolist(),
        }

    def _repr_mimebundle_(self, **_options: object) -> Bundle:
        return mimebundle(self._content, self._tables)


def _drawable(X: np.ndarray, given: np.ndarray, known: np.ndarray) -> np.ndarray:
    """At most MAX_POINTS distinct, complete rows, in order. Labeled ones get up to half first."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(known & np.isfinite(X).all(axis=1)))
    favoured = given[rows] & (given[rows].cumsum() <= MAX_POINTS // 2)
    rows = rows[np.argsort(~favoured, kind="stable")]
    _, firsts = np.unique(X[rows], axis=0, return_index=True)
    return np.sort(rows[np.sort(firsts)][:MAX_POINTS])
