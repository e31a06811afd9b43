"""The models that only `compare` uses."""

import numpy as np
from numpy.testing import assert_allclose

from sslcore.evaluation.extra_models import CentredRidge, MutualPropagation
from sslcore.maths.neighbors import Neighbors


def test_a_one_sided_edge_is_faint_and_a_mutual_one_is_strong():
    X = np.array([[0.0], [1.0], [3.0]])  # row 2's nearest is row 1, which prefers row 0
    W = MutualPropagation(3).fit(X, [0, -1, 1], neighbors=Neighbors(X, 1)).graph_
    assert_allclose(W.toarray(), [[0, 1.02, 0], [1.02, 0, 0.01], [0, 0.01, 0]])


def test_centred_ridge_cuts_at_the_mean_of_all_rows_and_not_between_the_labels():
    model = CentredRidge(0.1).fit(np.array([[-1.0], [9.0]]), np.array([0, 1]))
    assert model.predict(np.array([[-0.1], [0.1], [3.0]])).tolist() == [0, 1, 1]
