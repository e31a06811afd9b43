"""The one rule that says which rows are unlabeled, and the labels that are too unclear to read.

If ``y`` holds missing values (None, NaN, ``pd.NA``, a blank string), those rows are unlabeled and
-1 is an ordinary class. Otherwise -1 marks them, as in scikit-learn.
"""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from sslcore.inputs.rows import as_number, as_pandas, plain_cell, plain_column
from sslcore.types import Labels

UNLABELED = -1
"""The code that `encode_labels` gives to an unlabeled row."""

# These two patterns see a text in lower case, without its spaces and punctuation.
_NO_VALUE = re.compile(
    r"na|nan|nat|null|nil|none|missing(value|data|label)?|unk|tb[acd]|un(known|defined)(label|class)?"
    r"|(un|non?|not|notyet)(label+ed|annotated|assigned|categori[sz]ed|classified|specified|tagged)"
    r"|no(label|class|data|value)|not(available|applicable|known|set|given|provided)|unset"
    r"|tobe(label+ed|determined|decided|confirmed)|tolabel"
    r"|unbekannt|inconnue?|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|onbekend|未知|不明|未标注"
)
_PERHAPS_NO_VALUE = re.compile(
    r"pending|todo|blank|empty|skip(ped)?|unsure|notsure|do(nt|not)know|nd|xxx+"
    r"|(un|not)(certain|clear|decided|determined|identified|rated|reviewed|checked|marked)"
)
_SENTINELS = (-9999, -999, -100, -99, -9, 99, 255, 999, 9999)
_AS_IT_IS = "A pandas Categorical is taken as it is: pass one if these really are your classes."
_MARK = f"Mark all unlabeled rows with None, NaN or a blank. {_AS_IT_IS}"


def is_placeholder(text: str) -> bool:
    """Say whether a text is a usual way to write that a value is not there.

    >>> [is_placeholder(text) for text in ("N/A", "(Unknown)", "??", "not labelled", "nato", "+")]
    [True, True, True, True, False, False]
    """
    return bool(re.fullmatch(r"[-–—_?？./…\s]+", text) or _NO_VALUE.fullmatch(_letters(text)))


def _letters(text: str) -> str:
    return re.sub(r"[-\s_.,/?!#*'’<>()\[\]{}]", "", text.casefold())


