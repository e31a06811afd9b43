"""The rule for unlabeled rows, and cross-validation on real labels."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score

from sslcore import LabeledKFold, datasets, labeled_scorer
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


def three_kinds(first, second, third, counts=(15, 15, 270)):
    return np.repeat(np.array([first, second, third], dtype=object), counts).tolist()


@pytest.mark.parametrize(
    "word",
    ["unknown", "Unlabelled", "TBD", "??", "--", "missing", "not_labeled", "<UNK>", "n.a.", "todo"],
)
def test_a_word_for_unlabeled_is_refused_unless_declared(word):
    y = three_kinds("cat", "dog", word)
    with pytest.raises(ValueError, match="may mean unlabeled"):
        encode_labels(y)
    assert len(encode_labels(pd.Categorical(y))[0]) == 3


@pytest.mark.parametrize(
    "y",
    [
        ["+", "-", None],
        ["👍", "👎", None],
        ["$", "$$", "$$$", None],
        ["approved", "pending", "rejected", None],
        ["unknown sender", "other", "nato", None],
        [-1, 1] * 100 + [None],
        [-1, 0, 1] * 10 + [None] * 20,
        [-1] * 60 + [0, 1] * 20 + [None] * 900,
        [-2, -1, -1, -1, 0, 1] * 10 + [None],
        [*range(500), None],
        [*range(1000, 60_000, 997)] * 3,
        [1, 2, 99, None],
    ],
    ids=lambda y: ascii(y[:4]),
)
def test_real_classes_that_only_resemble_a_fault_are_kept(y):
    assert set(encode_labels(y)[0]) == set(y) - {None}


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (three_kinds(0, 1, -1) + [np.nan], "-1 in 270 rows.*in 1, .*fillna"),
        (three_kinds(0, 1, -1, (100, 100, 30)) + [None], "-1 in 30 rows"),
        (three_kinds(0, 1, -1) + [None] * 300, "-1 in 270 rows"),
        (three_kinds("0", "1", "-1") + [""], "-1 in 270 rows"),
        (three_kinds(0, 1, -999), "-999, far from"),
        (np.array(three_kinds(0, 1, -1)).astype("uint8"), "255, far from"),
        (np.array([b"cat", b"dog", b"?"]), "'\\?'.*unlabeled"),
        ([*range(150_000, 350_000, 1_234), None], "prices.*qcut"),
        ([f"${price:,}" for price in range(900, 9_000, 321)], "prices"),
        ([*range(100_000, 200_000, 1_000)] * 20, "prices"),
    ],
    ids=range(10),
)
def test_markers_and_amounts_are_not_taken_for_classes(y, message):
    with pytest.raises(ValueError, match=message):
        encode_labels(y)


@pytest.mark.parametrize(
    "kind", ["int8", "float16", "longdouble", ">i4", ">f8", Decimal, Fraction, np.float16]
)
def test_every_number_type_serves_as_labels(kind):
    y = [4, -1, 8, -1]
    found, codes = encode_labels(np.array(y, kind) if type(kind) is str else [*map(kind, y)])
    assert found.tolist() == [4, 8] and found.dtype.kind in "if"
    assert codes.tolist() == [0, -1, 1, -1]


@pytest.mark.parametrize("y", [TEXT, WHOLE, [False, None, True, None]])
def test_polars_and_arrow_columns_serve_as_labels(y):
    pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    arrow = pa.chunked_array([y])
    for column in (pl.Series(y), arrow, pd.Series(y, dtype=pd.ArrowDtype(arrow.type))):
        found, codes = encode_labels(column)
        assert found.tolist() == y[::2]
        assert codes.tolist() == [0, -1, 1, -1]


def test_minus_one_is_not_scored_by_a_model_that_has_no_such_class():
    assert read_labels([-1, None, 1], classes=np.array([0, 1]))[0].tolist() == [False, False, True]


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_apart_and_every_training_set_has_every_class(seed):
    rng = np.random.default_rng(seed)
    groups = rng.choice(list("abcdefghijkl"), 200)
    y = np.where(rng.random(200) < 0.7, -1, rng.integers(2, size=200))
    y[np.isin(groups, ["a", "b"])], y[groups == "c"] = 2, 3  # in two groups, and in only one
    folds = list(LabeledKFold(3, random_state=seed).split(y, y, groups))
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert set(y[train]) == {-1, 0, 1, 2, 3}
    held = np.sort(np.concatenate([test for _, test in folds]))
    assert_array_equal(held, np.flatnonzero((y >= 0) & (y != 3)))


@pytest.mark.parametrize(
    ("groups", "message"),
    [("aabb", "Only 0 labeled groups"), ("abc", "groups has 3"), (["a", None, *"bc"], "row 1")],
)
def test_unusable_groups_are_refused(groups, message):
    with pytest.raises(ValueError, match=message):
        list(LabeledKFold(2).split(np.eye(4), [0, 0, 1, 1], list(groups)))


def test_a_scorer_may_be_a_name_or_either_kind_of_plain_function():
    X, y = np.zeros((5, 1)), [0, 0, 0, 1, -1]
    model = DummyClassifier().fit(X[:4], y[:4])
    for scoring in ("accuracy", accuracy_score, lambda m, X, y: np.mean(m.predict(X) == y)):
        assert labeled_scorer(scoring)(model, X, y) == 0.75
    for metric in (log_loss, roc_auc_score):
        with pytest.raises(ValueError, match="make_scorer"):
            labeled_scorer(metric)
