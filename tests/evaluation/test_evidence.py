import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from sslcore.evaluation.evidence import balanced_weights, is_ahead, margins


def test_balanced_weights_give_balanced_accuracy():
    truth, guess = np.array([0, 0, 0, 0, 1, 2, 2]), np.array([0, 0, 0, 1, 0, 2, 2])
    found = balanced_weights(truth) @ (truth == guess)
    assert found == pytest.approx(balanced_accuracy_score(truth, guess))


@pytest.mark.parametrize("rare", [50, 8])
def test_the_best_of_many_equal_methods_seldom_looks_better(rare):
    rng, weights = np.random.default_rng(0), balanced_weights(np.repeat([0, 1], [100 - rare, rare]))
    together = alone = 0
    for _ in range(300):
        right = 1.0 * (rng.random((13, 100)) < 0.7)
        D = right[1:] - right[0]
        best = [np.argmax(D @ weights)]
        together += np.any(D @ weights > margins(D, weights))
        alone += np.any(D[best] @ weights > margins(D[best], weights))
    allowed = 0.025 * 300 + 2 * np.sqrt(300 * 0.025 * 0.975)
    assert together <= allowed
    assert alone > allowed  # what ignoring the other eleven tries would cost


@pytest.mark.parametrize(("wins", "significant"), [(0, False), (5, False), (6, True)])
def test_one_method_agrees_with_the_sign_test(wins, significant):
    D, weights = 1.0 * (np.arange(50) < wins)[None], np.full(50, 1 / 50)  # p = 1 / 2**wins
    assert (D @ weights > margins(D, weights)).item() == significant


def test_copies_of_a_label_are_no_more_evidence_than_the_label():
    D = np.random.default_rng(0).choice([-1.0, 0, 1], (3, 40))
    copies = margins(D.repeat(5, axis=1), np.full(200, 1 / 200), related=np.arange(200) // 5)
    assert copies == pytest.approx(margins(D, np.full(40, 1 / 40)))


def test_a_rare_class_without_disagreements_still_widens_the_interval():
    weights = balanced_weights(np.repeat([0, 1], [295, 5]))
    assert margins(np.zeros((1, 300)), weights) > 0.1


def test_a_lead_of_zero_is_seldom_called_ahead():
    rng, weights = np.random.default_rng(0), balanced_weights(np.repeat([0, 1], [80, 20]))
    leads = rng.uniform(-1, 1, (1000, 100))
    assert np.mean([is_ahead(lead, weights) for lead in leads]) < 0.07
    assert np.mean([is_ahead(lead + 0.25, weights) for lead in leads]) > 0.8


def test_a_few_labels_that_agree_by_luck_need_a_large_lead_and_many_a_small_one():
    def ahead(lead, n):
        return is_ahead(np.full(n, lead), np.full(n, 1 / n))

    assert not ahead(0.15, 10) and ahead(0.16, 10)  # 1.645 × 0.3 / √10
    assert not ahead(0.016, 100) and ahead(0.017, 100)  # 1.645 / 100
