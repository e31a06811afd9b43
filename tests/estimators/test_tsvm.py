from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.optimize import minimize
from sklearn import config_context
from sklearn.datasets import make_blobs, make_circles
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from sslcore import TransductiveSVM
from sslcore.datasets import gaussians, hide_labels
from sslcore.numerics.balance import balanced_labels

SOLVERS = ["switching", "cccp"]


def problem(n=200, dim=5, delta=1.5, seed=0):
    X, truth = gaussians(n, dim, delta, seed)
    return X, hide_labels(truth, 2, seed), truth


def libsvm_objective(X, signs, costs):
    svm = SVC(kernel="linear", tol=1e-6).fit(X, signs, sample_weight=costs)
    w, b = svm.coef_[0], svm.intercept_[0]
    return w @ w / 2 + costs @ np.maximum(0, 1 - signs * (X @ w + b))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_with_every_row_labeled_it_is_libsvms_machine(kernel):
    X, truth = gaussians(80, 3, 1.0)
    ours = TransductiveSVM(2.0, kernel=kernel, gamma=0.3, tol=1e-7).fit(X, truth)
    peer = SVC(C=2.0, kernel=kernel, gamma=0.3, tol=1e-8).fit(X, truth)
    assert_allclose(ours.decision_function(X + 0.1), peer.decision_function(X + 0.1), atol=5e-3)


def test_the_objective_is_the_svm_optimum_for_its_guesses_and_they_are_balanced():
    X, y, _ = problem()
    model = TransductiveSVM(1.0, 0.5, leeway=0).fit(X, y)
    labels = y.copy()
    labels[y < 0] = model.history_[-1].guesses
    optimum = libsvm_objective(X, 2 * labels - 1, np.where(y < 0, 0.5, 1))
    assert model.objective_ == pytest.approx(optimum, rel=2e-3)
    assert all(stage.guesses.mean() == 0.5 for stage in model.history_[1:])


@pytest.mark.slow
def test_on_a_dozen_points_it_mostly_finds_the_optimum_by_enumeration():
    ratios = []
    for seed in range(3):
        X, y, _ = problem(16, 2, 1.5, seed)
        U, best = np.flatnonzero(y < 0), np.inf
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for positives in combinations(U, 6):
                signs = np.where(y == 1, 1, -1)
                signs[list(positives)] = 1
                best = min(best, libsvm_objective(X, signs, np.ones(16)))
        ratios.append(TransductiveSVM(1.0, leeway=0).fit(X, y).objective_ / best)
    assert min(ratios) > 1 - 1e-4
    assert np.median(ratios) < 1.005


def test_cccp_holds_the_mean_score_and_ends_at_a_local_minimum_of_the_hat_objective():
    X, y, _ = problem()
    model = TransductiveSVM(1.0, solver="cccp", balance=[0.4, 0.6], tol=1e-6).fit(X, y)
    assert model.decision_function(X[y < 0]).mean() == pytest.approx(0.2)

    def objective(w):
        z = (X - X[y < 0].mean(axis=0)) @ w + 0.2
        return w @ w / 2 + np.maximum(0, 1 - np.where(y < 0, np.abs(z), (2 * y - 1) * z)).sum()

    w = model.coef_[0]
    assert model.objective_ == pytest.approx(objective(w))
    nearby = minimize(objective, w, method="Nelder-Mead", bounds=np.c_[w - 0.01, w + 0.01])
    assert nearby.fun > model.objective_ * (1 - 1e-4)


def heavy_tails(seed):
    truth = np.arange(400) % 2
    return np.random.default_rng(seed).standard_t(6, (400, 30)) + 0.9 * truth[:, None], truth


def word_counts(seed):
    rng, truth = np.random.default_rng(seed), np.arange(400) % 2
    topics = rng.dirichlet(np.ones(500), 2)
    return sparse.csr_array(rng.poisson(25 * topics[truth]).astype(float)), truth


def four_blobs(seed):
    return make_blobs(400, centers=4.5 * np.eye(4, 20), random_state=seed)


def rings(seed):
    return make_circles(200, noise=0.06, factor=0.4, random_state=seed)


