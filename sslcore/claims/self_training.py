"""Checks of 48.3: self-training, and the entropy that it lowers."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linprog
from scipy.special import expit, ndtri
from sklearn.linear_model import LogisticRegression

from sslcore.claims.core import Measures, agree, at_least, at_most, claim, draws
from sslcore.datasets import gaussians, hide_labels
from sslcore.estimators.entropy import EntropyMinimization
from sslcore.estimators.self_training import SelfTraining
from sslcore.maths import losses


@claim(
    "C1",
    "48.3.1",
    "A steep logistic boundary has mean entropy $π^2 p_0 / (3 ‖w‖)$, where $p_0$ is the density at "
    "the boundary. Low entropy means low density only while a penalty holds $‖w‖$ back.",
    needs_a_condition="The entropy term keeps the boundary out of dense regions.",
)
def entropy_is_density_over_steepness(seed: int, entropy: Callable = losses.entropy) -> Measures:
    x = ndtri((np.arange(20_000) + 0.5) / 20_000)  # evenly spaced quantiles of one cluster
    errors = []
    for cut, w in [(0, 30), (0, 300), (2, 100)]:
        p = expit(w * (x - cut))
        density = np.exp(-(cut**2) / 2) / np.sqrt(2 * np.pi)
        errors.append(entropy(np.c_[1 - p, p]).mean() / (np.pi**2 / 3 * density / w) - 1)
    yield at_most("the formula's relative error", np.abs(errors).max(), 0.01)


@claim("C2", "48.3.1", "For a fixed model, the best $q$ in Eq. 48.2 is the one-hot argmax.")
def best_soft_label_is_a_vertex(seed: int, best: Callable = losses.hard_labels) -> Measures:
    P = np.random.default_rng(seed).dirichlet(np.ones(4), size=50)
    each_row_sums_to_one = np.kron(np.eye(50), np.ones(4))
    Q = linprog(-np.log(P).ravel(), A_eq=each_row_sums_to_one, b_eq=np.ones(50)).x
    yield agree(best(P), Q.reshape(P.shape), 1e-9, "gap to a linear program's answer")


def _descent(seed: int, threshold: float, unlabeled_loss: Callable) -> Measures:
    """Refit each round of re-evaluated self-training from scratch, and watch an objective."""
    learner = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    changes: list[float] = []
    for draw in draws(seed, 3):
        X, truth = gaussians(120, dim=10, delta=1.5, seed=draw)
        y, values = hide_labels(truth, 3, draw), []
        for labels in SelfTraining(learner, threshold, reevaluate=True).fit(X, y).round_labels_:
            P = learner.fit(X[labels >= 0], labels[labels >= 0]).predict_proba(X)
            penalty = np.sum(learner.coef_**2) / 2
            values.append(losses.labeled_loss(P, y) + unlabeled_loss(P[y < 0]).sum() + penalty)
        changes.extend(np.diff(values))
    yield at_least("rounds that lower it", np.sum(np.array(changes) < -1e-6), 3)
    yield at_most("rounds that raise it", np.sum(np.array(changes) > 1e-6), 0)


@claim(
    "C3a",
    "48.3.1",
    "With no threshold, relabeling and refitting never raises Eq. 48.2 plus the learner's penalty.",
)
def alternation_descends(seed: int, loss: Callable = lambda P: -np.log(P.max(axis=1))) -> Measures:
    return _descent(seed, 0.0, loss)


@claim(
    "C3b",
    "48.3.1",
    "With a threshold $τ$ and re-evaluated labels, what never rises is the objective with each "
    r"unlabeled loss capped: $\min(-\log \max p, -\log τ)$.",
    needs_a_condition="Self-training lowers Eq. 48.2; a threshold only limits which labels change.",
)
def capped_loss_descends(seed: int, loss: Callable = losses.capped_loss) -> Measures:
    return _descent(seed, 0.9, lambda P: loss(P, 0.9))


@claim(
    "C4",
    "48.3.1",
    r"As a binary confidence $p$ nears 1, the entropy and $-\log p$ both vanish, but their ratio "
    r"grows without bound, as $1 - \log(1 - p)$.",
    fails="A high threshold makes Eqs. 48.1 and 48.2 interchangeable.",
)
def entropy_outgrows_the_hard_loss(
    seed: int, ratio: Callable = lambda p: 1 - np.log(1 - p)
) -> Measures:
    p = 1 - np.logspace(-2, -8, 7)
    errors = losses.entropy(np.c_[1 - p, p]) / -np.log(p) / ratio(p) - 1
    yield at_most("the formula's relative error", abs(errors).max(), 0.01)


@claim(
    "C33",
    "48.3.1",
    "Where two clusters have a gap between them, minimising Eq. 48.1 moves the boundary into the "
    "gap, and errs far less often than a fit to the four labels alone.",
)
def entropy_minimisation_finds_the_gap(seed: int, delta: float = 2.5) -> Measures:
    errors = np.zeros(2)
    for draw in draws(seed, 12):
        X, truth = gaussians(500, 10, delta, draw)
        y = hide_labels(truth, 2, draw)
        for i, weight in enumerate((0, 0.1)):
            errors[i] += np.sum(EntropyMinimization(weight, C=1).fit(X, y).transduction_ != truth)
    yield at_least("share of the errors removed, over 12 draws", 1 - errors[1] / errors[0], 0.33)
