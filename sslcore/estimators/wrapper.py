"""What self-training and co-training share: their options, and what they report of the rounds."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, get_tags
from tqdm import tqdm

from sslcore.estimators.base import SemiSupervisedClassifier
from sslcore.estimators.rare_classes import rare_class_shifts
from sslcore.estimators.validation import check_choice, check_number
from sslcore.maths.selection import Rule, most_probable, self_train
from sslcore.types import Features, Learner


class Wrapper(SemiSupervisedClassifier):
    """Runs `self_train` round a base learner. `SelfTraining` describes the options."""

    estimator: Learner | None
    threshold: float | None
    fraction: float | None
    balanced: bool
    reevaluate: bool
    max_iter: int
    verbose: bool
    _default_fraction = 0.2

    def _check_options(self) -> None:
        if self.threshold is not None:
            check_number("threshold", self.threshold, 0, 1)
        if self.fraction is not None:
            check_number("fraction", self.fraction, 0, 1, ends="(]")
        check_number("max_iter", self.max_iter, 0, integer=True)
        for name in ("balanced", "reevaluate", "warm_start"):
            check_choice(name, getattr(self, name), (True, False))

    def _run_rounds(
        self, fit_and_predict: Callable[[np.ndarray], np.ndarray], start: np.ndarray, U: np.ndarray
    ) -> np.ndarray:
        """Set `round_labels_`, `history_` and `n_iter_`; return the last probabilities for U."""
        fraction = self.fraction or (self._default_fraction if self.threshold is None else 1)
        proportions = np.bincount(start[start >= 0]) if self.balanced else None
        rule = Rule(self.threshold or 0, fraction, proportions, self.reevaluate)
        P, self.class_shifts_ = np.empty(0), np.zeros(len(self.classes_))

        def one_round(labels: np.ndarray) -> np.ndarray:
            nonlocal P
            P = fit_and_predict(labels)
            progress.update()
            return P

        start = start.astype(np.min_scalar_type(-len(self.classes_)))
        with tqdm(desc="Rounds", disable=not self.verbose, leave=False) as progress:
            self.round_labels_, settled = self_train(one_round, start, U, rule, self.max_iter)
        flat = self.round_labels_.reshape(len(self.round_labels_), -1)
        self.n_iter_ = max(len(flat) - 1, 1)
        self.history_ = {
            "admitted": ((flat >= 0) & (flat[0] < 0)).sum(axis=1),
            "changed": (np.diff(flat, axis=0, prepend=flat[:1]) != 0).sum(axis=1),
        }
        if not settled:
            warnings.warn(
                f"Pseudo-labels were still changing after max_iter={self.max_iter} rounds. "
                "Raise max_iter or fraction, or freeze the labels with reevaluate=False.",
                ConvergenceWarning,
                stacklevel=4,
            )
        elif len(U) and 0 < rule.threshold < 1 and not self.history_["admitted"].any():
            best = P.max(axis=-2).min() if self.balanced else P.max()
            warnings.warn(
                f"threshold={self.threshold} admitted none of the {len(U):,} unlabeled rows, so "
                f"this is the supervised fit. Confidence reached only {best:.2f}"
                f"{' in one class' if self.balanced else ''}. Lower the threshold, or leave it "
                "out to admit the surest rows of each class.",
                stacklevel=4,
            )
        return P

    def _keep_rare_classes(self, X: Features, codes: np.ndarray, params: dict) -> None:
        """Set `class_shifts_`, and apply them. A learner, rule or weights of the user's stand."""
        if self.estimator is None and self.threshold is None and not params:
            Z = np.log(self.predict_proba(X) + 1e-300)
            self.class_shifts_ = rare_class_shifts(self, X, codes, Z)
            if self.class_shifts_.any():
                guesses = most_probable(Z + self.class_shifts_)
                self.transduction_ = self.classes_[np.where(codes < 0, guesses, codes)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags
