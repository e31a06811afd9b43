# %% about
title = "The best balanced labeling"
kind = "derive"
difficulty = "medium"
minutes = 15
points = 3
forbidden = ["balanced_labels"]

# %% statement
r"""
A fixed line gives the unlabeled points scores $z_1, \dots, z_u$. Calling point $j$ by the label
$y_j = \pm 1$ costs $\max(0, 1 - y_j z_j)$. A balance constraint says that exactly $k$ points must
be called $+1$.

Work out what is saved by calling a point $+1$ instead of $-1$, as a function of its score. Then
write `best_labels(z, k)`, which returns a labeling of least total cost without searching.
"""

# %% hint
r"""
Start with every point called $-1$. You must change $k$ of them. Which changes save the most?
"""

# %% given
import numpy as np


# %% answer
def best_labels(z, k):
    """Return an array like z that holds +1 exactly k times and -1 elsewhere."""
    # BEGIN SOLUTION
    y = np.full(len(z), -1)
    y[np.argsort(-z)[:k]] = 1
    return y
    # END SOLUTION


# %% explanation
r"""
The saving is $g(z) = \max(0, 1 + z) - \max(0, 1 - z)$. It equals $2z$ inside the margin, $z + 1$
above it and $z - 1$ below it, so it always increases with $z$. The best $k$ points to change are
those with the highest scores, even if some of those scores are negative.

This is why label switching works. If a $+1$ has a lower score than a $-1$, swapping them lowers
the cost, and sorting makes all such swaps at once.
"""

# %% check
z = np.array([0.4, -2.0, 1.5, -0.3, 0.1, -0.8])
for k in (3, 4, 1):
    y = np.asarray(best_labels(z.copy(), k))
    assert y.shape == z.shape and set(y) <= {-1, 1}, "Give every point the label +1 or -1."
    assert (y == 1).sum() == k, f"{(y == 1).sum()} points are called +1, but k is {k}."
    assert z[y == 1].min() > z[y == -1].max(), f"With k = {k}, swapping two labels would cost less."
y = np.asarray(best_labels(np.array([0.5, -1.0, 0.5, 2.0, 0.5]), 2))
assert (y == 1).sum() == 2, f"With equal scores, {(y == 1).sum()} points are called +1, but k is 2."

# %% hidden
from itertools import product

rng = np.random.default_rng(4862)
every = np.array(list(product([-1, 1], repeat=9)))
for k, tied in product(range(10), [False, True]):
    z = rng.integers(-1, 2, 9) * 1.5 if tied else rng.normal(rng.normal(), 2, 9)
    y = np.asarray(best_labels(z.copy(), k))
    least = np.maximum(0, 1 - every[(every == 1).sum(axis=1) == k] * z).sum(axis=1).min()
    assert (y == 1).sum() == k and (y == -1).sum() == 9 - k
    assert np.isclose(np.maximum(0, 1 - y * z).sum(), least)


# %% wrong
def best_labels(z, k):
    y = np.full(len(z), -1)
    y[np.argsort(-np.abs(z))[:k]] = 1  # takes the most confident points, whatever their side
    return y
