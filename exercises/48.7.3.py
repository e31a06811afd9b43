# %% about
title = "Is there a valley?"
kind = "predict"
difficulty = "medium"
minutes = 15
points = 3

# %% statement
r"""
Two equally likely Gaussian classes have means $\mu_0$ and $\mu_1$ and share the covariance matrix
$\Sigma$. On a line, with means $\pm\delta$ and variance 1, the mixture has two peaks with a valley
between them exactly when $\delta > 1$.

Predict the rule in any dimension. Write `has_valley(mu0, mu1, Sigma)`, which says whether the
mixture density has two peaks.

**For thought.** Can two means that are very close together still have a valley?
"""

# %% hint
r"""
A linear change of coordinates multiplies the density by a constant, so it keeps the number of
peaks. Choose one that turns $\Sigma$ into the identity.
"""

# %% given
import numpy as np


# %% answer
def has_valley(mu0, mu1, Sigma):
    """Return True if the mixture has two peaks. The means are (p,) and Sigma is (p, p)."""
    # BEGIN SOLUTION
    step = mu1 - mu0
    return step @ np.linalg.solve(Sigma, step) > 4
    # END SOLUTION


# %% explanation
r"""
After whitening, the classes are round unit Gaussians, and the distance between their means is the
Mahalanobis distance $D = \sqrt{(\mu_1 - \mu_0)^\top \Sigma^{-1} (\mu_1 - \mu_0)}$. The density is a
one-dimensional mixture with $\delta = D/2$ along the line through the means, times a single
Gaussian across it. So there is a valley exactly when $D > 2$.

Close means can have a deep valley if the clouds are thin in some direction that separates them.
When $D \le 2$, a mixture fitted by EM is still the right model, but a method that looks for low
density has no gap to find.
"""


# %% check
def valley(apart, Sigma):
    return has_valley(np.zeros(2), np.array([apart, 0.0]), np.array(Sigma, dtype=float))


assert valley(2.2, np.eye(2)), "Round clouds 2.2 apart disagree with the 1-D rule."
assert not valley(1.8, np.eye(2)), "Round clouds 1.8 apart disagree with the 1-D rule."
assert not valley(2.0, np.eye(2)), "Round clouds exactly 2 apart disagree with the 1-D rule."
assert not valley(18, 100 * np.eye(2)), "Changing the units changed the answer."
assert valley(1, [[1, 0.95], [0.95, 1]]), (
    "Two thin, tilted clouds that lie side by side were judged to merge."
)

# %% hidden
rng = np.random.default_rng(4873)
for p in [2, 3, 5] * 10:
    A, mu0 = rng.normal(size=(p, p)) + 2 * np.eye(p), rng.normal(size=p)
    Sigma, direction = A @ A.T + 0.01 * np.eye(p), rng.normal(size=p)
    mu1 = mu0 + A @ direction / np.linalg.norm(direction) * rng.choice([1.2, 1.8, 2.3, 3.5])
    path = np.linspace(mu0, mu1, 401)
    white = [np.linalg.solve(np.linalg.cholesky(Sigma), (path - mu).T) for mu in (mu0, mu1)]
    density = np.exp(-np.square(white).sum(axis=1) / 2).sum(axis=0)
    assert bool(has_valley(mu0, mu1, Sigma)) == (density.argmax() != 200)
for delta in (0.98, 1.02):
    assert bool(has_valley(np.array([-delta]), np.array([delta]), np.eye(1))) == (delta > 1)


# %% wrong
def has_valley(mu0, mu1, Sigma):
    return np.sum((mu1 - mu0) ** 2 / np.diag(Sigma)) > 4  # ignores the correlations
