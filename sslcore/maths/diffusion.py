"""Spreading labels over a graph: the harmonic, regularised and Poisson solutions (48.5).

Each is one linear system, written here as the chapter writes it and handed to `solvers.solve`.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

import numpy as np
from scipy.sparse import eye_array

from sslcore.maths import graph
from sslcore.maths.solvers import Options, Solution, solve
from sslcore.numerics.row_sums import common_sum, normalize_rows
from sslcore.numerics.sparse import group_means
from sslcore.types import Matrix


def harmonic_solution(
    W: Matrix,
    Y_L: np.ndarray,
    labeled: np.ndarray,
    component: np.ndarray | None = None,
    **options: Unpack[Options],
) -> Solution:
    """Return F_U = -L_UU⁻¹ L_UL Y_L (Eq. 48.3), which is (I - P_UU)⁻¹ P_UL Y_L (Eq. 48.4).

    It minimises the graph's energy with the labeled rows held fixed. Dividing each row of the
    first system by its degree gives the second. Every node needs a path to a label.

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    Y_L : array of shape (l, C) or (l,)
        The scores of the labeled nodes, usually one-hot.
    labeled : boolean array of shape (n,)
        Marks the labeled nodes.
    component : array of shape (n,), optional
        `graph.components(W)`, if you have it already.
    **options : dict
        `solver`, `tol`, `max_iter` and `verbose`, as in `solve`.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.diffusion import harmonic_solution
    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> harmonic_solution(path, [1, 0], [True, False, False, True]).value.round(2)
    array([0.67, 0.33])
    """
    labeled = np.asarray(labeled, bool)
    graph.reachability(W, labeled, component).require_all()
    L_U = graph.laplacian(W)[~labeled]
    L_UU, L_UL = L_U[:, ~labeled], L_U[:, labeled]
    return solve(L_UU, -L_UL @ Y_L, row_sum=common_sum(Y_L), **options)


def spreading_solution(
    W: Matrix, Y: np.ndarray, alpha: float = 0.99, **options: Unpack[Options]
) -> Solution:
    """Return F* = (1 - α)(I - αS)⁻¹ Y (Eq. 48.6).

    Scores fall exponentially with the distance from a label, so each row is solved to its own
    relative accuracy.

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    Y : array of shape (n, C) or (n,)
        The given labels, usually one-hot, with zeros in the unlabeled rows.
    alpha : float
        The weight of the neighbours against the given label, at least 0 and below 1.
    **options : dict
        `solver`, `tol`, `max_iter` and `verbose`, as in `solve`.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.diffusion import spreading_solution
    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> spreading_solution(path, [1, 0, 0, 0], alpha=0.5).value.round(2)
    array([0.58, 0.22, 0.06, 0.02])
    """
    if not 0 <= alpha < 1:
        raise ValueError(
            f"alpha={alpha} is out of range: I - αS is sure to have an inverse only for "
            "0 ≤ alpha < 1. The usual value is 0.99."
        )
    S, Y = graph.normalized_affinity(W), np.asarray(Y)
    I, smooth = eye_array(len(Y), format="csr"), np.sqrt(graph.degrees(W))  # S smooth = smooth
    return solve(I - alpha * S, (1 - alpha) * Y, smooth=smooth, rowwise=True, **options)


def poisson_solution(
    W: Matrix,
    Y_L: np.ndarray,
    labeled: np.ndarray,
    component: np.ndarray | None = None,
    **options: Unpack[Options],
) -> Solution:
    """Solve L F = Y - ȳ on the labeled nodes, and L F = 0 elsewhere (Calder et al., 2020).

    Labels are sources and sinks, not fixed values. Each component is centred by its own mean
    label ȳ, and its scores have degree-weighted mean zero. The result's value is F, (n, C).

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    Y_L : array of shape (l, C) or (l,)
        The scores of the labeled nodes, usually one-hot.
    labeled : boolean array of shape (n,)
        Marks the labeled nodes.
    component : array of shape (n,), optional
        `graph.components(W)`, if you have it already.
    **options : dict
        `solver`, `tol`, `max_iter` and `verbose`, as in `solve`.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.diffusion import poisson_solution
    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> poisson_solution(path, [1, 0], [True, False, False, True]).value.round(2)
    array([ 0.75,  0.25, -0.25, -0.75])
    """
    Y_L, labeled = np.asarray(Y_L), np.asarray(labeled, bool)
    component = graph.components(W) if component is None else component
    B = np.zeros((len(labeled), *Y_L.shape[1:]))
    B[labeled] = Y_L - group_means(Y_L, component[labeled])[component[labeled]]
    B[abs(B) < 1e-12 * abs(Y_L).max(initial=0)] = 0  # equal labels must cancel, despite rounding
    solution = solve(graph.laplacian(W), B, row_sum=common_sum(B), singular=True, **options)
    F = solution.value
    return replace(solution, value=F - group_means(F, component, graph.degrees(W))[component])


def absorption_probabilities(
    W: Matrix, labeled: np.ndarray, **options: Unpack[Options]
) -> np.ndarray:
    """Return (I - P_UU)⁻¹ P_UL: the chance that a walk from each node stops at each label.

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    labeled : boolean array of shape (n,)
        Marks the nodes at which a walk stops.
    **options : dict
        `solver`, `tol`, `max_iter` and `verbose`, as in `solve`.
    """
    return harmonic_solution(W, np.eye(int(np.sum(labeled))), labeled, **options).value


def propagation_steps(
    W: Matrix, Y_L: np.ndarray, labeled: np.ndarray, start: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """Yield F_U after each step of F_U ← P_UU F_U + P_UL Y_L, endlessly.

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    Y_L : array of shape (l, C)
        The scores of the labeled nodes.
    labeled : boolean array of shape (n,)
        Marks the labeled nodes.
    start : array of shape (u, C), optional
        The first F_U, which is zero by default.
    """
    labeled = np.asarray(labeled, bool)
    P_U = graph.transition_matrix(W)[~labeled]
    P_UU, from_labels = P_U[:, ~labeled], P_U[:, labeled] @ Y_L
    F_U = np.zeros_like(from_labels) if start is None else start
    while True:
        F_U = P_UU @ F_U + from_labels
        yield F_U


def spreading_steps(
    W: Matrix, Y: np.ndarray, alpha: float = 0.99, start: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """Yield F after each step of F ← αSF + (1 - α)Y, endlessly.

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    Y : array of shape (n, C)
        The given labels, with zeros in the unlabeled rows.
    alpha : float
        The weight of the neighbours against the given label.
    start : array of shape (n, C), optional
        The first F, which is zero by default.
    """
    S, F = graph.normalized_affinity(W), np.zeros_like(Y) if start is None else start
    while True:
        F = alpha * (S @ F) + (1 - alpha) * Y
        yield F


def class_mass_normalize(F: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Scale each class's column to a total in proportion to `prior`, then each row to sum 1."""
    mass = F.sum(axis=0)
    return normalize_rows(F * np.asarray(prior) / np.where(mass > 0, mass, 1))
