"""What each column of a table holds, and its cells as numbers, days or text.

A cell that could be read in two ways, such as 1,200 or 01/02/2024, is refused and never guessed.
"""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from sslcore.inputs.labels import is_placeholder

FEW = 10  # up to this many values, such as "2 kg" and "5 kg", serve as categories

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no space between words.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f]+"
)
# Python's \w leaves out combining accents and the vowel signs of Indian scripts.
_LETTERS = r"\w\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"(?:(?!\d)[{_LETTERS}]){{2}}\S*")
_TOKEN = re.compile(rf"[{_LETTERS}]{{2,}}|\d|[\u2600-\u27bf\U0001f300-\U0001faff]")  # emoji too
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$)|[a-z](Id|ID)$")
_ROW_NAME = re.compile(r"(?i)(row[\W_]?)?(index|idx)|level_0|unnamed: 0|__index_level_0__")
_MEASURE_NAME = re.compile(
    r"(?i)(^|[\W_])(year|month|week|day|hour|time|age|\w+[\W_]index)s?($|[\W_])"
)
_AMOUNT = r"[<>≤≥~(+\-−$€£¥ ]*\d[\d.,' \xa0]*(?:[%)+$€£¥]|[A-Za-z°]{1,3})?"
_DATE = r"\d{1,4}[-/. ](?:\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{1,4}(?:[ T][\d:.+\-ZAPMapm ]+)?"
_MONTH = r"[12]\d{3}-[01]\d"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"


def column_kinds(table: pd.DataFrame) -> pd.Series:
    """Say how each column is read. `table` comes from `features.read_features`.

    >>> table = pd.DataFrame({"id": [7, 8, 9], "kg": [1.5, None, 2], "site": ["a", "b", "a"]})
    >>> column_kinds(table).tolist()
    ['left out: identifier', 'number', 'category']
    """
    return pd.Series([_kind(column) for _, column in table.items()], table.columns, name="read as")


def _kind(column: pd.Series) -> str:
    values = column.dropna()
    if values.dtype.kind not in "biufMm":
        _require_single_values(values)
        values = as_text(values)
        values = values[values != ""]
    distinct = values.nunique()
    if distinct == 0 or (distinct == 1 and len(values) == len(column)):
        return "left out: constant"
    if values.dtype.kind in "Mm":
        return "date"
    name = str(column.name)
    if values.dtype.kind == "f" and (values % 1).any():
        return "number"  # whatever its name, a column of fractions measures something
    if distinct == len(values) and (_ID_NAME.search(name) or _ROW_NAME.fullmatch(name)):
        return "left out: identifier"
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    if (declared or _ID_NAME.search(name)) and distinct <= len(values) / 2:
        return "category"  # shop_id 17 is no nearer to 18 than to 90
    kind = "number" if values.dtype.kind in "biuf" else _written_kind(values, declared)
    if kind == "number" and distinct == len(column) >= 30 and not _MEASURE_NAME.search(name):
        numbers = pd.to_numeric(values, errors="coerce")
        if numbers.dtype.kind in "iu" and int(numbers.max()) - int(numbers.min()) == distinct - 1:
            return "left out: identifier"  # it counts the rows
    return kind


def _require_single_values(cells: pd.Series) -> None:
    for cell in cells if cells.dtype.kind in "Oc" else ():
        if isinstance(cell, list | tuple | set | dict | np.ndarray | complex):
            raise ValueError(
                f"Column {cells.name!r} has several values in one cell, such as {cell!r:.40}. Give "
                "each value a column of its own, as pandas.DataFrame(column.tolist()) does for "
                "lists of numbers, or join words into one text."
            )


def _written_kind(text: pd.Series, declared: bool) -> str:
    """Judge a column of non-empty strings by nine in ten of those that are not placeholders."""
    names = text.drop_duplicates()
    filled = text[~text.isin([name for name in names if is_placeholder(name)])]
    many = len(names) > FEW and not declared

    def mostly(found: pd.Series) -> bool:
        return len(found) > 0 and found.mean() >= 0.9

    if mostly(_parse_numbers(filled).notna() | (many & filled.str.fullmatch(_AMOUNT))):
        _require_read(text, _parse_numbers(text), "number")
        # Codes with leading zeros, such as the postcode 02139, are names.
        is_code = filled.str.fullmatch(r"\d{4,}").all() and filled.str.startswith("0").any()
        return "category" if is_code and len(names) <= len(text) / 2 else "number"
    if mostly(filled.str.fullmatch(f"{_DATE}|{_MONTH}|{_CLOCK}")):
        dates = _parse_dates(filled)
        if many or dates.notna().all():
            _require_read(filled, dates, "date")
            return "date"
    # Short names that each come up five times or more are categories, however many there are.
    fewest_words = 4 if len(names) <= len(text) / 5 else 1.5
    n_words = np.mean([_count_words(cell) for cell in filled.head(1000)] or [0])
    if len(names) > min(30, len(text) / 2) and n_words >= fewest_words:
        return "text"
    if len(names) > max(30, 0.9 * len(text)):
        return "left out: identifier"
    clashes = names[names.str.lower().duplicated(keep=False)]
    if len(clashes) and not declared:
        raise ValueError(
            f"Column {text.name!r} spells what looks like one category in several ways: "
            f"{str(sorted(clashes, key=str.lower)[:6])[1:-1]}. Make them agree with .str.lower(), "
            "or, if they differ, keep them apart with .astype('category')."
        )
    return "category"


def _count_words(text: str) -> float:
    """Count the words, taking 2.5 characters for a word in a script that has no spaces."""
    return (
        len(_WORD.findall(_UNSPACED.sub(" ", text))) + len("".join(_UNSPACED.findall(text))) / 2.5
    )


def tokens(text: str) -> list[str]:
    """Split a text into words. A script without spaces gives its characters and their pairs.

    >>> tokens("Room 7: 很满意")
    ['room', '7', '很', '满', '意', '很满', '满意']
    """
    found = _TOKEN.findall(_UNSPACED.sub(" ", text.lower()))
    for run in _UNSPACED.findall(text):
        found += [*run, *map("".join, pairwise(run))]
    return found


def as_text(cells: pd.Series) -> pd.Series:
    """Write a column as stripped text, the same whether pandas read 3 as 3, 3.0 or "3"."""
    # With pyarrow installed, pandas would otherwise match patterns by another engine's rules.
    text = cells.astype(pd.StringDtype("python")).fillna("").str.strip()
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
    """Read ISO dates. A time such as 9:30 or 47:05 is that long after the start of 1970."""
    dates = pd.to_datetime(cells.astype(object), errors="coerce", format="ISO8601", utc=True)
    if cells.dtype.kind == "M" or not (clock := as_text(cells).str.fullmatch(_CLOCK)).any():
        return dates
    times = as_text(cells).where(clock).str.replace(r"^(\d+:\d+)$", r"\1:00", regex=True)
    return (pd.to_timedelta(times) + pd.Timestamp(0, tz="UTC")).where(clock, dates)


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
