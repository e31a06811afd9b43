# %% about
title = "What does a temperature do to a threshold?"
kind = "predict"
difficulty = "medium"
minutes = 10
points = 2

# %% statement
r"""
A two-class model gives its predicted class the probability $q \ge 1/2$. Temperature scaling
replaces that by

$$
q_T = \frac{q^{1/T}}{q^{1/T} + (1 - q)^{1/T}}, \qquad T > 0 .
$$

Self-training then admits the point if $q_T \ge \tau$. Predict which points are admitted: write
`raw_threshold(tau, T)`, the least *unscaled* $q$ that gets in.

**For thought.** Could calibration help a rule that always admits the surest 10% of the points?
"""

# %% hint
r"""
Compare the odds $q_T / (1 - q_T)$ with the odds $q / (1 - q)$.
"""

# %% given
import numpy as np


# %% answer
def raw_threshold(tau, T):
    """Return the unscaled confidence at which the scaled confidence equals tau."""
    # BEGIN SOLUTION
    odds = (tau / (1 - tau)) ** T
    return odds / (1 + odds)
    # END SOLUTION


# %% explanation
r"""
Scaling raises the odds to the power $1/T$. So the scaled odds reach $\tau / (1 - \tau)$ when the
raw odds reach $(\tau / (1 - \tau))^T$. For an overconfident model with $T = 3$, a threshold of
0.95 really asks for $q \ge 0.99985$.

With two classes $q_T$ rises with $q$, so the order of the points never changes. Calibration only
moves the cut, and the surest 10% are the same points before and after. With more classes the order
can change, because the way in which the rivals share the rest matters too.
"""

# %% check
assert np.ndim(raw_threshold(0.9, 2.0)) == 0, "The threshold should be a single number."
assert np.isclose(raw_threshold(0.9, 1.0), 0.9), "T = 1 should change nothing."
q = raw_threshold(0.9, 2.0)
assert 0.9 < q < 1, "T > 1 softens the model, so a point should need more raw confidence."
scaled = q**0.5 / (q**0.5 + (1 - q) ** 0.5)
assert np.isclose(scaled, 0.9), f"Your threshold scales to {scaled:.3f}, not to tau = 0.9."

# %% hidden
for tau, T in [(0.95, 0.4), (0.7, 3.1), (0.99, 1.5), (0.6, 0.1)]:
    q = raw_threshold(tau, T)
    assert np.isclose(q ** (1 / T) / (q ** (1 / T) + (1 - q) ** (1 / T)), tau)


# %% wrong
def raw_threshold(tau, T):
    return tau ** (1 / T)  # leaves out the renormalisation
