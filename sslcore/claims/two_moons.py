"""Checks of 48.9, on the textbook's own points and on fresh draws from their distribution."""

from collections.abc import Callable
from itertools import islice

import numpy as np
from scipy import sparse

from sslcore.claims.core import Measures, at_least, at_most, claim, draws
from sslcore.datasets import chapter_moons
from sslcore.evaluation.simulation import accuracies, fresh_draw, unsettled
from sslcore.maths import diffusion, graph

TABLE_48_2 = np.array([0.939, 0.995, 0.995])  # as the textbook prints it


@claim(
    "C25",
    "48.9.1",
    "With the median bandwidth the moons' ten-neighbour graph is in effect unweighted: setting "
    "every weight to 1 changes no class.",
    needs_a_condition="The median distance between all pairs is a dependable default for $σ$.",
)
def median_weights_do_nothing(seed: int, bandwidth: str | float = "median") -> Measures:
    X, y, _ = chapter_moons()
    W, labeled = graph.knn_graph(X, 10, bandwidth), y != -1
    weighted, plain = (
        diffusion.harmonic_solution(M, np.eye(2)[y[labeled]], labeled).value.argmax(axis=1)
        for M in (W, W > 0)
    )
    yield at_least("the lightest edge", W.data.min(), 0.9)
    yield at_most("classes that change", np.sum(weighted != plain), 0)


@claim(
    "C22",
    "48.9.2",
    "The gap after 5000 steps is the unsummed tail of the Neumann series, not rounding error.",
    fails="After 5000 steps the iteration and the closed form agree to machine precision.",
)
def gap_is_truncation(seed: int, tail_from: int = 5000) -> Measures:
    X, y, _ = chapter_moons()
    W, labeled = graph.knn_graph(X, 10, "median"), y != -1
    Y_L = np.eye(2)[y[labeled]]
    F_U = diffusion.harmonic_solution(W, Y_L, labeled, solver="direct").value
    last = next(islice(diffusion.propagation_steps(W, Y_L, labeled), 4999, None))
    P_UU, tail = graph.transition_matrix(W)[~labeled][:, ~labeled], F_U
    for _ in range(tail_from):
        tail = P_UU @ tail  # products of positive numbers, so nothing cancels
    yield at_least("the tail, in units of machine precision", tail.max() / np.spacing(1.0), 1000)
    ratio = abs(last - F_U).max() / tail.max()
    yield at_least("the smaller of the two over the larger", min(ratio, 1 / ratio), 0.99)


@claim(
    "C23",
    "48.9.2",
    "The textbook's draw has its final classes within 100 steps, but some of 50 fresh draws lack "
    "theirs after 500.",
    needs_a_condition="The predicted classes stop changing within a few hundred steps.",
)
def settling_depends_on_the_draw(seed: int, quick: int = 100, slow: int = 500) -> Measures:
    X, y, _ = chapter_moons()
    moving = np.flatnonzero(unsettled(graph.knn_graph(X, 10, "median"), y, slow))
    yield at_most("steps that the textbook's draw needs", moving[-1] + 2, quick)
    fresh = [fresh_draw(draw) for draw in draws(seed, 50)]
    side_by_side = sparse.block_diag([graph.knn_graph(X, 10, "median") for X, _, _ in fresh])
    pending = unsettled(side_by_side, np.concatenate([y for _, y, _ in fresh]), slow)[-1]
    yield at_least("fresh points that have yet to change", pending, 1)


@claim("C24a", "48.9.3", "The accuracies of Table 48.2 are 0.939, 0.995 and 0.995.")
def table_is_reproduced(seed: int, score: Callable = accuracies) -> Measures:
    gap = abs(score(*chapter_moons()) - TABLE_48_2).max()
    yield at_most("largest gap to the printed figures", gap, 0.0005)


@claim(
    "C24b",
    "48.9.3",
    "Over 30 fresh draws both graph methods beat 1-NN by more than two standard errors, but all "
    "three average less than in Table 48.2.",
    needs_a_condition="The difference within Table 48.2, from one draw, is the gain from "
    "unlabeled data.",
)
def gain_survives_fresh_draws(seed: int, score: Callable = accuracies) -> Measures:
    scores = np.array([score(*fresh_draw(draw)) for draw in draws(seed, 30)])
    gain = scores[:, 1:] - scores[:, :1]
    error = gain.std(axis=0, ddof=1) / np.sqrt(len(gain))
    yield at_least("the smaller gain, in standard errors", (gain.mean(axis=0) / error).min(), 2)
    yield at_least("the smallest drop from the table", (TABLE_48_2 - scores.mean(axis=0)).min(), 0)
