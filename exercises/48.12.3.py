# %% about
title = "Find the labels to read again"
kind = "implement"
difficulty = "medium"
minutes = 20
points = 3

# %% statement
r"""
Some of your labels are wrong, and you have time to check a few. Let the other labels vote on each
one. Row $j$ has the weight $w_{ij} = \exp(-\lVert x_i - x_j \rVert^2 / 2\sigma^2)$ in the vote on
row $i$, and the support for the label $y_i$ is

$$
s_i = \frac{\sum_{j \ne i,\; y_j = y_i} w_{ij}}{\sum_{j \ne i} w_{ij}} .
$$

Write `doubtful_first(X, y, sigma)`, which returns all the row numbers in order of rising support.
Rows of equal support keep their order. Every row is labeled, and no denominator is zero.

**For thought.** Which correct labels will this put near the top of the list?
"""

# %% hint
r"""
Build the whole matrix of weights and set its diagonal to zero. `y[:, None] == y` marks the pairs
that agree, and `np.argsort` has an option `kind="stable"`.
"""

# %% given
import numpy as np


# %% answer
def doubtful_first(X, y, sigma):
    """Return the row numbers, least supported label first, shape (n,). X is (n, p), y is (n,)."""
    # BEGIN SOLUTION
    W = np.exp(-np.sum((X[:, None] - X) ** 2, axis=2) / (2 * sigma**2))
    np.fill_diagonal(W, 0)
    support = np.sum(W * (y[:, None] == y), axis=1) / W.sum(axis=1)
    return np.argsort(support, kind="stable")
    # END SOLUTION


# %% explanation
r"""
The condition $j \ne i$ is what makes this work. A row is its own nearest neighbour, with weight 1,
so a wrong label in a thinly labeled region would win its own vote. For the same reason, a model's
probabilities on the labels that it was fitted to hide the errors that it has memorised.

Correct labels also get little support if they lie on a boundary, or if their class has few other
labels. A class's only label has support 0. So the list says what to read again, and it should not
be used to change labels unread.
"""

# %% check
X = np.array([0.0, 0.3, 0.7, 3.5, 10.0, 10.4, 10.9, 11.9, 12.3, 12.6])[:, None]
y = np.array([0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
order = np.asarray(doubtful_first(X.copy(), y.copy(), 1.0))
assert order.shape == (10,), f"There are 10 rows, but the result has shape {order.shape}."
assert sorted(order) == list(range(10)), "The result should hold each row number once."
assert order[0] == 3, (
    f"Row {order[0]} comes first, but another row's label has almost no support from the rest. "
    "Does a row vote for itself?"
)
assert set(order[1:3]) == {6, 7}, "The two rows beside the boundary should come next."
order = doubtful_first(np.arange(20.0)[:, None], np.arange(20), 2.0)
assert list(order) == list(range(20)), "Rows of equal support should keep their order."

# %% hidden
rng = np.random.default_rng(48123)
for n, p, sigma in [(20, 2, 0.7), (30, 4, 1.5), (15, 1, 3.0)]:
    X, y, support = rng.normal(size=(n, p)), rng.permutation(np.arange(n) % 3), []
    for i in range(n):
        w = np.exp(-np.sum((np.delete(X, i, axis=0) - X[i]) ** 2, axis=1) / (2 * sigma**2))
        support.append(w[np.delete(y, i) == y[i]].sum() / w.sum())
    assert np.array_equal(doubtful_first(X.copy(), y.copy(), sigma), np.argsort(support))
y = np.r_[0, 0, np.arange(1, 29)]
assert list(doubtful_first(rng.normal(size=(30, 2)), y, 1.0))[:28] == list(range(2, 30))


# %% wrong
def doubtful_first(X, y, sigma):
    W = np.exp(-np.sum((X[:, None] - X) ** 2, axis=2) / (2 * sigma**2))  # each row votes for itself
    return np.argsort(np.sum(W * (y[:, None] == y), axis=1) / W.sum(axis=1), kind="stable")
