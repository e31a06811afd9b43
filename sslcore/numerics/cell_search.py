"""Approximate search among many dense points of many dimensions."""

import numpy as np

from sslcore.numerics.exact_search import Found, Search, ShortlistSearch
from sslcore.numerics.kmeans import rough_kmeans
from sslcore.numerics.threads import one_openmp_thread

RECALL = 0.98  # the share of true neighbours that the search aims for


class CellSearch(ShortlistSearch):
    """Split the points into k-means cells, and look in the cells nearest to a query.

    The number of cells to look in is the least that finds 98% of the true k neighbours of a
    sample, so data without structure costs time and not accuracy. Each cell meets all of its
    queries in one matrix product, which is twice as fast as faiss's own index of this kind.
    """

    spare, slack = 2, 1e-5  # the shortlist is ranked in single precision

    def __init__(self, points: np.ndarray, k: int, seed: int) -> None:
        super().__init__(points)
        n, p = points.shape
        count = int(np.sqrt(n))
        self.batch = min(40 * count, 4_000_000 // p + 1)
        self.cells = Search(rough_kmeans(points, count, seed, per_centre=40, rounds=5))
        cell = self.cells.choose(points, 1)[:, 0]
        self.members = _group(cell, count)
        self.blocks = [self._from_centre(points[rows], c) for c, rows in enumerate(self.members)]
        sample = points[np.random.default_rng(seed).permutation(n)[-300:]]
        truth = Search(points).query(sample, k)[1][:, 1:]
        rank = self.cells.query(sample, count)[1].argsort(kind="stable")
        needed = np.take_along_axis(rank, cell[truth], 1) + 1
        self.probes = max(2, int(np.quantile(needed, RECALL, method="higher")))

    def _from_centre(self, points: np.ndarray, cell: int) -> np.ndarray:
        """Measured from a cell's own centre, near points stay distinct in single precision."""
        return (points - self.cells.points[cell]).astype(np.float32)

    def _shortlist(self, queries: np.ndarray, size: int) -> Found:
        import faiss  # here, so that small fits do not wait for it to load

        visits = _group(self.cells.choose(queries, self.probes).ravel(), len(self.members))
        with one_openmp_thread():
            best = faiss.ResultHeap(len(queries), size)
            for cell, (visit, block) in enumerate(zip(visits, self.blocks, strict=True)):
                if len(visit) and len(block):
                    near = self._from_centre(queries[rows := visit // self.probes], cell)
                    squared = near @ (-2 * block.T)
                    squared += np.einsum("ij,ij->i", block, block)
                    squared += np.einsum("ij,ij->i", near, near)[:, None]
                    best.add_result_subset(rows, squared, self.members[cell])
        return np.where(best.I < 0, np.inf, self._measure(queries, best.I)[0]), best.I


def _group(values: np.ndarray, count: int) -> list[np.ndarray]:
    """Return the positions that hold 0, those that hold 1, and so on to count - 1."""
    ends = np.bincount(values, minlength=count).cumsum()
    return np.split(values.astype(np.min_scalar_type(count)).argsort(kind="stable"), ends[:-1])
