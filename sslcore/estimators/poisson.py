"""Poisson learning: graph diffusion that stays informative with very few labels."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from sslcore.estimators.class_mass import FLOOR
from sslcore.estimators.graph_base import GraphClassifier
from sslcore.maths.diffusion import poisson_solution
from sslcore.maths.solvers import Solution
from sslcore.numerics.row_sums import normalize_rows
from sslcore.numerics.sparse import group_means


class PoissonLearning(GraphClassifier):
    """Treat labels as sources and sinks, not as fixed values (Calder et al., 2020).

    It shares the attributes, cost and rule for new points of `LabelPropagation`, but its scores
    do not flatten as unlabeled rows are added. They are centred on zero, so their argmax favours
    classes of similar size; `class_mass` corrects that where the labels show other sizes.
    `label_distributions_` is a softmax of the scores in units of their typical size, which ranks
    but is not calibrated.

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
    >>> from sslcore import PoissonLearning
    >>> X = [[0.0], [0.1], [0.2], [3.0], [3.1], [3.2]]
    >>> PoissonLearning(n_neighbors=2).fit(X, [0, -1, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def _diffuse(
        self, W: csr_array, Y_L: np.ndarray, labeled: np.ndarray, component: np.ndarray
    ) -> tuple[Solution, np.ndarray]:
        solution = poisson_solution(W, Y_L, labeled, component, **self._solver_options())
        typical = group_means(abs(solution.value), component).mean(axis=1, keepdims=True)
        logits = solution.value / np.where(typical > 0, typical, 1)[component]
        # A zero score means no evidence. A class with no label in a component has no claim on it,
        # and where all of a component's labels are alike, they decide.
        share = group_means(Y_L, component[labeled])
        claim = np.where(typical > 0, share > 0, share).take(component, axis=0)
        return solution, normalize_rows(softmax(np.asfortranarray(logits), axis=1) * claim)

    def _extend(self, weights: csr_array) -> np.ndarray:
        # L F = 0 averages the scores, which are the logarithms of the distributions.
        reached = weights @ self._F.sum(axis=1, keepdims=True)
        logits = weights @ np.log(np.maximum(self._F, 1e-300)) / np.where(reached > 0, reached, 1)
        F = softmax(logits, axis=1)
        return F * (reached > 0) * (F > FLOOR)