def read_labels(y: Labels, classes: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the (n,) mask of labeled rows and the (l,) labels of those rows.

    Pass a fitted model's `classes` when y is only a part of the data: -1 is then a class exactly
    if it is one of them.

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
        minus_one = np.array([*(as_number(value) == -1 for value in values), False])[codes]
    is_class = missing.any() if classes is None else any(as_number(c) == -1 for c in classes)
    labeled = ~missing if is_class else ~missing & ~minus_one
    labels = column[labeled]
    if labels.dtype == object and pd.api.types.infer_dtype(labels) != "string":
        labels = pd.Series(labels).map(plain_cell).infer_objects().to_numpy()
    return labeled, labels


def encode_labels(y: Labels) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes and each row's code: 0 to C - 1, or -1 for an unlabeled row.

    >>> encode_labels(["elm", "", "ash", None])
    (array(['ash', 'elm'], dtype=object), array([ 1, -1,  0, -1]))
    """
    y = as_pandas(y)
    labeled, labels = read_labels(y)
    if len(labels) == 0:
        raise ValueError(
            f"None of the {len(labeled)} rows of y is labeled: all are missing or -1. "
            "Label at least one row of each class."
        )
    _require_one_kind(pd.unique(labels))
    codes = np.full(len(labeled), UNLABELED)
    classes, codes[labeled], counts = np.unique(labels, return_inverse=True, return_counts=True)
    if not _is_categorical(y):
        n_unlabeled = len(labeled) - len(labels)
        if isinstance(classes[0], str):
            _require_distinct_names(classes.tolist(), n_unlabeled)
        numbers = [as_number(re.sub(r"[$€£¥,]", "", str(name))) for name in classes]
        if None not in numbers:
            _require_no_marker(np.array(numbers), counts, n_unlabeled)
            _require_no_amounts(np.array(numbers), counts)
    if len(classes) == 1:
        raise ValueError(
            f"y has only one class, {classes.tolist()[0]!r}, and a classifier needs two. Label a "
            "row of another class. If -1 is one of your classes, note that it means unlabeled "
            "unless y has missing values: mark the unlabeled rows with NaN or None, or rename the "
            "class."
        )
    return classes, codes


def _is_categorical(y: Labels) -> bool:
    column = y.squeeze(axis=1) if isinstance(y, pd.DataFrame) else y
    column = plain_column(column.iloc[:1]) if isinstance(column, pd.Series) else column
    return isinstance(getattr(column, "dtype", None), pd.CategoricalDtype)


def _column(y: Labels) -> np.ndarray:
    """Make y a 1-d array without the casts that turn -1 into "-1" or whole numbers into floats."""
    if y is None:
        raise ValueError(
            "This method requires y to be passed, but the target y is None. "
            "Give one entry per row, with None or NaN for the unlabeled ones."
        )
    y = as_pandas(y)
    if isinstance(y, np.ma.MaskedArray):
        y = np.where(np.ma.getmaskarray(y), np.array(None), y.data)
    elif isinstance(y, pd.Series | pd.DataFrame | pd.Index | pd.api.extensions.ExtensionArray):
        y = y.astype(object)
    elif isinstance(y, list | tuple):
        y = np.array(y, dtype=object)
    column = np.asarray(y)
    column = column_or_1d(column.astype(object) if column.dtype.kind in "ST" else column, warn=True)
    if column.dtype.kind in "iuf" or pd.api.types.infer_dtype(column) == "bytes":
        return plain_column(pd.Series(column)).to_numpy()
    return column


def _require_one_kind(found: np.ndarray) -> None:
    """Refuse fractions, and text mixed with numbers."""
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


def _require_distinct_names(names: list[str], n_unlabeled: int) -> None:
    """Refuse text labels that look like one class typed twice, or like a word for "no label"."""
    spellings: dict[str | float, list[str]] = defaultdict(list)
    has_words = any(as_number(name) is None for name in names)
    for name in names:
        number = as_number(name)
        # "pending" is taken for a class if the unlabeled rows are marked in another way.
        perhaps = n_unlabeled == 0 and _PERHAPS_NO_VALUE.fullmatch(_letters(name))
        is_sign = name == "-" and "+" in names
        if (is_placeholder(name) and not is_sign) or perhaps or (has_words and number == -1):
            raise ValueError(
                f"y holds the label {name!r}, which may be a class or may mean unlabeled. {_MARK}"
            )
        spellings[" ".join(name.casefold().split()) if number is None else number].append(name)
    if clashes := [sorted(group) for group in spellings.values() if len(group) > 1]:
        raise ValueError(
            f"y spells what looks like one class in several ways: {str(clashes)[1:-1]}. "
            f"Make them agree, for example with y.str.strip().str.lower(). {_AS_IT_IS}"
        )


def _require_no_marker(classes: np.ndarray, counts: np.ndarray, n_unlabeled: int) -> None:
    """Refuse a class, such as -1 or -999, that was probably meant to mark the unlabeled rows."""
    if len(classes) < 3:  # without it there would be nothing to classify
        return
    if classes.min() == -1:  # beside -2 it is a step of a scale
        marked = counts[classes.argmin()]
        others = counts.sum() - marked
        # The missing values are strays, or -1 is too common for a class.
        if marked > min(5 * n_unlabeled, max(n_unlabeled, others), max(4 * others, 20)):
            raise ValueError(
                f"y holds -1 in {marked:,} rows and a missing value (NaN, None or a blank) in "
                f"{n_unlabeled:,}, so -1 may be a class or may mean unlabeled. If both mean "
                f"unlabeled, use one of them: y.fillna(-1). {_AS_IT_IS}"
            )
    second, farthest = classes[np.argsort(np.abs(classes), kind="stable")[-2:]]
    stands_apart = farthest in _SENTINELS and abs(farthest) > 3 * abs(second)
    if stands_apart and (farthest < 0 or n_unlabeled == 0):
        raise ValueError(
            f"y holds the label {farthest:g}, far from all the others, which may be a class or "
            f"may mean unlabeled. {_MARK}"
        )


def _require_no_amounts(classes: np.ndarray, counts: np.ndarray) -> None:
    """Refuse whole numbers that measure something. Class numbers repeat, or leave few gaps."""
    steps = np.diff(np.sort(classes))
    scattered = np.sum(steps - 1) > 100 or np.any(steps % 1)
    seldom_repeat = len(classes) > max(10, counts.sum() / 2)
    rounded = len(classes) > 30 and not np.any(steps % 50)
    if scattered and (seldom_repeat or rounded):
        raise ValueError(
            f"y holds {len(classes):,} different numbers from {classes.min():,.10g} to "
            f"{classes.max():,.10g} in {counts.sum():,} labels. They look like continuous amounts, "
            "such as prices, and these methods classify. Group them into a few classes with "
            f"pandas.qcut(y, 3, labels=False), or use a regression method. {_AS_IT_IS}"
        )
