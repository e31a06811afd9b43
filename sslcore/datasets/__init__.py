"""The book's data sets. Generators return X and the true y; `hide_labels` hides most of y."""

from importlib.resources import files

import numpy as np
import pandas as pd

from sslcore.estimators.labels import read_labels
from sslcore.estimators.validation import check_number
from sslcore.types import Labels, Seed

_DATA = files(__name__)


def chapter_moons() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the textbook's exact 400 points: X, the observed y (-1 if hidden) and the true y.

    >>> X, y, y_true = chapter_moons()
    >>> X.shape, int((y != -1).sum())
    ((400, 2), 6)
    """
    with (_DATA / "two_moons.csv").open() as file:
        table = np.loadtxt(file, delimiter=",", skiprows=1)  # x1, x2, y_true, y_obs
    return table[:, :2].copy(), table[:, 3].astype(int), table[:, 2].astype(int)


def moons(n: int = 400, noise: float = 0.1, seed: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
    """Draw two interleaved half circles with Gaussian noise, from the textbook's distribution."""
    rng = np.random.default_rng(seed)
    y = (np.arange(n) >= n // 2).astype(int)
    angle = rng.uniform(0, np.pi, n)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    X = np.where(y[:, None] == 0, arc, [1, 0.5] - arc)
    return X + rng.normal(0, noise, (n, 2)), y


def gaussians(
    n: int = 500, dim: int = 2, delta: float = 2.0, seed: Seed = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Draw two unit Gaussians of equal size, with means -delta and +delta on the first axis."""
    y = (np.arange(n) >= n // 2).astype(int)
    X = np.random.default_rng(seed).normal(size=(n, dim))
    X[:, 0] += delta * (2 * y - 1)
    return X, y


def hide_labels(y: Labels, per_class: int = 3, seed: Seed = 0) -> np.ndarray:
    """Return a copy of the true labels y that keeps `per_class` random labels of each class.

    In the true y, -1 is a class like any other. Hidden entries are -1, or None where the classes
    are not integers or include -1.

    >>> int((hide_labels([0, 0, 0, 1, 1, 1], per_class=1) == -1).sum())
    4
    """
    check_number("per_class", per_class, 1, integer=True)
    labeled, labels = read_labels(y, classes=np.array([-1]))
    classes = np.unique(labels)
    rng = np.random.default_rng(seed)
    integers = classes.dtype.kind in "iu" and -1 not in classes.tolist()
    observed = np.full(len(labeled), -1 if integers else None)
    for name in classes.tolist():
        rows = np.flatnonzero(labeled)[labels == name]
        if len(rows) < per_class:
            raise ValueError(
                f"Class {name!r} has {len(rows)} labels, fewer than per_class={per_class}. "
                "Lower per_class."
            )
        observed[rng.choice(rows, per_class, replace=False)] = name
    return observed


def benchmark_results(name: str) -> pd.DataFrame:
    """Return one of the benchmark tables that the book shows, as `make bench` saved it."""
    with (_DATA / "benchmarks" / f"{name}.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file)


def multiple_features() -> tuple[np.ndarray, np.ndarray, tuple[list[int], list[int]]]:
    """Return 2,000 handwritten digits in two views: X, the true y, and each view's columns.

    The views are `fou` (76 Fourier coefficients of the outline) and `pix` (16 x 15 counts of inked
    pixels, 0 to 6) of Robert Duin's Multiple Features, UCI Machine Learning Repository, CC BY 4.0.

    >>> X, y, (fou, pix) = multiple_features()
    >>> X[:, fou].shape, X[:, pix].shape, np.bincount(y).tolist() == 10 * [200]
    ((2000, 76), (2000, 240), True)
    """
    with (_DATA / "multiple_features.npz").open("rb") as file, np.load(file) as arrays:
        X, y = np.hstack([arrays["fou"], arrays["pix"]], dtype=float), arrays["digit"].astype(int)
    return X, y, (list(range(76)), list(range(76, 316)))


def tilted_gaussians(
    n: int = 500, mean: tuple[float, float] = (1, 0), correlation: float = 0.8, seed: Seed = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Draw two Gaussians at -mean and +mean, each with unit variances and this correlation."""
    y = (np.arange(n) >= n // 2).astype(int)
    root = np.linalg.cholesky([[1, correlation], [correlation, 1]])
    noise = np.random.default_rng(seed).normal(size=(n, 2)) @ root.T
    return noise + np.outer(2 * y - 1, mean), y
