# %% about
title = "Springs on the labels only"
kind = "derive"
difficulty = "medium"
minutes = 20
points = 3

# %% statement
r"""
Label spreading ties every node to a spring, and so pulls the unlabeled ones towards zero. Design a
method that has springs on the labeled set $L$ alone. It minimises

$$
\begin{aligned}
R(F) = {}& \tfrac12 \sum_{i,j} W_{ij} \lVert F_i - F_j \rVert^2 \\
 & + \mu \sum_{i \in L} \lVert F_i - Y_i \rVert^2 .
\end{aligned}
$$

Here $W$ is the symmetric weight matrix of a connected graph, $\mu > 0$, and $F_i$ is the row of
class scores of node $i$. Row $Y_i$ has a 1 in the column of its class if $i$ is labeled, and is
zero otherwise.

Derive the minimiser, and return it from `soft_clamp(W, Y, mu)`.

**For thought.** What do its rows sum to? What does it become as $\mu \to \infty$?
"""

# %% hint
r"""
The first sum is $\operatorname{tr}(F^\top \mathcal{L} F)$, where $\mathcal{L} = D - W$ and the
diagonal matrix $D$ holds the row sums of $W$. Write the second with a diagonal matrix that marks
the labeled nodes.
"""

# %% given
import numpy as np


# %% answer
def soft_clamp(W, Y, mu):
    """Return the minimiser F, shape (n, C), for dense arrays W, (n, n), and Y, (n, C)."""
    # BEGIN SOLUTION
    laplacian = np.diag(W.sum(axis=1)) - W
    J = np.diag(Y.sum(axis=1))
    return np.linalg.solve(laplacian + mu * J, mu * Y)
    # END SOLUTION


# %% explanation
r"""
Let $J$ be diagonal, with 1 at the labeled nodes and 0 elsewhere. The gradient of $R$ is
$2\mathcal{L}F + 2\mu J(F - Y)$. Since $JY = Y$, it vanishes where

$$
(\mathcal{L} + \mu J) F = \mu Y .
$$

The matrix is positive definite: only a constant has no energy, and a constant other than zero
stretches the springs.

Add up the columns of this equation. A vector of ones solves the result, so every row of $F$ sums
to 1, unlike those of label spreading. The unlabeled rows say $(\mathcal{L}F)_i = 0$, so those
nodes are still averages of their neighbours. As $\mu \to \infty$ the labeled rows are forced to
$Y_i$, and we get exactly label propagation. With a finite $\mu$, a wrong label can be outvoted.
"""

# %% check
W = np.array([[0, 2, 1, 0], [2, 0, 1, 3], [1, 1, 0, 0], [0, 3, 0, 0]], float)
Y = np.array([[1, 0], [0, 0], [0, 0], [0, 1]], float)
F = np.asarray(soft_clamp(W.copy(), Y.copy(), 0.7), float)
assert F.shape == Y.shape, f"F has the shape {F.shape}, but Y has {Y.shape}."


def objective(F):
    smoothness = np.sum(W[..., None] * (F[:, None] - F) ** 2) / 2
    return smoothness + 0.7 * np.sum((F - Y)[[0, 3]] ** 2)


for i, c in np.ndindex(F.shape):
    nudge = np.zeros_like(F)
    nudge[i, c] = 1e-4
    assert objective(F) <= min(objective(F + nudge), objective(F - nudge)), (
        f"F is not the minimum: a small change to F[{i}, {c}] lowers R."
    )

# %% hidden
rng = np.random.default_rng(4853)
for n, C, mu in [(8, 2, 0.05), (15, 3, 2.0), (30, 4, 50.0)]:
    W = (np.eye(n, k=1) + np.triu(rng.random((n, n)) < 0.2, 2)) * rng.lognormal(size=(n, n))
    rows = rng.choice(n, C + 2, replace=False)
    Y = np.zeros((n, C))
    Y[rows, np.arange(C + 2) % C] = 1
    i, j = np.nonzero(W)
    I = np.eye(n)
    design = np.vstack([np.sqrt(W[i, j])[:, None] * (I[i] - I[j]), np.sqrt(mu) * I[rows]])
    target = np.vstack([np.zeros((len(i), C)), np.sqrt(mu) * Y[rows]])
    best = np.linalg.lstsq(design, target, rcond=None)[0]
    assert np.allclose(soft_clamp(W + W.T, Y, mu), best, atol=1e-5)


# %% wrong
def soft_clamp(W, Y, mu):
    laplacian = np.diag(W.sum(axis=1)) - W
    return np.linalg.solve(laplacian + mu * np.eye(len(W)), mu * Y)  # a spring on every node
