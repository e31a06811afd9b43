"""Reading X."""

from typing import Any

import numpy as np
from scipy import sparse


def n_rows(X: Any) -> int:
    """Count the rows of an array, sparse matrix, DataFrame or list."""
    return X.shape[0] if hasattr(X, "shape") else len(X)


def require_same_length(X: Any, y: Any) -> None:
    if n_rows(X) != n_rows(y):
        raise ValueError(
            f"X has {n_rows(X)} rows and y has {n_rows(y)}: inconsistent numbers of samples. "
            "Give y one entry per row of X, with None or NaN for the unlabeled rows."
        )


def require_finite(X: Any) -> None:
    """Refuse NaN and infinity in a dense or CSR matrix, saying where the first one is."""
    finite = np.isfinite(X.data if sparse.issparse(X) else X)
    if finite.all():
        return
    if sparse.issparse(X):
        row, column = (axis[finite.argmin()] for axis in X.tocoo().coords)
    else:
        row, column = np.unravel_index(finite.argmin(), X.shape)
    raise ValueError(
        f"X holds {np.count_nonzero(~finite)} NaN or infinite values, the first in row {row}, "
        f"column {column}. Drop those rows or fill them in (sklearn.impute.SimpleImputer); "
        "AutoClassifier fills empty cells itself."
    )
