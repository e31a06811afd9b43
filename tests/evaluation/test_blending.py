import numpy as np
import pytest
from scipy.special import softmax

from sslcore.evaluation.blending import HeldOut, blend, calibrate
from sslcore.evaluation.fitting import Candidate
from sslcore.evaluation.spaces import Space


def trials_of(scores, truth, shares):
    held = HeldOut(np.arange(len(truth)), truth, np.arange(len(truth)), np.array(shares))
    space = Space("", None)
    return [calibrate(Candidate(str(i), None, space), s, held) for i, s in enumerate(scores)], held


def test_a_blend_recovers_known_probabilities_and_drops_noise():
    rng, shares = np.random.default_rng(0), [0.8, 0.15, 0.05]
    noise, signal = rng.normal(size=(2, 10_000, 3))
    P = softmax(1.5 * signal + np.log(shares), axis=1)
    truth = (rng.random((len(P), 1)) > P.cumsum(axis=1)).sum(axis=1)
    found = blend(*trials_of([noise, signal], truth, shares))
    assert [member.candidate.method for member in found.members] == ["1"]
    assert (
        np.abs(softmax(found.slopes[0] * signal + found.offset + np.log(shares), axis=1) - P).max()
        < 0.03
    )


def test_picking_the_best_of_many_useless_models_does_not_flatter_the_blend():
    rng, truth, best, blended = np.random.default_rng(0), np.arange(40) % 2, [], []
    for _ in range(30):
        trials, held = trials_of(rng.normal(size=(25, 40, 2)), truth, [0.5, 0.5])
        best.append(max(np.mean(trial.logits.argmax(axis=1) == truth) for trial in trials))
        blended.append(np.mean(blend(trials, held).logits.argmax(axis=1) == truth))
    assert np.mean(best) > 0.62
    assert np.mean(blended) == pytest.approx(0.5, abs=0.07)


def test_a_model_that_ranks_well_but_always_says_common_is_moved_to_a_fair_threshold():
    truth = np.repeat([0, 1], [90, 10])
    margin = -1 + 0.3 * truth + np.random.default_rng(0).normal(0, 0.05, 100)
    (trial,), _ = trials_of([np.c_[-margin, margin]], truth, [0.9, 0.1])
    assert np.all(margin < 0) and np.mean(trial.logits.argmax(axis=1) == truth) > 0.97
