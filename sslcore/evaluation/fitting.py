"""One model of `compare`: fitted, held out, and read on a scale that all models share."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.base import clone

from sslcore.evaluation.learned_features import Search
from sslcore.evaluation.spaces import Space, Step
from sslcore.inputs.rows import take_rows
from sslcore.maths.neighbors import Neighbors
from sslcore.numerics.quiet import quietly
from sslcore.numerics.threads import one_blas_thread
from sslcore.types import Features, Learner

PROBES = 300
"""A fitted model's scores are centred and scaled on about this many rows."""


@dataclass(frozen=True)
class Fitted:
    """A fitted model of any kind, read as evidence for each class on a common scale.

    With probabilities P, the evidence is log(P / `mass`), where `mass` is the mean of P: by
    Bayes' rule that removes the class shares which the model has taken on. A model that weighed
    every class the same has none to remove, and its `mass` is None.
    """

    model: Learner
    steps: tuple[Step, ...]
    mass: np.ndarray | None = None
    unit: float = 1.0

    def output(self, Z: Features) -> np.ndarray:
        """Return the model's probabilities, or its margins if it has none, (m, C)."""
        if self.steps and isinstance(self.steps[-1], Search):
            return self.model._vote(Z)
        if hasattr(self.model, "predict_proba"):
            return np.asarray(self.model.predict_proba(Z), float)
        margin = np.asarray(self.model.decision_function(Z), float)
        margin = margin if margin.ndim == 2 else np.column_stack([-margin, margin])
        return margin if _is_balanced(self.model) else softmax(margin, axis=1)

    def evidence(self, output: np.ndarray) -> np.ndarray:
        """Turn `output` into scores whose rows sum to zero. The largest is 1 in a typical row."""
        if self.mass is not None:
            output = np.log(output / self.mass + 1e-3)  # a probability of 0 is no proof
        return (output - output.mean(axis=1, keepdims=True)) / self.unit


def _is_balanced(model: Learner) -> bool:
    balanced = getattr(model, "class_weight", None) == "balanced"
    return balanced and not hasattr(model, "predict_proba")


@dataclass(frozen=True)
class Candidate:
    """An estimator on a space.

    `uses_unlabeled` says whether unlabeled rows shape it, and `all_rows` whether its own `fit`
    sees them. `head_start` is the log of its weight in a blend before any label is scored.
    """

    method: str
    estimator: Learner
    space: Space
    uses_unlabeled: bool = False
    all_rows: bool = False
    neighbors: Neighbors | None = None
    head_start: float = 0.0

    @property
    def name(self) -> str:
        return f"{self.method} [{self.space.name}]"

    def fit(self, codes: np.ndarray, rows: np.ndarray) -> tuple[Fitted, np.ndarray]:
        """Fit to `codes`, and return the fit with its evidence on `rows`."""
        model, Z = clone(self.estimator), self.space.Z
        seen = np.flatnonzero(codes >= (-1 if self.all_rows else 0))
        probes = _thinned(np.flatnonzero(codes < 0) if np.any(codes < 0) else seen)
        usual = probes if self.all_rows else _thinned(seen)
        asked = np.r_[rows, probes, usual[: 0 if self.all_rows else None]]
        trusted = bool(self.space.steps)  # our own models on our own features need no checks
        config = config_context(
            transform_output="default", assume_finite=trusted, skip_parameter_validation=trusted
        )
        # A model that stopped early is judged, like any other, by its held-out predictions.
        with quietly(), one_blas_thread(), config:
            if self.neighbors is None:
                model.fit(take_rows(Z, seen), codes[seen])
                output = Fitted(model, ()).output(take_rows(Z, asked))
            else:
                output = model.fit(Z, codes, neighbors=self.neighbors).label_distributions_[asked]
        mass = None if _is_balanced(model) else output[-len(usual) :].mean(axis=0) + 1e-4
        scores = Fitted(model, (), mass).evidence(output)
        unit = scores[len(rows) : len(rows) + len(probes)].max(axis=1).mean()
        unit = unit if unit > 1e-9 else 1.0  # a model that says nothing stays at zero
        steps = self.space.steps + ((Search(self.neighbors),) if self.neighbors else ())
        return Fitted(model, steps, mass, unit), scores[: len(rows)] / unit

    def held_out_scores(self, codes: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
        """Score each fold's rows with a model that saw them only as unlabeled rows."""
        scores = [np.empty((0, codes.max() + 1))]
        for fold in folds:
            hidden = codes.copy()
            hidden[fold] = -1
            scores.append(self.fit(hidden, fold)[1])
        return np.vstack(scores)


def _thinned(rows: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).permutation(rows)[:PROBES]
