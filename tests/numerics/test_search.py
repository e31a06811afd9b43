import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_info, threadpool_limits

from sslcore.maths.neighbors import Neighbors
from sslcore.numerics.cell_search import CellSearch
from sslcore.numerics.exact_search import Search, TreeSearch
from sslcore.numerics.search import EXACT_ROWS, search_for
from sslcore.numerics.sparse_search import TopicSearch, WordSearch, sparse_search
from sslcore.numerics.threads import one_blas_thread


def clusters(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(20, p))[rng.integers(20, size=n)] + rng.normal(size=(n, p)) / 2


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("p", [3, 40])
def test_exact_searches_agree_with_all_pairwise_distances(p, container, metric):
    X = clusters(300, p)
    found = Neighbors(container(X), 5, metric)
    pairwise = cdist(X, X) if metric == "euclidean" else np.sqrt(2 * abs(cdist(X, X, "cosine")))
    assert_array_equal(found.row[found.index[found.node]], pairwise.argsort()[:, 1:6])
    assert_allclose(found.distance[found.node] * found.frame.unit, np.sort(pairwise)[:, 1:6])


@pytest.mark.parametrize("change", [lambda X: X + 1e7, lambda X: X * 1e200, lambda X: X * 1e-200])
def test_offsets_and_extreme_units_do_not_change_the_neighbours(change):
    X = clusters(200, 12)
    assert_array_equal(Neighbors(change(X), 5).index, Neighbors(X, 5).index)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_identical_rows_are_one_node(container):
    X = clusters(30, 40)[np.random.default_rng(0).integers(30, size=500)]
    found = Neighbors(container(X), 5)
    assert len(found.row) == 30
    assert_array_equal(X[found.row[found.node]], X)
    assert found.distance.min() > 0


def test_an_empty_row_is_not_everyones_cosine_neighbour():
    X = np.r_[np.zeros((1, 50)), np.eye(50) + np.eye(50, k=1) / 9]
    found = Neighbors(sparse.csr_array(X), 1, "cosine")
    assert 0 not in found.row[found.index]


def test_search_is_approximate_only_above_the_stated_size():
    X = clusters(EXACT_ROWS + 1, 9)
    assert type(search_for(X[:-1])) is Search
    assert type(search_for(X)) is CellSearch
    assert type(search_for(X[:, :8])) is TreeSearch
    assert type(search_for(sparse.csr_array(X[:-1]))) is Search


@pytest.mark.parametrize("kind", ["clusters", "noise", "tight and far apart"])
def test_approximate_search_finds_nearly_all_neighbours(kind):
    X, noise = clusters(4_000, 20), np.random.default_rng(1).normal(size=(4_000, 20))
    X = {"clusters": X, "noise": noise, "tight and far apart": noise + 1e4 * (X[:, :1] > 0)}[kind]
    index = CellSearch(X, 11, seed=0).query(X[:500], 11)[1]
    truth = cdist(X[:500], X).argsort()[:, 1:11]
    assert (index[:, None, :] == truth[:, :, None]).any(axis=2).mean() > 0.96


def test_approximate_search_returns_k_points_even_from_small_cells():
    X = clusters(900, 10)
    index = CellSearch(X, 11, seed=0).query(X[:5], 600)[1]
    assert_array_equal(index, cdist(X[:5], X).argsort()[:, :600])


def test_approximate_search_repeats_on_any_number_of_threads_and_after_pickling():
    X = clusters(3_000, 12)
    answers = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            search = pickle.loads(pickle.dumps(CellSearch(X, 11, seed=3)))
            search.batch = 500
            answers.append(search.query(X, 11))
    assert_array_equal(*answers)


def test_ctrl_c_drops_the_remaining_batches():
    started = []

    class Interrupted(Search):
        def _nearest(self, queries, k):
            started.append(len(queries))
            if len(started) == 1:
                raise KeyboardInterrupt
            return super()._nearest(queries, k)

    search = Interrupted(clusters(5_000, 10))
    with threadpool_limits(2), pytest.raises(KeyboardInterrupt):
        search.query(clusters(100_000, 10), 3)
    assert sum(started) < 50_000


def test_too_many_edges_are_refused_before_the_search():
    with pytest.raises(ValueError, match="Lower n_neighbors"):
        Neighbors(clusters(20_000, 2), 10_000)


def nearest_rows(X, k):
    """The rule for ties, worked in integers: a stable sort of the exact squared distances."""
    return ((X[:, None] - X) ** 2).sum(axis=2).argsort(kind="stable")[:, 1 : k + 1]


