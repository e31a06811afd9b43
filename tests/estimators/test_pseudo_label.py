import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import softmax
from sklearn.datasets import load_digits, make_blobs
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize

from sslcore import PseudoLabelNetwork, datasets
from sslcore.estimators.pseudo_label import loss_weights


def few_labels(n=200):
    X, truth = datasets.gaussians(n, dim=3)
    return X, datasets.hide_labels(truth)


def test_a_weighted_step_follows_the_gradient_of_the_combined_loss():
    """scikit-learn divides the loss and the penalty by one number, the sum of the weights."""
    rng = np.random.default_rng(0)
    X, targets, admitted = rng.normal(size=(10, 2)), np.arange(10) % 3, np.arange(7) < 4
    network = MLPClassifier((4,), solver="sgd", momentum=0, alpha=0.1, random_state=0)
    network.partial_fit(X, targets, classes=[0, 1, 2])
    (A, B), (a, b) = ([M.copy() for M in part] for part in (network.coefs_, network.intercepts_))

    def loss(A):
        nll = -np.log(softmax(np.maximum(X @ A + a, 0) @ B + b, axis=1)[np.arange(10), targets])
        return nll[:3].mean() + 2 * (admitted * nll[3:]).mean() + 0.1 * (A**2).sum() / 2

    nudges = 1e-6 * np.eye(8).reshape(8, 2, 4)
    gradient = np.array([loss(A + d) - loss(A - d) for d in nudges]).reshape(2, 4) / 2e-6
    weights = loss_weights(3, admitted, 2)
    network.partial_fit(X, targets, weights)
    step = (A - network.coefs_[0]) / network.learning_rate_init
    assert_allclose(step * weights.sum(), gradient, atol=1e-7)


def test_history_follows_the_ramp_and_counts_every_step():
    model = PseudoLabelNetwork(unlabeled_weight=2, ramp=(0.2, 0.6), n_steps=50).fit(*few_labels())
    assert_allclose([row["weight"] for row in model.history_], [0, 0, 1, 2, 2])
    model.set_params(n_steps=13, unlabeled_weight=0).fit(*few_labels())
    assert model.network_.t_ == 13 * 6  # rows seen


def test_students_keep_the_earlier_pseudo_labels():
    model = PseudoLabelNetwork(n_rounds=3, n_steps=40, batch_size=200, threshold=0.99)
    history = model.fit(*few_labels()).history_
    admitted = list({row["round"]: row["admitted"] for row in history}.values())
    assert admitted[0] == 0 < admitted[1] < admitted[2] <= admitted[3]


def test_rounds_stop_when_every_row_has_a_pseudo_label():
    model = PseudoLabelNetwork(n_rounds=5, n_steps=20, threshold=0).fit(*few_labels())
    assert model.history_[-1]["round"] == 1


def test_real_labels_are_never_overruled():
    X, y = few_labels()
    y[0] = 1
    model = PseudoLabelNetwork(n_steps=1).fit(X, y)
    assert_array_equal(model.transduction_[y >= 0], y[y >= 0])


def test_a_large_offset_in_the_features_changes_nothing():
    X, y = few_labels()
    near, far = (PseudoLabelNetwork(n_steps=30).fit(X + shift, y) for shift in (0, 1e6))
    assert_allclose(near.predict_proba(X), far.predict_proba(X + 1e6), atol=1e-5)


@pytest.mark.filterwarnings("ignore:Training interrupted")
def test_ctrl_c_stops_the_fit_although_scikit_learn_swallows_it(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network._multilayer_perceptron.gen_batches", interrupt)
    with pytest.raises(KeyboardInterrupt):
        PseudoLabelNetwork().fit(*few_labels())


@pytest.mark.parametrize(
    "option",
    [
        {"threshold": 1.5},
        {"ramp": 0.3},
        {"ramp": (0.5, 0.2)},
        {"n_steps": 0},
        {"strong_noise": -1},
        {"align": "yes"},
        {"hidden_layer_sizes": (64, 0)},
    ],
    ids=str,
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        PseudoLabelNetwork(**option).fit(*few_labels())


def word_counts(seed):
    rng = np.random.default_rng(seed)
    topics = normalize(np.exp(rng.normal(size=(2, 800))) / np.arange(20, 820), "l1")
    truth = np.arange(300) % 2
    return normalize(sparse.csr_array(rng.multinomial(25, topics[truth]))), truth


def test_mostly_zero_data_gives_one_answer_dense_or_sparse():
    X, truth = word_counts(0)
    y = datasets.hide_labels(truth)
    fits = [PseudoLabelNetwork(n_steps=30).fit(rows, y) for rows in (X, X.toarray())]
    assert_allclose(fits[0].predict_proba(X), fits[1].predict_proba(X), atol=1e-9)


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: load_digits(return_X_y=True),
        lambda seed: make_blobs([300, 100, 40], 20, cluster_std=8, random_state=seed),
        word_counts,
    ],
    ids=["digits", "unequal blobs", "word counts"],
)
@pytest.mark.slow
def test_defaults_beat_the_supervised_twin(draw):
    gains = []
    for seed in range(3):
        X, truth = draw(seed)
        y = datasets.hide_labels(truth, 3, seed)
        semi, twin = (PseudoLabelNetwork(unlabeled_weight=w).fit(X, y) for w in (1, 0))
        gains.append(np.mean(semi.transduction_ == truth) - np.mean(twin.transduction_ == truth))
    assert np.mean(gains) > 0.02
