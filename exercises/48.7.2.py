# %% about
title = "How many labels name the clusters?"
kind = "derive"
difficulty = "medium"
minutes = 15
points = 3

# %% statement
r"""
Unlimited unlabeled data has revealed two equally likely Gaussians of variance 1, at $-\delta$ and
$+\delta$. You do not know which is class $+1$. You draw $l$ labeled points with $y_i = \pm 1$, and
give the name $+1$ to the right-hand cluster if $\sum_i y_i x_i > 0$.

Derive the probability that the names come out swapped. Then write `labels_needed(delta, risk)`: the
smallest $l \ge 1$ for which that probability is at most `risk`, where `risk` is below one half.
`norm.cdf` is the standard normal distribution function $\Phi$, and `norm.ppf` is its inverse.
"""

# %% hint
r"""
If the right-hand cluster really is $+1$, what is the distribution of one product $y_i x_i$?
"""

# %% given
import math
from statistics import NormalDist

import numpy as np


class norm:
    """The normal distribution with mean `loc` and deviation `scale`. The names are SciPy's."""

    @staticmethod
    def cdf(x, loc=0, scale=1):
        """The probability of a value below x."""
        return np.vectorize(math.erfc)(np.subtract(loc, x) / (scale * np.sqrt(2))) / 2

    @staticmethod
    def sf(x, loc=0, scale=1):
        """The probability of a value above x."""
        return norm.cdf(loc, x, scale)

    @staticmethod
    def ppf(p, loc=0, scale=1):
        """The x at which cdf is p."""
        return loc + scale * np.vectorize(NormalDist().inv_cdf)(p)

    @staticmethod
    def isf(p, loc=0, scale=1):
        """The x at which sf is p."""
        return norm.ppf(p, loc, -scale)


# %% answer
def labels_needed(delta, risk):
    """Return the smallest whole number of labels that swaps the names at most this often."""
    # BEGIN SOLUTION
    return int(np.ceil((norm.ppf(risk) / delta) ** 2))
    # END SOLUTION


# %% explanation
r"""
Each product is Gaussian with mean $\delta$ and variance 1. The sum has mean $l\delta$ and standard
deviation $\sqrt{l}$, so it is negative with probability $\Phi(-\delta\sqrt{l})$. Solving gives
$l = \lceil (\Phi^{-1}(\text{risk}) / \delta)^2 \rceil$.

At $\delta = 1$, a risk of one in a thousand takes 10 labels, and one in a million takes 23. That is
the exponential value of labels. Halving the separation costs four times as many.
"""

# %% check
l = labels_needed(0.5, 0.05)
assert np.ndim(l) == 0 and l == int(l) and l >= 1, "Return a whole number, at least 1."
assert l < 200, f"{l} labels are far more than needed at delta = 0.5 and risk = 0.05."
sums = np.random.default_rng(0).normal(0.5, 1, (40_000, int(l))).cumsum(axis=1)
swapped = np.r_[0.5, (sums < 0).mean(axis=0)]
assert swapped[-1] < 0.053, f"With {l} labels the names are swapped {swapped[-1]:.1%} of the time."
assert swapped[-2] > 0.05, f"Fewer than {l} labels would do at delta = 0.5 and risk = 0.05."

# %% hidden
for delta, risk in [(0.3, 0.01), (1.0, 1e-6), (3.0, 0.1), (0.12, 0.2), (0.8, 0.003)]:
    ls = np.arange(1, 1000)
    enough = norm.cdf(0, ls * delta, np.sqrt(ls)) <= risk
    assert labels_needed(delta, risk) == ls[enough][0]


# %% wrong
def labels_needed(delta, risk):
    return int(np.ceil(-norm.ppf(risk) / delta))  # forgets that the spread grows with l
