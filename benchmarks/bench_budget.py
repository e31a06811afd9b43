"""What `rows_to_label` is worth, and how many wrong labels lead `suspect_labels_`."""

import warnings

import numpy as np

from benchmarks import chapelle
from benchmarks.bench_carry_over import load
from benchmarks.harness import Row, save
from sslcore import AutoClassifier, LabelSpreading, rows_to_label

BUDGETS = {
    "digits": 30,
    "Multiple Features": 30,
    "Banking embeddings": 40,
    "Banking words": 40,
    "SciPy docstrings": 20,
    "SMS embeddings": 20,
    "penguins": 6,
    "breast cancer": 10,
    "Adult": 40,
}
NOISY = {"digits": 200, "Banking embeddings": 200, "SMS words": 200, "penguins": 100, "Adult": 200}


def spend(name: str, seed: int) -> Row:
    """Label spreading's error with n picked labels, and with n, 2n and 4n random ones."""
    data, n = load(name), BUDGETS[name]

    def error(rows: np.ndarray) -> float:
        y = np.full(len(data.truth), -1)
        y[rows] = data.truth[rows]
        if len(set(y[rows])) == 1:
            return chapelle.error(np.full(len(y), y.max()), y, data.truth)
        with warnings.catch_warnings(action="ignore"):
            model = LabelSpreading(alpha=0.9).fit(data.X, y)
        return chapelle.error(model.transduction_, y, data.truth)

    order = np.random.default_rng(seed).permutation(len(data.truth))
    row = {"set": name, "labels": n, "seed": seed}
    row["picked"] = error(rows_to_label(data.raw, n, random_state=seed))
    return row | {f"random_{k}": error(order[: k * n]) for k in (1, 2, 4)}


def plant(name: str, seed: int) -> Row:
    """Make a tenth of the labels wrong, and read as many suspects as there are errors."""
    data, rng = load(name), np.random.default_rng(seed)
    y, n_classes = data.random_labels(NOISY[name], seed), data.truth.max() + 1
    wrong = rng.choice(np.flatnonzero(y >= 0), NOISY[name] // 10, replace=False)
    y[wrong] = (y[wrong] + rng.integers(1, n_classes, len(wrong))) % n_classes
    first = AutoClassifier().fit(data.raw, y).suspect_labels_.index[: len(wrong)]
    found = 100 * np.isin(wrong, first).mean()
    return {"set": name, "labels": NOISY[name], "seed": seed, "found": found}


def main() -> None:
    save("budget", [spend(name, seed) for name in BUDGETS for seed in range(6)], in_book=True)
    save("suspects", [plant(name, seed) for name in NOISY for seed in range(4)], in_book=True)