@pytest.mark.parametrize(
    ("draw", "options"),
    [
        (heavy_tails, {}),
        (word_counts, {}),
        (four_blobs, {}),
        (heavy_tails, {"solver": "cccp"}),
        (rings, {"kernel": "rbf", "n_landmarks": 60}),
    ],
)
@pytest.mark.slow
def test_it_beats_the_supervised_svm(draw, options):
    gains = []
    for seed in range(20, 28):
        X, truth = draw(seed)
        y = hide_labels(truth, 3, seed)
        both = [TransductiveSVM(C_star=c, **options).fit(X, y).transduction_ for c in (0, None)]
        gains.append(np.mean(both[1] == truth) - np.mean(both[0] == truth))
    assert np.mean(gains) > 2 * stats.sem(gains)


def test_misleading_label_shares_do_not_cut_through_a_clear_cluster():
    X, truth = make_blobs([320, 80], centers=[[0, 0], [6, 3]], random_state=0)
    y = hide_labels(truth, 3)
    assert TransductiveSVM().fit(X, y).score(X, truth) > 0.98
    assert TransductiveSVM(balance=[0.8, 0.2]).fit(X, y).score(X, truth) > 0.98
    assert TransductiveSVM(leeway=0).fit(X, y).score(X, truth) < 0.85


def test_a_class_between_two_others_is_not_masked():
    X, truth = make_blobs(300, centers=[[-6, 0], [0, 0], [6, 0]], random_state=0)
    assert TransductiveSVM().fit(X, hide_labels(truth, 2)).score(X, truth) > 0.97


@pytest.mark.parametrize("solver", SOLVERS)
def test_sparse_input_and_a_far_origin_change_nothing(solver):
    X, y, _ = problem(delta=2.5)
    model = TransductiveSVM(solver=solver, tol=1e-6)
    expected = model.fit(X, y).decision_function(X)
    for other in (sparse.csr_array(X), X + 1e6):
        assert_allclose(model.fit(other, y).decision_function(other), expected, atol=0.01)


@pytest.mark.slow
def test_warm_starts_keep_the_refits_few_even_with_no_gap():
    for seed in range(4):
        X, y, _ = problem(2000, 2, 0.9, seed)
        assert TransductiveSVM().fit(X, y).n_iter_ < 80


def test_balanced_labels_meet_the_shares_of_several_classes():
    scores = np.random.default_rng(0).normal(size=(4, 1000)) + [[3], [0], [0], [-1]]
    shares = np.array([0.1, 0.2, 0.3, 0.4])
    assert_allclose(
        np.bincount(balanced_labels(scores, np.array([shares, shares]))), 1000 * shares, atol=5
    )


def test_a_kernel_too_large_is_refused():
    with pytest.raises(ValueError, match="300,000 rows.*Lower n_landmarks to 333"):
        TransductiveSVM(kernel="rbf").fit(np.zeros((300_000, 1)), np.arange(300_000) % 2)


def test_running_out_of_refits_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        TransductiveSVM(max_iter=1, tol=1e-9).fit(*problem()[:2])


@pytest.mark.parametrize(
    "bad",
    [
        {"C": 0},
        {"C": "big"},
        {"C_star": -1},
        {"kernel": "poly"},
        {"solver": "exact"},
        {"balance": [0.5, 0.6]},
        {"balance": "yes"},
        {"balance": [1.0]},
        {"n_landmarks": 10**5},
    ],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        TransductiveSVM(**bad).fit(*problem()[:2])


def test_rounding_error_does_not_split_equal_scores_at_the_cut():
    z, half = np.array([-1, 0.7, 0.7, 0.7, 0.7, 2]), np.full((2, 2), 0.5)
    for seed in range(5):
        noisy = z + 1e-15 * np.random.default_rng(seed).normal(size=6)
        assert balanced_labels(np.array([-noisy, noisy]) / 2, half).tolist() == [0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_column_in_other_units_is_rescaled_unless_that_is_turned_off(kernel):
    X, y, truth = problem(100, delta=3)
    X = np.c_[X, np.random.default_rng(1).normal(5e4, 2e4, 100)]
    on, off = (TransductiveSVM(kernel=kernel, rescale=r).fit(X, y) for r in (True, False))
    assert on.score(X, truth) > 0.9 > off.score(X, truth)
    if kernel == "linear":
        assert_allclose(X @ on.coef_[0] + on.intercept_, on.decision_function(X), atol=1e-9)


def test_the_textbook_setting_takes_x_as_it_is_given():
    X, y, _ = problem(60)
    X = X * [1, 1, 1, 1, 1000]
    auto, off = (TransductiveSVM(leeway=0, rescale=r).fit(X, y) for r in ("auto", False))
    assert_allclose(auto.coef_, off.coef_)
