"""The representations that the models of `compare` are fitted on."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from sslcore.evaluation.spaces import Space, leading_components
from sslcore.maths.neighbors import Neighbors


def test_texts_that_differ_only_in_words_of_their_own_are_one_node():
    """Otherwise the processor's rounding would choose their neighbours."""
    shared = np.random.default_rng(0).random((300, 80)) < 0.1
    shared[:30] = shared[0]
    X = sparse.csr_array(normalize(np.c_[shared, np.eye(300)]))
    many = leading_components(Space("", X), None, seed=0)[1]
    assert len(set(Neighbors(many.Z).node[:30])) == 1
