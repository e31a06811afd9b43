"""The models that only `compare` uses."""

import numpy as np
from numpy.testing import assert_allclose

from sslcore.evaluation.extra_models import MutualPropagation, Whitener
from sslcore.maths.neighbors import Neighbors


def test_a_one_sided_edge_is_faint_and_a_mutual_one_is_strong():
    X = np.array([[0.0], [1.0], [3.0]])  # row 2's nearest is row 1, which prefers row 0
    W = MutualPropagation(1).fit(X, [0, -1, 1], neighbors=Neighbors(X, 1)).graph_
    assert_allclose(W.toarray(), [[0, 1.02, 0], [1.02, 0, 0.01], [0, 0.01, 0]])


def test_whitening_evens_out_strong_directions_and_leaves_an_empty_one_empty():
    A = np.random.default_rng(0).normal(size=(500, 2)) * [1, 3]
    variances = Whitener().fit_transform(np.c_[A, A.sum(axis=1)]).var(axis=0, ddof=1)
    assert_allclose(variances.sum(), 1)
    assert variances[0] < 1e-12 and variances[1] > 0.6 * variances[2]
