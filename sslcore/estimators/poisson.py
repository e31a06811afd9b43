"""Poisson learning: graph diffusion that stays informative with very few labels."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from sslcore.estimators.graph_base import GraphClassifier
from sslcore.maths.diffusion import group_means, normalize_rows, poisson_solution
from sslcore.maths.solvers import Solution


class PoissonLearning(GraphClassifier):
    """Treat labels as sources and sinks, not as fixed values (Calder et al., 2020).

    It shares the options, attributes, cost and rule for new points of `LabelPropagation`, but its
    scores do not flatten as unlabeled rows are added. They are centred on zero, which favours
    classes of similar size: it hurts when sizes differ greatly. `label_distributions_` is a
    softmax of the scores in units of their typical size, which ranks but is not calibrated.

    Examples
    --------
    >>> X = np.arange(6.0)[:, None]
    >>> PoissonLearning(n_neighbors=2).fit(X, [0, -1, -1, -1, -1, 1]).transduction_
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
        solution = poisson_solution(W, Y_L, labeled, component, **options)
        typical = group_means(abs(solution.value), component).mean(axis=1, keepdims=True)
        logits = solution.value / np.where(typical > 0, typical, 1)[component]
        # A zero score means no evidence. A class with no label in a component has no claim on it,
        # and where all of a component's labels are alike, they decide.
        share = group_means(Y_L, component[labeled])
        claim = np.where(typical > 0, share > 0, share).take(component, axis=0)
        return solution, normalize_rows(softmax(np.asfortranarray(logits), axis=1) * claim)
