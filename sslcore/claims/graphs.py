"""Checks of 48.5. The test graph has uneven degrees, so that P cannot pass for S."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from sslcore.claims.core import claim
from sslcore.datasets import chapter_moons
from sslcore.evaluation.simulation import noisy_labels
from sslcore.maths import diffusion, graph

ALPHA = 0.9


def problem() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return W for a ring of 40 nodes with random chords, Y for three classes, and the mask."""
    rng = np.random.default_rng(0)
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


@claim("C8a", "48.5.2", "The energy, summed edge by edge, equals its matrix form.", 1e-12)
def energy_is_a_trace(energy: Callable = graph.energy) -> float:
    W, Y, _ = problem()
    F = np.random.default_rng(1).normal(size=Y.shape)
    by_edges = sum(w * np.sum((F[i] - F[j]) ** 2) for (i, j), w in np.ndenumerate(W)) / 2
    return energy(W, F) / by_edges - 1


@claim("C8b", "48.5.2", "Eq. 48.3 minimises the energy with the labels held fixed.", 1e-10)
def harmonic_minimises_energy(harmonic: Callable = diffusion.harmonic_solution) -> float:
    W, Y, labeled = problem()
    B = incidence(W)
    least_squares = np.linalg.lstsq(B[:, ~labeled], -B @ Y, rcond=None)[0]
    return abs(harmonic(W, Y[labeled], labeled).value - least_squares).max()


@claim("C8c", "48.5.2", "Eq. 48.4, the random-walk form, equals Eq. 48.3.", 1e-10)
def walk_form_agrees(blocks: Callable = walk_blocks) -> float:
    W, Y, labeled = problem()
    P_UU, P_UL = blocks(W, labeled)
    F_U = np.linalg.inv(np.eye(len(P_UU)) - P_UU) @ P_UL @ Y[labeled]
    return abs(F_U - diffusion.harmonic_solution(W, Y[labeled], labeled).value).max()


@claim(
    "C9",
    "48.5.2",
    "The Laplacian's unlabeled block is positive definite exactly when labels reach every node.",
    0,
)
def definite_when_reachable(reachable: Callable = graph.reachable) -> float:
    """Count the disagreements with the smallest eigenvalue, as edges are removed at random."""
    W, _, labeled = problem()
    rng, disagreements = np.random.default_rng(2), 0
    for share in np.linspace(0.3, 1, 60):
        kept = np.triu(W) * (rng.random(W.shape) < share)
        kept += kept.T
        L_UU = graph.laplacian(kept).toarray()[~labeled][:, ~labeled]
        disagreements += (np.linalg.eigvalsh(L_UU)[0] > 1e-9) != reachable(kept, labeled).all()
    return disagreements


@claim("C10a", "48.5.2", "Averaging and clamping converges to Eq. 48.4 from any start.", 1e-10)
def iteration_meets_closed_form(harmonic: Callable = diffusion.harmonic_solution) -> float:
    W, Y, labeled = problem()
    F = np.random.default_rng(3).normal(0, 100, (5, *Y.shape))  # five starts at once
    for _ in range(1000):
        F = W @ F / W.sum(axis=1, keepdims=True)
        F[:, labeled] = Y[labeled]
    return abs(F[:, ~labeled] - harmonic(W, Y[labeled], labeled).value).max()


@claim("C10b", "48.5.2", "From zero, t steps give the first t terms of the Neumann series.", 1e-12)
def steps_sum_the_series(steps: Callable = diffusion.propagation_steps) -> float:
    W, Y, labeled = problem()
    P_UU, P_UL = walk_blocks(W, labeled)
    terms = [np.linalg.matrix_power(P_UU, s) @ P_UL @ Y[labeled] for s in range(30)]
    iterates = list(islice(steps(W, Y[labeled], labeled), 30))
    return abs(np.cumsum(terms, axis=0) - iterates).max()


@claim(
    "C10c", "48.5.2", "In the long run each step multiplies the error by the spectral radius.", 1e-4
)
def propagation_rate(radius: Callable = graph.spectral_radius) -> float:
    W, Y, labeled = problem()
    limit = diffusion.harmonic_solution(W, Y[labeled], labeled).value
    early, late = islice(diffusion.propagation_steps(W, Y[labeled], labeled), 100, 121, 20)
    rate = (abs(late - limit).max() / abs(early - limit).max()) ** (1 / 20)
    return rate - radius(walk_blocks(W, labeled)[0])


