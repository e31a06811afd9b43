"""Reading X: any kind of table, as pandas or as a matrix of numbers, and picking rows from it."""

from collections.abc import Sequence

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from sslcore.types import Features, Labels, Matrix

_PANDAS = pd.DataFrame | pd.Series


def as_pandas(X: Features) -> Features:
    """Turn a polars, Arrow or record table into pandas, names kept. Leave anything else."""
    if isinstance(X, np.ndarray) and X.dtype.names:
        return pd.DataFrame(X)
    if isinstance(X, _PANDAS | np.ndarray | list | tuple) or sparse.issparse(X):
        return X
    found = nw.from_native(X, allow_series=True, pass_through=True)
    if isinstance(found, nw.LazyFrame):
        raise ValueError("This table is lazy: it holds no rows yet. Call its collect() first.")
    if isinstance(found, nw.DataFrame):
        return pd.DataFrame(
            {name: _pandas_column(found.get_column(name)) for name in found.columns}
        )
    return _pandas_column(found) if isinstance(found, nw.Series) else X


def _pandas_column(column: nw.Series) -> pd.Series:
    """Convert one column. The libraries' own `to_pandas` would need pyarrow to be installed."""
    kind = column.dtype
    if kind == nw.Categorical or kind == nw.Enum:
        return pd.Series(column.to_list(), name=column.name, dtype="category")
    whole = kind.is_integer() and kind not in (nw.Int128, nw.UInt128)
    if whole or kind.is_float() or kind in (nw.Datetime, nw.Duration):
        return pd.Series(column.to_numpy(), name=column.name)
    return pd.Series(column.to_list(), name=column.name)


def plain_column(column: pd.Series) -> pd.Series:
    """Return a column in one of pandas' everyday types, whatever it was stored as.

    >>> from decimal import Decimal
    >>> plain_column(pd.Series([Decimal("1.5"), None])).tolist()
    [1.5, nan]
    """
    if isinstance(column.dtype, pd.ArrowDtype):
        import pyarrow  # installed, or the column could not exist

        column = pyarrow.array(column).to_pandas().set_axis(column.index).rename(column.name)
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype == object:
        column = column.map(plain_cell).infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.IntervalDtype):
        return pd.Series(column.array.mid, column.index, name=column.name)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        usual = column.dtype.kind != "f" or column.dtype.itemsize in (4, 8)
        return column.astype(column.dtype.newbyteorder("=") if usual else float)
    return column


def plain_cell(cell: object) -> object:
    """Return bytes as text, `pd.NA` as None, and any kind of fraction as a float."""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if cell is pd.NA:
        return None
    is_ratio = hasattr(cell, "as_integer_ratio") and not isinstance(cell, int)  # Decimal, Fraction
    return float(cell) if is_ratio else cell  # type: ignore[arg-type]


def unmasked(X: Features) -> Features:
    """Write NaN in the masked cells of a masked array, which most code would read as values."""
    return X.astype(float).filled(np.nan) if np.ma.is_masked(X) else X


def read_numbers(X: Features, model: BaseEstimator) -> Matrix:
    """Return X as a finite float array (float32 is kept) or CSR array. It may share X's memory."""
    X = unmasked(X)
    names = X.columns if isinstance(X, pd.DataFrame) else None
    X = check_array(
        require_numbers(X),
        "csr",
        dtype=[float, np.float32],
        ensure_all_finite=False,
        estimator=model,
    )
    _require_finite(X, names)
    if sparse.issparse(X):
        # scipy sorts a matrix's entries in place when it needs to, so such input is copied.
        X = sparse.csr_array(X, copy=not X.has_canonical_format)
        X.sum_duplicates()
    return X


def require_numbers(X: Features) -> Features:
    """Return X with every column of a table as numbers, or name the first that cannot be."""
    if isinstance(X, pd.DataFrame):
        if all(isinstance(d, np.dtype | pd.SparseDtype) and d.kind in "biuf" for d in X.dtypes):
            return X
        return pd.concat([_number_column(column) for _, column in X.items()], axis=1)
    if not sparse.issparse(X):
        cells = np.asarray(X)
        if cells.ndim in (1, 2) and cells.dtype.kind in "OSUTMm":
            table = pd.DataFrame(cells)
            if cells.dtype != object or any(isinstance(c, str) or c is pd.NA for c in cells.flat):
                return require_numbers(table).to_numpy().reshape(cells.shape)
    return X


