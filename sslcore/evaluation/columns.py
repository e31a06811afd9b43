"""What each column of a table holds, and its cells as numbers, days or text.

A cell that could be read in two ways, such as 1,200 or 01/02/2024, is refused and never guessed.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from sslcore.inputs.labels import PLACEHOLDERS

FEW = 10  # up to this many values, such as "2 kg" and "5 kg", serve as categories

_WORD = re.compile(r"[^\W\d]{2}\S*")
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|uuid)$|^unnamed: 0$)|[a-z](Id|ID)$")
_AMOUNT = r"[<>≤≥~(+\-−$€£¥ ]*\d[\d.,' \xa0]*(?:[%)+$€£¥]|[A-Za-z°]{1,3})?"
_DATE = r"\d{1,4}[-/. ](?:\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{1,4}(?:[ T][\d:.+\-ZAPMapm ]+)?"


def column_kinds(table: pd.DataFrame) -> pd.Series:
    """Say how each column is read.

    >>> table = pd.DataFrame({"id": [7, 8, 9], "kg": [1.5, None, 2], "site": ["a", "b", "a"]})
    >>> column_kinds(table).tolist()
    ['left out: identifier', 'number', 'category']
    """
    return pd.Series([_kind(column) for _, column in table.items()], table.columns, name="read as")


def _kind(column: pd.Series) -> str:
    values = column.dropna()
    if values.dtype.kind not in "biufMm":
        values = as_text(values)
        values = values[values != ""]
    distinct = values.nunique()
    if distinct == 0 or (distinct == 1 and len(values) == len(column)):
        return "left out: constant"
    if distinct == len(values) and _ID_NAME.search(str(column.name)):
        return "left out: identifier"
    if values.dtype.kind in "Mm":
        return "date"
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    if declared and distinct <= len(values) / 2:
        return "category"
    kind = "number" if values.dtype.kind in "biuf" else _written_kind(values, declared)
    if kind == "number" and distinct == len(column) >= 30:
        numbers = pd.to_numeric(values, errors="coerce")
        if numbers.dtype.kind in "iu" and int(numbers.max()) - int(numbers.min()) == distinct - 1:
            return "left out: identifier"  # it counts the rows
    return kind


def _written_kind(text: pd.Series, declared: bool) -> str:
    """Judge a column of non-empty strings by nine in ten of those that are not placeholders."""
    filled, distinct = text[~text.str.lower().isin(PLACEHOLDERS)], text.nunique()
    many = distinct > FEW and not declared
    plain = _parse_numbers(filled).notna()
    if len(filled) and (plain | (many & filled.str.fullmatch(_AMOUNT))).mean() >= 0.9:
        _require_read(text, _parse_numbers(text), "number")
        return "number"
    if len(filled) and filled.str.fullmatch(_DATE).mean() >= 0.9:
        dates = _parse_dates(filled)
        if many or dates.notna().all():
            _require_read(filled, dates, "date")
            return "date"
    words = np.mean([len(_WORD.findall(cell)) for cell in text.head(1000)])
    if distinct > min(30, len(text) / 2) and words >= 1.5:
        return "text"
    if distinct > max(30, 0.9 * len(text)):
        return "left out: identifier"
    names = text.drop_duplicates()
    clashes = names[names.str.lower().duplicated(keep=False)]
    if len(clashes) and not declared:
        raise ValueError(
            f"Column {text.name!r} spells what looks like one category in several ways: "
            f"{str(sorted(clashes, key=str.lower)[:6])[1:-1]}. Make them agree with .str.lower(), "
            "or, if they differ, keep them apart with .astype('category')."
        )
    return "category"


def as_text(cells: Any) -> Any:
    """Write a column as stripped text, the same whether pandas read 3 as 3, 3.0 or "3"."""
    text = cells.astype("string").fillna("").str.strip()
    return text.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)


def as_categories(table: pd.DataFrame) -> np.ndarray:
    return np.column_stack([as_text(column).to_numpy(object) for _, column in table.items()])


def as_numbers(table: pd.DataFrame) -> np.ndarray:
    """Return floats, with NaN for a cell that is empty or has no digit, such as "?"."""

    def read(column: pd.Series) -> pd.Series:
        if column.dtype.kind in "biuf":
            return column
        return _require_read(column, _parse_numbers(column), "number")

    if not all(dtype.kind in "biuf" for dtype in table.dtypes):
        table = pd.concat([read(column) for _, column in table.items()], axis=1)
    return table.to_numpy(float, na_value=np.nan)


def as_days(table: pd.DataFrame) -> np.ndarray:
    def since_1970(column: pd.Series) -> pd.Series:
        if column.dtype.kind == "m":
            return column
        return _require_read(column, _parse_dates(column), "date") - pd.Timestamp(0, tz="UTC")

    return np.column_stack([since_1970(c).dt.total_seconds() / 86400 for _, c in table.items()])


def _parse_numbers(cells: pd.Series) -> pd.Series:
    minus = cells.astype(object).map(lambda c: c.replace("−", "-") if isinstance(c, str) else c)
    return pd.to_numeric(minus, errors="coerce")


def _parse_dates(cells: pd.Series) -> pd.Series:
    return pd.to_datetime(cells.astype(object), errors="coerce", format="ISO8601", utc=True)


def _require_read(cells: pd.Series, parsed: pd.Series, kind: str) -> pd.Series:
    """Return `parsed`, unless a cell with a digit in it was lost on the way."""
    lost = as_text(cells[parsed.isna()])
    lost = lost[lost.str.contains(r"\d")]
    if len(lost):
        remedy = {
            "number": "Remove units and signs; pandas.read_csv has thousands= and decimal=",
            "date": "Convert it with pandas.to_datetime, giving format= or dayfirst=",
        }
        raise ValueError(
            f"Column {cells.name!r} holds {kind}s, but {len(lost)} of its cells, such as "
            f"{lost.iloc[0]!r}, cannot be read as one without guessing. {remedy[kind]}. "
            "If these are names, use .astype('category') or drop the column."
        )
    return parsed
