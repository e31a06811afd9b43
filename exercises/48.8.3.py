# %% about
title = "Which points does the noise reach?"
kind = "predict"
difficulty = "medium"
minutes = 10
points = 2

# %% statement
r"""
In consistency training, a point's pseudo-label is demanded of a *strong view* of it: here the point
plus independent Gaussian noise of standard deviation `sd` on each of its `p` features. The view has
a large loss when it lands across the decision boundary.

Suppose that the boundary is flat, at distance `d` from the point. Predict the chance that the view
crosses it, as `crossing_chance(d, sd, p)`.

**For thought.** The noise vector is about $\text{sd}\sqrt{p}$ long. Do more features make a
crossing more likely?
"""

# %% hint
r"""
Turn the axes so that one of them is perpendicular to the boundary. `norm.cdf` is the normal
distribution function.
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
def crossing_chance(d, sd, p):
    """Return the probability that the strong view lies across the boundary."""
    # BEGIN SOLUTION
    return norm.cdf(-d / sd)
    # END SOLUTION


# %% explanation
r"""
Only the part of the noise perpendicular to the boundary matters. That part is Gaussian with
standard deviation sd in any dimension, so the chance is $\Phi(-d/\text{sd})$, where $\Phi$ is the
normal distribution function.

Points within about two sd of the boundary push on it, and the rest hardly do. So the boundary comes
to rest where such a band holds few points. Noise much narrower than the spacing of the points
leaves the band empty anywhere. Noise much wider than the gap between the classes cannot find it.
"""

# %% check
assert np.ndim(crossing_chance(1.0, 1.0, 2)) == 0, "The chance should be a single number."
assert np.isclose(crossing_chance(0.0, 1.0, 2), 0.5), "On the boundary, either side is as likely."
rng = np.random.default_rng(0)
for p in (1, 9):
    crossed = np.mean(rng.normal(0, 0.5, (20_000, p)).sum(axis=1) / np.sqrt(p) > 0.4)
    assert abs(crossing_chance(0.4, 0.5, p) - crossed) < 0.015, (
        f"A simulation with p = {p} differs."
    )

# %% hidden
rng = np.random.default_rng(4883)
for d, sd, p in [(0.3, 1.2, 3), (2.0, 1.1, 20), (0.1, 0.08, 7)]:
    normal = rng.normal(size=p)
    crossed = np.mean(rng.normal(0, sd, (40_000, p)) @ normal > d * np.linalg.norm(normal))
    assert abs(crossing_chance(d, sd, p) - crossed) < 0.01


# %% wrong
def crossing_chance(d, sd, p):
    return norm.cdf(-d / (sd * np.sqrt(p)))  # counts noise that runs along the boundary
