# %% about
title = "Where does a chain change class?"
kind = "predict"
difficulty = "easy"
minutes = 10
points = 2
forbidden = [
    "LabelPropagation",
    "harmonic_solution",
    "absorption_probabilities",
    "propagation_steps",
]

# %% statement
r"""
Nodes $0, 1, \dots, m$ form a chain, and the edge from node $i$ to node $i + 1$ has the weight
$w_i > 0$. The two ends are labeled, with the scores $f_0 = 0$ and $f_m = 1$. Label propagation
makes every other score the weighted average of its two neighbours:

$$
f_i = \frac{w_{i-1} f_{i-1} + w_i f_{i+1}}{w_{i-1} + w_i} .
$$

Write `chain_scores(w)`, which predicts all $m + 1$ scores by a formula. You need no linear solver
and no iteration.

**For thought.** Before you start, sketch $f$ for equal weights, and then for a chain with one very
light edge.
"""

# %% hint
r"""
Rearrange the equation so that it compares the rise $f_{i+1} - f_i$ with the rise before it. Which
quantity is the same on every edge?
"""

# %% given
import numpy as np


# %% answer
def chain_scores(w):
    """Return the harmonic scores, shape (m + 1,), of a chain with the m edge weights w."""
    # BEGIN SOLUTION
    climbed = np.r_[0, np.cumsum(1 / w)]
    return climbed / climbed[-1]
    # END SOLUTION


# %% explanation
r"""
The equation says that $w_i (f_{i+1} - f_i)$ is the same on every edge, like the current through
resistors in series. So each rise is proportional to $1 / w_i$, and the rises add up to 1.

Equal weights give a straight line, and the class changes half way. One very light edge takes almost
the whole rise, so the class changes there, however far from the middle it lies. Light edges join
distant points. That is how propagation finds a gap in the data.
"""

# %% check
w = np.array([1.0, 2.0, 0.1, 1.0, 4.0])
f = np.asarray(chain_scores(w.copy()))
assert f.shape == (6,), f"Five edges join six nodes, but the result has the shape {f.shape}."
assert np.allclose(f[[0, -1]], [0, 1]), f"The ends are {f[0]:.3g} and {f[-1]:.3g}, not 0 and 1."
for i in range(1, 5):
    average = np.average(f[[i - 1, i + 1]], weights=w[i - 1 : i + 1])
    assert np.isclose(f[i], average), f"Node {i} is not the weighted average of its neighbours."

# %% hidden
rng = np.random.default_rng(4851)
for m in (2, 7, 30):
    w = rng.lognormal(size=m)
    W = np.diag(w, 1) + np.diag(w, -1)
    inner = np.linalg.solve((np.diag(W.sum(axis=1)) - W)[1:-1, 1:-1], W[1:-1, -1])
    assert np.allclose(chain_scores(w), np.r_[0, inner, 1], atol=1e-6)


# %% wrong
def chain_scores(w):
    return np.r_[0, np.cumsum(w)] / w.sum()  # takes a weight for a length
