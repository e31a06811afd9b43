"""Shifting each class's log score until the classes take given shares of the rows."""

import numpy as np

TIE = 1e-9  # log scores this close are equal, so that rounding never splits them


def matching_shifts(Z: np.ndarray, shares: np.ndarray, sweeps: int = 300) -> np.ndarray:
    """Return b, (C,), such that class c is the argmax of Z + b in shares[c] of the rows.

    In a sweep, every class finds the shift that would give it its share if the others stood
    still, and goes half of the way. Tied rows move together, so the shares may be out of reach;
    the result is then the first b that came nearest.

    >>> Z = np.log([[0.9, 0.1], [0.8, 0.2], [0.7, 0.3], [0.6, 0.4]])
    >>> (Z + matching_shifts(Z, np.array([0.25, 0.75]))).argmax(axis=1)
    array([0, 1, 1, 1])
    """
    n, C = Z.shape
    wanted, columns = shares * n, np.ascontiguousarray(Z.T)
    b = best = np.zeros(C)
    least, stalled = np.inf, 0
    for _ in range(sweeps):
        shifted = columns + b[:, None]
        first = shifted.max(axis=0)
        wins = shifted >= first - TIE
        error = abs(wins.sum(axis=1) - wanted)
        stalled += 1
        if error.sum() < least - TIE and wins.sum() == n:
            best, least, stalled = b, error.sum(), 0
        if (stalled == 0 and error.max() < 1 + n / 2_000) or stalled > 20:
            break
        second = np.where(wins.sum(axis=0) > 1, first, np.where(wins, -np.inf, shifted).max(axis=0))
        deficits = np.sort(np.where(wins, second, first) - shifted, axis=1)
        b = b + np.array([_threshold(*pair) for pair in zip(deficits, wanted, strict=True)]) / 2
    return best


def _threshold(values: np.ndarray, count: float) -> float:
    """Return the middle of the gap in sorted values that has most nearly `count` values below."""
    values = np.r_[values[0] - 1, values, values[-1] + 1]
    gaps = np.flatnonzero(np.diff(values) > 4 * TIE)
    below = gaps[abs(gaps - count).argmin()]
    return float(values[below] + values[below + 1]) / 2
