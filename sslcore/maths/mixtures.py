"""Gaussian mixtures fitted by EM to labeled and unlabeled rows together (48.7).

Arrays over components and rows are (K, n). R holds the responsibilities, R_ki = p(k | x_i), and
`allowed` marks the components that may have produced each row: those of its class, or all of them
if it is unlabeled.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.cluster import kmeans_plusplus
from sklearn.utils.extmath import row_norms

from sslcore.numerics.gaussians import Rows
from sslcore.types import Matrix


class Mixture(NamedTuple):
    """K Gaussians: their weights π, (K,), their means μ, (K, p), and their covariances Σ.

    The covariances are (K, p, p) if `kind` is "full", (1, p, p) if "tied", (K, p) if "diag",
    (K, 1) if "spherical" and (1, 1) if "isotropic".
    """

    kind: str
    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray


def e_step(
    model: Mixture, rows: Rows, allowed: np.ndarray | bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Apply Bayes' rule, R_ki ∝ π_k N(x_i; μ_k, Σ_k). Return R and each row's log-likelihood."""
    joint = np.log(model.weights)[:, None] + rows.log_densities(model.means, model.covariances)
    joint = np.where(allowed, joint, -np.inf)
    top = joint.max(axis=0)  # taken out before exp, which would underflow
    R = np.exp(joint - top)
    total = R.sum(axis=0)
    return R / total, top + np.log(total)


def m_step(rows: Rows, R: np.ndarray, prior: np.ndarray, prior_rows: float) -> Mixture:
    """Return each component's share, mean and covariance, with the rows weighted by R.

    So that nothing can collapse, every share counts one imaginary row, and every covariance
    counts `prior_rows` imaginary rows whose covariance is `prior`.

    >>> rows = Rows(np.array([[0.0], [2.0], [10.0], [14.0]]), "diag")
    >>> model = m_step(rows, np.array([[1, 1, 0, 0], [0, 0, 1, 1]]), np.ones(1), prior_rows=0)
    >>> model.means.ravel().round(), model.covariances.ravel().round()
    (array([ 1., 12.]), array([1., 4.]))
    """
    N = R.sum(axis=1) + 1e-12
    weights = (N + 1) / (N + 1).sum()
    means = R @ rows.X / N[:, None]
    scatter, count = rows.scatter(R, means)
    covariances = (scatter + prior_rows * prior) / (count + prior_rows)
    return Mixture(rows.kind, weights, means, covariances)


def expectation_maximization(
    X: Matrix,
    R: np.ndarray,
    allowed: np.ndarray,
    row_weights: np.ndarray,
    kind: str,
    prior: np.ndarray,
    prior_rows: float,
) -> Iterator[tuple[Mixture, float]]:
    """Alternate the two steps from R. After each round, yield the model and its objective.

    The objective never falls. It is the weighted log-likelihood, plus that of the imaginary rows,
    per unit of row weight. `prior`, (p,), holds the variances of the imaginary rows.
    """
    rows = Rows(X, kind, row_weights)
    prior = rows.shaped(prior)
    while True:
        model = m_step(rows, R * row_weights, prior, prior_rows)
        R, log_likelihood = e_step(model, rows, allowed)
        log_prior = np.log(model.weights).sum()
        log_prior -= prior_rows / 2 * rows.misfit(model.covariances, prior)
        yield model, (log_likelihood @ row_weights + log_prior) / row_weights.sum()


def prior_variances(variances: np.ndarray) -> np.ndarray:
    """Give every feature the average variance, but at most ten times its own unless it has none."""
    average = variances.mean() or 1.0
    constant = variances < 1e-20 * average
    return np.where(constant, average, np.minimum(10 * variances, average))


def nearest_mean(
    X: Matrix, R: np.ndarray, allowed: np.ndarray, unbiased: bool = False
) -> np.ndarray:
    """Take one k-means step: give each row to the nearest allowed mean of R's groups.

    The mean of N rows is itself off by a squared distance of s²/N, where s² is their variance.
    With many columns that would hand every row to the largest group; `unbiased` subtracts it.
    Of means that are equally near but for rounding, the first wins.
    """
    N = R.sum(axis=1) + 1e-12
    means = R @ X / N[:, None]
    lengths = row_norms(means, squared=True)
    if unbiased:
        scatter, spare = R @ row_norms(X, squared=True) - N * lengths, np.maximum(N.round() - 1, 0)
        pooled = scatter.sum() / max(spare.sum(), 1)  # for a group of one row
        lengths -= np.where(spare > 0, scatter / np.maximum(spare, 1), pooled) / (spare + 1)
    closeness = means @ X.T - lengths[:, None] / 2
    rounding = 1e-12 * abs(closeness).max(axis=0)
    closeness = np.where(allowed, closeness, -np.inf)
    nearest = closeness >= closeness.max(axis=0) - rounding
    return np.arange(len(R))[:, None] == nearest.argmax(axis=0)


def seed_components(
    X: Matrix, codes: np.ndarray, per_class: int, rng: np.random.RandomState
) -> np.ndarray:
    """Seed each class's components at spread-out rows of the class: responsibilities, (K, n).

    A class with fewer labels than components draws on the unlabeled rows nearest to it.
    """
    member = np.arange(codes.max() + 1)[:, None] == codes
    nearby = nearest_mean(X, member, member | (codes < 0))
    R = np.zeros((len(member), per_class, len(codes)))
    for c in dict.fromkeys(codes[codes >= 0]):  # by first label, so class names do not matter
        rows = np.flatnonzero(member[c] if member[c].sum() >= per_class else nearby[c])
        rows = np.resize(rows, max(len(rows), per_class))
        # One trial for each seed: between several, rounding would break the ties.
        seeds = kmeans_plusplus(X[rows], per_class, random_state=rng, n_local_trials=1)[1]
        R[c, np.arange(per_class), rows[seeds]] = 1
    return R.reshape(-1, len(codes))
