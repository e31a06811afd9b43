"""Claims about practice (48.10). Costs are counted in operations or steps, never timed."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from sklearn.datasets import load_digits, load_wine
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale

from sslcore.claims.core import claim
from sslcore.datasets import gaussians, hide_labels, moons
from sslcore.estimators.anchors import AnchorPropagation
from sslcore.estimators.label_propagation import LabelPropagation
from sslcore.maths.diffusion import propagation_steps
from sslcore.maths.graph import knn_graph, median_bandwidth, reachable

CONDITION: dict[str, Any] = {"verdict": "needs a condition"}


def _accuracy(W: Any, truth: np.ndarray, draws: int) -> float:
    """Mean accuracy of Eq. 48.4, solved densely, over draws of three labels per class."""
    L = np.diag(W.sum(axis=1) + 1e-12) - W.toarray()
    scores = []
    for seed in range(draws):
        U = hide_labels(truth, 3, seed) < 0
        F = np.linalg.solve(L[U][:, U], -L[U][:, ~U] @ np.eye(truth.max() + 1)[truth[~U]])
        scores.append(np.mean(F.argmax(axis=1) == truth[U]))
    return float(np.mean(scores))


def _steps_to(W: Any, labeled: np.ndarray, F_U: np.ndarray, error: float) -> int:
    """Count the clamped updates until the scores are within `error` of F_U."""
    steps = islice(propagation_steps(W, np.eye(2), labeled), 50_000)
    return next(t for t, F in enumerate(steps, 1) if np.abs(F - F_U).max() < error)


def _chain(n: int) -> tuple[Any, np.ndarray, np.ndarray]:
    """A path with a label at each end, and its harmonic scores, which are a straight line."""
    line = np.linspace(0, 1, n)[1:-1]
    W = sparse.csr_array(np.eye(n, k=1) + np.eye(n, k=-1))
    return W, np.isin(np.arange(n), [0, n - 1]), np.c_[1 - line, line]


@claim(
    "C26",
    "48.10.5",
    "A search for σ finds the best accuracy on the moons if it goes down to 1/16 of the median "
    "distance; near the median the curve is flat and lower.",
    0.01,
    textbook="Accuracy has one smooth peak in σ, so a small range round the median is enough.",
    **CONDITION,
)
def search_must_reach_small_bandwidths(factors: Sequence[float] = (1 / 16, 1 / 4, 1)) -> float:
    grid = (1 / 24, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2)
    curve = dict.fromkeys(grid, 0.0)
    for X, truth in (moons(150, seed=seed) for seed in range(4)):
        median = median_bandwidth(X)
        for factor in grid:
            curve[factor] += _accuracy(knn_graph(X, 10, factor * median), truth, 2) / 4
    return max(curve.values()) - max(curve[factor] for factor in factors)


@claim(
    "C27",
    "48.10.5",
    "Eq. 48.4 has one solution exactly when every component of the graph holds a label.",
    0,
    textbook="The graph should ideally have no more components than there are classes.",
    **CONDITION,
)
def every_component_needs_a_label(sound: Callable = lambda W, L: reachable(W, L).all()) -> float:
    rng, mistakes = np.random.default_rng(0), 0
    for _ in range(60):
        block = np.arange(12) % rng.integers(1, 5)
        W = (block[:, None] == block) - np.eye(12)
        labeled = rng.permutation(12) < rng.integers(2, 7)
        L_UU = (np.diag(W.sum(axis=1)) - W)[~labeled][:, ~labeled]
        mistakes += sound(W, labeled) != (np.linalg.matrix_rank(L_UU) == len(L_UU))
    return mistakes


@claim(
    "C28",
    "48.10.5",
    "Standardising helps features in mixed units (wine), and hurts those in one unit (pixels).",
    0,
    textbook="Standardise or whiten the features before building a graph.",
    **CONDITION,
)
def standardise_only_mixed_units(standardise: Callable = lambda mixed: mixed) -> float:
    shortfall = 0.0
    for load, mixed in ((load_wine, True), (load_digits, False)):
        X, truth = (array[:400] for array in load(return_X_y=True))
        score = [_accuracy(knn_graph(features), truth, 5) for features in (X, scale(X))]
        shortfall += max(score) - score[standardise(mixed)]
    return shortfall


@claim(
    "C29",
    "48.10.4",
    "With a sparse solver in 50 dimensions, the solve takes under a tenth of the operations of an "
    "exact search for neighbours.",
    0.1,
    textbook="The solve is the bottleneck of the graph methods.",
    **CONDITION,
)
def search_outweighs_a_sparse_solve(cost: Callable = lambda A, steps: steps * A.nnz) -> float:
    n, p = 1000, 50
    X, truth = gaussians(n, p)
    U = hide_labels(truth, 3) < 0
    W = sparse.csr_array(kneighbors_graph(X, 10))
    L = sparse.csr_array(sparse.csgraph.laplacian(W.maximum(W.T)))
    iterates: list[np.ndarray] = []
    cg(L[U][:, U], -L[U][:, ~U] @ truth[~U], rtol=1e-6, callback=iterates.append)
    return cost(L[U][:, U], len(iterates)) / (n * n * p)


@claim("C30a", "48.10.4", "The iteration needs about log ε / log ρ steps to an error of ε.", 0.05)
def steps_follow_the_radius(steps: Callable = lambda eps, rho: np.log(eps) / np.log(rho)) -> float:
    W, labeled, F_U = _chain(20)
    rho = np.abs(np.linalg.eigvalsh(W.toarray()[1:-1, 1:-1] / 2)).max()
    return steps(1e-8, rho) / _steps_to(W, labeled, F_U, 1e-8) - 1


@claim(
    "C30b",
    "48.10.4",
    "With the labels fixed, ρ tends to 1 as n grows: on a chain, twice the length takes four "
    "times the steps.",
    0.1,
    textbook="The total cost of iterating is nearly linear in n for a fixed graph.",
    **CONDITION,
)
def steps_grow_with_the_graph(growth: Callable = lambda factor: factor**2) -> float:
    return _steps_to(*_chain(31), 1e-6) / _steps_to(*_chain(16), 1e-6) - growth(2)


@claim(
    "C31",
    "48.10.4",
    "With s anchors to a point, forming ZᵀZ takes n s² multiplications: n m² if Z is dense.",
    0,
    textbook="Anchor and Nyström approximations bring the solve down to O(m³ + nm).",
    **CONDITION,
)
def anchors_are_cheap_if_sparse(cost: Callable = lambda n, m, s: n * s**2) -> float:
    X, truth = gaussians(200)
    gap = 0.0
    for s in (3, 20):
        Z = AnchorPropagation(20, s).fit(X, hide_labels(truth)).anchor_weights(X)
        pattern = (Z.toarray() > 0).astype(float)  # its product counts the terms of each entry
        gap += abs((pattern.T @ pattern).sum() - cost(200, 20, s))
    return gap


@claim(
    "C32",
    "48.10.1",
    "With four labels on two clean clusters, going from 200 to 3,200 points costs the harmonic "
    "solution at least 5 points of accuracy.",
    0,
    textbook="Having far more unlabeled than labeled data favours semi-supervised learning.",
    **CONDITION,
)
def more_points_hurt_the_harmonic_solution(method: Callable = LabelPropagation) -> float:
    def accuracy(n: int, seed: int) -> float:
        X, truth = gaussians(n, 5, 2, seed)
        return np.mean(method().fit(X, hide_labels(truth, 2, seed)).transduction_ == truth)

    drop = np.mean([accuracy(200, seed) - accuracy(3200, seed) for seed in range(6)])
    return max(0.0, 0.05 - float(drop))
