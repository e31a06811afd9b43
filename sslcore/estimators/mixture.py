"""A Gaussian mixture fitted to labeled and unlabeled rows (48.7)."""

import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from tqdm import tqdm

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.validation import check_choice, check_number
from sslcore.maths import mixtures
from sslcore.numerics.moments import center_of, column_moments, shifted
from sslcore.types import Matrix

KINDS = ("auto", "spherical", "diag", "tied", "full")
MAX_COVARIANCE_ENTRIES = 25_000_000
MAX_DENSE_ENTRIES = 100_000_000


class MixtureEM(SemiSupervisedClassifier):
    """Model each class as one or more Gaussians, and fit them to all rows by EM.

    Unlabeled rows help when the classes do have that shape. When they do not, a large pool
    can outvote the labels and hurt; `unlabeled_weight` limits its say. New points are
    classified by Bayes' rule. With K components a step costs O(npK), or O(np²K) for full
    covariances. Covariances of more than 25 million entries in all (5,000 features if tied)
    are refused, and so are full covariances on a sparse X of more than 100 million cells.

    Parameters
    ----------
    covariance_type : {"auto", "spherical", "diag", "tied", "full"}
        A variance per component, a variance per component and feature, one matrix for all
        components, or a matrix each. "auto" is "tied" given ten rows per feature and at most
        500 features, and "spherical" otherwise.
    n_components : int
        Gaussians per class.
    unlabeled_weight : float
        What an unlabeled row counts for beside a labeled one. 0 gives the supervised fit.
    shrinkage : float
        Strength of the prior that pulls covariances toward the overall spread of the data.
        1 is worth one row per variance, or p rows per matrix, which keeps the fit sound when
        labels are fewer than features.
    n_init : int
        Random starts, used when `n_components` > 1. The best objective wins.
    max_iter, tol : int, float
        EM stops when a step gains less than `tol` in log-likelihood per row.
    random_state : int
        Seeds the starts.
    verbose : bool
        Show progress.

    Attributes
    ----------
    mixture_ : Mixture
        Weights, means (measured from `center_`) and covariances, class by class.
    means_ : ndarray of shape (K, p)
        The means in the coordinates of X.
    history_ : ndarray of shape (n_iter_,)
        The objective after each step of the winning start.

    Examples
    --------
    >>> X = [[0.0], [0.5], [1.0], [5.0], [5.5], [6.0]]
    >>> MixtureEM().fit(X, [0, -1, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        covariance_type: str = "auto",
        *,
        n_components: int = 1,
        unlabeled_weight: float = 1.0,
        shrinkage: float = 1.0,
        n_init: int = 3,
        max_iter: int = 1000,
        tol: float = 1e-5,
        random_state: int | None = 0,
        verbose: bool = False,
    ) -> None:
        self.covariance_type = covariance_type
        self.n_components = n_components
        self.unlabeled_weight = unlabeled_weight
        self.shrinkage = shrinkage
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the mixture to the labeled and unlabeled rows of X."""
        check_choice("covariance_type", self.covariance_type, KINDS)
        check_number("unlabeled_weight", self.unlabeled_weight, 0)
        check_number("shrinkage", self.shrinkage, 0, ends="()")
        check_number("tol", self.tol, 0)
        for name in ("n_components", "n_init", "max_iter"):
            check_number(name, getattr(self, name), 1, integer=True)
        X, codes = self._check_fit(X, y)
        used = (codes >= 0) | (self.unlabeled_weight > 0)
        kind = self._choose_kind(X, used.sum())
        self.center_ = center_of(X)
        X = self._centered(X, kind)
        self.mixture_, history = self._best_start(X if used.all() else X[used], codes[used], kind)
        self.means_ = self.mixture_.means + self.center_
        self.history_, self.n_iter_ = np.array(history), len(history)
        if self.n_iter_ == self.max_iter:
            message = f"EM was still improving after {self.max_iter} steps. Raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        guesses = self._probabilities(X).argmax(axis=1)
        self.transduction_ = self.classes_[np.where(codes < 0, guesses, codes)]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return p(class | x) under the fitted mixture, (n, C)."""
        X = self._check_predict(X)
        return self._probabilities(self._centered(X, self.mixture_.kind))

    def _probabilities(self, X: Matrix) -> np.ndarray:
        R, _ = mixtures.posterior(mixtures.log_joint(self.mixture_, X))
        return R.reshape(len(self.classes_), -1, X.shape[0]).sum(axis=1).T

    def _choose_kind(self, X: Matrix, n: int) -> str:
        p, kind = X.shape[1], self.covariance_type
        if kind == "auto":
            return "tied" if p <= min(n / 10, 500) else "spherical"
        matrices = {"tied": 1, "full": len(self.classes_) * self.n_components}.get(kind, 0)
        if matrices * p**2 > MAX_COVARIANCE_ENTRIES:
            raise ValueError(
                f"covariance_type={kind!r} on {p:,} features needs {matrices * p**2:,} covariance "
                f"entries, past the limit of {MAX_COVARIANCE_ENTRIES:,}. Use 'diag' or "
                "'spherical', or reduce the features first with PCA or TruncatedSVD."
            )
        return kind

    def _centered(self, X: Any, kind: str) -> Matrix:
        if kind != "full" or not sparse.issparse(X):
            return shifted(X, self.center_)
        if X.shape[0] * X.shape[1] > MAX_DENSE_ENTRIES:
            raise ValueError(
                f"Full covariances would make this sparse {X.shape} matrix dense, past the limit "
                f"of {MAX_DENSE_ENTRIES:,} cells. Use another covariance_type, or fewer rows."
            )
        return X.toarray() - self.center_

    def _best_start(
        self, X: Matrix, codes: np.ndarray, kind: str
    ) -> tuple[mixtures.Mixture, list[float]]:
        owners = np.repeat(np.arange(len(self.classes_)), self.n_components)[:, None]
        allowed = (owners == codes) | (codes < 0)
        row_weights = np.where(codes < 0, float(self.unlabeled_weight), 1.0)
        prior = mixtures.prior_variances(column_moments(X)[1])

        def climb(R: np.ndarray, kind: str) -> tuple[mixtures.Mixture, list[float]]:
            rows = self.shrinkage * (X.shape[1] if kind in ("full", "tied") else 1)
            steps = mixtures.expectation_maximization(X, R, allowed, row_weights, kind, prior, rows)
            history: list[float] = []
            for step in tqdm(steps, f"EM, {kind}") if self.verbose else steps:
                model, objective = step
                gain = objective - history[-1] if history else np.inf
                history.append(objective)
                if gain < self.tol or len(history) == self.max_iter:
                    break
            return model, history

        if self.n_components == 1:
            seeds = [owners == codes]
        else:
            rng = check_random_state(self.random_state)
            seeds = [
                mixtures.seed_components(X, codes, self.n_components, rng)
                for _ in range(self.n_init)
            ]
        # A rich covariance can explain away a poor first split and stay there, so it also
        # starts from the spherical solution, which cannot.
        fits = [climb(mixtures.nearest_mean(X, R, allowed), "spherical") for R in seeds]
        if kind != "spherical":
            joints = [np.where(allowed, mixtures.log_joint(m, X), -np.inf) for m, _ in fits]
            fits = [climb(R, kind) for R in seeds + [mixtures.posterior(j)[0] for j in joints]]
        return max(fits, key=lambda fit: fit[1][-1])
