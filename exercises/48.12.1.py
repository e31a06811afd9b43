# %% about
title = "One row from each cluster"
kind = "implement"
difficulty = "easy"
minutes = 15
points = 2

# %% statement
r"""
A clustering has put each row of `X` into one of $k$ clusters, numbered 0 to $k - 1$. You can
afford one label for each cluster. A cluster's centre is the mean of its rows, but a mean is not a
real row, so nobody can label it.

Write `representatives(X, cluster)`, which returns $k$ row numbers. Entry $c$ is the row **of
cluster $c$** that is nearest to that cluster's centre, by Euclidean distance. If several are
equally near, take the earliest.

**For thought.** These rows are more typical than random ones. Why does that make them good to
learn from, and bad to test on?
"""

# %% hint
r"""
`np.flatnonzero(cluster == c)` gives the row numbers of cluster $c$. An `argmin` over those rows is
a position in that short list, and not yet a row number of `X`.
"""

# %% given
import numpy as np


# %% answer
def representatives(X, cluster):
    """Return the row nearest to each cluster's mean, shape (k,). X is (n, p), cluster is (n,)."""
    # BEGIN SOLUTION
    chosen = []
    for c in range(cluster.max() + 1):
        rows = np.flatnonzero(cluster == c)
        distance = np.sum((X[rows] - X[rows].mean(axis=0)) ** 2, axis=1)
        chosen.append(rows[np.argmin(distance)])
    return np.array(chosen)
    # END SOLUTION


# %% explanation
r"""
Random labels fall twice into some clusters and miss others. One label for each cluster wastes
none, and a central row is the one most likely to share its class with the rest of its cluster.

The same two facts spoil a test. A central row is easier than the average row, which flatters a
model. And when it is held out, its cluster has no label left, which no other row of that cluster
ever suffers. The two errors need not cancel, so accuracy has to be measured on random rows.
"""

# %% check
X = np.array([[0.0, 0], [4, 0], [2, 4], [2, 1], [9, 9], [7, 9], [30, 0], [2, 6], [2, -5]])
cluster = np.array([0, 0, 0, 2, 1, 1, 2, 2, 2])
found = np.asarray(representatives(X.copy(), cluster.copy()))
assert found.shape == (3,), f"There are 3 clusters, but the result has shape {found.shape}."
assert found.dtype.kind in "iu", "The result should hold row numbers, which are integers."
for c, row in enumerate(found):
    assert 0 <= row < len(X), f"X has no row {row}."
    assert cluster[row] == c, f"Entry {c} is row {row}, which is not in cluster {c}."
    distance = np.linalg.norm(X - X[cluster == c].mean(axis=0), axis=1)
    rivals = np.flatnonzero((cluster == c) & (distance <= distance[row] + 1e-9))
    assert distance[rivals].min() > distance[row] - 1e-9, f"Cluster {c} has a more central row."
    assert rivals[0] == row, f"In cluster {c}, an earlier row is just as near as row {row}."

# %% hidden
rng = np.random.default_rng(48121)
for n, p, k in [(40, 2, 4), (90, 5, 9), (12, 1, 1)]:
    X, cluster = rng.normal(size=(n, p)), rng.permutation(np.arange(n) % k)
    centres = np.array([X[cluster == c].mean(axis=0) for c in range(k)])
    distance = np.linalg.norm(X[:, None] - centres, axis=2)
    distance[cluster[:, None] != np.arange(k)] = np.inf
    assert np.array_equal(representatives(X.copy(), cluster.copy()), distance.argmin(axis=0))
X = np.array([[8.0], [3.0], [1.0], [6.0], [20.0]])
assert np.array_equal(representatives(X, np.array([1, 0, 0, 1, 2])), [1, 0, 4])


# %% wrong
def representatives(X, cluster):
    centres = [X[cluster == c].mean(axis=0) for c in range(cluster.max() + 1)]
    return np.array([np.argmin(np.sum((X - m) ** 2, axis=1)) for m in centres])  # any cluster's row
