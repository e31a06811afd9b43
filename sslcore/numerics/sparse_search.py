"""Approximate search among many sparse rows, such as texts with a column for each word."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from sslcore.numerics.cell_search import CellSearch
from sslcore.numerics.exact_search import Found, Search

QUALITY = 0.97  # the share of the true neighbours' closeness that word lists must reach
BUDGETS = (2_000, 6_000)  # rows that a query may meet in the lists of its words
TOPICS, TOPIC_WORDS, TOPIC_PROBES = 64, 50_000, 6


def sparse_search(points: csr_array, k: int, seed: int) -> Search:
    """Search by rare words if that finds near enough neighbours of a sample, or else by topics."""
    sample = points[np.random.default_rng(seed).permutation(points.shape[0])[:200]]

    def mean_square(search: Search) -> float:
        return float(np.mean(search.query(sample, k)[0][:, 1:] ** 2))

    exact = Search(points)
    true, random = mean_square(exact), 2 * (exact.squares.mean() - np.sum(points.mean(axis=0) ** 2))
    for budget in BUDGETS:
        words = WordSearch(points, budget)
        if random - mean_square(words) >= QUALITY * (random - true):
            return words
    return TopicSearch(points, k, seed)


class CandidateSearch(Search):
    """Measures a few candidates in full. A query's own copy is always among them."""

    def __init__(self, points: csr_array) -> None:
        super().__init__(points)
        self.direction = np.random.default_rng(0).normal(size=points.shape[1])
        fingerprint = points @ self.direction
        self.by_fingerprint = fingerprint.argsort(kind="stable")
        self.fingerprints = fingerprint[self.by_fingerprint]

    def _candidates(self, queries: csr_array, k: int) -> np.ndarray:
        """Return at least k different row numbers for each query."""
        raise NotImplementedError

    def _nearest(self, queries: csr_array, k: int) -> Found:
        copy = self.by_fingerprint[self.fingerprints[:-1].searchsorted(queries @ self.direction)]
        index = np.sort(np.c_[copy, self._candidates(queries, k)])
        distance = self._measure(queries, index)[0]
        distance[:, 1:][index[:, 1:] == index[:, :-1]] = np.inf  # listed twice
        distance, index = self._in_order(distance, index)
        return distance[:, :k], index[:, :k]


class WordSearch(CandidateSearch):
    """Compares a query only with the rows that share its most telling words.

    Common words make the exact search quadratic, and say little about which rows are nearest. So
    each word lists only the rows in which it weighs most, and a query reads the lists that give
    the most weight for their length, until it has met `budget` rows.
    """

    columns: csr_array

    def __init__(self, points: csr_array, budget: int) -> None:
        super().__init__(points)
        n, self.budget, self.batch = points.shape[0], budget, 500_000 // budget
        self.lengths = self.squares * (1 + 1e-6 * np.arange(n) / n)  # ties go to the earlier row
        self.shortest = self.lengths.argsort(kind="stable")
        self.lists = _best(self.columns, abs(self.columns.data), np.ones(points.nnz), budget // 4)
        self.sizes = np.diff(self.lists.indptr)
        self.worth = abs(self.lists).max(axis=1).toarray() / np.maximum(self.sizes, 1)

    def _candidates(self, queries: csr_array, k: int) -> np.ndarray:
        word, size = queries.indices, 3 * k
        telling = _best(
            queries, abs(queries.data) * self.worth[word], self.sizes[word], self.budget
        )
        shared = telling @ self.lists
        count = np.diff(shared.indptr)
        filled = np.arange(max(count.max(), size)) < count[:, None]
        score, row = np.full(filled.shape, np.inf), np.zeros(filled.shape, np.int32)
        score[filled], row[filled] = self.lengths[shared.indices] - 2 * shared.data, shared.indices
        best = np.take_along_axis(row, score.argpartition(size - 1)[:, :size], 1)
        # Of the rows that share no word with a query, the shortest are the nearest.
        return np.c_[best, np.tile(self.shortest[:k], (len(best), 1))]


class TopicSearch(CandidateSearch):
    """Finds candidates in the rows' leading singular directions, where no few words decide."""

    columns: csr_array

    def __init__(self, points: csr_array, k: int, seed: int) -> None:
        super().__init__(points)
        self.words = np.argsort(-np.diff(self.columns.indptr), kind="stable")[:TOPIC_WORDS]
        common = points[:, self.words]
        sample = common[np.random.default_rng(seed).permutation(points.shape[0])[:20_000]]
        self.topics = randomized_svd(sample, TOPICS, n_iter=2, random_state=seed)[2].T.copy()
        self.reduced = CellSearch(common @ self.topics, k, seed)
        self.reduced.probes, self.batch = min(self.reduced.probes, TOPIC_PROBES), self.reduced.batch

    def _candidates(self, queries: csr_array, k: int) -> np.ndarray:
        size = min(2 * k, self.points.shape[0])
        return self.reduced.query(queries[:, self.words] @ self.topics, size)[1]


def _best(M: csr_array, worth: np.ndarray, cost: np.ndarray, budget: int) -> csr_array:
    """Keep the worthiest entries of each row of M, for as long as their costs fit the budget."""
    row = np.arange(M.shape[0]).repeat(np.diff(M.indptr))
    order, kept = np.lexsort((-worth, row)), np.empty(M.nnz, bool)
    spent = np.r_[0, cost[order].cumsum()]
    kept[order] = spent[1:] - spent[M.indptr[row]] <= budget
    starts = np.r_[0, kept.cumsum()][M.indptr].astype(M.indptr.dtype)
    return csr_array((M.data[kept], M.indices[kept], starts), M.shape)
