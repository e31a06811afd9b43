# %% about
title = "When does the gap close?"
kind = "derive"
difficulty = "medium"
minutes = 15
points = 3

# %% statement
r"""
Two equally likely classes on a line are Gaussian, with means $\pm m$ and standard deviation $s$:

$$p(x) = \tfrac12 N(x;\, -m, s^2) + \tfrac12 N(x;\, m, s^2).$$

The best boundary is $x = 0$. A method that looks for low density can find it only if $p$ has a dip
there, that is, if $p''(0) > 0$.

Derive the ratio $p''(0) / p(0)$ and return it from `dip(m, s)`.

**For thought.** How far apart must the means be before there is a dip at all?
"""

# %% hint
r"""
Differentiate one Gaussian twice: the result is the same Gaussian times a polynomial in $x$. At
$x = 0$ the two components have the same height.
"""


# %% answer
def dip(m, s):
    """Return p''(0) / p(0), which is positive when the density has a dip at 0."""
    # BEGIN SOLUTION
    return (m**2 - s**2) / s**4
    # END SOLUTION


# %% explanation
r"""
A Gaussian $g$ of mean $\mu$ has $g''(x) = g(x)\,[(x - \mu)^2 - s^2] / s^4$. At $x = 0$ the bracket
is $m^2 - s^2$ for both components, so $p''(0) / p(0) = (m^2 - s^2) / s^4$.

There is a dip only if $m > s$: the means must be more than two standard deviations apart. At
$m = s$ the best classifier is still right about 84% of the time, yet the unlabeled points form one
hill with the boundary at its top. Classes can be quite learnable without being clusters.
"""

# %% check
assert dip(0.0, 1.0) < 0, "With m = 0 there is one hill, so the ratio must be negative."
assert dip(4.0, 1.0) > 0, "Two distant hills have a dip between them: the ratio must be positive."
assert abs(dip(-3.0, 1.0) - dip(3.0, 1.0)) < 1e-6, "Swapping the two means must change nothing."
assert abs(dip(6.0, 2.0) - dip(3.0, 1.0) / 4) < 1e-6, (
    "Stretching the x axis by 2 must divide a second derivative by 4."
)
assert abs(dip(2.0, 1.0) - 3) < 1e-4, "At m = 2, s = 1 the ratio differs from a numerical estimate."

# %% hidden
import numpy as np

for m, s in np.random.default_rng(4812).uniform(0.5, 3, (8, 2)):
    x = np.array([-1e-4, 0, 1e-4])
    p = np.exp(-((x - m) ** 2) / (2 * s**2)) + np.exp(-((x + m) ** 2) / (2 * s**2))
    assert np.isclose(dip(m, s), (p[0] - 2 * p[1] + p[2]) / 1e-8 / p[1], rtol=1e-3, atol=1e-4)


# %% wrong
def dip(m, s):
    return (m**2 - s**2) / s**2  # loses a factor from the chain rule
