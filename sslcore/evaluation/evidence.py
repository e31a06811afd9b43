"""What held-out predictions show: paired intervals for a gain, and a test of whether it is zero."""

import numpy as np

USUAL_SPREAD = 0.3
"""How much `is_ahead` expects a label's lead to vary. On the benchmark's tuning sets, this kept
false findings to about one in twenty of the runs that had no true gain in accuracy."""


def balanced_weights(truth: np.ndarray) -> np.ndarray:
    """Weights that sum to 1 and give every class in `truth` the same total."""
    return 1 / (np.bincount(truth)[truth] * len(np.unique(truth)))


def best_class(logits: np.ndarray) -> np.ndarray:
    """Return each row's largest entry. Of entries equal but for rounding, the first wins."""
    return logits.round(9).argmax(axis=1)


def margins(
    D: np.ndarray, weights: np.ndarray, seed: int | None = 0, related: np.ndarray | None = None
) -> np.ndarray:
    """Half-widths of 95% intervals for the m gains `D @ weights`, all holding at once.

    D is (m, l): 1 where only the method is right, -1 where only the baseline is, else 0. If
    a method is no better, each disagreement could as well have gone the other way. So flip the
    signs of whole columns at random, and see how far the luckiest of the m methods gets: a gain
    must beat that 39 times in 40. Labels with the same number in `related` flip together.

    One imagined disagreement, on the label that weighs most, keeps every width above zero. A class
    with five labels may show none, although one more could move the score by a tenth.
    """
    terms = _summed(D * weights, related)
    errors = np.sqrt(np.sum(terms**2, axis=1) + _summed(weights[None], related).max() ** 2)
    terms = terms[:, terms.any(axis=0)]
    signs = np.random.default_rng(seed).choice(np.array([-1, 1], np.int8), (terms.shape[1], 2000))
    luckiest = (terms @ signs / errors[:, None]).max(axis=0)
    return max(np.quantile(luckiest, 0.975, method="higher") + 1e-9, 1.96) * errors


def is_ahead(lead: np.ndarray, weights: np.ndarray, related: np.ndarray | None = None) -> bool:
    """Is the weighted mean of `lead` above zero, by a one-sided test at the 5% level?

    `lead` is how much more probability one model gives each true class than another does. That
    varies less than a count of errors, so it can show a gain which the count leaves in doubt. A
    few labels may vary little by luck. So the standard error gets the imagined disagreement of
    `margins`, but no more of it than brings the spread up to `USUAL_SPREAD`.

    >>> [is_ahead(np.full(n, 0.2), np.full(n, 1 / n)) for n in (5, 7)]
    [False, True]
    """
    mean = weights @ lead
    deviations, sizes = _summed(np.array([weights * (lead - mean), weights]), related)
    seen = deviations @ deviations
    variance = np.clip(USUAL_SPREAD**2 * sizes @ sizes, seen, seen + sizes.max() ** 2)
    return bool(mean > 1.645 * np.sqrt(variance))


def _summed(terms: np.ndarray, related: np.ndarray | None) -> np.ndarray:
    """Add up the columns that belong to one set of related rows."""
    if related is None:
        return terms
    _, of_column = np.unique(related, return_inverse=True)
    return np.array([np.bincount(of_column, row) for row in terms])
