"""The one rule that says which rows are unlabeled.

If ``y`` holds missing values (None, NaN, ``pd.NA``, a blank string), those rows are unlabeled and
-1 is an ordinary class. Otherwise -1 marks them, as in scikit-learn.
"""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

UNLABELED = -1
"""The code that `encode_labels` gives to an unlabeled row."""

PLACEHOLDERS = {"?", "-", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "unlabeled"}
_AS_IT_IS = "A pandas Categorical is taken as it is: pass one if these really are your classes."


def read_labels(y: Any, classes: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the (n,) mask of labeled rows and the (l,) labels of those rows.

    Pass a fitted model's `classes` when y is only a part of the data: if -1 is one of them, it
    stays a class even though this part has no missing value.

    >>> read_labels(["ash", -1, "elm"])
    (array([ True, False,  True]), array(['ash', 'elm'], dtype=object))
    >>> read_labels([-1, None, 1])
    (array([ True, False,  True]), array([-1,  1]))
    """
    column = _column(y)
    if column.dtype.kind in "biuf":
        missing, minus_one = pd.isna(column), column == -1
    else:
        # Judge each distinct value once; the appended entry is for factorize's code -1, missing.
        codes, values = pd.factorize(column)
        blank = [isinstance(value, str) and not value.strip() for value in values]
        missing = np.array([*blank, True])[codes]
        minus_one = np.array([*(_number(value) == -1 for value in values), False])[codes]
    minus_one_is_class = classes is not None and any(_number(c) == -1 for c in classes)
    labeled = ~missing if missing.any() or minus_one_is_class else ~minus_one
    labels = column[labeled]
    if labels.dtype == object and pd.api.types.infer_dtype(labels) != "string":
        labels = pd.Series(labels).infer_objects().to_numpy()
    return labeled, labels


def encode_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes and each row's code: 0 to C - 1, or -1 for an unlabeled row.

    >>> encode_labels(["elm", "", "ash", None])
    (array(['ash', 'elm'], dtype=object), array([ 1, -1,  0, -1]))
    """
    labeled, labels = read_labels(y)
    found = pd.unique(labels)
    if len(found) == 0:
        raise ValueError(
            f"None of the {len(labeled)} rows of y is labeled: all are missing or -1. "
            "Label at least one row of each class."
        )
    _require_one_kind(found)
    if not _is_categorical(y):
        _require_distinct_names(found)
    if len(found) == 1:
        raise ValueError(
            f"y has only one class, {found.tolist()[0]!r}, and a classifier needs two. Label a row "
            "of another class. If -1 is one of your classes, note that it means unlabeled unless "
            "y has missing values: mark the unlabeled rows with NaN or None, or rename the class."
        )
    codes = np.full(len(labeled), UNLABELED)
    classes, codes[labeled] = np.unique(labels, return_inverse=True)
    return classes, codes


def _is_categorical(y: Any) -> bool:
    column = y.squeeze(axis=1) if isinstance(y, pd.DataFrame) else y
    return isinstance(getattr(column, "dtype", None), pd.CategoricalDtype)


def _column(y: Any) -> np.ndarray:
    """Make y a 1-d array without the casts that turn -1 into "-1" or whole numbers into floats."""
    if y is None:
        raise ValueError(
            "This method requires y to be passed, but the target y is None. "
            "Give one entry per row, with None or NaN for the unlabeled ones."
        )
    if isinstance(y, np.ma.MaskedArray):
        y = np.where(np.ma.getmaskarray(y), np.array(None), y.data)
    elif isinstance(y, pd.Series | pd.DataFrame | pd.Index | pd.api.extensions.ExtensionArray):
        y = y.astype(object)
    elif isinstance(y, list | tuple):
        y = np.array(y, dtype=object)
    return column_or_1d(np.asarray(y), warn=True)


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError):
        return None


def _require_one_kind(found: np.ndarray) -> None:
    """Refuse measurements, and text mixed with numbers."""
    if found.dtype.kind == "f":
        fractional = found[np.isinf(found) | (found != np.round(found))]
        if len(fractional):
            raise ValueError(
                f"Unknown label type: y holds continuous values such as {fractional[0]}. "
                "These methods classify: give whole numbers or names."
            )
    examples = {isinstance(value, str): value for value in found.tolist()}
    if len(examples) > 1:
        raise ValueError(
            f"Unknown label type: y mixes text ({examples[True]!r}) with other values "
            f"({examples[False]!r}). Write all classes in one way, and mark all unlabeled rows "
            "in one way: where y has missing values, -1 counts as a class."
        )


def _require_distinct_names(found: np.ndarray) -> None:
    """Refuse text labels that look like one class typed twice, or like a word for "no label"."""
    spellings: dict[str | float, list[str]] = defaultdict(list)
    names = [name for name in found.tolist() if isinstance(name, str)]
    has_words = any(_number(name) is None for name in names)
    for name in names:
        plain, number = " ".join(name.casefold().split()), _number(name)
        if plain in PLACEHOLDERS or (has_words and number == -1):
            raise ValueError(
                f"y holds the label {name!r}, which may be a class or may mean unlabeled. "
                f"Mark all unlabeled rows with None, NaN or a blank. {_AS_IT_IS}"
            )
        spellings[plain if number is None else number].append(name)
    if clashes := [sorted(group) for group in spellings.values() if len(group) > 1]:
        raise ValueError(
            f"y spells what looks like one class in several ways: {str(clashes)[1:-1]}. "
            f"Make them agree, for example with y.str.strip().str.lower(). {_AS_IT_IS}"
        )
