"""What the graph estimators share: from rows to a graph, and from scores back to rows."""

import warnings
from copy import copy
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.precomputed import read_graph, read_weights
from sslcore.estimators.validation import check_choice, check_number, draw_seed
from sslcore.maths import graph
from sslcore.maths.diffusion import class_mass_normalize, group_means, normalize_rows
from sslcore.maths.neighbors import Neighbors
from sslcore.maths.solvers import SOLVERS, Solution
from sslcore.numerics.search import copy_from_nearest


class GraphClassifier(SemiSupervisedClassifier):
    """Builds the graph, solves where labels can reach, and fills in the rest.

    Subclasses write `_diffuse`. The options and attributes are listed in `LabelPropagation`.
    """

    def __init__(
        self,
        n_neighbors: int | None = 10,
        bandwidth: str | float = "local",
        metric: str = "euclidean",
        solver: str = "auto",
        *,
        class_mass: Any = False,
        tol: float = 1e-6,
        max_iter: int = 10_000,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.bandwidth = bandwidth
        self.metric = metric
        self.solver = solver
        self.class_mass = class_mass
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _diffuse(
        self,
        W: csr_array,
        Y_L: np.ndarray,
        labeled: np.ndarray,
        component: np.ndarray,
        **options: Any,
    ) -> tuple[Solution, np.ndarray]:
        """Return every node's raw scores, and its class distribution (zero if it has none)."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, neighbors: Neighbors | None = None) -> Self:
        """Label every row of X. Passing `Neighbors(X, k)` saves the search in repeated fits."""
        self._check_options()
        X, codes = self._check_fit(X, y)
        W = self._build_graph(X, neighbors)
        known, one_hot = codes >= 0, np.eye(len(self.classes_))[codes[codes >= 0]]
        self._prior = one_hot.mean(axis=0)
        proportions = self._class_proportions()

        # Identical rows are one node, which takes the mean of their labels.
        node = np.arange(len(codes)) if self._neighbors is None else self._neighbors.node
        labeled_nodes, group = np.unique(node[known], return_inverse=True)
        labeled = np.zeros(W.shape[0], bool)
        labeled[labeled_nodes] = True
        component = graph.components(W)
        reached = ~graph.reachability(W, labeled, component).unreached
        solution, found = self._diffuse(
            W if reached.all() else W[reached][:, reached],
            group_means(one_hot, group),
            labeled[reached],
            component[reached],
            **{name: getattr(self, name) for name in ("solver", "tol", "max_iter", "verbose")},
        )
        warn_unless_converged(solution)
        self.solver_, self.n_iter_ = solution.solver, solution.n_iter
        self.residuals_ = solution.residuals

        scores, F = solution.value, found
        if not reached.all():
            scores, F = np.zeros((2, len(reached), found.shape[1]))
            scores[reached], F[reached] = solution.value, found
        if self._neighbors is None:
            unreached = F.sum(axis=1) == 0
            F[unreached] = self._prior
        else:
            unreached = copy_from_nearest(F, self._neighbors.points)
        if proportions is not None:
            F[~labeled] = class_mass_normalize(F[~labeled], proportions)
        self._W, self._F = W, F
        self.scores_, self.unreached_ = scores.take(node, axis=0), unreached[node]
        self.label_distributions_ = F.take(node, axis=0)
        self._keep_labels(known, one_hot)
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def _keep_labels(self, known: np.ndarray, one_hot: np.ndarray) -> None:
        """Restore the given labels, in a method that never overrules them."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Average the distributions of each row's nearest training points, by edge weight.

        With metric="precomputed", X holds each new row's weights to the training rows.
        """
        X = self._check_predict(X)
        if self._neighbors is None:
            F = normalize_rows(read_weights(X) @ self._F)
            return np.where(F.any(axis=1, keepdims=True), F, self._prior)
        found, m = self._neighbors, len(self._F)
        distance, index = found.search.query(
            found.frame.place(X), min(self.n_neighbors or graph.USUAL_K, m)
        )
        sigma = None if self.bandwidth_ is None else self.bandwidth_ / found.frame.unit
        weights = softmax(graph.log_weights(distance, sigma), axis=1)  # no underflow far away
        weights[distance[:, 0] == 0, 1:] = 0  # a training row keeps its own answer
        return normalize_rows(graph.neighbor_matrix(weights, index, m) @ self._F)

    @property
    def graph_(self) -> csr_array:
        """The (n, n) weight matrix W, in the order of the training rows."""
        found = self._neighbors
        return self._W if found is None else graph.row_graph(self._W, found.row, found.node)

    def _check_options(self) -> None:
        if self.n_neighbors is not None:
            check_number("n_neighbors", self.n_neighbors, 1, integer=True)
        if isinstance(self.bandwidth, str):
            check_choice("bandwidth", self.bandwidth, ("local", "median"))
        else:
            check_number("bandwidth", self.bandwidth, 0, ends="()")
        check_choice("metric", self.metric, ("euclidean", "cosine", "precomputed"))
        check_choice("solver", self.solver, SOLVERS)
        check_number("tol", self.tol, 0, 1, ends="[)")
        check_number("max_iter", self.max_iter, 1, integer=True)

    def _class_proportions(self) -> np.ndarray | None:
        if self.class_mass is None or isinstance(self.class_mass, bool | np.bool_):
            return self._prior if self.class_mass else None
        prior = np.asarray(self.class_mass)
        numbers = prior.shape == self._prior.shape and prior.dtype.kind in "fiu"
        if not (numbers and np.all((prior > 0) & np.isfinite(prior))):
            raise ValueError(
                f"class_mass={self.class_mass!r} is not usable. Give True, False, or one "
                f"positive proportion for each of the {len(self._prior)} classes."
            )
        return prior

    def _build_graph(self, X: Any, neighbors: Neighbors | None) -> csr_array:
        self._neighbors: Neighbors | None = None
        self.bandwidth_: float | None = None
        if self.metric == "precomputed":
            return read_graph(X)
        k = self.n_neighbors or graph.all_others(X.shape[0])
        if neighbors is None:
            neighbors = Neighbors(X, k, self.metric, draw_seed(self.random_state), self.verbose)
        elif not neighbors.describes(X) or neighbors.frame.metric != self.metric:
            raise ValueError("neighbors was found for other rows or another metric. Search again.")
        self._neighbors = copy(neighbors)
        del self._neighbors.distance, self._neighbors.index  # as large as W, and no use after it
        self.bandwidth_ = graph.fixed_bandwidth(neighbors, self.bandwidth)
        return graph.node_graph(neighbors, k, self.bandwidth_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


def warn_unless_converged(solution: Solution) -> None:
    if not solution.converged:
        warnings.warn(
            f"The {solution.solver!r} solver stopped after {solution.n_iter} steps without "
            "reaching the tolerance at every point, so some labels may be wrong. "
            "Raise max_iter, or use solver='auto' and bandwidth='local'.",
            ConvergenceWarning,
            stacklevel=3,
        )
