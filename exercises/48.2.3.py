# %% about
title = "Will every class get a label?"
kind = "derive"
difficulty = "medium"
minutes = 15
points = 3

# %% statement
r"""
No amount of unlabeled data can name a class that is absent from the labeled set $L$. Suppose that
the $l$ labeled points are drawn independently, and that class $c$ has probability $\pi_c$.

Derive the expected number of classes with no labeled point, and return it from
`missing_classes(pi, l)`.

**For thought.** Evaluate it for ten equally likely classes with $l = 10$, and for a fraud rate of
1% with $l = 50$.
"""

# %% hint
r"""
Find the probability that one given class is missed. Expectations add, even when the events depend
on each other.
"""

# %% given
import numpy as np


# %% answer
def missing_classes(pi, l):
    """Return the expected number of classes absent from l draws. pi has shape (C,)."""
    # BEGIN SOLUTION
    return np.sum((1 - pi) ** l)
    # END SOLUTION


# %% explanation
r"""
Each draw misses class $c$ with probability $1 - \pi_c$, so all $l$ miss it with probability
$(1 - \pi_c)^l$. The expected count is the sum, $\sum_c (1 - \pi_c)^l$.

Ten random labels for ten equal classes leave about 3.5 classes unnamed. Fifty random labels contain
no fraud about 60% of the time. An experiment with "one label per class" has used more knowledge
than $C$ random labels would give: someone had to find an example of each class.
"""

# %% check
pi = np.array([0.5, 0.3, 0.2])
assert np.ndim(missing_classes(pi.copy(), 4)) == 0, (
    "Return one number for all the classes together."
)
assert np.isclose(missing_classes(pi.copy(), 0), 3), "With no labels, every class is missing."
assert np.isclose(missing_classes(pi.copy(), 1), 2), "One label always names exactly one class."
assert missing_classes(pi.copy(), 200) < 1e-6, "With very many labels, no class should be missing."
assert missing_classes(pi.copy(), 5) > missing_classes(np.full(3, 1 / 3), 5) + 1e-9, (
    "Unequal classes should be harder to cover than equal ones."
)

# %% hidden
from itertools import product

rng = np.random.default_rng(4823)
for C, l in [(2, 7), (4, 3), (5, 4)]:
    pi = rng.dirichlet(np.ones(C))
    draws = product(range(C), repeat=l)
    expected = sum(pi[list(draw)].prod() * (C - len(set(draw))) for draw in draws)
    assert np.isclose(missing_classes(pi, l), expected)


# %% wrong
def missing_classes(pi, l):
    return np.sum(np.maximum(1 - l * pi, 0))  # as if no class were drawn twice
