"""Spreading labels over a graph: the harmonic, regularised and Poisson solutions (48.5).

Throughout, W is (n, n), symmetric and non-negative; `labeled` is an (n,) mask; Y_L is (l, C),
one distribution over the classes for each labeled node. `options` go to `solvers.solve`. A caller
that has `graph.components(W)` already may pass it as `component`.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from sslcore.maths.graph import components, degrees, diagonal_matrix, reachability
from sslcore.maths.outwards import solve_outwards
from sslcore.maths.solvers import (
    TOLERANCE,
    Solution,
    fixed_point,
    has_faint_edges,
    solve,
)
from sslcore.numerics.direct import can_factorize

LEAK = 1e-14  # a share of each degree, added to keep a nearly singular Laplacian definite
FAINT = 1e-3  # weights this far below the largest can hide an error from the residual


def harmonic_solution(
    W: Any,
    Y_L: np.ndarray,
    labeled: np.ndarray,
    component: np.ndarray | None = None,
    **options: Any,
) -> Solution:
    """Minimise the graph energy with the labeled rows held fixed (Eqs. 48.3 and 48.4).

    The result's value is F_U, (u, C). Every node needs a path to a label.

    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> ends = np.array([True, False, False, True])
    >>> harmonic_solution(path, np.eye(2), ends).value[:, 0].round(2)
    array([0.67, 0.33])
    """
    W = csr_array(W, dtype=float)
    component = components(W) if component is None else component
    require_reachable(W, labeled, component)
    means = group_means(Y_L, component[labeled])
    agree = abs(means[component[labeled]] - Y_L).max() < 1e-12  # within every component
    if agree and options.get("solver", "auto") == "auto":  # then constants have no energy
        return Solution(means[component[~labeled]], np.zeros(1), True, "direct")
    L_UU, B = harmonic_system(W, Y_L, labeled)
    if not np.allclose(Y_L.sum(axis=1), 1):
        return solve(L_UU, B, **options)
    if has_faint_edges(W, FAINT):
        return _harmonic_on_faint_edges(L_UU, B, **options)
    solution = solve(L_UU, B[:, 1:], **options)  # rows sum to one, so one column comes free
    return replace(solution, value=np.c_[1 - solution.value.sum(axis=1), solution.value])


def harmonic_system(W: Any, Y_L: np.ndarray, labeled: np.ndarray) -> tuple[csr_array, np.ndarray]:
    """Return both sides of L_UU F_U = W_UL Y_L."""
    W, hidden = csr_array(W), np.flatnonzero(~labeled)
    L_UU = diagonal_matrix(degrees(W)[hidden]) - W[hidden][:, hidden]
    return L_UU, (W[labeled].T @ Y_L)[hidden]


def _harmonic_on_faint_edges(L_UU: csr_array, B: np.ndarray, **options: Any) -> Solution:
    """Solve when some cluster may hang by edges too faint to survive rounding in its degrees.

    Let the random walk die with probability LEAK at each step. Such a cluster's scores become
    minute but keep their ratios, which dividing by the row sums recovers.
    """
    A = L_UU + diagonal_matrix(LEAK * L_UU.diagonal())
    solution = solve(A, B, **options)
    F = solution.value
    short = abs(F.sum(axis=1) - 1) > 1e-4  # rows that an iteration stopped too early for
    if solution.solver != "direct" and solution.converged and short.any():
        among, rest = A[short][:, short], B[short] - A[short][:, ~short] @ F[~short]
        if can_factorize(among):
            F[short] = solve(among, rest, "direct").value
        else:
            solution = replace(solution, converged=False)
    return replace(solution, value=normalize_rows(F))


def spreading_solution(W: Any, Y: np.ndarray, alpha: float = 0.99, **options: Any) -> Solution:
    """Return F* = (1 - α)(I - αS)⁻¹ Y (Eq. 48.6). Y is (n, C), zero in the unlabeled rows.

    Scores fall exponentially with the distance from a label, so each row is solved to its own
    relative accuracy.
    """
    A, B, root = spreading_system(W, Y, alpha)
    if (Y >= 0).all():
        fade = np.arccosh(1 / np.clip(alpha, 1e-9, 1 - LEAK))  # per hop along a path
        solution = solve_outwards(A, B, math.ceil(7 / fade), **options)
    else:
        solution = solve(A, B, **options)
    return replace(solution, value=root * solution.value)


def spreading_system(
    W: Any, Y: np.ndarray, alpha: float
) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """Return Eq. 48.6 as (D - αW) G = (1 - α) √D Y, and the √D that gives F = √D G."""
    d = degrees(W)
    d[d == 0] = 1
    root, alpha = np.sqrt(d)[:, None], min(alpha, 1 - LEAK)
    return diagonal_matrix(d) - alpha * csr_array(W), (1 - alpha) * root * Y, root


def poisson_solution(
    W: Any,
    Y_L: np.ndarray,
    labeled: np.ndarray,
    component: np.ndarray | None = None,
    **options: Any,
) -> Solution:
    """Solve L F = Y - ȳ on the labeled nodes and L F = 0 elsewhere (Calder et al., 2020).

    Labels are sources and sinks, not fixed values. Each component is centred by its own mean
    label ȳ, and its scores have degree-weighted mean zero. The result's value is F, (n, C).
    """
    component, d = components(W) if component is None else component, degrees(W)
    d[d == 0] = 1
    B = np.zeros((len(d), Y_L.shape[1]))
    B[labeled] = Y_L - group_means(Y_L, component[labeled])[component[labeled]]
    A = diagonal_matrix((1 + LEAK) * d) - csr_array(W)
    if has_faint_edges(A):  # a faintly attached label would dwarf the others in the residual
        options["tol"] = options.get("tol", TOLERANCE) * d[labeled].min() / d[labeled].max()
    solution = solve(A, B[:, 1:], **options)  # rows sum to zero, so one column comes free
    F = solution.value - group_means(solution.value, component, d)[component]
    return replace(solution, value=np.c_[-F.sum(axis=1), F])


def absorption_probabilities(W: Any, labeled: np.ndarray, **options: Any) -> np.ndarray:
    """Return (I - P_UU)⁻¹ P_UL: the chance that a walk from each node stops at each label."""
    return harmonic_solution(W, np.eye(int(labeled.sum())), labeled, **options).value


def propagation_steps(
    W: Any, Y_L: np.ndarray, labeled: np.ndarray, start: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """Yield F_U after each step of F_U ← P_UU F_U + P_UL Y_L, from `start` or zero, endlessly."""
    return (F_U for F_U, _ in fixed_point(*harmonic_system(W, Y_L, labeled), start))


def spreading_steps(
    W: Any, Y: np.ndarray, alpha: float = 0.99, start: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """Yield F after each step of F ← αSF + (1 - α)Y, from `start` or zero, endlessly."""
    A, B, root = spreading_system(W, Y, alpha)
    return (root * G for G, _ in fixed_point(A, B, None if start is None else start / root))


def class_mass_normalize(F: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Scale each class's column to a total in proportion to `prior`, then each row to sum 1."""
    mass = F.sum(axis=0)
    return normalize_rows(F * np.asarray(prior) / np.where(mass > 0, mass, 1))


def normalize_rows(F: np.ndarray) -> np.ndarray:
    """Clip negative scores and scale each row to sum 1. A zero row stays zero."""
    F = np.maximum(F, 0)
    total = F @ np.ones((F.shape[1], 1))
    return F / np.where(total > 0, total, 1)


def group_means(F: np.ndarray, group: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the weighted mean row of F in each of the groups 0, 1, ...; zero for an empty one."""
    weights = np.ones(len(F)) if weights is None else weights
    share = weights / np.bincount(group, weights)[group]
    return np.column_stack([np.bincount(group, share * column) for column in F.T])


def require_reachable(W: Any, labeled: np.ndarray, component: np.ndarray | None = None) -> None:
    report = reachability(W, labeled, component)
    if report.unreached.any():
        raise ValueError(
            f"{report} Eq. 48.4 has no unique solution there. "
            "Raise the number of neighbours or label a point in each."
        )
