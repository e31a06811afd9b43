"""Choosing a class for each point while holding the classes to given shares."""

import numpy as np

NUDGE = 1e-7  # far above rounding error, and far below any gap in the scores that matters


def balanced_labels(scores: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Give each point its best class, holding the classes' shares within `limits`, (2, K).

    Each class in turn gets the smallest bonus or handicap that brings its count into range.
    For two classes that makes every profitable switch of a pair of labels at once; for more,
    the counts are met approximately. Points with equal scores share a label: if a cut falls among
    them, they keep the class that they would have with a smaller bonus or handicap.

    >>> z = np.array([0.3, 2.0, 0.1, 0.9])
    >>> balanced_labels(np.array([-z, z]) / 2, np.full((2, 2), 0.5))
    array([0, 1, 0, 1])
    """
    K, u = scores.shape
    fewest, most = np.floor(limits[0] * u + 1e-9), np.ceil(limits[1] * u - 1e-9)
    bids = scores.copy()
    order = np.argsort(-scores.var(axis=1).round(9), kind="stable")  # class names do not affect it
    for _ in range(10):
        labels = bids.argmax(axis=0)
        counts = np.bincount(labels, minlength=K)
        if (fewest <= counts).all() and (counts <= most).all():
            return labels
        for k in order:
            bids[k] = -np.inf
            behind = np.sort(bids.max(axis=0) - scores[k])
            cuts = np.concatenate(
                [[behind[0] - 1], (behind[1:] + behind[:-1]) / 2, [behind[-1] + 1]]
            )
            bonus = np.clip(0, cuts[int(fewest[k])], cuts[int(most[k])])
            bids[k] = scores[k] + bonus - np.clip(bonus, -NUDGE, NUDGE)
    return bids.argmax(axis=0)


def plausible_shares(counts: np.ndarray, z: float) -> np.ndarray:
    """Return Wilson's interval, (2, K), for the class shares behind these label counts.

    >>> plausible_shares(np.array([50, 50]), z=2)[:, 0].round(2)
    array([0.4, 0.6])
    """
    l = counts.sum()
    half = z * np.sqrt(counts * (l - counts) / l + z**2 / 4)
    return (counts + z**2 / 2 + np.array([-half, half])) / (l + z**2)
