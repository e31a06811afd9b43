"""Label propagation: the harmonic solution (48.5.2)."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from sslcore.estimators.graph_base import GraphClassifier
from sslcore.maths.diffusion import harmonic_solution
from sslcore.maths.solvers import Solution
from sslcore.numerics.row_sums import normalize_rows


class LabelPropagation(GraphClassifier):
    """Make each unlabeled point the weighted average of its neighbours (Eq. 48.4).

    It assumes that classes follow the data's clusters or manifolds, and it never overrules a
    label. With few labels among many points the scores flatten, and their argmax would let one
    class take over; `class_mass` prevents that. Time and memory are nearly linear in the number
    of rows. A new point gets the weighted average of its nearest training points.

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

    Attributes
    ----------
    transduction_ : ndarray of shape (n,)
        The class of each training row. A tie goes to the first in `classes_`.
    label_distributions_ : ndarray of shape (n, C)
        The class distributions, whose rows sum to 1.
    scores_ : ndarray of shape (n, C)
        The solution of the method's equation, before any weighting or normalisation.
    class_weights_ : ndarray of shape (C,)
        What `class_mass` multiplied each class's column by. All ones is the textbook's argmax.
    unreached_ : ndarray of shape (n,)
        Marks the rows that no label reaches. They take the answer of the nearest reached row, or
        the class prior if the graph was precomputed.
    scaler_ : Scaler or None
        How X was rescaled, or None if it was used as it is.
    bandwidth_ : float or None
        σ, as a distance between rows after any rescaling; None if it is local.
    solver_ : str
        The solver that was used.
    n_iter_ : int
        Its number of steps.
    residuals_ : ndarray of shape (n_iter_,)
        The relative residual after each step.

    Examples
    --------
    >>> from sslcore import LabelPropagation
    >>> X = [[0.0], [0.1], [0.2], [3.0], [3.1], [3.2]]
    >>> LabelPropagation(n_neighbors=2).fit(X, [0, -1, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def _diffuse(
        self, W: csr_array, Y_L: np.ndarray, labeled: np.ndarray, component: np.ndarray
    ) -> tuple[Solution, np.ndarray]:
        solution = harmonic_solution(W, Y_L, labeled, component, **self._solver_options())
        scores = np.empty((len(labeled), Y_L.shape[1]))
        scores[labeled], scores[~labeled] = Y_L, solution.value
        return replace(solution, value=scores), normalize_rows(scores)

    def _keep_labels(self, known: np.ndarray, one_hot: np.ndarray) -> None:
        self.label_distributions_[known] = one_hot  # identical rows may carry different labels
