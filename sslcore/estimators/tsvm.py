"""The transductive support vector machine (48.6)."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.utils import gen_batches
from tqdm import tqdm

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.validation import check_choice, check_number
from sslcore.maths import margins
from sslcore.maths.mixtures import nearest_mean
from sslcore.numerics.moments import center_of, column_moments, shifted
from sslcore.types import Matrix

MAX_LANDMARKS = 5_000
MAX_KERNEL_ENTRIES = 100_000_000
CLEARLY_LOWER = 0.8  # lopsided splits are a little cheaper even where there is no gap


class TransductiveSVM(SemiSupervisedClassifier):
    """Find a wide margin through labeled and unlabeled rows alike, by minimising Eq. 48.7.

    It helps when a gap separates the classes. It hurts when they overlap, when a wider gap runs
    elsewhere, or when the labels give a poor idea of the class shares. The problem is not
    convex: the fit is the local minimum reached by raising C* from the supervised SVM. Time and
    memory grow with the stored entries of X, or with rows times landmarks for the RBF kernel,
    which is refused past 100 million.

    Parameters
    ----------
    C : float or "scale"
        Cost of a labeled row's slack. "scale" is 0.8 over the variance within classes, so that
        a row cannot move its own score by a whole margin and lock in a wrong guess.
    C_star : float or None
        Final cost of an unlabeled row's slack. None is C; 0 gives the supervised SVM.
    kernel : {"linear", "rbf"}
    gamma : float or "scale"
        The RBF kernel is exp(-gamma |x - x'|²). "scale" is one over the total variance.
    solver : {"switching", "cccp"}
        Label switching, or the convex-concave procedure.
    balance : bool or array of shape (n_classes,)
        Hold the unlabeled rows to the labels' class shares, to none, or to the shares given in
        the order of `classes_`.
    leeway : float
        With `balance=True`, how many standard errors the shares may stray from the labels'. A
        last stage lets them move that far, and a second run from the supervised SVM's own shares
        wins if its objective is a fifth lower. 0 is the textbook's exact constraint.
    n_stages : int
        Geometric steps from C* / 1000 to C*.
    n_landmarks : int
        The RBF kernel is exact up to this many rows (at most 5,000), and a Nyström
        approximation on that many random rows beyond.
    max_iter, tol : int, float
        Refits allowed in a stage, and the relative accuracy of the last one.
    random_state : int
        Seeds the landmarks.
    verbose : bool
        Show progress.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        w and b, in the kernel's features for "rbf". One row for two classes, else one a class.
    C_, objective_ : float
        The C that was used, and the value of Eq. 48.7.
    history_ : list of Stage
        The supervised SVM, then the solution at each C*.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [3.0], [7.0], [8.0], [9.0], [10.0]]
    >>> TransductiveSVM().fit(X, [-1, -1, -1, 0, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 0, 1, 1, 1, 1])
    """

    def __init__(
        self,
        C: float | str = "scale",
        C_star: float | None = None,
        *,
        kernel: str = "linear",
        gamma: float | str = "scale",
        solver: str = "switching",
        balance: Any = True,
        leeway: float = 2.0,
        n_stages: int = 8,
        n_landmarks: int = 500,
        max_iter: int = 200,
        tol: float = 1e-3,
        random_state: int | None = 0,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.C_star = C_star
        self.kernel = kernel
        self.gamma = gamma
        self.solver = solver
        self.balance = balance
        self.leeway = leeway
        self.n_stages = n_stages
        self.n_landmarks = n_landmarks
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Anneal C* from the supervised SVM to a local minimum of Eq. 48.7."""
        self._check_parameters()
        X, codes = self._check_fit(X, y)
        counts = np.bincount(codes[codes >= 0])
        shares = self._shares(counts)
        X = X.astype(float, copy=False)
        self.feature_map_ = self._fit_kernel(X) if self.kernel == "rbf" else None
        X = self._features(X)
        self.C_ = 0.8 / _spread_within_classes(X, codes) if self.C == "scale" else float(self.C)
        self.history_ = self._search(X, codes, counts, shares)
        last = self.history_[-1]
        if not last.converged:
            message = (
                f"The SVM had not settled after {self.max_iter} refits. Raise max_iter or tol."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.coef_, self.intercept_ = last.W, last.b
        if len(counts) == 2:
            self.coef_, self.intercept_ = np.diff(last.W, axis=0), np.diff(last.b)
        self.objective_ = last.objective
        self.n_iter_ = 1 + sum(stage.refits for stage in self.history_)
        guesses = (X @ last.W.T + last.b).argmax(axis=1)
        self.transduction_ = self.classes_[np.where(codes < 0, guesses, codes)]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return w'x + b: (n,) and positive for `classes_[1]`, or (n, C) beyond two classes."""
        X = self._check_predict(X)
        batches = gen_batches(X.shape[0], 10_000)
        scores = np.vstack([self._features(X[rows]) @ self.coef_.T for rows in batches])
        scores += self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """Return the class on whose side of the boundary each row lies."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def _search(
        self, X: Matrix, codes: np.ndarray, counts: np.ndarray, shares: np.ndarray | None
    ) -> list[margins.Stage]:
        """Anneal from `shares` and, given leeway, from the supervised SVM's; keep the better."""
        C_star = self.C_ if self.C_star is None else self.C_star
        schedule = C_star * np.geomspace(1, 1e-3, self.n_stages if C_star else 0)[::-1]
        band = None
        if np.ndim(self.balance) == 0 and self.balance and self.leeway and C_star:
            band = margins.plausible_shares(counts, self.leeway)

        def run(shares: np.ndarray | None, ceiling: float = np.inf) -> list[margins.Stage]:
            stages = margins.anneal(
                X,
                codes,
                self.C_,
                schedule,
                shares,
                band,
                cccp=self.solver == "cccp",
                max_iter=self.max_iter,
                tol=self.tol,
            )
            history = []
            for stage in tqdm(stages, "Annealing C*") if self.verbose else stages:
                history.append(stage)
                if stage.objective > ceiling:  # it has lost already, and C* only rises
                    break
            return history

        first, u = run(shares), (codes < 0).sum()
        if band is None or u == 0:
            return first
        own = (np.bincount(first[0].guesses, minlength=len(counts)) / u).clip(*band)
        if np.allclose(own, counts / counts.sum(), rtol=0.1):  # the first run could reach these
            return first
        second = run(own / own.sum(), first[-1].objective)
        return second if second[-1].objective < CLEARLY_LOWER * first[-1].objective else first

    def _check_parameters(self) -> None:
        check_choice("kernel", self.kernel, ("linear", "rbf"))
        check_choice("solver", self.solver, ("switching", "cccp"))
        for name in ("C", "gamma"):
            if getattr(self, name) != "scale":
                check_number(name, getattr(self, name), 0, ends="()")
        if self.C_star is not None:
            check_number("C_star", self.C_star, 0)
        check_number("leeway", self.leeway, 0)
        check_number("tol", self.tol, 0, 1, ends="()")
        check_number("n_landmarks", self.n_landmarks, 1, MAX_LANDMARKS, integer=True)
        for name in ("n_stages", "max_iter"):
            check_number(name, getattr(self, name), 1, integer=True)

    def _shares(self, counts: np.ndarray) -> np.ndarray | None:
        if isinstance(self.balance, bool | np.bool_):
            return counts / counts.sum() if self.balance else None
        shares = np.asarray(self.balance)
        numbers = shares.shape == counts.shape and shares.dtype.kind in "fiu"
        if not (numbers and (shares > 0).all() and np.isclose(shares.sum(), 1)):
            raise ValueError(
                f"balance={self.balance!r} is not understood. Give True, False, or one positive "
                f"share for each of the classes {self.classes_.tolist()}, adding up to 1."
            )
        return shares / shares.sum()

    def _fit_kernel(self, X: Matrix) -> Nystroem:
        n, m = X.shape[0], min(self.n_landmarks, X.shape[0])
        if n * m > MAX_KERNEL_ENTRIES:
            raise ValueError(
                f"The RBF kernel between {n:,} rows and {m:,} landmarks is past the limit of "
                f"{MAX_KERNEL_ENTRIES:,} entries. Lower n_landmarks to {MAX_KERNEL_ENTRIES // n}, "
                "or use kernel='linear'."
            )
        self.center_ = center_of(X)
        gamma = 1 / (column_moments(X)[1].sum() or 1) if self.gamma == "scale" else self.gamma
        kernel = Nystroem(gamma=gamma, n_components=m, random_state=self.random_state)
        return kernel.fit(shifted(X, self.center_))

    def _features(self, X: Matrix) -> Matrix:
        return self.feature_map_.transform(shifted(X, self.center_)) if self.feature_map_ else X


def _spread_within_classes(X: Matrix, codes: np.ndarray) -> float:
    """Return the variance left after grouping rows by the nearest mean of a class's labels."""
    member = np.arange(codes.max() + 1)[:, None] == codes
    groups = nearest_mean(X, member, member | (codes < 0))
    mean, variances = column_moments(X)
    sizes = groups.sum(axis=1)
    between = sizes @ ((groups @ X / sizes[:, None] - mean) ** 2).sum(axis=1) / len(codes)
    return max(variances.sum() - between, variances.sum() / 100) or 1.0
