"""Anchor propagation: a graph method whose solve does not grow with the data (48.10.4)."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.graph_base import warn_unless_converged
from sslcore.estimators.validation import check_choice, check_number, draw_seed
from sslcore.maths.anchors import anchor_solution, anchor_weights, choose_anchors
from sslcore.maths.diffusion import normalize_rows
from sslcore.maths.neighbors import Nodes
from sslcore.numerics.search import copy_from_nearest, search_for

MAX_ANCHORS = 20_000


class AnchorPropagation(SemiSupervisedClassifier):
    """Propagate labels among m landmark points, and let every row average its nearest ones.

    It makes the manifold assumption at the resolution of the anchors, so it hurts when they are
    too few to trace the gaps between classes. Cost is linear in the number of rows. The fitted
    model predicts from the anchors alone, by the same rule for training rows and new ones.

    Parameters
    ----------
    n_anchors : m, up to 20,000. None takes a quarter of the rows, at least 30 and at most 1,000.
    n_neighbors : the number of anchors that each row is tied to.
    metric : "euclidean" or "cosine".
    random_state : seeds the k-means that places the anchors.
    verbose : show progress.

    Attributes
    ----------
    transduction_, label_distributions_, unreached_ : as in `LabelPropagation`.
    anchors_ : (m, p) the anchors, in the units of X (of unit-length rows, for the cosine metric).
    anchor_distributions_ : (m, C) their class distributions.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [3.0], [3.1], [3.2]]
    >>> AnchorPropagation().fit(X, [0, -1, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        n_anchors: int | None = None,
        n_neighbors: int = 3,
        metric: str = "euclidean",
        *,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.n_anchors = n_anchors
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Place the anchors and label every row of X."""
        if self.n_anchors is not None:
            check_number("n_anchors", self.n_anchors, 2, MAX_ANCHORS, integer=True)
        check_number("n_neighbors", self.n_neighbors, 2, 50, integer=True)
        check_choice("metric", self.metric, ("euclidean", "cosine"))
        X, codes = self._check_fit(X, y)
        labeled = codes >= 0
        Y_L = np.eye(len(self.classes_))[codes[labeled]]

        nodes = Nodes(X, self.metric)
        n = len(nodes.row)
        m = min(self.n_anchors or int(np.clip(n // 4, 30, 1_000)), n)
        anchors = choose_anchors(nodes.points, m, draw_seed(self.random_state))
        self._frame, self._search = nodes.frame, search_for(anchors, exact=True)
        self.anchors_ = nodes.frame.restore(anchors)

        Z = anchor_weights(nodes.points, self._search, self.n_neighbors, self.verbose)[nodes.node]
        solution = anchor_solution(Z, Y_L, labeled)
        warn_unless_converged(solution)
        A = self.anchor_distributions_ = normalize_rows(solution.value)
        self.unreached_ = Z @ copy_from_nearest(A, anchors) > 0.5
        self.label_distributions_ = Z @ A
        self.label_distributions_[labeled] = Y_L
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def anchor_weights(self, X: Any) -> csr_array:
        """Return Z, (n, m): the weights that tie each row to its nearest anchors."""
        X = self._check_predict(X)
        return anchor_weights(self._frame.place(X), self._search, self.n_neighbors)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Average the distributions of each row's nearest anchors."""
        return self.anchor_weights(X) @ self.anchor_distributions_
