import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.datasets import load_wine, make_blobs, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import balanced_accuracy_score
from sklearn.mixture import GaussianMixture

from sslcore import MixtureEM
from sslcore.datasets import gaussians, hide_labels, tilted_gaussians

KINDS = ["spherical", "diag", "tied", "full"]


def blobs(seed=0):
    X, truth = make_blobs(300, 3, centers=3, cluster_std=[1, 2, 3], random_state=seed)
    return X, hide_labels(truth, 4, seed)


def matrices(model):
    kind, _, means, covariances = model.mixture_
    K, p = means.shape
    if kind in ("isotropic", "spherical", "diag"):
        covariances = covariances[:, :, None] * np.eye(p)
    return np.broadcast_to(covariances, (K, p, p))


@pytest.mark.parametrize("kind", ["isotropic", *KINDS])
def test_probabilities_and_objective_agree_with_scipy_densities(kind):
    X, y = blobs()
    model = MixtureEM(kind, unlabeled_weight=0.3, shrinkage=1e-9).fit(X, y)
    parts = zip(model.mixture_.weights, model.means_, matrices(model), strict=True)
    joint = np.column_stack([w * stats.multivariate_normal(m, S).pdf(X) for w, m, S in parts])
    assert_allclose(model.predict_proba(X), joint / joint.sum(axis=1, keepdims=True), atol=1e-9)
    U = y < 0
    total = np.log(joint[~U, y[~U]]).sum() + 0.3 * np.log(joint[U].sum(axis=1)).sum()
    total += np.log(model.mixture_.weights).sum()
    assert model.history_[-1] == pytest.approx(total / ((~U).sum() + 0.3 * U.sum()))


@pytest.mark.parametrize("kind", KINDS)
def test_with_a_large_pool_it_finds_scikit_learns_unsupervised_mixture(kind):
    X, truth = tilted_gaussians(4000, (2, 1), 0.5)
    model = MixtureEM(kind, shrinkage=1e-9, tol=1e-10).fit(X, hide_labels(truth, 1))
    peer = GaussianMixture(2, covariance_type=kind, means_init=[[-2, -1], [2, 1]], tol=1e-10)
    assert_allclose(model.means_, peer.fit(X).means_, atol=0.005)
    assert_allclose(model.mixture_.covariances.ravel(), peer.covariances_.ravel(), atol=0.005)


