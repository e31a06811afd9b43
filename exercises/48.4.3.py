# %% about
title = "What reaches the other learner?"
kind = "predict"
difficulty = "hard"
minutes = 20
points = 3

# %% statement
r"""
An object has class $y = +1$ with probability $\pi$, and otherwise $y = -1$. Its first view is
$x = y + \varepsilon$, with standard normal noise $\varepsilon$. Learner 1 is perfect: it knows that
the log-odds of class $+1$ are

$$
2x + \log \frac{\pi}{1 - \pi}.
$$

It passes on every object for which either class has probability above $\tau > 1/2$.

Write `passed_share(pi, tau)`, the exact share of the passed objects whose true class is $+1$.

**For thought.** Guess before you compute: if $\pi = 0.2$, is class $+1$ more or less than 20% of
what is passed on?
"""

# %% hint
r"""
An object is passed on when $x$ lies outside an interval. Find its two ends, then the chance that
each class falls outside it. `norm.cdf` is the standard normal distribution function.
"""

# %% given
import math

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


# %% answer
def passed_share(pi, tau):
    """Return P(y = +1 | the object is passed on)."""
    # BEGIN SOLUTION
    margin, lean = np.log(tau / (1 - tau)), np.log(pi / (1 - pi))
    low, high = (-margin - lean) / 2, (margin - lean) / 2
    plus, minus = (norm.cdf(low - y) + norm.sf(high - y) for y in (1, -1))
    return pi * plus / (pi * plus + (1 - pi) * minus)
    # END SOLUTION


# %% explanation
r"""
The log-odds must lie beyond $\pm\log\frac{\tau}{1 - \tau}$, which gives the two ends. Bayes' rule
then weights each class by its chance of lying outside them.

A small $\pi$ shifts the whole interval of doubt to the right, on top of the rare class. So the rare
class becomes rarer, although the learner is perfectly calibrated.
Learner 2 inherits the wrong proportions and distorts them again. Independent views do not
prevent this; selecting class by class does.
"""

# %% check
assert np.isclose(passed_share(0.5, 0.9), 0.5), "Equally common classes should stay equally common."
rng = np.random.default_rng(0)
y = np.where(rng.random(300_000) < 0.2, 1, -1)
p = 1 / (1 + 4 * np.exp(-2 * (y + rng.normal(size=len(y)))))
for tau in (0.7, 0.95):
    got, seen = passed_share(0.2, tau), np.mean(y[np.maximum(p, 1 - p) > tau] == 1)
    assert abs(got - seen) < 0.004, f"At pi = 0.2, tau = {tau}, a simulation is not near {got:.3f}."

# %% hidden
x = np.linspace(-9, 9, 60_001)
for pi, tau in [(0.1, 0.8), (0.35, 0.99), (0.75, 0.9), (0.6, 0.55)]:
    plus, minus = pi * np.exp(-((x - 1) ** 2) / 2), (1 - pi) * np.exp(-((x + 1) ** 2) / 2)
    passed = np.maximum(plus, minus) / (plus + minus) > tau
    assert abs(passed_share(pi, tau) - plus[passed].sum() / (plus + minus)[passed].sum()) < 2e-3


# %% wrong
def passed_share(pi, tau):
    return pi  # takes the passed objects for a random sample
