"""One fit of `AutoClassifier`, marked on the hidden labels: its error, verdict and interval."""

import warnings
from copy import copy
from dataclasses import replace

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from benchmarks.harness import Row
from sslcore import AutoClassifier
from sslcore.evaluation.blending import Blend
from sslcore.evaluation.comparison import Study
from sslcore.evaluation.verdict import EVERYTHING
from sslcore.inputs.rows import take_rows
from sslcore.types import Features


class Inspected(AutoClassifier):
    """Keeps its study, so that both blends of the verdict can be fitted and marked."""

    def _adopt(self, found: Study) -> None:
        self.study_ = found
        super()._adopt(found)

    def probabilities_of(self, blend: Blend, X: Features, rows: np.ndarray) -> np.ndarray:
        if blend is self.study_.chosen:
            return self.label_distributions_[rows]
        other = copy(self)
        other._adopt(replace(self.study_, chosen=blend))
        return other.predict_proba(take_rows(X, rows))


def trial(X: Features, y: np.ndarray, truth: np.ndarray, groups: np.ndarray | None = None) -> Row:
    """Fit, and return the figures in percent. `true_gain` is what `low` to `high` should hold."""
    with warnings.catch_warnings(action="ignore"):
        model = Inspected().fit(X, y, groups)
    found, result, hidden = model.study_, model.comparison_, np.flatnonzero(y < 0)
    truth, P = truth[hidden], model.label_distributions_[hidden]
    plain, full = (model.probabilities_of(b, X, hidden) for b in (found.plain, found.full))

    def error(P: np.ndarray) -> float:
        return np.mean(model.classes_[P.argmax(axis=1)] != truth)

    def balanced(P: np.ndarray) -> float:
        return balanced_accuracy_score(truth, model.classes_[(P / found.held.shares).argmax(1)])

    stated = result.scores.loc[EVERYTHING]
    figures = {
        "rarest": np.bincount(truth).min() / len(truth),
        "auto": error(P),
        "plain": error(plain),
        "confidence": P.max(axis=1).mean(),
        "auc": roc_auc_score(truth, P[:, 1]) if truth.max() == 1 else np.nan,
        "stated_error": 1 - stated.accuracy,
        **stated[["gain", "low", "high"]],
        "true_gain": balanced(full) - balanced(plain),
    }
    return {name: round(100 * float(value), 2) for name, value in figures.items()} | {
        "verdict": result.verdict,
        "sample": result.sample,
        "uses_unlabeled": model.uses_unlabeled_,
        "choice": result.choice,
    }