def _number_column(column: pd.Series) -> pd.Series:
    column = plain_column(column)
    if column.dtype.kind in "biuf":
        return column.astype(np.float32 if column.dtype == np.float32 else float)
    if column.dtype.kind in "Mm":
        holds, remedy = "dates or durations", "Turn them into a number of days"
    else:
        cells = column.astype(object).map(plain_cell)
        wrong = cells[cells.notna() & cells.map(lambda cell: as_number(cell) is None)]
        if wrong.empty:
            return cells.astype(float)
        holds = f"values such as {wrong.iloc[0]!r:.40}"
        remedy = "Encode categories with pandas.get_dummies and free text with TfidfVectorizer"
    raise ValueError(
        f"Column {column.name!r} of X holds {holds}, and this method needs numbers. {remedy}, "
        "or use AutoClassifier, which reads such columns itself."
    )


def as_number(value: object) -> float | None:
    """Return the real number that a value is or spells, or None."""
    try:
        return None if isinstance(value, complex) else float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None


def _require_finite(X: Matrix, names: Sequence | None) -> None:
    """Refuse NaN and infinity in a dense or CSR matrix, saying where the first one is."""
    finite = np.isfinite(X.data if sparse.issparse(X) else X)
    if finite.all():
        return
    if sparse.issparse(X):
        row, column = (axis[finite.argmin()] for axis in sparse.coo_array(X).coords)
    else:
        row, column = np.unravel_index(finite.argmin(), X.shape)
    name = int(column) if names is None else list(names)[column]
    raise ValueError(
        f"X holds {np.count_nonzero(~finite)} NaN or infinite values, the first in row {row}, "
        f"column {name!r}. Drop those rows or fill them in (sklearn.impute.SimpleImputer); "
        "AutoClassifier fills empty cells itself."
    )


def match_columns(model: BaseEstimator, X: Features, *, reset: bool) -> None:
    """Record the number and names of X's columns in `model`, or require those it recorded."""
    names = list(X.columns) if isinstance(X, pd.DataFrame) else None
    if names and not all(type(name) is str for name in names):
        X = X.set_axis(range(len(names)), axis=1)  # scikit-learn refuses names of mixed types
    validate_data(model, X, reset=reset, skip_check_array=True)
    if reset:
        model._column_names = names
    elif (
        names and (fitted := model._column_names) and names != fitted and set(names) == set(fitted)
    ):
        # scikit-learn has already compared the names if they are all text.
        raise ValueError(
            f"X has the columns that fit saw, in another order. Put them in the order {fitted}."
        )


def n_rows(X: Features) -> int:
    """Count the rows of an array, sparse matrix, table or list."""
    return X.shape[0] if hasattr(X, "shape") else len(X if hasattr(X, "__len__") else np.asarray(X))


def take_rows(X: Features, rows: np.ndarray | slice) -> Features:
    """Return the rows at these positions, in the same kind of container.

    >>> take_rows(["ash", "elm", "oak"], np.array([2, 0]))
    ['oak', 'ash']
    """
    if isinstance(X, list | tuple):
        return [X[row] for row in np.arange(len(X))[rows]]
    if isinstance(X, _PANDAS):
        return X.iloc[rows]
    if sparse.issparse(X):
        return X.tocsr()[rows]
    found = nw.from_native(X, allow_series=True, pass_through=True)
    return nw.to_native(found[rows], pass_through=True)


def require_same_rows(X: Features, y: Labels, name: str = "y") -> None:
    """Require one entry of y for each row of X, and no sign that they are in another order."""
    if n_rows(X) != n_rows(y):
        hint = ", with None or NaN for the unlabeled rows" if name == "y" else ""
        raise ValueError(
            f"X has {n_rows(X)} rows and {name} has {n_rows(y)}: inconsistent numbers of samples. "
            f"Give {name} one entry per row of X{hint}."
        )
    indexed = isinstance(X, _PANDAS) and isinstance(y, _PANDAS)
    if indexed and not X.index.equals(y.index) and set(X.index) == set(y.index):
        raise ValueError(
            f"The index of {name} is the index of X in another order, so it is not clear which "
            f"entry belongs to which row. Pass {name}.loc[X.index] to pair them by index, or "
            f"{name}.to_numpy() to pair them by position."
        )


def used_columns(X: Matrix) -> np.ndarray | None:
    """Return the columns of a sparse X that hold a value, or None if at least half of them do.

    Hashed text has a million columns and uses a few thousand. A model needs no weight for the rest.

    >>> used_columns(sparse.csr_array([[0, 0, 3, 0, 0], [1, 0, 0, 0, 0]])).tolist()
    [0, 2]
    """
    if not sparse.issparse(X):
        return None
    X = sparse.csr_array(X)
    used = np.unique(X.indices[X.data != 0])
    return used if 0 < len(used) < X.shape[1] / 2 else None
