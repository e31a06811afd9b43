"""Reading the two views of co-training: which columns they name, and those columns of X."""

from collections.abc import Sequence

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from sslcore.types import Features


def read_views(views: Sequence | None, n_columns: int | None, names: np.ndarray | None) -> list:
    """Return each view as an array of column positions, or as one position if it was given as one.

    >>> read_views((["c", "a"], -2), 3, np.array(["a", "b", "c"]))
    [array([2, 0]), array(1)]
    """
    if n_columns is None:
        raise ValueError(
            "X has no columns to split into views. Pass a table, such as a DataFrame with "
            "one column of text per view, and name the columns in views."
        )
    if views is None:
        if n_columns == 1:
            raise ValueError("X has 1 feature(s), and two views need two. Use SelfTraining.")
        return np.array_split(np.arange(n_columns), 2)
    if not isinstance(views, list | tuple | np.ndarray) or len(views) != 2:
        raise ValueError(f"views={views!r} is not a pair. Give two lists of columns.")
    columns, pair = pd.Series(range(n_columns), names), []
    for view in views:
        key = list(view) if isinstance(view, tuple | range | pd.Index) else view
        parts = [key.start, key.stop] if isinstance(key, slice) else np.ravel(key).tolist()
        by_name = any(isinstance(part, str) for part in parts)
        try:
            pair.append(np.asarray(columns.loc[key] if by_name else columns.to_numpy()[key]))
        except (ValueError, IndexError, KeyError, TypeError) as error:
            raise ValueError(
                f"views={views!r} asks for a column that X does not have. Give positions from 0 "
                f"to {n_columns - 1}, or the column names of a DataFrame."
            ) from error
    if min(view.size for view in pair) == 0:
        raise ValueError(f"views={views!r} has an empty view. Give each at least one column.")
    return pair


def take_columns(X: Features, view: np.ndarray) -> Features:
    """Return the columns at these positions. A single position gives a 1-d column."""
    X = pd.DataFrame(X) if isinstance(X, list | tuple) else X
    if isinstance(X, pd.DataFrame):
        return X.iloc[:, view.tolist()]
    return nw.to_native(nw.from_native(X, pass_through=True)[:, view.tolist()], pass_through=True)
