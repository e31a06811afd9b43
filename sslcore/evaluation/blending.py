"""From each model's held-out scores to one calibrated answer."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from sslcore.evaluation.evidence import balanced_weights
from sslcore.evaluation.fitting import Candidate
from sslcore.maths.losses import fit_temperature

MEMBERS = 8
"""A blend has at most this many models, and none whose weight would be under `SMALLEST`."""
SMALLEST = 0.02


@dataclass(frozen=True)
class HeldOut:
    """The labels that were held out: their rows, classes and sets of related rows, (h,) each."""

    rows: np.ndarray
    truth: np.ndarray
    related: np.ndarray
    shares: np.ndarray  # (C,) how common each class is taken to be

    def log_loss(self, logits: np.ndarray) -> np.ndarray:
        """Return -log p(true class) for each label, with p = softmax(logits + log shares)."""
        log_P = log_softmax(logits + np.log(self.shares), axis=1)
        return -log_P[np.arange(len(self.truth)), self.truth]


@dataclass(frozen=True)
class Trial:
    """One candidate's calibrated logits on the held-out labels, (h, C), and their log loss."""

    candidate: Candidate
    temperature: float
    lean: np.ndarray  # logits = (scores - lean) / temperature
    logits: np.ndarray
    loss: np.ndarray


def calibrate(candidate: Candidate, scores: np.ndarray, held: HeldOut) -> Trial:
    """Find how far a candidate's scores can be trusted.

    Until the labels say otherwise, a typical row's best class gets the logit 2.5 log C. That was
    about right on the benchmark's tuning sets with one label a class, where none can be held out.

    A model that has learned a rare class's few rows by heart leans toward the common class on all
    others. Its lean is its mean score along log(shares), with every class counted the same. Half
    or all of that is taken off if the held-out labels become clearly likelier. Otherwise a
    baseline would lose for its threshold alone, and the unlabeled rows would get the credit.
    """
    guess, prior = 1 / (2.5 * np.log(len(held.shares))), np.log(held.shares)
    axis, lean, parts = prior - prior.mean(), np.zeros(len(prior)), [0.0]
    if axis @ axis > 1e-12 and len(np.unique(held.truth)) > 1:
        lean = axis * (balanced_weights(held.truth) @ scores @ axis) / (axis @ axis)
        parts = [0.0, 0.5, 1.0]

    def attempt(part: float) -> tuple[float, Trial]:
        centred = scores - part * lean
        T = fit_temperature(centred, held.truth, offset=prior, guess=guess)
        trial = Trial(candidate, T, part * lean, centred / T, held.log_loss(centred / T))
        return round(trial.loss.sum() + np.log(T / guess) ** 2 / 2 + part**2, 6), trial

    return min(map(attempt, parts), key=lambda pair: pair[0])[1]


@dataclass(frozen=True)
class Blend:
    """A weighted mean of several models' logits.

    `members` holds the heaviest first. `logits` are those of the held-out labels, each from
    weights that were found without it, so that scoring them does not flatter the blend.
    """

    members: list[Trial]
    weights: np.ndarray
    slopes: np.ndarray  # logits = offset + the sum over members of slope * scores
    offset: np.ndarray
    logits: np.ndarray


def blend(trials: list[Trial], held: HeldOut) -> Blend:
    """Weigh each model by exp(head start - rate * total log loss).

    With a rate of 1 this is Bayes' rule. But every model is somewhat wrong, and near equals do
    better together than apart, so the rate falls as 1 / √h for h held-out labels. It falls with
    the number of classes too, since the luck in each label's loss grows with them.
    """
    h, C = len(held.truth), len(held.shares)
    loss = np.array([trial.loss for trial in trials]).T
    head_start = np.array([trial.candidate.head_start for trial in trials]) * (1 if h else 3)
    rate = min(0.7, 4.5 / (np.sqrt(max(h, 1)) * np.log2(C)))
    weights = _leading(head_start - rate * loss.sum(axis=0))

    _, of_row = np.unique(held.related, return_inverse=True)
    of_set = np.zeros_like(loss)
    np.add.at(of_set, of_row, loss)
    without = _leading(head_start - rate * (loss.sum(axis=0) - of_set[of_row]))
    logits = np.einsum("hm,mhc->hc", without, [trial.logits for trial in trials])

    # The leaders on a few labels were partly lucky, so their confidence is toned down.
    caution = 1 + 12 / (h * C) if h else 1.0
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    slopes = weights / [trial.temperature for trial in trials] / caution
    offset = -slopes @ [trial.lean for trial in trials]
    return Blend(
        [trials[i] for i in order], weights[order], slopes[order], offset, logits / caution
    )


def _leading(merit: np.ndarray) -> np.ndarray:
    """Take a softmax over the best few entries of each row. Of equals, the earlier is kept.

    >>> _leading(np.array([0.0, -9.0, 0.0]))
    array([0.5, 0. , 0.5])
    """
    merit = merit.round(6)
    rank = np.argsort(np.argsort(-merit, axis=-1, kind="stable"), axis=-1, kind="stable")
    weights = softmax(np.where(rank < MEMBERS, merit, -np.inf), axis=-1)
    weights[weights < SMALLEST] = 0
    return weights / weights.sum(axis=-1, keepdims=True)
