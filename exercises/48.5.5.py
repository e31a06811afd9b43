# %% about
title = "How far does a label carry?"
kind = "derive"
difficulty = "hard"
minutes = 20
points = 3
forbidden = ["LabelSpreading", "spreading_solution", "spreading_steps"]

# %% statement
r"""
Label spreading finds the scores $f$ that satisfy $f = \alpha S f + (1 - \alpha) y$. Here
$0 < \alpha < 1$, the vector $y$ is 1 at a label and 0 elsewhere, and
$S_{ij} = W_{ij} / \sqrt{d_i d_j}$ for edge weights $W_{ij}$ and degrees $d_i = \sum_j W_{ij}$.

Take a chain that is endless in both directions, with unit weights and a single label at node 0.
The score at node $i$ has the form $f_0 \, r^{\lvert i \rvert}$. Derive $r$, and return it from
`fade(alpha)`.

**For thought.** At $\alpha = 0.99$ a label is heard over random walks of about 100 steps. Guess how
many edges away its score has fallen to a third, then see what your formula says.
"""

# %% hint
r"""
Write out the equation at a node $i \ge 1$, and substitute the given form. You get a quadratic. Only
one of its roots gives scores that fade.
"""

# %% given
import numpy as np


# %% answer
def fade(alpha):
    """Return the factor r by which the score falls along each edge."""
    # BEGIN SOLUTION
    return (1 - np.sqrt(1 - alpha**2)) / alpha
    # END SOLUTION


# %% explanation
r"""
Every degree is 2, so away from the label $f_i = \tfrac{\alpha}{2}(f_{i-1} + f_{i+1})$. Substituting
gives $\alpha r^2 - 2r + \alpha = 0$. The two roots multiply to 1, and the one below 1 is

$$
r = \frac{1 - \sqrt{1 - \alpha^2}}{\alpha} .
$$

Near $\alpha = 1$ this is about $1 - \sqrt{2(1 - \alpha)}$. At $\alpha = 0.99$ the score is down
to a third after about 8 edges, not 100. A random walk keeps doubling back, so $s$ steps take it
only about $\sqrt{s}$ edges from home. To carry a label ten times as far, you must make
$1 - \alpha$ a hundred times smaller, and the iteration then takes a hundred times as long.
"""

# %% check
for alpha in (0.5, 0.9):
    r = fade(alpha)
    assert np.ndim(r) == 0, "The factor should be a single number."
    assert 0 < r < 1, f"At alpha={alpha} the factor is {r:.3g}, so the scores do not fade."
    S = (np.eye(5, k=1) + np.eye(5, k=-1)) / 2
    f = r ** np.arange(5)
    assert np.isclose(f[2], alpha * (S @ f)[2]), (
        f"At alpha={alpha}, scores that fade by {r:.3g} do not satisfy the equation at node 2."
    )

# %% hidden
chain = np.eye(201, k=1) + np.eye(201, k=-1)
S = chain / np.sqrt(np.outer(chain.sum(axis=1), chain.sum(axis=1)))
for alpha in (0.2, 0.75, 0.97, 0.995):
    f = np.linalg.solve(np.eye(201) - alpha * S, (1 - alpha) * np.eye(201)[100])
    assert np.isclose(fade(alpha), f[103] / f[102], atol=1e-6)


# %% wrong
def fade(alpha):
    return alpha  # as if a walk never turned back
