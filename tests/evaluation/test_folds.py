import numpy as np
import pytest
from scipy import sparse

from sslcore.evaluation.folds import make_folds, related_rows
from sslcore.evaluation.sampling import check_sample


def folds_of(codes, related=None, testable=None):
    related = np.arange(len(codes)) if related is None else related
    return make_folds(codes, related, codes >= 0 if testable is None else testable, 0)


@pytest.mark.parametrize("per_class", [2, 3, 5])
def test_with_few_labels_each_fold_takes_one_of_every_class(per_class):
    codes = np.arange(6 * per_class) % 6
    assert [sorted(codes[fold]) for fold in folds_of(codes)] == [list(range(6))] * per_class


def test_the_number_of_folds_falls_as_labels_grow():
    assert [len(folds_of(np.arange(n) % 2)) for n in (2, 100, 1000, 5000)] == [0, 8, 5, 3]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_duplicates_and_groups_share_a_fold(form):
    rng = np.random.default_rng(0)
    Z = np.tile(rng.normal(size=(30, 40)) * (rng.random((30, 40)) < 0.3), (3, 1))
    codes, group = np.arange(90) % 2, np.arange(90)
    group[2] = 0
    folds = folds_of(codes, related_rows(form(Z), codes, group))
    assert sorted(np.concatenate(folds)) == list(range(90))
    for fold in folds:
        assert set(np.bincount(fold % 30)) <= {0, 3} and (0 in fold) == (2 in fold)


def test_rows_of_few_categories_are_not_duplicates():
    Z = np.eye(20)[np.arange(100) % 20]
    assert len(set(related_rows(Z, np.zeros(100, int), None))) == 100


def test_only_testable_labels_are_held_out_and_no_class_is_emptied():
    codes, testable = np.array([0, 0, 0, 1, 1, 2, -1]), np.array([0, 1, 1, 1, 1, 1, 0], bool)
    held = np.concatenate(folds_of(codes, testable=testable))
    assert sorted(codes[held]) == [0, 0, 1] and 0 not in held


def test_labels_drawn_class_by_class_are_a_fair_sample_and_easy_ones_are_not():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], [950, 50])
    noise = rng.normal(size=(1000, 4)) / 3
    Z, rows = noise + truth[:, None], np.arange(1000)
    assert check_sample(Z, np.where((rows < 30) | (rows >= 970), truth, -1), rows, 0) == "fair"
    central = np.linalg.norm(noise, axis=1) < 0.35
    assert check_sample(Z, np.where(central, truth, -1), rows, 0) == "shifted"
