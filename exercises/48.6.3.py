# %% about
title = "When does everything become one class?"
kind = "predict"
difficulty = "medium"
minutes = 15
points = 3

# %% statement
r"""
With no balance constraint, a transductive SVM minimises

$$
\tfrac12 \lVert w \rVert^2 + C \sum_{i \in L} \max(0,\, 1 - y_i z_i)
+ C^\star \sum_{j \in U} \max(0,\, 1 - |z_j|), \qquad z = w^\top x + b .
$$

Compare two candidates. The first is a line $w$ that has all $l_+$ positive and $l_-$ negative
labels outside its margin, on their own sides, but has some unlabeled scores $z_j$ inside. The
second has $w = 0$ and the better of $b = +1$ and $b = -1$.

Write `tipping_price`, which returns the $C^\star$ above which the second is cheaper. Assume that
the first is cheaper at $C^\star = 0$.

**For thought.** What happens to your answer with ten times as many unlabeled points from the same
source?
"""

# %% hint
r"""
When every score is $+1$, what does a negative label pay? What does an unlabeled point pay?
"""

# %% given
import numpy as np


# %% answer
def tipping_price(w, z_U, l_plus, l_minus, C):
    """Return the C* at which the two candidates tie. z_U holds the line's unlabeled scores."""
    # BEGIN SOLUTION
    hat = np.maximum(0, 1 - np.abs(z_U)).sum()
    return (2 * C * min(l_plus, l_minus) - w @ w / 2) / hat
    # END SOLUTION


# %% explanation
r"""
The flat solution has no hat loss, and each label of the rarer class pays a slack of 2, so it costs
$2C \min(l_+, l_-)$. The line costs $\tfrac12 \lVert w \rVert^2 + C^\star H$, where $H$ is its total
hat loss. They tie at

$$
C^\star = \frac{2C \min(l_+, l_-) - \tfrac12 \lVert w \rVert^2}{H} .
$$

$H$ grows in proportion to $u$. Ten times the unlabeled data brings the collapse at a tenth of the
price, so the balance constraint matters most when the pool is large.
"""

# %% check
w, z = np.array([1.0, 1.0]), np.array([-2.0, -0.5, 0.25, 3.0])
price = tipping_price(w.copy(), z.copy(), 3, 5, 1.0)
assert np.ndim(price) == 0 and price > 0, "The price should be a single positive number."
assert np.isclose(price, tipping_price(w.copy(), z.copy(), 5, 3, 1.0)), (
    "Renaming the classes changed the price."
)
assert np.isclose(price, tipping_price(w, z, 3, 50, 1.0)), (
    "More labels of the commoner class changed the price, but neither candidate charges for them."
)
assert np.isclose(1 + 1.25 * price, 6), f"At C* = {price:.3g} the two candidates do not tie."

# %% hidden
rng = np.random.default_rng(4863)
for plus, minus in [(2, 7), (9, 4), (5, 5)]:
    w, z, C = rng.uniform(-1, 1, 3), rng.normal(0, 2, 40), rng.uniform(1, 4)
    y = np.repeat([1, -1], [plus, minus])
    flat = min(C * np.maximum(0, 1 - y * b).sum() for b in (-1, 1))
    price = tipping_price(w.copy(), z.copy(), plus, minus, C)
    assert np.isclose(w @ w / 2 + price * np.maximum(0, 1 - np.abs(z)).sum(), flat)


# %% wrong
def tipping_price(w, z_U, l_plus, l_minus, C):
    hat = np.maximum(0, 1 - np.abs(z_U)).sum()
    return (C * min(l_plus, l_minus) - w @ w / 2) / hat  # a slack of 1 per wrong label, not 2
