"""Claims of 48.6 and 48.7: the transductive SVM, and when unlabeled data helps a mixture."""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.special import ndtr

from sslcore.claims.core import claim
from sslcore.datasets import hide_labels, tilted_gaussians
from sslcore.estimators.mixture import MixtureEM
from sslcore.maths.margins import hat_loss


@claim(
    "C15", "48.6", "Minimising over an unknown label leaves the hat loss max(0, 1 - |z|).", 1e-12
)
def hat_is_the_smaller_hinge(hat: Callable = hat_loss) -> float:
    z = np.linspace(-3, 3, 10_001)
    return np.abs(hat(z) - np.minimum(np.maximum(0, 1 - z), np.maximum(0, 1 + z))).max()


@claim(
    "C16",
    "48.6",
    "Without balance, calling every point one class costs at most 2C min(l+, l-). That wins on "
    "crowded data, but a split through a clear gap costs less.",
    1e-9,
    verdict="needs a condition",
    textbook="Without the balance constraint, every unlabeled point goes to one class.",
)
def one_class_wins_only_without_a_gap(
    cost: Callable = lambda C, plus, minus: 2 * C * min(plus, minus),
) -> float:
    C, x, y = 0.5, np.array([-1, 1, 1.5]), np.array([-1, 1, 1])
    w, b = np.array(list(product(np.arange(-60, 61) / 20, repeat=2))).T[:, :, None]

    def optimum(unlabeled: np.ndarray) -> float:  # Eq. 48.7 on a grid of lines, with C* = C
        margins = np.hstack([y * (w * x + b), np.abs(w * unlabeled + b)])
        return (w[:, 0] ** 2 / 2 + C * np.maximum(0, 1 - margins).sum(axis=1)).min()

    crowded, gapped = optimum(np.linspace(-2, 2, 40)), optimum(np.array([-2, -1.5, 1.2, 2]))
    return abs(crowded - cost(C, 2, 1)) + float(gapped >= cost(C, 2, 1))


@claim(
    "C18",
    "48.7",
    "Two equal unit Gaussians at -d and +d have a density dip at their boundary only if d > 1.",
    0,
    verdict="fails as worded",
    textbook="The cluster assumption is exactly true of a two-component mixture.",
)
def a_mixture_needs_separation_to_dip(has_dip: Callable = lambda delta: delta > 1) -> float:
    x, deltas = np.linspace(0, 4, 2001), np.arange(0.05, 3, 0.1)[:, None]
    density = np.exp(-((x - deltas) ** 2) / 2) + np.exp(-((x + deltas) ** 2) / 2)
    return np.mean((density.argmax(axis=1) > 0) != has_dip(deltas[:, 0]))


@claim(
    "C19a",
    "48.7",
    "If the components at -d and +d are known, l labels leave an excess risk of "
    "(1 - 2R*) Phi(-d sqrt(l)), which falls exponentially.",
    0.005,
    verdict="needs a condition",
    textbook="Labels cut the excess risk exponentially fast, as the two moons show.",
)
def labels_name_the_components(
    excess: Callable = lambda delta, l: (1 - 2 * ndtr(-delta)) * ndtr(-delta * np.sqrt(l)),
) -> float:
    rng, delta, trials = np.random.default_rng(0), 0.5, 50_000
    y = rng.choice([-1, 1], (trials, 16))
    misnamed = np.cumsum(y * rng.normal(delta * y), axis=1) < 0
    right = np.mean(rng.normal(delta, size=10 * trials) > 0)
    measured = misnamed.mean(axis=0) * (right - (1 - right))
    return np.abs(measured - excess(delta, np.arange(1, 17))).max()


@claim(
    "C19b",
    "48.7",
    "If the mixture is the right model and is identifiable, the excess risk falls as 1/u.",
    0.2,
    verdict="needs a condition",
    textbook="Unlabeled points cut the excess risk as 1/u.",
)
def unlabeled_points_locate_the_components(power: float = -1) -> float:
    rng, delta, sizes, excess = np.random.default_rng(0), 1.5, [100, 1000], []
    for u in sizes:
        X = rng.normal(size=(200, u, 5))
        X[..., 0] += delta * rng.choice([-1, 1], (200, u))
        mean = np.ones((200, 5, 1))
        for _ in range(15):  # EM for unit Gaussians at -mean and +mean
            mean = X.transpose(0, 2, 1) @ np.tanh(X @ mean) / u
        cosine = np.abs(mean[:, 0]) / np.linalg.norm(mean, axis=1)
        excess.append(np.mean(ndtr(-delta * cosine) - ndtr(-delta)))
    return abs(np.polyfit(np.log(sizes), np.log(excess), 1)[0] - power)


def _error_ratio(mean: tuple[float, float], per_class: int, covariance_type: str) -> float:
    """Return the test error with 1,000 points over the error with their labeled few alone."""
    test, errors = tilted_gaussians(4000, mean, seed=100), np.zeros(2)
    for seed in range(10):
        X, truth = tilted_gaussians(1000, mean, seed=seed)
        for weight in (0, 1):
            model = MixtureEM(covariance_type, unlabeled_weight=weight)
            model.fit(X, hide_labels(truth, per_class, seed))
            errors[weight] += np.mean(model.predict(test[0]) != test[1])
    return errors[1] / errors[0]


@claim(
    "C20a",
    "48.7",
    "Under a wrong model, unlabeled data can raise the error by half or more.",
    0,
    verdict="needs a condition",
    textbook="Under a wrong model the damage grows with u/l.",
)
def a_wrong_model_can_hurt(covariance_type: str = "diag") -> float:
    return max(0, 1.5 - _error_ratio((1, 0), 10, covariance_type))


@claim(
    "C20b",
    "48.7",
    "The same wrong model gains from unlabeled data when its clusters happen to be the classes.",
    0,
    verdict="needs a condition",
    textbook="When the assumed link is wrong, more unlabeled data makes predictions worse.",
)
def a_wrong_model_can_help(mean: tuple[float, float] = (1.5, 1.5)) -> float:
    return max(0, _error_ratio(mean, 2, "diag") - 0.95)
