"""Models that `compare` tries, and that neither the textbook nor scikit-learn provides."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.utils.class_weight import compute_sample_weight

from sslcore.estimators.label_propagation import LabelPropagation
from sslcore.evaluation.learned_features import mutual_graph
from sslcore.maths.neighbors import Neighbors
from sslcore.types import Matrix


class LeastSquaresClassifier(BaseEstimator):
    """Regression on one-hot labels, every class weighing the same.

    It is as accurate as an SVM, and one linear solve serves any number of classes.
    """

    class_weight = "balanced"

    def _regressor(self) -> Ridge | KernelRidge:
        raise NotImplementedError

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        Y = np.eye(y.max() + 1)[y] - 1 / (y.max() + 1)
        weights = compute_sample_weight("balanced", y)
        self.ridge_ = self._regressor().fit(X.astype(float), Y, weights)
        return self

    def decision_function(self, X: Matrix) -> np.ndarray:
        return self.ridge_.predict(X)

    def predict(self, X: Matrix) -> np.ndarray:
        return self.decision_function(X).argmax(axis=1)


class KernelClassifier(LeastSquaresClassifier):
    """Least squares with one of scikit-learn's kernels."""

    def __init__(self, gamma: float, alpha: float, kernel: str = "rbf") -> None:
        self.gamma, self.alpha, self.kernel = gamma, alpha, kernel

    def _regressor(self) -> KernelRidge:
        return KernelRidge(self.alpha, kernel=self.kernel, gamma=self.gamma)


class CentredRidge(LeastSquaresClassifier):
    """Linear least squares on features that were centred on all rows.

    A few labels place a boundary's direction better than its offset. So the fitted intercept is
    dropped, and the boundary passes through the mean of all rows.
    """

    def __init__(self, alpha: float) -> None:
        self.alpha = alpha

    def _regressor(self) -> Ridge:
        return Ridge(self.alpha)

    def decision_function(self, X: Matrix) -> np.ndarray:
        return X @ self.ridge_.coef_.T


class MutualPropagation(LabelPropagation):
    """Label propagation on a `mutual_graph` that keeps little but each row's very nearest.

    The graph uses all the neighbours that `fit` is given, and new rows use three. The rows are
    taken to be scaled already.
    """

    def __init__(self, power: float) -> None:
        super().__init__(3, class_mass=False, rescale=False, tol=1e-4)
        self.power = power

    def _node_graph(self, neighbors: Neighbors, k: int) -> csr_array:
        return mutual_graph(neighbors, self.power, one_sided=0.01)
