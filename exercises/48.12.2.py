# %% about
title = "How many classes will random labels miss?"
kind = "derive"
difficulty = "medium"
minutes = 15
points = 3

# %% statement
r"""
A classifier never predicts a class for which it has no label. Suppose that class $c$ makes up a
share $p_c$ of a very large pool, and that you label $n$ rows, drawn independently at random.

Derive the expected share **of the pool's rows** that belong to a class with no label. Write it as
`lost_share(p, n)`, where `p` is the array of the shares. No method, supervised or not, can have an
expected error below this number.

**For thought.** With 77 equally common classes, about how many random labels bring it under 5%?
"""

# %% hint
r"""
What is the chance that all $n$ draws avoid class $c$? If they do, how much of the pool is lost?
An expectation of a sum is the sum of the expectations, even when the terms depend on each other.
"""

# %% given
import numpy as np


# %% answer
def lost_share(p, n):
    """Return the expected share of rows whose class gets none of n random labels. p is (C,)."""
    # BEGIN SOLUTION
    return np.sum(p * (1 - p) ** n)
    # END SOLUTION


# %% explanation
r"""
One draw avoids class $c$ with probability $1 - p_c$, so all $n$ do with probability $(1 - p_c)^n$.
The share $p_c$ of the rows is then lost, and the expected loss is $\sum_c p_c (1 - p_c)^n$.

With $C$ equal classes this is $(1 - 1/C)^n \approx e^{-n/C}$. A budget of one label for each class
leaves 37% of the rows without hope, and it takes three for each class, about 230 labels for 77
classes, to get under 5%. Rows picked from different clusters repeat a class less often, and that
is much of their advantage at small budgets.
"""

# %% check
rng = np.random.default_rng(0)
for p, n in [(np.full(4, 0.25), 3), (np.array([0.8, 0.15, 0.05]), 4)]:
    found = lost_share(p.copy(), n)
    assert np.ndim(found) == 0, "The result should be a single number."
    seen = np.mean((rng.multinomial(n, p, size=20_000) == 0) @ p)
    assert abs(found - seen) < 0.01, (
        f"With shares {p} and {n} labels you predict {found:.3f}, which a simulation does not "
        "bear out. Does a missed class cost the same whatever its size?"
    )
assert np.isclose(lost_share(np.array([0.3, 0.7]), 0), 1), "With no labels, every row is lost."

# %% hidden
from itertools import product

rng = np.random.default_rng(48122)
for C, n in [(2, 6), (3, 4), (5, 3), (4, 1)]:
    p, expected = rng.dirichlet(np.ones(C)), 0.0
    for draws in product(range(C), repeat=n):
        expected += np.prod(p[list(draws)]) * (1 - p[list(set(draws))].sum())
    assert abs(lost_share(p.copy(), n) - expected) < 1e-6


# %% wrong
def lost_share(p, n):
    return np.mean((1 - p) ** n)  # the share of the classes, and not of the rows
