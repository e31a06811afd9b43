import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from sslcore import EntropyMinimization
from sslcore.datasets import gaussians, hide_labels
from sslcore.inputs.learner import logistic_regression

X, truth = gaussians(200, 2, 2.5)
X = X / np.sqrt(X.var(axis=0).mean()) + 3
y = hide_labels(truth, 2)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_no_unlabeled_weight_is_logistic_regression(n_classes):
    X, truth = make_blobs(100, 3, centers=n_classes, cluster_std=4, random_state=0)
    X, y = X / np.sqrt(X.var(axis=0).mean()), hide_labels(truth, 6)
    theirs = logistic_regression(C=3, tol=1e-10).fit(X[y >= 0], y[y >= 0])
    ours = EntropyMinimization(0, C=3, tol=1e-8).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)


def test_a_search_without_gradients_finds_the_same_minimum():
    def objective(theta):
        p = expit(X @ theta[:2] + theta[2])
        fit = -stats.bernoulli.logpmf(y[y >= 0], p[y >= 0]).sum()
        return fit + 0.1 * stats.entropy([p, 1 - p])[y < 0].sum() + theta[:2] @ theta[:2] / 2

    best = minimize(objective, [1, 0, -3], method="Nelder-Mead")
    model = EntropyMinimization(0.1, C=1).fit(X, y)
    assert_allclose(model.coef_[1] - model.coef_[0], best.x[:2], atol=1e-2)
    assert model.history_["objective"][-1] == pytest.approx(best.fun, abs=1e-5)


def test_the_objective_falls_and_the_surrogate_stays_below_it():
    history = EntropyMinimization().fit(X, y).history_
    assert 3 < len(history["objective"]) < 50
    assert (np.diff(history["objective"]) <= 0).all()
    assert (history["surrogate"] < history["objective"]).all()


def test_sparse_and_dense_agree():
    dense, thin = (EntropyMinimization(tol=1e-7).fit(A, y) for A in (X, sparse.csr_array(X)))
    assert_allclose(thin.predict_proba(X), dense.predict_proba(sparse.csr_array(X)), atol=1e-4)


def test_running_out_of_steps_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        EntropyMinimization(max_iter=2).fit(X, y)


def documents(seed):
    """Sparse word counts of 600 short texts on two topics."""
    rng, truth = np.random.default_rng(seed), np.arange(600) % 2
    words = rng.lognormal(0, 0.7, (2, 2000)) / np.arange(5, 2005)
    counts = rng.multinomial(50, normalize(words, "l1")[truth])
    return normalize(sparse.csr_array(counts.astype(float))), truth


def crowded_plane(seed):
    return make_blobs(400, 2, centers=10, cluster_std=0.4, random_state=seed)


@pytest.mark.parametrize("C", [0.01, 1, 10])
@pytest.mark.parametrize("generator", [documents, crowded_plane])
@pytest.mark.slow
def test_the_default_weight_lets_no_class_swallow_another(generator, C):
    for seed in range(3):
        X, truth = generator(seed)
        y = hide_labels(truth, 3, seed)
        twin, model = (EntropyMinimization(weight, C=C).fit(X, y) for weight in (0, None))
        assert model.score(X, truth) > twin.score(X, truth) - 0.1


def test_a_given_weight_is_obeyed_and_the_default_reports_its_own():
    full = np.sum(y >= 0) / np.sum(y < 0)
    obeyed, default = (EntropyMinimization(w, C=0.01).fit(X, y) for w in (full, None))
    assert len(set(obeyed.predict(X))) == 1 and len(set(default.predict(X))) == 2
    assert default.unlabeled_weight_ < full == obeyed.unlabeled_weight_
    again = EntropyMinimization(default.unlabeled_weight_, C=0.01).fit(X, y)
    assert_allclose(again.coef_, default.coef_)
