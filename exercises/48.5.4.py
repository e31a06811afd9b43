# %% about
title = "Outvote the label next door"
kind = "break"
difficulty = "medium"
minutes = 15
points = 3

# %% statement
r"""
It is tempting to think that label propagation gives each node the label that is fewest edges away.
Refute this.

Write `outvote(hops, score)`, which returns the weight matrix of a connected graph. It must be
symmetric, with weights 0 or 1, a zero diagonal and at most 500 nodes. Node 0 is labeled with class
0, node 1 with class 1, and no other node is labeled. Node 2 must

- share an edge with node 0;
- be at least `hops` edges away from node 1, where `hops` is between 2 and 6;
- still get a score of at least `score` for class 1, where `score` is between 0.5 and 0.9.

A node's score for a class is the probability that a random walk from it meets a label of that class
before any other label. The function `victim_score` computes it for node 2.
"""

# %% hint
r"""
Think of each edge as a resistor. A long route conducts poorly, but nothing limits you to one route.
"""

# %% given
import numpy as np


def victim_score(W):
    """Return node 2's score for class 1: each unlabeled node is the mean of its neighbours."""
    laplacian = np.diag(W.sum(axis=1)) - W
    return np.linalg.solve(laplacian[2:, 2:], W[2:, 1])[0]


def edges_away(W):
    """Return each node's number of edges from node 2, and np.inf where there is no path."""
    away, steps = np.where(np.arange(len(W)) == 2, 0, np.inf), 0
    while (away == steps).any():
        away[W[away == steps].any(axis=0) & np.isinf(away)] = steps + 1
        steps += 1
    return away


# %% answer
def outvote(hops, score):
    """Return a dense (n, n) array of zeros and ones."""
    # BEGIN SOLUTION
    routes = int(hops * score / (1 - score)) + 1
    n = 3 + routes * (hops - 1)
    W = np.zeros((n, n))
    W[0, 2] = 1
    for between in np.arange(3, n).reshape(routes, -1):
        route = [2, *between, 1]
        W[route[:-1], route[1:]] = 1
    return W + W.T
    # END SOLUTION


# %% explanation
r"""
Join node 2 to node 1 by $m$ separate routes of $h$ edges each. One route conducts $1/h$, and all of
them together $m/h$, against 1 for the edge to node 0. The score is therefore
$(m/h) / (1 + m/h) = m / (m + h)$, which comes as near to 1 as we like.

Propagation weighs every route, and not only the shortest. That is usually a strength: one stray
edge between two clusters loses to the many routes within each. It also means that a label on the
thin fringe of its class can lose its own neighbours to a distant label in a dense region.
"""

# %% check
W = np.asarray(outvote(3, 0.6), float)
assert W.ndim == 2 and 3 <= len(W) == W.shape[1] <= 500, "W must be square, with 3 to 500 nodes."
assert np.isin(W, [0, 1]).all(), "Some weight is neither 0 nor 1."
assert (W == W.T).all() and not W.trace(), "W must be symmetric, with a zero diagonal."
away = edges_away(W)
assert np.isfinite(away).all(), "The graph is not connected."
assert away[0] == 1, "Node 2 shares no edge with node 0."
assert away[1] >= 3, f"With hops=3, node 1 is only {away[1]:.0f} from node 2."
assert victim_score(W) >= 0.6 - 1e-9, f"With score=0.6, node 2 gets only {victim_score(W):.3f}."

# %% hidden
for hops, score in [(2, 0.88), (4, 0.75), (6, 0.9)]:
    W = np.asarray(outvote(hops, score), float)
    assert len(W) <= 500 and np.isin(W, [0, 1]).all() and (W == W.T).all() and not W.trace()
    away = edges_away(W)
    assert np.isfinite(away).all() and away[0] == 1 and away[1] >= hops
    assert victim_score(W) >= score - 1e-9


# %% wrong
def outvote(hops, score):
    W = np.zeros((hops + 22, hops + 22))
    route = [0, *range(2, hops + 2), 1]
    W[route[:-1], route[1:]] = 1
    W[1, hops + 2 :] = 1  # a crowd behind the label, which no walk from node 2 ever sees
    return W + W.T
