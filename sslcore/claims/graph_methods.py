"""Checks of 48.5. The test graph has uneven degrees, so that P cannot pass for S."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from sslcore.claims.core import Measures, agree, at_least, at_most, claim, draws
from sslcore.datasets import chapter_moons
from sslcore.evaluation.simulation import noisy_labels
from sslcore.maths import diffusion, graph

ALPHA = 0.9


def problem(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return W for a ring of 40 nodes with random chords, Y for three classes, and the mask."""
    rng = np.random.default_rng(seed)
    edges = np.eye(40, k=1) + np.eye(40, k=39) + np.triu(rng.random((40, 40)) < 0.1, 2) > 0
    W = edges * rng.lognormal(size=(40, 40))
    Y = np.zeros((40, 3))
    Y[[3, 11, 12, 25, 33], [0, 1, 2, 0, 1]] = 1
    return W + W.T, Y, Y.sum(axis=1) > 0


def incidence(W: np.ndarray) -> np.ndarray:
    """Return B with a row for each edge, such that BF holds √W_ij (F_i - F_j)."""
    i, j = np.nonzero(np.triu(W))
    return np.sqrt(W[i, j])[:, None] * (np.eye(len(W))[i] - np.eye(len(W))[j])


def walk_blocks(W: np.ndarray, labeled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return P_UU and P_UL."""
    P_U = graph.transition_matrix(W).toarray()[~labeled]
    return P_U[:, ~labeled], P_U[:, labeled]


def rate(steps: Iterator[np.ndarray], limit: np.ndarray) -> float:
    """Return the factor by which a step shrinks the error, between steps 100 and 120."""
    early, late = islice(steps, 100, 121, 20)
    return (np.linalg.norm(late - limit) / np.linalg.norm(early - limit)) ** (1 / 20)


@claim("C8a", "48.5.2", "The energy, summed edge by edge, equals its matrix form.")
def energy_is_a_trace(seed: int, energy: Callable = graph.energy) -> Measures:
    W, Y, _ = problem(seed)
    F = np.random.default_rng([seed, 1]).normal(size=Y.shape)
    by_edges = sum(w * np.sum((F[i] - F[j]) ** 2) for (i, j), w in np.ndenumerate(W)) / 2
    yield agree(energy(W, F) / by_edges, 1, 1e-12, "relative gap")


@claim("C8b", "48.5.2", "Eq. 48.3 minimises the energy with the labels held fixed.")
def harmonic_minimises_energy(
    seed: int, harmonic: Callable = diffusion.harmonic_solution
) -> Measures:
    W, Y, labeled = problem(seed)
    B = incidence(W)
    least_squares = np.linalg.lstsq(B[:, ~labeled], -B @ Y, rcond=None)[0]
    yield agree(harmonic(W, Y[labeled], labeled).value, least_squares, 1e-10)


@claim("C8c", "48.5.2", "Eq. 48.4, the random-walk form, equals Eq. 48.3.")
def walk_form_agrees(seed: int, blocks: Callable = walk_blocks) -> Measures:
    W, Y, labeled = problem(seed)
    P_UU, P_UL = blocks(W, labeled)
    F_U = np.linalg.inv(np.eye(len(P_UU)) - P_UU) @ P_UL @ Y[labeled]
    yield agree(F_U, diffusion.harmonic_solution(W, Y[labeled], labeled).value, 1e-10)


@claim(
    "C9",
    "48.5.2",
    "The Laplacian's unlabeled block is positive definite exactly when labels reach every node.",
)
def definite_when_reachable(seed: int, reachable: Callable = graph.reachable) -> Measures:
    """Compare with the smallest eigenvalue, as edges are removed at random."""
    W, _, labeled = problem(seed)
    rng, definite, reached = np.random.default_rng([seed, 1]), [], []
    for share in np.linspace(0.3, 1, 60):
        kept = np.triu(W) * (rng.random(W.shape) < share)
        if rng.random() < 0.3:  # cut off a few nodes that are still joined to each other
            kept[:4, 4:8] = kept[4:8, 8:] = 0
        kept += kept.T
        L_UU = graph.laplacian(kept).toarray()[~labeled][:, ~labeled]
        definite.append(np.linalg.eigvalsh(L_UU)[0] > 1e-9)
        reached.append(reachable(kept, labeled).all())
    yield at_least("singular blocks among 60 random graphs", 60 - sum(definite), 5)
    yield at_least("graphs on which the two tests agree", np.equal(definite, reached).sum(), 60)


@claim("C10a", "48.5.2", "Averaging and clamping converges to Eq. 48.4 from any start.")
def iteration_meets_closed_form(
    seed: int, harmonic: Callable = diffusion.harmonic_solution
) -> Measures:
    W, Y, labeled = problem(seed)
    F = np.random.default_rng([seed, 1]).normal(0, 100, (5, *Y.shape))  # five starts at once
    for _ in range(1000):
        F = W @ F / W.sum(axis=1, keepdims=True)
        F[:, labeled] = Y[labeled]
    yield agree(F[:, ~labeled], harmonic(W, Y[labeled], labeled).value, 1e-10)


@claim("C10b", "48.5.2", "From zero, $t$ steps give the first $t$ terms of the Neumann series.")
def steps_sum_the_series(seed: int, steps: Callable = diffusion.propagation_steps) -> Measures:
    W, Y, labeled = problem(seed)
    P_UU, P_UL = walk_blocks(W, labeled)
    terms = [np.linalg.matrix_power(P_UU, s) @ P_UL @ Y[labeled] for s in range(30)]
    yield agree(np.cumsum(terms, axis=0), list(islice(steps(W, Y[labeled], labeled), 30)), 1e-12)


@claim(
    "C10c",
    "48.5.2",
    "In the long run each step multiplies the error by the spectral radius $ρ(P_{UU})$.",
)
def propagation_rate(seed: int, radius: Callable = graph.spectral_radius) -> Measures:
    W, Y, labeled = problem(seed)
    limit = diffusion.harmonic_solution(W, Y[labeled], labeled).value
    measured = rate(diffusion.propagation_steps(W, Y[labeled], labeled), limit)
    yield agree(measured, radius(walk_blocks(W, labeled)[0]), 1e-4, "gap to the measured factor")


@claim(
    "C11",
    "48.5.2",
    "The absorption formula gives the share of simulated walks that meet each label first.",
)
def walks_are_absorbed(
    seed: int, absorption: Callable = diffusion.absorption_probabilities
) -> Measures:
    W, _, labeled = problem(seed)
    rng, walks, starts = np.random.default_rng([seed, 1]), 4000, [0, 10, 20]
    cumulative = W.cumsum(axis=1)
    at = np.repeat(np.flatnonzero(~labeled)[starts], walks)
    while (moving := ~labeled[at]).any():
        rows = cumulative[at[moving]]
        at[moving] = (rows < rng.random((len(rows), 1)) * rows[:, -1:]).sum(axis=1)
    seen = (at.reshape(-1, walks, 1) == np.flatnonzero(labeled)).mean(axis=1)
    expected = absorption(W, labeled)[starts]
    error = np.sqrt(expected * (1 - expected) / walks) + 1 / walks
    yield at_most("largest gap, in standard errors", (abs(seen - expected) / error).max(), 4)


@claim("C12a", "48.5.3", "Eq. 48.6 minimises Eq. 48.5.")
def spreading_minimises_energy(
    seed: int,
    spreading: Callable = diffusion.spreading_solution,
    energy: Callable = graph.spreading_energy,
) -> Measures:
    """Eq. 48.5 is a sum of squares, with one term for each edge and one for each node."""
    W, Y, _ = problem(seed)
    B, root_mu = incidence(W) / np.sqrt(W.sum(axis=1)), np.sqrt((1 - ALPHA) / ALPHA)
    design = np.vstack([B, root_mu * np.eye(len(W))])
    target = np.vstack([np.zeros((len(B), Y.shape[1])), root_mu * Y])
    best, squares, *_ = np.linalg.lstsq(design, target, rcond=None)
    F = spreading(W, Y, ALPHA).value
    yield agree(F, best, 1e-10, "gap to the least-squares scores")
    yield agree(energy(W, F, Y, ALPHA), squares.sum(), 1e-10, "gap to their energy")


@claim("C12b", "48.5.3", "The eigenvalues of $S$ lie in $[-1, 1]$, and the largest is 1.")
def spectrum_of_s(seed: int, affinity: Callable = graph.normalized_affinity) -> Measures:
    eigenvalues = np.linalg.eigvalsh(affinity(problem(seed)[0]).toarray())
    yield agree(eigenvalues[-1], 1, 1e-12, "gap between the largest and 1")
    yield at_least("the smallest", eigenvalues[0], -1)


@claim("C12c", "48.5.3", "The spreading iteration converges to Eq. 48.6 at the rate $α$.")
def spreading_rate(seed: int, steps: Callable = diffusion.spreading_steps) -> Measures:
    W, Y, _ = problem(seed)
    S = graph.normalized_affinity(W).toarray()
    limit = (1 - ALPHA) * np.linalg.inv(np.eye(len(W)) - ALPHA * S) @ Y
    yield agree(rate(steps(W, Y, ALPHA), limit), ALPHA, 1e-4, "gap to the measured factor")


@claim(
    "C13",
    "48.5.3",
    "Clamped spreading at $α = 1$ is propagation with each label divided, and each score "
    "multiplied, by the root of its node's degree.",
    fails="Spreading with hard clamping becomes propagation as $α$ tends to 1.",
)
def clamped_spreading(seed: int, power: float = 0.5) -> Measures:
    W, Y, labeled = problem(seed)
    S, F = graph.normalized_affinity(W).toarray(), Y
    for _ in range(1000):
        F = np.where(labeled[:, None], Y, S @ F)
    scale = W.sum(axis=1, keepdims=True) ** power
    harmonic = diffusion.harmonic_solution(W, (Y / scale)[labeled], labeled).value
    yield agree(F[~labeled], scale[~labeled] * harmonic, 1e-10)


@claim(
    "C14a",
    "48.5.3",
    "With a fifth of the moons' labels flipped, $α = 0.99$ repairs at least 70% of those.",
    needs_a_condition="To overrule wrong labels, take $α$ close to 1.",
)
def spreading_repairs_labels(seed: int, alpha: float = 0.99) -> Measures:
    X, _, y_true = chapter_moons()
    W, repaired = graph.knn_graph(X, 10, "median"), []
    for draw in draws(seed, 20):
        y, flipped = noisy_labels(y_true, seed=draw)
        F = diffusion.spreading_solution(W, 1.0 * (y[:, None] == [0, 1]), alpha).value
        repaired.append((F.argmax(axis=1) == y_true)[flipped])
    yield at_least("share repaired, over 20 draws", float(np.mean(repaired)), 0.7)


@claim(
    "C14b",
    "48.5.3",
    "On a connected graph Eq. 48.6 tends to rank one as $α$ tends to 1, so one class takes all.",
    needs_a_condition="To overrule wrong labels, take $α$ close to 1.",
)
def spreading_collapses(seed: int, power: float = 0.5) -> Measures:
    W, Y, _ = problem(seed)
    v = W.sum(axis=1) ** power
    F = diffusion.spreading_solution(W, Y, 1 - 1e-8, solver="direct").value
    yield agree(F, np.outer(v, v @ Y) / (v @ v), 1e-6, "largest gap to the rank-one matrix")
