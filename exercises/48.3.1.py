# %% about
title = "Admit the classes in balance"
kind = "implement"
difficulty = "easy"
minutes = 15
points = 2
forbidden = ["most_confident", "SelfTraining", "CoTraining"]

# %% statement
r"""
A learner gives class probabilities `P`, one row per unlabeled point. A point's guess is its most
probable class, and its confidence is that probability. If one class is easier than the others, a
plain threshold admits mostly that class, and the next fit favours it even more.

Write `admit_balanced(P, tau)`. It should admit only points with confidence above `tau`, the same
number from every class, as many as those two rules allow, and the most confident ones first.
Return each point's pseudo-label, or $-1$ if it is not admitted.

**For thought.** What happens when the learner is never sure of one class?
"""

# %% hint
r"""
The class with the fewest points above the threshold decides how many every class may have.
"""

# %% given
import numpy as np


# %% answer
def admit_balanced(P, tau):
    """Return (u,) pseudo-labels, -1 where none is given, from (u, C) probabilities."""
    # BEGIN SOLUTION
    guess, confidence = P.argmax(axis=1), P.max(axis=1)
    passing = [np.flatnonzero((guess == c) & (confidence > tau)) for c in range(P.shape[1])]
    quota = min(len(rows) for rows in passing)
    labels = np.full(len(P), -1)
    for c, rows in enumerate(passing):
        labels[rows[np.argsort(-confidence[rows])[:quota]]] = c
    return labels
    # END SOLUTION


# %% explanation
r"""
The scarcest class sets the quota, so the easy class contributes only its very surest points. If
some class has no point above the threshold, nothing is admitted and self-training stops at the
supervised fit. That is cautious, but it beats teaching the learner that the class hardly exists.

The price is unused data: if the classes really are unequal, most of the large one stays unlabeled.
"""

# %% check
p = np.array([0.85, 0.1, 0.99, 0.6, 0.9, 0.15, 0.95, 0.3])
P = np.c_[1 - p, p]
labels = np.asarray(admit_balanced(P.copy(), 0.8))
assert labels.shape == (8,), f"The result has shape {labels.shape}, not one entry per point."
taken, confidence = labels >= 0, P.max(axis=1)
assert (labels == P.argmax(axis=1))[taken].all(), "A pseudo-label is not the most probable class."
assert (confidence[taken] > 0.8).all(), "A point below the threshold was admitted."
counts = [int(np.sum(labels == c)) for c in (0, 1)]
assert counts[0] == counts[1], f"The classes received {counts} pseudo-labels, which is unequal."
assert counts[0] > 1, "More points could be admitted without breaking either rule."
assert confidence[labels == 1].min() > confidence[(p > 0.5) & ~taken].max(), (
    "A point was admitted ahead of a more confident one of its class."
)
labels = admit_balanced(np.array([[0.75, 0.25], [0.25, 0.75]]), 0.75)
assert np.all(np.less(labels, 0)), "A confidence equal to tau is not above it."

# %% hidden
rng = np.random.default_rng(4831)
for lean, tau in [([1, 0.4], 0.7), ([0.3, 0.5, 0.2, 0.3], 0.6), ([1, 1, 0.001], 0.9)]:
    P = rng.dirichlet(lean, size=90)
    place = (P[None] > P[:, None]).sum(axis=1)  # how many rows favour each class more
    keep = (place < (tau < P).sum(axis=0).min()).any(axis=1)
    assert np.array_equal(admit_balanced(P.copy(), tau), np.where(keep, P.argmax(axis=1), -1))
eighths = rng.multinomial(8, [0.4, 0.3, 0.3], size=80) / 8  # many ties, and some at tau itself
eighths = eighths[(eighths == eighths.max(axis=1, keepdims=True)).sum(axis=1) == 1]
for P, tau in [(eighths, 0.5), (eighths, 0.625), (rng.dirichlet([6, 4, 3], size=60), 0.3)]:
    labels, guess, sure = np.asarray(admit_balanced(P.copy(), tau)), P.argmax(axis=1), P.max(axis=1)
    passing = [sorted(sure[(guess == c) & (sure > tau)], reverse=True) for c in range(3)]
    assert np.all((labels == guess) | (labels == -1))
    for c, best in enumerate(passing):  # which of two equally sure points is taken is left open
        assert sorted(sure[labels == c], reverse=True) == best[: min(map(len, passing))]


# %% wrong
def admit_balanced(P, tau):
    guess, confidence = P.argmax(axis=1), P.max(axis=1)
    passing = [np.flatnonzero((guess == c) & (confidence > tau)) for c in range(P.shape[1])]
    labels = np.full(len(P), -1)
    for c, rows in enumerate(passing):
        labels[rows[: min(map(len, passing))]] = c  # the first rows, not the surest
    return labels
