"""The transductive support vector machine (48.6)."""

import warnings
from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from tqdm import tqdm

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.rare_classes import rare_class_shifts
from sslcore.estimators.validation import check_choice, check_number
from sslcore.inputs.coordinates import Coordinates
from sslcore.maths import margins
from sslcore.maths.mixtures import nearest_mean
from sslcore.maths.selection import most_probable
from sslcore.numerics.balance import plausible_shares
from sslcore.numerics.descent import few_bits
from sslcore.numerics.landmarks import MAX_LANDMARKS, RBFFeatures
from sslcore.numerics.moments import column_moments
from sslcore.types import Features, Labels, Matrix

CLEARLY_LOWER = 0.8  # an uneven split has a slightly lower objective even where there is no gap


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
        A flat boundary, or a curved one from the Gaussian kernel.
    gamma : float or "scale"
        The RBF kernel is exp(-gamma ‖x - x'‖²). "scale" is one over the total variance.
    solver : {"switching", "cccp"}
        Label switching, or the convex-concave procedure.
    balance : bool or array of shape (n_classes,)
        Hold the unlabeled rows to the labels' class shares, to none, or to the shares given in
        the order of `classes_`.
    leeway : float
        With `balance=True`, how many standard errors the shares may stray from the labels'. A
        last stage lets them move that far, and a second run from the supervised SVM's own shares
        wins if its objective is a fifth lower. 0 is the textbook's exact constraint.
    rescale : bool or "auto"
        Draw in wild values, and even out the columns if some would drown the others. Data with
        neither fault keeps its units. "auto" does so unless `leeway` is 0, which asks for the
        textbook's method on X as it is given.
    n_stages : int
        Geometric steps from C* / 1000 to C*.
    n_landmarks : int
        The RBF kernel is exact up to this many rows (at most 5,000), and a Nyström
        approximation on that many random rows beyond.
    max_iter : int
        Most refits in a stage.
    tol : float
        The relative accuracy of the last stage.
    random_state : int
        Seeds the landmarks.
    verbose : bool
        Show progress.

    Attributes
    ----------
    coef_ : ndarray
        w, in the units of X or in the kernel's features. One row for two classes, else one a class.
    intercept_ : ndarray
        b, one number for each row of `coef_`.
    C_ : float
        The C that was used.
    objective_ : float
        The value of Eq. 48.7, on the rescaled X and before `class_shifts_`.
    class_shifts_ : ndarray of shape (C,)
        Added to the scores so that a rare class does not vanish; finding that out costs a second
        fit. Zero if no class is starved, or if `leeway` or `C_star` is 0, or `balance`
        is not True.
    history_ : list of Stage
        The supervised SVM, then the solution at each C*, on the rescaled X.

    Examples
    --------
    >>> from sslcore import TransductiveSVM
    >>> X = [[0.0], [1.0], [2.0], [3.0], [7.0], [8.0], [9.0], [10.0]]
    >>> TransductiveSVM().fit(X, [-1, -1, -1, 0, -1, -1, -1, 1]).transduction_
    array([0, 0, 0, 0, 1, 1, 1, 1])
    """

    intercept_: np.ndarray

    def __init__(
        self,
        C: float | str = "scale",
        C_star: float | None = None,
        *,
        kernel: str = "linear",
        gamma: float | str = "scale",
        solver: str = "switching",
        balance: bool | Sequence[float] = True,
        leeway: float = 2.0,
        rescale: bool | str = "auto",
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
        self.rescale = rescale
        self.n_stages = n_stages
        self.n_landmarks = n_landmarks
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Features, y: Labels) -> Self:
        """Anneal C* from the supervised SVM to a local minimum of Eq. 48.7.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, p)
            The rows, as numbers.
        y : array-like of shape (n,)
            Each row's class, with a missing value or -1 where there is none.
        """
        self._check_parameters()
        rows, codes = self._check_fit(X, y)
        counts = np.bincount(codes[codes >= 0])
        shares = self._shares(counts)
        rescale = self.leeway > 0 if self.rescale == "auto" else bool(self.rescale)
        self._coordinates = Coordinates(None, rescale).fit(rows, codes)
        X, self.feature_map_ = self._coordinates.transform(rows), None
        if self.kernel == "rbf":
            self.feature_map_ = RBFFeatures(X, self.gamma, self.n_landmarks, self.random_state)
            X = self.feature_map_.transform(X)
        self.C_ = float(
            few_bits(0.8 / _spread_within_classes(X, codes)) if self.C == "scale" else self.C
        )
        self.history_ = self._search(X, codes, counts, shares)
        last = self.history_[-1]
        if not last.converged:
            message = (
                f"The SVM had not settled after {self.max_iter} refits. Raise max_iter or tol."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        Z, self.class_shifts_ = X @ last.W.T + last.b, np.zeros(len(counts))
        if self._has_leeway():
            self.class_shifts_ = rare_class_shifts(self, rows, codes, Z)
        W, b = self._W, self._b = last.W, last.b + self.class_shifts_
        if len(counts) == 2:
            W, b = np.diff(W, axis=0), np.diff(b)
        self.coef_, self.intercept_ = (
            (W, b) if self.feature_map_ else self._coordinates.original(W, b)
        )
        self.objective_ = last.objective
        self.n_iter_ = 1 + sum(stage.refits for stage in self.history_)
        guesses = most_probable(Z + self.class_shifts_)
        self.transduction_ = self.classes_[np.where(codes < 0, guesses, codes)]
        return self

    def decision_function(self, X: Features) -> np.ndarray:
        """Return w'x + b: (m,) and positive for `classes_[1]`, or (m, C) beyond two classes.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, p)
            Rows with the columns that `fit` saw.
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Features) -> np.ndarray:
        codes = most_probable(self._scores(X))
        return self.classes_[codes]

    def _scores(self, X: Features) -> np.ndarray:
        X = self._check_predict(X)
        X = self._coordinates.transform(X)
        if self.feature_map_:
            return self.feature_map_.times(X, self._W.T) + self._b
        return X @ self._W.T + self._b

    def _has_leeway(self) -> bool:
        return bool(
            np.ndim(self.balance) == 0 and self.balance and self.leeway and self.C_star != 0
        )

    def _search(
        self, X: Matrix, codes: np.ndarray, counts: np.ndarray, shares: np.ndarray | None
    ) -> list[margins.Stage]:
        """Anneal from `shares` and, given leeway, from the supervised SVM's; keep the better."""
        C_star = self.C_ if self.C_star is None else self.C_star
        schedule = C_star * few_bits(np.geomspace(1, 1e-3, self.n_stages if C_star else 0))[::-1]
        band = plausible_shares(counts, self.leeway) if self._has_leeway() else None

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
        check_choice("rescale", self.rescale, ("auto", True, False))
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


def _spread_within_classes(X: Matrix, codes: np.ndarray) -> float:
    """Return the variance left after grouping rows by the nearest mean of a class's labels."""
    member = np.arange(codes.max() + 1)[:, None] == codes
    groups = nearest_mean(X, member, member | (codes < 0))
    mean, variances = column_moments(X)
    sizes = groups.sum(axis=1)
    between = sizes @ ((groups @ X / sizes[:, None] - mean) ** 2).sum(axis=1) / len(codes)
    return max(variances.sum() - between, variances.sum() / 100) or 1.0
