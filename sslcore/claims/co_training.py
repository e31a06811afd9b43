"""Checks of 48.4: what two independent views can teach each other."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, ndtr
from sklearn.neighbors import KNeighborsClassifier

from sslcore.claims.core import Measures, at_least, at_most, claim, draws
from sslcore.datasets import hide_labels
from sslcore.estimators.co_training import CoTraining


def _two_views(seed: int, correlation: float, share: float = 0.5) -> tuple[np.ndarray, ...]:
    """Draw y = -1 or +1 and two views y + noise, whose unit noises have the given correlation."""
    rng = np.random.default_rng(seed)
    y = np.where(rng.random(300_000) < share, 1, -1)
    first, fresh = rng.normal(size=(2, len(y)))
    return y, y + first, y + correlation * first + np.sqrt(1 - correlation**2) * fresh


@claim(
    "C34",
    "48.4",
    "When each class is a few islands in each view, co-training carries labels to the islands "
    "that had none. It does so if the views are independent, and not if one fixes the other.",
)
def only_independent_views_teach(seed: int, independent: bool = True) -> Measures:
    def gain(draw: int, independent: bool) -> float:
        rng, truth = np.random.default_rng(draw), np.arange(240) % 2
        island = 2 * rng.integers(4, size=(2, 240)) + truth  # four for each class in each view
        places = 10 * rng.normal(size=(2, 8, 5))
        X = np.hstack([places[0, island[0]], places[1, island[int(independent)]]])
        X += rng.normal(size=X.shape)
        learner = KNeighborsClassifier(4, weights="distance")
        model = CoTraining(learner, (range(5), range(5, 10)), teacher="other", fraction=0.1)
        y = hide_labels(truth, 2, draw)
        taught = model.fit(X, y).score(X, truth)
        alone = CoTraining(learner, model.views, threshold=1.0).fit(X, y).score(X, truth)
        return taught - alone

    gains = [np.mean([gain(d, kind) for d in draws(seed, 8)]) for kind in (independent, False)]
    yield at_least("gain in accuracy with independent views, over 8 draws", gains[0], 0.05)
    yield at_least("its lead over the gain with redundant views", gains[0] - gains[1], 0.03)


@claim(
    "C5a",
    "48.4.1",
    "Within a true class, the rows that one view is sure of are a fair sample of an independent "
    "second view.",
)
def selection_is_fair_within_a_class(seed: int, correlation: float = 0.0) -> Measures:
    y, x1, x2 = _two_views(seed, correlation)
    samples = [x2[(np.abs(x1) > 1.5) & (y == c)] - c for c in (-1, 1)]
    shift = max(max(abs(noise.mean()), abs(noise.std() - 1)) for noise in samples)
    yield at_most("largest shift of a mean or a standard deviation", shift, 0.05)


@claim(
    "C5b",
    "48.4.1",
    "Selection by confidence reweights each class by its chance of passing, so a rare class "
    "becomes rarer.",
    needs_a_condition="Independent views hand each other what amounts to a fresh i.i.d. labeled "
    "sample.",
)
def selection_shifts_the_class_mix(
    seed: int, mix: Callable = lambda prior, passing: prior * passing / (prior @ passing)
) -> Measures:
    y, x1, _ = _two_views(seed, 0.0, share=0.2)
    p = expit(2 * x1 + np.log(0.2 / 0.8))  # the exact posterior of the rare class
    low, high = (np.log([1 / 19, 19]) - np.log(0.2 / 0.8)) / 2  # where p is 0.05 and 0.95
    means = np.array([-1, 1])
    passing = ndtr(low - means) + ndtr(means - high)
    share = np.mean(y[np.maximum(p, 1 - p) > 0.95] == 1)
    yield at_most("share of the selected rows in a class of 20%", share, 0.1)
    yield at_most("the formula's error", abs(share - mix(np.array([0.8, 0.2]), passing)[1]), 0.005)


@claim(
    "C6",
    "48.4.1",
    "To an independent second view, a weak rule's labels are the true ones flipped at a fixed rate "
    "per class. The second view must therefore be learnable under such noise.",
    needs_a_condition="PAC-learnable views and a start above chance suffice for any accuracy.",
)
def the_other_view_is_label_noise(seed: int, correlation: float = 0.0) -> Measures:
    y, x1, x2 = _two_views(seed, correlation)
    wrong, quartile = np.sign(x1 - 0.5) != y, (4 * ndtr(x2 - y)).astype(int)
    rates = {-1: ndtr(-1.5), 1: ndtr(-0.5)}
    gaps = [wrong[(y == c) & (quartile == q)].mean() - rates[c] for c in rates for q in range(4)]
    yield at_most("largest change of that rate across the second view", np.abs(gaps).max(), 0.02)


@claim(
    "C7",
    "48.4.1",
    "Disagreement bounds the error of two binary rules if the views are independent within each "
    "class and both rules get at least half of each class right.",
    fails="Disagreement bounds either error, and is merely loose for redundant views.",
)
def disagreement_bounds_the_error(
    seed: int, correlation: float = 0.0, cuts: tuple[float, ...] = (-0.8, 0, 0.8)
) -> Measures:
    y, x1, x2 = _two_views(seed, correlation)
    first, second = ([np.sign(x - cut) for cut in cuts] for x in (x1, x2))
    room = [np.mean(a != b) - max(np.mean(a != y), np.mean(b != y)) for a in first for b in second]
    yield at_least("least excess of the disagreement over either error", min(room), 0)
