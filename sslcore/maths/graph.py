"""The similarity graph W and the matrices and quantities derived from it (48.5.1)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, csr_array
from scipy.sparse.linalg import eigs
from sklearn.metrics import euclidean_distances
from sklearn.utils.extmath import row_norms

from sslcore.maths.neighbors import Neighbors
from sslcore.numerics.sparse import diagonal_matrix, neighbor_matrix, scaled
from sslcore.types import Matrix

LOCAL_WIDTHS = 2  # with a local bandwidth, the k-th neighbour lies this many σ away
USUAL_K = 10  # stands in for k where every pair is joined
FULL_ROWS = 5_000  # the largest full graph
FAINTEST = 1e-100  # smaller weights count as zero, so that products of them do not underflow


def knn_graph(X: Matrix | Neighbors, k: int = 10, bandwidth: str | float = "local") -> csr_array:
    """Join each row to its k nearest with Gaussian weights, and symmetrise by the maximum.

    Ties in distance go to the earlier row. A repeated row is joined to its first copy alone.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, p), or Neighbors
        The rows, or their neighbours as found for this k or a larger one.
    k : int
        The number of neighbours of each row.
    bandwidth : {"local", "median"} or float
        σ in exp(-d² / 2σ²): half of each point's distance to its k-th neighbour, the
        `median_bandwidth`, or a number in the units of X.

    Examples
    --------
    >>> from sslcore.maths.graph import knn_graph
    >>> knn_graph([[0.0], [1.0], [3.0]], k=1, bandwidth=1).toarray().round(2)
    array([[0.  , 0.61, 0.  ],
           [0.61, 0.  , 0.14],
           [0.  , 0.14, 0.  ]])
    """
    neighbors = X if isinstance(X, Neighbors) else Neighbors(X, k)
    W = node_graph(neighbors, k, fixed_bandwidth(neighbors, bandwidth))
    return row_graph(W, neighbors.row, neighbors.node)


def gaussian_graph(X: Matrix, bandwidth: str | float = "median") -> csr_array:
    """Join every pair of rows with a Gaussian weight. Takes up to 5,000 rows."""
    return knn_graph(X, all_others(np.shape(X)[0]), bandwidth)


def all_others(n: int) -> int:
    """Return the k of a full graph on n rows, refusing one that is too large."""
    if n > FULL_ROWS:
        raise ValueError(
            f"A full graph on {n:,} rows has {n * n:,} weights; the limit is {FULL_ROWS:,} rows. "
            "Use a k-nearest-neighbour graph (n_neighbors=10) or AnchorPropagation."
        )
    return n - 1


def median_bandwidth(X: Matrix) -> float:
    """Return the root of the median nonzero squared distance, among at most 2,000 rows.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, p)
        The rows.
    """
    X = csr_array(X) if sparse.issparse(X) else np.asarray(X, float)
    if X.shape[0] > 2_000:
        X = X[np.random.default_rng(0).choice(X.shape[0], 2_000, replace=False)]
    X = X if sparse.issparse(X) else X - np.median(X, axis=0)
    squared = np.triu(euclidean_distances(X, squared=True), 1)
    squared = squared[squared > 1e-13 * row_norms(X, squared=True)]  # more than rounding
    return float(np.sqrt(np.median(squared))) if squared.size else 1.0


def fixed_bandwidth(neighbors: Neighbors, bandwidth: str | float) -> float | None:
    """Return σ in the units of X, or None if each point has its own."""
    if bandwidth == "median":
        return median_bandwidth(neighbors.points[neighbors.node]) * neighbors.frame.unit
    return None if bandwidth == "local" else float(bandwidth)


def local_bandwidths(distance: np.ndarray) -> np.ndarray:
    """Return each point's own σ, as a column, from its row of sorted distances."""
    return distance[:, -1:] / LOCAL_WIDTHS


def log_weights(distance: np.ndarray, sigma: np.ndarray | float | None = None) -> np.ndarray:
    """Return -d² / 2σ², with local bandwidths unless σ is given."""
    width = local_bandwidths(distance) if sigma is None else sigma
    return -0.5 * (distance / np.maximum(width, FAINTEST)) ** 2


def node_graph(neighbors: Neighbors, k: int, sigma: float | None) -> csr_array:
    """Return W between the nodes of `neighbors`, in their own order."""
    if k > neighbors.k:
        raise ValueError(f"These neighbours were found for k={neighbors.k}, which is below {k}.")
    distance = neighbors.distance[:, :k]
    if sigma is None:  # a full graph has no k-th neighbour to speak of
        width = local_bandwidths(
            distance[:, :USUAL_K] if k >= len(neighbors.node) - 1 else distance
        )
    else:
        width = np.array(sigma / neighbors.frame.unit)
    weights = np.exp(log_weights(distance, width))
    weights[weights < FAINTEST] = 0
    W = neighbor_matrix(weights, neighbors.index[:, :k], len(weights))
    return W.maximum(W.T)


def row_graph(W: csr_array, row: np.ndarray, node: np.ndarray, link: float = 1.0) -> csr_array:
    """Renumber a graph on nodes by the rows of X. A repeated row hangs on its node by `link`."""
    n, edges = len(node), W.tocoo()
    copies = np.flatnonzero(row[node] != np.arange(n))
    i = np.concatenate([row[edges.row], copies, row[node[copies]]], dtype=np.int32)
    j = np.concatenate([row[edges.col], row[node[copies]], copies], dtype=np.int32)
    return csr_array((np.r_[edges.data, np.full(2 * len(copies), link)], (i, j)), shape=(n, n))


