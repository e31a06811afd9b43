"""Checks of 48.10. Costs are counted in operations or steps, never timed."""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import scale

from sslcore.claims.core import Measures, at_least, at_most, claim, draws
from sslcore.datasets import gaussians, hide_labels, moons
from sslcore.estimators.anchors import AnchorPropagation
from sslcore.estimators.label_propagation import LabelPropagation
from sslcore.maths.diffusion import propagation_steps
from sslcore.maths.graph import components, knn_graph, median_bandwidth


def _accuracy(W: csr_array, truth: np.ndarray, per_class: int, seeds: Sequence[int]) -> float:
    """Return the mean accuracy of Eq. 48.4's argmax on this graph, over draws of the labels."""
    model = LabelPropagation(metric="precomputed", class_mass=False)
    ys = [hide_labels(truth, per_class, seed) for seed in seeds]
    return float(np.mean([(model.fit(W, y).transduction_ == truth)[y < 0] for y in ys]))


def _steps_on_a_chain(n: int, error: float) -> int:
    """Count the clamped updates on a path with labeled ends, whose answer is a straight line."""
    line, ends = np.linspace(0, 1, n)[1:-1], np.isin(np.arange(n), [0, n - 1])
    steps = islice(propagation_steps(np.eye(n, k=1) + np.eye(n, k=-1), np.eye(2), ends), 50_000)
    return next(t for t, F in enumerate(steps, 1) if abs(F - np.c_[1 - line, line]).max() < error)


@claim(
    "C32",
    "48.10.1",
    "With four labels on two clean clusters in five dimensions, going from 200 to 5,000 points "
    "makes the largest harmonic score a worse guide to the class.",
    needs_a_condition="Having far more unlabeled than labeled data favours semi-supervised "
    "learning.",
)
def more_points_hurt_the_harmonic_solution(
    seed: int, sizes: Sequence[int] = (200, 5000)
) -> Measures:
    def accuracy(n: int, draw: int) -> float:
        X, truth = gaussians(n, 5, 2, draw)
        return _accuracy(knn_graph(X), truth, 2, draws(draw, 2))

    few, many = (np.mean([accuracy(n, draw) for draw in draws(seed, 12)]) for n in sizes)
    yield at_least("accuracy lost, over 24 sets of labels", few - many, 0.05)


@claim(
    "C29",
    "48.10.4",
    "On the 1,797 digits, conjugate gradient takes fewer multiplications than an exact search for "
    "neighbours, and a dense solve takes more.",
    needs_a_condition="The solve is the bottleneck of the graph methods.",
)
def search_outweighs_a_sparse_solve(
    seed: int, cost: Callable = lambda W, steps: steps * W.nnz * 10
) -> Measures:
    X, truth = load_digits(return_X_y=True)
    model = LabelPropagation(solver="cg", class_mass=False).fit(X, hide_labels(truth, 3, seed))
    n, p = X.shape
    search = n**2 * p
    yield at_most("sparse solve over search", cost(model.graph_, model.n_iter_) / search, 0.5)
    yield at_least("dense solve over search", n**3 / 3 / search, 1)


@claim("C30a", "48.10.4", r"The iteration needs about $\log ε / \log ρ$ steps to an error of $ε$.")
def steps_follow_the_radius(
    seed: int, steps: Callable = lambda eps, rho: np.log(eps) / np.log(rho)
) -> Measures:
    rho = np.linalg.eigvalsh((np.eye(18, k=1) + np.eye(18, k=-1)) / 2).max()
    error = steps(1e-8, rho) / _steps_on_a_chain(20, 1e-8) - 1
    yield at_most("the formula's relative error on a chain", abs(error), 0.05)


@claim(
    "C30b",
    "48.10.4",
    "With the labels fixed, $ρ$ tends to 1 as $n$ grows: on a chain, twice the length takes four "
    "times the steps.",
    needs_a_condition="The total cost of iterating is nearly linear in $n$ for a fixed graph.",
)
def steps_grow_with_the_graph(seed: int, growth: Callable = lambda factor: factor**2) -> Measures:
    factor = _steps_on_a_chain(31, 1e-6) / _steps_on_a_chain(16, 1e-6)
    yield at_most("gap to the measured factor", abs(factor - growth(2)), 0.1)


