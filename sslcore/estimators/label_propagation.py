"""Label propagation: the harmonic solution (48.5.2)."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from sslcore.estimators.graph_base import GraphClassifier
from sslcore.maths.diffusion import harmonic_solution, normalize_rows
from sslcore.maths.solvers import Solution


class LabelPropagation(GraphClassifier):
    """Make each unlabeled point the weighted average of its neighbours (Eq. 48.4).

    It assumes that classes follow the data's clusters or manifolds, and it never overrules a
    label. With very few labels among very many points the scores flatten and one class can take
    over: use `class_mass` or `PoissonLearning` there. Time and memory are nearly linear in the
    number of rows. A new point gets the weighted average of its nearest training points.

    Parameters
    ----------
    n_neighbors : neighbours of each point; None joins every pair, for up to 5,000 rows.
    bandwidth : σ of the Gaussian weights. "local" is half of each point's distance to its
        k-th neighbour, "median" is the textbook's median distance, or give a number.
    metric : "euclidean", "cosine", or "precomputed" if X is the weight matrix W. Weights are
        similarities, not the distances that scikit-learn's "precomputed" stands for.
    solver : "auto", "direct" (the closed form), "iterate" (the fixed-point iteration), "cg"
        (conjugate gradient) or "multigrid" (preconditioned conjugate gradient).
    class_mass : rescale the unlabeled rows so that the classes' totals follow the labeled rows'
        proportions (True), or the proportions given, in the order of `classes_`.
    tol, max_iter : the relative residual at which iterations stop, and their greatest number.
    random_state : seeds the approximate search used on large high-dimensional data.
    verbose : show progress.

    Attributes
    ----------
    transduction_ : (n,) the class of each training row.
    label_distributions_ : (n, C) class distributions; rows sum to 1.
    scores_ : (n, C) the solution of the method's equation, before any normalisation.
    unreached_ : (n,) marks the rows that no label reaches. They take the answer of the nearest
        reached row, or the class prior if the graph was precomputed.
    graph_, bandwidth_ : the sparse matrix W, and σ (None if it is local).
    solver_, n_iter_, residuals_ : the solver used, its steps, and the residual after each.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [3.0], [3.1], [3.2]]
    >>> LabelPropagation(n_neighbors=2).fit(X, [0, -1, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def _diffuse(
        self,
        W: csr_array,
        Y_L: np.ndarray,
        labeled: np.ndarray,
        component: np.ndarray,
        **options: Any,
    ) -> tuple[Solution, np.ndarray]:
        solution = harmonic_solution(W, Y_L, labeled, component, **options)
        scores = np.empty((len(labeled), Y_L.shape[1]))
        scores[labeled], scores[~labeled] = Y_L, solution.value
        return replace(solution, value=scores), normalize_rows(scores)

    def _keep_labels(self, known: np.ndarray, one_hot: np.ndarray) -> None:
        self.label_distributions_[known] = one_hot  # identical rows may carry different labels
