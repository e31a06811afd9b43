import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from sslcore import CoTraining
from sslcore.datasets import gaussians, hide_labels, multiple_features
from sslcore.inputs.learner import logistic_regression

X, truth = make_blobs(240, 6, centers=3, cluster_std=3, random_state=0)
X = X / 3
y = hide_labels(truth, 4)
digits, digit, digit_views = multiple_features()

GENERATORS = {
    "blobs": lambda seed: (*make_blobs(300, 20, centers=5, cluster_std=9, random_state=seed), None),
    "one useless view": lambda seed: (*gaussians(300, 20, 2, seed), None),
    "real digits": lambda seed: (digits[seed::5], digit[seed::5], digit_views),
}


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.slow
def test_defaults_beat_the_supervised_twin(generator):
    gains = []
    for seed in range(5):
        X, truth, views = GENERATORS[generator](seed)
        y = hide_labels(truth, 3, seed)
        model, twin = (CoTraining(views=views, threshold=t).fit(X, y) for t in (None, 1.0))
        gains.append(model.score(X, truth) - twin.score(X, truth))
    assert np.mean(gains) > 0.01


def test_each_learner_receives_what_the_other_is_sure_of():
    model = CoTraining(LogisticRegression(), teacher="other", threshold=0.8).fit(X, y)
    first, second = (
        LogisticRegression().fit(V[y >= 0], y[y >= 0]).predict_proba(V[y < 0])
        for V in (X[:, :3], X[:, 3:])
    )
    for received, P in zip(model.round_labels_[1], (second, first), strict=True):
        assert_array_equal(received[y < 0], np.where(P.max(axis=1) > 0.8, P.argmax(axis=1), -1))
    before = np.mean(first.argmax(axis=1) != second.argmax(axis=1))
    after = model.estimators_[0].predict(X[y < 0, :3]) != model.estimators_[1].predict(X[y < 0, 3:])
    assert_allclose(model.history_["disagreement"][[0, -1]], [before, after.mean()])
    assert len(model.history_["disagreement"]) == len(model.round_labels_)


def test_rows_on_which_certain_views_disagree_get_no_pseudo_label():
    tree = DecisionTreeClassifier(random_state=0)
    first, second = (tree.fit(V[y >= 0], y[y >= 0]).predict(V[y < 0]) for V in (X[:, :3], X[:, 3:]))
    model = CoTraining(tree, fraction=1).fit(X, y)
    assert (first != second).any()
    assert_array_equal(model.round_labels_[-1, 0, y < 0], np.where(first == second, first, -1))


def test_a_learner_with_degrees_of_confidence_labels_the_whole_pool():
    model = CoTraining(GaussianNB(), digit_views).fit(digits, hide_labels(digit, 10))
    assert (model.round_labels_[-1] >= 0).all()


@pytest.mark.slow
def test_forests_repeat_on_any_number_of_threads():
    model, y = CoTraining(RandomForestClassifier(5), digit_views), hide_labels(digit, 5)
    with threadpool_limits(1):
        one = model.fit(digits, y).round_labels_
    filters = list(warnings.filters)
    with threadpool_limits(2):
        assert_array_equal(model.fit(digits, y).round_labels_, one)
    assert warnings.filters == filters


def test_combining_naive_bayes_views_is_naive_bayes_on_all_columns():
    X, y = make_blobs([150, 30], 4, cluster_std=9, random_state=0)
    expected = GaussianNB().fit(X, y).predict_proba(X)
    assert_allclose(CoTraining(GaussianNB()).fit(X, y).predict_proba(X), expected, atol=1e-6)


@pytest.mark.parametrize("learner", [None, LogisticRegression()])
@pytest.mark.parametrize(
    ("table", "views"),
    [
        (pd.DataFrame(X, columns=list("abcdef")), (["a", "b"], ["e", "f"])),
        (pd.DataFrame(X, columns=list("abcdef")), ([0, 1], [-2, -1])),
        (X, (slice(2), slice(4, None))),
        (X, (range(2), np.arange(6) > 3)),
        (X.tolist(), np.array([[0, 1], [4, 5]])),
        (sparse.coo_matrix(X), ([0, 1], [4, 5])),
    ],
    ids=["names", "positions", "slices", "range and mask", "lists", "sparse"],
)
def test_ways_to_name_the_views_agree(learner, table, views):
    expected = CoTraining(learner).fit(X[:, [0, 1, 4, 5]], y).transduction_
    model = CoTraining(learner, views).fit(table, y)
    assert_array_equal(model.transduction_, expected)
    assert_array_equal(model.predict(table)[y < 0], expected[y < 0])


def test_two_text_columns_pass_words_along_a_chain():
    pages = pd.DataFrame(
        [("goal", "club"), ("vote", "party"), ("goal", "league"), ("vote", "senate")]
        + [("match", "league"), ("ballot", "senate")],
        columns=["body", "link"],
    )
    learner = make_pipeline(TfidfVectorizer(), logistic_regression(C=100))
    model = CoTraining(learner, ("body", "link"), threshold=0.8)
    model.fit(pages, ["sport", "politics", *4 * [None]])
    assert model.estimators_[0].predict(["match", "ballot"]).tolist() == ["sport", "politics"]
    assert model.predict(pages).tolist() == 3 * ["sport", "politics"]


def test_each_view_may_have_its_own_learner():
    model = clone(CoTraining((LinearSVC(), RandomForestClassifier(5)))).fit(X, y)
    assert [type(fit) for fit in model.estimators_] == [LinearSVC, RandomForestClassifier]
    assert model.score(X, truth) > 0.85


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"views": [[0], [1], [2]]}, "not a pair"),
        ({"views": [[0], [6]]}, "positions from 0 to 5"),
        ({"views": [["a"], ["b"]]}, "column that X does not have"),
        ({"views": [[0], []]}, "empty view"),
        ({"estimator": [GaussianNB()]}, "one classifier, or two"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        CoTraining(**options).fit(X, y)


def test_one_column_of_text_cannot_be_split():
    learner = make_pipeline(TfidfVectorizer(), LogisticRegression())
    with pytest.raises(ValueError, match="no columns to split"):
        CoTraining(learner).fit(["goal", "vote"], [0, 1])
