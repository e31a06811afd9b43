"""What the graph estimators share: from rows to a graph, and from scores back to rows."""

import warnings
from copy import copy
from typing import Self, TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.class_mass import ClassMass, class_weights, wanted_shares, weigh
from sslcore.estimators.precomputed import read_graph, read_weights
from sslcore.estimators.validation import check_choice, check_number, draw_seed
from sslcore.inputs.scaling import Scaler, needed_scaler
from sslcore.maths import graph
from sslcore.maths.neighbors import Neighbors
from sslcore.maths.solvers import SOLVERS, Options, Solution
from sslcore.numerics.row_sums import normalize_rows
from sslcore.numerics.search import copy_from_nearest
from sslcore.numerics.sparse import group_means, neighbor_matrix
from sslcore.types import Features, Labels, Matrix, Seed

Nearest: TypeAlias = tuple[np.ndarray, np.ndarray]

COPY_WEIGHT = 2.0**-50  # lost to rounding beside any real edge


class GraphClassifier(SemiSupervisedClassifier):
    """Builds the graph, solves where labels can reach, and fills in the rest.

    Subclasses write `_diffuse`. The options and attributes are described in `LabelPropagation`.
    """

    def __init__(
        self,
        n_neighbors: int | None = 10,
        bandwidth: str | float = "local",
        metric: str = "euclidean",
        solver: str = "auto",
        *,
        class_mass: ClassMass = "auto",
        rescale: bool = True,
        tol: float = 1e-6,
        max_iter: int = 10_000,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.bandwidth = bandwidth
        self.metric = metric
        self.solver = solver
        self.class_mass = class_mass
        self.rescale = rescale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _diffuse(
        self, W: csr_array, Y_L: np.ndarray, labeled: np.ndarray, component: np.ndarray
    ) -> tuple[Solution, np.ndarray]:
        """Return every node's raw scores, and its class distribution (zero if it has none)."""
        raise NotImplementedError

    def fit(self, X: Features, y: Labels, neighbors: Neighbors | None = None) -> Self:
        """Label every row of X.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, p)
            The rows, labeled and unlabeled; or W, (n, n), with ``metric="precomputed"``.
        y : array-like of shape (n,)
            Their classes, with a missing value or -1 where there is none.
        neighbors : Neighbors, optional
            ``Neighbors(X, k)``, which saves the search in repeated fits. If X has to be rescaled,
            it is searched again.
        """
        self._check_options()
        X, codes = self._check_fit(X, y)
        known, one_hot = codes >= 0, np.eye(len(self.classes_))[codes[codes >= 0]]
        wanted_shares(self.class_mass, one_hot.sum(axis=0))  # refuse a bad option before the work
        W = self._W = self._build_graph(X, codes, neighbors)

        # Identical rows are one node, which takes the mean of their labels.
        node = np.arange(len(codes)) if self._neighbors is None else self._neighbors.node
        labeled_nodes, first, group = np.unique(node[known], return_index=True, return_inverse=True)
        labeled = np.zeros(W.shape[0], bool)
        labeled[labeled_nodes] = True
        self._labeled_rows = np.flatnonzero(known)[first]
        scores, F = self._solve(W, group_means(one_hot, group), labeled)

        if self._neighbors is None:
            unreached = F.sum(axis=1) == 0
            voting = ~unreached
        else:
            unreached = copy_from_nearest(F, self._neighbors.points)
            voting = np.ones(len(codes), bool)
        self._F, self._prior = F, one_hot.mean(axis=0)
        self.class_weights_ = class_weights(
            self.class_mass, F, node[voting], codes[voting], lambda nodes, Y: W[nodes] @ Y
        )
        self.scores_, self.unreached_ = scores.take(node, axis=0), unreached[node]
        self.label_distributions_ = self._decide(F).take(node, axis=0)
        self._keep_labels(known, one_hot)
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def _solve(
        self, W: csr_array, Y_L: np.ndarray, labeled: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the scores and the class distributions: zero where no label can reach."""
        component = graph.components(W)
        reached = ~graph.reachability(W, labeled, component).unreached
        W_reached = W if reached.all() else W[reached][:, reached]
        solution, found = self._diffuse(W_reached, Y_L, labeled[reached], component[reached])
        warn_unless_converged(solution, stacklevel=4)
        self.solver_, self.n_iter_ = solution.solver, solution.n_iter
        self.residuals_ = solution.residuals
        if reached.all():
            return solution.value, found
        scores, F = np.zeros((2, len(reached), found.shape[1]))
        scores[reached], F[reached] = solution.value, found
        return scores, F

    def _solver_options(self) -> Options:
        return Options(
            solver=self.solver, tol=self.tol, max_iter=self.max_iter, verbose=self.verbose
        )

    def _decide(self, F: np.ndarray) -> np.ndarray:
        """Apply `class_weights_`. A zero row, which no label reaches, takes the class prior."""
        decided = weigh(F, self.class_weights_)
        if self._neighbors is None:
            decided[F.sum(axis=1) == 0] = self._prior
        return decided

    def _keep_labels(self, known: np.ndarray, one_hot: np.ndarray) -> None:
        """Restore the given labels, in a method that never overrules them."""

    def _extend(self, weights: csr_array) -> np.ndarray:
        """Return the distributions that the method's equation gives new nodes with these edges."""
        return normalize_rows(weights @ self._F)

    def predict_proba(self, X: Features) -> np.ndarray:
        """Average the distributions of each row's nearest training points, by edge weight.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, p)
            New rows; or, with ``metric="precomputed"``, their (m, n) weights to the training rows.
        """
        X = self._check_predict(X)
        if self._neighbors is None:
            return self._decide(self._extend(read_weights(X)))
        X = X if self.scaler_ is None else self.scaler_.transform(X)
        return self._vote(nearest_nodes(self._neighbors, self.n_neighbors or graph.USUAL_K, X))

    def _vote(self, nearest: Nearest) -> np.ndarray:
        """Finish `predict_proba` from a search, which the models of a blend can share."""
        assert self._neighbors is not None
        sigma = None if self.bandwidth_ is None else self.bandwidth_ / self._neighbors.frame.unit
        F = average(self._F, nearest, self.n_neighbors or graph.USUAL_K, sigma)
        return self._decide(normalize_rows(F))

    @property
    def graph_(self) -> csr_array:
        """The (n, n) weight matrix W that was solved, in the order of the training rows.

        Of identical rows, the first labeled one (or else the first) holds the node's edges. The
        others hang on it by a weight too faint to change any row's class distribution.
        """
        found = self._neighbors
        if found is None:
            return self._W
        row = found.row.copy()
        row[found.node[self._labeled_rows]] = self._labeled_rows
        return graph.row_graph(self._W, row, found.node, COPY_WEIGHT)

    def _check_options(self) -> None:
        if self.n_neighbors is not None:
            check_number("n_neighbors", self.n_neighbors, 1, integer=True)
        if isinstance(self.bandwidth, str):
            check_choice("bandwidth", self.bandwidth, ("local", "median"))
        else:
            check_number("bandwidth", self.bandwidth, 0, ends="()")
        check_choice("metric", self.metric, ("euclidean", "cosine", "precomputed"))
        check_choice("rescale", self.rescale, (True, False))
        check_choice("solver", self.solver, SOLVERS)
        check_number("tol", self.tol, 0, 1, ends="[)")
        check_number("max_iter", self.max_iter, 1, integer=True)

    def _build_graph(self, X: Matrix, codes: np.ndarray, neighbors: Neighbors | None) -> csr_array:
        self._neighbors: Neighbors | None = None
        self.bandwidth_: float | None = None
        self.scaler_: Scaler | None = None
        if self.metric == "precomputed":
            return read_graph(X)
        k = self.n_neighbors or graph.all_others(X.shape[0])
        if neighbors and not (neighbors.describes(X) and neighbors.frame.metric == self.metric):
            raise ValueError("neighbors was found for other rows or another metric. Search again.")
        # A number for σ is a distance in X as it is, and the cosine metric compares whole rows.
        if self.rescale and self.metric == "euclidean" and isinstance(self.bandwidth, str):
            self.scaler_ = needed_scaler(X, codes)
        if self.scaler_ is not None:
            X, neighbors = self.scaler_.transform(X), None
        if neighbors is None:
            neighbors = Neighbors(X, k, self.metric, draw_seed(self.random_state), self.verbose)
        self._neighbors = copy(neighbors)
        del self._neighbors.distance, self._neighbors.index  # as large as W, and no use after it
        self.bandwidth_ = graph.fixed_bandwidth(neighbors, self.bandwidth)
        return self._node_graph(neighbors, k)

    def _node_graph(self, neighbors: Neighbors, k: int) -> csr_array:
        return graph.node_graph(neighbors, k, self.bandwidth_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


def nearest_nodes(found: Neighbors, k: int, X: Matrix) -> Nearest:
    """Return the distances from new rows to their k nearest nodes, and those nodes."""
    return found.search.query(found.frame.place(X), min(k, len(found.row)))


def average(F: np.ndarray, nearest: Nearest, k: int, sigma: float | None = None) -> np.ndarray:
    """Give each new row the mean of F over its first k nodes, by edge weight."""
    distance, index = (part[:, :k] for part in nearest)
    weights = softmax(graph.log_weights(distance, sigma), axis=1)  # no underflow far away
    weights[distance[:, 0] == 0] = np.arange(index.shape[1]) == 0  # a training row keeps its own
    return neighbor_matrix(weights, index, len(F)) @ F


def warn_unless_converged(solution: Solution, stacklevel: int = 3) -> None:
    """Warn the caller of `fit` if the solver ran out of steps."""
    if not solution.converged:
        warnings.warn(
            f"The {solution.solver!r} solver stopped after {solution.n_iter} steps without "
            "reaching the tolerance at every point, so some labels may be wrong. "
            "Raise max_iter, or use solver='auto' and bandwidth='local'.",
            ConvergenceWarning,
            stacklevel=stacklevel,
        )
