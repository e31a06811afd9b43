"""`AutoClassifier` and its verdict on real tables, images and text. Needs SSLCORE_DATA."""

import warnings
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.datasets import load_diabetes
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from benchmarks import chapelle, real, trials
from benchmarks.harness import Row, save
from benchmarks.real import RealSet
from sslcore import PoissonLearning, datasets, rows_to_label

DRAWS = 8

# Each set's kind, whether it shaped the defaults, and its budgets: a positive number is that many
# random labels, and a negative one that many of each class.
SETS = {
    "wine": ("table", True, [20, -3]),
    "breast cancer": ("table", True, [40, -2]),
    "Adult": ("table", True, [30, 150]),
    "mammography": ("table", True, [200, 500]),
    "digits": ("images", True, [50, -1, -2]),
    "SMS words": ("text", True, [100]),
    "SMS embeddings": ("text", True, [100, -3]),
    "Banking embeddings": ("text", True, [100, -1, -3]),
    "iris": ("table", False, [15, -1]),
    "penguins": ("table", False, [30, -2]),
    "Parkinsons": ("table", False, [40]),
    "diabetes": ("table", False, [100]),
    "Multiple Features": ("images", False, [100, -1]),
    "rare eights": ("images", False, [150]),
    "Banking words": ("text", False, [100, -3]),
    "SciPy docstrings": ("text", False, [40, -1]),
}
UNFAIR = [
    ("Parkinsons", "16 people"),
    ("Parkinsons", "16 people, with groups"),
    ("Adult", "under 32 only"),
    ("digits", "rows_to_label"),
]


def docstrings() -> RealSet:
    """Which of SciPy's packages does a docstring come from? Its examples, which say, are cut."""
    texts, y = [], []
    for code, name in enumerate(["linalg", "ndimage", "signal", "special", "stats"]):
        module = import_module(f"scipy.{name}")
        found = {getattr(module, member).__doc__ or "" for member in module.__all__}
        texts += sorted(text.split("Examples\n")[0] for text in found)
        y += [code] * len(found)
    X = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts)
    return RealSet(X, np.array(y), X)


@cache
def load(name: str) -> RealSet:
    if name == "SciPy docstrings":
        return docstrings()
    if name == "diabetes":
        X, progress = load_diabetes(return_X_y=True, scaled=False)
        return RealSet(X, (progress > np.median(progress)).astype(int), X)
    if name not in ("Multiple Features", "rare eights"):
        return real.load(name)
    X, digit, (outline, _) = datasets.multiple_features()
    if name == "Multiple Features":
        return RealSet(X, digit, X)
    kept = (digit != 8) | (np.arange(len(X)) % 2 == 0)  # 5% are eights
    return RealSet(X[kept][:, outline], (digit[kept] == 8).astype(int), X[kept][:, outline])


def labels(data: RealSet, design: int | str, seed: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the observed y, and the groups if they are to be passed."""
    if isinstance(design, int):
        draw = data.random_labels if design > 0 else data.labels_per_class
        return draw(abs(design), seed), None
    rng, groups = np.random.default_rng(seed), None
    if design == "under 32 only":
        rows = rng.choice(np.flatnonzero(data.raw["age"] < 32), 150, replace=False)
    elif design == "rows_to_label":
        rows = rows_to_label(data.raw, 40, random_state=seed)
    else:
        person = pd.read_csv(real.stored("parkinsons.csv"))["name"].str[9:12]
        rows = np.flatnonzero(person.isin(rng.choice(person.unique(), 16, replace=False)))
        groups = person.to_numpy() if "groups" in design else None
    return np.where(np.isin(np.arange(len(data.truth)), rows), data.truth, -1), groups


def run(name: str, design: int | str, seed: int) -> Row:
    (kind, tuned_on, _), data = SETS[name], load(name)
    y, groups = labels(data, design, 100 + seed)  # other draws than those used in tuning
    how = design if isinstance(design, str) else "random" if design > 0 else f"{-design} a class"
    row = {"set": name, "kind": kind, "tuned_on": tuned_on, "rows": len(y), "design": how}
    row |= {"labels": np.sum(y >= 0), "seed": seed} | trials.trial(data.raw, y, data.truth, groups)
    row["supervised"] = row.pop("plain")
    X = StandardScaler().fit_transform(data.X) if kind != "text" else data.X
    with warnings.catch_warnings(action="ignore"):
        penalty = 100 if kind == "text" else 1  # rows of length one need a weak penalty
        logistic = LogisticRegression(C=penalty, max_iter=1000).fit(X[y >= 0], y[y >= 0])
    row["logistic"] = chapelle.error(logistic.predict(X), y, data.truth)
    if data.truth.max() == 1:
        score = logistic.decision_function(X[y < 0])
        row["logistic_auc"] = 100 * roc_auc_score(data.truth[y < 0], score)
    if design == -1:
        row["poisson"] = chapelle.error(
            PoissonLearning().fit(data.X, y).transduction_, y, data.truth
        )
    return row


CASES = [(name, n) for name, (*_, budgets) in SETS.items() for n in budgets] + UNFAIR


def main() -> None:
    rows = Parallel(-1)(delayed(run)(*case, seed) for case in CASES for seed in range(DRAWS))
    save("carry_over", rows, in_book=True)
