"""From what users have (tables, texts, matrices) to rows that distances can be measured on."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, OneHotEncoder, StandardScaler
from sklearn.utils import check_array

from sslcore.evaluation.columns import as_categories, as_days, as_numbers, as_text
from sslcore.numerics.moments import column_moments

DENSE_COLUMNS = 300
"""A sparse matrix with no more columns than this is an ordinary table, and is made dense."""

_NOTHING_TO_LEARN = (
    "No column of X can be learned from: each is constant or identifies its row. Add features "
    "that vary. To keep a column that looks like a row number, make it a float."
)


def read_features(X: Any) -> Any:
    """Return a DataFrame if X is one or holds text, and otherwise a float array or CSR array."""
    if not isinstance(X, pd.DataFrame) and not sparse.issparse(X):
        cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
        if cells.dtype.kind in "OU" and cells.ndim and any(isinstance(c, str) for c in cells.flat):
            X = pd.DataFrame(cells).infer_objects()
    if isinstance(X, pd.DataFrame):
        infinite = X.isin([np.inf, -np.inf]).to_numpy(bool)
    else:
        X = check_array(X, "csr", dtype=[np.float64, np.float32], ensure_all_finite=False)
        X = sparse.csr_array(X, copy=True) if sparse.issparse(X) else X
        infinite = abs(X) == np.inf if sparse.issparse(X) else np.isinf(X)
    if infinite.sum():
        row, column = (axis[0] for axis in infinite.nonzero())
        raise ValueError(
            f"X holds infinite values, the first in row {row}, column {column}. Cap them, or "
            "replace them with NaN to have them filled in like empty cells."
        )
    return X


def _by_position(table: Any) -> pd.DataFrame:
    table = pd.DataFrame(table)
    return table.set_axis(range(table.shape[1]), axis=1)


def _dense(X: Any) -> np.ndarray:
    X = X.toarray() if sparse.issparse(X) else X
    return as_numbers(X) if isinstance(X, pd.DataFrame) else np.asarray(X, dtype=float)


class UnitSpread(TransformerMixin, BaseEstimator):
    """Rescale all columns by one number, so that their variances sum to 1.

    Dense rows are also centred, and one beyond the farthest training row is drawn in to that
    distance: out there a kernel model would answer with its intercept alone.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        if sparse.issparse(X):
            self.center_, variances = column_moments(sparse.csr_array(X))
            self.radius_ = np.inf
        else:
            self.center_, variances = X.mean(axis=0), X.var(axis=0)
            self.radius_ = float(np.linalg.norm(X - self.center_, axis=1).max()) or 1.0
        self.spread_ = float(np.sqrt(variances.sum())) or 1.0
        return self

    def transform(self, X: Any) -> Any:
        if sparse.issparse(X):
            return X / self.spread_
        X = X - self.center_
        beyond = np.maximum(np.linalg.norm(X, axis=1, keepdims=True) / self.radius_, 1)
        return X / (beyond * self.spread_)


def scalings(X: Any, kinds: pd.Series | None) -> dict[str, Pipeline]:
    """Return, by name, the unfitted preparations of X that the labels will choose between."""
    steps: dict[str, list[Any]]
    if sparse.issparse(X) and X.shape[1] > DENSE_COLUMNS:
        fill = [FunctionTransformer(_zero_filled)]
        steps = {"unit-length rows": [*fill, Normalizer()]}
        if np.all(X.data >= 0) and np.all(X.data == X.data.round()):
            steps = {"tf-idf": [*fill, TfidfTransformer(sublinear_tf=True)], **steps}
    elif kinds is None or (kinds == "number").all():
        steps = _number_scalings(_dense(X), FunctionTransformer(_dense))
    else:
        steps = _table_scalings(X, kinds.to_numpy())
    return {name: make_pipeline(*chain, UnitSpread()) for name, chain in steps.items()}


def _zero_filled(X: Any) -> sparse.csr_array:
    X = sparse.csr_array(X, dtype=float, copy=True)
    X.data[np.isnan(X.data)] = 0
    X.sum_duplicates()
    X.eliminate_zeros()
    return X


def _fill() -> SimpleImputer:
    return SimpleImputer(keep_empty_features=True)  # with the column's mean


def _number_scalings(numbers: np.ndarray, read: Any) -> dict[str, list[Any]]:
    steps = {"original units": [read, _fill()]}
    filled = _fill().fit_transform(numbers)
    spreads = filled.std(axis=0)[np.ptp(filled, axis=0) > 0]
    if len(spreads) == 0:
        raise ValueError(_NOTHING_TO_LEARN)
    if spreads.max() > 2 * spreads.min():
        return {"standardized": [read, _fill(), StandardScaler()], **steps}
    return steps


def _table_scalings(table: pd.DataFrame, kinds: np.ndarray) -> dict[str, list[Any]]:
    at = {k: np.flatnonzero(kinds == k).tolist() for k in ("number", "date", "category", "text")}
    if not any(at.values()):
        raise ValueError(_NOTHING_TO_LEARN)

    def columns(*parts: tuple[str, Any, Any]) -> Pipeline:
        encode = ColumnTransformer(list(parts), sparse_threshold=1.0 if at["text"] else 0.0)
        return make_pipeline(FunctionTransformer(_by_position), encode)

    def read(function: Any, *then: Any) -> Pipeline:
        return make_pipeline(FunctionTransformer(function), *then)

    if not (at["date"] or at["category"] or at["text"]):
        numbers = columns(("number", read(as_numbers), at["number"]))
        return _number_scalings(as_numbers(table.iloc[:, at["number"]]), numbers)
    one_hot = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=30)
    words = TfidfVectorizer(sublinear_tf=True, max_features=50_000)
    encode = columns(
        ("number", read(as_numbers, _fill(), StandardScaler()), at["number"]),
        ("date", read(as_days, _fill(), StandardScaler()), at["date"]),
        ("category", read(as_categories, one_hot), at["category"]),
        *((f"text {i}", read(as_text, words), i) for i in at["text"]),
    )
    return {"standardized" if at["number"] or not at["text"] else "tf-idf": [encode]}