def degrees(W: Matrix) -> np.ndarray:
    """Return the diagonal of D, the row sums of W."""
    return csr_array(W) @ np.ones(np.shape(W)[1])


def laplacian(W: Matrix) -> csr_array:
    """Return L = D - W.

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    """
    return diagonal_matrix(degrees(W)) - csr_array(W)


def transition_matrix(W: Matrix) -> csr_array:
    """Return P = D⁻¹ W. The row of an isolated node is zero.

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    """
    return diagonal_matrix(_degree_power(W, -1)) @ csr_array(W)


def normalized_affinity(W: Matrix) -> csr_array:
    """Return S = D^(-1/2) W D^(-1/2).

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    """
    root = _degree_power(W, -0.5)
    return scaled(root, csr_array(W), root)


def normalized_laplacian(W: Matrix) -> csr_array:
    """Return L_sym = I - S."""
    return sparse.eye_array(np.shape(W)[0], format="csr") - normalized_affinity(W)


def _degree_power(W: Matrix, power: float) -> np.ndarray:
    d = degrees(W)
    return np.where(d > 0, d, 1) ** power


def energy(W: Matrix, F: np.ndarray) -> float:
    """Return E(F) = tr(Fᵀ L F), which the harmonic solution minimises (48.5.2).

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    F : array of shape (n, C)
        A row of scores for each node.
    """
    return float(np.vdot(F, laplacian(W) @ F))


def spreading_energy(W: Matrix, F: np.ndarray, Y: np.ndarray, alpha: float) -> float:
    """Return Q(F) = tr(Fᵀ L_sym F) + (1 - α)/α ‖F - Y‖² (Eq. 48.5).

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    F : array of shape (n, C)
        A row of scores for each node.
    Y : array of shape (n, C)
        The given labels, with zeros in the unlabeled rows.
    alpha : float
        The weight of the neighbours against the given label.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.graph import spreading_energy
    >>> edge, Y = np.array([[0, 1], [1, 0]]), np.array([1, 0])
    >>> spreading_energy(edge, Y, Y, alpha=0.5)  # keeping the label costs the edge
    1.0
    >>> spreading_energy(edge, np.array([0.5, 0.5]), Y, alpha=0.5)  # agreeing costs the label
    0.5
    """
    smoothness = np.vdot(F, normalized_laplacian(W) @ F)
    return float(smoothness + (1 - alpha) / alpha * np.sum((F - Y) ** 2))


def spectral_radius(M: Matrix) -> float:
    """Return the largest magnitude of an eigenvalue of a square matrix.

    Parameters
    ----------
    M : array or sparse matrix of shape (n, n)
        The matrix, such as P_UU.

    Examples
    --------
    >>> from sslcore.maths.graph import spectral_radius
    >>> spectral_radius([[0.5, 0], [0, -0.75]])
    0.75
    """
    M = csr_array(M, dtype=float)
    if M.shape[0] <= 100 or not M.nnz:
        return float(abs(np.linalg.eigvals(M.toarray())).max(initial=0)) if M.nnz else 0.0
    start = np.random.default_rng(0).uniform(size=M.shape[0])
    return float(abs(eigs(M, k=1, v0=start, ncv=40, return_eigenvectors=False)[0]))


def components(W: Matrix) -> np.ndarray:
    """Number the connected components of a symmetric W, and return each node's."""
    W = csr_array(W)
    W = W if W.data.all() else W > 0  # csgraph takes a stored zero for an edge
    return csgraph.connected_components(W, connection="strong")[1]  # "weak" would transpose W


@dataclass(frozen=True)
class Reachability:
    """Whether labels can reach every node: Eq. 48.4 has one solution only if they can."""

    n_components: int
    n_unlabeled_components: int
    unreached: np.ndarray

    def __str__(self) -> str:
        if not self.n_unlabeled_components:
            return f"Every point can reach a label (components: {self.n_components})."
        return (
            f"{self.unreached.sum()} of {len(self.unreached)} points lie in graph components "
            f"that contain no label ({self.n_unlabeled_components} of {self.n_components})."
        )

    def require_all(self) -> None:
        if self.unreached.any():
            raise ValueError(
                f"{self} Eq. 48.4 has no unique solution there. "
                "Raise the number of neighbours or label a point in each."
            )


def reachability(
    W: Matrix, labeled: np.ndarray, component: np.ndarray | None = None
) -> Reachability:
    """Report the components of W that hold no label.

    Parameters
    ----------
    W : array or sparse matrix of shape (n, n)
        The graph's symmetric, non-negative weights.
    labeled : boolean array of shape (n,)
        Marks the labeled nodes.
    component : array of shape (n,), optional
        `components(W)`, if you have it already.

    Examples
    --------
    >>> from sslcore.maths.graph import knn_graph, reachability
    >>> print(reachability(knn_graph([[0], [1], [8], [9]], k=1), [True, False, False, False]))
    2 of 4 points lie in graph components that contain no label (1 of 2).
    """
    component = components(W) if component is None else component
    empty = np.bincount(component, weights=labeled) == 0
    return Reachability(len(empty), int(empty.sum()), empty[component])


def reachable(W: Matrix, labeled: np.ndarray) -> np.ndarray:
    """Return the mask of nodes that have a path to a labeled node."""
    return ~reachability(W, labeled).unreached
