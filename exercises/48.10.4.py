# %% about
title = "Cross-validate on real labels"
kind = "implement"
difficulty = "medium"
minutes = 20
points = 3
forbidden = ["LabeledKFold"]

# %% statement
r"""
`fill(X, y)` is a semi-supervised method. It takes all the points and their labels, with -1 for
unlabeled, and returns a class for every point. `folds` is a list of arrays of row numbers, which
together hold each labeled row once.

Write `held_out_accuracy(fill, X, y, folds)`. For each fold, run the method without that fold's
labels but with every point, and see how many of those labels it recovers. Return the share
recovered over all the labeled rows. Leave `y` unchanged.

**For thought.** What would label propagation score if you forgot to hide the labels?
"""

# %% hint
r"""
Hiding a label is not the same as removing its row. Folds may differ in size.
"""

# %% given
import numpy as np


# %% answer
def held_out_accuracy(fill, X, y, folds):
    """Return the share of the real labels that `fill` recovers when they are hidden."""
    # BEGIN SOLUTION
    right = 0
    for fold in folds:
        hidden = y.copy()
        hidden[fold] = -1
        right += np.sum(fill(X, hidden)[fold] == y[fold])
    return right / np.sum(y >= 0)
    # END SOLUTION


# %% explanation
r"""
It would score 100% on any graph, because propagation holds the given labels fixed. Every setting
would look perfect.

A held-out row may stay in the graph, since the method would have its features in real use too. Only
its label must go. The estimate is slightly pessimistic, as each run has fewer labels than the final
fit will. If you use it to pick the best of many settings, the winner's score is optimistic instead.
"""

# %% check
X, y = np.arange(8.0)[:, None], np.array([0, -1, 0, 1, -1, 1, 0, -1])
folds, seen = [np.array([0, 3, 5]), np.array([2, 6])], []


def always_zero(X, y):
    seen.append((len(X), y.copy()))
    return np.where(y >= 0, y, 0)


given = y.copy()
score = held_out_accuracy(always_zero, X.copy(), given, [fold.copy() for fold in folds])
assert np.array_equal(given, y), "y was changed."
assert len(seen) == 2, f"The method ran {len(seen)} times for 2 folds."
for (size, shown), fold in zip(seen, folds, strict=True):
    assert size == 8, "The method should get every point."
    assert (shown[fold] == -1).all(), "The method saw labels on which it was then scored."
    assert np.sum(shown >= 0) == 5 - len(fold), "The other folds' labels should stay visible."
assert np.isclose(score, np.mean(y[y >= 0] == 0)), "Each labeled row should count equally."


# %% hidden
def nearest_label(X, y):
    return y[y >= 0][np.abs(X - X[y >= 0].T).argmin(axis=1)]


rng = np.random.default_rng(48104)
for size in (11, 17, 26):
    X, y = rng.normal(size=(60, 1)), np.full(60, -1)
    rows = rng.permutation(60)[:size]
    y[rows] = rng.integers(3, size=size)
    folds = np.split(rows, [2, 7])
    hits = [
        nearest_label(X, np.where(np.isin(np.arange(60), fold), -1, y))[fold] == y[fold]
        for fold in folds
    ]
    assert np.isclose(held_out_accuracy(nearest_label, X, y, folds), np.concatenate(hits).mean())


# %% wrong
def held_out_accuracy(fill, X, y, folds):
    return np.mean([np.mean(fill(X, y)[fold] == y[fold]) for fold in folds])  # nothing is hidden
