import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import approx_fprime
from scipy.special import softmax

from sslcore.maths import losses

P = np.array([[0.8, 0.2], [0.4, 0.6], [0.5, 0.5], [0.1, 0.9]])
codes = np.array([0, 0, -1, -1])


def test_entropy_agrees_with_scipy():
    rows = np.random.default_rng(0).dirichlet(np.ones(5), size=20)
    assert_allclose(losses.entropy(rows), stats.entropy(rows, axis=1))


def test_both_objectives_on_a_hand_worked_case():
    supervised = -np.log(0.8 * 0.4)
    H = np.log(2) - 0.1 * np.log(0.1) - 0.9 * np.log(0.9)
    assert losses.entropy_objective(P, codes, 2) == pytest.approx(supervised + 2 * H)
    Q = losses.hard_labels(P[2:])
    assert losses.surrogate_objective(P, codes, Q, 2) == pytest.approx(
        supervised - 2 * np.log(0.5 * 0.9)
    )
    assert losses.surrogate_objective(P, codes, P[2:], 2) == pytest.approx(supervised + 2 * H)


def test_the_logit_form_has_the_same_values_and_the_right_gradient():
    Z, codes = np.random.default_rng(0).normal(size=(6, 3)), np.array([2, -1, 0, -1, -1, 1])
    J, gradient = losses.entropy_descent(Z, codes, 0.7)

    def objective(flat):
        return losses.entropy_objective(softmax(flat.reshape(6, 3), axis=1), codes, 0.7)

    assert pytest.approx(objective(Z)) == J
    assert_allclose(gradient.ravel(), approx_fprime(Z.ravel(), objective), atol=1e-6)


def test_huge_logits_stay_finite():
    J, gradient = losses.entropy_descent(np.array([[0, 5e3], [0, 5e3]]), np.array([0, -1]), 1)
    assert 600 < J < np.inf
    assert_allclose(gradient, [[-1, 1], [0, 0]], atol=1e-12)


@pytest.mark.parametrize("T", [0.3, 1, 4])
def test_a_known_temperature_is_recovered(T):
    rng = np.random.default_rng(0)
    Z = 2 * rng.normal(size=(5000, 4))
    drawn = (Z + rng.gumbel(size=Z.shape)).argmax(axis=1)  # a draw from softmax(Z)
    assert losses.fit_temperature(T * Z, drawn) == pytest.approx(T, rel=0.05)


def test_four_correct_labels_give_five_sixths_not_certainty():
    Z = np.array([[3.0, 0], [3, 0], [0, 3], [0, 3]])
    T = losses.fit_temperature(Z, np.array([0, 0, 1, 1]))
    assert softmax(Z[0] / T)[0] == pytest.approx(5 / 6, abs=1e-4)


def test_a_temperature_with_an_offset_and_a_guess_minimizes_the_stated_loss():
    Z, codes = np.random.default_rng(0).normal(size=(12, 3)), np.arange(12) % 3
    Z[np.arange(12), codes] += 1
    offset, T = np.log([0.5, 0.3, 0.2]), np.geomspace(0.1, 10, 2001)
    loss = [losses.labeled_loss(softmax(Z / t + offset, axis=1), codes) for t in T]
    best = T[np.argmin(loss + np.log(T / 2) ** 2 / 2)]
    assert losses.fit_temperature(Z, codes, offset=offset, guess=2) == pytest.approx(best, rel=0.01)
    assert losses.fit_temperature(Z[:0], codes[:0], guess=2) == pytest.approx(2)
