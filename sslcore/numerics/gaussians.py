"""The densities and scatter of K Gaussians, computed without centring X, so that it stays sparse.

Covariances are (K, p, p) if the kind is "full", (1, p, p) if "tied", (K, p) if "diag", (K, 1) if
"spherical" and (1, 1) if "isotropic". Arrays over components and rows are (K, n).
"""

from functools import cached_property

import numpy as np
from sklearn.utils.extmath import safe_sparse_dot

from sslcore.types import Matrix

MATRICES = ("full", "tied")
SCALARS = ("spherical", "isotropic")


class Rows:
    """X and the weights of its rows, with the sums that every EM step would otherwise repeat."""

    def __init__(self, X: Matrix, kind: str, weights: np.ndarray | None = None) -> None:
        self.X, self.kind, self.weights = X, kind, weights
        self._total = 0.0 if weights is None else weights.sum()

    def log_densities(self, means: np.ndarray, covariances: np.ndarray) -> np.ndarray:
        """Return log N(x_i; μ_k, Σ_k), from (x - μ)ᵀΣ⁻¹(x - μ) = xᵀΣ⁻¹x - 2μᵀΣ⁻¹x + μᵀΣ⁻¹μ."""
        p = means.shape[1]
        if self.kind in MATRICES:
            precisions, log_det = np.linalg.inv(covariances), np.linalg.slogdet(covariances)[1]
            pulls = (precisions @ means[:, :, None])[:, :, 0]
        else:
            precisions, log_det = 1 / covariances, p * np.log(covariances).mean(axis=1)
            pulls = precisions * means
        constant = p * np.log(2 * np.pi) + log_det + (pulls * means).sum(axis=1)
        densities = np.subtract(pulls @ self.X.T, constant[:, None] / 2, order="C")
        densities -= self._quadratic(precisions) / 2
        return densities

    def _quadratic(self, precisions: np.ndarray) -> np.ndarray | float:
        """Return xᵀΣ⁻¹x.

        If Σ is tied, the term cancels in Bayes' rule and only its sum enters the objective. So
        every row is given the weighted mean, which costs p² in place of np².
        """
        X = self.X
        if self.kind == "full":
            return np.array([((X @ P) * X).sum(axis=1) for P in precisions])
        if self.kind == "tied":
            return np.sum(precisions * self._gram) / self._total if self._total else 0
        return X.shape[1] / precisions.shape[1] * precisions @ self._squares.T

    def scatter(self, R: np.ndarray, means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return Σ_i R_ki (x_i - μ_k)(x_i - μ_k)ᵀ and Σ_i R_ki, in the shape of the covariances."""
        X, N = self.X, R.sum(axis=1, keepdims=True)
        if self.kind == "full":
            S = np.array([((X - m).T * r) @ (X - m) for m, r in zip(means, R, strict=True)])
            return S, N[:, :, None]
        if self.kind == "tied":
            # The total scatter less that between the means, both about the mean of all rows.
            center, total = self._center, self._total
            between = (N * (means - center)).T @ (means - center)
            return (self._gram - total * np.outer(center, center) - between)[None], N.sum()
        S = np.maximum(R @ self._squares - N * self._square(means), 0)
        return (S.sum(keepdims=True), N.sum()) if self.kind == "isotropic" else (S, N)

    def shaped(self, variances: np.ndarray) -> np.ndarray:
        """Return diag(variances) in the shape of one covariance."""
        if self.kind in MATRICES:
            return np.diag(variances)
        return variances.mean(keepdims=True) if self.kind in SCALARS else variances

    def misfit(self, covariances: np.ndarray, target: np.ndarray) -> float:
        """Return the sum of log det Σ + tr(Σ⁻¹ target), which is least where every Σ = target."""
        if self.kind in MATRICES:
            trace = np.sum(np.linalg.inv(covariances) * target)
            return float(np.linalg.slogdet(covariances)[1].sum() + trace)
        each = np.log(covariances) + target / covariances
        return float(self.X.shape[1] * each.mean(axis=1).sum())

    def _square(self, A: Matrix) -> Matrix:
        return (A * A).mean(axis=1)[:, None] if self.kind in SCALARS else A * A

    @cached_property
    def _squares(self) -> Matrix:
        return self._square(self.X)

    @cached_property
    def _center(self) -> np.ndarray:
        return self.weights @ self.X / self._total

    @cached_property
    def _gram(self) -> np.ndarray:
        return safe_sparse_dot(self.X.T * self.weights, self.X, dense_output=True)
