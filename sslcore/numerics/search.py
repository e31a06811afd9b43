"""Three ways to find nearest points, and the rule that picks one."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from tqdm import tqdm

from sslcore.numerics.threads import threaded_map

TREE_DIMENSIONS = 8  # past this a KD-tree visits most of its leaves
EXACT_ROWS = 10_000  # up to here every search is exact
RECALL = 0.98  # the share of true neighbours that the approximate search aims for


class Search:
    """Exact search that compares each query with every point, dense or sparse."""

    def __init__(self, points: Any) -> None:
        self.points, self.squares = points, row_norms(points, squared=True)
        self.columns = points.T.tocsr() if sparse.issparse(points) else points.T
        self.batch = int(np.clip(2_000_000 // points.shape[0], 8, 256))

    def query(self, queries: Any, k: int, verbose: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Return the distances and row numbers of each query's k nearest points, nearest first."""
        n = queries.shape[0]
        distance, index = np.empty((n, k)), np.empty((n, k), np.int32)

        def fill(start: int) -> None:
            rows = slice(start, start + self.batch)
            distance[rows], index[rows] = self._nearest(queries[rows], k)

        starts = range(0, n, self.batch)  # batches bound the memory, and the wait after Ctrl-C
        with threaded_map(len(starts) > 4 or n > EXACT_ROWS) as run:
            done = run(fill, starts)
            list(tqdm(done, "neighbours", len(starts)) if verbose else done)
        return distance, index

    def _nearest(self, queries: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        score = safe_sparse_dot(-2 * queries, self.columns, dense_output=True)
        score += self.squares  # |x - z|², less the |x|² that a query's candidates share
        return self._measure(queries, score.argpartition(k - 1)[:, :k])

    def _measure(self, queries: Any, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rank candidates by |x - z| itself, as |x|² - 2 x.z + |z|² loses small distances."""
        n, k = index.shape
        distance = np.empty((n, k))
        step = max(1, 100_000 * n // max(k * queries.size, 1))  # rows that fit in the cache
        for start in range(0, n, step):
            rows = np.arange(start, min(start + step, n))
            gaps = self.points[index[rows].ravel()] - queries[rows.repeat(k)]
            distance[rows] = row_norms(gaps).reshape(-1, k)
        rank = distance.argsort(kind="stable")
        return np.take_along_axis(distance, rank, 1), np.take_along_axis(index, rank, 1)


class TreeSearch(Search):
    """Exact search in a KD-tree, for points of few dimensions."""

    def __init__(self, points: np.ndarray) -> None:
        self.points, self.tree, self.batch = points, kd_tree(points), 4_000

    def _nearest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        return self.tree.query(queries, range(1, k + 1))


class CellSearch(Search):
    """Approximate search: split the points into k-means cells, and look in a query's nearest.

    The number of cells to look in is the least that finds 98% of the true k neighbours of a
    sample, so data without structure costs time and not accuracy. Each cell meets all of its
    queries in one matrix product, which is faster than faiss's own index of this kind.
    """

    def __init__(self, points: np.ndarray, k: int, seed: int) -> None:
        import faiss  # here, so that small fits do not wait for it to load

        self.points, self.exact = points, Search(points)
        n, p = points.shape
        cells = int(np.sqrt(n))
        shuffled = np.random.default_rng(seed).permutation(n)
        kmeans = faiss.Kmeans(p, cells, niter=5, seed=seed, min_points_per_centroid=1)
        kmeans.train(points[shuffled[: 40 * cells]])
        self.centres, self.batch = np.asarray(kmeans.centroids), min(40 * cells, 4_000_000 // p + 1)
        cell = self._nearest_cells(points, 1)[:, 0]
        self.members = _group(cell, cells)
        # Measured from their own centre, near points stay distinct in single precision.
        self.blocks = [
            (points[rows] - centre).astype(np.float32)
            for rows, centre in zip(self.members, self.centres, strict=True)
        ]
        sample = points[shuffled[-300:]]
        truth = self.exact.query(sample, k)[1][:, 1:]
        rank = self._nearest_cells(sample, cells).argsort()
        needed = np.take_along_axis(rank, cell[truth], 1) + 1
        self.probes = max(2, int(np.quantile(needed, RECALL, method="higher")))

    def _nearest_cells(self, queries: np.ndarray, count: int) -> np.ndarray:
        import faiss

        return faiss.knn(queries, self.centres, count)[1]

    def _nearest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        import faiss

        best, single = faiss.ResultHeap(len(queries), k), queries.astype(np.float32)
        visits = _group(self._nearest_cells(single, self.probes).ravel(), len(self.centres))
        for cell, visit in enumerate(visits):
            if len(visit) and len(self.members[cell]):
                rows, block = visit // self.probes, self.blocks[cell]
                near = single[rows] - self.centres[cell]
                squared = near @ (-2 * block.T)
                squared += np.einsum("ij,ij->i", block, block)
                squared += np.einsum("ij,ij->i", near, near)[:, None]
                best.add_result_subset(rows, squared, self.members[cell])
        short = (best.I < 0).any(axis=1)  # the cells visited held fewer than k points
        best.I[short] = self.exact.query(queries[short], k)[1]
        return self._measure(queries, best.I)


def search_for(points: Any, k: int = 10, seed: int = 0, *, exact: bool = False) -> Search:
    """Pick a search by the shape of the points; k is the number of neighbours to be asked for."""
    if suits_a_tree(points):
        return TreeSearch(points)
    if exact or sparse.issparse(points) or points.shape[0] <= EXACT_ROWS:
        return Search(points)
    return CellSearch(points, max(k, 10), seed)


def copy_from_nearest(F: np.ndarray, points: Any) -> np.ndarray:
    """Give each zero row of F the row of the nearest point that has one; return which were zero."""
    empty = F @ np.ones(F.shape[1]) == 0
    if empty.any():
        _, nearest = search_for(points[~empty], exact=empty.sum() < 2_000).query(points[empty], 1)
        F[empty] = F[~empty][nearest[:, 0]]
    return empty


def suits_a_tree(points: Any) -> bool:
    return not sparse.issparse(points) and points.shape[1] <= TREE_DIMENSIONS


def kd_tree(points: np.ndarray) -> KDTree:
    return KDTree(points, leafsize=16, balanced_tree=False, compact_nodes=False)


def _group(values: np.ndarray, count: int) -> list[np.ndarray]:
    """Return the positions that hold 0, those that hold 1, and so on to count - 1."""
    ends = np.bincount(values, minlength=count).cumsum()
    return np.split(values.astype(np.min_scalar_type(count)).argsort(kind="stable"), ends[:-1])
