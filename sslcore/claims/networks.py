"""Claims about pseudo-labeling with a network (48.8)."""

from collections.abc import Callable

import numpy as np
from sklearn.neural_network import MLPClassifier

from sslcore.claims.core import claim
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
    "Pooling real and pseudo-labels fixes the weight of the unlabeled term at u/l: no ramp.",
    1e-9,
    verdict="fails as worded",
    textbook="Its toy loop, which pools the two, illustrates the loss with the ramped weight λ(t).",
)
def pooling_fixes_the_weight(weight: Callable = lambda n_l, n_u: n_u / n_l) -> float:
    X, truth = gaussians(60)
    y = hide_labels(truth, 3)
    network = MLPClassifier((8,), alpha=0, learning_rate_init=STILL, random_state=0)
    P = network.partial_fit(X, truth, classes=[0, 1]).predict_proba(X)
    admitted = P.max(axis=1) > np.median(P.max(axis=1))
    pool = admitted | (y >= 0)
    network.partial_fit(X[pool], np.where(y >= 0, y, P.argmax(axis=1))[pool])
    supervised, unsupervised = _terms(P, y, admitted)
    return network.loss_ * pool.sum() / 6 - (supervised + weight(6, 54) * unsupervised)


@claim("C21b", "48.8", "PseudoLabelNetwork trains on the loss L_sup + λ(t) L_unsup.", 1e-9)
def network_trains_on_the_ramped_loss(loss: Callable = lambda s, lam, u: s + lam * u) -> float:
    X, truth = gaussians(60)
    y = hide_labels(truth, 3)
    model = PseudoLabelNetwork(threshold=0.55, unlabeled_weight=3, ramp=(0.25, 0.75), n_steps=40)
    model.set_params(weak_noise=0, strong_noise=0, align=False, alpha=0, learning_rate=STILL)
    P = model.fit(X, y).predict_proba(X)
    supervised, unsupervised = _terms(P, y, P.max(axis=1) >= 0.55)
    expected = [loss(supervised, lam, unsupervised) for lam in (0, 0, 1.5, 3)]
    return np.abs(np.array([row["loss"] for row in model.history_]) - expected).max()
