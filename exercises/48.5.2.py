# %% about
title = "Which label does the walker meet first?"
kind = "implement"
difficulty = "medium"
minutes = 15
points = 3
forbidden = [
    "LabelPropagation",
    "harmonic_solution",
    "absorption_probabilities",
    "propagation_steps",
]

# %% statement
r"""
A graph has the symmetric weight matrix $W$. A walker at node $i$ steps to node $j$ with a
probability proportional to $W_{ij}$, and stops at the first labeled node that it meets. There are
$l$ labeled nodes and $u$ unlabeled ones, and each of those has a path to a label.

Write `absorption(W, labeled)`. It returns the $u \times l$ matrix $A$, in which $A_{ij}$ is the
probability that a walk from the $i$-th unlabeled node stops at the $j$-th labeled node. Compute it
exactly, without simulating.

**For thought.** Before you run it: what must each row sum to?
"""

# %% hint
r"""
Think about the first step. Either it lands on a label and the walk is over, or it lands on another
unlabeled node, whose chances are another row of $A$. That gives a linear equation for $A$.
"""

# %% given
import numpy as np


# %% answer
def absorption(W, labeled):
    """Return A, shape (u, l), for a dense (n, n) array W and a boolean (n,) mask."""
    # BEGIN SOLUTION
    P = W / W.sum(axis=1, keepdims=True)
    P_UU, P_UL = P[~labeled][:, ~labeled], P[~labeled][:, labeled]
    return np.linalg.solve(np.eye(len(P_UU)) - P_UU, P_UL)
    # END SOLUTION


# %% explanation
r"""
Let $P$ be $W$ with each row scaled to sum to 1, and let $U$ and $L$ pick its unlabeled and labeled
rows and columns. Splitting on the first step gives $A = P_{UL} + P_{UU} A$, so
$A = (I - P_{UU})^{-1} P_{UL}$. Each row sums to 1, because every walk stops somewhere.

Notice that the classes never came up. The graph alone fixes how much say each labeled node has at
each point, and label propagation just adds up the columns of each class. So column $j$ is also
exactly how far the scores would move if label $j$ turned out to be wrong.
"""

# %% check
W = np.array(
    [[0, 2, 1, 0, 0], [2, 0, 1, 3, 0], [1, 1, 0, 0, 1], [0, 3, 0, 0, 5], [0, 0, 1, 5, 0]], float
)
labeled = np.array([True, False, False, True, False])
A = np.asarray(absorption(W.copy(), labeled.copy()))
assert A.shape == (3, 2), f"With 3 unlabeled and 2 labeled nodes, the shape is not {A.shape}."
assert (A >= 0).all(), "A probability is negative."
for i, total in enumerate(A.sum(axis=1)):
    assert np.isclose(total, 1), f"Row {i} sums to {total:.3g}, not 1."
chances = np.zeros((5, 2))
chances[labeled], chances[~labeled] = np.eye(2), A
for i in np.flatnonzero(~labeled):
    assert np.allclose(chances[i], np.average(chances, axis=0, weights=W[i])), (
        f"The chances from node {i} are not the average of the chances after its first step."
    )

# %% hidden
rng = np.random.default_rng(4852)
for n, l in [(6, 1), (12, 3), (40, 7)]:
    edges = np.eye(n, k=1) + np.triu(rng.random((n, n)) < 0.15, 2)
    W = edges * rng.lognormal(size=(n, n))
    W, labeled = W + W.T, rng.permutation(n) < l
    step = np.where(labeled[:, None], np.eye(n), W / W.sum(axis=1, keepdims=True))
    expected = np.linalg.matrix_power(step, 2**20)[~labeled][:, labeled]
    A = absorption(W, labeled)
    assert np.shape(A) == expected.shape and np.allclose(A, expected, atol=1e-6)
w = np.array([0.001, 1.0, 1.0, 0.003])  # a walk takes about a thousand steps to leave the middle
A = absorption(np.diag(w, 1) + np.diag(w, -1), np.array([True, False, False, False, True]))
assert np.allclose(np.asarray(A)[:, 1], np.cumsum(1 / w)[:3] / np.sum(1 / w), atol=1e-6)


# %% wrong
def absorption(W, labeled):
    P = W / W.sum(axis=0)  # scales the columns
    P_UU, P_UL = P[~labeled][:, ~labeled], P[~labeled][:, labeled]
    return np.linalg.solve(np.eye(len(P_UU)) - P_UU, P_UL)
