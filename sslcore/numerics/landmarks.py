"""Features whose dot products are the Gaussian kernel, from a limited number of landmark rows."""

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.utils import gen_batches

from sslcore.numerics.moments import center_of, column_moments, shifted
from sslcore.types import Matrix, Seed

MAX_LANDMARKS = 5_000
MAX_KERNEL_ENTRIES = 100_000_000


class RBFFeatures:
    """Nyström's features of X. They are exact if every row is a landmark."""

    def __init__(self, X: Matrix, gamma: float | str, n_landmarks: int, seed: Seed) -> None:
        n, m = X.shape[0], min(n_landmarks, X.shape[0])
        if n * m > MAX_KERNEL_ENTRIES:
            raise ValueError(
                f"The RBF kernel between {n:,} rows and {m:,} landmarks is past the limit of "
                f"{MAX_KERNEL_ENTRIES:,} entries. Lower n_landmarks to {MAX_KERNEL_ENTRIES // n}, "
                "or use kernel='linear'."
            )
        self.center = center_of(X)
        gamma = 1 / (column_moments(X)[1].sum() or 1) if gamma == "scale" else gamma
        self.nystroem = Nystroem(gamma=gamma, n_components=m, random_state=seed)
        self.nystroem.set_output(transform="default").fit(shifted(X, self.center))

    def transform(self, X: Matrix) -> np.ndarray:
        """Return the (n, landmarks) features of these rows."""
        return self.nystroem.transform(shifted(X, self.center))

    def times(self, X: Matrix, W: np.ndarray) -> np.ndarray:
        """Return ``transform(X) @ W``, without holding all the features at once."""
        return np.vstack([self.transform(X[rows]) @ W for rows in gen_batches(X.shape[0], 10_000)])
