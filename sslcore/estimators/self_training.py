"""Self-training (48.3): a classifier learns from its own most confident predictions."""

from typing import Any, Self

import numpy as np
from sklearn.utils import _safe_indexing, check_random_state

from sslcore.estimators.learner import learner_for
from sslcore.estimators.validation import check_number
from sslcore.estimators.wrapper import Wrapper, best_guess, count_rounds
from sslcore.maths.selection import most_confident


class SelfTraining(Wrapper):
    """Refit a classifier, round after round, on the unlabeled rows that it is surest of.

    It assumes that the classes form clusters which the first, supervised fit already roughly
    tells apart. Otherwise it learns its own mistakes and can end below that fit. A round costs one
    fit and one prediction; new rows go to the last fit.

    Parameters
    ----------
    estimator : classifier with `predict_proba` or `decision_function`, optional
        It receives rows of X untouched, so a pipeline may take texts or a DataFrame. Decision
        scores pass through a softmax. The default is logistic regression on rescaled X. A
        forest with no `n_jobs` grows its trees on all allowed cores, above 1,000 rows.
    threshold : float, optional
        Admit rows whose confidence is above this. Given alone, it is scikit-learn's rule.
    fraction : float, optional
        Admit this further share of each predicted class per round, the surest first. It needs no
        calibration, and so 0.2 is the default when there is no threshold.
    balanced : bool
        Keep pseudo-labels in the class proportions of the real labels.
    reevaluate : bool
        Choose all pseudo-labels afresh in each round, instead of freezing them.
    holdout : float
        Share of each class's real labels, at most 0.5, that is kept out of the rounds to fit a
        temperature before each selection. The last fit has them back.
    max_iter : int
        Most rounds.
    warm_start : bool
        Start a `LogisticRegression` from its last weights. The fit then differs only within its
        `tol`, which can tip a row that lies right at the threshold.
    random_state : int
        Breaks ties in confidence, and seeds a learner that has no seed.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    estimator_ : classifier
        The last fit.
    transduction_ : ndarray of shape (n,)
        Each row's real label, else its pseudo-label, else its prediction.
    round_labels_ : ndarray of shape (rounds + 1, n)
        The labels trained on after each round, as positions in `classes_`; -1 stands for none.
    history_ : dict of arrays
        For each round, the number of pseudo-labels "admitted" so far, and of labels "changed".
    temperature_ : float
        The divisor of the logits; 1 without `holdout`.

    Examples
    --------
    >>> X = [[0], [1], [2], [7], [8], [9]]
    >>> SelfTraining().fit(X, ["low", None, None, None, None, "high"]).transduction_.tolist()
    ['low', 'low', 'low', 'high', 'high', 'high']
    """

    def __init__(
        self,
        estimator: Any = None,
        threshold: float | None = None,
        *,
        fraction: float | None = None,
        balanced: bool = False,
        reevaluate: bool = False,
        holdout: float = 0.0,
        max_iter: int = 100,
        warm_start: bool = True,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.fraction = fraction
        self.balanced = balanced
        self.reevaluate = reevaluate
        self.holdout = holdout
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on labeled and unlabeled rows together."""
        self._check_options()
        check_number("holdout", self.holdout, 0, 0.5)
        X, codes = self._check_fit(X, y, raw=self.estimator is not None)
        rng = check_random_state(self.random_state)
        learner = self._learner = learner_for(
            self.estimator, X, self.classes_, self.warm_start, rng
        )
        X = learner.prepare(X)
        pool, held = rng.permutation(np.flatnonzero(codes < 0)), self._held_out(codes, rng)
        guess, confidence = np.zeros(len(pool), int), np.zeros(len(pool))

        def teach(labels: np.ndarray) -> Any:
            learner.fit(X, labels[0])
            if len(held):
                learner.calibrate(_safe_indexing(X, held), codes[held])
            undecided = np.flatnonzero((labels[0, pool] < 0) | self.reevaluate)
            if len(undecided):
                P = learner.proba(_safe_indexing(X, pool[undecided]))
                guess[undecided], confidence[undecided] = best_guess(P)
            return [(guess, confidence)]

        start = codes.copy()
        start[held] = -1
        self.round_labels_ = self._run_rounds(teach, start[None], pool)[:, 0]
        final = np.maximum(self.round_labels_[-1], codes)
        if len(held):
            learner.fit(X, final)
        final[pool] = np.where(final[pool] < 0, guess, final[pool])
        self.estimator_, self.temperature_ = learner.fitted, learner.temperature
        self.history_ = count_rounds(self.round_labels_)
        self.transduction_ = self.classes_[final]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the last fit's class probabilities, at `temperature_`."""
        X = self._check_predict(X, raw=self.estimator is not None)
        return self._learner.proba(self._learner.prepare(X))

    def _held_out(self, codes: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
        """Draw the labeled rows that fit the temperature."""
        rows = np.flatnonzero(codes >= 0)
        if self.holdout and (sizes := np.bincount(codes[rows])).min() < 2:
            raise ValueError(
                f"Class {self.classes_.tolist()[sizes.argmin()]!r} has one label, so none can be "
                "held out to fit a temperature. Label more rows, or set holdout=0."
            )
        return rows[most_confident(codes[rows], rng.random(len(rows)), fraction=self.holdout)]
