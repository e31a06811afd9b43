"""Which labels `compare` holds out together."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sslcore.inputs.rows import require_same_rows
from sslcore.inputs.splitting import LabeledKFold
from sslcore.numerics.nodes import first_copies
from sslcore.types import Features, Labels, Matrix

COMMON = 10
"""A row with this many unlabeled copies is one that predictions really meet again."""


def read_groups(X: Features, groups: Labels) -> np.ndarray:
    """Number the groups from 0, and refuse a row that has none."""
    if isinstance(groups, str):
        raise ValueError(
            f"groups={groups!r} is a name. Pass the column itself, as in groups=table[{groups!r}], "
            "and leave it out of X."
        )
    values = np.asarray(groups, dtype=object)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(
            f"groups has shape {values.shape}, and should hold one value for each row. To group "
            "by several columns, pass table.groupby(columns).ngroup()."
        )
    require_same_rows(X, groups, "groups")
    group = pd.factorize(values)[0]
    if np.any(group < 0):
        raise ValueError(
            f"groups is missing in {np.sum(group < 0):,} rows, the first being row "
            f"{group.argmin()}. Give such a row a group of its own."
        )
    return group


def read_random_rows(random_rows: Labels, codes: np.ndarray) -> np.ndarray:
    """Return a mask of the labels that may be held out: those at `random_rows`, or else all."""
    if random_rows is None:
        return codes >= 0
    rows = np.asarray(random_rows)
    if rows.dtype == bool and rows.shape == codes.shape:
        rows = np.flatnonzero(rows)
    if rows.ndim != 1 or rows.dtype.kind not in "iu" or len(rows) == 0:
        raise ValueError("random_rows should be a list of one or more row positions, as integers.")
    if len(wrong := np.setdiff1d(rows, np.flatnonzero(codes >= 0))):
        raise ValueError(
            f"random_rows holds {wrong[0]}, which is not the position of a labeled row. Count "
            "positions from 0, as X.iloc does, and list only rows that have a label."
        )
    return np.isin(np.arange(len(codes)), rows)


def related_rows(Z: Matrix, codes: np.ndarray, group: np.ndarray | None) -> np.ndarray:
    """Number the sets of rows that must share a fold: those of one group, and duplicates.

    Rows that are equal because the columns have few values, as in a table of categories, are
    separate observations and are not joined.

    >>> Z = np.r_[np.arange(30.0), 4][:, None] * [1, 2]
    >>> related_rows(Z, np.zeros(31, int), None)[[3, 4, 30]]
    array([3, 4, 4])
    """
    n, first = len(codes), first_copies(Z)
    own = np.arange(n)
    if _repeats_by_chance(Z, first):
        first = own
    first = np.where(np.bincount(first, codes < 0, n)[first] >= COMMON, own, first)
    leader = own if group is None else _first_of_each(group)
    links = sparse.coo_array((np.ones(2 * n), (np.r_[own, own], np.r_[first, leader])), (n, n))
    return connected_components(links, directed=False)[1].astype(int)


def _first_of_each(group: np.ndarray) -> np.ndarray:
    """Return, for each row, the first row of its group."""
    _, first, of_row = np.unique(group, return_index=True, return_inverse=True)
    return first[of_row]


def _repeats_by_chance(Z: Matrix, first: np.ndarray) -> bool:
    """Are pairs of rows equal no more than ten times as often as with independent columns?"""
    n = len(first)

    def equal_pairs(values: np.ndarray) -> float:
        copies = np.unique(values, return_counts=True)[1]
        return float(copies @ (copies - 1) / (n * (n - 1)))

    observed = equal_pairs(first)
    if observed == 0:
        return True
    if not isinstance(Z, np.ndarray):  # sparse: only whether a cell is zero counts
        filled = np.bincount(Z.indices, minlength=Z.shape[1]) / n
        return bool(10 * np.prod(filled**2 + (1 - filled) ** 2) >= observed)
    return bool(10 * np.prod([equal_pairs(column) for column in Z.T]) >= observed)


def make_folds(
    codes: np.ndarray, related: np.ndarray, testable: np.ndarray, seed: int
) -> list[np.ndarray]:
    """Return the rows that each fold holds out: none, if no label can be spared.

    There are no more folds than a typical class has labels. Each fold then takes as much from
    one class as from another. If it took from one class only, that class would be short of labels
    just when it is tested, and the methods that mind this least would seem to gain.
    """
    rows = np.flatnonzero(testable)
    sets = np.unique(np.c_[codes[rows], related[rows]], axis=0)
    counts = np.bincount(sets[:, 0])
    most = 8 if len(rows) <= 100 and len(codes) <= 5_000 else 5 if len(rows) <= 1_000 else 3
    if not testable[codes >= 0].all():  # the other labels keep the classes supplied
        return _folds_of_some(codes, related, rows, most, seed)
    if counts.max() < 2:
        return []
    groups = None if len(np.unique(related[rows])) == len(rows) else related
    y = pd.Categorical.from_codes(codes, range(codes.max() + 1))
    for n_splits in range(int(np.clip(np.median(counts[counts > 1]), 2, most)), 1, -1):
        try:
            splits = list(LabeledKFold(n_splits, random_state=seed).split(codes, y, groups))
        except ValueError:  # too few groups can be spared for this many folds
            continue
        return [held_out for _, held_out in splits if len(held_out)]
    return []


def _folds_of_some(
    codes: np.ndarray, related: np.ndarray, rows: np.ndarray, n_splits: int, seed: int
) -> list[np.ndarray]:
    """Deal out `rows`, except those related to a label that always stays in training."""
    staying = np.setdiff1d(np.flatnonzero(codes >= 0), rows)
    rows = np.random.default_rng(seed).permutation(rows)
    first_of_class = rows[np.unique(codes[rows], return_index=True)[1]]
    staying = np.r_[staying, first_of_class[~np.isin(codes[first_of_class], codes[staying])]]
    rows = rows[~np.isin(related[rows], related[staying])]
    rows = rows[np.argsort(pd.factorize(codes[rows])[0], kind="stable")]
    fold_of = pd.factorize(related[rows])[0] % n_splits
    return [np.sort(rows[fold_of == fold]) for fold in np.unique(fold_of)]
