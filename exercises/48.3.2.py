# %% about
title = "Self-training with no clusters"
kind = "predict"
difficulty = "medium"
minutes = 15
points = 2
forbidden = ["SelfTraining"]

# %% statement
r"""
A huge number of unlabeled points is spread evenly from $0$ to $1$, so many that the few real
labels no longer count once pseudo-labels arrive. The learner puts its boundary halfway between the
two class means. From the real labels alone, it finds the true boundary $b_0$ exactly.

Now self-train with no threshold. Each round labels every point by the side of the current boundary
that it lies on, and refits. Predict the boundary after $t$ rounds, and write it as a formula in
`boundary(b0, t)`.

**For thought.** Where does the boundary end up, and what did the labels have to do with that?
"""

# %% hint
r"""
If the boundary is at $b$, what is the mean of the points on each side? Then follow the distance
between $b$ and the one position that a round leaves unchanged.
"""


# %% answer
def boundary(b0, t):
    """Return the boundary after t rounds, starting from b0 between 0 and 1."""
    # BEGIN SOLUTION
    return 0.5 + (b0 - 0.5) / 2**t
    # END SOLUTION


# %% explanation
r"""
The class means are $b/2$ and $(1 + b)/2$, so the next boundary is $b/2 + 1/4$. Each round halves
the distance to $1/2$, wherever the truth lies.

A perfect classifier has turned into one with error $|b_0 - 1/2|$, although every pseudo-label of
the first round was correct. With no gap to hold it, the boundary follows the learner's own taste,
here for two equal halves. The labels only decide which half gets which name.
"""

# %% check
import numpy as np

assert np.isclose(boundary(0.2, 0), 0.2), "After no rounds, the boundary should not have moved."
x = np.linspace(0, 1, 20_001)
b = 0.2
for t in (1, 2, 3):
    b = (x[x < b].mean() + x[x >= b].mean()) / 2
    got = boundary(0.2, t)
    assert abs(got - b) < 1e-3, f"From 0.2, a simulation is not at {got:.3f} after round {t}."

# %% hidden
import numpy as np

x = np.linspace(0, 1, 50_001)
for b0 in (0.07, 0.5, 0.64, 0.93):
    b = b0
    for t in range(1, 8):
        b = (x[x < b].mean() + x[x >= b].mean()) / 2
        assert abs(boundary(b0, t) - b) < 5e-4


# %% wrong
def boundary(b0, t):
    return b0  # correct pseudo-labels should change nothing, surely
