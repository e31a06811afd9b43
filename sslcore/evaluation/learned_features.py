"""Features that are learned from all rows, so that a few labels go further on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.mixture import GaussianMixture

from sslcore.estimators.graph_base import Nearest, average, nearest_nodes
from sslcore.maths.graph import degrees
from sslcore.maths.neighbors import Neighbors
from sslcore.maths.solvers import solve
from sslcore.numerics.quiet import quietly
from sslcore.numerics.sparse import diagonal_matrix, neighbor_matrix
from sslcore.numerics.threads import one_blas_thread, one_openmp_thread

CLUSTERED_ROWS = 3_000
"""The clusters are found from a sample of at most this many rows."""


def mutual_graph(neighbors: Neighbors, power: float, one_sided: float) -> csr_array:
    """Return a graph that favours rows which are among each other's nearest.

    Most edges that join two classes are one-sided: a stray row reaches into a dense cluster, and
    the cluster does not reach back. With A_ij = 1 / r^power if j is the r-th nearest row to i, the
    weight is √(A_ij A_ji) + one_sided (A_ij + A_ji). The second term keeps stray rows attached.
    """
    index = neighbors.index
    closeness = np.arange(1.0, index.shape[1] + 1) ** -power
    A = neighbor_matrix(np.tile(closeness, (len(index), 1)), index, len(index))
    return (A * A.T).sqrt() + one_sided * (A + A.T)


@dataclass(frozen=True)
class Search:
    """The step from new rows to their nearest nodes. Steps with the same `neighbors` are equal."""

    neighbors: Neighbors

    def transform(self, X: np.ndarray) -> Nearest:
        return nearest_nodes(self.neighbors, self.neighbors.k, X)


class GraphKernel:
    """Features on which ridge regression is kernel regression with K = (L + D / 100)⁻².

    One inverse is label spreading's, with α near 0.99 (Eq. 48.6). It has a spike at each label,
    so a fit can match the labels while it stays nearly flat on all other rows. Applied twice, it
    is smooth there. Only the columns of the labeled rows are computed, and their classes play no
    part. The features are K[:, L] K[L, L]^(-1/2), whose inner products with a labeled row give K.
    """

    def __init__(self, neighbors: Neighbors, is_labeled: np.ndarray) -> None:
        W = mutual_graph(neighbors, power=1, one_sided=0.1)
        A = diagonal_matrix(1.01 * degrees(W)) - W
        labeled = np.unique(neighbors.node[is_labeled])
        K = (np.arange(W.shape[0])[:, None] == labeled).astype(float)
        for _ in range(2):
            K = solve(A, K - K.mean(axis=0), tol=1e-3).value
        K = K - K.mean(axis=0)
        K /= np.diag(K[labeled]).mean() or 1
        v, directions = np.linalg.eigh((K[labeled] + K[labeled].T) / 2)
        self.features_ = K @ (directions / np.sqrt(abs(v) + 1e-3) @ directions.T)

    def transform(self, nearest: Nearest) -> np.ndarray:
        """Return the features of new rows, from what `Search` found for them."""
        return average(self.features_, nearest, 5)


class Clusters(TransformerMixin, BaseEstimator):
    """How far each row belongs to each Gaussian of a mixture that was fitted without labels.

    The labels then only have to name the clusters. Each column is centred.
    """

    def __init__(self, n_clusters: int, random_state: int) -> None:
        self.n_clusters, self.random_state = n_clusters, random_state

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        sample = np.random.default_rng(self.random_state).permutation(X)[:CLUSTERED_ROWS]
        mixture = GaussianMixture(
            min(self.n_clusters, len(np.unique(sample.round(6), axis=0))),
            covariance_type="tied",
            reg_covar=1e-3,
            max_iter=30,
            random_state=self.random_state,
        )
        with quietly(), one_blas_thread(), one_openmp_thread():
            self.mixture_ = mixture.fit(sample.astype(float))
        self.mean_ = mixture.predict_proba(sample).mean(axis=0)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.mixture_.predict_proba(X) - self.mean_


class Whitener(TransformerMixin, BaseEstimator):
    """Give every direction of the rows about the same variance, however faint it was.

    A linear model then needs no labels to learn how the columns are correlated. A direction of
    variance v is divided by √(v + a `softening` share of the mean), so that noise is not blown up.
    """

    softening = 0.01

    def _differences(self, X: np.ndarray) -> np.ndarray:
        return X - self.mean_

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        self.mean_ = X.mean(axis=0)
        D = self._differences(X)
        scatter = D.T @ D
        with one_blas_thread():
            v, directions = np.linalg.eigh(scatter)
        axes = directions / np.sqrt(v + self.softening * v.mean())
        self.axes_ = axes / np.sqrt((X @ axes).var(axis=0).sum())  # the variances sum to 1
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return (X - self.mean_) @ self.axes_


class LocalWhitener(Whitener):
    """Even out the directions in which neighbours differ.

    Neighbours mostly share a class, so their differences show how a class varies within itself.
    Shrinking those directions is what discriminant analysis does, here without any label.
    """

    softening = 0.1

    def __init__(self, neighbors: Neighbors) -> None:
        self.neighbors = neighbors

    def _differences(self, X: np.ndarray) -> np.ndarray:
        nodes = X[self.neighbors.row]
        return (nodes[:, None] - nodes[self.neighbors.index[:, :5]]).reshape(-1, X.shape[1])
