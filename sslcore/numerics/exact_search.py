"""Exact search for nearest points, with the same answer on every processor.

The rule for ties: distances that agree to eight digits are equal, and of equally distant points
the earlier comes first. Rounding, and the order in which NumPy's partition leaves equal values,
vary with the processor, and this keeps them from deciding anything.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from tqdm import tqdm

from sslcore.numerics.threads import threaded_map
from sslcore.types import Matrix

TIE = 1e-8  # distances this close, relative to their size, are equal
TREE_DIMENSIONS = 8  # past this a KD-tree visits most of its leaves
Found = tuple[np.ndarray, np.ndarray]  # distances and row numbers, (n, k) each


class Search:
    """Compares each query with every point, dense or sparse.

    `priority` gives each point's place in the order that settles ties; by default, its row.
    """

    def __init__(self, points: Matrix, priority: np.ndarray | None = None) -> None:
        self.points, self.squares = points, row_norms(points, squared=True)
        self.priority = np.arange(points.shape[0]) if priority is None else priority
        self.columns = sparse.csr_array(points.T) if sparse.issparse(points) else points.T
        self.batch = self.product_rows = int(np.clip(1_000_000 // points.shape[0], 8, 2_000))

    def query(self, queries: Matrix, k: int, verbose: bool = False) -> Found:
        """Return the distances and row numbers of each query's k nearest points, nearest first."""
        distance, index = np.empty((queries.shape[0], k)), np.empty((queries.shape[0], k), np.int32)

        def fill(rows: slice) -> None:
            distance[rows], index[rows] = self._nearest(queries[rows], k)

        _in_batches(fill, len(index), self.batch, verbose)
        return distance, index

    def choose(self, queries: Matrix, k: int) -> np.ndarray:
        """Return the row numbers of each query's k nearest points, in no particular order."""
        index = np.empty((queries.shape[0], k), np.int32)

        def fill(rows: slice) -> None:
            index[rows] = self._compare_all(queries[rows], k)

        _in_batches(fill, len(index), self.product_rows)
        return index

    def _nearest(self, queries: Matrix, k: int) -> Found:
        return self._in_order(*self._measure(queries, Search.choose(self, queries, k)))

    def _compare_all(self, queries: Matrix, k: int) -> np.ndarray:
        """Rank by |x|² - 2 x.z + |z|², and look again where the k-th place is in doubt."""
        if k == self.points.shape[0]:
            return np.arange(k)
        own = row_norms(queries, squared=True)
        score = safe_sparse_dot(-2 * queries, self.columns, dense_output=True)
        score += self.squares  # |x|² is left out, as a query's candidates share it
        index = score.argmin(axis=1)[:, None] if k == 1 else score.argpartition(k - 1)[:, :k]
        last = np.take_along_axis(score, index, 1).max(axis=1)
        error = 1e-14 * (own + abs(last))  # what the subtraction may have lost
        tie = TIE * (own + last)
        close = score <= (last + 4 * abs(tie) + 2 * error)[:, None]
        for i in np.flatnonzero(np.count_nonzero(close, axis=1) > k):
            rivals = np.flatnonzero(close[i])
            if error[i] < tie[i] / 10:
                distance = np.sqrt(np.maximum(own[i] + score[i, rivals], 0))
            else:  # as beside a column of timestamps, which leaves no digits for the others
                distance = self._measure(queries[i : i + 1], rivals[None])[0][0]
            kth = np.partition(distance, k - 1)[k - 1]
            place = np.where(distance <= kth * (1 + TIE), self.priority[rivals], np.inf)
            place[distance < kth * (1 - TIE)] = -1
            index[i] = rivals[place.argpartition(k - 1)[:k]]  # exactly k places are the lowest
        return index

    def _measure(self, queries: Matrix, index: np.ndarray) -> Found:
        """Return |x - z| itself for each query's candidates, which keeps all of its digits."""
        n, k = index.shape
        distance = np.empty((n, k))
        step = max(1, 100_000 * n // max(k * queries.size, 1))  # rows that fit in the cache
        for start in range(0, n, step):
            rows = np.arange(start, min(start + step, n))
            gaps = self.points[index[rows].ravel()] - queries[rows.repeat(k)]
            distance[rows] = row_norms(gaps).reshape(-1, k)
        return distance, index

    def _in_order(self, distance: np.ndarray, index: np.ndarray) -> Found:
        """Sort each row by distance, and equally distant points by priority."""

        def rearrange(rows: np.ndarray, order: np.ndarray) -> None:
            for array in (distance, index):
                array[rows] = np.take_along_axis(array[rows], order, 1)

        rows = np.flatnonzero((distance[:, 1:] < distance[:, :-1]).any(axis=1))
        rearrange(rows, distance[rows].argsort(kind="stable"))
        farther = distance[:, 1:] > distance[:, :-1] * (1 + TIE)
        rows = np.flatnonzero(~farther.all(axis=1))
        level = np.pad(farther[rows].cumsum(axis=1), [(0, 0), (1, 0)])
        rearrange(rows, np.lexsort((self.priority[index[rows]], level)))
        return distance, index


class ShortlistSearch(Search):
    """Takes its k nearest from a shortlist, which grows until it ends beyond every tie."""

    spare, slack = 1, TIE  # the first list's extra places, and the error of its ranking

    def _shortlist(self, queries: Matrix, size: int) -> Found:
        """Return `size` candidates for each query; an infinite distance is a place left empty."""
        raise NotImplementedError

    def _nearest(self, queries: Matrix, k: int, size: int = 0) -> Found:
        size = size or k + self.spare
        if size >= min(self.points.shape[0], 64 * (k + 1)):
            return super()._nearest(queries, k)
        distance, index = self._in_order(*self._shortlist(queries, size))
        end = distance[:, -1]
        again = np.flatnonzero((end <= distance[:, k - 1] * (1 + self.slack)) | np.isinf(end))
        distance, index = distance[:, :k], index[:, :k]
        if len(again):
            distance[again], index[again] = self._nearest(queries[again], k, 4 * size)
        return distance, index


class TreeSearch(ShortlistSearch):
    """Looks in a KD-tree, for points of few dimensions."""

    def __init__(self, points: np.ndarray, priority: np.ndarray | None = None) -> None:
        super().__init__(points, priority)
        self.tree, self.batch = kd_tree(points), 4_000

    def choose(self, queries: Matrix, k: int) -> np.ndarray:
        return self.query(queries, k)[1]

    def _shortlist(self, queries: Matrix, size: int) -> Found:
        return self.tree.query(queries, size)


def exact_search(points: Matrix, priority: np.ndarray | None = None) -> Search:
    """Return the quicker of the two exact searches for these points."""
    return (TreeSearch if suits_a_tree(points) else Search)(points, priority)


def suits_a_tree(points: Matrix) -> bool:
    return not sparse.issparse(points) and points.shape[1] <= TREE_DIMENSIONS


def kd_tree(points: np.ndarray) -> KDTree:
    return KDTree(points, leafsize=16, balanced_tree=False, compact_nodes=False)


def _in_batches(work: Callable[[slice], None], n: int, size: int, verbose: bool = False) -> None:
    """Share out rows between the cores. Batches bound the memory, and the wait after Ctrl-C."""
    batches = [slice(start, start + size) for start in range(0, n, size)]
    with threaded_map(len(batches) > 2) as run:
        done = run(work, batches)
        list(tqdm(done, "neighbours", len(batches)) if verbose else done)
