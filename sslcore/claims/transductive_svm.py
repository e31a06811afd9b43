"""Checks of 48.6: the transductive SVM."""

from collections.abc import Callable
from itertools import product

import numpy as np

from sslcore.claims.core import Measures, agree, at_least, at_most, claim, draws
from sslcore.datasets import gaussians, hide_labels
from sslcore.estimators.tsvm import TransductiveSVM
from sslcore.maths.margins import hat_loss


@claim("C15", "48.6", r"Minimising over an unknown label leaves the hat loss $\max(0, 1 - |z|)$.")
def hat_is_the_smaller_hinge(seed: int, hat: Callable = hat_loss) -> Measures:
    z = np.linspace(-3, 3, 10_001)
    yield agree(hat(z), np.minimum(np.maximum(0, 1 - z), np.maximum(0, 1 + z)), 1e-12)


@claim(
    "C16",
    "48.6",
    r"Without balance, calling every point one class costs at most $2C \min(l_+, l_-)$. That wins "
    "on crowded data, but a split through a clear gap costs less.",
    needs_a_condition="Without the balance constraint, every unlabeled point goes to one class.",
)
def one_class_wins_only_without_a_gap(
    seed: int, cost: Callable = lambda C, plus, minus: 2 * C * min(plus, minus)
) -> Measures:
    C, x, y = 0.5, np.array([-1, 1, 1.5]), np.array([-1, 1, 1])
    w, b = np.array(list(product(np.arange(-60, 61) / 20, repeat=2))).T[:, :, None]

    def optimum(unlabeled: np.ndarray) -> float:  # Eq. 48.7 on a grid of lines, with C* = C
        margins = np.hstack([y * (w * x + b), np.abs(w * unlabeled + b)])
        return (w[:, 0] ** 2 / 2 + C * np.maximum(0, 1 - margins).sum(axis=1)).min()

    crowded, gapped = optimum(np.linspace(-2, 2, 40)), optimum(np.array([-2, -1.5, 1.2, 2]))
    yield agree(crowded, cost(C, 2, 1), 1e-9, "gap to the optimum on crowded data")
    yield at_most("the optimum with a gap, as a share of that cost", gapped / cost(C, 2, 1), 0.9)


@claim(
    "C35",
    "48.6",
    "On two clusters with four labels, the transductive SVM leaves fewer unlabeled points inside "
    "its margin than the ordinary SVM, and errs less often.",
)
def the_boundary_moves_to_the_gap(seed: int, C_star: float = 1.0) -> Measures:
    totals = np.zeros((2, 2))
    for draw in draws(seed, 10):
        X, truth = gaussians(204, 5, 2, draw)
        y = hide_labels(truth, 2, draw)
        for total, weight in zip(totals, (0, C_star), strict=True):
            z = TransductiveSVM(C=1, C_star=weight, leeway=0).fit(X, y).decision_function(X[y < 0])
            total += np.sum(abs(z) < 0.5), np.sum((z > 0) != truth[y < 0])
    near, wrong = 1 - totals[1] / totals[0]
    yield at_least("share cleared from the inner half of the margin, over 10 draws", near, 0.5)
    yield at_least("share of the errors removed", wrong, 0.25)
