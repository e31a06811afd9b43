"""`AutoClassifier` on real tables, images and text that had no part in its design."""

import warnings
from importlib import import_module
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn import datasets as bundled
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import chapelle
from benchmarks.harness import Row, save
from benchmarks.problems import fashion_mnist
from benchmarks.supervised import tuned_supervised
from sslcore import AutoClassifier, datasets


def fashion() -> tuple[np.ndarray, np.ndarray]:
    """The first 4,000 test images of Fashion-MNIST."""
    pixels, truth = fashion_mnist(["t10k"])
    return pixels[:4000].astype(float), truth[:4000]


def docstrings() -> tuple[Any, np.ndarray]:
    """Which of SciPy's packages does a docstring come from? Its examples, which say, are cut."""
    texts, y = [], []
    for code, name in enumerate(["linalg", "ndimage", "signal", "special", "stats"]):
        module = import_module(f"scipy.{name}")
        found = {getattr(module, member).__doc__ or "" for member in module.__all__}
        texts += sorted(text.split("Examples\n")[0] for text in found)
        y += [code] * len(found)
    return TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts), np.array(y)


def diabetes() -> tuple[np.ndarray, np.ndarray]:
    X, progress = bundled.load_diabetes(return_X_y=True, scaled=False)
    return X, (progress > np.median(progress)).astype(int)


SETS = {
    "wine": ("table", 20, lambda: bundled.load_wine(return_X_y=True)),
    "breast cancer": ("table", 40, lambda: bundled.load_breast_cancer(return_X_y=True)),
    "diabetes": ("table", 100, diabetes),
    "digits": ("images", 100, lambda: bundled.load_digits(return_X_y=True)),
    "Multiple Features": ("images", 100, lambda: datasets.multiple_features()[:2]),
    "Fashion-MNIST": ("images", 100, fashion),
    "SciPy docstrings": ("sparse text", 40, docstrings),
}


def trial(name: str, seed: int) -> Row:
    kind, n_labels, load = SETS[name]
    X, truth = load()
    y = np.where(np.random.default_rng(seed).permutation(len(truth)) < n_labels, truth, -1)
    auto = AutoClassifier().fit(X, y)
    with warnings.catch_warnings(action="ignore"):
        answers = {"auto": auto.transduction_, "supervised": tuned_supervised(X, y)}
    return (
        {"set": name, "kind": kind, "rows": len(y), "labels": n_labels, "seed": seed}
        | {who: chapelle.error(answer, y, truth) for who, answer in answers.items()}
        | {"verdict": auto.comparison_.verdict, "uses_unlabeled": auto.uses_unlabeled_}
        | {"choice": auto.comparison_.choice}
    )


def main() -> None:
    save(
        "carry_over",
        Parallel(-1)(delayed(trial)(name, s) for name in SETS for s in range(6)),
        in_book=True,
    )
