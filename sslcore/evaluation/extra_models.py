"""Models that `compare` tries, and that neither the textbook nor scikit-learn provides."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.kernel_ridge import KernelRidge
from sklearn.utils.class_weight import compute_sample_weight

from sslcore.estimators.label_propagation import LabelPropagation
from sslcore.maths.neighbors import Neighbors
from sslcore.numerics.sparse import neighbor_matrix
from sslcore.types import Matrix


class KernelClassifier(BaseEstimator):
    """Least squares on one-hot labels with an RBF kernel, every class weighing the same.

    It is as accurate as an SVM, and one linear solve serves any number of classes.
    """

    class_weight = "balanced"

    def __init__(self, gamma: float, alpha: float) -> None:
        self.gamma, self.alpha = gamma, alpha

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        Y = np.eye(y.max() + 1)[y] - 1 / (y.max() + 1)
        self.ridge_ = KernelRidge(self.alpha, kernel="rbf", gamma=self.gamma)
        self.ridge_.fit(X.astype(float), Y, compute_sample_weight("balanced", y))
        return self

    def decision_function(self, X: Matrix) -> np.ndarray:
        return self.ridge_.predict(X)

    def predict(self, X: Matrix) -> np.ndarray:
        return self.decision_function(X).argmax(axis=1)


class MutualPropagation(LabelPropagation):
    """Label propagation on a graph that favours rows which are among each other's nearest.

    Most edges that join two classes are one-sided: a stray row reaches into a dense cluster, and
    the cluster does not reach back. With A_ij = 1 / r³ if j is the r-th nearest row to i, the
    weight is √(A_ij A_ji) + (A_ij + A_ji) / 100. The second term keeps stray rows attached.
    The graph uses all the neighbours that `fit` is given, and new rows use `n_neighbors`.
    """

    def _node_graph(self, neighbors: Neighbors, k: int) -> csr_array:
        index = neighbors.index
        closeness = np.arange(1.0, index.shape[1] + 1) ** -3
        A = neighbor_matrix(np.tile(closeness, (len(index), 1)), index, len(index))
        return (A * A.T).sqrt() + (A + A.T) / 100


class Whitener(TransformerMixin, BaseEstimator):
    """Give every direction of the rows about the same variance, however faint it was.

    A linear model then needs no labels to learn how the columns are correlated. A direction of
    variance v is divided by √(v + a tenth of the mean variance), so that noise is not blown up.
    """

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        v, directions = np.linalg.eigh(np.cov(X, rowvar=False))
        softened = v + v.mean() / 10
        self.mean_ = X.mean(axis=0)
        self.axes_ = directions / np.sqrt(softened * np.sum(v / softened))  # variances sum to 1
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return (X - self.mean_) @ self.axes_
