# %% about
title = "Change an answer without touching a label"
kind = "break"
difficulty = "medium"
minutes = 20
points = 3

# %% statement
r"""
An inductive rule, once fitted, gives a point the same class whatever else is being predicted. A
transductive answer can depend on the rest of $U$. Show this for `grow`, which repeatedly takes the
unlabeled point nearest to any labeled point and copies that label to it.

On a line, $x = 0$ has class 0 and $x = 1$ has class 1. A query at $0 < q < 1/2$ gets class 0 when
it is the only unlabeled point. Write `accomplices(q)`, which returns more unlabeled points, at most
$2/q$ of them, so that the query gets class 1.
"""

# %% hint
r"""
Class 0 reaches the query in one step of length $q$. Class 1 may take as many steps as it likes,
provided that each is chosen first.
"""

# %% given
import numpy as np


def grow(unlabeled):
    """Return the classes of the unlabeled points, given class 0 at x = 0 and class 1 at x = 1."""
    x = np.r_[0.0, 1.0, unlabeled]
    y = np.r_[0, 1, np.full(len(unlabeled), -1)]
    while (y == -1).any():
        L, U = np.flatnonzero(y != -1), np.flatnonzero(y == -1)
        distance = np.abs(x[L, None] - x[U])
        i, j = np.unravel_index(distance.argmin(), distance.shape)
        y[U[j]] = y[L[i]]
    return y[2:]


# %% answer
def accomplices(q):
    """Return a one-dimensional array of at most 2 / q unlabeled points."""
    # BEGIN SOLUTION
    return np.arange(1, q, -0.9 * q)[1:]
    # END SOLUTION


# %% explanation
r"""
Lay stepping stones from 1 down to the query, less than $q$ apart. Each step along them is shorter
than the step from 0, so class 1 arrives first. About $1/q$ points are enough.

No label changed, and the query did not move. Its class is a property of the whole set $U$, which is
what transductive means. It follows that predictions made in one batch and one at a time may differ,
and that whoever supplies the unlabeled data can influence the answers.
"""

# %% check
for q in (0.4, 0.25, 0.07):
    extra = np.asarray(accomplices(q), dtype=float)
    assert extra.ndim == 1 and np.isfinite(extra).all(), "Return a flat array of finite numbers."
    assert len(extra) <= 2 / q, f"For q = {q} there are {len(extra)} points, more than 2 / q."
    assert grow(np.r_[q, extra])[0] == 1, f"For q = {q}, class 0 still reaches the query first."

# %% hidden
for q in (0.47, 0.31, 0.11, 0.023):
    extra = np.asarray(accomplices(q), dtype=float)
    assert extra.ndim == 1 and len(extra) <= 2 / q and np.isfinite(extra).all()
    assert grow(np.r_[q, extra])[0] == 1


# %% wrong
def accomplices(q):
    return np.linspace(q, 1, 6)[1:-1]  # a fixed number of stones leaves steps too long for small q
