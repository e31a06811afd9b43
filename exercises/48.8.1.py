# %% about
title = "The pseudo-label loss"
kind = "implement"
difficulty = "easy"
minutes = 15
points = 2
forbidden = ["loss_weights"]

# %% statement
r"""
A network gives class probabilities `P`, one row per point. `y` holds the class of each of the $l$
labeled points, and -1 for each of the $u$ unlabeled ones. Pseudo-labeling minimises
$\mathcal{L}_{\text{sup}} + \lambda \mathcal{L}_{\text{unsup}}$, where

$$
\mathcal{L}_{\text{sup}} = -\frac1l \sum_{i\ \text{labeled}} \log P_{i y_i},
$$

$$
\mathcal{L}_{\text{unsup}} = -\frac1u \sum_{j\ \text{unlabeled}} m_j \log \max_c P_{jc},
$$

and $m_j$ is 1 if $\max_c P_{jc} \ge \tau$ and 0 otherwise. Write `combined_loss(P, y, tau, lam)`.

**For thought.** Before you run it: can a network lower this loss by becoming *less* sure of a
point?
"""

# %% hint
r"""
A point below the threshold adds nothing to the sum, but it still counts in $u$.
"""

# %% given
import numpy as np


# %% answer
def combined_loss(P, y, tau, lam):
    """Return L_sup + lam * L_unsup for probabilities P, (n, C), and labels y, (n,)."""
    # BEGIN SOLUTION
    given = y >= 0
    confidence = P[~given].max(axis=1)
    supervised = -np.log(P[given, y[given]]).mean()
    return supervised - lam * np.mean((confidence >= tau) * np.log(confidence))
    # END SOLUTION


# %% explanation
r"""
Yes. A point at confidence $\tau$ costs $-\log\tau$, and just below $\tau$ it costs nothing.
Training does not take that way out, because the gradient treats $m_j$ as a constant. It does mean
that the loss can rise as more points are admitted, so its curve is a poor guide to progress.

Dividing by $u$ gives each admitted point the same weight however many there are. Dividing by the
number admitted would hand the whole of $\lambda$ to the first point that crossed the threshold.
"""


# %% check
def loss(tau, lam, rows=(0, 1, 2, 3)):
    P = np.array([[0.7, 0.3], [0.4, 0.6], [0.1, 0.9], [0.55, 0.45]])
    return combined_loss(P[list(rows)], np.array([0, 0, -1, -1])[list(rows)], tau, lam)


alone = loss(0.8, 0.0)
assert np.ndim(alone) == 0, "The loss should be a single number."
assert np.isclose(np.exp(-2 * alone), 0.28), "At lam = 0 this is not the real labels' mean loss."
assert np.isclose(loss(0.95, 2.0), alone), "Points below tau change the loss."
extra = loss(0.8, 1.0) - alone
assert extra > 0, "An admitted point should add to the loss."
assert np.isclose(loss(0.8, 3.0) - alone, 3 * extra), "lam should scale L_unsup."
assert np.isclose(np.exp(-2 * extra), 0.9), "The admitted point's term is not its log-loss over u."
diluted = loss(0.8, 1.0, rows=(0, 1, 2, 3, 3, 3)) - alone
assert np.isclose(diluted, extra / 2), "Doubling u with rejected points should halve L_unsup."
assert np.isclose(loss(0.9, 1.0) - alone, extra), "A confidence equal to tau should be admitted."

# %% hidden
rng = np.random.default_rng(4881)
for C, tau, lam in [(2, 0.9, 0.5), (5, 0.6, 3.0), (3, 0.0, 1.0)]:
    P = rng.dirichlet(np.full(C, 0.5), 40)
    y = rng.permutation(np.r_[rng.integers(C, size=8), np.full(32, -1)])
    total = 0.0
    for row, label in zip(P, y, strict=True):
        if label >= 0:
            total -= np.log(row[label]) / 8
        elif row.max() >= tau:
            total -= lam * np.log(row.max()) / 32
    assert np.isclose(combined_loss(P, y, tau, lam), total)


# %% wrong
def combined_loss(P, y, tau, lam):
    given = y >= 0
    confidence = P[~given].max(axis=1)
    kept = confidence[confidence >= tau]  # averages over the admitted points only
    return -np.log(P[given, y[given]]).mean() - lam * np.log(kept).sum() / max(len(kept), 1)
