# %% about
title = "Make the clusters lie"
kind = "break"
difficulty = "medium"
minutes = 20
points = 3

# %% statement
r"""
`cluster_then_label` bets on the cluster assumption. It splits all the points into two clusters, and
gives each cluster the majority class of its labeled points. Here the first 20 points are labeled.

Write `misleading(n, seed)`, which returns `n` points in the plane and their classes, 0 or 1, with
each class holding at least 40% of the points. On your data, a logistic regression on the 20 labels
alone must be at least 90% accurate, and `cluster_then_label` at most 65%. It must work for any seed
and any even `n` from 200 up.
"""

# %% hint
r"""
Clustering follows the direction in which the points are most spread out. Nothing obliges the class
to depend on that direction.
"""

# %% given
import numpy as np


def two_means(X):
    """Return each row's cluster, 0 or 1, by k-means: the tightest result of ten starts."""
    rng, results = np.random.default_rng(0), []
    for _ in range(10):
        centres = rng.choice(np.unique(X, axis=0), 2, replace=False)
        for _ in range(20):
            squared = ((X[:, None] - centres) ** 2).sum(axis=2)
            cluster = squared.argmin(axis=1)
            centres = np.array([X[cluster == c].mean(axis=0) for c in (0, 1)])
        results.append((squared.min(axis=1).sum(), cluster))
    return min(results, key=lambda result: result[0])[1]


def cluster_then_label(X, first_labels):
    """Return a class for every row of X, from the classes of its first rows."""
    cluster = two_means(X)
    votes = np.zeros((2, 2))
    np.add.at(votes, (cluster[: len(first_labels)], first_labels), 1)
    return votes.argmax(axis=1)[cluster]


def logistic_regression(X, first_labels):
    """The same by logistic regression, with the penalty |w|^2 / 2, fitted by Newton's method."""
    A, penalty = np.c_[X - X.mean(axis=0), np.ones(len(X))], np.diag([1, 1, 1e-8])
    A_L, w = A[: len(first_labels)], np.zeros(3)
    for _ in range(50):
        p = (1 + np.tanh(A_L @ w / 2)) / 2
        curvature = A_L.T * p * (1 - p) @ A_L + penalty
        w -= np.linalg.solve(curvature, A_L.T @ (p - first_labels) + penalty @ w)
    return (A @ w > 0).astype(int)


def both_accuracies(X, y):
    """Return the accuracies, on the unlabeled points, of labels alone and of clusters."""
    methods = logistic_regression, cluster_then_label
    return tuple(np.mean(method(X, y[:20])[20:] == y[20:]) for method in methods)


# %% answer
def misleading(n, seed):
    """Return X, shape (n, 2), and the integer classes y, shape (n,)."""
    # BEGIN SOLUTION
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    side = np.arange(n) // 2 % 2  # independent of the class
    return np.c_[12 * side, 2 * y] + rng.normal(0, 0.3, (n, 2)), y
    # END SOLUTION


# %% explanation
r"""
The points form two groups far apart from left to right, and the class depends only on height. The
clustering finds left and right, each half one class and half the other, so it is right half the
time. The regression learns from 20 labels that only height matters.

More unlabeled points make the wrong split more certain, not less. The most obvious structure in
$p(x)$ need not be the one that the labels follow.
"""

# %% check
X, y = map(np.asarray, misleading(200, 0))
assert X.shape == (200, 2) and y.shape == (200,), "X must have shape (n, 2), and y shape (n,)."
assert np.isfinite(X).all() and np.ptp(X, axis=0).any(), (
    "The points must be finite, and not all alike."
)
assert set(y[:20]) == set(y) == {0, 1}, "The classes are 0 and 1, and both need a labeled point."
assert 0.4 <= y.mean() <= 0.6, f"Class 1 has {y.mean():.0%} of the points; it needs 40% to 60%."
supervised, clustered = both_accuracies(X, y.astype(int))
assert supervised >= 0.9, f"The labels alone reach only {supervised:.0%}: the task is too hard."
assert clustered <= 0.65, f"The clusters still reach {clustered:.0%}: they follow the classes."

# %% hidden
for n, seed in [(400, 11), (700, 12)]:
    X, y = map(np.asarray, misleading(n, seed))
    assert X.shape == (n, 2) and set(y[:20]) == set(y) == {0, 1} and 0.4 <= y.mean() <= 0.6
    supervised, clustered = both_accuracies(X, y.astype(int))
    assert supervised >= 0.9 and clustered <= 0.65


# %% wrong
def misleading(n, seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 2)), np.arange(n) % 2  # defeats the supervised model as well
