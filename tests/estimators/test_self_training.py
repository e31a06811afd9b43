import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits, load_wine, make_blobs, make_classification
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    LogisticRegressionCV,
    RidgeClassifier,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import SVC, LinearSVC

from sslcore import CoTraining, EntropyMinimization, SelfTraining
from sslcore.datasets import gaussians, hide_labels

X, truth = make_blobs(300, 8, centers=4, cluster_std=5, random_state=0)
X = X / 5
y = hide_labels(truth, 5)
digits, digit = load_digits(return_X_y=True)

GENERATORS = {
    "gaussians": lambda seed: gaussians(300, 20, 2, seed),
    "unequal classes": lambda seed: make_blobs(
        [240, 60], centers=[[0.6] * 12, [-0.6] * 12], random_state=seed
    ),
    "hypercube": lambda seed: make_classification(
        300,
        30,
        n_informative=6,
        n_classes=3,
        n_clusters_per_class=1,
        class_sep=2,
        random_state=seed,
    ),
    "digits": lambda seed: (digits[seed::6], digit[seed::6]),
}


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize(
    ("model", "twin"),
    [
        (SelfTraining(), SelfTraining(threshold=1.0)),
        (SelfTraining(KNeighborsClassifier(3)), SelfTraining(KNeighborsClassifier(3), 1.0)),
        (EntropyMinimization(), EntropyMinimization(0)),
    ],
    ids=["default", "neighbors", "entropy"],
)
@pytest.mark.slow
def test_defaults_beat_the_supervised_twin(model, twin, generator):
    gains = []
    for seed in range(6):
        X, truth = GENERATORS[generator](seed)
        y = hide_labels(truth, 3, seed)
        gains.append(model.fit(X, y).score(X, truth) - twin.fit(X, y).score(X, truth))
    assert np.mean(gains) > 0


@pytest.mark.parametrize("model", [SelfTraining(), EntropyMinimization()])
def test_a_column_in_huge_units_does_not_drown_the_rest(model):
    X, truth = load_wine(return_X_y=True)  # proline spreads 2,500 times as widely as some columns
    scores = [model.fit(X, hide_labels(truth, 4, seed)).score(X, truth) for seed in range(5)]
    assert np.mean(scores) > 0.85


def test_a_threshold_of_one_is_the_supervised_fit():
    alone = LogisticRegression().fit(X[y >= 0], y[y >= 0])
    model = SelfTraining(LogisticRegression(), 1.0).fit(X, y)
    assert_allclose(model.predict_proba(X), alone.predict_proba(X))


@pytest.mark.parametrize("threshold", [0.6, 0.9])
@pytest.mark.parametrize(
    ("learner", "warm_start"),
    [
        (LogisticRegression(), False),
        (LogisticRegression(solver="newton-cholesky", tol=1e-10), True),
        (GaussianNB(), True),
        (KNeighborsClassifier(), True),
    ],
)
def test_frozen_labels_agree_with_scikit_learn_round_by_round(learner, warm_start, threshold):
    theirs = SelfTrainingClassifier(learner, threshold=threshold, max_iter=None).fit(X, y)
    ours = SelfTraining(learner, threshold, warm_start=warm_start).fit(X, y)
    assert len(ours.round_labels_) > 1
    for t, labels in enumerate(ours.round_labels_):
        assert_array_equal(labels, np.where(theirs.labeled_iter_ <= t, theirs.transduction_, -1))
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-7)


