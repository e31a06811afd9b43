"""Real data sets to measure defaults on. ``load(name)`` returns a `RealSet`.

scikit-learn ships the sets in `BUNDLED`. Those in `STORED` are read from the folder that the
environment variable SSLCORE_DATA names; `SOURCES` says what it holds.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfVectorizer

from sslcore.datasets import hide_labels
from sslcore.types import Features, Matrix

SOURCES = """\
sms.csv             3,000 rows (label, text) of the UCI SMS Spam Collection, from
                    github.com/justmarkham/pycon-2016-tutorial
banking77_test.csv  banking_data/test.csv of github.com/PolyAI-LDN/task-specific-datasets
sms_minilm.npy, banking77_test_minilm.npy
                    their rows embedded by all-MiniLM-L6-v2 (48 tokens, mean-pooled, unit length)
adult4000.csv       4,000 rows of UCI Adult, with a header and the target `income`, and
mammography.csv     with no header and the target last, from github.com/jbrownlee/Datasets
parkinsons.csv      UCI Parkinsons, from github.com/dr-nandanpatel/parkinsons-ML
penguins.csv        the Palmer penguins, from github.com/mwaskom/seaborn-data
pubmed.npz          the arrays `edges` and `y` of PubMed, from github.com/kimiyoung/planetoid"""


@dataclass(frozen=True)
class RealSet:
    """A data set with every label known."""

    X: Matrix
    """Numbers in their own units: categories one-hot, texts as tf-idf, a graph as its W."""
    truth: np.ndarray
    """Class codes from 0."""
    raw: Features
    """What a user starts from: the table or the texts, and otherwise X."""
    is_graph: bool = False
    """Whether X is a weight matrix, for ``metric="precomputed"``."""

    def random_labels(self, n: int, seed: int = 0) -> np.ndarray:
        """Keep n labels at random, drawing again until every class has one. The rest are -1."""
        rng = np.random.default_rng(seed)
        for _ in range(1_000):
            rows = rng.choice(len(self.truth), n, replace=False)
            if len(set(self.truth[rows])) > self.truth.max():
                y = np.full(len(self.truth), -1)
                y[rows] = self.truth[rows]
                return y
        raise ValueError(f"{n} random labels seldom hold every class. Ask for more.")

    def labels_per_class(self, n: int, seed: int = 0) -> np.ndarray:
        """Keep n labels of each class. The rest are -1."""
        return hide_labels(self.truth, n, seed)


def stored(file: str) -> Path:
    """Return the path of one of the files, or say how to get it."""
    folder = os.environ.get("SSLCORE_DATA")
    if folder and (Path(folder) / file).is_file():
        return Path(folder) / file
    found = f"{folder} has no {file}" if folder else "SSLCORE_DATA is not set"
    raise FileNotFoundError(f"{found}. Set it to a folder that holds these files:\n\n{SOURCES}")


def _real_set(X: Matrix, target: Features, raw: Features = None) -> RealSet:
    return RealSet(X, np.unique(target, return_inverse=True)[1], X if raw is None else raw)


def _table(table: pd.DataFrame, target: str | int) -> RealSet:
    raw = table.drop(columns=target)
    numbers = pd.get_dummies(raw, dtype=float)
    return _real_set(numbers.fillna(numbers.median()).to_numpy(float), table[target], raw)


def _texts(texts: pd.Series, target: pd.Series, embeddings: str | None) -> RealSet:
    if embeddings:
        return _real_set(np.load(stored(embeddings))[texts.index].astype(np.float32), target)
    X = sparse.csr_array(TfidfVectorizer(sublinear_tf=True).fit_transform(texts))
    return _real_set(X, target, texts.tolist())


def sms(rows: int = 1_500, embedded: bool = False) -> RealSet:
    """The first text messages, of 3,000. 13% are spam."""
    table = pd.read_csv(stored("sms.csv"), nrows=rows)
    return _texts(table["text"], table["label"], "sms_minilm.npy" if embedded else None)


def banking(intents: int = 20, embedded: bool = False) -> RealSet:
    """Customers' questions: 40 for each of the first intents, of 77."""
    table = pd.read_csv(stored("banking77_test.csv"))
    table = table[table["category"].isin(table["category"].unique()[:intents])]
    embeddings = "banking77_test_minilm.npy" if embedded else None
    return _texts(table["text"], table["category"], embeddings)


def adult(rows: int = 1_500) -> RealSet:
    """The first census records, of 4,000: numbers in very different units, and categories."""
    return _table(pd.read_csv(stored("adult4000.csv"), nrows=rows), "income")


def mammography(rows: int = 3_000) -> RealSet:
    """Random rows, of 11,183. 2.3% are positive, and many rows repeat."""
    table = pd.read_csv(stored("mammography.csv"), header=None)
    return _table(table.sample(rows, random_state=0).reset_index(drop=True), 6)


def parkinsons() -> RealSet:
    """195 voice recordings, in 22 measurements of very different sizes."""
    return _table(pd.read_csv(stored("parkinsons.csv")).drop(columns="name"), "status")


def penguins() -> RealSet:
    """344 penguins of three species. In X, a missing measurement is its column's median."""
    return _table(pd.read_csv(stored("penguins.csv")), "species")


def pubmed() -> RealSet:
    """The citations among 19,717 papers on three topics."""
    with np.load(stored("pubmed.npz")) as arrays:
        (i, j), truth = arrays["edges"].T, arrays["y"].astype(int)
    W = sparse.csr_array((np.ones(len(i)), (i, j)), shape=(len(truth), len(truth)))
    W = W.maximum(W.T)
    return RealSet(W, truth, W, is_graph=True)


def _bundled(name: str) -> RealSet:
    return _real_set(*getattr(datasets, f"load_{name}")(return_X_y=True))


BUNDLED: dict[str, Callable[[], RealSet]] = {
    "iris": partial(_bundled, "iris"),
    "wine": partial(_bundled, "wine"),
    "breast cancer": partial(_bundled, "breast_cancer"),
    "digits": partial(_bundled, "digits"),
}
STORED: dict[str, Callable[[], RealSet]] = {
    "SMS words": sms,
    "SMS embeddings": partial(sms, embedded=True),
    "Banking words": banking,
    "Banking embeddings": partial(banking, embedded=True),
    "Adult": adult,
    "mammography": mammography,
    "Parkinsons": parkinsons,
    "penguins": penguins,
    "PubMed": pubmed,
}
SETS = BUNDLED | STORED


def load(name: str) -> RealSet:
    """Return one of the `SETS`."""
    return SETS[name]()
