"""Anchor propagation: a graph method whose solve does not grow with the data (48.10.4)."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.class_mass import ClassMass, class_weights, wanted_shares, weigh
from sslcore.estimators.graph_base import warn_unless_converged
from sslcore.estimators.validation import check_choice, check_number, draw_seed
from sslcore.inputs.scaling import needed_scaler
from sslcore.maths.anchors import anchor_solution, anchor_weights, choose_anchors
from sslcore.numerics.nodes import Nodes
from sslcore.numerics.row_sums import normalize_rows
from sslcore.numerics.search import copy_from_nearest, search_for
from sslcore.types import Features, Labels, Matrix, Seed

MAX_ANCHORS = 20_000


class AnchorPropagation(SemiSupervisedClassifier):
    """Propagate labels among m landmark points, and let every row average its nearest ones.

    It makes the manifold assumption at the resolution of the anchors, so it hurts when they are
    too few to trace the gaps between classes. Cost is linear in the number of rows. The fitted
    model predicts from the anchors alone, by the same rule for unlabeled rows and new ones.

    Parameters
    ----------
    n_anchors : int, optional
        m, up to 20,000. None takes a quarter of the rows, at least 30 and at most 1,000.
    n_neighbors : int
        The number of anchors that each row is tied to.
    metric : {"euclidean", "cosine"}
        How distance is measured.
    class_mass : "auto", bool or array-like of shape (C,)
        How scores become classes. False is the textbook's argmax. "auto" weights the classes if
        the graph and the labels clearly favour that. True gives the unlabeled rows the labeled
        rows' class proportions, and a list gives them its own, in the order of `classes_`.
    rescale : bool
        Whether to draw in wild values, and even out the columns if some would drown the others.
        It applies to the Euclidean metric.
    random_state : int
        Seeds the k-means that places the anchors.
    verbose : bool
        Whether to show progress.

    Attributes
    ----------
    anchors_ : ndarray of shape (m, p)
        The anchors, in the units of X (of unit-length rows, for the cosine metric).
    anchor_distributions_ : ndarray of shape (m, C)
        Their class distributions, before `class_weights_` is applied.
    transduction_, label_distributions_, class_weights_, unreached_, scaler_
        As in `LabelPropagation`.

    Examples
    --------
    >>> from sslcore import AnchorPropagation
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
        class_mass: ClassMass = "auto",
        rescale: bool = True,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.n_anchors = n_anchors
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.class_mass = class_mass
        self.rescale = rescale
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Features, y: Labels) -> Self:
        """Place the anchors and label every row of X.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, p)
            The rows, labeled and unlabeled.
        y : array-like of shape (n,)
            Their classes, with a missing value or -1 where there is none.
        """
        if self.n_anchors is not None:
            check_number("n_anchors", self.n_anchors, 2, MAX_ANCHORS, integer=True)
        check_number("n_neighbors", self.n_neighbors, 2, 50, integer=True)
        check_choice("metric", self.metric, ("euclidean", "cosine"))
        check_choice("rescale", self.rescale, (True, False))
        X, codes = self._check_fit(X, y)
        labeled = codes >= 0
        Y_L = np.eye(len(self.classes_))[codes[labeled]]
        wanted_shares(self.class_mass, Y_L.sum(axis=0))  # refuse a bad option before the work

        rescale = self.rescale and self.metric == "euclidean"
        self.scaler_ = needed_scaler(X, codes) if rescale else None
        nodes = Nodes(X if self.scaler_ is None else self.scaler_.transform(X), self.metric)
        n = len(nodes.row)
        m = min(self.n_anchors or int(np.clip(n // 4, 30, 1_000)), n)
        anchors = _on_the_sphere(
            choose_anchors(nodes.points, m, draw_seed(self.random_state)), nodes
        )
        self._frame, self._search = nodes.frame, search_for(anchors, exact=True)
        self.anchors_ = nodes.frame.restore(anchors)
        if self.scaler_ is not None:
            self.anchors_ = self.scaler_.inverse_transform(self.anchors_)

        Z = anchor_weights(nodes.points, self._search, self.n_neighbors, self.verbose)[nodes.node]
        solution = anchor_solution(Z, Y_L, labeled)
        warn_unless_converged(solution)
        A = self.anchor_distributions_ = normalize_rows(solution.value)
        self.unreached_ = Z @ copy_from_nearest(A, anchors) > 0.5

        F, sizes = Z @ A, np.maximum(Z.sum(axis=0), 1e-12)[:, None]
        self.class_weights_ = class_weights(  # on the graph that the anchors stand for, Z Λ⁻¹ Zᵀ
            self.class_mass, F, np.arange(len(F)), codes, lambda i, Y: Z[i] @ (Z.T @ Y / sizes)
        )
        self.label_distributions_ = weigh(F, self.class_weights_)
        self.label_distributions_[labeled] = Y_L
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def anchor_weights(self, X: Features) -> csr_array:
        """Return Z, (n, m): the weights that tie each row to its nearest anchors.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, p)
            Training rows or new ones.
        """
        X = self._check_predict(X)
        X = X if self.scaler_ is None else self.scaler_.transform(X)
        return anchor_weights(self._frame.place(X), self._search, self.n_neighbors)

    def predict_proba(self, X: Features) -> np.ndarray:
        """Average the distributions of each row's nearest anchors.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, p)
            Training rows or new ones.
        """
        return weigh(self.anchor_weights(X) @ self.anchor_distributions_, self.class_weights_)


def _on_the_sphere(anchors: Matrix, nodes: Nodes) -> Matrix:
    """If the rows share one length, as tf-idf rows and embeddings do, give the anchors that length.

    A mean of many such rows is short, and so would be every row's nearest anchor.
    """
    lengths = row_norms(nodes.frame.restore(nodes.points[:: 1 + len(nodes.row) // 200]))
    short, usual, long = np.quantile(lengths, [0.1, 0.5, 0.9])
    # Measured against the data's own extent, since any rows far from the origin have like lengths.
    if long - short >= 0.01 * nodes.frame.unit:
        return anchors
    return nodes.frame.place(usual * normalize(nodes.frame.restore(anchors)))
