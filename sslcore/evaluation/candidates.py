"""The models that `compare` tries: one list for all data."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer

from sslcore.estimators.entropy import EntropyMinimization
from sslcore.estimators.graph_base import GraphClassifier
from sslcore.estimators.label_spreading import LabelSpreading
from sslcore.estimators.mixture import MixtureEM
from sslcore.estimators.poisson import PoissonLearning
from sslcore.estimators.self_training import SelfTraining
from sslcore.estimators.tsvm import TransductiveSVM
from sslcore.evaluation.extra_models import KernelClassifier, MutualPropagation, Whitener
from sslcore.evaluation.features import unit_spread
from sslcore.inputs.learner import logistic_regression
from sslcore.inputs.rows import take_rows
from sslcore.maths.neighbors import Neighbors
from sslcore.numerics.quiet import quietly
from sslcore.numerics.threads import one_blas_thread
from sslcore.types import Features, Learner

MAX_KERNEL_LABELS = 5_000
"""Past this many labels the kernel models, whose cost is cubic, are left out."""

MANY_CLASSES = 20
"""Past this many classes the slowest models are left out or replaced."""

GRAPH_SIZES = (3, 5, 10)
PROBES = 300
"""A fitted model's scores are centred and scaled on about this many rows."""


@dataclass(frozen=True)
class Space:
    """The rows `Z` in one representation, and the fitted steps that take new rows there."""

    name: str
    Z: Features
    steps: tuple[Pipeline, ...] = ()

    def then(self, name: str, *steps: BaseEstimator, codes: np.ndarray | None = None) -> "Space":
        pipeline = make_pipeline(*steps).fit(self.Z, codes)
        return Space(name, pipeline.transform(self.Z), (*self.steps, pipeline))


def unnamed(X: Features) -> Features:
    """Number a table's columns from 0. scikit-learn's steps refuse names of mixed types."""
    return X.set_axis(range(X.shape[1]), axis=1) if isinstance(X, pd.DataFrame) else X


@dataclass(frozen=True)
class Fitted:
    """A fitted model of any kind, read as evidence for each class on a common scale.

    With probabilities P, the evidence is log(P / `mass`), where `mass` is the mean of P: by
    Bayes' rule that removes the class shares which the model has taken on. A model that weighed
    every class the same has none to remove, and its `mass` is None.
    """

    model: Learner
    steps: tuple[Pipeline, ...]
    mass: np.ndarray | None = None
    unit: float = 1.0

    def output(self, Z: Features) -> np.ndarray:
        """Return the model's probabilities, or its margins if it has none, (m, C)."""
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
        return Fitted(model, self.space.steps, mass, unit), scores[: len(rows)] / unit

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


def _ridge(alpha: float) -> RidgeClassifier:
    return RidgeClassifier(alpha, class_weight="balanced", tol=1e-6)


def supervised(spaces: list[Space], codes: np.ndarray) -> list[Candidate]:
    """The baselines that depend on scaling: all on the first space, one of each kind on others."""
    n_labels = np.sum(codes >= 0)
    kernels = [(0.3, 0.03), (1, 0.1), (5, 0.1)] if n_labels <= MAX_KERNEL_LABELS else []
    penalties = (10, 300) if codes.max() < 10 else (1, 30)
    models = {
        **{f"logistic regression, C={C}": logistic_regression(C, tol=1e-3) for C in penalties},
        **{f"ridge, alpha={alpha}": _ridge(alpha) for alpha in (3, 0.02)},
        **{f"RBF kernel, gamma={gamma}": KernelClassifier(gamma, a) for gamma, a in kernels},
    }
    found = [Candidate(name, model, spaces[0]) for name, model in models.items()]
    return found + [replace(one, space=space) for space in spaces[1:] for one in found[1:6:2]]


def forest(space: Space, codes: np.ndarray, seed: int) -> Candidate:
    if codes.max() >= MANY_CLASSES:  # a search for the best split takes time for each class
        return Candidate("extra trees", ExtraTreesClassifier(20, random_state=seed), space)
    return Candidate("random forest", RandomForestClassifier(20, random_state=seed), space)


