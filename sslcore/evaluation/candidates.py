"""The models that `compare` tries: one list for all data."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from sklearn.svm import SVC
from sklearn.utils import _safe_indexing

from sslcore.estimators.entropy import EntropyMinimization
from sslcore.estimators.graph_base import GraphClassifier
from sslcore.estimators.label_propagation import LabelPropagation
from sslcore.estimators.label_spreading import LabelSpreading
from sslcore.estimators.mixture import MixtureEM
from sslcore.estimators.poisson import PoissonLearning
from sslcore.estimators.self_training import SelfTraining
from sslcore.estimators.tsvm import TransductiveSVM
from sslcore.evaluation.evidence import class_shares
from sslcore.evaluation.features import UnitSpread
from sslcore.maths.neighbors import Neighbors
from sslcore.numerics.threads import one_blas_thread

MAX_KERNEL_LABELS = 5_000
"""Past this many labels the kernel SVMs, whose cost is quadratic, are left out."""

GRAPH_SIZES = (3, 5, 10)


@dataclass(frozen=True)
class Space:
    """The rows `Z` in one representation, and the fitted steps that take new rows there."""

    name: str
    Z: Any
    steps: tuple[Any, ...] = ()

    def then(self, name: str, *steps: Any) -> "Space":
        pipeline = make_pipeline(*steps)
        return Space(name, pipeline.fit(self.Z).transform(self.Z), (*self.steps, pipeline))


def class_scores(model: Any, Z: Any) -> np.ndarray:
    """Read a fitted model of any kind as (n, C) scores that rise with the log-probability."""
    if hasattr(model, "decision_function"):
        margin = model.decision_function(Z)
        return margin if margin.ndim == 2 else np.column_stack([-margin, margin]) / 2
    return np.log(model.predict_proba(Z) + 1e-3)


@dataclass(frozen=True)
class Candidate:
    """An estimator on a space. `all_rows` says whether its `fit` sees the unlabeled rows."""

    method: str
    estimator: Any
    space: Space
    all_rows: bool = False
    neighbors: Neighbors | None = None

    @property
    def name(self) -> str:
        return f"{self.method} [{self.space.name}]"

    def fit(self, codes: np.ndarray) -> Any:
        model, Z = clone(self.estimator), self.space.Z
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            # A model that stopped early is judged, like any other, by its held-out predictions.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            if self.neighbors is not None:
                model.set_params(class_mass=class_shares(codes))
                return model.fit(Z, codes, neighbors=self.neighbors)
            rows = np.flatnonzero(codes >= (-1 if self.all_rows else 0))
            return model.fit(_safe_indexing(Z, rows), codes[rows])

    def held_out_scores(self, codes: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
        """Score each fold's rows with a model that saw them only as unlabeled rows."""
        scores = [np.empty((0, codes.max() + 1))]
        with one_blas_thread():  # many small fits
            for fold in folds:
                hidden = codes.copy()
                hidden[fold] = -1
                scores.append(class_scores(self.fit(hidden), _safe_indexing(self.space.Z, fold)))
        return np.vstack(scores)


def _logistic(space: Space, C: float) -> Candidate:
    return Candidate(f"logistic regression, C={C}", LogisticRegression(C=C, tol=1e-3), space)


def supervised(space: Space, codes: np.ndarray) -> list[Candidate]:
    """The baselines that depend on how the columns are scaled."""
    n_labels = int(np.sum(codes >= 0))
    nearest = KNeighborsClassifier(min(5, max(1, n_labels // 4)), weights="distance")
    gammas = (0.3, 1, 5) if n_labels <= MAX_KERNEL_LABELS else ()
    return [
        *(_logistic(space, C) for C in (1, 30, 1000)),
        Candidate("ridge, alpha=0.03", RidgeClassifier(0.03), space),
        # A callable kernel is computed by BLAS, many times faster than by libsvm.
        *(
            Candidate(f"RBF SVM, gamma={g}", SVC(C=10, kernel=partial(rbf_kernel, gamma=g)), space)
            for g in gammas
        ),
        Candidate("nearest neighbours", nearest, space),
    ]


def forest(space: Space, seed: int) -> Candidate:
    return Candidate("random forest", RandomForestClassifier(40, random_state=seed), space)


def leading_components(space: Space, sizes: tuple[int, ...], seed: int) -> list[Space]:
    """Keep each number of principal components of all rows, or everything if there is no more."""
    wide, rank = sparse.issparse(space.Z), min(space.Z.shape) - 1
    pca = PCA(max(1, min(max(sizes), rank)), random_state=seed)
    with np.errstate(invalid="ignore"):  # constant data has no variance to share out
        rotated = space.then("", pca)

    def first(k: int) -> Space:
        if space.Z.shape[1] <= k and not wide:
            return space
        keep = FunctionTransformer(np.take, kw_args={"indices": range(min(k, rank)), "axis": 1})
        rescale = [Normalizer(), UnitSpread()] if wide else [UnitSpread()]
        return rotated.then(f"{space.name}, {min(k, rank)} PCs", keep, *rescale)

    return [first(k) for k in sizes]


def semi_supervised(space: Space, n_classes: int, seed: int) -> tuple[list[Candidate], Neighbors]:
    """The book's methods, and the one neighbour search that all their graphs come from."""
    few, some, many = leading_components(space, (5, 15, 50), seed)
    neighbors = Neighbors(many.Z, max(GRAPH_SIZES), random_state=seed)
    mixture = partial(MixtureEM, tol=1e-3, max_iter=50, random_state=seed)

    def graph(method: str, model: GraphClassifier) -> Candidate:
        model.set_params(tol=1e-4)
        return Candidate(f"{method}, k={model.n_neighbors}", model, many, True, neighbors)

    def book(method: str, model: Any, where: Space) -> Candidate:
        return Candidate(method, model, where, True)

    found = [
        graph("label spreading, alpha=0.95", LabelSpreading(10, alpha=0.95)),
        graph("label spreading, alpha=0.99", LabelSpreading(10)),
        graph("label propagation", LabelPropagation(3)),
        graph("label propagation", LabelPropagation(5)),
        graph("Poisson learning", PoissonLearning(10)),
        book("mixture, 1 Gaussian a class", mixture("spherical"), some),
        book("mixture, 2 Gaussians a class", mixture("spherical", n_components=2), few),
        book("mixture, shared covariance", mixture("tied"), some),
        book("self-training", SelfTraining(fraction=0.34, random_state=seed), many),
        book("entropy minimization", EntropyMinimization(tol=1e-3), many),
    ]
    if n_classes == 2:  # with more, it would take longer than all the others together
        svm = TransductiveSVM(n_stages=3, leeway=0, tol=1e-2)
        found.append(book("transductive SVM", svm, some))
    # Components found from all rows are a use of the unlabeled ones, whatever is fitted on them.
    if many is not space:
        found.append(_logistic(many, 1))
    return found, neighbors
