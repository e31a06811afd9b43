"""Checks of 48.7: when unlabeled data helps a mixture."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from sslcore.claims.core import Measures, at_least, at_most, claim, draws
from sslcore.datasets import hide_labels, tilted_gaussians
from sslcore.estimators.mixture import MixtureEM


@claim(
    "C18",
    "48.7",
    "Two equal unit Gaussians at $-δ$ and $+δ$ have a dip in density at their boundary only if "
    "$δ > 1$.",
    fails="The cluster assumption is exactly true of a two-component mixture.",
)
def a_mixture_needs_separation_to_dip(
    seed: int, has_dip: Callable = lambda delta: delta > 1
) -> Measures:
    x, deltas = np.linspace(0, 4, 2001), np.arange(0.05, 3, 0.1)[:, None]
    density = np.exp(-((x - deltas) ** 2) / 2) + np.exp(-((x + deltas) ** 2) / 2)
    right = (density.argmax(axis=1) > 0) == has_dip(deltas[:, 0])
    yield at_least("separations, of 30, that follow the rule", right.sum(), 30)


@claim(
    "C19a",
    "48.7",
    "If the components at $-δ$ and $+δ$ are known, $l$ labels leave an excess risk of "
    "$(1 - 2R^*) Φ(-δ l^{1/2})$, which falls exponentially.",
    needs_a_condition="Labels cut the excess risk exponentially fast, as the two moons show.",
)
def labels_name_the_components(
    seed: int,
    excess: Callable = lambda delta, l: (1 - 2 * ndtr(-delta)) * ndtr(-delta * np.sqrt(l)),
) -> Measures:
    rng, delta, trials = np.random.default_rng(seed), 0.5, 50_000
    y = rng.choice([-1, 1], (trials, 16))
    misnamed = np.cumsum(y * rng.normal(delta * y), axis=1) < 0
    right = np.mean(rng.normal(delta, size=10 * trials) > 0)
    gap = misnamed.mean(axis=0) * (right - (1 - right)) - excess(delta, np.arange(1, 17))
    yield at_most("largest gap to a simulation", abs(gap).max(), 0.005)


@claim(
    "C19b",
    "48.7",
    "If the mixture is the right model and is identifiable, the excess risk falls as $1/u$.",
    needs_a_condition="Unlabeled points cut the excess risk as $1/u$.",
)
def unlabeled_points_locate_the_components(seed: int, power: float = -1) -> Measures:
    rng, delta, sizes, excess = np.random.default_rng(seed), 1.5, [100, 1000], []
    for u in sizes:
        X = rng.normal(size=(200, u, 5))
        X[..., 0] += delta * rng.choice([-1, 1], (200, u))
        mean = np.ones((200, 5, 1))
        for _ in range(15):  # EM for unit Gaussians at -mean and +mean
            mean = X.transpose(0, 2, 1) @ np.tanh(X @ mean) / u
        cosine = np.abs(mean[:, 0]) / np.linalg.norm(mean, axis=1)
        excess.append(np.mean(ndtr(-delta * cosine) - ndtr(-delta)))
    slope = np.polyfit(np.log(sizes), np.log(excess), 1)[0]
    yield at_most("gap to the fitted exponent", abs(slope - power), 0.2)


def _error_ratio(seed: int, mean: tuple[float, float], per_class: int, covariance: str) -> float:
    """Return the test error with 1,000 points over the error with their labeled few alone."""
    *training, testing = draws(seed, 21)
    test, errors = tilted_gaussians(4000, mean, seed=testing), np.zeros(2)
    for draw in training:
        X, truth = tilted_gaussians(1000, mean, seed=draw)
        for weight in (0, 1):
            model = MixtureEM(covariance, unlabeled_weight=weight)
            errors[weight] += 1 - model.fit(X, hide_labels(truth, per_class, draw)).score(*test)
    return errors[1] / errors[0]


@claim(
    "C20a",
    "48.7",
    "Under a wrong model, unlabeled data can raise the error by half or more.",
    needs_a_condition="Under a wrong model the damage grows with $u/l$.",
)
def a_wrong_model_can_hurt(seed: int, covariance_type: str = "diag") -> Measures:
    ratio = _error_ratio(seed, (1, 0), 10, covariance_type)
    yield at_least("error with it over error without, in 20 draws", ratio, 1.5)


@claim(
    "C20b",
    "48.7",
    "The same wrong model gains from unlabeled data when its clusters happen to be the classes.",
    needs_a_condition="When the assumed link is wrong, more unlabeled data makes things worse.",
)
def a_wrong_model_can_help(seed: int, mean: tuple[float, float] = (1.5, 1.5)) -> Measures:
    yield at_most(
        "error with it over error without, in 20 draws", _error_ratio(seed, mean, 2, "diag"), 0.95
    )
