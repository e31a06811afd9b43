"""Label spreading: diffusion with a soft clamp (48.5.3)."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from sslcore.estimators.graph_base import GraphClassifier
from sslcore.estimators.validation import check_number
from sslcore.maths.diffusion import normalize_rows, spreading_solution
from sslcore.maths.solvers import NEGLIGIBLE, Solution


class LabelSpreading(GraphClassifier):
    """Balance smoothness on the graph against the given labels (Eqs. 48.5 and 48.6).

    Unlike `LabelPropagation`, whose options, attributes, cost and rule for new points it shares,
    it can overrule a wrong label. A label's influence fades over about 1/√(1 - α) hops, so on a
    very large graph each point follows the label fewest hops away. Points so remote that their
    scores underflow count as `unreached_`.

    Parameters
    ----------
    alpha : the weight of the neighbours against the given label, between 0 and 1. Too near 1,
        a single class takes every point.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [3.0], [3.1], [3.2]]
    >>> LabelSpreading(n_neighbors=2).fit(X, [0, -1, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        n_neighbors: int | None = 10,
        bandwidth: str | float = "local",
        metric: str = "euclidean",
        solver: str = "auto",
        *,
        alpha: float = 0.99,
        class_mass: Any = False,
        tol: float = 1e-6,
        max_iter: int = 10_000,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        super().__init__(n_neighbors, bandwidth, metric, solver, tol=tol, max_iter=max_iter)
        self.alpha = alpha
        self.class_mass = class_mass
        self.random_state = random_state
        self.verbose = verbose

    def _check_options(self) -> None:
        super()._check_options()
        check_number("alpha", self.alpha, 0, 1, ends="()")

    def _diffuse(
        self,
        W: csr_array,
        Y_L: np.ndarray,
        labeled: np.ndarray,
        component: np.ndarray,
        **options: Any,
    ) -> tuple[Solution, np.ndarray]:
        Y = np.zeros((len(labeled), Y_L.shape[1]))
        Y[labeled] = Y_L
        solution = spreading_solution(W, Y, self.alpha, **options)
        F = normalize_rows(solution.value)
        F[solution.value.sum(axis=1) < NEGLIGIBLE] = 0
        return solution, F
