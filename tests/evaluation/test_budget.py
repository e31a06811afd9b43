import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs

from sslcore import rows_to_label

X, truth = make_blobs([80, 40, 20, 10, 5, 5], 8, center_box=(-30, 30), random_state=0)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, np.ndarray.tolist])
def test_every_cluster_gets_a_row_and_the_largest_comes_first(form):
    found = truth[rows_to_label(form(X), 6)]
    assert found[:4].tolist() == [0, 1, 2, 3] and set(found[4:]) == {4, 5}


def test_clusters_that_have_a_label_are_passed_over():
    y = np.full(len(X), None)
    y[np.argmax(truth == 0)] = y[np.argmax(truth == 2)] = "one class so far"
    assert set(truth[rows_to_label(X, 4, y)]) == {1, 3, 4, 5}
    assert rows_to_label(X, 6, [None] * len(X)).tolist() == rows_to_label(X, 6).tolist()


def test_tables_and_texts_give_positions():
    texts = ["rain and wind today", "more wind and rain", "our team won it", "the team won again"]
    assert sorted(rows_to_label(texts, 2) // 2) == [0, 1]
    table = pd.DataFrame({"size": [1, np.nan, 9, 9.5], "kind": list("aabb")}, index=list("wxyz"))
    assert sorted(rows_to_label(table, 2) // 2) == [0, 1]


def test_copies_come_only_when_no_other_row_is_left():
    copies = np.repeat([[0.0], [1.0], [2.5]], 4, axis=0)
    found = rows_to_label(copies, 5)
    assert len(set(found)) == 5 and set(found[:3] // 4) == {0, 1, 2}


@pytest.mark.parametrize("n", [-1, 2.5, 161])
def test_impossible_budgets_are_refused(n):
    with pytest.raises((ValueError, TypeError), match="n="):
        rows_to_label(X, n)
