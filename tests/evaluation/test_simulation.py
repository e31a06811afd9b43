import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from sslcore.datasets import chapter_moons
from sslcore.evaluation.simulation import accuracy_table, fresh_draw, noisy_labels, unsettled


def test_table_48_2_has_the_textbooks_counts():
    assert_allclose(accuracy_table(*chapter_moons()).accuracy * 394, [370, 392, 392])


def test_fresh_draws_differ_and_reveal_three_true_labels_of_each_class():
    X, y, y_true = fresh_draw(1)
    assert np.bincount(y + 1).tolist() == [394, 3, 3]
    assert_array_equal(y[y != -1], y_true[y != -1])
    assert_array_equal(X, fresh_draw(1)[0])
    assert not np.allclose(X, fresh_draw(2)[0])


def test_the_flipped_mask_marks_exactly_the_wrong_labels():
    y_true = np.repeat([0, 1], 50)
    y, flipped = noisy_labels(y_true, per_class=10, flips=3)
    assert_array_equal(flipped, (y != -1) & (y != y_true))
    assert np.bincount(y_true[flipped]).tolist() == [3, 3]
    assert np.count_nonzero(y != -1) == 20


def test_a_path_settles_one_node_a_step():
    path = np.eye(8, k=1) + np.eye(8, k=-1)
    y = np.array([0, -1, -1, -1, -1, -1, -1, 1])
    assert unsettled(path, y, 4).tolist() == [2, 1, 0, 0]  # a tie counts as class 0