def leading_components(
    space: Space, codes: np.ndarray | None, seed: int
) -> tuple[Space, Space, Space]:
    """Keep a few, some and many principal components of all rows: at most 5, 15 and 50.

    The first two keep only components that stand out from noise. Among n rows of p columns of
    pure noise with variance v, no component's variance is much above v (1 + √(p / n))².
    """
    (n, p), wide = space.Z.shape, sparse.issparse(space.Z)
    solver = "covariance_eigh" if p <= min(n, 1_000) and not wide else "auto"  # exact, if cheap
    pca = PCA(max(1, min(50, n - 1, p - 1)), svd_solver=solver, random_state=seed)
    with np.errstate(invalid="ignore"):  # constant data has no variance to share out
        rotated = space.then("", pca)
    noise = (1 + np.sqrt(p / n)) ** 2 / p  # as a share of the total variance
    strong = max(1, int(np.sum(pca.explained_variance_ratio_ > noise)))

    def first(k: int) -> Space:
        if p <= k and not wide:
            return space
        k = min(k, strong if k < 50 else pca.n_components_)
        keep = FunctionTransformer(np.take, kw_args={"indices": range(k), "axis": 1})
        rescale = [Normalizer(), unit_spread()] if wide and k > 2 else [unit_spread()]
        return rotated.then(f"{space.name}, {k} PC{'s' * (k > 1)}", keep, *rescale, codes=codes)

    return first(5), first(15), first(50)


def semi_supervised(
    space: Space, codes: np.ndarray, seed: int
) -> tuple[list[Candidate], Neighbors]:
    """The book's methods, and the one neighbour search that all their graphs come from.

    The methods that need fewest labels get a head start, which a few dozen labels can overturn.
    """
    n_classes, n_labels = codes.max() + 1, np.sum(codes >= 0)
    few, some, many = leading_components(space, codes, seed)
    neighbors = Neighbors(many.Z, max(GRAPH_SIZES), random_state=seed)
    mixture = partial(
        MixtureEM,
        unlabeled_weight=1.0,
        rescale=False,
        tol=1e-3,
        max_iter=50,
        n_init=2,
        random_state=seed,
    )

    def graph(method: str, model: GraphClassifier, head_start: float = 1.0) -> Candidate:
        # The space is scaled already, and `Fitted` removes each class's mass.
        model.set_params(rescale=False, class_mass=False, tol=1e-4)
        return Candidate(method, model, many, True, True, neighbors, head_start)

    def book(method: str, model: Learner, where: Space, head_start: float = 0.5) -> Candidate:
        return Candidate(method, model, where, True, True, head_start=head_start)

    def on_components(method: str, model: Learner, where: Space) -> Candidate:
        return Candidate(method, model, where, True, head_start=0.5)

    found = [
        graph("Poisson learning, k=10", PoissonLearning(10), 1.5),
        graph("label spreading, alpha=0.9, k=10", LabelSpreading(10, alpha=0.9)),
        graph("label spreading, alpha=0.99, k=5", LabelSpreading(5)),
        graph("label propagation, mutual neighbours", MutualPropagation(3), 1.5),
        book(
            "mixture, 1 Gaussian a class", mixture("spherical"), some if n_classes <= 15 else many
        ),
    ]
    if n_classes <= MANY_CLASSES:
        found += [
            book("mixture, 2 Gaussians a class", mixture("spherical", n_components=2), few),
            book("mixture, shared covariance", mixture("tied"), some),
            book("self-training", SelfTraining(fraction=0.34, random_state=seed), many, 0),
            book("entropy minimization", EntropyMinimization(tol=1e-3), many, 0),
        ]
    if n_classes == 2:  # with more, it would take longer than all the others together
        svm = TransductiveSVM(n_stages=3, leeway=0, tol=1e-2, rescale=False)
        found.append(book("transductive SVM", svm, some, 0))
    # Components found from all rows are a use of the unlabeled ones, whatever is fitted on them.
    if some is not space:
        found.append(on_components("ridge, alpha=0.3", _ridge(0.3), some))
    if some is not space and n_labels <= 1_000:
        found.append(on_components("RBF kernel, gamma=1", KernelClassifier(1, 0.1), some))
    if many is not space and n_labels <= 1_000:
        found.append(on_components("RBF kernel, gamma=0.7", KernelClassifier(0.7, 0.1), many))
    if sparse.issparse(space.Z):
        found.append(on_components("ridge, alpha=3", _ridge(3), many))
    elif some is not space and space.Z.shape[1] <= min(len(codes), 1_000) and space.Z.any():
        white = space.then(f"{space.name}, whitened", Whitener())
        found.append(on_components("ridge, alpha=1", _ridge(1), white))
    return found, neighbors
