"""The graph methods beside scikit-learn and graphlearning, from raw points to labels.

Every method uses 10 neighbours and all cores. scikit-learn gets its k-NN kernel, our α, and
enough iterations to converge (its propagation, which would take minutes, keeps its 1,000).
The 100,000 moons are drawn several times, since the steps that a solver needs vary by draw.
For "recall" rows the accuracy column holds the share of true neighbours found.
"""

import warnings
from functools import partial
from importlib import import_module

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import semi_supervised
from sklearn.datasets import make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.harness import measure, save
from benchmarks.problems import FASHION, accuracy, fashion_mnist, fitting, hidden, moons
from sslcore import AnchorPropagation, LabelPropagation, LabelSpreading, PoissonLearning, datasets
from sslcore.maths.neighbors import Neighbors


def fashion():
    pixels, truth = fashion_mnist()
    X = PCA(50, svd_solver="covariance_eigh").fit_transform(pixels.astype(np.float32))
    return hidden(X.astype(float), truth)


def swiss_roll():
    X, position = make_swiss_roll(100_000, noise=0.3, random_state=0)
    return hidden(X, np.digitize(position, [8, 11]))


def embeddings(n=20_000, classes=50):
    """Overlapping clusters in 32 dimensions, set in 768 with noise."""
    rng = np.random.default_rng(0)
    truth = np.arange(n) % classes
    latent = rng.normal(size=(classes, 32))[truth] + rng.normal(size=(n, 32))
    X = latent @ rng.normal(size=(32, 768)) + 2 * rng.normal(size=(n, 768))
    return hidden(X.astype(np.float32), truth, 3)


def texts(n=10_000, vocabulary=30_000, length=80):
    """TF-IDF of texts whose words follow Zipf's law, a third of them in a topic's own order."""
    rng = np.random.default_rng(0)
    truth, zipf = np.arange(n) % 10, 1 / np.arange(10, vocabulary + 10)
    words = rng.choice(vocabulary, (n, length), p=zipf / zipf.sum())
    words[:, ::3] = (words[:, ::3] + 1_000 * truth[:, None]) % vocabulary
    counts = sparse.csr_array((np.ones(words.size), (np.arange(n).repeat(length), words.ravel())))
    return hidden(TfidfTransformer().fit_transform(counts), truth)


def duplicates():
    X, y, truth = moons(100_000)
    return (20 * X).round(), y, truth


def graphlearning(method, **options):
    def run(data):
        import graphlearning as gl

        X, y, _ = data
        given = np.flatnonzero(y != -1)
        return getattr(gl.ssl, method)(gl.weightmatrix.knn(X, 10), **options).fit_predict(
            given, y[given]
        )

    return run


def scikit_learn(Model, **options):
    def run(data):
        with warnings.catch_warnings(action="ignore"):
            return fitting(Model("knn", n_neighbors=10, n_jobs=-1, **options))(data)

    return run


def recall(data, found):
    rows = np.random.default_rng(1).choice(len(found.row), 200, replace=False)
    truth = cdist(found.points[rows], found.points).argsort(kind="stable")[:, 1:11]
    return (found.index[rows][:, None, :] == truth[:, :, None]).any(axis=2).mean()


def loaded(make, who):
    """Make the data, and import beforehand what the fit would import."""
    import_module("graphlearning" if "graphlearning" in who else "faiss")
    return make()


def predictions(rows):
    def setup():
        return LabelPropagation().fit(*moons(100_000)[:2]), *datasets.moons(max(rows, 2), seed=1)

    return measure(
        f"predict {rows:,} after 100,000 moons",
        "sslcore LabelPropagation",
        setup,
        lambda data: data[0].predict(data[1][:rows]),
        lambda data, answer: np.mean(answer == data[2][:rows]),
        repeats=9,
    )


def main():
    models = [LabelPropagation(), LabelSpreading(), PoissonLearning(), AnchorPropagation()]
    ours = {f"sslcore {type(model).__name__}": fitting(model) for model in models}
    peers = {
        "scikit-learn LabelSpreading": scikit_learn(
            semi_supervised.LabelSpreading, alpha=0.99, max_iter=10_000
        ),
        "scikit-learn LabelPropagation": scikit_learn(semi_supervised.LabelPropagation),
        "graphlearning Laplace": graphlearning("laplace"),
        "graphlearning Poisson": graphlearning("poisson"),
    }
    pair = {who: run for who, run in (ours | peers).items() if "Spreading" in who}
    alone = {who: run for who, run in pair.items() if who in ours}
    gentle = {"sslcore LabelSpreading, alpha 0.9": fitting(LabelSpreading(alpha=0.9))}
    without_propagation = {w: r for w, r in peers.items() if w != "scikit-learn LabelPropagation"}
    works = [
        *(("100,000 moons", partial(moons, 100_000, seed), ours | peers, 3) for seed in range(5)),
        ("1,000,000 moons", partial(moons, 1_000_000), ours, 3),
        *((f"{n:,} moons", partial(moons, n), gentle, 3) for n in (100_000, 1_000_000)),
        ("Fashion-MNIST 70,000", fashion, ours | without_propagation, 3),
        ("100,000 Swiss roll", swiss_roll, pair, 3),
        ("20,000 embeddings, 768-d, 50 classes", embeddings, pair, 1),
        ("10,000 sparse texts", texts, pair, 1),
        ("100,000 sparse texts", partial(texts, 100_000), alone, 1),  # the peer takes minutes
        ("100,000 moons on a coarse grid", duplicates, pair, 1),
    ]
    if not FASHION.exists():
        print("Skipping Fashion-MNIST: install dataset-fashion-mnist, or set FASHION_MNIST.")
        works = [work for work in works if work[1] is not fashion]
    rows = []
    for work, make, rivals, repeats in works:
        for who, run in rivals.items():
            rows.append(measure(work, who, partial(loaded, make, who), run, accuracy, repeats))
        if make in (fashion, embeddings):
            who = "sslcore search (recall)"
            setup = partial(loaded, make, who)
            rows.append(measure(work, who, setup, lambda data: Neighbors(data[0]), recall, 1))
    save("graph", [*rows, predictions(1), predictions(100_000)])
