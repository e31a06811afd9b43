# %% about
title = "From a list of answers to a rule"
kind = "implement"
difficulty = "medium"
minutes = 15
points = 3

# %% statement
r"""
A transductive method has given each of its $n$ points a row $F_i$ of $C$ class probabilities. A new
point $x$ has no row. An *out-of-sample extension* gives it the weighted average of the others:

$$F(x) = \frac{\sum_i w_i F_i}{\sum_i w_i}, \qquad
w_i = \exp\!\left(-\frac{\lVert x - x_i \rVert^2}{2\sigma^2}\right).$$

Write `extend(X, F, X_new, sigma)`. A rule must answer for *any* point, so make sure that yours
still gives probabilities for a point very far from all the data.

**For thought.** Whose answer does such a distant point get?
"""

# %% hint
r"""
Far away, every $w_i$ rounds to zero. Multiplying all of one point's weights by the same number does
not change the ratio. Which number keeps the largest weight at 1?
"""

# %% given
import numpy as np


def cdist(A, B, metric="euclidean"):
    """Return the distance from each row of A to each row of B; "sqeuclidean" gives its square."""
    squared = ((np.asarray(A)[:, None] - B) ** 2).sum(axis=2, dtype=float)
    return {"euclidean": np.sqrt(squared), "sqeuclidean": squared}[metric]


# %% answer
def extend(X, F, X_new, sigma):
    """Return (m, C) probabilities for X_new, shape (m, p), given X (n, p) and F (n, C)."""
    # BEGIN SOLUTION
    squared = cdist(X_new, X, "sqeuclidean")
    w = np.exp(-(squared - squared.min(axis=1, keepdims=True)) / (2 * sigma**2))
    return w @ F / w.sum(axis=1, keepdims=True)
    # END SOLUTION


# %% explanation
r"""
The average runs over all $n$ points, so the rule keeps what the unlabeled points taught, and no
refit is needed. The price is that the training set must be kept and searched for each prediction.

Subtracting the smallest squared distance leaves the ratio unchanged and avoids $0/0$. Far from the
data the nearest point takes nearly all the weight, so the rule becomes 1-nearest-neighbour. It can
be most confident exactly where it has no evidence.
"""

# %% check
X, F = np.array([[0.0], [1.0], [4.0]]), np.array([[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]])
P = np.asarray(extend(X.copy(), F.copy(), np.array([[0.3], [2.0], [3.0], [5.0]]), 1.5))
assert P.shape == (4, 2), f"There should be a row for each new point, not shape {P.shape}."
for i, total in enumerate(P.sum(axis=1)):
    assert np.isclose(total, 1), f"Row {i} sums to {total:.3g}, not 1."
assert np.allclose(extend(X.copy(), F.copy(), X.copy(), 0.05), F), (
    "With a tiny sigma, a known point keeps its own row."
)
assert np.isclose(P[1, 0], 0.5) and np.isclose(P[2, 0], 0.2528, atol=1e-3), (
    "The weights do not fall off with distance as the formula says."
)
far = np.asarray(extend(X.copy(), F.copy(), np.array([[900.0], [2.0], [-900.0]]), 1.5))
assert np.isfinite(far).all(), "A distant point gives 0/0."
assert np.allclose(far[[0, 2]], F[[2, 0]]), (
    "A distant point does not get the formula's value: its weights are tiny, but far from equal."
)

# %% hidden
rng = np.random.default_rng(4822)
for n, p, C, sigma in [(20, 2, 3, 0.7), (9, 5, 4, 2.0)]:
    X, F = rng.normal(size=(n, p)), rng.dirichlet(np.ones(C), n)
    X_new = np.r_[rng.normal(size=(6, p)), np.full((1, p), 400)]
    log_w = [-((X - x) ** 2).sum(axis=1) / (2 * sigma**2) for x in X_new]
    expected = [np.exp(row - np.logaddexp.reduce(row)) @ F for row in log_w]
    assert np.allclose(extend(X, F, X_new, sigma), expected, atol=1e-6)


# %% wrong
def extend(X, F, X_new, sigma):
    w = np.exp(-cdist(X_new, X, "sqeuclidean") / (2 * sigma**2)) + 1e-12  # far away, all are equal
    return w @ F / w.sum(axis=1, keepdims=True)
