"""The models that `compare` tries: one list for all data."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import RidgeClassifier

from sslcore.estimators.entropy import EntropyMinimization
from sslcore.estimators.label_spreading import LabelSpreading
from sslcore.estimators.mixture import MixtureEM
from sslcore.estimators.poisson import PoissonLearning
from sslcore.estimators.self_training import SelfTraining
from sslcore.estimators.tsvm import TransductiveSVM
from sslcore.evaluation.extra_models import CentredRidge, KernelClassifier, MutualPropagation
from sslcore.evaluation.fitting import Candidate
from sslcore.evaluation.learned_features import Clusters, LocalWhitener, Whitener
from sslcore.evaluation.spaces import Space, along_graph, leading_components
from sslcore.inputs.learner import logistic_regression
from sslcore.maths.neighbors import Neighbors
from sslcore.types import Learner

MAX_KERNEL_LABELS = 5_000
"""Past this many labels the kernel models, whose cost is cubic, are left out."""

MANY_CLASSES = 20
"""Past this many classes the slowest models are left out or replaced."""

MAX_GRAPH_KERNEL = 500_000
"""The graph kernel costs two solves for each label. It is left out past this many rows x labels."""

GRAPH_SIZES = (3, 5, 10)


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
    found += [replace(one, space=space) for space in spaces[1:] for one in found[1:6:2]]
    # Manhattan distances suit tables, whose columns mean something one by one. They are slow.
    if not sparse.issparse(spaces[0].Z) and spaces[0].Z.shape[1] <= 100 and n_labels <= 1_000:
        model = KernelClassifier(0.4 / spaces[0].Z.std(axis=0).sum(), 0.05, "laplacian")
        found.append(Candidate("Manhattan kernel", model, spaces[0], head_start=0.5))
    return found


def forest(space: Space, codes: np.ndarray, seed: int) -> Candidate:
    if codes.max() >= MANY_CLASSES:  # a search for the best split takes time for each class
        return Candidate("extra trees", ExtraTreesClassifier(20, random_state=seed), space)
    return Candidate("random forest", RandomForestClassifier(20, random_state=seed), space)


def semi_supervised(
    space: Space, codes: np.ndarray, seed: int
) -> tuple[list[Candidate], Neighbors]:
    """Return the models that use unlabeled rows, and the neighbour search that they share.

    Those that need fewest labels get a head start, which a few dozen labels can overturn.
    """
    some, many = leading_components(space, codes, seed)
    neighbors = Neighbors(many.Z, max(GRAPH_SIZES), random_state=seed)
    found = _book_methods(some, many, neighbors, codes.max() + 1, seed)
    return found + _on_learned_features(space, some, many, neighbors, codes, seed), neighbors


def _book_methods(
    some: Space, many: Space, neighbors: Neighbors, n_classes: int, seed: int
) -> list[Candidate]:
    # The spaces are scaled already, and `Fitted` removes each class's mass.
    plain: dict[str, Any] = {"rescale": False, "class_mass": False, "tol": 1e-4}
    mixture = partial(
        MixtureEM, unlabeled_weight=1.0, rescale=False, tol=1e-3, max_iter=50, random_state=seed
    )

    def graph(method: str, model: Learner, head_start: float = 1) -> Candidate:
        return Candidate(method, model, many, True, True, neighbors, head_start)

    def book(method: str, model: Learner, where: Space, head_start: float = 0) -> Candidate:
        return Candidate(method, model, where, True, True, head_start=head_start)

    roomy = some if n_classes <= 15 else many
    found = [
        graph("Poisson learning, k=10", PoissonLearning(10, **plain), 1.5),
        graph("label spreading, alpha=0.99, k=5", LabelSpreading(5, **plain)),
        graph("label propagation, mutual neighbours", MutualPropagation(3)),
        book("mixture, 1 Gaussian a class", mixture("spherical"), roomy, 0.5),
    ]
    if n_classes <= MANY_CLASSES:
        self_training = SelfTraining(_ridge(0.3), fraction=0.34, random_state=seed)
        found += [
            book("mixture, shared covariance", mixture("tied"), some, 1),
            book("self-training", self_training, many),
            book("entropy minimization", EntropyMinimization(tol=1e-3), many),
        ]
    if n_classes == 2:  # with more, it would take longer than all the others together
        svm = TransductiveSVM(n_stages=3, leeway=0, tol=1e-2, rescale=False)
        found.append(book("transductive SVM", svm, some))
    return found


def _on_learned_features(
    space: Space, some: Space, many: Space, neighbors: Neighbors, codes: np.ndarray, seed: int
) -> list[Candidate]:
    """Features found from all rows are a use of the unlabeled ones, whatever is fitted on them."""
    n_classes, n_labels = codes.max() + 1, np.sum(codes >= 0)
    found: list[Candidate] = []

    def add(method: str, model: Learner, where: Space, head_start: float = 0.5) -> None:
        found.append(Candidate(method, model, where, True, head_start=head_start))

    def add_kernel(gamma: float, where: Space) -> None:
        if n_labels <= 1_000:
            add(f"RBF kernel, gamma={gamma}", KernelClassifier(gamma, 0.1), where)

    if len(codes) * n_labels <= MAX_GRAPH_KERNEL:
        add("graph kernel", CentredRidge(0.02), along_graph(many, neighbors, codes), 1)
    if n_classes <= MANY_CLASSES:
        clusters = some.then(some.name, Clusters(2 * n_classes, seed))
        add("cluster, then label", CentredRidge(0.3), clusters, 1)
    if some is not space:
        add("ridge, alpha=0.3", CentredRidge(0.3), some)
        add_kernel(1, some)
    if len(neighbors.row) > 2:
        local = many.then(f"{space.name}, local metric", LocalWhitener(neighbors))
        if len(codes) <= 5_000:  # its faint edges make a larger graph slow to solve
            method = "label propagation, closest neighbours"
            nearest = Neighbors(local.Z, 5, random_state=seed)
            found.append(Candidate(method, MutualPropagation(5), local, True, True, nearest, 1))
        add_kernel(0.7, local)
    if sparse.issparse(space.Z):
        add("ridge, alpha=3", _ridge(3), many)
    elif some is not space and space.Z.shape[1] <= min(len(codes), 1_000) and space.Z.any():
        white = space.then(f"{space.name}, whitened", Whitener())
        add("ridge, alpha=0.3", CentredRidge(0.3), white)
        add_kernel(0.5, white)
    return found
