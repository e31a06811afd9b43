"""Points and classes as readers have them, made ready to draw."""

from numbers import Real

import numpy as np
import pandas as pd
from scipy import sparse

from sslcore.types import Features, Labels


def coordinates(X: Features) -> np.ndarray:
    """The first two columns of X, as an (n, 2) array with NaN where a value is missing."""
    X = sparse.csr_array(X)[:, :2].toarray() if sparse.issparse(X) else np.asarray(X)
    if X.size == 0:
        return np.empty((0, 2))
    if X.ndim != 2 or X.shape[1] < 2:
        raise ValueError(
            f"A picture needs a row for each point and two columns, but X has shape {X.shape}. "
            "For one point, pass X[[i]]. For one feature, pass np.c_[X, np.zeros(len(X))]."
        )
    try:
        return np.where(pd.isna(X[:, :2]), np.nan, X[:, :2]).astype(float)
    except (TypeError, ValueError):
        raise ValueError(
            "A picture shows the first two columns of X, which must hold numbers. "
            "Pass two numeric columns."
        ) from None


def class_codes(n: int, **labelings: Labels) -> tuple[list[np.ndarray], dict[int, str]]:
    """Number the classes of several labelings of n points alike, and name each number.

    Classes 0, 1, 2, ... keep their numbers, and so their colours. Others are numbered in sorted
    order. No class is -1 in the result, as is every point of a labeling that is None.

    >>> class_codes(3, y=["dog", None, "cat"])
    ([array([ 1, -1,  0])], {0: 'cat', 1: 'dog'})
    """
    columns = {name: np.asarray(y, object) for name, y in labelings.items() if y is not None}
    for name, column in columns.items():
        if column.shape not in ((n,), (n, 1)):
            raise ValueError(
                f"{name} needs one class for each of the {n} points, but has shape {column.shape}."
            )
    values = np.concatenate([np.empty(0, object), *(c.ravel() for c in columns.values())])
    codes, classes = pd.factorize(values)  # None, NaN and pd.NA become -1
    blank = {c for c in classes if isinstance(c, str) and not c.strip()}
    unlabeled = blank if blank or (codes < 0).any() else {-1, "-1"}
    real = [c for c in classes if c not in unlabeled]
    if all(isinstance(c, Real | np.bool_) and float(c) >= 0 and c % 1 == 0 for c in real):
        number = {c: int(c) for c in real}
        names = {code: f"class {code}" for code in sorted(number.values())}
    else:
        real.sort(key=lambda c: (0, c) if isinstance(c, Real) else (1, str(c)))
        number = {c: code for code, c in enumerate(real)}
        names = {i: f"class {c:g}" if isinstance(c, Real) else str(c) for c, i in number.items()}
    numbered = np.array([*(number.get(c, -1) for c in classes), -1])[codes]
    rows = dict(zip(columns, numbered.reshape(len(columns), n), strict=True))
    return [rows.get(name, np.full(n, -1)) for name in labelings], names
