"""The rule for unlabeled rows, and cross-validation on real labels."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sslcore import LabeledKFold, datasets
from sslcore.inputs.labels import encode_labels, read_labels

TEXT, WHOLE = ["ash", None, "elm", None], [4, None, 8, None]


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["ash", -1, "elm", -1], ["ash", "elm"]),
        (np.array(["ash", -1, "elm", -1]), ["ash", "elm"]),
        (["ash", "-1.0", "elm", " -1"], ["ash", "elm"]),
        (["ash", "", "elm", "  "], ["ash", "elm"]),
        (["ash", np.nan, "elm", pd.NA], ["ash", "elm"]),
        (TEXT, ["ash", "elm"]),
        (pd.Series(TEXT, dtype="string", index=[9, 3, 1, 0]), ["ash", "elm"]),
        (pd.Series(TEXT, dtype="category"), ["ash", "elm"]),
        (pd.Categorical(TEXT, categories=["oak", "elm", "ash"]), ["ash", "elm"]),
        ([4, -1, 8, -1], [4, 8]),
        ([4, "", 8, ""], [4, 8]),
        (np.array([4, np.nan, 8, np.nan], dtype="float32"), [4, 8]),
        (pd.Series(WHOLE, dtype="Int64"), [4, 8]),
        (np.ma.masked_equal([4, 0, 8, 0], 0), [4, 8]),
        (pd.Series([False, None, True, None], dtype="boolean"), [False, True]),
        ([-1, np.nan, 1, np.nan], [-1, 1]),
        (["-1", "", "1", ""], ["-1", "1"]),
        ([2**53, None, 2**53 + 1, None], [2**53, 2**53 + 1]),
        (pd.Categorical(["Spam", None, "spam", None]), ["Spam", "spam"]),
        (pd.Categorical(["none", None, "some", None]), ["none", "some"]),
    ],
)
def test_every_way_of_leaving_a_row_unlabeled_gives_the_same_codes(y, classes):
    found, codes = encode_labels(y)
    assert found.tolist() == classes
    assert codes.tolist() == [0, -1, 1, -1]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([-1, 1, -1, 1], "only one class, 1.*NaN or None"),
        ([-1, -1], "None of the 2 rows"),
        ([None, ""], "None of the 2 rows"),
        (["Spam", "spam", "spam ", "ham"], "'Spam', 'spam', 'spam '.*Categorical"),
        (["1", "1.0", "2"], "'1', '1.0'"),
        (["ash", "elm", "N/A"], "'N/A'.*unlabeled"),
        (np.array(["ash", "elm", np.nan]), "'nan'.*unlabeled"),
        (["ash", "elm", "-1", None], "'-1'.*unlabeled"),
        (["ash", "elm", -1, None], "mixes text"),
        ([1, "1", 2], "mixes text"),
        ([0.5, 1.5], "continuous"),
        ([0, np.inf], "continuous"),
        (np.eye(3), "1d array"),
    ],
)
def test_ambiguous_labels_are_refused_with_the_cause(y, message):
    with pytest.raises(ValueError, match=message):
        encode_labels(y)


def test_minus_one_stays_a_class_in_a_part_with_no_missing_value():
    assert read_labels([-1, 1], classes=np.array([-1, 1]))[0].all()
    assert read_labels([-1, 1], classes=np.array([0, 1]))[0].tolist() == [False, True]


def test_folds_hold_out_each_label_once_and_never_a_lone_label_or_an_unlabeled_row():
    y = np.array([0] * 10 + [1] * 5 + [2] + [-1] * 20)
    folds = list(LabeledKFold(5).split(y, y))
    assert_array_equal(np.sort(np.concatenate([test for _, test in folds])), np.arange(15))
    for train, test in folds:
        assert np.bincount(y[test]).tolist() == [2, 1]
        assert_array_equal(np.sort(np.r_[train, test]), np.arange(len(y)))


def test_too_few_labels_for_the_folds_is_an_error():
    y = [0, 0, 1, -1, -1, -1]
    with pytest.raises(ValueError, match="Only 2 labels.*Lower n_splits"):
        list(LabeledKFold(5).split(y, y))


@pytest.mark.parametrize("names", [[0, 1], [-1, 1], ["ash", "elm"], [False, True]])
def test_hidden_labels_read_back_as_hidden(names):
    truth = np.repeat(names, 10)
    labeled, labels = read_labels(datasets.hide_labels(truth, 3))
    assert labels.tolist() == truth[labeled].tolist() == np.repeat(names, 3).tolist()
