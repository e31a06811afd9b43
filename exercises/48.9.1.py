# %% about
title = "How many more steps?"
kind = "predict"
difficulty = "easy"
minutes = 10
points = 2

# %% statement
r"""
Once label propagation has run for a while, each step multiplies its gap to the exact scores by a
fixed factor $\rho < 1$. On a large graph you may not know $\rho$, but you can watch the gap fall.

The gap was `earlier`, and `apart` steps later it is `now`. Write
`steps_left(earlier, now, apart, target)`, which predicts the least whole number of further steps
that bring the gap to `target` or below. Ignore rounding error.

**For thought.** On the textbook's moons, the gap is $1.4 \times 10^{-9}$ at step 4000 and
$7.6 \times 10^{-12}$ at step 5000. At which step will it pass $10^{-13}$?
"""

# %% hint
r"""
The logarithm of the gap falls along a straight line, and you have two points on it. The gap may
already be small enough.
"""

# %% given
import numpy as np


# %% answer
def steps_left(earlier, now, apart, target):
    """Return the number of further steps, a whole number that is at least 0."""
    # BEGIN SOLUTION
    log_rho = np.log(now / earlier) / apart
    return max(0, int(np.ceil(np.log(target / now) / log_rho)))
    # END SOLUTION


# %% explanation
r"""
The two readings give $\rho = (\text{now} / \text{earlier})^{1/\text{apart}}$. We need
$\text{now} \cdot \rho^t \le \text{target}$, so $t \ge \log(\text{target}/\text{now}) / \log\rho$.
On the moons that is about 830 more steps, so the gap passes $10^{-13}$ near step 5830.

Every further decimal place costs the same number of steps, about $2.3 / (1 - \rho)$. So the cost
depends only mildly on the precision that you ask for, and very much on how near $\rho$ is to 1.
With fewer labels among more points, $\rho$ moves closer to 1.
"""

# %% check
for rho, now, target in [
    (0.9, 0.01, 1e-6),
    (0.995, 0.2, 1e-3),
    (0.8, 1e-5, 1e-3),
    (0.5, 0.25, 0.25),
]:
    t = steps_left(now / rho**50, now, 50, target)
    assert np.ndim(t) == 0 and t == int(t) and t >= 0, f"{t} is not a whole number of steps."
    assert now * rho**t <= target, f"After {t} steps the gap is {now * rho**t:.3g}, above {target}."
    assert t == 0 or now * rho ** (t - 1) > target, f"Fewer than {t} steps would reach {target}."

# %% hidden
rng = np.random.default_rng(4891)
for apart, target in [(1, 1e-4), (10, 1e-9), (300, 1e-6), (7, 0.5)]:
    rho, now = rng.uniform(0.9, 0.998), rng.uniform(0.001, 0.1)
    gap, count = now, 0
    while gap > target:
        gap, count = gap * rho, count + 1
    assert steps_left(now / rho**apart, now, apart, target) == count


# %% wrong
def steps_left(earlier, now, apart, target):
    log_rho = np.log(now / earlier) / apart
    return int(np.ceil(np.log(target) / log_rho))  # counts from a gap of 1
