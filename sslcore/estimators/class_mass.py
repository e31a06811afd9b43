"""How a graph method's scores become classes.

Scores often rank the rows well while one class's column is a little higher everywhere, and then
the argmax gives that class nearly every row. The cure is one weight for each column.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import TypeAlias

import numpy as np

from sslcore.numerics.row_sums import normalize_rows
from sslcore.numerics.shares import matching_shifts

ClassMass: TypeAlias = str | bool | Sequence[float] | np.ndarray | None
Around: TypeAlias = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""``around(nodes, Y)`` is W[nodes] @ Y: what the neighbours of these nodes hold."""

FLOOR = 1e-13  # a smaller probability is rounding error


def weigh(F: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Multiply each class's column by its weight, and make the rows sum to 1 again."""
    if (weights != 1).any():
        F = normalize_rows(np.maximum(F, FLOOR) * weights)
    # Classes that tie but for rounding are made equal, so that the first of them always wins.
    top = reduce(np.maximum, F.T)[:, None]
    return np.where(top - F < 1e-12, top, F)


def wanted_shares(class_mass: ClassMass, counts: np.ndarray) -> np.ndarray | None:
    """Check the option. Return the shares that it demands, if it demands any."""
    if class_mass is None or isinstance(class_mass, bool | np.bool_):
        return counts / counts.sum() if class_mass else None
    if isinstance(class_mass, str) and class_mass == "auto":
        return None
    shares = np.asarray(class_mass)
    numbers = shares.shape == counts.shape and shares.dtype.kind in "fiu"
    if not (numbers and np.all((shares > 0) & np.isfinite(shares))):
        raise ValueError(
            f"class_mass={class_mass!r} is not usable. Give 'auto', True, False, or one "
            f"positive proportion for each of the {len(counts)} classes."
        )
    return shares / shares.sum()


def class_weights(
    class_mass: ClassMass, F: np.ndarray, node: np.ndarray, codes: np.ndarray, around: Around
) -> np.ndarray:
    """Return the weights, (C,), that `class_mass` asks for. All ones is the textbook's argmax.

    F holds each node's class distribution; `node` and `codes` give each row's node and label.
    """
    counts, hidden = np.bincount(codes[codes >= 0]), codes < 0
    shares = wanted_shares(class_mass, counts)
    if shares is not None:
        return _deliver(F[_sample(node[hidden] if hidden.any() else node, 200_000)], shares)
    if not isinstance(class_mass, str):
        return np.ones(len(counts))
    if len(node) > 2 * len(F) and len(np.unique(node[~hidden])) > len(F) / 5:
        return _choose_by_labels(F, node, codes)
    return _choose(F, node, codes, around)


def _choose_by_labels(F: np.ndarray, node: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the candidate weights that give most labeled rows their own class.

    This suits a table of a few distinct rows, such as answers of yes or no. Its graph is too small
    to show gaps, and its unlabeled rows are largely copies of the labeled ones.
    """
    F_L, labels = F[node[codes >= 0]], codes[codes >= 0]
    options = [np.ones(F.shape[1]), *_candidates(F[_sample(node, 20_000)], np.bincount(labels))]
    return max(options, key=lambda weights: np.sum(weigh(F_L, weights).argmax(axis=1) == labels))


def _choose(F: np.ndarray, node: np.ndarray, codes: np.ndarray, around: Around) -> np.ndarray:
    """Return the candidate weights whose classes fit the graph and the labels best."""
    given, labels = node[codes >= 0], codes[codes >= 0]
    counts, C = np.bincount(labels), F.shape[1]
    # Labeled rows would vouch for themselves, so they are left out unless they are the majority.
    left_out = given if 2 * len(given) <= len(node) else given[:0]
    pool = _sample(node[codes < 0] if len(left_out) else node, 20_000)
    judged = np.setdiff1d(pool, left_out)

    def faults(weights: np.ndarray) -> tuple[float, float, float]:
        Y = np.eye(C, dtype=np.float32).take(weigh(F, weights).argmax(axis=1), axis=0)
        shares = (Y[pool].sum(axis=0, dtype=float) + 0.5) / (len(pool) + C / 2)
        Y[left_out] = 0
        cut = _cut(Y[judged].T @ around(judged, Y))
        return cut, _dissent(around(given, Y), labels), _surprise(counts, shares)

    best = np.ones(C)
    cut, dissent, surprise = faults(best)
    # The argmax stands if it follows clear gaps in the graph, or if the rows are too few to judge.
    if (cut < 0.05 and dissent < 0.05) or len(judged) < 5 * C:
        return best
    # The argmax has a head start, and a longer one where only a few classes' cuts can judge it.
    head_start = max(0.02, 0.06 / (C - 1)) if _about_equal(counts) else 0.02
    least = _cost(cut, dissent, surprise) - head_start
    for weights in _candidates(F[pool], counts):
        if (cost := _cost(*faults(weights))) < least - 1e-9:
            best, least = weights, cost
    return best


def _candidates(F_U: np.ndarray, counts: np.ndarray) -> Iterator[np.ndarray]:
    """Yield weights that lean more and more on the labels' proportions."""
    equal_mass = 1 / np.maximum(F_U.mean(axis=0), FLOOR)
    yield equal_mass / equal_mass.max()
    F_U = weigh(F_U[:5_000], equal_mass)
    found = np.bincount(F_U.argmax(axis=1), minlength=len(counts)) / len(F_U)
    likely = likely_shares(counts)
    error = np.sqrt(likely * (1 - likely) / counts.sum())
    for shares in (found.clip(likely - error, likely + error), likely):
        weights = equal_mass * _matching(F_U, shares / shares.sum(), sweeps=20)
        yield weights / weights.max()


def likely_shares(counts: np.ndarray) -> np.ndarray:
    """Estimate the class proportions, drawn toward equal ones as far as chance explains the gap.

    >>> [likely_shares(np.array(counts)).round(2) for counts in ([47, 53], [10, 90])]
    [array([0.5, 0.5]), array([0.11, 0.89])]
    """
    chi_squared = np.sum((counts - counts.mean()) ** 2) / counts.mean()
    chance = 2 * (len(counts) - 1)  # twice what equally likely classes give on average
    trust = 1 - chance / max(chi_squared, chance)
    return trust * counts / counts.sum() + (1 - trust) / len(counts)


def _about_equal(counts: np.ndarray) -> bool:
    """Equal counts may have been chosen so, and then they say nothing of the classes' sizes."""
    return bool(np.ptp(likely_shares(counts)) == 0)


def _cost(cut: float, dissent: float, surprise: float) -> float:
    """Add up the three faults. The factors were fitted to 25 real and synthetic data sets."""
    return cut + dissent / 2 + surprise / 40


def _cut(M: np.ndarray) -> float:
    """Return the share of a class's edges that leave it, over that share under random classes.

    M[a, b] is the weight of the edges from class a to class b. The result is a mean over the
    classes, in which an empty class, and one that holds everything, count as random.
    """
    volume = M.sum(axis=1)
    by_chance = volume * (1 - volume / (volume.sum() or 1))
    leaving = volume - M.diagonal()
    return float(np.divide(leaving, by_chance, out=np.ones(len(M)), where=by_chance > 0).mean())


def _dissent(votes: np.ndarray, labels: np.ndarray) -> float:
    """Return the mean share of a labeled row's neighbours that are given another class."""
    votes = normalize_rows(votes)
    return float(np.mean(votes.sum(axis=1) - votes[np.arange(len(labels)), labels]))


def _surprise(counts: np.ndarray, shares: np.ndarray) -> float:
    """Return how many standard errors the labels' counts are from these shares, by the G-test."""
    if _about_equal(counts):
        return 0.0
    G = 2 * counts @ np.log(counts / counts.sum() / shares)
    return float(np.sqrt(max(G / (len(counts) - 1) - 1, 0)))


def _deliver(F_U: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return the weights that give the classes these shares of the rows, or warn if none do."""
    weights = _matching(F_U, shares, sweeps=300)
    found = np.bincount(weigh(F_U, weights).argmax(axis=1), minlength=len(shares)) / len(F_U)
    if abs(found - shares).max() > 0.02 + 1 / len(F_U):
        warnings.warn(
            f"class_mass asks for the shares {shares.round(2).tolist()}, but the nearest possible "
            f"are {found.round(2).tolist()}: rows with equal scores, such as copies or a cluster "
            "that one class alone reaches, stay together. Raise n_neighbors or use 'auto'.",
            stacklevel=5,
        )
    return weights


def _matching(F_U: np.ndarray, shares: np.ndarray, sweeps: int) -> np.ndarray:
    shifts = matching_shifts(np.log(np.maximum(F_U, FLOOR)), shares, sweeps)
    return np.exp(shifts - shifts.max())


def _sample(rows: np.ndarray, most: int) -> np.ndarray:
    """Return at most this many of the rows, in a fixed random order."""
    return np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False)
