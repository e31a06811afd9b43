"""The book's data sets. Generators return X and the true y; `hide_labels` hides most of y."""

from importlib.resources import files

import numpy as np
import pandas as pd

from sslcore.estimators.validation import check_number
from sslcore.inputs.labels import read_labels
from sslcore.types import Labels, Seed

_DATA = files(__name__)


def chapter_moons() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the textbook's exact 400 points: X, the observed y (-1 if hidden) and the true y.

    Examples
    --------
    >>> from sslcore import datasets
    >>> X, y, y_true = datasets.chapter_moons()
    >>> X.shape, int((y != -1).sum())
    ((400, 2), 6)
    """
    with (_DATA / "two_moons.csv").open() as file:
        table = np.loadtxt(file, delimiter=",", skiprows=1)  # x1, x2, y_true, y_obs
    return table[:, :2].copy(), table[:, 3].astype(int), table[:, 2].astype(int)


def moons(n: int = 400, noise: float = 0.1, seed: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
    """Draw two interleaved half circles with Gaussian noise, from the textbook's distribution.

    Parameters
    ----------
    n : int, default=400
        The number of points, half in each class.
    noise : float, default=0.1
        The standard deviation of the noise in each coordinate.
    seed : int or numpy.random.Generator, default=0
        Seeds the draw.

    Examples
    --------
    >>> from sslcore import datasets
    >>> X, y_true = datasets.moons(100)
    >>> X.shape
    (100, 2)
    """
    rng = np.random.default_rng(seed)
    y = (np.arange(n) >= n // 2).astype(int)
    angle = rng.uniform(0, np.pi, n)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    X = np.where(y[:, None] == 0, arc, [1, 0.5] - arc)
    return X + rng.normal(0, noise, (n, 2)), y


def gaussians(
    n: int = 500, dim: int = 2, delta: float = 2.0, seed: Seed = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Draw two unit Gaussians of equal size, with means -delta and +delta on the first axis.

    Parameters
    ----------
    n : int, default=500
        The number of points, half in each class.
    dim : int, default=2
        The number of columns. All but the first are noise.
    delta : float, default=2.0
        The distance from each mean to the best boundary.
    seed : int or numpy.random.Generator, default=0
        Seeds the draw.

    Examples
    --------
    >>> from sslcore import datasets
    >>> X, y_true = datasets.gaussians(100, dim=5)
    >>> X.shape
    (100, 5)
    """
    y = (np.arange(n) >= n // 2).astype(int)
    X = np.random.default_rng(seed).normal(size=(n, dim))
    X[:, 0] += delta * (2 * y - 1)
    return X, y


def hide_labels(y: Labels, per_class: int = 3, seed: Seed = 0) -> np.ndarray:
    """Return a copy of the true labels y that keeps `per_class` random labels of each class.

    Hidden entries are -1, or None where the classes are not integers or include -1.

    Parameters
    ----------
    y : array-like of shape (n,)
        The true classes. Here -1 is a class like any other.
    per_class : int, default=3
        How many labels of each class to keep.
    seed : int or numpy.random.Generator, default=0
        Seeds the draw.

    Examples
    --------
    >>> from sslcore import datasets
    >>> int((datasets.hide_labels([0, 0, 0, 1, 1, 1], per_class=1) == -1).sum())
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
    """Return one of the benchmark tables that the book shows, as `make bench` saved it.

    Parameters
    ----------
    name : str
        The table, such as "auto", "verdict" or "scaling".

    Examples
    --------
    >>> from sslcore import datasets
    >>> datasets.benchmark_results("auto")["set"].nunique()
    7
    """
    with (_DATA / "benchmarks" / f"{name}.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file)


def multiple_features() -> tuple[np.ndarray, np.ndarray, tuple[list[int], list[int]]]:
    """Return 2,000 handwritten digits in two views: X, the true y, and each view's columns.

    The views are `fou` (76 Fourier coefficients of the outline) and `pix` (16 x 15 counts of inked
    pixels, 0 to 6) of Robert Duin's Multiple Features, UCI Machine Learning Repository, CC BY 4.0.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore import datasets
    >>> X, y, (fou, pix) = datasets.multiple_features()
    >>> X[:, fou].shape, X[:, pix].shape, np.bincount(y).tolist() == 10 * [200]
    ((2000, 76), (2000, 240), True)
    """
    with (_DATA / "multiple_features.npz").open("rb") as file, np.load(file) as arrays:
        X, y = np.hstack([arrays["fou"], arrays["pix"]], dtype=float), arrays["digit"].astype(int)
    return X, y, (list(range(76)), list(range(76, 316)))


def banking77() -> tuple[pd.Series, np.ndarray, pd.Series]:
    """Return 3,080 questions to a bank: their texts, their embeddings and their true intents.

    There are 40 questions for each of 77 intents. They are the test part of Banking77, by
    Casanueva et al. (2020), CC BY 4.0. The embeddings come from the pretrained model
    all-MiniLM-L6-v2, and have 384 columns and length 1.

    Examples
    --------
    >>> from sslcore import datasets
    >>> texts, X, intents = datasets.banking77()
    >>> texts[0], X.shape, intents[0]
    ('How do I locate my card?', (3080, 384), 'card_arrival')
    """
    with (_DATA / "banking77.csv").open(encoding="utf-8") as text:
        table = pd.read_csv(text)
    with (_DATA / "banking77.npz").open("rb") as file, np.load(file) as arrays:
        X = arrays["embeddings"].astype(float)
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    return table["text"], X, table["category"].rename("intent")


def tilted_gaussians(
    n: int = 500, mean: tuple[float, float] = (1, 0), correlation: float = 0.8, seed: Seed = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Draw two Gaussians at -mean and +mean, each with unit variances and this correlation.

    Parameters
    ----------
    n : int, default=500
        The number of points, half in each class.
    mean : pair of floats, default=(1, 0)
        The centre of class 1.
    correlation : float, default=0.8
        The correlation of the two columns within a class, between -1 and 1.
    seed : int or numpy.random.Generator, default=0
        Seeds the draw.

    Examples
    --------
    >>> from sslcore import datasets
    >>> X, y_true = datasets.tilted_gaussians(100)
    >>> X.shape
    (100, 2)
    """
    y = (np.arange(n) >= n // 2).astype(int)
    root = np.linalg.cholesky([[1, correlation], [correlation, 1]])
    noise = np.random.default_rng(seed).normal(size=(n, 2)) @ root.T
    return noise + np.outer(2 * y - 1, mean), y
