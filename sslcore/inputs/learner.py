"""Any classifier, as self-training needs it: refitted often, and asked how sure it is."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from inspect import signature
from typing import Any

import numpy as np
from joblib import parallel_config
from scipy.special import softmax
from sklearn import config_context, get_config
from sklearn.base import clone, is_classifier
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import check_array

from sslcore.inputs.coordinates import Coordinates
from sslcore.inputs.rows import as_pandas, n_rows, require_numbers, require_same_rows, take_rows
from sslcore.numerics.descent import MAX_ORDERED
from sslcore.numerics.threads import one_blas_thread, thread_limit
from sslcore.types import Features, Learner


def logistic_regression(C: float, **options: Any) -> LogisticRegression:
    """Return `LogisticRegression(C=C)`. From scikit-learn 1.10 on, the penalty is alpha = 1 / C."""
    has_alpha = "alpha" in signature(LogisticRegression).parameters
    return LogisticRegression(**({"alpha": 1 / C} if has_alpha else {"C": C}), **options)


def read_fit_params(X: Features, sample_weight: Any, params: dict[str, Any]) -> dict[str, Any]:
    """Check the weights, and return all that is to be passed on to the learner's `fit`."""
    if sample_weight is None:
        return params
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    require_same_rows(
        X, sample_weight if hasattr(sample_weight, "iloc") else weights, "sample_weight"
    )
    if weights.ndim != 1 or weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight needs one weight a row: none negative, and not all zero.")
    return {**params, "sample_weight": weights}


class BaseLearner:
    """A private, seeded copy of `estimator` that learns from the rows X and speaks in class codes.

    With no estimator it is logistic regression, on a scale that it learns once from all of X.
    """

    def __init__(
        self,
        estimator: Learner | None,
        X: Features,
        codes: np.ndarray,
        classes: np.ndarray,
        warm_start: bool,
        rng: np.random.RandomState,
    ) -> None:
        self.classes, self.temperature, self.n_fits = classes, 1.0, 0
        if not (isinstance(classes[0], str) or classes.dtype.kind in "biuf"):
            self.classes = np.arange(len(classes))  # scikit-learn takes no dates or intervals
        self.coordinates = None
        if estimator is None:
            self.coordinates = Coordinates().fit(X, codes)
            # Beyond p + 1 classes some lie between others, and only steep scores single them out.
            C = max(1.0, len(classes) / (X.shape[1] + 1)) ** 2
            # Where it costs little, solve so closely that the processor's rounding cannot change
            # which rows are the surest. L-BFGS, stopped at its usual tolerance, lets it.
            small = X.size * len(classes) <= MAX_ORDERED
            closely = {"solver": "newton-cg", "tol": 1e-7} if small else {}
            estimator = logistic_regression(C, max_iter=1000, **closely)
        # A StackingClassifier has predict_proba only once it is fitted.
        if not (hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)):
            _require_confidence(estimator)
        self.model, self.regrow = clone(estimator), False
        for name, value in self.model.get_params().items():
            option = name.split("__")[-1]
            if option == "random_state" and value is None:
                self.model.set_params(**{name: int(rng.randint(2**31 - 1))})
            elif option == "decision_function_shape":
                self.model.set_params(**{name: "ovr"})  # one score per class, not per pair
            elif option == "warm_start" and value:
                # To a forest or a boosted model it means "keep the old trees": start those anew.
                resumes = LogisticRegression | SGDClassifier | MLPClassifier
                self.regrow = not isinstance(self.model, resumes)
        if warm_start and type(self.model) is LogisticRegression:
            self.model.set_params(warm_start=True)  # convex: the start does not move the optimum

    @property
    def fitted(self) -> Learner:
        """The last fit, as a scikit-learn model of the original rows."""
        return (
            self.model if self.coordinates is None else make_pipeline(self.coordinates, self.model)
        )

    def prepare(self, X: Features) -> Features:
        """Return rows as `fit`, `logits` and `proba` take them."""
        return X if self.coordinates is None else self.coordinates.transform(X)

    def fit(self, X: Features, codes: np.ndarray, params: dict[str, Any]) -> None:
        """Fit on the rows whose code is not -1. A parameter with an entry per row follows them."""
        if self.regrow:
            self.model = clone(self.model)
        rows = np.flatnonzero(codes >= 0)
        params = {
            name: take_rows(value, rows) if _has_rows(value, len(codes)) else value
            for name, value in params.items()
        }
        counts = np.bincount(codes[rows], params.get("sample_weight"))
        if "sample_weight" in params:
            params[_weight_name(self.model)] = params.pop("sample_weight")
        checked = config_context(skip_parameter_validation=self.n_fits > 0)  # once is enough
        try:
            with self._best_threads(len(rows)), checked:
                self.model.fit(take_rows(X, rows), self.classes[codes[rows]], **params)
        except (ValueError, TypeError) as error:
            unread = "convert string to float" in str(error) or "be promoted" in str(error)
            if unread and not isinstance(self.model, Pipeline):  # which may read text itself
                require_numbers(as_pandas(X))  # names the column
            raise
        _require_confidence(self.model)
        self.prior, self.n_fits = np.maximum(counts / counts.sum(), 1e-12), self.n_fits + 1

    @contextmanager
    def _best_threads(self, n: int) -> Iterator[None]:
        """Use the threads with which the model is quickest to fit n rows."""
        last = self.model[-1] if isinstance(self.model, Pipeline) else self.model
        if isinstance(self.model, RandomForestClassifier | ExtraTreesClassifier) and n > 1_000:
            with parallel_config("threading", n_jobs=thread_limit()):  # its own n_jobs prevails
                yield
        else:
            with one_blas_thread() if isinstance(last, LogisticRegression) else nullcontext():
                yield

    def logits(self, X: Features) -> np.ndarray:
        """Return (n, C) log-probabilities, or decision scores if the model has nothing else."""
        if hasattr(self.model, "predict_proba"):
            return np.log(self.model.predict_proba(X) + 1e-12)
        scores = self.model.decision_function(X)
        return np.column_stack([-scores / 2, scores / 2]) if scores.ndim == 1 else scores

    def proba(self, X: Features) -> np.ndarray:
        """Return (n, C) class probabilities at the learner's temperature."""
        if self.temperature == 1 and hasattr(self.model, "predict_proba"):
            return self.model.predict_proba(X)
        return softmax(self.logits(X) / self.temperature, axis=1)


def _require_confidence(model: Learner) -> None:
    if not (hasattr(model, "predict_proba") or hasattr(model, "decision_function")):
        raise ValueError(
            f"estimator={model!r} has neither predict_proba nor decision_function, so it "
            "cannot say how confident it is. Pass a classifier such as LogisticRegression()."
        )


def _has_rows(value: object, n: int) -> bool:
    return bool(isinstance(value, list) or getattr(value, "shape", ())) and n_rows(value) == n


def _weight_name(model: Learner) -> str:
    """Return the keyword by which weights reach the classifier, at the end of a pipeline too."""
    if isinstance(model, Pipeline) and not get_config()["enable_metadata_routing"]:
        name, last = model.steps[-1]
        return f"{name}__{_weight_name(last)}"
    arguments = signature(model.fit).parameters.values()
    if not any(a.name == "sample_weight" or a.kind == a.VAR_KEYWORD for a in arguments):
        raise ValueError(
            f"{type(model).__name__}.fit takes no sample_weight. Leave the weights out, or pass "
            "a classifier that takes them, such as LogisticRegression()."
        )
    return "sample_weight"
