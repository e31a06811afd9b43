"""Gaussian mixtures fitted by EM to labeled and unlabeled rows together (48.7).

Arrays over components and rows are (K, n), so sums over the few components are quick.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.cluster import kmeans_plusplus
from sklearn.utils.extmath import safe_sparse_dot

from sslcore.types import Matrix

LOG_2PI = np.log(2 * np.pi)


class Mixture(NamedTuple):
    """K Gaussians. The covariances are (K, p, p) if `kind` is "full", (1, p, p) if "tied",
    (K, p) if "diag" and (K, 1) if "spherical"."""

    kind: str
    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray


def squares(X: Matrix, kind: str) -> Matrix:
    """Return the squared entries of X; a spherical model needs only their mean in each row."""
    return (X * X).mean(axis=1)[:, None] if kind == "spherical" else X * X


def log_joint(model: Mixture, X: Matrix, X2: Matrix | None = None) -> np.ndarray:
    """Return log(weight_k N(x_i; mean_k, covariance_k)), (K, n). X2 caches `squares`.

    A tied model leaves out -x' inv(covariance) x / 2, which is the same for every component.
    """
    kind, weights, means, covariances = model
    p = means.shape[1]
    if kind in ("full", "tied"):
        precisions, log_det = np.linalg.inv(covariances), np.linalg.slogdet(covariances)[1]
        pulls = (precisions @ means[:, :, None])[:, :, 0]
    else:
        precisions, log_det = 1 / covariances, p * np.log(covariances).mean(axis=1)
        pulls = precisions * means
    constant = np.log(weights) - (p * LOG_2PI + log_det + (pulls * means).sum(axis=1)) / 2
    joint = np.add(pulls @ X.T, constant[:, None], order="C")
    if kind == "full":
        joint -= np.array([((X @ P) * X).sum(axis=1) for P in precisions]) / 2
    elif kind != "tied":
        X2 = squares(X, kind) if X2 is None else X2
        joint -= (p / X2.shape[1] / 2 * precisions) @ X2.T
    return joint


def posterior(joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Apply Bayes' rule to each column of log p(k, x): return p(k | x) and log p(x)."""
    top = joint.max(axis=0)
    R = np.exp(joint - top)
    total = R.sum(axis=0)
    return R / total, top + np.log(total)


def prior_variances(variances: np.ndarray) -> np.ndarray:
    """Give every feature the average variance, capped so that small units are not drowned."""
    average = variances.mean() or 1.0
    constant = variances < 1e-20 * average
    return np.where(constant, average, np.minimum(10 * variances, average))


def expectation_maximization(
    X: Matrix,
    R: np.ndarray,
    allowed: np.ndarray,
    row_weights: np.ndarray,
    kind: str,
    prior: np.ndarray,
    prior_rows: float,
) -> Iterator[tuple[Mixture, float]]:
    """Yield the model and its objective, which never falls, after each EM step.

    R, (K, n), holds the first responsibilities. `allowed`, (K, n), marks the components that
    may have produced each row: those of its class, or all if it is unlabeled. The objective is
    the weighted log-likelihood plus a log-prior, per unit of row weight. The prior gives every
    component one extra row of weight and every covariance `prior_rows` imaginary rows with
    the variances `prior`, so neither can collapse.
    """
    barred = np.where(allowed, 0.0, -np.inf)
    p = X.shape[1]
    X2 = None if kind in ("full", "tied") else squares(X, kind)
    if kind == "tied":
        scatter = safe_sparse_dot(X.T * row_weights, X, dense_output=True)
    prior = prior.mean(keepdims=True) if kind == "spherical" else prior
    while True:
        R = R * row_weights
        N = R.sum(axis=1, keepdims=True) + 1e-12
        means = (R @ X) / N
        if X2 is not None:
            mean2 = squares(means, kind)
            covariances = (np.maximum(R @ X2 - N * mean2, 0) + prior_rows * prior) / (
                N + prior_rows
            )
            misfit = p * (np.log(covariances) + prior / covariances).mean(axis=1).sum()
        else:
            if kind == "tied":
                S, rows = (scatter - (N * means).T @ means)[None], N.sum()
            else:
                S = np.array([((X - m).T * r) @ (X - m) for m, r in zip(means, R, strict=True)])
                rows = N[:, :, None]
            covariances = (S + prior_rows * np.diag(prior)) / (rows + prior_rows)
            precisions = np.linalg.inv(covariances)
            misfit = (
                np.linalg.slogdet(covariances)[1].sum()
                + np.einsum("kii,i", precisions, prior).sum()
            )
        model = Mixture(kind, (N[:, 0] + 1) / (N.sum() + len(N)), means, covariances)
        R, log_density = posterior(log_joint(model, X, X2) + barred)
        objective = (
            log_density @ row_weights + np.log(model.weights).sum() - prior_rows * misfit / 2
        )
        if kind == "tied":
            objective -= (precisions * scatter).sum() / 2
        yield model, objective / N.sum()


def nearest_mean(X: Matrix, R: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Take one k-means step: give each row to the nearest allowed mean of R's groups."""
    means = (R @ X) / (R.sum(axis=1, keepdims=True) + 1e-12)
    closeness = means @ X.T - (means**2).sum(axis=1, keepdims=True) / 2
    return np.arange(len(R))[:, None] == np.where(allowed, closeness, -np.inf).argmax(axis=0)


def seed_components(
    X: Matrix, codes: np.ndarray, per_class: int, rng: np.random.RandomState
) -> np.ndarray:
    """Seed each class's components at spread-out rows of the class: responsibilities, (K, n).

    A class with fewer labels than components draws on the unlabeled rows nearest to it.
    """
    member = np.arange(codes.max() + 1)[:, None] == codes
    nearby = nearest_mean(X, member, member | (codes < 0))
    R = np.zeros((len(member), per_class, len(codes)))
    for c in np.argsort(member.argmax(axis=1)):  # by first appearance, so names do not matter
        rows = np.flatnonzero(member[c] if member[c].sum() >= per_class else nearby[c])
        rows = np.resize(rows, max(len(rows), per_class))
        seeds = kmeans_plusplus(X[rows], per_class, random_state=rng)[1]
        R[c, np.arange(per_class), rows[seeds]] = 1
    return R.reshape(-1, len(codes))