def test_a_warm_start_saves_solver_steps():
    warm, cold = (
        SelfTraining(LogisticRegression(), 0.9, warm_start=w).fit(X, y) for w in (True, False)
    )
    assert warm.estimator_.n_iter_[0] < cold.estimator_.n_iter_[0]
    assert np.mean(warm.transduction_ == cold.transduction_) > 0.99


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "container", [np.array, np.float32, np.ndarray.tolist, sparse.coo_matrix, pd.DataFrame]
)
@pytest.mark.parametrize("options", [{}, {"fit_intercept": False}, {"class_weight": "balanced"}])
def test_the_last_warm_fit_is_scikit_learns_fit_of_the_last_labels(n_classes, container, options):
    keep = truth < n_classes
    rows, learner = container(X[keep]), LogisticRegression(tol=1e-6, max_iter=1000, **options)
    if container is pd.DataFrame:
        rows.columns = list("abcdefgh")
    model = SelfTraining(learner).fit(rows, np.array([*"pqrs", None])[y[keep]])
    ours, theirs = model.estimator_, learner.fit(rows, model.transduction_)
    assert {name for name in vars(theirs) if name.endswith("_")} <= set(vars(ours))
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-2)
    assert_array_equal(ours.predict(rows), theirs.predict(rows))
    assert_allclose(model.predict_proba(rows), theirs.predict_proba(rows), atol=2e-3)
    assert_allclose(model.predict_proba(rows), ours.predict_proba(rows), atol=1e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_logistic_learner_keeps_the_precision_of_x(dtype):
    model = SelfTraining(LogisticRegression()).fit(X.astype(dtype), y)
    assert model.predict_proba(X.astype(dtype)).dtype == model.estimator_.coef_.dtype == dtype


def test_a_logistic_learner_still_reports_its_troubles():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        SelfTraining(LogisticRegression(max_iter=2)).fit(X, y)
    with pytest.raises(ValueError, match="'tol' parameter"):
        SelfTraining(LogisticRegression(tol=-1)).fit(X, y)
    with pytest.raises(ValueError, match="NaN"):
        SelfTraining(LogisticRegression()).fit(np.where(y[:, None] < 0, np.nan, X), y)


@pytest.mark.filterwarnings("ignore::FutureWarning")  # its own defaults are changing
def test_a_subclass_with_no_warm_start_option_is_accepted():
    model = SelfTraining(LogisticRegressionCV(cv=2), fraction=1).fit(X, y)
    assert model.score(X, truth) > 0.8


def test_a_fraction_admits_that_share_of_each_predicted_class():
    model = SelfTraining(LogisticRegression(), fraction=0.25).fit(X, y)
    P = LogisticRegression().fit(X[y >= 0], y[y >= 0]).predict_proba(X[y < 0])
    first = model.round_labels_[1, y < 0]
    for c in range(4):
        confidence = P[P.argmax(axis=1) == c, c]
        expected = np.sort(confidence)[-int(np.ceil(len(confidence) / 4)) :]
        assert_allclose(np.sort(P[first == c, c]), expected)
    assert model.history_["admitted"][[0, -1]].tolist() == [0, 280]
    assert model.n_iter_ == 4


def test_only_reevaluation_revises_a_pseudo_label():
    def revisions(reevaluate):
        labels = SelfTraining(threshold=0.7, reevaluate=reevaluate).fit(X, y).round_labels_
        assert (labels[:, y >= 0] == y[y >= 0]).all()
        return np.sum((labels[:-1] >= 0) & (labels[1:] != labels[:-1]))

    assert revisions(False) == 0 < revisions(True)


@pytest.mark.parametrize("options", [{}, {"threshold": 0.8}, {"reevaluate": True}])
def test_balanced_selection_keeps_a_large_class_from_swamping(options):
    X, truth = make_blobs([270, 30], centers=[[-3, 0], [3, 0]], random_state=0)
    y = hide_labels(truth, 3)
    free, balanced = (
        np.bincount(SelfTraining(balanced=b, **options).fit(X, y).round_labels_[-1] + 1)[-2:]
        for b in (False, True)
    )
    assert free[0] > 5 * free[1]
    assert balanced[0] == balanced[1] > 20


@pytest.mark.filterwarnings("ignore:threshold=0.95 admitted none")
def test_holdout_sharpens_a_timid_learner_so_that_rows_pass():
    X, y = digits[:600] / 16, hide_labels(digit[:600], 8)
    plain = SelfTraining(LogisticRegression(), 0.95).fit(X, y)
    scaled = SelfTraining(LogisticRegression(), 0.95, holdout=0.5).fit(X, y)
    first = scaled.round_labels_[1]
    assert plain.history_["admitted"][-1] < 0.01 * np.sum(y < 0)
    assert scaled.history_["admitted"][1] > 50
    assert np.mean((first == digit[:600])[first >= 0]) > 0.95
    assert np.bincount(scaled.round_labels_[0] + 1)[1:].tolist() == 10 * [4]
    assert_array_equal(scaled.transduction_[y >= 0], y[y >= 0])


@pytest.mark.parametrize(
    "learner", [LinearSVC(), RidgeClassifier(), SVC(decision_function_shape="ovo")]
)
@pytest.mark.parametrize("n_classes", [2, 4])
def test_decision_scores_are_enough(learner, n_classes):
    keep = truth < n_classes
    model = SelfTraining(learner).fit(X[keep], y[keep])
    assert model.score(X[keep], truth[keep]) > 0.8
    assert np.mean(model.predict(X) == model.estimator_.predict(X)) > 0.99


@pytest.mark.parametrize("container", [list, np.array, pd.Series, "frame"])
def test_a_text_pipeline_learns_words_that_no_label_holds(container):
    texts = ["goal", "vote", *5 * ["goal match", "vote senate"]]
    y, words = ["sport", "politics", *10 * [None]], TfidfVectorizer()
    if container == "frame":
        words = make_column_transformer((words, "body"))

        def container(rows):
            return pd.DataFrame({"body": rows}, index=np.arange(len(rows))[::-1])

    model = SelfTraining(make_pipeline(words, LogisticRegression())).fit(container(texts), y)
    assert model.predict(container(["match", "senate"])).tolist() == ["sport", "politics"]


def test_the_learner_sees_class_names_and_is_left_unfitted():
    learner = LogisticRegression(class_weight={"a": 1, "b": 1, "c": 1, "d": 2})
    model = SelfTraining(learner).fit(X, np.array([*"abcd", None])[y])
    assert model.estimator_.classes_.tolist() == list("abcd")
    assert not hasattr(learner, "coef_")
    assert not learner.warm_start


def test_a_forest_is_seeded_and_regrown_even_if_it_asks_for_a_warm_start():
    first, second = (
        SelfTraining(RandomForestClassifier(5, warm_start=w)).fit(X, y) for w in (True, False)
    )
    assert_array_equal(first.predict_proba(X), second.predict_proba(X))


def test_running_out_of_rounds_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model = SelfTraining(max_iter=2).fit(X, y)
    assert len(model.round_labels_) == 3
    assert set(model.transduction_) == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": LinearRegression()}, "neither predict_proba nor decision_function"),
        ({"estimator": "logistic"}, "Pass a classifier such as"),
        ({"threshold": 95}, "threshold=95"),
        ({"fraction": 0}, "fraction=0"),
        ({"holdout": 0.5}, "has one label.*holdout=0"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        SelfTraining(**options).fit(X, hide_labels(truth, 1))


def test_the_default_learner_separates_many_classes_in_few_columns():
    centers = np.indices((5, 5)).reshape(2, -1).T
    X, truth = make_blobs(500, centers=centers, cluster_std=0.1, random_state=0)
    assert SelfTraining().fit(X, hide_labels(truth, 2)).score(X, truth) > 0.95


both_wrappers = pytest.mark.parametrize("wrapper", [SelfTraining, CoTraining])


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("container", [np.array, list, pd.Series])
def test_weights_follow_their_rows_into_the_learner(piped, container):
    weights = np.random.default_rng(0).uniform(0.1, 2, len(X))
    learner = make_pipeline(StandardScaler(), GaussianNB()) if piped else GaussianNB()
    model = SelfTraining(learner, 0.9).fit(X, y, sample_weight=container(weights))
    labels = model.round_labels_[-1]
    last = model.estimator_[-1] if piped else model.estimator_
    assert_allclose(last.class_count_, np.bincount(labels[labels >= 0], weights[labels >= 0]))


@both_wrappers
def test_the_default_learner_and_a_named_step_take_weights(wrapper):
    weights = np.where(truth == 0, 0.01, 1)
    plain, weighted = (
        wrapper().fit(X, y, w).predict_proba(X)[:, 0].mean() for w in (None, weights)
    )
    assert weighted < 0.9 * plain
    piped = wrapper(make_pipeline(LogisticRegression()))
    by_step = piped.fit(X, y, logisticregression__sample_weight=weights).round_labels_[1]
    assert not np.array_equal(by_step, piped.fit(X, y).round_labels_[1])


@both_wrappers
def test_weights_that_cannot_be_used_are_refused(wrapper):
    with pytest.raises(ValueError, match="KNeighborsClassifier.fit takes no sample_weight"):
        wrapper(KNeighborsClassifier()).fit(X, y, np.ones(300))
    with pytest.raises(ValueError, match="sample_weight has 20"):
        wrapper().fit(X, y, np.ones(20))


@both_wrappers
def test_a_stack_that_has_no_predict_proba_until_it_is_fitted_is_accepted(wrapper):
    stack = StackingClassifier([("ridge", RidgeClassifier())], cv=2)
    assert wrapper(stack, fraction=1).fit(X, y).score(X, truth) > 0.7


@both_wrappers
def test_a_threshold_that_admits_nothing_says_so_unless_it_is_one(wrapper):
    with pytest.warns(UserWarning, match="threshold=0.99 admitted none of the 280") as caught:
        wrapper(RidgeClassifier(), threshold=0.99).fit(X, y)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        wrapper(RidgeClassifier(), threshold=1.0).fit(X, y)


def test_a_learner_that_cannot_read_a_column_has_it_named():
    with pytest.raises(ValueError, match="Column 'soil'.*get_dummies"):
        SelfTraining(GaussianNB()).fit(pd.DataFrame({"x": X[:, 0], "soil": "clay"}), y)
