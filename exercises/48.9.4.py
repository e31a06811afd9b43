# %% about
title = "Know when a class is final"
kind = "derive"
difficulty = "hard"
minutes = 20
points = 3

# %% statement
r"""
The classes from label propagation settle long before the scores do, but at a step that depends on
the data. Find a test that *proves* that a point's class is final.

The iteration starts with all unlabeled scores at zero. After $t$ steps, the score $F_{ic}$ is
then the probability that a random walk from point $i$ has met a label within $t$ steps, and that
the first one it met was of class $c$. Every walk meets a label in the end.

Write `is_final(F)`. It sees only the current scores, and marks each row whose leading class is
certain to be strictly ahead in the limit, whatever the graph. Mark every row for which that is
certain, and no other. There may be more than two classes.
"""

# %% hint
r"""
A row sums to less than 1. What is the rest, and what is the worst that could happen to it?
"""

# %% given
import numpy as np


# %% answer
def is_final(F):
    """Return a boolean mask, shape (u,), given the current scores F, shape (u, C)."""
    # BEGIN SOLUTION
    second, first = np.sort(F, axis=1)[:, -2:].T
    return first - second > 1 - F.sum(axis=1)
    # END SOLUTION


# %% explanation
r"""
It is like calling an election before the count is over. Scores only grow, and the share of walks
still under way is $1 - \sum_c F_{ic}$. At worst they all end at the runner-up. So the class is
final exactly when its lead over the runner-up is larger than that share. With two classes, this
just says that the leading score has passed one half.

The test needs neither the exact solution nor the rate of convergence, and it is never wrong. It is
cautious, though: a point near the boundary may have its final class long before that can be proved.
Waiting until no class has changed for a while is quicker, but proves nothing.
"""

# %% check
F = np.array([[0.7, 0.1, 0], [0.2, 0, 0], [0.2, 0.45, 0.3], [0.4, 0.05, 0.45], [0, 0, 0]])
F = np.r_[F, [[0.5, 0.25, 0]]]
final = np.asarray(is_final(F.copy()))
assert final.shape == (6,) and final.dtype == bool, "Return one boolean for each row."
for row, marked in zip(F, final, strict=True):
    endings = row + (1 - row.sum()) * np.eye(3)
    safe = (endings >= endings[:, [row.argmax()]]).sum() == 3  # the leader, and no other
    assert safe or not marked, f"The row {row} is marked, but its leader can still be caught."
    assert marked or not safe, f"The row {row} is not marked, but its leader cannot be caught."

# %% hidden
rng = np.random.default_rng(4894)
for C in (2, 3, 6):
    smooth = rng.dirichlet(np.ones(C + 1), 300)
    eighths = rng.multinomial(8, smooth) / 8  # exact, so that a race can end level
    F = np.r_[smooth, eighths][:, :C]
    endings = F[:, None] + (1 - F.sum(axis=1))[:, None, None] * np.eye(C)
    leader = endings[np.arange(len(F)), :, F.argmax(axis=1)]
    safe = (endings >= leader[:, :, None]).sum(axis=(1, 2)) == C
    assert np.array_equal(is_final(F), safe)


# %% wrong
def is_final(F):
    return F.max(axis=1) > 0.5  # enough, but more than is needed with three classes
