"""The table of held-out scores, and the verdict that it supports."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from sslcore.evaluation.blending import Blend, HeldOut, Trial
from sslcore.evaluation.evidence import balanced_weights, best_class, is_ahead, margins

BASELINE = "blend of supervised models"
EVERYTHING = "blend of all models"

WIDENING = 1.25
"""Folds share most of their training labels, so their errors are not independent, as `margins`
assumes. With 100 labels or more, measured gains strayed this much further from the true ones."""

JUST_ABOVE_ZERO = 0.001
"""Where an interval starts if only `is_ahead` rules out zero. It is a marker, and not measured."""

UNFAIR = {
    "shifted": "A classifier can tell the labeled rows from the unlabeled ones, so they are not a "
    "fair sample. Held-out labels speak only for rows like themselves: every score here may be far "
    "from the truth on the other rows. If rows belong together, say so with groups=. Otherwise "
    "label some rows drawn at random, and pass their positions as random_rows=.",
    "picked": "The labeled rows cover the data more evenly than random ones would, as those from "
    "rows_to_label do. Such rows are good to learn from, but held-out scores on them say little "
    "about the other rows. For a verdict, also label some rows drawn at random, and pass their "
    "positions as random_rows=.",
}


def score_table(
    trials: list[Trial], plain: Blend, full: Blend | None, held: HeldOut, seed: int
) -> pd.DataFrame:
    """Score the supervised blend, the blend of all models if there is one, and each model."""
    blends = {BASELINE: plain} | ({EVERYTHING: full} if full else {})
    names = pd.Index([*blends, *(trial.candidate.name for trial in trials)], name="model")
    single = np.arange(len(names)) >= len(blends)
    semi = np.r_[[False, True][: len(blends)], [t.candidate.uses_unlabeled for t in trials]]
    table = pd.DataFrame({"uses_unlabeled": semi}, names)
    table[["accuracy", "balanced_accuracy", "gain", "low", "high", "log_loss"]] = np.nan
    if len(held.truth) == 0:
        return table

    logits = [blend.logits for blend in blends.values()] + [trial.logits for trial in trials]
    weights, prior = balanced_weights(held.truth), np.log(held.shares)
    right = np.array([best_class(Z) == held.truth for Z in logits], float)  # at equal class shares
    table["accuracy"] = [np.mean(best_class(Z + prior) == held.truth) for Z in logits]
    table["balanced_accuracy"] = (right @ weights).round(12)
    table["log_loss"] = [held.log_loss(Z).mean() for Z in logits]
    table["gain"] = table.balanced_accuracy - table.balanced_accuracy[BASELINE]
    margin = np.zeros(len(names))
    for family in (semi & ~single, semi & single, ~semi & single):
        if family.any():
            margin[family] = margins(right[family] - right[0], weights, seed, held.related)
    margin *= WIDENING
    table["low"], table["high"] = (table.gain - margin).clip(-1), (table.gain + margin).clip(-1, 1)
    if full and table.gain[EVERYTHING] > 0:
        lead = softmax(full.logits, axis=1) - softmax(plain.logits, axis=1)
        if is_ahead(lead[np.arange(len(lead)), held.truth], weights, held.related):
            # That test has ruled out a gain of zero or less, so the interval starts above zero.
            least = min(JUST_ABOVE_ZERO, table.gain[EVERYTHING])
            table.loc[EVERYTHING, "low"] = max(table.low[EVERYTHING], least)
    return table.iloc[np.lexsort((table.log_loss.round(6), -table.balanced_accuracy))]


def conclude(scores: pd.DataFrame, n_scored: int, sample: str) -> tuple[str, str]:
    """Return the verdict and its reason. `sample` is what `check_sample` found."""
    if EVERYTHING not in scores.index:
        return "cannot tell", "Every row is labeled, so only supervised models were tried."
    if sample in UNFAIR:
        return "cannot tell", UNFAIR[sample]
    if n_scored == 0:
        return "cannot tell", (
            "Each class has one label, or one group of them, so none can be held out. "
            "Label more rows."
        )
    full, plain = scores.loc[EVERYTHING], scores.loc[BASELINE]
    methods = scores[scores.uses_unlabeled].drop(EVERYTHING)
    if full.low <= 0 and (methods.high < 0).all():
        return "hurts", (
            f"On {n_scored:,} held-out labels, the supervised models have a balanced accuracy of "
            f"{plain.balanced_accuracy:.1%}. The best semi-supervised one, {methods.index[0]!r}, "
            f"has {methods.balanced_accuracy.iloc[0]:.1%}. Every one of the {len(methods)} is "
            "behind by more than luck explains."
        )
    low = "zero" if 0 < full.low <= JUST_ABOVE_ZERO else f"{100 * full.low:+.1f}"
    facts = (
        f"On {n_scored:,} held-out labels, balanced accuracy is {full.balanced_accuracy:.1%} with "
        f"the unlabeled rows and {plain.balanced_accuracy:.1%} without them. With 95% confidence, "
        f"the gain lies between {low} and {100 * full.high:+.1f} points."
    )
    if full.low > 0:
        return "helps", f"{facts} That is more than luck explains."
    return "cannot tell", f"{facts} No gain is shown; more labels would narrow the range."
