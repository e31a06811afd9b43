"""Self-training and co-training beside their peers, and the three estimators of 48.3-48.4 alone.

A time covers fitting and labeling every row; accuracy is on the rows whose label was hidden.
Self-training runs the same rule on both sides, to the end. Co-training runs each library's own
default schedule round the same learner: sslearn takes 30 small steps, sslcore three large ones.
sslearn has to predict the rows after its fit; sslcore's fit leaves them in `transduction_`.
The peers get one BLAS thread, which is their best setting; sslcore picks its own.
"""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits, make_blobs
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize, scale
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier
from sslearn.wrapper import CoTraining as PeerCoTraining
from threadpoolctl import threadpool_limits

from benchmarks.harness import measure, save
from benchmarks.problems import accuracy, fitting, hidden, predict
from sslcore import CoTraining, EntropyMinimization, SelfTraining, datasets
from sslcore.inputs.learner import logistic_regression

LOGISTIC = LogisticRegression(max_iter=1000)


def digits():
    X, truth = load_digits(return_X_y=True)
    return X / 16, truth


def two_view_digits():
    X, truth, _ = datasets.multiple_features()
    return scale(X), truth


def blobs(n, dim, classes, spread):
    X, truth = make_blobs(n, dim, centers=classes, cluster_std=spread, random_state=0)
    return X / spread, truth


def word_counts(n=20_000, words=20_000, topics=4, length=60):
    """Documents whose words follow Zipf's law, each topic favouring some of them."""
    rng = np.random.default_rng(0)
    truth = np.arange(n) * topics // n
    odds = normalize(rng.lognormal(0, 0.7, (topics, words)) / np.arange(20, words + 20), "l1")
    drawn = np.concatenate([rng.choice(words, n // topics * length, p=p) for p in odds])
    counts = sparse.coo_array((np.ones(len(drawn)), (np.arange(len(drawn)) // length, drawn)))
    return normalize(counts.tocsr()), truth


def fit_and_predict(model, data, **options):
    X, y, _ = data
    return clone(model).fit(X, y, **options).predict(X)


def race(work, make, rivals):
    def setup(who):
        threadpool_limits(None if who.startswith("sslcore") else 1, "blas")
        return hidden(*make())

    return [
        measure(work, who, partial(setup, who), run, accuracy, 7) for who, run in rivals.items()
    ]


def self_training(work, make, learner, threshold=0.75):
    peer = partial(SelfTrainingClassifier, threshold=threshold, max_iter=None)
    rivals = {"sslcore": SelfTraining(learner, threshold), "scikit-learn": peer(learner)}
    if isinstance(learner, LogisticRegression):
        rivals["scikit-learn, warm start"] = peer(clone(learner).set_params(warm_start=True))
    runs = {who: partial(fit_and_predict, model) for who, model in rivals.items()}
    return race(f"SelfTraining, {work}", make, runs)


def co_training(work, make, learner, views):
    runs = {
        "sslcore": fitting(CoTraining(learner, views)),
        "sslearn": partial(
            fit_and_predict, PeerCoTraining(learner, random_state=0), features=views
        ),
    }
    return race(f"CoTraining, {work}", make, runs)


def alone(work, make):
    models = SelfTraining(), CoTraining(), EntropyMinimization()
    runs = {f"sslcore {type(m).__name__}": partial(fit_and_predict, m) for m in models}
    return race(f"Defaults, {work}", make, runs)


def predicting(rows):
    def setup():
        X, y, _ = hidden(*blobs(2_000, 40, 5, 12))
        return CoTraining().fit(X, y), np.resize(X, (rows, 40))

    work = f"CoTraining, predict {rows:,} x 40"
    return [measure(work, "sslcore", setup, predict)]


def main():
    gaussians, tree = datasets.gaussians, DecisionTreeClassifier(random_state=0)
    views, halves = datasets.multiple_features()[2], (list(range(20)), list(range(20, 40)))
    five_blobs, fewer_blobs = (partial(blobs, n, 40, 5, 12) for n in (20_000, 5_000))
    forest = RandomForestClassifier(30, random_state=0)
    weak_penalty = logistic_regression(C=100, max_iter=1000)
    rows = [
        *self_training("logistic, 500 x 10", partial(gaussians, 500, 10), LOGISTIC),
        *self_training("logistic, digits", digits, LOGISTIC),
        *self_training("logistic, 100,000 x 50", partial(gaussians, 100_000, 50), LOGISTIC),
        *self_training("logistic, Multiple Features", two_view_digits, LOGISTIC),
        *self_training("logistic, sparse text", partial(word_counts, 5_000), weak_penalty),
        *self_training("naive Bayes, digits", digits, GaussianNB()),
        *self_training("5-NN, digits", digits, KNeighborsClassifier()),
        *co_training("logistic, Multiple Features", two_view_digits, LOGISTIC, views),
        *co_training("naive Bayes, 20,000 x 40", five_blobs, GaussianNB(), halves),
        *co_training("full tree, 20,000 x 40", five_blobs, tree, halves),
        *co_training("forest, 5,000 x 40", fewer_blobs, forest, halves),
        *co_training("5-NN, 5,000 x 40", fewer_blobs, KNeighborsClassifier(), halves),
        *alone("sparse text, 20,000 x 20,000", word_counts),
        *alone("50 classes, 5,000 x 768", partial(blobs, 5_000, 768, 50, 35)),
        *predicting(1),
        *predicting(100_000),
    ]
    save("wrappers", rows)
