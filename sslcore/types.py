"""The few kinds of value that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

Matrix: TypeAlias = np.ndarray | sparse.csr_array
"""Numbers that have been checked: a 2-d array, dense or sparse."""

Features: TypeAlias = Any
"""X as a user gives it: an array, a sparse matrix, a data frame, or a list of rows or texts."""

Labels: TypeAlias = Any
"""y as a user gives it: one class for each row, with -1 or a missing value where there is none."""

Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
"""What makes a random choice repeat."""

Learner: TypeAlias = BaseEstimator
"""A supervised classifier that follows scikit-learn."""
