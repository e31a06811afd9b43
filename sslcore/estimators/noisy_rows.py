"""The weak and strong views of consistency training (section 48.8)."""

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances

from sslcore.inputs.coordinates import Coordinates
from sslcore.types import Matrix


class NoisyRows:
    """X at a scale that suits a network, and noisy copies of its rows.

    `spacing` is the unit of the noise on each feature: in a sample of 400 rows, the median
    distance to the tenth neighbour, over the square root of the number of features.
    """

    def __init__(self, X: Matrix, codes: np.ndarray, rescale: bool, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        if (X != 0).sum() < 0.1 * X.shape[0] * X.shape[1]:  # the values decide, not the container
            X = sparse.csr_array(X)
        elif not isinstance(X, np.ndarray):
            X = X.toarray()
        self.coordinates = Coordinates("column", rescale).fit(X, codes)
        X = self.coordinates.transform(X)
        n, p = X.shape
        # Adam moves all p weights of a unit at once, so long rows would make its steps too large.
        shrink = np.sqrt(p if sparse.issparse(X) else max(p / 64, 1)) if rescale else 1
        self.X, self.scale = X / shrink, self.coordinates.scale_ * shrink
        # Measured in a sample of fixed size, or the noise would vanish as the data grows.
        sample = self.X[self.rng.choice(n, min(n, 400), replace=False)]
        tenth = np.sort(pairwise_distances(sample))[:, -(-sample.shape[0] // 40) % n]
        self.spacing = np.median(tenth) / np.sqrt(p)

    def batches(self, rows: np.ndarray, k: int, size: int) -> np.ndarray:
        """Draw k batches of `size` rows, or of all the rows if they are fewer."""
        size = min(size, len(rows))
        return np.resize(self.rng.choice(rows, min(k * size, len(rows)), replace=False), (k, size))

    def perturb(self, rows: np.ndarray, noise: float) -> Matrix:
        """Return a view of these rows: weak for a small `noise`, strong for a large one."""
        X = self.X[rows.ravel()]
        if noise and sparse.issparse(X):
            X.data *= 1 + noise * self.rng.standard_normal(X.nnz)
        elif noise:
            X += noise * self.spacing * self.rng.standard_normal(X.shape)
        return X
