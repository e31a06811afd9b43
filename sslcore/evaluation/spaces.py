"""The representations of the rows that the models of `compare` are fitted on."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer

from sslcore.evaluation.features import unit_spread
from sslcore.evaluation.learned_features import GraphKernel, Search
from sslcore.maths.neighbors import Neighbors
from sslcore.numerics.threads import one_blas_thread
from sslcore.types import Features

Step: TypeAlias = "Pipeline | Search | GraphKernel"


@dataclass(frozen=True)
class Space:
    """The rows `Z` in one representation, and the fitted steps that take new rows there."""

    name: str
    Z: Features
    steps: tuple[Step, ...] = ()

    def then(self, name: str, *steps: BaseEstimator, codes: np.ndarray | None = None) -> "Space":
        pipeline = make_pipeline(*steps).fit(self.Z, codes)
        return Space(name, pipeline.transform(self.Z), (*self.steps, pipeline))


def unnamed(X: Features) -> Features:
    """Number a table's columns from 0. scikit-learn's steps refuse names of mixed types."""
    return X.set_axis(range(X.shape[1]), axis=1) if isinstance(X, pd.DataFrame) else X


def leading_components(space: Space, codes: np.ndarray | None, seed: int) -> tuple[Space, Space]:
    """Keep some and many principal components of all rows: at most 15 and 50.

    The first keeps only components that stand out from noise. Among n rows of p columns of
    pure noise with variance v, no component's variance is much above v (1 + √(p / n))².
    """
    (n, p), wide = space.Z.shape, sparse.issparse(space.Z)
    solver = "covariance_eigh" if p <= min(n, 1_000) and not wide else "auto"  # exact, if cheap
    pca = PCA(max(1, min(50, n - 1, p - 1)), svd_solver=solver, random_state=seed)
    with np.errstate(invalid="ignore"):  # constant data has no variance to share out
        rotated = space.then("", pca)
    noise = (1 + np.sqrt(p / n)) ** 2 / p  # as a share of the total variance
    strong = max(1, int(np.sum(pca.explained_variance_ratio_ > noise)))

    def first(k: int) -> Space:
        if p <= k and not wide:
            return space
        k = min(k, strong if k < 50 else pca.n_components_)
        keep = FunctionTransformer(np.take, kw_args={"indices": range(k), "axis": 1})
        rescale = [Normalizer(), unit_spread()] if wide and k > 2 else [unit_spread()]
        if wide:  # texts that differ only in words of their own then agree, and are one node
            rescale.append(FunctionTransformer(np.round, kw_args={"decimals": 7}))
        return rotated.then(f"{space.name}, {k} PC{'s' * (k > 1)}", keep, *rescale, codes=codes)

    return first(15), first(50)


def along_graph(space: Space, neighbors: Neighbors, codes: np.ndarray) -> Space:
    """Describe each row by its ties to the labeled rows in the graph of `space`."""
    with one_blas_thread():
        kernel = GraphKernel(neighbors, codes >= 0)
    steps = (*space.steps, Search(neighbors), kernel)
    return Space(space.name, kernel.features_[neighbors.node], steps)
