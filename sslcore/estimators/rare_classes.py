"""Keeping a rare class from vanishing in a model that is fitted to the labels.

With a few labels of a rare class and many columns, a model learns those rows by heart and calls
nearly every other row common. Its scores still rank the rows well, so a shift is enough.
"""

import numpy as np
from scipy.special import softmax
from sklearn.base import clone

from sslcore.maths.selection import most_probable
from sslcore.numerics.quiet import quietly
from sslcore.numerics.shares import matching_shifts
from sslcore.types import Features, Learner


def rare_class_shifts(model: Learner, X: Features, codes: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """Return what to add to each class's scores Z, (n, C): zeros, unless a rare class is starved.

    A class is starved if it has under 60% of an equal share of the labels, and gets under 60% of
    its own share of the unlabeled rows. It may truly be that rare, so the model is fitted again
    with every second label hidden. If that fit finds only a part r of the class's hidden labels,
    the class is given 1 / r times as many rows, up to its share of the labels.
    """
    U, C = codes < 0, Z.shape[1]
    counts = np.bincount(codes[~U])
    expected = U.sum() * counts / counts.sum()
    found = np.bincount(most_probable(Z[U]), minlength=C)
    starved = (counts < 0.6 * counts.mean()) & (found < 0.6 * expected) & (expected >= 5)
    if not starved.any() or hasattr(model, "_is_second_fit"):
        return np.zeros(C)
    hidden = np.concatenate([np.flatnonzero(codes == c)[1::2] for c in range(C)])
    fewer, second = codes.copy(), clone(model)
    fewer[hidden], second._is_second_fit = -1, True
    with quietly():
        right = second.fit(X, fewer).transduction_[hidden] == codes[hidden]
    recall = np.bincount(codes[hidden], right, C) / np.maximum(counts // 2, 1)
    needed = np.divide(found, recall, out=expected.copy(), where=recall > 0).clip(max=expected)
    raised = starved & (needed >= found + 1)
    if not raised.any():
        return np.zeros(C)
    others = found * (U.sum() - needed[raised].sum()) / found[~raised].sum()
    return matching_shifts(Z[U], np.where(raised, needed, others) / U.sum(), sweeps=50)


def shifted(P: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Return the probabilities P with `shifts` added to their logarithms."""
    return softmax(np.log(P + 1e-300) + shifts, axis=1) if shifts.any() else P
