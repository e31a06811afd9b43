"""Entropy minimization (48.3.1): logistic regression that wants to be sure of unlabeled rows."""

import warnings
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from tqdm import tqdm

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.rare_classes import rare_class_shifts
from sslcore.estimators.validation import check_choice, check_number
from sslcore.inputs.coordinates import Coordinates
from sslcore.maths.losses import entropy_descent, hard_labels, surrogate_objective
from sslcore.maths.selection import most_probable
from sslcore.numerics.threads import one_blas_thread
from sslcore.types import Features, Labels, Matrix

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
        Inverse strength of the penalty, as in `LogisticRegression`, on the rescaled X. Without a
        penalty any boundary could be made certain, by steepening it.
    rescale : bool
        Draw in wild values, even out columns in different units, and bring the mean column
        variance to 1. With False, X is used as it is given.
    max_iter : int
        Most steps of L-BFGS.
    tol : float
        Stop when no entry of the gradient, per labeled row, exceeds `tol`.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    unlabeled_weight_ : float
        The lambda that the fit minimizes Eq. 48.1 for.
    coef_ : ndarray of shape (C, p)
        The weights, in the units of X.
    intercept_ : ndarray of shape (C,)
        The logits of a row with no wild value are ``x @ coef_.T + intercept_``.
    class_shifts_ : ndarray of shape (C,)
        Added to the scores so that a rare class does not vanish; finding that out costs a second
        fit. Zero if no class is starved, or if `unlabeled_weight` is given.
    history_ : dict of arrays
        For each step from the supervised fit on, the "objective" of Eq. 48.1 and the "surrogate"
        of Eq. 48.2 at its best labels, both with the penalty.

    Examples
    --------
    >>> from sslcore import EntropyMinimization
    >>> X = [[0], [1], [2], [3], [4], [5], [9], [10], [11], [12]]
    >>> EntropyMinimization().fit(X, [0, -1, -1, -1, -1, -1, 1, -1, -1, -1]).transduction_
    array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1])
    """

    def __init__(
        self,
        unlabeled_weight: float | None = None,
        *,
        C: float = 10.0,
        rescale: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
        verbose: bool = False,
    ) -> None:
        self.unlabeled_weight = unlabeled_weight
        self.C = C
        self.rescale = rescale
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose

    def fit(self, X: Features, y: Labels) -> Self:
        """Fit on labeled and unlabeled rows together.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, p)
            The rows, as numbers.
        y : array-like of shape (n,)
            Each row's class, with a missing value or -1 where there is none.
        """
        if self.unlabeled_weight is not None:
            check_number("unlabeled_weight", self.unlabeled_weight, 0)
        check_number("C", self.C, 0, ends="(]")
        check_choice("rescale", self.rescale, (True, False))
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_number("tol", self.tol, 0, ends="(]")
        rows, codes = self._check_fit(X, y)
        self._coordinates = Coordinates("column", self.rescale).fit(rows, codes)
        X, L = self._coordinates.transform(rows), codes >= 0
        l, u, n_classes = L.sum(), max((~L).sum(), 1), len(self.classes_)

        def shares(theta: np.ndarray) -> np.ndarray:
            return np.bincount(most_probable(_logits(X, theta))[~L], minlength=n_classes) / u

        supervised = self._descend(np.zeros((n_classes, X.shape[1] + 1)), X[L], codes[L], 0)
        floor = KEPT * np.minimum(shares(supervised), np.bincount(codes[L]) / l)
        given = self.unlabeled_weight
        for weight in [float(step * l / u) for step in BACK_OFF] if given is None else [given]:
            theta = self._descend(supervised, X, codes, weight)
            if (shares(theta) >= floor).all():
                break

        self.class_shifts_ = np.zeros(n_classes)
        if given is None:
            self.class_shifts_ = rare_class_shifts(self, rows, codes, _logits(X, theta))
        theta[:, -1] += self.class_shifts_
        self._theta, self.unlabeled_weight_ = theta, weight
        self.coef_, self.intercept_ = self._coordinates.original(theta[:, :-1], theta[:, -1])
        self.transduction_ = self.classes_[np.where(L, codes, most_probable(_logits(X, theta)))]
        return self

    def predict_proba(self, X: Features) -> np.ndarray:
        """Return the (m, C) softmax of the linear scores.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, p)
            Rows with the columns that `fit` saw.
        """
        X = self._check_predict(X)
        return softmax(_logits(self._coordinates.transform(X), self._theta), axis=1)

    def _descend(
        self, start: np.ndarray, X: Matrix, codes: np.ndarray, weight: float
    ) -> np.ndarray:
        """Run L-BFGS on Eq. 48.1 from `start`, and set `history_` and `n_iter_`."""
        # Two classes have the weights -w/2 and w/2, and scikit-learn's penalty is on w.
        ridge = (2 if len(start) == 2 else 1) / self.C
        l = np.sum(codes >= 0)
        steps, Z, J, penalty = [], np.empty(0), 0.0, 0.0

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            nonlocal Z, J, penalty
            theta = flat.reshape(start.shape)
            Z, W = _logits(X, theta), theta[:, :-1]
            (J, G), penalty = entropy_descent(Z, codes, weight), ridge / 2 * np.sum(W**2)
            gradient = np.column_stack([G.T @ X + ridge * W, G.sum(axis=0)])
            return (J + penalty) / l, gradient.ravel() / l

        def record(_: np.ndarray) -> None:  # L-BFGS accepts the point that it evaluated last
            P = np.maximum(softmax(Z, axis=1), 1e-300)
            surrogate = surrogate_objective(P, codes, hard_labels(P[codes < 0]), weight)
            steps.append((J + penalty, surrogate + penalty))
            progress.update()

        options = {"maxiter": self.max_iter, "gtol": self.tol, "ftol": 1e-14}
        with (
            tqdm(desc="Steps", disable=not self.verbose, leave=False) as progress,
            one_blas_thread(),
        ):
            loss(start)
            record(start)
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


def _logits(X: Matrix, theta: np.ndarray) -> np.ndarray:
    """Return X W' + b, where theta is [W b]. In this memory order, sums along a row are quick."""
    return (theta[:, :-1] @ X.T).T + theta[:, -1]
