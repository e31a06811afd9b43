"""A rare class does not vanish by default, and is not inflated where it is truly rare."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.metrics import balanced_accuracy_score

import sslcore

TEXTBOOK = {
    "SelfTraining": {"threshold": 0.5},
    "CoTraining": {"threshold": 0.5},
    "EntropyMinimization": {"unlabeled_weight": 0.01},
    "TransductiveSVM": {"leeway": 0},
    "PseudoLabelNetwork": {"align": False},
}
each_method = pytest.mark.parametrize("name", TEXTBOOK)


def build(name, **options):
    steps = {"n_steps": 100} if name == "PseudoLabelNetwork" else {}
    return getattr(sslcore, name)(**options, **steps)


def wide_noise(seed):
    """One row in ten is of the rare class, and 400 weak columns tell the classes apart."""
    truth = (np.arange(600) % 10 == 0).astype(int)
    X = np.random.default_rng(seed).normal(size=(600, 400)) + 0.2 * truth[:, None]
    return X, np.where(np.arange(600) < 60, truth, -1), truth


@pytest.mark.slow
@each_method
def test_a_rare_class_keeps_its_rows_among_many_columns(name):
    for seed in range(3):
        X, y, truth = wide_noise(seed)
        model = build(name).fit(X, y)
        assert 0.05 < model.transduction_[y < 0].mean() < 0.15
        assert balanced_accuracy_score(truth[y < 0], model.transduction_[y < 0]) > 0.6
        if model.class_shifts_.any():
            assert_array_equal(model.predict(X)[y < 0], model.transduction_[y < 0])
    assert not build(name, **TEXTBOOK[name]).fit(X, y).class_shifts_.any()


@pytest.mark.parametrize("name", ["SelfTraining", "CoTraining", "EntropyMinimization"])
def test_a_clear_class_that_was_labeled_more_often_is_not_inflated(name):
    X, truth = make_blobs([570, 30], centers=[[0, 0], [7, 7]], shuffle=False, random_state=0)
    y = truth.copy()
    y[60:585] = -1  # a fifth of the labels, and 3% of the other rows
    model = build(name).fit(X, y)
    assert not model.class_shifts_.any()
    assert_array_equal(model.transduction_, truth)
