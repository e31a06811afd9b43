"""Which rows are worth a label?"""

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.cluster import KMeans

from sslcore.estimators.validation import check_number, draw_seed
from sslcore.evaluation.columns import column_kinds
from sslcore.evaluation.features import read_features, scalings
from sslcore.evaluation.spaces import Space, leading_components, unnamed
from sslcore.inputs.labels import read_labels
from sslcore.inputs.rows import as_pandas, require_same_rows, take_rows
from sslcore.numerics.nodes import first_copies
from sslcore.numerics.quiet import quietly
from sslcore.types import Features, Labels, Seed

MAX_ROWS = 20_000
"""Past this many unlabeled rows, or four for each one wanted, a random sample is clustered."""


def rows_to_label(X: Features, n: int, y: Labels = None, random_state: Seed = 0) -> np.ndarray:
    """Return the positions of n rows that are worth labeling.

    k-means splits the rows into clusters, and the row nearest to each centre stands for its
    cluster. That pays when the classes follow the clusters and labels are few. The rows are not
    a random sample, so they cannot measure accuracy: see `random_rows` in `compare`.

    Parameters
    ----------
    X : array, sparse matrix, list of texts, or DataFrame
        All rows, in any form that `AutoClassifier` reads.
    n : int
        How many rows to return.
    y : array-like of shape (n_rows,), optional
        The labels so far, with a missing value or -1 where there is none. Labeled rows are never
        returned, and clusters that hold one are passed over.
    random_state : int, default=0
        Seeds the clustering.

    Returns
    -------
    ndarray of shape (n,)
        Distinct positions, as for ``X.iloc``, with the largest cluster's row first. Copies of a
        row come only when no other row is left.

    Examples
    --------
    >>> from sslcore import rows_to_label
    >>> X = [[0.0], [0.1], [0.2], [0.1], [5.0], [5.1], [5.2]]
    >>> rows_to_label(X, 2)
    array([1, 5])
    >>> rows_to_label(X, 1, y=["low", None, None, None, None, None, None])
    array([5])
    """
    check_number("n", n, 0, integer=True)
    features, seed = read_features(X), draw_seed(random_state)
    labeled = np.zeros(features.shape[0], bool)
    if y is not None:
        require_same_rows(features, y)
        labeled = read_labels(as_pandas(y))[0]
    free = np.flatnonzero(~labeled)
    if n > len(free):
        raise ValueError(f"n={n:,} rows were asked for, but only {len(free):,} have no label.")
    if n in (0, len(free)):
        return free[:n]
    sample = np.random.default_rng(seed).permutation(free)[: max(MAX_ROWS, 4 * n)]
    rows = np.r_[np.flatnonzero(labeled), np.sort(sample)]
    kinds = column_kinds(features) if isinstance(features, pd.DataFrame) else None
    features = unnamed(take_rows(features, rows))
    with config_context(transform_output="default"), quietly():
        space = Space("", features).then(*next(iter(scalings(features, kinds, None).items())))
        Z = leading_components(space, None, seed)[-1].Z.astype(float)
        ranked = _representatives(Z, first_copies(space.Z), labeled[rows], n, seed)
    return rows[pd.unique(np.r_[ranked, np.flatnonzero(~labeled[rows])])[:n]]


def _representatives(
    Z: np.ndarray, first: np.ndarray, labeled: np.ndarray, n: int, seed: int
) -> np.ndarray:
    """Return the central row of each cluster that has no label, the largest cluster first."""
    rows, copies = np.unique(first, return_counts=True)
    known = np.isin(rows, first[labeled])
    # With one more cluster for each label, at least n clusters have none.
    means = KMeans(min(n + known.sum(), len(rows)), n_init=1, random_state=seed)
    cluster = means.fit(Z[rows], sample_weight=copies).labels_
    # Both rows of a cluster of two are equally near its centre. The earlier row wins such a tie.
    distance = np.linalg.norm(Z[rows] - means.cluster_centers_[cluster], axis=1).round(6)
    order = np.lexsort((rows, distance))
    central = np.sort(order[np.unique(cluster[order], return_index=True)[1]])
    central = central[~np.isin(cluster[central], cluster[known])]
    size = np.bincount(cluster, copies)[cluster[central]]
    return rows[central[np.argsort(-size, kind="stable")]]
