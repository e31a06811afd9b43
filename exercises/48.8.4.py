# %% about
title = "An augmentation that lies"
kind = "break"
difficulty = "medium"
minutes = 15
points = 3

# %% statement
r"""
Consistency training forces a network to give a point and its strong view the same class. For
photographs, a popular strong view is the mirror image. Take images of just two pixels, so that the
mirror of $(x_1, x_2)$ is $(x_2, x_1)$.

Write `mirror_trap(n)`, which returns `n` distinct images `X`, shape `(n, 2)`, and their classes
`y`, half 0 and half 1. A nearest-neighbour classifier must get over 90% right, and under 65% once
it has to treat every image and its mirror alike. `two_accuracies` measures both. `n` is even and
at least 200.
"""

# %% hint
r"""
Think of the letters b and d.
"""

# %% given
import numpy as np


def two_accuracies(X, y):
    """Held-out accuracy of 1-NN: as it is, and when it cannot tell an image from its mirror."""
    train, test = np.array_split(np.random.default_rng(0).permutation(len(y)), 2)
    accuracies = []
    for images in (X.astype(float), np.sort(X, axis=1).astype(float)):
        nearest = ((images[test, None] - images[train]) ** 2).sum(axis=2).argmin(axis=1)
        accuracies.append(np.mean(y[train][nearest] == y[test]))
    return accuracies


# %% answer
def mirror_trap(n):
    """Return X, (n, 2), and y, (n,), on which mirror consistency destroys the classes."""
    # BEGIN SOLUTION
    y = np.arange(n) % 2
    centres = np.array([[4.0, 0.0], [0.0, 4.0]])
    return centres[y] + np.random.default_rng(1).normal(0, 0.5, (n, 2)), y
    # END SOLUTION


# %% explanation
r"""
Each class is the other's mirror image, so a rule that ignores mirroring is left to guess. The two
clusters are as clean as could be, and no amount of unlabeled data helps.

An augmentation is an assumption: it says that this change does not alter the class. Mirroring is
right for cats and dogs, and wrong for b and d. Choose the strong view from what you know about the
task, and check it on real labels.
"""

# %% check
X, y = map(np.asarray, mirror_trap(200))
assert X.shape == (200, 2) and y.shape == (200,), "X should be (n, 2) and y should be (n,)."
assert np.isfinite(X).all(), "The pixels should be finite."
assert np.sum(y == 0) == np.sum(y == 1) == 100, "Half of the classes should be 0 and half 1."
assert len(np.unique(X, axis=0)) == 200, "Some images are repeated."
free, consistent = two_accuracies(X, y)
assert free > 0.9, f"The task is too hard even without the mirror: accuracy {free:.2f}."
assert consistent < 0.65, f"With mirror consistency the accuracy is still {consistent:.2f}."

# %% hidden
for n in (346, 1000):
    X, y = map(np.asarray, mirror_trap(n))
    assert X.shape == (n, 2) and np.isfinite(X).all() and len(np.unique(X, axis=0)) == n
    assert np.sum(y == 0) == np.sum(y == 1) == n // 2
    free, consistent = two_accuracies(X, y)
    assert free > 0.9 and consistent < 0.65


# %% wrong
def mirror_trap(n):
    y = np.arange(n) % 2  # dark against bright, which a mirror leaves alone
    return 4.0 * y[:, None] + np.random.default_rng(1).normal(0, 0.5, (n, 2)), y