@claim(
    "C11",
    "48.5.2",
    "The absorption formula gives the share of simulated walks that meet each label first "
    "(the gap is in standard errors).",
    4,
)
def walks_are_absorbed(absorption: Callable = diffusion.absorption_probabilities) -> float:
    W, _, labeled = problem()
    rng, walks, starts = np.random.default_rng(4), 4000, [0, 10, 20]
    cumulative = W.cumsum(axis=1)
    at = np.repeat(np.flatnonzero(~labeled)[starts], walks)
    while (moving := ~labeled[at]).any():
        rows = cumulative[at[moving]]
        at[moving] = (rows < rng.random((len(rows), 1)) * rows[:, -1:]).sum(axis=1)
    seen = (at.reshape(-1, walks, 1) == np.flatnonzero(labeled)).mean(axis=1)
    expected = absorption(W, labeled)[starts]
    return (abs(seen - expected) / np.sqrt(seen * (1 - seen) / walks)).max()


@claim("C12a", "48.5.3", "Eq. 48.6 minimises Eq. 48.5.", 1e-10)
def spreading_minimises_energy(
    spreading: Callable = diffusion.spreading_solution, energy: Callable = graph.spreading_energy
) -> float:
    """Eq. 48.5 is a sum of squares, with one term for each edge and one for each node."""
    W, Y, _ = problem()
    B, root_mu = incidence(W) / np.sqrt(W.sum(axis=1)), np.sqrt((1 - ALPHA) / ALPHA)
    design = np.vstack([B, root_mu * np.eye(len(W))])
    target = np.vstack([np.zeros((len(B), Y.shape[1])), root_mu * Y])
    best, squares, *_ = np.linalg.lstsq(design, target, rcond=None)
    F = spreading(W, Y, ALPHA).value
    return max(abs(F - best).max(), abs(energy(W, F, Y, ALPHA) - squares.sum()))


@claim("C12b", "48.5.3", "The eigenvalues of S lie in [-1, 1], and the largest is 1.", 1e-12)
def spectrum_of_s(affinity: Callable = graph.normalized_affinity) -> float:
    eigenvalues = np.linalg.eigvalsh(affinity(problem()[0]).toarray())
    return max(abs(eigenvalues[-1] - 1), -1 - eigenvalues[0])


@claim("C12c", "48.5.3", "The spreading iteration converges to Eq. 48.6 at the rate α.", 1e-4)
def spreading_rate(steps: Callable = diffusion.spreading_steps) -> float:
    W, Y, _ = problem()
    S = graph.normalized_affinity(W).toarray()
    limit = (1 - ALPHA) * np.linalg.inv(np.eye(len(W)) - ALPHA * S) @ Y
    early, late = islice(steps(W, Y, ALPHA), 100, 121, 20)
    return (np.linalg.norm(late - limit) / np.linalg.norm(early - limit)) ** (1 / 20) - ALPHA


@claim(
    "C13",
    "48.5.3",
    "Clamped spreading at α = 1 is propagation with each label divided, and each score "
    "multiplied, by the root of its node's degree.",
    1e-10,
    verdict="fails as worded",
    textbook="Spreading with hard clamping becomes propagation as α tends to 1.",
)
def clamped_spreading(power: float = 0.5) -> float:
    W, Y, labeled = problem()
    S, F = graph.normalized_affinity(W).toarray(), Y
    for _ in range(1000):
        F = np.where(labeled[:, None], Y, S @ F)
    scale = W.sum(axis=1, keepdims=True) ** power
    harmonic = diffusion.harmonic_solution(W, (Y / scale)[labeled], labeled).value
    return abs(F[~labeled] - scale[~labeled] * harmonic).max()


@claim(
    "C14a",
    "48.5.3",
    "With a fifth of the moons' labels flipped, α = 0.99 repairs at least 70% of those.",
    0,
    verdict="needs a condition",
    textbook="To overrule wrong labels, take α close to 1.",
)
def spreading_repairs_labels(alpha: float = 0.99) -> float:
    X, _, y_true = chapter_moons()
    W, repaired = graph.knn_graph(X, 10, "median"), []
    for seed in range(10):
        y, flipped = noisy_labels(y_true, seed=seed)
        F = diffusion.spreading_solution(W, 1.0 * (y[:, None] == [0, 1]), alpha).value
        repaired.append((F.argmax(axis=1) == y_true)[flipped])
    return max(0, 0.7 - float(np.mean(repaired)))


@claim(
    "C14b",
    "48.5.3",
    "On a connected graph Eq. 48.6 tends to rank one as α tends to 1, so one class takes all.",
    1e-6,
    verdict="needs a condition",
    textbook="To overrule wrong labels, take α close to 1.",
)
def spreading_collapses(power: float = 0.5) -> float:
    W, Y, _ = problem()
    v = W.sum(axis=1) ** power
    F = diffusion.spreading_solution(W, Y, 1 - 1e-8, solver="direct").value
    return abs(F - np.outer(v, v @ Y) / (v @ v)).max()
