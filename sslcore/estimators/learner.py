"""A base learner as the wrapper methods use it: refitted every round, and asked for confidence."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from joblib import parallel_config
from scipy.special import softmax
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import _safe_indexing, check_array
from sklearn.utils.validation import validate_data

from sslcore.estimators.scaling import LINEAR_LIMIT, CommonScale
from sslcore.estimators.validation import check_number, draw_seed
from sslcore.maths.logistic import logistic_proba, refit
from sslcore.maths.losses import fit_temperature
from sslcore.numerics.threads import one_blas_thread, thread_limit


def default_model(n_classes: int, n_features: int) -> LogisticRegression:
    """Return logistic regression, with a weaker penalty where many classes share few columns.

    Beyond p + 1 classes some must lie between others, and only steep scores can single them out.
    """
    return LogisticRegression(C=max(1.0, n_classes / (n_features + 1)) ** 2, max_iter=1000)


def learner_for(
    estimator: Any, X: Any, classes: np.ndarray, warm_start: bool, rng: np.random.RandomState
) -> "Learner":
    """Return a learner round a private, seeded copy of `estimator`.

    With no estimator it is logistic regression, on a scale that it learns once from all of X.
    """
    model = default_model(len(classes), X.shape[1]) if estimator is None else estimator
    if not (hasattr(model, "predict_proba") or hasattr(model, "decision_function")):
        raise ValueError(
            f"estimator={estimator!r} has neither predict_proba nor decision_function, so it "
            "cannot say how confident it is. Pass a classifier such as LogisticRegression()."
        )
    model, regrow = clone(model), False
    for name, value in model.get_params().items():
        option = name.split("__")[-1]
        if option == "random_state" and value is None:
            model.set_params(**{name: draw_seed(rng)})
        elif option == "decision_function_shape":
            model.set_params(**{name: "ovr"})  # one score per class, not per pair
        elif option == "warm_start" and value:
            # To a forest or a boosted model it means "keep the old trees": start those anew.
            regrow = not isinstance(model, LogisticRegression | SGDClassifier | MLPClassifier)
    scaler = CommonScale(LINEAR_LIMIT).fit(X) if estimator is None else None
    if warm_start and type(model) is LogisticRegression:
        model.warm_start = True  # convex: the start does not move the optimum
        free = ("C", "tol", "max_iter", "random_state", "warm_start")
        plain = LogisticRegression(**{name: getattr(model, name) for name in free})
        if vars(model) == vars(plain) and np.inf != model.C:
            return LogisticLearner(model, classes, scaler, X)
    return Learner(model, classes, scaler, regrow)


class Learner:
    """A scikit-learn model that speaks in class codes and takes `prepare`d rows."""

    def __init__(
        self, model: Any, classes: np.ndarray, scaler: CommonScale | None, regrow: bool = False
    ) -> None:
        self.model, self.classes, self.scaler, self.regrow = model, classes, scaler, regrow
        self.temperature = 1.0

    @property
    def fitted(self) -> Any:
        """The last fit, as a scikit-learn model of the original rows."""
        return self.model if self.scaler is None else make_pipeline(self.scaler, self.model)

    def prepare(self, X: Any) -> Any:
        return X if self.scaler is None else self.scaler.transform(X)

    def fit(self, X: Any, codes: np.ndarray) -> None:
        """Fit on the rows whose code is not -1."""
        self._fit(X, codes)
        counts = np.bincount(codes[codes >= 0])
        self.prior = counts / counts.sum()

    def _fit(self, X: Any, codes: np.ndarray) -> None:
        if self.regrow:
            self.model = clone(self.model)
        rows = np.flatnonzero(codes >= 0)
        validated = hasattr(self, "prior")  # once is enough
        with self._best_threads(len(rows)), config_context(skip_parameter_validation=validated):
            self.model.fit(_safe_indexing(X, rows), self.classes[codes[rows]])

    @contextmanager
    def _best_threads(self, n: int) -> Iterator[None]:
        """Use the threads with which the model is quickest to fit n rows."""
        last = self.model[-1] if isinstance(self.model, Pipeline) else self.model
        if isinstance(self.model, RandomForestClassifier | ExtraTreesClassifier) and n > 1_000:
            # Its own n_jobs prevails. Its threads scramble the warning filters: restore them.
            with parallel_config("threading", n_jobs=thread_limit()), warnings.catch_warnings():
                yield
        else:
            with one_blas_thread() if isinstance(last, LogisticRegression) else nullcontext():
                yield

    def calibrate(self, X: Any, codes: np.ndarray) -> None:
        """Choose the temperature on real labels that `fit` has not seen."""
        self.temperature = fit_temperature(self.logits(X), codes)

    def logits(self, X: Any) -> np.ndarray:
        """Return (n, C) log-probabilities, or decision scores if the model has nothing else."""
        if hasattr(self.model, "predict_proba"):
            return np.log(self._predict_proba(X) + 1e-12)
        scores = self.model.decision_function(X)
        return np.column_stack([-scores / 2, scores / 2]) if scores.ndim == 1 else scores

    def proba(self, X: Any) -> np.ndarray:
        if self.temperature == 1 and hasattr(self.model, "predict_proba"):
            return self._predict_proba(X)
        return softmax(self.logits(X) / self.temperature, axis=1)

    def _predict_proba(self, X: Any) -> np.ndarray:
        return self.model.predict_proba(X)


class LogisticLearner(Learner):
    """A `LogisticRegression` with the usual penalty and solver, whose weights `refit` finds.

    From a warm start so few steps are left that the model's own `fit` would spend much of its
    time in checking the same rows again.
    """

    def __init__(self, model: Any, classes: np.ndarray, scaler: CommonScale | None, X: Any) -> None:
        super().__init__(model, classes, scaler)
        check_number("C", model.C, 0, ends="()")
        check_number("tol", model.tol, 0)
        check_number("max_iter", model.max_iter, 0, integer=True)
        validate_data(model, X, skip_check_array=True)  # records the columns
        model.classes_ = classes

    def prepare(self, X: Any) -> Any:
        if self.scaler is not None:
            return self.scaler.transform(X)
        return check_array(X, "csr", dtype=[np.float64, np.float32], estimator=self.model)

    def _fit(self, X: Any, codes: np.ndarray) -> None:
        model, n_classes = self.model, len(self.classes)
        if not hasattr(self, "theta"):
            self.theta = np.zeros((n_classes if n_classes > 2 else 1, X.shape[1] + 1))
        found = refit(self.theta, X, codes, model.C, model.tol, model.max_iter)
        if not found.success:
            warnings.warn(
                f"Logistic regression had not converged after {found.nit} steps. "
                "Raise its max_iter, or bring the columns of X to similar scales.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.theta = found.x.reshape(self.theta.shape)
        weights = self.theta.astype(X.dtype)
        model.coef_, model.intercept_ = weights[:, :-1], weights[:, -1]
        model.n_iter_ = np.array([found.nit])

    def _predict_proba(self, X: Any) -> np.ndarray:
        return logistic_proba(self.theta, X).astype(X.dtype, copy=False)
