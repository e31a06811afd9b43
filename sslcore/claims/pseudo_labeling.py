"""Checks of 48.8: pseudo-labeling with a network."""

from collections.abc import Callable

import numpy as np
from sklearn.neural_network import MLPClassifier

from sslcore.claims.core import Measures, agree, claim
from sslcore.datasets import gaussians, hide_labels
from sslcore.estimators.pseudo_label import PseudoLabelNetwork

STILL = 1e-14  # a learning rate that leaves the network where it started


def _terms(P: np.ndarray, y: np.ndarray, admitted: np.ndarray) -> tuple[float, float]:
    """Return L_sup, and L_unsup with zero for the unlabeled rows that are not admitted."""
    given = y >= 0
    return -np.log(P[given, y[given]]).mean(), -(admitted * np.log(P.max(axis=1)))[~given].mean()


@claim(
    "C21a",
    "48.8",
    "Pooling real and pseudo-labels fixes the weight of the unlabeled term at $u/l$: no ramp.",
    fails="Its toy loop, which pools the two, illustrates the loss with the ramped weight $λ(t)$.",
)
def pooling_fixes_the_weight(seed: int, weight: Callable = lambda n_l, n_u: n_u / n_l) -> Measures:
    X, truth = gaussians(60, seed=seed)
    y = hide_labels(truth, 3, seed)
    network = MLPClassifier((8,), alpha=0, learning_rate_init=STILL, random_state=0)
    P = network.partial_fit(X, truth, classes=[0, 1]).predict_proba(X)
    admitted = P.max(axis=1) > np.median(P.max(axis=1))
    pool = admitted | (y >= 0)
    network.partial_fit(X[pool], np.where(y >= 0, y, P.argmax(axis=1))[pool])
    supervised, unsupervised = _terms(P, y, admitted)
    yield agree(network.loss_ * pool.sum() / 6, supervised + weight(6, 54) * unsupervised, 1e-9)


@claim("C21b", "48.8", "PseudoLabelNetwork trains on the loss $L_{sup} + λ(t) L_{unsup}$.")
def network_trains_on_the_ramped_loss(
    seed: int, loss: Callable = lambda s, lam, u: s + lam * u
) -> Measures:
    X, truth = gaussians(60, seed=seed)
    y = hide_labels(truth, 3, seed)
    model = PseudoLabelNetwork(threshold=0.55, unlabeled_weight=3, ramp=(0.25, 0.75), n_steps=40)
    model.set_params(weak_noise=0, strong_noise=0, align=False, alpha=0, learning_rate=STILL)
    P = model.fit(X, y).predict_proba(X)
    supervised, unsupervised = _terms(P, y, P.max(axis=1) >= 0.55)
    expected = [loss(supervised, lam, unsupervised) for lam in (0, 0, 1.5, 3)]
    yield agree([row["loss"] for row in model.history_], expected, 1e-9)
