"""A Gaussian mixture fitted to labeled and unlabeled rows (48.7)."""

import warnings
from typing import NamedTuple, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from tqdm import tqdm

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.validation import check_choice, check_number
from sslcore.inputs.rows import used_columns
from sslcore.inputs.scaling import needed_scaler
from sslcore.maths import mixtures
from sslcore.maths.selection import most_probable
from sslcore.numerics.gaussians import MATRICES, SCALARS, Rows
from sslcore.numerics.moments import center_of, column_moments, shifted
from sslcore.types import Features, Labels, Matrix, Seed

KINDS = ("auto", "isotropic", "spherical", "diag", "tied", "full")
MAX_COVARIANCE_ENTRIES = 25_000_000
MAX_DENSE_ENTRIES = 100_000_000


class Fit(NamedTuple):
    """Where EM ended, and the objective after each of its steps."""

    model: mixtures.Mixture
    history: list[float]
    converged: bool


class MixtureEM(SemiSupervisedClassifier):
    """Model each class as one or more Gaussians, and fit them to all rows by EM.

    Unlabeled rows help when the classes do have that shape. When they do not, a large pool can
    outvote the labels and hurt, so by default the labels decide how much say the pool has. New
    points are classified by Bayes' rule. With K components a step costs O(npK), or O(np²K) for
    full covariances. Covariances of more than 25 million entries in all (5,000 features if tied)
    are refused, and so are full covariances on a sparse X of more than 100 million cells.

    Parameters
    ----------
    covariance_type : {"auto", "isotropic", "spherical", "diag", "tied", "full"}
        One variance in all, one for each component, one for each component and feature, one
        matrix in all, or a matrix each. "auto" is "isotropic" above 500 features, else "tied"
        given ten rows per feature, else "spherical". It also leaves out the empty columns of a
        sparse X if they are the majority, as in hashed text.
    n_components : int
        The number of Gaussians for each class.
    unlabeled_weight : float or "auto"
        What an unlabeled row counts for beside a labeled one. 1 is the textbook's EM, and 0 the
        supervised fit. "auto" is 1, unless that classifies the labeled rows worse than the
        supervised fit does when they are held out.
    shrinkage : float
        The strength of the prior that pulls covariances toward the overall spread of the data.
        1 is worth one row per variance, or p rows per matrix, which keeps the fit sound when
        labels are fewer than features.
    rescale : bool
        Whether to draw in wild values, and even out the columns if some would drown the others.
    n_init : int
        The number of random starts, if `n_components` > 1. The first whose objective is within
        `tol` of the best wins.
    max_iter : int
        The greatest number of EM steps.
    tol : float
        EM stops when a step gains less than this in log-likelihood per row.
    random_state : int
        Seeds the starts.
    verbose : bool
        Whether to show progress.

    Attributes
    ----------
    unlabeled_weight_ : float
        The weight that the unlabeled rows were given.
    means_ : ndarray of shape (K, p)
        The means in the coordinates of X, class by class.
    mixture_ : Mixture
        The weights, means and covariances, after any rescaling and measured from `center_`.
    scaler_ : Scaler or None
        How X was rescaled, or None if it was used as it is.
    history_ : ndarray of shape (n_iter_,)
        The objective after each step of the winning start.

    Examples
    --------
    >>> from sslcore import MixtureEM
    >>> X = [[0.0], [0.5], [1.0], [5.0], [5.5], [6.0]]
    >>> MixtureEM().fit(X, [0, -1, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        covariance_type: str = "auto",
        *,
        n_components: int = 1,
        unlabeled_weight: float | str = "auto",
        shrinkage: float = 1.0,
        rescale: bool = True,
        n_init: int = 3,
        max_iter: int = 1000,
        tol: float = 1e-5,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.covariance_type = covariance_type
        self.n_components = n_components
        self.unlabeled_weight = unlabeled_weight
        self.shrinkage = shrinkage
        self.rescale = rescale
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Features, y: Labels) -> Self:
        """Fit the mixture to the labeled and unlabeled rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, p)
            The rows, labeled and unlabeled.
        y : array-like of shape (n,)
            Their classes, with a missing value or -1 where there is none.
        """
        self._check_options()
        X, codes = self._check_fit(X, y)
        auto = isinstance(self.unlabeled_weight, str)
        weight = 1.0 if auto else float(self.unlabeled_weight)
        used = slice(None) if weight else codes >= 0
        self._choose_kind(X, len(codes))  # refuse one that is too large before the work
        self.scaler_ = needed_scaler(X[used], codes[used]) if self.rescale else None
        self._columns = used_columns(X) if self.covariance_type == "auto" else None
        X = self._prepare(X)
        self.center_ = center_of(X)
        X = shifted(X, self.center_)

        fit = self._best_start(X, codes, weight)
        if auto and (codes < 0).any():
            alone = self._best_start(X, codes, 0.0)
            if self._pool_hurts(fit, alone, X, codes):
                weight, fit = 0.0, alone
        if not fit.converged:
            message = f"EM was still improving after {self.max_iter} steps. Raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        self.mixture_, self.unlabeled_weight_ = fit.model, weight
        self.means_ = np.zeros((len(fit.model.means), self.n_features_in_))
        self.means_[:, slice(None) if self._columns is None else self._columns] = (
            fit.model.means + self.center_
        )
        if self.scaler_ is not None:
            self.means_ = self.scaler_.inverse_transform(self.means_)
        self.history_, self.n_iter_ = np.array(fit.history), len(fit.history)
        guesses = self._classify(fit, X)
        self.transduction_ = self.classes_[np.where(codes < 0, guesses, codes)]
        return self

    def predict_proba(self, X: Features) -> np.ndarray:
        """Return p(class | x) under the fitted mixture, (m, C).

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, p)
            Rows with the columns that `fit` saw.
        """
        X = self._prepare(self._check_predict(X))
        return self._probabilities(self.mixture_, shifted(X, self.center_))

    def _probabilities(self, model: mixtures.Mixture, X: Matrix) -> np.ndarray:
        R, _ = mixtures.e_step(model, Rows(X, model.kind))
        return R.reshape(len(self.classes_), -1, X.shape[0]).sum(axis=1).T

    def _classify(self, fit: Fit, X: Matrix) -> np.ndarray:
        return most_probable(self._probabilities(fit.model, X))

    def _pool_hurts(self, fit: Fit, alone: Fit, X: Matrix, codes: np.ndarray) -> bool:
        """Did the pool change many answers of the supervised fit, and for the worse?

        A pool that outvotes the labels makes them as good as held out, so only the supervised
        fit needs cross-validating.
        """
        guesses = self._classify(fit, X)
        if _mean_recall(self._classify(alone, X), guesses) > 0.9 + 1e-9:
            return False
        rows = np.flatnonzero(codes >= 0)
        X_L, labels = X[rows], codes[rows]
        # Each class's labels are dealt out to five folds. A class's only label is never held out.
        fold = np.full(len(rows), -1)
        for c in np.flatnonzero(np.bincount(labels) > 1):
            fold[labels == c] = np.arange(np.sum(labels == c)) % 5
        held_out, tested = labels.copy(), fold >= 0
        for k in range(fold.max() + 1):
            rest = self._best_start(X_L, np.where(fold == k, -1, labels), 0.0)
            held_out[fold == k] = self._classify(rest, X_L[fold == k])
        if not tested.any():
            return False
        truth, without, within = labels[tested], held_out[tested], guesses[rows][tested]
        if _mean_recall(truth, without) > _mean_recall(truth, within) + 0.02 + 1e-9:
            return True
        # One label of a rare class can decide the balanced score. So the plain count of errors has
        # a say too, if the pool hands a class over five times as many labeled rows as it has.
        lead = (without == truth).astype(int) - (within == truth)
        counts = np.bincount(labels)
        flooded = np.any(np.bincount(guesses[rows], minlength=len(counts)) > 5 * counts)
        return bool(flooded and lead.sum() > 2.5 * np.sqrt(abs(lead).sum()))

    def _check_options(self) -> None:
        check_choice("covariance_type", self.covariance_type, KINDS)
        if not (isinstance(self.unlabeled_weight, str) and self.unlabeled_weight == "auto"):
            check_number("unlabeled_weight", self.unlabeled_weight, 0)
        check_number("shrinkage", self.shrinkage, 0, ends="()")
        check_choice("rescale", self.rescale, (True, False))
        check_number("tol", self.tol, 0)
        for name in ("n_components", "n_init", "max_iter"):
            check_number(name, getattr(self, name), 1, integer=True)

    def _choose_kind(self, X: Matrix, n: int) -> str:
        p, kind = X.shape[1], self.covariance_type
        if kind == "auto":
            # Over very many columns, a slightly larger variance would outweigh any mean.
            return "isotropic" if p > 500 else "tied" if p <= n / 10 else "spherical"
        matrices = {"tied": 1, "full": len(self.classes_) * self.n_components}.get(kind, 0)
        if matrices * p**2 > MAX_COVARIANCE_ENTRIES:
            raise ValueError(
                f"covariance_type={kind!r} on {p:,} features needs {matrices * p**2:,} covariance "
                f"entries, past the limit of {MAX_COVARIANCE_ENTRIES:,}. Use 'diag' or "
                "'spherical', or reduce the features first with PCA or TruncatedSVD."
            )
        return kind

    def _prepare(self, X: Matrix) -> Matrix:
        """Rescale X, drop the columns left out, and make it dense if full covariances need that."""
        X = X if self.scaler_ is None else self.scaler_.transform(X)
        X = X if self._columns is None else X[:, self._columns]
        if self.covariance_type != "full" or isinstance(X, np.ndarray):
            return X
        if X.shape[0] * X.shape[1] > MAX_DENSE_ENTRIES:
            raise ValueError(
                f"Full covariances would make this sparse {X.shape} matrix dense, past the limit "
                f"of {MAX_DENSE_ENTRIES:,} cells. Use another covariance_type, or fewer rows."
            )
        return X.toarray()

    def _best_start(self, X: Matrix, codes: np.ndarray, weight: float) -> Fit:
        """Run EM from each start, with this weight on the unlabeled rows."""
        if weight == 0:
            X, codes = X[codes >= 0], codes[codes >= 0]
        kind = self._choose_kind(X, len(codes))
        owners = np.repeat(np.arange(len(self.classes_)), self.n_components)[:, None]
        allowed = (owners == codes) | (codes < 0)
        row_weights = np.where(codes < 0, weight, 1.0)
        prior = mixtures.prior_variances(column_moments(X)[1])

        def climb(R: np.ndarray, kind: str) -> Fit:
            rows = self.shrinkage * (X.shape[1] if kind in MATRICES else 1)
            steps = mixtures.expectation_maximization(X, R, allowed, row_weights, kind, prior, rows)
            history: list[float] = []
            for step in tqdm(steps, f"EM, {kind}") if self.verbose else steps:
                model, objective = step
                converged = bool(history) and objective - history[-1] < self.tol
                history.append(objective)
                if converged or len(history) == self.max_iter:
                    break
            return Fit(model, history, converged)

        if self.n_components == 1:
            seeds = [owners == codes]
        else:
            rng = check_random_state(self.random_state)
            seeds = [
                mixtures.seed_components(X, codes, self.n_components, rng)
                for _ in range(self.n_init)
            ]
        # A rich covariance can absorb a poor first split and never leave it. So it also starts
        # from the spherical solution, which has no such freedom.
        simple = kind if kind in SCALARS else "spherical"
        fits = [climb(mixtures.nearest_mean(X, R, allowed, unbiased=True), simple) for R in seeds]
        if kind != simple:
            seeds += [mixtures.e_step(f.model, Rows(X, simple), allowed)[0] for f in fits]
            fits = [climb(R, kind) for R in seeds]
        best = max(fit.history[-1] for fit in fits)
        return next(fit for fit in fits if fit.history[-1] >= best - max(self.tol, 1e-9))


def _mean_recall(truth: np.ndarray, guesses: np.ndarray) -> float:
    """Return the balanced accuracy, over the classes that occur in `truth`."""
    return float(np.mean([np.mean(guesses[truth == c] == c) for c in np.unique(truth)]))
