"""Every estimator at its defaults, on real data, beside scikit-learn's methods.

Each set is run with ten draws of random labels, and ten of five labels a class. All methods get
the same X: numbers in their own units, tf-idf rows, embeddings, or PubMed's graph, which only
three of them can read. Scores are on the hidden rows. See `real` for the data. `AutoClassifier`,
which chooses among methods, is measured on these sets by `bench_carry_over`.
"""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn import semi_supervised
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler

import sslcore
from benchmarks import real
from benchmarks.harness import Row, save

DRAWS = 10
GRAPHS = ["LabelPropagation", "LabelSpreading", "PoissonLearning"]
OURS = [
    *GRAPHS,
    "AnchorPropagation",
    "SelfTraining",
    "EntropyMinimization",
    "CoTraining",
    "TransductiveSVM",
    "MixtureEM",
    "PseudoLabelNetwork",
]
TEXTBOOK = [f"{name}, textbook" for name in GRAPHS]
PEERS = [f"scikit-learn {name}" for name in ("LabelPropagation", "LabelSpreading", "SelfTraining")]
METHODS = ["Logistic regression", *OURS, *TEXTBOOK, *PEERS]


def answer(method: str, data: real.RealSet, y: np.ndarray) -> np.ndarray:
    """Return the method's class for every row."""
    name = method.removeprefix("scikit-learn ").removesuffix(", textbook")
    if method in OURS + TEXTBOOK:
        model = getattr(sslcore, name)(**({"metric": "precomputed"} if data.is_graph else {}))
        if method in TEXTBOOK:
            model.set_params(class_mass=False, rescale=False)
        return model.fit(data.X, y).transduction_
    # The others get what a careful user would give them: standardised columns, or a weak penalty
    # on rows of length one. Their graphs are "knn", since the default "rbf" ignores X's scale.
    unit_rows = sparse.issparse(data.X) or np.allclose(np.linalg.norm(data.X, axis=1), 1, 0.01)
    X = data.X if unit_rows else StandardScaler().fit_transform(data.X)
    logistic = LogisticRegression(C=100 if unit_rows else 1, max_iter=1_000)
    if method == "Logistic regression":
        return logistic.fit(X[y >= 0], y[y >= 0]).predict(X)
    if name == "SelfTraining":
        return semi_supervised.SelfTrainingClassifier(logistic).fit(X, y).predict(X)
    return getattr(semi_supervised, name)("knn").fit(X, y).transduction_


def label_draws(data: real.RealSet, draws: int) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the labels: 100 at random (30 in a set of under 500 rows), and 5 of each class."""
    for seed in range(draws):
        yield "random", data.random_labels(100 if len(data.truth) >= 500 else 30, seed)
        yield "5 a class", data.labels_per_class(5, seed)


def run(name: str, method: str, draws: int = DRAWS) -> list[Row]:
    """Return one row for each draw; none if the method cannot read the set."""
    data, rows = real.load(name), []
    if data.is_graph and method not in GRAPHS + TEXTBOOK:
        return []
    for labels, y in label_draws(data, draws):
        with warnings.catch_warnings(action="ignore"):
            found = answer(method, data, y)[y < 0]
        truth = data.truth[y < 0]
        rows.append(
            {"set": name, "labels": labels, "method": method}
            | {"balanced": 100 * balanced_accuracy_score(truth, found)}
            | {"accuracy": 100 * np.mean(found == truth)}
            | {"collapsed": _collapsed(truth, found)}
        )
    return rows


def _collapsed(truth: np.ndarray, found: np.ndarray) -> bool:
    """Are all classes but the most predicted one left with under a tenth of their true number?"""
    winner = np.bincount(found).argmax()
    return bool(np.sum(found != winner) < np.sum(truth != winner) / 10)


def summary(rows: list[Row]) -> pd.DataFrame:
    """Return the mean and standard deviation over the draws, and the number that collapsed."""
    groups = pd.DataFrame(rows).groupby(["set", "labels", "method"], sort=False)
    table = groups.agg(
        balanced=("balanced", "mean"),
        balanced_sd=("balanced", "std"),
        accuracy=("accuracy", "mean"),
        accuracy_sd=("accuracy", "std"),
        collapsed=("collapsed", "sum"),
        draws=("collapsed", "size"),
    )
    return table.round(2).reset_index()


def main() -> None:
    for name in real.STORED:
        real.load(name)  # a missing file is reported before the long run
    jobs = (delayed(run)(name, method) for name in real.SETS for method in METHODS)
    save("defaults", summary(sum(Parallel(-1)(jobs), [])), in_book=True)
