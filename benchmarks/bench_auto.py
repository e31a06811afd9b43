"""Error of `AutoClassifier` and its peers on the Chapelle sets, at 100 and 10 labels."""

import warnings
from collections.abc import Iterator

import graphlearning
import numpy as np
from joblib import Parallel, delayed
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

from benchmarks import chapelle, trials
from benchmarks.harness import Row, save
from benchmarks.supervised import tuned_supervised


def run_set(name: str) -> list[Row]:
    X, truth = chapelle.load(name)
    distance, index = NearestNeighbors(n_neighbors=11).fit(X).kneighbors(X)
    graphs = {
        k: graphlearning.weightmatrix.knn(None, k, knn_data=(index, distance)) for k in (5, 10)
    }

    def peers(y: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        yield "supervised", tuned_supervised(X, y)
        known = np.flatnonzero(y >= 0)
        classes, codes = np.unique(y[known], return_inverse=True)
        for k, W in graphs.items():
            spreading = LabelSpreading("knn", n_neighbors=k, alpha=0.9, max_iter=200)
            yield f"scikit-learn k={k}", spreading.fit(X, y).transduction_
            yield (
                f"graphlearning k={k}",
                classes[graphlearning.ssl.laplace(W).fit_predict(known, codes)],
            )

    rows = []
    for n_labels in (100, 10):
        for split, y in enumerate(chapelle.splits(name, n_labels), start=1):
            with warnings.catch_warnings(action="ignore"):
                errors = {who: chapelle.error(answer, y, truth) for who, answer in peers(y)}
            row = {"set": name, "labels": n_labels, "split": split}
            rows.append(row | trials.trial(X, y, truth) | errors)
    return rows


def main() -> None:
    chapelle.check_loader()
    save(
        "auto",
        sum(Parallel(-1)(delayed(run_set)(name) for name in chapelle.SETS), []),
        in_book=True,
    )
