"""Checks of 48.9, on the textbook's own points and on fresh draws from their distribution."""

from collections.abc import Callable
from itertools import islice

import numpy as np
from scipy import sparse

from sslcore.claims.core import claim
from sslcore.datasets import chapter_moons
from sslcore.evaluation.simulation import accuracies, fresh_draw, unsettled
from sslcore.maths import diffusion, graph

TABLE_48_2 = np.array([0.939, 0.995, 0.995])  # as the textbook prints it


@claim(
    "C22",
    "48.9.2",
    "The gap after 5000 steps is the unsummed tail of the Neumann series, not rounding error.",
    0.01,
    verdict="fails as worded",
    textbook="After 5000 steps the iteration and the closed form agree to machine precision.",
)
def gap_is_truncation(tail_from: int = 5000) -> float:
    X, y, _ = chapter_moons()
    W, labeled = graph.knn_graph(X, 10, "median"), y != -1
    Y_L = np.eye(2)[y[labeled]]
    F_U = diffusion.harmonic_solution(W, Y_L, labeled, solver="direct").value
    last = next(islice(diffusion.propagation_steps(W, Y_L, labeled), 4999, None))
    P_UU, tail = graph.transition_matrix(W)[~labeled][:, ~labeled], F_U
    for _ in range(tail_from):
        tail = P_UU @ tail  # products of positive numbers, so nothing cancels
    return abs(last - F_U).max() / tail.max() - 1


@claim(
    "C23",
    "48.9.2",
    "The textbook's draw has its final classes within 100 steps, but some of ten fresh draws "
    "lack theirs after 500.",
    0,
    verdict="needs a condition",
    textbook="The predicted classes stop changing within a few hundred steps.",
)
def settling_depends_on_the_draw(quick: int = 100, slow: int = 500) -> float:
    X, y, _ = chapter_moons()
    late_changes = unsettled(graph.knn_graph(X, 10, "median"), y, slow)[quick - 1 :].sum()
    draws = [fresh_draw(seed) for seed in range(10)]
    side_by_side = sparse.block_diag([graph.knn_graph(X, 10, "median") for X, _, _ in draws])
    pending = unsettled(side_by_side, np.concatenate([y for _, y, _ in draws]), slow)[-1]
    return late_changes + (pending == 0)


@claim("C24a", "48.9.3", "The accuracies of Table 48.2 are 0.939, 0.995 and 0.995.", 5e-4)
def table_is_reproduced(score: Callable = accuracies) -> float:
    return abs(score(*chapter_moons()) - TABLE_48_2).max()


@claim(
    "C24b",
    "48.9.3",
    "Over fresh draws both graph methods beat 1-NN by more than two standard errors, but all "
    "three average less than in Table 48.2.",
    0,
    verdict="needs a condition",
    textbook="The difference within Table 48.2, from one draw, is the gain from unlabeled data.",
)
def gain_survives_fresh_draws(score: Callable = accuracies) -> float:
    scores = np.array([score(*fresh_draw(seed)) for seed in range(15)])
    gain = scores[:, 1:] - scores[:, :1]
    least_gain = gain.mean(axis=0) - 2 * gain.std(axis=0, ddof=1) / np.sqrt(len(gain))
    return max(0, *-least_gain, *(scores.mean(axis=0) - TABLE_48_2))


@claim(
    "C25",
    "48.9.1",
    "With the median bandwidth the moons' ten-neighbour graph is in effect unweighted: setting "
    "every weight to 1 changes no class.",
    0,
    verdict="needs a condition",
    textbook="The median distance between all pairs is a dependable default for σ.",
)
def median_weights_do_nothing(bandwidth: str | float = "median") -> float:
    X, y, _ = chapter_moons()
    W, labeled = graph.knn_graph(X, 10, bandwidth), y != -1
    weighted, plain = (
        diffusion.harmonic_solution(M, np.eye(2)[y[labeled]], labeled).value for M in (W, W > 0)
    )
    changed = np.count_nonzero(weighted.argmax(axis=1) != plain.argmax(axis=1))
    return int(changed) + max(0, 0.9 - W.data.min())
