"""From what users have (tables, texts, matrices) to rows that distances can be measured on."""

from collections.abc import Callable
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, OneHotEncoder
from sklearn.utils import check_array

from sslcore.evaluation.columns import as_categories, as_days, as_numbers, as_text, tokens
from sslcore.inputs.rows import as_pandas, plain_column, unmasked, used_columns
from sslcore.inputs.scaling import Scaler
from sslcore.types import Features, Labels, Matrix

DENSE_COLUMNS = 300
"""A sparse matrix with no more columns than this is an ordinary table, and is made dense."""

_NOTHING_TO_LEARN = (
    "No column of X can be learned from: each is constant or identifies its row. Add features "
    "that vary. To keep a column that looks like a row number, make it a float, and rename it "
    "if it is called id or index."
)


def read_features(X: Features) -> pd.DataFrame | Matrix:
    """Return a DataFrame if X is a table or holds text, and otherwise a float or CSR array."""
    X = unmasked(as_pandas(X))
    if not isinstance(X, pd.DataFrame) and not sparse.issparse(X):
        cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
        has_text = cells.dtype.kind in "OSUT" and any(
            isinstance(c, str | bytes) for c in cells.flat
        )
        if cells.ndim and has_text:
            X = pd.DataFrame(X if isinstance(X, pd.Series) else cells)
    if isinstance(X, pd.DataFrame):
        if X.shape[1] and not all(dtype == np.float64 for dtype in X.dtypes):
            X = pd.concat([plain_column(c) for _, c in X.items()], axis=1).set_axis(
                X.columns, axis=1
            )
        infinite = X.isin([np.inf, -np.inf]).to_numpy(bool)
    else:
        X = check_array(X, "csr", dtype=[np.float64, np.float32], ensure_all_finite=False)
        X = sparse.csr_array(X, copy=True) if sparse.issparse(X) else X
        infinite = abs(X) == np.inf if sparse.issparse(X) else np.isinf(X)
    if infinite.sum():
        row, column = (int(axis[0]) for axis in infinite.nonzero())
        name = X.columns.tolist()[column] if isinstance(X, pd.DataFrame) else column
        raise ValueError(
            f"X holds infinite values, the first in row {row}, column {name!r}. Cap them, or "
            "replace them with NaN to have them filled in like empty cells."
        )
    return X


class WithinReach(TransformerMixin, BaseEstimator):
    """Draw a centred row that lies beyond the farthest training row in to that distance.

    Out there a kernel model would answer with its intercept alone. Sparse rows are left alone.
    """

    def fit(self, X: Matrix, y: Labels = None) -> Self:
        self.radius_ = np.inf if sparse.issparse(X) else np.linalg.norm(X, axis=1).max() or 1.0
        return self

    def transform(self, X: Matrix) -> Matrix:
        if sparse.issparse(X):
            return X
        return X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True) / self.radius_, 1)


def unit_spread(equalize: bool = False) -> Pipeline:
    """Return the last step of every preparation: the columns' variances then sum to 1."""
    return make_pipeline(Scaler("row", equalize), WithinReach())


def scalings(
    X: pd.DataFrame | Matrix, kinds: pd.Series | None, codes: np.ndarray | None = None
) -> dict[str, Pipeline]:
    """Return, by name, the unfitted preparations of X that the labels will choose between.

    The first is the one that `Scaler` itself would choose. Fit them on X and the class codes, so
    that a small class far away is not taken for wild values.
    """
    if sparse.issparse(X) and X.shape[1] > DENSE_COLUMNS:
        return _word_scalings(sparse.csr_array(X))
    if X.shape[1] == 0:
        raise ValueError(_NOTHING_TO_LEARN)
    if kinds is None or (kinds == "number").all():
        return _number_scalings(_dense(X), FunctionTransformer(_dense), codes)
    return _table_scalings(X, kinds.to_numpy(), codes)


def _word_scalings(X: sparse.csr_array) -> dict[str, Pipeline]:
    read = FunctionTransformer(_zero_filled, kw_args={"columns": used_columns(X)})
    steps = {"unit-length rows": Normalizer()}
    if np.all(X.data >= 0) and np.all(X.data == X.data.round()):
        steps = {"tf-idf": TfidfTransformer(sublinear_tf=True), **steps}
    return {name: make_pipeline(read, step, unit_spread()) for name, step in steps.items()}


def _zero_filled(X: Matrix, columns: np.ndarray | None) -> sparse.csr_array:
    X = sparse.csr_array(X if columns is None else X[:, columns], dtype=float, copy=True)
    X.data[np.isnan(X.data)] = 0
    X.sum_duplicates()
    X.eliminate_zeros()
    return X


def _dense(X: Features) -> np.ndarray:
    X = X.toarray() if sparse.issparse(X) else X
    return as_numbers(X) if isinstance(X, pd.DataFrame) else np.asarray(X, dtype=float)


def _fill() -> SimpleImputer:
    """Fill empty cells with the column's median, which one wild value cannot move."""
    return SimpleImputer(strategy="median", keep_empty_features=True)


def _number_scalings(
    numbers: np.ndarray, read: BaseEstimator, codes: np.ndarray | None
) -> dict[str, Pipeline]:
    filled = np.asarray(_fill().fit_transform(numbers))
    if not np.ptp(filled, axis=0).any():
        raise ValueError(_NOTHING_TO_LEARN)
    spreads = Scaler(None, equalize=True).fit(filled).scale_
    first = Scaler(None).fit(filled, codes).equalized_
    options = [first, not first] if spreads.max() > 2 * spreads.min() else [False]
    names = {True: "standardized", False: "original units"}
    return {names[on]: make_pipeline(read, _fill(), unit_spread(on)) for on in options}


def _by_position(table: Features) -> pd.DataFrame:
    table = pd.DataFrame(table)
    return table.set_axis(range(table.shape[1]), axis=1)


def _table_scalings(
    table: pd.DataFrame, kinds: np.ndarray, codes: np.ndarray | None
) -> dict[str, Pipeline]:
    at = {k: np.flatnonzero(kinds == k).tolist() for k in ("number", "date", "category", "text")}
    if not any(at.values()):
        raise ValueError(_NOTHING_TO_LEARN)
    wide = at["text"] or table.iloc[:, at["category"]].nunique().sum() > DENSE_COLUMNS

    def columns(*parts: tuple[str, Pipeline, int | list[int]]) -> Pipeline:
        encode = ColumnTransformer(list(parts), sparse_threshold=1.0 if wide else 0.0)
        return make_pipeline(FunctionTransformer(_by_position), encode)

    def read(function: Callable, *then: BaseEstimator) -> Pipeline:
        return make_pipeline(FunctionTransformer(function), *then)

    if not (at["date"] or at["category"] or at["text"]):
        numbers = columns(("number", read(as_numbers), at["number"]))
        return _number_scalings(as_numbers(table.iloc[:, at["number"]]), numbers, codes)
    words = TfidfVectorizer(analyzer=tokens, sublinear_tf=True)
    encode = columns(
        ("number", read(as_numbers, _fill(), Scaler(equalize=True)), at["number"]),
        ("date", read(as_days, _fill(), Scaler(equalize=True)), at["date"]),
        ("category", read(as_categories, OneHotEncoder(handle_unknown="ignore")), at["category"]),
        *((f"text {i}", read(as_text, words), i) for i in at["text"]),
    )
    name = "standardized" if at["number"] or not at["text"] else "tf-idf"
    return {name: make_pipeline(encode, unit_spread())}
