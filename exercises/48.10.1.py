# %% about
title = "Find the stranded points"
kind = "implement"
difficulty = "easy"
minutes = 15
points = 2
forbidden = [
    "reachability",
    "reachable",
    "components",
    "LabelPropagation",
    "LabelSpreading",
    "PoissonLearning",
]

# %% statement
r"""
Label propagation has a unique answer at a point only if some path in the graph joins that point
to a labeled one. `W` is a symmetric $n \times n$ array of weights, and $W_{ij} > 0$ is an edge,
however small. `labeled` is a boolean mask.

Write `stranded(W, labeled)`, which returns the mask of the points that no label can reach.

**For thought.** Why would counting the graph's components not have answered the question?
"""

# %% hint
r"""
Start from the labeled points. Add their neighbours, and repeat until nothing changes.
"""

# %% given
import numpy as np


# %% answer
def stranded(W, labeled):
    """Return a boolean mask, (n,), of the points with no path to a labeled point."""
    # BEGIN SOLUTION
    reached = labeled.copy()
    while True:
        grown = reached | (W[:, reached] > 0).any(axis=1)
        if (grown == reached).all():
            return ~reached
        reached = grown
    # END SOLUTION


# %% explanation
r"""
The reached set grows by one edge in each pass, just as the scores do in the propagation iteration.
What is left at the end is a union of whole components with no label. Any constant is harmonic on
such a component, so nothing fixes its scores.

The count of components says nothing about where the labels are. Fifty components with a label in
each are fine, and two are too many if every label lies in one of them.
"""

# %% check
W = np.zeros((8, 8))
for i, j in [(0, 1), (1, 2), (2, 3), (4, 5), (6, 7)]:
    W[i, j] = W[j, i] = 0.5
W[1, 2] = W[2, 1] = W[2, 3] = W[3, 2] = 1e-200  # the product of these two rounds to 0
labeled = np.isin(np.arange(8), [0, 7])
mask = np.asarray(stranded(W.copy(), labeled.copy()))
assert mask.shape == (8,) and mask.dtype == bool, "Return one boolean for each point."
assert not mask[labeled].any(), "A labeled point is marked as stranded."
assert not (W[mask][:, ~mask] > 0).any(), "A stranded point has an edge to a reached one."
assert mask.any(), "This graph has a component with no label, but nothing is marked."

# %% hidden
rng = np.random.default_rng(48101)
for n, l in [(15, 3), (40, 3), (90, 3), (6, 0), (6, 6)]:
    W = np.triu(rng.random((n, n)) < 1.6 / n, 1) * 10.0 ** rng.uniform(-300, 0, (n, n))
    W, labeled = W + W.T, rng.permutation(n) < l
    piece = np.arange(n)
    for i, j in np.argwhere(W):
        piece[piece == piece[i]] = piece[j]
    assert np.array_equal(stranded(W.copy(), labeled.copy()), ~np.isin(piece, piece[labeled]))
place = rng.permutation(130)  # a long chain of light edges, cut before its last five points
W = 1e-9 * (abs(place[:, None] - place) == 1) * ((place[:, None] < 125) == (place < 125))
assert np.array_equal(stranded(W, place == 0), place >= 125)


# %% wrong
def stranded(W, labeled):
    return ~labeled & (W[:, labeled].sum(axis=1) == 0)  # looks only one edge away
