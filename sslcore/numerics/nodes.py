"""From the rows of X to the points that are searched: rescaled, and each distinct row once."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from sslcore.numerics.exact_search import kd_tree, suits_a_tree
from sslcore.types import Matrix

DENSE_COLUMNS = 32  # sparse rows this short are quicker to search as dense ones


class Frame:
    """Coordinates for searching: centred, of size about 1, and Euclidean whatever the metric."""

    def __init__(self, X: Matrix, metric: str = "euclidean") -> None:
        if metric not in ("euclidean", "cosine"):
            raise ValueError(f"metric={metric!r} is not an option. Choose 'euclidean' or 'cosine'.")
        self.metric, self.columns = metric, X.shape[1]
        self.sparse = sparse.issparse(X) and self.columns > DENSE_COLUMNS
        self.centre: np.ndarray | float = 0.0
        if not self.sparse:  # a middle value of each column, so that an offset costs no digits
            sample = np.sort(self._directions(X[:: 1 + X.shape[0] // 100]), axis=0)
            self.centre = sample[len(sample) // 2]
        self.unit = 1.0  # the length in X of one unit here
        if metric == "euclidean":
            extent = _row_extents(self._directions(X), self.centre)
            if extent.size:  # one absurd value, such as a code for "missing", must not set the unit
                usual = float(np.quantile(extent, 0.99, method="lower"))
                self.unit = min(float(extent.max()), 1e9 * usual)

    def place(self, X: Matrix) -> Matrix:
        """Return rows in these coordinates, rounded to 40 bits.

        Rounding makes copies of rows that differ only in their last digits, as a row and a
        multiple of it do once they are scaled to length one.
        """
        X = self._directions(X)
        values = X if isinstance(X, np.ndarray) else X.data
        values -= self.centre
        values /= self.unit
        np.clip(values, -1e6, 1e6, out=values)  # from farther off, all points would look alike
        bits = values.view(np.uint64)
        bits += 1 << 11
        bits &= ~np.uint64((1 << 12) - 1)
        return X

    def restore(self, points: Matrix) -> Matrix:
        """Return points in the units of X."""
        return (points * self.unit + self.centre)[:, : self.columns]

    def _directions(self, X: Matrix) -> Matrix:
        """Copy X; for the cosine metric, scale its rows to length one."""
        if self.sparse:
            X = sparse.csr_array(X, dtype=float, copy=True)
            X.sum_duplicates()  # equal rows then store the same entries in the same order
        else:
            X = np.array(X if isinstance(X, np.ndarray) else X.toarray(), dtype=float, order="C")
        if self.metric == "euclidean":
            return X
        X = normalize(normalize(X, "max", copy=False), copy=False)
        # Empty rows get an axis of their own. At the origin they would be near to everything.
        empty = (row_norms(X) == 0)[:, None]
        return (
            sparse.hstack([X, sparse.csr_array(empty)], "csr") if self.sparse else np.c_[X, empty]
        )


class Nodes:
    """The distinct rows of X.

    Identical rows are one node: otherwise k copies of a row would be each other's only
    neighbours, and no label could reach them.

    Attributes
    ----------
    points : array of shape (m, p)
        The nodes, in the coordinates of `frame`.
    row : array of shape (m,)
        The first row of X at each node.
    node : array of shape (n,)
        The node of each row of X.
    """

    def __init__(self, X: Matrix, metric: str = "euclidean") -> None:
        X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
        self.frame = Frame(X, metric)
        points = self.frame.place(X)
        first = first_copies(points)
        self.row = np.flatnonzero(first == np.arange(len(first)))
        if len(self.row) < len(first):
            points = points[self.row]
        if suits_a_tree(points):
            # Numbering near points alike keeps the search and every sparse product in the cache.
            order = kd_tree(points).indices
            self.row, points = self.row[order], points.take(order, axis=0)
        node = np.empty(len(first), np.int32)
        node[self.row] = np.arange(len(self.row))
        self.points, self.node = points, node[first]

    def describes(self, X: Matrix) -> bool:
        """Check, on a sample of rows, that these are the nodes of X."""
        if X.shape != (len(self.node), self.frame.columns):
            return False
        rows = slice(None, None, 1 + X.shape[0] // 20)
        return row_norms(self.frame.place(X[rows]) - self.points[self.node[rows]]).max() < 1e-6


def _row_extents(X: Matrix, centre: np.ndarray | float) -> np.ndarray:
    """Return the largest coordinate of each row that is not at the centre."""
    if sparse.issparse(X):
        return abs(X).max(axis=1).data
    extent = np.abs(X - centre, order="F" if X.shape[1] < 16 else "C").max(axis=1)  # for speed
    return extent[extent > 0]


def first_copies(points: Matrix) -> np.ndarray:
    """Return, for each row, the number of the first row that equals it.

    >>> first_copies(np.array([[2.0], [7.0], [2.0]]))
    array([0, 1, 0])
    """
    first = np.arange(points.shape[0])
    # Equal rows have equal projections, so only rows that tie on one need comparing.
    direction = np.random.default_rng(0).normal(size=points.shape[1])
    if sparse.issparse(points):
        projection = points @ direction
    else:
        projection = np.einsum("ij,j->i", points, direction)  # BLAS rounds by a row's position
    if np.diff(np.sort(projection)).all():
        return first
    _, where, group = np.unique(projection, return_index=True, return_inverse=True)
    copies = np.flatnonzero(where[group] != first)
    twins = where[group[copies]]
    equal = (points[copies] != points[twins]).sum(axis=1) == 0
    first[copies[equal]] = twins[equal]
    return first