@pytest.mark.parametrize("kind", ["isotropic", *KINDS])
@pytest.mark.parametrize("n_components", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_objective_never_falls(kind, n_components):
    model = MixtureEM(kind, n_components=n_components, unlabeled_weight=1, tol=1e-8)
    history = model.fit(*blobs(1)).history_
    assert len(history) > 2
    assert np.diff(history).min() > -1e-12


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_sparse_input_a_far_origin_and_class_names_change_nothing(kind):
    X, y = blobs(2)
    model = MixtureEM(kind, n_components=2)
    expected = model.fit(X, y).predict_proba(X)
    for other in (sparse.csr_array(X), X + 1e8):
        assert_allclose(model.fit(other, y).predict_proba(other), expected, atol=1e-5)
    renamed = model.fit(X, np.where(y < 0, -1, 2 - y))
    assert_allclose(renamed.predict_proba(X)[:, ::-1], expected, atol=1e-8)


def test_zero_weight_ignores_the_unlabeled_rows():
    X, y = blobs()
    alone = MixtureEM().fit(X[y >= 0], y[y >= 0])
    assert_allclose(
        MixtureEM(unlabeled_weight=0).fit(X, y).predict_proba(X), alone.predict_proba(X)
    )


GENERATORS = {
    "fewer labels than features": lambda seed: gaussians(500, 100, 2.5, seed),
    "fewer rows than features": lambda seed: gaussians(200, 300, 3, seed),
    "correlated": lambda seed: tilted_gaussians(600, (1.2, 0), 0.7, seed),
    "four skewed classes": lambda seed: make_classification(
        800,
        12,
        n_informative=6,
        n_classes=4,
        n_clusters_per_class=1,
        class_sep=2,
        random_state=seed,
    ),
}


@pytest.mark.parametrize("name", GENERATORS)
def test_defaults_beat_the_supervised_twin(name):
    gains = []
    for seed in range(20, 30):
        X, truth = GENERATORS[name](seed)
        y = hide_labels(truth, 3, seed)
        both = [MixtureEM(unlabeled_weight=w).fit(X, y).transduction_ for w in (0, 1)]
        gains.append(np.mean(both[1] == truth) - np.mean(both[0] == truth))
    assert np.mean(gains) > 2 * stats.sem(gains)


def test_columns_in_very_different_units_need_no_scaling():
    X, truth = load_wine(return_X_y=True)
    fits = [MixtureEM().fit(X, hide_labels(truth, 5, seed)) for seed in range(5)]
    assert np.mean([fit.transduction_ == truth for fit in fits]) > 0.9


@pytest.mark.parametrize("per_class", [1, 10])
def test_two_components_fit_classes_with_two_clusters(per_class):
    X, cluster = make_blobs(400, centers=[[0, 0], [0, 7], [20, 0], [20, 7]], random_state=0)
    truth = cluster % 2 if per_class > 1 else cluster // 2
    model = MixtureEM(n_components=2).fit(X, hide_labels(truth, per_class))
    assert model.score(X, truth) > 0.99
    assert len(np.unique(model.means_.round(), axis=0)) == 4


@pytest.mark.parametrize("kind", KINDS)
def test_identical_rows_and_constant_columns_stay_finite(kind):
    X = np.column_stack([np.repeat([0.0, 1.0], 10), np.full(20, 0.1)])
    y = hide_labels(X[:, 0].astype(int), 1)
    model = MixtureEM(kind, n_components=2)
    assert (model.fit(X, y).transduction_ == X[:, 0]).all()
    assert np.isfinite(model.fit(0 * X, y).predict_proba(X)).all()


def test_wide_sparse_input_works_by_default_and_is_refused_a_matrix():
    X = sparse.random_array((60, 200_000), density=1e-4, rng=0, format="csr")
    y = hide_labels(np.arange(60) % 2, 5)
    assert MixtureEM().fit(X, y).mixture_.kind == "isotropic"
    with pytest.raises(ValueError, match="200,000 features.*'diag'"):
        MixtureEM("tied").fit(X, y)


def test_a_tall_sparse_matrix_is_not_made_dense():
    with pytest.raises(ValueError, match="dense, past the limit"):
        MixtureEM("full").fit(sparse.eye_array(200_000, 1000), np.arange(200_000) % 2)


def test_running_out_of_steps_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        MixtureEM(max_iter=2).fit(*blobs())


@pytest.mark.parametrize(
    "bad",
    [{"covariance_type": "round"}, {"n_components": 0}, {"unlabeled_weight": -1}, {"shrinkage": 0}],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        MixtureEM(**bad).fit(*blobs())


@pytest.mark.filterwarnings("error")
def test_converging_on_the_last_step_does_not_warn():
    steps = MixtureEM("spherical", unlabeled_weight=1).fit(*blobs()).n_iter_
    assert MixtureEM("spherical", unlabeled_weight=1, max_iter=steps).fit(*blobs()).n_iter_ == steps


def test_the_default_drops_a_pool_that_hurts_and_keeps_one_that_helps():
    rng, truth = np.random.default_rng(0), np.arange(1_000) % 2
    X, y = rng.normal(size=(1_000, 6)) + 1.6 * truth[:, None], hide_labels(truth, 20)
    assert MixtureEM().fit(X, y).unlabeled_weight_ == 1
    X = np.exp(1.5 * X)
    default, textbook = MixtureEM().fit(X, y), MixtureEM(unlabeled_weight=1).fit(X, y)
    assert default.unlabeled_weight_ == 0
    assert default.score(X, truth) > 0.78 > 0.7 > textbook.score(X, truth)


@pytest.mark.parametrize("width", [2_000, 200_000], ids=["words", "hashed"])
def test_a_small_class_of_texts_is_not_swallowed(width):
    truth, scores = (np.arange(600) % 8 == 0).astype(int), []
    for rng in map(np.random.default_rng, range(5)):
        topics = 0.6 / 2_000 + 0.4 * rng.dirichlet(np.full(2_000, 0.05), 2)
        X = sparse.csr_array(rng.multinomial(15, topics[truth]))
        X.resize(600, width)
        model = MixtureEM().fit(X, np.where(np.arange(600) < 40, truth, -1))
        scores.append(balanced_accuracy_score(truth, model.transduction_))
    assert np.mean(scores) > 0.85
    assert model.means_.shape == (2, width)


def test_the_pool_may_not_hand_a_rare_class_half_of_the_common_one():
    truth = (np.arange(2_000) % 40 == 0).astype(int)
    y, textbook, default = np.where(np.arange(2_000) < 120, truth, -1), [], []
    for rng in map(np.random.default_rng, range(10)):
        side = np.where(truth == 1, 1, rng.choice([-1, 1], 2_000))  # class 0 has two clusters
        X = rng.normal(size=(2_000, 3)) + np.c_[5 * side, 2 * truth, truth]
        textbook.append(MixtureEM(unlabeled_weight=1).fit(X, y).score(X, truth))
        default.append(MixtureEM().fit(X, y).score(X, truth))
    assert np.mean(textbook) < 0.7 and np.mean(default) > 0.9