@pytest.mark.parametrize("unit", [1, 0.1, 1 / 255])
@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("p", "levels"), [(2, 20), (6, 3), (12, 2), (40, 2)])
def test_equally_distant_neighbours_go_to_the_earlier_row(p, levels, container, unit):
    rng = np.random.default_rng(0)
    X = rng.permutation(np.unique(rng.integers(levels, size=(300, p)), axis=0))
    found = Neighbors(container(X * unit), 7)
    assert_array_equal(found.row[found.index[found.node]], nearest_rows(X, 7))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_rows_that_are_all_equally_distant(metric):
    found = Neighbors(sparse.eye_array(200, format="csr"), 3, metric)
    assert_array_equal(found.index, nearest_rows(np.eye(200, dtype=int), 3))


def test_the_approximate_search_keeps_the_rule_for_ties():
    X = np.unique(np.random.default_rng(0).integers(2, size=(700, 12)), axis=0)
    search = CellSearch(X / 3, 8, seed=0)
    search.probes = len(search.members)
    assert_array_equal(search.query(X / 3, 8)[1][:, 1:], nearest_rows(X, 7))


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("second", [1, 1000])
def test_exact_search_is_exact_beside_a_timestamp(container, second):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 40))
    X[:, 0] = (1.7e9 + rng.integers(5, size=200) * 365 * 86400) * second
    found = Neighbors(container(X), 10)
    assert_array_equal(found.index, cdist(X, X).argsort()[:, 1:11])


def test_approximate_search_finds_the_neighbours_beside_a_timestamp():
    X = clusters(1_500, 12)
    X[:, 0] = np.arange(1_500) % 5 * 3e7
    index = CellSearch(X, 11, seed=0).query(X[:200], 11)[1]
    truth = cdist(X[:200], X).argsort()[:, 1:11]
    assert (index[:, None, :] == truth[:, :, None]).any(axis=2).mean() > 0.96


@pytest.mark.slow
def test_a_child_forked_after_a_large_search_does_not_hang():
    script = """
import multiprocessing, sys, numpy as np
from sslcore.maths.neighbors import Neighbors
X = np.random.default_rng(0).normal(size=(10_500, 10))
def search():
    found = Neighbors(X)
    found.search.query(found.points[:3_000], 10)  # one batch, so on the calling thread
search()
child = multiprocessing.get_context("fork").Process(target=search, daemon=True)
child.start()
child.join(60)
sys.exit(child.exitcode != 0)
"""
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_overlapping_threads_leave_the_blas_limit_as_they_found_it():
    def blas_threads():
        return {lib["num_threads"] for lib in threadpool_info() if "numpy" in lib["filepath"]}

    with threadpool_limits(2), ThreadPoolExecutor(1) as other, ExitStack() as second:
        before = blas_threads()
        with one_blas_thread():
            other.submit(lambda: second.enter_context(one_blas_thread())).result()
            assert blas_threads() <= {1}
        second.close()
        assert blas_threads() == before


def texts(n, topics, common, own, width=2**20):
    """Rows of unit length: `common` words that any text may use, and `own` ones of its topic."""
    rng, topic = np.random.default_rng(0), np.arange(n) % topics
    words = np.c_[
        rng.integers(30, size=(n, common)),
        30 + 20 * topic[:, None] + rng.integers(20, size=(n, own)),
    ]
    weights = np.tile(np.r_[np.full(common, 0.3), np.ones(own)], n)
    rows = np.arange(n).repeat(common + own)
    return normalize(sparse.csr_array((weights, (rows, words.ravel())), (n, width))), topic


def test_rare_words_lead_to_the_true_neighbours():
    X, _ = texts(1_500, 50, 5, 8)
    search = WordSearch(X, budget=400)
    assert search.lists.nnz < X.nnz  # the common words' lists were cut
    distance, index = search.query(X[:200], 6)
    assert_array_equal(index[:, 0], np.arange(200))
    assert np.isclose(distance, Search(X).query(X[:200], 6)[0]).mean() > 0.95


def test_topics_lead_to_neighbours_of_the_same_topic():
    X, topic = texts(900, 6, 10, 5, width=300)
    distance, index = TopicSearch(X, 6, seed=0).query(X[:200], 6)
    assert_array_equal(index[:, 0], np.arange(200))
    assert (topic[index] == topic[:200, None]).mean() > 0.98
    assert_allclose(distance, np.take_along_axis(cdist(X[:200].toarray(), X.toarray()), index, 1))


@pytest.mark.parametrize(
    "make", [partial(WordSearch, budget=40), partial(TopicSearch, k=6, seed=0)]
)
def test_a_text_of_no_known_word_gets_different_neighbours(make):
    queries = sparse.csr_array(([1.0], ([0], [299])), (2, 300))
    distance, index = make(texts(400, 6, 10, 5, width=300)[0]).query(queries, 6)
    assert np.isfinite(distance).all()
    assert [len(set(row)) for row in index] == [6, 6]


@pytest.mark.slow
@pytest.mark.parametrize(("topics", "kind"), [(400, WordSearch), (2, TopicSearch)])
def test_word_lists_are_used_only_where_they_find_the_neighbours(topics, kind):
    assert type(sparse_search(texts(20_000, topics, 10, 10)[0], 11, seed=0)) is kind
