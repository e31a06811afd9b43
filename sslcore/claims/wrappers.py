"""Claims about self-training (48.3) and co-training (48.4)."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linprog
from scipy.special import expit, ndtr, ndtri
from sklearn.linear_model import LogisticRegression

from sslcore.claims.core import claim
from sslcore.datasets import gaussians, hide_labels
from sslcore.estimators.self_training import SelfTraining
from sslcore.maths import losses


@claim(
    "C1",
    "48.3.1",
    "A steep logistic boundary has mean entropy (π²/3) × (density at the boundary) / ‖w‖. "
    "Low entropy means low density only while a penalty holds ‖w‖ back.",
    0.01,
    verdict="needs a condition",
    textbook="The entropy term keeps the boundary out of dense regions.",
)
def entropy_is_density_over_steepness(entropy: Callable = losses.entropy) -> float:
    x = ndtri((np.arange(20_000) + 0.5) / 20_000)  # evenly spaced quantiles of one cluster
    gaps = []
    for cut, w in [(0, 30), (0, 300), (2, 100)]:
        p = expit(w * (x - cut))
        density = np.exp(-(cut**2) / 2) / np.sqrt(2 * np.pi)
        gaps.append(entropy(np.c_[1 - p, p]).mean() / (np.pi**2 / 3 * density / w) - 1)
    return np.abs(gaps).max()


@claim("C2", "48.3.1", "For a fixed model, the best q in Eq. 48.2 is the one-hot argmax.", 1e-9)
def best_soft_label_is_a_vertex(best: Callable = losses.hard_labels) -> float:
    P = np.random.default_rng(0).dirichlet(np.ones(4), size=50)
    each_row_sums_to_one = np.kron(np.eye(50), np.ones(4))
    Q = linprog(-np.log(P).ravel(), A_eq=each_row_sums_to_one, b_eq=np.ones(50)).x
    return np.abs(best(P) - Q.reshape(P.shape)).max()


def _largest_rise(threshold: float, unlabeled_loss: Callable) -> float:
    """Refit each round of re-evaluated self-training from scratch, and watch an objective."""
    X, truth = gaussians(120, dim=10, delta=1.5, seed=0)
    y = hide_labels(truth, 3, seed=0)
    learner = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    values = []
    for labels in SelfTraining(learner, threshold, reevaluate=True).fit(X, y).round_labels_:
        P = learner.fit(X[labels >= 0], labels[labels >= 0]).predict_proba(X)
        penalty = np.sum(learner.coef_**2) / 2
        values.append(losses.labeled_loss(P, y) + unlabeled_loss(P[y < 0]).sum() + penalty)
    return max(np.diff(values).max(), 0)


@claim(
    "C3a",
    "48.3.1",
    "With no threshold, relabeling and refitting never raises Eq. 48.2 plus the learner's penalty.",
    1e-6,
)
def alternation_descends(loss: Callable = lambda P: -np.log(P.max(axis=1))) -> float:
    return _largest_rise(0.0, loss)


@claim(
    "C3b",
    "48.3.1",
    "With a threshold τ and re-evaluated labels, what never rises is the objective with each "
    "unlabeled loss capped: min(-log max p, -log τ).",
    1e-6,
    verdict="needs a condition",
    textbook="Self-training lowers Eq. 48.2; a threshold only limits which labels are updated.",
)
def capped_loss_descends(loss: Callable = losses.capped_loss) -> float:
    return _largest_rise(0.9, lambda P: loss(P, 0.9))


@claim(
    "C4",
    "48.3.1",
    "As a binary confidence p nears 1, the entropy and -log p both vanish, but their ratio grows "
    "without bound, as 1 - log(1 - p).",
    0.01,
    verdict="fails as worded",
    textbook="A high threshold makes Eqs. 48.1 and 48.2 interchangeable.",
)
def entropy_outgrows_the_hard_loss(ratio: Callable = lambda p: 1 - np.log(1 - p)) -> float:
    p = 1 - np.logspace(-2, -8, 7)
    return np.abs(losses.entropy(np.c_[1 - p, p]) / -np.log(p) / ratio(p) - 1).max()


def _two_views(correlation: float, share: float = 0.5) -> tuple[np.ndarray, ...]:
    """Draw y = -1 or +1 and two views y + noise, whose unit noises have the given correlation."""
    rng = np.random.default_rng(0)
    y = np.where(rng.random(300_000) < share, 1, -1)
    first, fresh = rng.normal(size=(2, len(y)))
    return y, y + first, y + correlation * first + np.sqrt(1 - correlation**2) * fresh


@claim(
    "C5a",
    "48.4.1",
    "Within a true class, the rows that one view is sure of are a fair sample of an independent "
    "second view.",
    0.05,
)
def selection_is_fair_within_a_class(correlation: float = 0.0) -> float:
    y, x1, x2 = _two_views(correlation)
    samples = [x2[(np.abs(x1) > 1.5) & (y == c)] - c for c in (-1, 1)]
    return max(max(abs(noise.mean()), abs(noise.std() - 1)) for noise in samples)


@claim(
    "C5b",
    "48.4.1",
    "Selection by confidence reweights each class by its chance of passing, so a rare class "
    "becomes rarer.",
    0.005,
    verdict="needs a condition",
    textbook="Independent views hand each other what amounts to a fresh i.i.d. labeled sample.",
)
def selection_shifts_the_class_mix(
    mix: Callable = lambda prior, passing: prior * passing / (prior @ passing),
) -> float:
    y, x1, _ = _two_views(0.0, share=0.2)
    p = expit(2 * x1 + np.log(0.2 / 0.8))  # the exact posterior of the rare class
    low, high = (np.log([1 / 19, 19]) - np.log(0.2 / 0.8)) / 2  # where p is 0.05 and 0.95
    means = np.array([-1, 1])
    passing = ndtr(low - means) + ndtr(means - high)
    return np.mean(y[np.maximum(p, 1 - p) > 0.95] == 1) - mix(np.array([0.8, 0.2]), passing)[1]


@claim(
    "C6",
    "48.4.1",
    "To an independent second view, a weak rule's labels are the true ones flipped at a fixed rate "
    "per class. The second view must therefore be learnable under such noise.",
    0.02,
    verdict="needs a condition",
    textbook="PAC-learnable views and a better-than-chance start suffice for any accuracy.",
)
def the_other_view_is_label_noise(correlation: float = 0.0) -> float:
    y, x1, x2 = _two_views(correlation)
    wrong, quartile = np.sign(x1 - 0.5) != y, (4 * ndtr(x2 - y)).astype(int)
    rates = {-1: ndtr(-1.5), 1: ndtr(-0.5)}
    return max(
        abs(wrong[(y == c) & (quartile == q)].mean() - rates[c]) for c in rates for q in range(4)
    )


@claim(
    "C7",
    "48.4.1",
    "Disagreement bounds the error of two binary rules if the views are independent within each "
    "class and both rules get at least half of each class right.",
    0.0,
    verdict="fails as worded",
    textbook="Disagreement bounds either error, and is merely loose for redundant views.",
)
def disagreement_bounds_the_error(correlation: float = 0.0, cuts: tuple = (-0.8, 0, 0.8)) -> float:
    y, x1, x2 = _two_views(correlation)
    first, second = ([np.sign(x - cut) for cut in cuts] for x in (x1, x2))
    excess = [
        max(np.mean(a != y), np.mean(b != y)) - np.mean(a != b) for a in first for b in second
    ]
    return max(*excess, 0)
