"""Label spreading: diffusion with a soft clamp (48.5.3)."""

import numpy as np
from scipy.sparse import csr_array

from sslcore.estimators.class_mass import ClassMass
from sslcore.estimators.graph_base import GraphClassifier
from sslcore.estimators.validation import check_number
from sslcore.maths.diffusion import spreading_solution
from sslcore.maths.graph import degrees
from sslcore.maths.solvers import Solution
from sslcore.numerics.iteration import NEGLIGIBLE
from sslcore.numerics.row_sums import normalize_rows
from sslcore.types import Seed


class LabelSpreading(GraphClassifier):
    """Balance smoothness on the graph against the given labels (Eqs. 48.5 and 48.6).

    Unlike `LabelPropagation`, whose attributes, cost and rule for new points it shares, it can
    overrule a wrong label. A label's influence fades over about 1/√(1 - α) hops, so on a very
    large graph each point follows the label fewest hops away. Points so remote that their scores
    underflow count as `unreached_`.

    Parameters
    ----------
    n_neighbors : int or None
        The neighbours of each point. None joins every pair, for up to 5,000 rows.
    bandwidth : {"local", "median"} or float
        The σ of the Gaussian weights. "local" is half of each point's distance to its k-th
        neighbour, and "median" is the textbook's median distance. A number is in the units of X.
    metric : {"euclidean", "cosine", "precomputed"}
        With "precomputed", X is the weight matrix W. It holds similarities, not the distances
        that scikit-learn's "precomputed" stands for.
    solver : {"auto", "direct", "iterate", "cg", "multigrid"}
        The closed form, the fixed-point iteration, conjugate gradient, or that with multigrid.
    alpha : float
        The weight of the neighbours against the given label, between 0 and 1.
    class_mass : "auto", bool or array-like of shape (C,)
        How scores become classes. False is the textbook's argmax. "auto" weights the classes if
        the graph and the labels clearly favour that. True gives the unlabeled rows the labeled
        rows' class proportions, and a list gives them its own, in the order of `classes_`.
    rescale : bool
        Whether to draw in wild values, and even out the columns if some would drown the others.
        It applies to the Euclidean metric, unless `bandwidth` is a number.
    tol : float
        The relative residual at which iterations stop.
    max_iter : int
        The greatest number of iterations.
    random_state : int
        Seeds the approximate search that is used on large high-dimensional data.
    verbose : bool
        Whether to show progress.

    Examples
    --------
    >>> from sslcore import LabelSpreading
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
        class_mass: ClassMass = "auto",
        rescale: bool = True,
        tol: float = 1e-6,
        max_iter: int = 10_000,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        super().__init__(n_neighbors, bandwidth, metric, solver, tol=tol, max_iter=max_iter)
        self.alpha = alpha
        self.class_mass = class_mass
        self.rescale = rescale
        self.random_state = random_state
        self.verbose = verbose

    def _check_options(self) -> None:
        super()._check_options()
        check_number("alpha", self.alpha, 0, 1, ends="()")

    def _diffuse(
        self, W: csr_array, Y_L: np.ndarray, labeled: np.ndarray, component: np.ndarray
    ) -> tuple[Solution, np.ndarray]:
        Y = np.zeros((len(labeled), Y_L.shape[1]))
        Y[labeled] = Y_L
        solution = spreading_solution(W, Y, self.alpha, **self._solver_options())
        F = normalize_rows(solution.value)
        F[solution.value.sum(axis=1) < NEGLIGIBLE] = 0
        return solution, F

    def _extend(self, weights: csr_array) -> np.ndarray:
        # An unlabeled row of F = αSF + (1 - α)Y is in proportion to W D^(-1/2) F.
        d = degrees(self._W)[:, None]
        return normalize_rows(weights @ (self.scores_ / np.sqrt(np.where(d > 0, d, 1))))