@claim(
    "C31",
    "48.10.4",
    "With three anchors to a point the anchors' graph is sparse, and 256 of them classify 1,500 "
    "moons about as well as the graph of all points. With many to a point it fills up.",
    needs_a_condition="Anchor and Nyström approximations bring the solve down to $O(m^3 + nm)$.",
)
def anchors_are_cheap_if_sparse(seed: int, m: int = 256) -> Measures:
    lost = []
    for draw in draws(seed, 8):
        X, truth = moons(1500, seed=draw)
        y = hide_labels(truth, 3, draw)
        whole, anchored = LabelPropagation().fit(X, y), AnchorPropagation(m).fit(X, y)
        lost.append(whole.score(X, truth) - anchored.score(X, truth))
    yield at_most("accuracy lost, over 8 draws", float(np.mean(lost)), 0.03)
    few, many = (AnchorPropagation(m, s).fit(X, y).anchor_weights(X) for s in (3, 50))
    yield at_most("share of anchor pairs joined, with 3", (few.T @ few).nnz / m**2, 0.05)
    yield at_least("the same with 50", (many.T @ many).nnz / m**2, 0.25)


@claim(
    "C26",
    "48.10.5",
    "On noisy moons, halving or doubling the median distance changes hardly any class, so a search "
    "in that range learns nothing. The answer depends on $σ$ only far below the median.",
    needs_a_condition="Accuracy has one smooth peak in $σ$, so a small range round the median is "
    "enough.",
)
def search_must_reach_small_bandwidths(seed: int, small: float = 1 / 16) -> Measures:
    changed = []
    for draw in draws(seed, 20):
        X, truth = moons(300, 0.15, draw)
        y, median = hide_labels(truth, 10, draw), median_bandwidth(X)
        usual, *others = (
            LabelPropagation(bandwidth=factor * median, class_mass=False).fit(X, y).transduction_
            for factor in (1, 1 / 2, 2, small)
        )
        changed.append(np.mean(others != usual, axis=1))
    half, double, far = np.mean(changed, axis=0)
    yield at_most("share changed near the median, over 20 draws", max(half, double), 0.003)
    yield at_least("share changed at a sixteenth of it", far, 0.01)


@claim(
    "C27",
    "48.10.5",
    "The number of components says little. Six islands of two classes are all solved if each holds "
    "a label, and two islands are not if one holds none.",
    needs_a_condition="The graph should ideally have no more components than there are classes.",
)
def components_need_labels(seed: int, given: Sequence[int] = range(6)) -> Measures:
    island = np.arange(120) % 6
    X = np.random.default_rng(seed).normal(size=(120, 2)) + 20 * island[:, None]
    six = LabelPropagation().fit(X, np.where(np.isin(range(120), given), island % 2, -1))
    yield at_least("components of the first graph", components(six.graph_).max() + 1, 6)
    yield at_least("accuracy on it", np.mean(six.transduction_ == island % 2), 1)
    two = LabelPropagation().fit(X[island < 2], np.r_[0, -1, 1, np.full(37, -1)])
    yield at_least("share of the second that no label reaches", two.unreached_.mean(), 0.5)


@claim(
    "C28",
    "48.10.5",
    "Standardising helps features in mixed units (wine), and hurts those in one unit (pixels).",
    needs_a_condition="Standardise or whiten the features before building a graph.",
)
def standardise_only_mixed_units(seed: int, standardise: Callable = scale) -> Measures:
    def gain(X: np.ndarray, truth: np.ndarray) -> float:
        raw, scaled = (
            _accuracy(knn_graph(F), truth, 3, draws(seed, 10)) for F in (X, standardise(X))
        )
        return scaled - raw

    yield at_least("accuracy gained on wine, over 10 draws", gain(*load_wine(return_X_y=True)), 0.1)
    yield at_least("accuracy lost on the digits", -gain(*load_digits(return_X_y=True)), 0.01)
