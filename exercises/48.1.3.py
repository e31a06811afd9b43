# %% about
title = "Near in space, far along the curve"
kind = "implement"
difficulty = "medium"
minutes = 20
points = 3

# %% statement
r"""
The manifold assumption says that labels change slowly *along* the data, whatever the straight-line
distance. Measure distance that way: you may hop between two points if they are at most `radius`
apart, and a path is as long as the sum of its hops.

Write `along_the_data(X, start, radius)`, which returns the length of the shortest path from point
`start` to every point, with `np.inf` where there is none. The points are distinct.

**For thought.** Try it on `hairpin(20)`, whose two ends are 1 apart. What happens to their distance
once `radius` reaches 1?
"""

# %% hint
r"""
Start from the matrix of all distances and remove the hops that are too long. The given
`shortest_path` reads a zero entry as "no edge".
"""

# %% given
import numpy as np


def cdist(A, B, metric="euclidean"):
    """Return the distance from each row of A to each row of B; "sqeuclidean" gives its square."""
    squared = ((np.asarray(A)[:, None] - B) ** 2).sum(axis=2, dtype=float)
    return {"euclidean": np.sqrt(squared), "sqeuclidean": squared}[metric]


def shortest_path(hops, method="auto", directed=True, indices=None):
    """Return the shortest path lengths from the points `indices`, or between all points.

    hops[i, j] is the length of the edge from i to j, and 0 or np.inf where there is none. The
    arguments are those of SciPy's function, but every `method` is Floyd and Warshall's.
    """
    D = np.where(hops > 0, hops, np.inf)
    D = D if directed else np.minimum(D, D.T)
    np.fill_diagonal(D, 0)
    for k in range(len(D)):
        D = np.minimum(D, D[:, [k]] + D[[k]])  # allow paths through k
    return D if indices is None else D[indices]


def hairpin(n):
    """Points 0.25 apart on a U that lies on its side, with n points on each arm."""
    arm = 0.25 * np.arange(n)
    x = np.r_[arm, np.full(3, arm[-1]), arm[::-1]]
    return np.c_[x, np.r_[np.zeros(n), 0.25, 0.5, 0.75, np.ones(n)]]


# %% answer
def along_the_data(X, start, radius):
    """Return the (n,) path lengths from X[start] to each row of X, shape (n, p)."""
    # BEGIN SOLUTION
    hops = cdist(X, X)
    hops[hops > radius] = 0
    return shortest_path(hops, indices=start)
    # END SOLUTION


# %% explanation
r"""
With `radius=0.3` the ends of `hairpin(20)` are 10.5 apart along the data and 1 apart in space. Only
the unlabeled points in between reveal the difference. A label at one end should say little about
the other, although a nearest-neighbour rule would link them.

Once the radius reaches 1, a single hop crosses from arm to arm and the distance falls to 1. One
such short cut is enough to hide the curve, which is why graph methods are sensitive to how the
graph is built.
"""

# %% check
X = hairpin(20)
d = np.asarray(along_the_data(X.copy(), 0, 0.3))
assert d.shape == (len(X),), f"There should be one distance for each point, not shape {d.shape}."
assert d[0] == 0, "The distance from the start to itself should be 0."
assert np.all(d >= cdist(X[:1], X)[0] - 1e-9), "A path cannot be shorter than the straight line."
assert np.allclose(np.diff(d), 0.25), "Each step along the hairpin should add that step's length."
assert np.isinf(along_the_data(hairpin(20), 0, 0.1)[1:]).all(), (
    "With no hop allowed, nothing is in reach."
)
assert np.isfinite(along_the_data(hairpin(20), 0, 0.25)).all(), (
    "A hop of exactly `radius` is allowed."
)

# %% hidden
rng = np.random.default_rng(4813)
for n, p, radius in [(25, 2, 0.3), (30, 3, 0.45), (12, 1, 0.15)]:
    X = rng.uniform(size=(n, p))
    D = np.where(cdist(X, X) <= radius, cdist(X, X), np.inf)
    d = D[7]
    for _ in range(n):
        d = (d[:, None] + D).min(axis=0)
    assert np.allclose(along_the_data(X, 7, radius), d)
assert np.allclose(along_the_data(np.c_[[0.0, 2.0, 4.0, 7.0]], 2, 2.0), [4, 2, 0, np.inf])
assert np.allclose(along_the_data(hairpin(60), 0, 0.3), 0.25 * np.arange(123))


# %% wrong
def along_the_data(X, start, radius):
    return shortest_path(1.0 * (cdist(X, X) <= radius), indices=start)  # counts hops, not lengths
