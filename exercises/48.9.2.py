# %% about
title = "Is the gain more than luck?"
kind = "implement"
difficulty = "easy"
minutes = 10
points = 2

# %% statement
r"""
A supervised baseline and a graph method were both run on the same $m$ independent draws of a data
set. Entry $i$ of `baseline` and entry $i$ of `method` are their accuracies on draw $i$. Some draws
are hard for both.

Write `mean_gain(baseline, method)`, which returns the mean gain of the method and the standard
error of that mean. The standard error of the mean of $m$ independent numbers is $s / \sqrt{m}$,
where $s^2$ is their sample variance, with the divisor $m - 1$.
"""

# %% hint
r"""
The $2m$ accuracies are not independent. Which $m$ numbers are?
"""

# %% given
import numpy as np


# %% answer
def mean_gain(baseline, method):
    """Return (mean, standard error), given two arrays of shape (m,)."""
    # BEGIN SOLUTION
    gain = method - baseline
    return gain.mean(), gain.std(ddof=1) / np.sqrt(len(gain))
    # END SOLUTION


# %% explanation
r"""
Subtract first, draw by draw. Whatever makes a draw hard for both methods cancels in the
difference, whose variance is the sum of the two variances less twice their covariance. Treating
the two lists as separate samples leaves that term out, and can bury a steady gain under the
differences between draws.

The standard error says how well the *mean* gain is known, and it shrinks as you add draws. It
does not say what will happen on your one data set. For that, look at the spread of the gains
themselves, and at how often they are negative.
"""

# %% check
baseline = np.array([0.70, 0.95, 0.80, 0.85])
result = mean_gain(baseline.copy(), baseline + 0.02)
assert np.shape(result) == (2,), "Return two numbers: the mean and its standard error."
assert np.isclose(result[0], 0.02), (
    f"The method always gains 0.02, but the mean is {result[0]:.3g}."
)
assert abs(result[1]) < 1e-6, f"The gain never varies, yet its standard error is {result[1]:.3g}."
error = mean_gain(baseline.copy(), baseline + np.array([0.03, -0.01, -0.01, -0.01]))[1]
assert np.isclose(error, 0.01), "When the gain varies, the standard error is not s / sqrt(m)."

# %% hidden
from statistics import covariance, variance

rng = np.random.default_rng(4892)
for m, shift in [(3, 0.05), (20, -0.03), (200, 0.01)]:
    baseline = rng.uniform(0.6, 0.85, m)
    method = baseline + rng.normal(shift, 0.02, m)
    a, b = method.tolist(), baseline.tolist()
    spread = variance(a) + variance(b) - 2 * covariance(a, b)
    expected = method.mean() - baseline.mean(), np.sqrt(spread / m)
    assert np.allclose(mean_gain(baseline, method), expected)


# %% wrong
def mean_gain(baseline, method):
    variance = baseline.var(ddof=1) + method.var(ddof=1)  # as if the draws were not shared
    return method.mean() - baseline.mean(), np.sqrt(variance / len(method))
