"""A default fit runs the very functions that the book shows beside its equations."""

import cProfile

import numpy as np
import pytest

from sslcore import CoTraining, EntropyMinimization, SelfTraining, TransductiveSVM
from sslcore.datasets import gaussians, hide_labels
from sslcore.maths import losses, margins, selection

X, truth = gaussians(60, 2, 1)
y = hide_labels(truth, 3)


@pytest.mark.parametrize(
    ("model", "functions"),
    [
        (EntropyMinimization(), [losses.entropy_objective, losses.surrogate_objective]),
        (TransductiveSVM(), [margins.tsvm_objective, margins.hat_loss, margins.hinge_loss]),
        (SelfTraining(), [selection.self_train, selection.most_confident]),
        (CoTraining(), [selection.self_train]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_default_fit_calls_its_equations(model, functions):
    with cProfile.Profile() as trace:
        model.fit(X, y)
    called = {entry.code for entry in trace.getstats()}
    assert [f.__name__ for f in functions if f.__code__ not in called] == []


def test_the_svm_reports_eq_48_7_at_its_own_line_and_guesses():
    model = TransductiveSVM(2.0, 0.5).fit(X, y)
    w, z, U = model.coef_[0], model.decision_function(X), y < 0
    signs = 2 * y - 1
    signs[U] = 2 * model.history_[-1].guesses - 1
    by_hand = w @ w / 2 + np.where(U, 0.5, 2) @ np.maximum(0, 1 - signs * z)
    assert model.objective_ == pytest.approx(by_hand)
    assert margins.tsvm_objective(w, z, signs * ~U, 2, 0.5, signs[U]) == pytest.approx(by_hand)


def test_the_hat_is_the_best_choice_of_guesses():
    w, z, labels = np.ones(1), np.array([0.5, -0.3, 2.0]), np.array([1, 0, 0])
    every_choice = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    values = [margins.tsvm_objective(w, z, labels, 1, 1, np.array(g)) for g in every_choice]
    assert values == pytest.approx([4.7, 1.7, 5.3, 2.3])
    assert margins.tsvm_objective(w, z, labels, 1, 1) == min(values)


def test_rounding_error_does_not_rank_equally_sure_rows():
    confidence = 0.9 + np.array([0, 1e-16, 2e-16, 3e-16])
    chosen = selection.most_confident(np.zeros(4, int), confidence, fraction=0.5)
    assert chosen.tolist() == [True, True, False, False]
