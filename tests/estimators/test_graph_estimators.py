import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits, make_circles, make_swiss_roll
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph
from sklearn.utils.estimator_checks import check_estimator

from sslcore import AnchorPropagation, LabelPropagation, LabelSpreading, PoissonLearning
from sslcore.datasets import chapter_moons, gaussians, hide_labels, moons
from sslcore.maths.neighbors import Neighbors

pytestmark = pytest.mark.filterwarnings("error")
GRAPHS = [LabelPropagation, LabelSpreading, PoissonLearning]
each_graph = pytest.mark.parametrize("Model", GRAPHS)
each_model = pytest.mark.parametrize("Model", [*GRAPHS, AnchorPropagation])
_ = -1


def column(values):
    return np.array(values, float)[:, None]


def test_the_textbooks_scores_and_accuracies():
    expected = pd.read_csv(Path(__file__).parents[1] / "data" / "two_moons_expected.csv")
    X, y, truth = chapter_moons()
    for Model, name in [(LabelPropagation, "harmonic"), (LabelSpreading, "spreading")]:
        model = Model(bandwidth="median").fit(X, y)
        assert_allclose(model.graph_.sum(axis=1), expected["degree"], rtol=0, atol=1e-9)
        assert_allclose(model.scores_, expected[[f"{name}_0", f"{name}_1"]], rtol=0, atol=1e-9)
        assert np.sum((model.transduction_ == truth)[y == _]) == 392


@each_model
def test_a_component_without_a_label_follows_the_nearest_reached_point(Model):
    X = column([0, 0.1, 0.2, 3, 3.1, 3.2, 9, 9.1, 9.2])
    model = Model(n_neighbors=2).fit(X, [4, _, _, 8, _, _, _, _, _])
    assert model.transduction_.tolist() == [4] * 3 + [8] * 6
    assert model.unreached_.tolist() == [False] * 6 + [True] * 3
    assert_allclose(model.label_distributions_.sum(axis=1), 1)


@each_graph
def test_unreached_nodes_of_a_precomputed_graph_take_the_prior(Model):
    W = sparse.csr_array(np.kron(np.diag([1, 1, 1, 0]), np.ones((2, 2))))
    model = Model(metric="precomputed").fit(W, [0, _, 1, _, _, _, 1, _])
    assert model.transduction_.tolist() == [0, 0, 1, 1, 1, 1, 1, 1]
    assert np.flatnonzero(model.unreached_).tolist() == [4, 5, 7]
    assert_allclose(model.label_distributions_[model.unreached_], [[1 / 3, 2 / 3]] * 3)
    assert_allclose(model.predict_proba([np.eye(8)[0], np.zeros(8)]), [[1, 0], [1 / 3, 2 / 3]])


@each_graph
def test_a_directed_precomputed_graph_is_symmetrised_and_left_unchanged(Model):
    X, y, truth = chapter_moons()
    W = kneighbors_graph(X, 10, include_self=True)
    before = W.toarray()
    model = Model(metric="precomputed").fit(W, y)
    assert_array_equal(model.graph_.toarray(), np.maximum(before, before.T) - np.eye(400))
    assert_array_equal(W.toarray(), before)
    for unit in (1e-200, 1e200):
        scaled = Model(metric="precomputed", solver="cg").fit(unit * W, y)
        assert_array_equal(scaled.transduction_, model.transduction_)


@pytest.mark.slow
@each_graph
@pytest.mark.filterwarnings("ignore")  # the checks feed noise
def test_scikit_learn_checks_on_a_precomputed_graph(Model):
    """The next test covers what the first two exemptions would have."""
    exempt = {
        "check_classifiers_train": "it passes distances, and here X holds similarities",
        "check_estimators_nan_inf": "its rows with NaN also have the wrong width, reported first",
        "check_classifiers_classes": "it fits on classes -1 and 1, and here -1 means unlabeled",
    }
    check_estimator(Model(metric="precomputed"), expected_failed_checks=exempt, on_skip=None)


@each_graph
def test_precomputed_similarities_are_learned_from_and_must_be_finite(Model):
    X, truth = gaussians(100, delta=3)
    W, y = rbf_kernel(X), hide_labels(truth)
    model = Model(metric="precomputed").fit(W, y)
    assert model.score(W, truth) > 0.95
    for bad in (np.nan, np.inf):
        W[3, 7] = bad
        with pytest.raises(ValueError, match="NaN or infinite.*row 3, column 7"):
            Model(metric="precomputed").fit(W, y)
        with pytest.raises(ValueError, match="NaN or infinite.*row 3, column 7"):
            model.predict(W)


@each_graph
def test_bad_precomputed_graphs_are_refused(Model):
    with pytest.raises(ValueError, match=r"2 negative weights, the first W\[0, 1\] = -2"):
        Model(metric="precomputed").fit([[0, -2], [-2, 0]], [0, 1])
    with pytest.raises(ValueError, match="square"):
        Model(metric="precomputed").fit(np.ones((2, 3)), [0, 1])


