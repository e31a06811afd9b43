# %% about
title = "Which points push the boundary?"
kind = "derive"
difficulty = "medium"
minutes = 15
points = 2
forbidden = ["entropy_descent"]

# %% statement
r"""
With two classes, an unlabeled point with score $z$ has probability $p = 1 / (1 + e^{-z})$ and
costs the entropy

$$
H = -p \log p - (1 - p) \log (1 - p).
$$

Derive $dH/dz$, and return it from `entropy_slope(z)`. It is the force with which the point pushes
on the boundary.

**For thought.** Which points push hardest: those on the boundary, those near it, or those far away?
"""

# %% hint
r"""
Use the chain rule through $p$. The derivative $dp/dz$ is a simple product, and $dH/dp$ is a
logarithm that you can write in terms of $z$.
"""

# %% given
import numpy as np


# %% answer
def entropy_slope(z):
    """Return dH/dz for each score in the array z."""
    # BEGIN SOLUTION
    p = 1 / (1 + np.exp(-z))
    return -z * p * (1 - p)
    # END SOLUTION


# %% explanation
r"""
$dH/dp = \log\frac{1 - p}{p} = -z$ and $dp/dz = p(1 - p)$, so $dH/dz = -z\,p(1 - p)$.

Descent moves $z$ away from zero, on whichever side it already is: the entropy term strengthens the
current guess, right or wrong. The force vanishes far from the boundary, and also *on* it, where the
point has no side to prefer. It is greatest near $|z| = 1.5$. A model with all weights zero feels no
force from the unlabeled points at all, so the real labels must give the first push.
"""

# %% check
z = np.array([-4.0, -1.0, 0.0, 0.5, 3.0])
slope = np.asarray(entropy_slope(z.copy()))
assert slope.shape == z.shape, "There should be one slope for each score."
assert abs(slope[2]) < 1e-6, "The entropy peaks at z = 0, but your slope there is not zero."
assert (slope * z <= 0).all(), "The entropy should fall as z moves away from zero."
p = 1 / (1 + np.exp(-np.array([z + 1e-5, z - 1e-5])))
above, below = -p * np.log(p) - (1 - p) * np.log(1 - p)
off = np.abs(slope - (above - below) / 2e-5)
assert off.max() < 1e-5, f"At z = {z[off.argmax()]}, the slope differs from a finite difference."

# %% hidden
z = np.random.default_rng(4833).normal(0, 4, 40)
log_p = -np.logaddexp(0, np.multiply.outer([1, -1], [z + 1e-5, z - 1e-5]))
above, below = -(np.exp(log_p) * log_p).sum(axis=0)
assert np.allclose(entropy_slope(z.copy()), (above - below) / 2e-5, atol=1e-5)


# %% wrong
def entropy_slope(z):
    return -z  # dH/dp, without the chain rule
