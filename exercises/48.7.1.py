# %% about
title = "One step of EM"
kind = "implement"
difficulty = "easy"
minutes = 15
points = 3
forbidden = ["MixtureEM", "expectation_maximization"]

# %% statement
r"""
Two equally likely classes on a line are Gaussians with variance 1 and unknown means $\mu_0$ and
$\mu_1$. One step of EM has two halves.

- Each unlabeled point gets responsibilities $r_c \propto e^{-(x - \mu_c)^2 / 2}$ that sum to 1. A
  labeled point has $r_c = 1$ for its own class and 0 for the other.
- Each mean becomes the average of all points, weighted by $r_c$. An unlabeled point's weight is
  also multiplied by $\lambda$.

Write `em_step`; in `y`, `-1` marks an unlabeled point.

**For thought.** What does it return when $\lambda = 0$, and when $\lambda$ is huge?
"""

# %% hint
r"""
Build an $(n, 2)$ table of weights. The labeled rows do not depend on the current means.
"""

# %% given
import numpy as np


# %% answer
def em_step(mu, x, y, lam):
    """Return the new means, shape (2,). x is (n,); y is 0, 1, or -1 for unlabeled."""
    # BEGIN SOLUTION
    r = np.exp(-((x[:, None] - mu) ** 2) / 2)
    r = lam * r / r.sum(axis=1, keepdims=True)
    r[y >= 0] = np.eye(2)[y[y >= 0]]
    return x @ r / r.sum(axis=0)
    # END SOLUTION


# %% explanation
r"""
At $\lambda = 0$ one step gives the means of the labeled points, wherever it started. When $\lambda$
is huge, the labels drop out of the average and EM is clustering. They then matter only through the
starting point, which decides which cluster gets which name. Raising $u$ has the same effect as
raising $\lambda$.
"""

# %% check
mu, x, y = np.array([-1.0, 1.0]), np.array([-2.0, 0.5, 3.0, 0.0]), np.array([0, 0, 1, -1])
alone = em_step(mu.copy(), x.copy(), y.copy(), 0.0)
assert np.shape(alone) == (2,), "Return one mean for each class."
assert np.allclose(alone, [-0.75, 3]), "With lam = 0, each mean should depend on its labels alone."
assert np.allclose(em_step(mu.copy(), x.copy(), y.copy(), 2.0), [-0.5, 1.5]), (
    "A point midway between the means should give half of its weight, lam, to each class."
)
x[3] = np.log(3) / 2
assert np.isclose(em_step(mu.copy(), x.copy(), y.copy(), 4.0)[1], (3 + 3 * x[3]) / 4), (
    "A point off the midpoint should be shared in proportion to the two densities."
)

# %% hidden
rng = np.random.default_rng(4871)
for lam in (0.1, 1.0, 5.0):
    mu, x, y = rng.normal(size=2), rng.normal(0, 2, 30), np.r_[0, 1, rng.integers(-1, 2, 28)]
    p = 1 / (1 + np.exp((mu[0] - mu[1]) * (x - mu.mean())))
    weights = [np.where(y < 0, lam * share, y == c) for c, share in enumerate([1 - p, p])]
    expected = [np.average(x, weights=w) for w in weights]
    assert np.allclose(em_step(mu.copy(), x.copy(), y.copy(), lam), expected)


# %% wrong
def em_step(mu, x, y, lam):
    r = np.exp(-((x[:, None] - mu) ** 2) / 2)
    r = r / r.sum(axis=1, keepdims=True)  # guesses the labeled points too
    r[y < 0] *= lam
    return x @ r / r.sum(axis=0)
