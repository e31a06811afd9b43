"""Logistic regression from a warm start: the fit that each round of self-training repeats.

theta is (C, p + 1), with the intercepts in its last column. Two classes have one row, as in
scikit-learn: the log-odds of the second.
"""

from typing import Any

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import expit, softmax

from sslcore.numerics.threads import one_blas_thread


def logistic_proba(theta: np.ndarray, X: Any) -> np.ndarray:
    """Return the (n, C) class probabilities."""
    Z = _logits(theta, X)
    return (expit(np.r_[-Z, Z]) if len(Z) == 1 else softmax(Z, axis=0)).T


def log_loss(theta: np.ndarray, X: Any, Y: np.ndarray) -> tuple[float, np.ndarray]:
    """Return -Σ log p(y | x), and its gradient (P - Y) [X 1].

    Y has a row for each row of theta, with ones at the points of that class. The loss of a point
    is log Σ exp(z) less the logit z of its own class. The first of two classes has logit 0.
    """
    Z = _logits(theta, X)
    own = np.einsum("ij,ij->j", Y, Z)
    top = np.maximum(Z[0], 0) if len(Z) == 1 else Z.max(axis=0)  # against overflow
    Z -= top
    P = np.exp(Z, out=Z)
    total = P[0] + np.exp(-top) if len(Z) == 1 else P.sum(axis=0)
    P /= total
    P -= Y
    gradient = np.column_stack([P.astype(X.dtype, copy=False) @ X, P.sum(axis=1)])
    return np.sum(top - own + np.log(total)), gradient


def _logits(theta: np.ndarray, X: Any) -> np.ndarray:
    """Return a row for each row of theta. In that order, sums over classes are much faster."""
    Z = np.ascontiguousarray(theta[:, :-1].astype(X.dtype, copy=False) @ X.T, float)
    Z += theta[:, -1:]
    return Z


def refit(
    start: np.ndarray, X: Any, codes: np.ndarray, C: float, tol: float, max_iter: int
) -> OptimizeResult:
    """Minimize (log-loss + ‖weights‖² / 2C) / l over the l rows whose code is not -1.

    The objective, the optimizer and the meaning of `tol` are those of `LogisticRegression`.
    """
    rows = np.flatnonzero(codes >= 0)
    classes = np.arange(len(start)) if len(start) > 1 else np.array([1])
    X, Y = X[rows], (codes[rows] == classes[:, None]).astype(float)
    ridge = np.append(np.full(X.shape[1], 1 / C), 0)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        theta = flat.reshape(start.shape)
        J, G = log_loss(theta, X, Y)
        pull = ridge * theta
        return (J + np.sum(pull * theta) / 2) / len(rows), (G + pull).ravel() / len(rows)

    options = {"gtol": tol, "ftol": 1e-14, "maxiter": max_iter, "maxls": 50}
    with one_blas_thread(spare_numpy=True):
        return minimize(objective, start.ravel(), method="L-BFGS-B", jac=True, options=options)
