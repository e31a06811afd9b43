"""Entropy minimization (48.3.1): logistic regression that wants to be sure of unlabeled rows."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from tqdm import tqdm

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.scaling import LINEAR_LIMIT, CommonScale
from sslcore.estimators.validation import check_number
from sslcore.maths.losses import entropy_descent
from sslcore.numerics.threads import one_blas_thread

BACK_OFF = (1, 1 / 3, 1 / 9, 0)
"""The multiples of l / u that the default weight tries, in turn."""
KEPT = 0.7
"""A class is starved below this part of its share."""


class EntropyMinimization(SemiSupervisedClassifier):
    """Minimize Eq. 48.1, plus a ridge penalty, over linear softmax models.

    It assumes that a flat, nearly empty gap separates the classes. Where they overlap there is no
    gap to find, and it can end below logistic regression. L-BFGS starts from the supervised fit and
    reaches a local minimum; a step costs two products with X.

    Parameters
    ----------
    unlabeled_weight : float, optional
        The lambda of Eq. 48.1. With 0 this is logistic regression. The default starts at l / u,
        which gives the unlabeled rows together the weight of the labeled ones. But entropy also
        falls when one class swallows another, so it backs off, to 0 if need be, until no class
        is starved: left with under 70% of its share, both of the labels and of the supervised
        fit's predictions. A number is used as it is.
    C : float
        Inverse strength of the penalty, as in `LogisticRegression`, on X rescaled to a mean column
        variance of 1. Without a penalty any boundary could be made certain, by steepening it.
    max_iter, tol : int, float
        Stop when no entry of the gradient, per labeled row, exceeds `tol`.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    unlabeled_weight_ : float
        The lambda that the fit minimizes Eq. 48.1 for.
    coef_, intercept_ : ndarray
        One row and one number per class: the logits are ``X @ coef_.T + intercept_``.
    history_ : dict of arrays
        For each step from the supervised fit on, the "objective" of Eq. 48.1 and the "surrogate"
        of Eq. 48.2 at its best labels, both with the penalty.

    Examples
    --------
    >>> X = [[0], [1], [2], [3], [4], [5], [9], [10], [11], [12]]
    >>> EntropyMinimization().fit(X, [0, -1, -1, -1, -1, -1, 1, -1, -1, -1]).transduction_
    array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1])
    """

    def __init__(
        self,
        unlabeled_weight: float | None = None,
        *,
        C: float = 10.0,
        max_iter: int = 1000,
        tol: float = 1e-4,
        verbose: bool = False,
    ) -> None:
        self.unlabeled_weight = unlabeled_weight
        self.C = C
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on labeled and unlabeled rows together."""
        if self.unlabeled_weight is not None:
            check_number("unlabeled_weight", self.unlabeled_weight, 0)
        check_number("C", self.C, 0, ends="(]")
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_number("tol", self.tol, 0, ends="(]")
        X, codes = self._check_fit(X, y)
        scaler = CommonScale(LINEAR_LIMIT).fit(X)
        scaled, labeled = scaler.transform(X.astype(float, copy=False)), codes >= 0
        l, u, n_classes = labeled.sum(), max((~labeled).sum(), 1), len(self.classes_)

        def classify(theta: np.ndarray) -> np.ndarray:
            return (scaled @ theta[:-1] + theta[-1]).argmax(axis=1)

        def shares(theta: np.ndarray) -> np.ndarray:
            return np.bincount(classify(theta)[~labeled], minlength=n_classes) / u

        start = np.zeros((X.shape[1] + 1, n_classes))  # the last row is the intercept
        start = self._descend(start, scaled[labeled], codes[labeled], 0)
        floor = KEPT * np.minimum(shares(start), np.bincount(codes[labeled]) / l)
        given = self.unlabeled_weight
        for weight in [float(step * l / u) for step in BACK_OFF] if given is None else [given]:
            theta = self._descend(start, scaled, codes, weight)
            if (shares(theta) >= floor).all():
                break

        self.unlabeled_weight_ = weight
        self.coef_ = theta[:-1].T / scaler.scale_
        self.intercept_ = theta[-1] - (0 if scaler.center_ is None else self.coef_ @ scaler.center_)
        self.transduction_ = self.classes_[np.where(labeled, codes, classify(theta))]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the softmax of the linear scores."""
        return softmax(self._check_predict(X) @ self.coef_.T + self.intercept_, axis=1)

    def _descend(self, start: np.ndarray, X: Any, codes: np.ndarray, weight: float) -> np.ndarray:
        """Run L-BFGS from `start`, and set `history_` and `n_iter_`."""
        # Two classes have the weights -w/2 and w/2, and scikit-learn's penalty is on w.
        ridge = (2 if start.shape[1] == 2 else 1) / self.C
        l = np.sum(codes >= 0)
        latest: list[tuple[float, float]] = []

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            W, b = np.split(flat.reshape(start.shape), [-1])
            Z = (W.T @ X.T).T + b  # in this memory order, sums along a row are much faster
            J, G, surrogate = entropy_descent(Z, codes, weight)
            penalty = ridge / 2 * np.sum(W**2)
            latest[:] = [(J + penalty, surrogate + penalty)]
            return (J + penalty) / l, np.vstack([X.T @ G + ridge * W, G.sum(axis=0)]).ravel() / l

        def record(_: np.ndarray) -> None:
            steps.extend(latest)  # L-BFGS accepts the point that it evaluated last
            progress.update()

        loss(start)
        steps = latest.copy()
        options = {"maxiter": self.max_iter, "gtol": self.tol, "ftol": 1e-14}
        progress = tqdm(desc="Steps", disable=not self.verbose, leave=False)
        with progress, one_blas_thread():
            result = minimize(
                loss, start.ravel(), method="L-BFGS-B", jac=True, callback=record, options=options
            )
        if result.nit >= self.max_iter:
            warnings.warn(
                f"Eq. 48.1 was still falling after max_iter={self.max_iter} steps. "
                "Raise max_iter, or bring the columns of X to similar scales.",
                ConvergenceWarning,
                stacklevel=3,
            )
        self.history_ = dict(zip(("objective", "surrogate"), np.transpose(steps), strict=True))
        self.n_iter_ = len(steps)
        return result.x.reshape(start.shape)
