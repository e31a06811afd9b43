"""Are the labeled rows a fair sample? Every held-out score assumes so (48.10)."""

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from sklearn.linear_model import Ridge
from sklearn.metrics import pairwise_distances_argmin_min, roc_auc_score

SAMPLE = 1_000
"""The tests look at no more than this many unlabeled rows."""


def check_sample(Z: np.ndarray, codes: np.ndarray, related: np.ndarray, seed: int) -> str:
    """Return "shifted" or "picked" if the labeled rows are clearly no random draw, else "fair".

    A draw that is random within each class is fair, whatever the numbers taken from the classes:
    balanced accuracy does not depend on those.
    """
    rng = np.random.default_rng(seed)
    if np.sum(codes < 0) < 20 or np.sum(codes >= 0) < 4:
        return "fair"  # too few rows to show anything else
    if evenness(Z, codes, rng) > 3:
        return "picked"
    auc, error = separability(Z, codes, related, rng)
    return "shifted" if auc > max(0.6, 0.5 + 3.5 * error) else "fair"


def separability(
    Z: np.ndarray, codes: np.ndarray, related: np.ndarray, rng: np.random.Generator
) -> tuple[float, float]:
    """Train a classifier to tell labeled rows from unlabeled ones, and return its held-out AUC.

    The second number is the standard error of an AUC of 0.5, which a fair sample has.
    """
    L, U = (rng.permutation(np.flatnonzero(side))[:SAMPLE] for side in (codes >= 0, codes < 0))
    rows, is_labeled = np.r_[L, U], np.arange(len(L) + len(U)) < len(L)
    F = np.c_[Z[rows], abs(Z[rows])]  # the sizes reveal a taste for central or extreme rows

    # Weigh the classes so that together they look as much like the unlabeled rows as they can.
    _, of_row, counts = np.unique(codes[L], return_inverse=True, return_counts=True)
    means = np.eye(len(counts))[of_row].T @ F[is_labeled] / counts[:, None]
    gaps = (means - F[~is_labeled].mean(axis=0)).T
    shares = nnls(np.vstack([gaps, np.ones(len(counts))]), np.r_[np.zeros(len(gaps)), 1])[0]
    shares = 0.9 * shares / shares.sum() + 0.1 * counts / len(L)
    weight = np.r_[(shares / counts)[of_row], np.full(len(U), 1 / len(U))]

    sets = pd.factorize(related[rows])[0]
    fold, score = sets % 5, np.zeros(len(rows))
    for held in (fold == k for k in np.unique(fold) if fold.any()):
        model = Ridge(0.03).fit(F[~held], is_labeled[~held], weight[~held])
        score[held] = model.predict(F[held])
    variance = sum(np.sum(np.bincount(sets, weight * s) ** 2) for s in (is_labeled, ~is_labeled))
    return roc_auc_score(is_labeled, score.round(9), sample_weight=weight), np.sqrt(variance / 12)


def evenness(Z: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> float:
    """By how many standard deviations do the labeled rows cover the data better than chance?

    The measure is the mean distance from an unlabeled row to the nearest label. Chance is a set
    of random rows with as many from each class, a row's class being that of its nearest label.
    """
    L, U = np.flatnonzero(codes >= 0), rng.permutation(np.flatnonzero(codes < 0))
    if len(L) > SAMPLE:  # so many labels cover the data well however they were chosen
        return 0.0
    n_probes = min(SAMPLE // 2, len(U) // 2)
    probes, others = Z[U[:n_probes]], np.r_[L, U[n_probes : n_probes + 10 * SAMPLE]]
    guess = codes[L][pairwise_distances_argmin_min(Z[others], Z[L])[0]]
    guess[: len(L)] = codes[L]
    pools = [(others[guess == c], n) for c, n in enumerate(np.bincount(codes[L])) if n]

    def distance(rows: np.ndarray) -> float:
        return pairwise_distances_argmin_min(probes, Z[rows])[1].mean()

    chance = [distance(np.concatenate([rng.choice(*p, False) for p in pools])) for _ in range(30)]
    return float((np.mean(chance) - distance(L)) / (np.std(chance) + 1e-6))