@each_graph
@pytest.mark.parametrize("bandwidth", ["local", "median", 0.3])
def test_a_distant_query_gets_the_nearer_blob(Model, bandwidth):
    X, truth = gaussians(100, 1, delta=3)
    model = Model(bandwidth=bandwidth).fit(X, hide_labels(truth))
    assert model.predict([[900], [-900]]).tolist() == [1, 0]


@each_model
def test_raw_digits_in_any_unit(Model):
    X, truth = load_digits(return_X_y=True)
    y = hide_labels(truth, 5)
    model = Model().fit(X, y)
    assert np.mean(model.transduction_ == truth) > 0.9
    assert_array_equal(Model().fit(X * 0.0037, y).transduction_, model.transduction_)


@each_graph
@pytest.mark.parametrize("n", [80, 12_000])  # the longer chain makes spreading's scores underflow
def test_labels_travel_the_length_of_a_chain(Model, n):
    model = Model(n_neighbors=2).fit(column(range(n)), [0] + [_] * (n - 2) + [1])
    assert_array_equal(model.transduction_, np.arange(n) >= n // 2)
    assert_allclose(model.label_distributions_.sum(axis=1), 1)


@each_graph
def test_labels_that_are_no_ones_neighbour_still_spread(Model):
    X = column([0, 0.1, 0.2, 0.3, 5, 5.1, 5.2, 5.3, -1, 6.3])
    model = Model(n_neighbors=3).fit(X, [_] * 8 + [0, 1])
    assert model.transduction_[:8].tolist() == [0] * 4 + [1] * 4


@each_graph
def test_copies_agree_with_their_labeled_twin(Model):
    y = np.full(40, _)
    y[3::10] = [0, 0, 1, 1]
    model = Model(n_neighbors=5).fit(column(np.repeat([0, 1, 5, 6], 10)), y)
    assert_array_equal(model.transduction_, np.repeat([0, 1], 20))


@each_graph
def test_repeating_every_row_changes_nothing(Model):
    X, y, _truth = chapter_moons()
    repeated = Model().fit(np.tile(X, (30, 1)), np.r_[np.full(29 * 400, _), y])
    assert_allclose(repeated.label_distributions_[:400], Model().fit(X, y).label_distributions_)
    assert repeated.graph_.shape == (12_000, 12_000)


@each_model
def test_identical_rows_share_the_majority_of_their_labels(Model):
    model = Model().fit(np.ones((5, 2)), [0, 1, 1, 1, _])
    assert model.transduction_[-1] == model.predict([[7, 7]])[0] == 1


def test_propagation_keeps_a_wrong_label_and_spreading_repairs_it():
    X, truth = moons(300, noise=0.05)
    y = hide_labels(truth, 20)
    wrong = np.flatnonzero(y == 0)[0]
    y[wrong] = 1
    assert LabelPropagation().fit(X, y).transduction_[wrong] == 1
    assert LabelSpreading().fit(X, y).transduction_[wrong] == 0


@each_graph
def test_new_points_and_training_rows(Model):
    X, y, _truth = chapter_moons()
    model = Model().fit(X, y)
    assert_allclose(model.predict_proba(X), model.label_distributions_)
    assert model.score(*moons(500, seed=1)) > 0.97


@each_graph
def test_a_saved_search_gives_the_same_fit(Model):
    X, y, _truth = chapter_moons()
    found = Neighbors(X, 15)
    assert_array_equal(Model(7).fit(X, y, found).scores_, Model(7).fit(X, y).scores_)
    with pytest.raises(ValueError, match="other rows"):
        Model().fit(X[::-1], y, found)


def test_class_mass_rescues_flattened_scores():
    X, truth = gaussians(4_000, 5)
    y = hide_labels(truth, 2)
    y[np.flatnonzero((truth == 0) & (y == _))[:8]] = 0
    assert np.mean(LabelPropagation(class_mass=False).fit(X, y).transduction_ == truth) < 0.6
    assert np.mean(LabelPropagation().fit(X, y).transduction_ == truth) > 0.9
    assert np.mean(LabelPropagation(class_mass=[1, 1]).fit(X, y).transduction_ == truth) > 0.9
    with pytest.raises(ValueError, match="class_mass.*2 classes"):
        LabelPropagation(class_mass=[1]).fit(X, y)


@each_graph
def test_running_out_of_steps_warns_and_verbose_shows_progress(Model, capsys):
    X, y, _truth = chapter_moons()
    with pytest.warns(ConvergenceWarning, match="after 3 steps"):
        model = Model(solver="iterate", max_iter=3, verbose=True).fit(X, y)
    assert len(model.residuals_) == model.n_iter_ == 3
    assert_allclose(model.label_distributions_.sum(axis=1), 1)
    assert "neighbours" in capsys.readouterr().err


@pytest.mark.slow
def test_100000_points_converge_in_little_memory_and_a_full_graph_is_refused():
    X, truth = moons(100_000)
    y = hide_labels(truth, 10)
    tracemalloc.start()
    model = LabelPropagation().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_200 * len(X)
    assert model.n_iter_ < 50
    W, F = model.graph_, model.scores_
    assert_allclose((W @ F / W.sum(axis=1)[:, None])[y == _], F[y == _], atol=1e-6)
    with pytest.raises(ValueError, match="5,000 rows.*AnchorPropagation"):
        LabelPropagation(n_neighbors=None).fit(X, y)


def swiss_rolls(seed):
    X, _position = make_swiss_roll(1_200, random_state=seed)
    truth = np.arange(1_200) % 2
    return X * np.where(truth[:, None], [-1, 0.3, -1], [1, 0.3, 1]), truth


def topics(seed):
    """Word counts of short texts that mix a topic's own words with common ones."""
    rng = np.random.default_rng(seed)
    truth = np.arange(600) % 4
    words = rng.dirichlet(np.full(300, 0.05), 4) * 0.4 + 0.6 / 300
    return sparse.csr_array(rng.multinomial(20, words[truth])), truth


@each_model
@pytest.mark.parametrize(
    ("make", "metric"),
    [
        (lambda seed: make_circles(500, noise=0.05, factor=0.5, random_state=seed), "euclidean"),
        (swiss_rolls, "euclidean"),
        (topics, "cosine"),
    ],
    ids=["circles", "rolls", "topics"],
)
def test_unlabeled_rows_help_against_the_nearest_label(Model, make, metric):
    gains = []
    for seed in range(4):
        X, truth = make(seed)
        y = hide_labels(truth, 3, seed)
        twin = KNeighborsClassifier(1, metric=metric).fit(X[y != _], y[y != _])
        accuracy = np.mean(Model(metric=metric).fit(X, y).transduction_ == truth)
        gains.append(accuracy - twin.score(X, truth))
    assert np.mean(gains) > 0.03


def test_anchor_scores_are_harmonic_and_rows_average_their_anchors():
    X, y, _truth = chapter_moons()
    model = AnchorPropagation(40).fit(X, y)
    Z, A = model.anchor_weights(X).toarray(), model.anchor_distributions_
    nearest = np.linalg.norm(X[:, None] - model.anchors_, axis=2).argsort()[:, :3]
    assert_allclose(np.take_along_axis(Z, nearest, 1).sum(axis=1), 1)
    assert_allclose(model.label_distributions_[y == _], (Z @ A)[y == _])
    ties = 400 / 40 * Z[y != _]
    pull = Z.T @ Z @ A + ties.T @ np.eye(2)[y[y != _]]
    assert_allclose(pull / (Z.sum(axis=0) + ties.sum(axis=0))[:, None], A, atol=1e-9)


@each_graph
def test_a_tiny_bandwidth_still_gives_the_direct_answer(Model):
    X, truth = gaussians(800, 10)
    y = hide_labels(truth, 5)
    direct = Model(bandwidth=0.3, solver="direct").fit(X, y)
    assert_array_equal(Model(bandwidth=0.3).fit(X, y).transduction_, direct.transduction_)
    assert np.mean(direct.transduction_ == truth) > 0.85


def test_a_direct_solve_that_would_fill_in_is_refused():
    n, rng = 20_000, np.random.default_rng(0)
    W = sparse.csr_array((np.ones(5 * n), rng.integers(n, size=(2, 5 * n))), shape=(n, n))
    y = hide_labels(np.arange(n) % 2)
    with pytest.raises(ValueError, match="nearly dense.*solver='auto'"):
        LabelSpreading(metric="precomputed", solver="direct").fit(W, y)
    assert LabelSpreading(metric="precomputed").fit(W, y).n_iter_ < 50


@each_model
@pytest.mark.parametrize("absurd", [1e12, 1e300])
def test_one_absurd_value_does_not_spoil_the_other_rows(Model, absurd):
    X, y, truth = chapter_moons()
    X[0, 0] = absurd
    assert np.mean(Model().fit(X, y).transduction_ == truth) > 0.9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("per_class", [3, 6, 7, 10])
def test_poisson_scores_are_zero_where_each_cluster_has_labels_of_one_class(per_class):
    truth = np.arange(90) // 30
    X = np.random.default_rng(0).normal(size=(90, 2)) + 50 * truth[:, None]
    model = PoissonLearning().fit(X, np.where(np.arange(90) % 30 < per_class, truth, -1))
    assert not model.scores_.any() and np.array_equal(model.transduction_, truth)
