# %% about
title = "Put the boundary in the gap"
kind = "implement"
difficulty = "easy"
minutes = 10
points = 2

# %% statement
r"""
The cluster assumption says that a boundary belongs where points are scarce. On a line, the
emptiest place is the widest gap between neighbouring points.

Write `widest_gap(x)`, which returns the midpoint of that gap. The points come in any order.

**For thought.** The function never sees a label. What is left for the labels to decide?
"""

# %% hint
r"""
Two points are neighbours on the line only if no other point lies between them.
"""

# %% given
import numpy as np


# %% answer
def widest_gap(x):
    """Return the midpoint of the widest empty interval between the points x, shape (n,)."""
    # BEGIN SOLUTION
    x = np.sort(x)
    i = np.argmax(np.diff(x))
    return (x[i] + x[i + 1]) / 2
    # END SOLUTION


# %% explanation
r"""
The unlabeled points fix where the boundary goes. The labels only say which side is which class,
so a single label is enough. That is the promise of the cluster assumption, and also its risk: if
the widest gap lies inside one class, or beside an outlier, this rule is confidently wrong.
"""

# %% check
x = np.array([5.0, 0.0, 6.5, 1.0, 0.5, 5.5])
cut = widest_gap(x.copy())
assert np.ndim(cut) == 0, "The boundary should be a single number."
assert x.min() < cut < x.max(), f"The boundary {cut:.3g} has all the points on one side."
left, right = x[x <= cut].max(), x[x > cut].min()
assert right - left > 2, f"The boundary lies between {left} and {right}, but a wider gap exists."
assert np.isclose(cut - left, right - cut), "The boundary is not in the middle of its gap."

# %% hidden
rng = np.random.default_rng(4811)
for n_left, n_right in [(5, 40), (30, 30), (60, 2)]:
    shift = rng.normal(0, 10)
    left, right = shift + rng.uniform(0, 1, n_left), shift + rng.uniform(3, 4, n_right)
    cut = widest_gap(rng.permutation(np.r_[left, right]))
    assert np.isclose(cut, (left.max() + right.min()) / 2)
for gaps in ([9, 1, 2], [1, 2, 0, 3], [5], [1, 4, 1, 1, 1, 3, 1, 1, 1, 1, 1, 1, 1, 1]):
    x = np.cumsum([-7, *gaps])  # whole numbers, with the widest gap at an end or off centre
    assert np.isclose(widest_gap(rng.permutation(x)), x[np.argmax(gaps)] + max(gaps) / 2)


# %% wrong
def widest_gap(x):
    i = np.argmax(np.diff(x))  # takes neighbours in the array for neighbours on the line
    return (x[i] + x[i + 1]) / 2
