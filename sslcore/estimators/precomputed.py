"""Reading a user's own weights, for metric="precomputed"."""

from scipy import sparse
from scipy.sparse import csr_array

from sslcore.maths.graph import FAINTEST
from sslcore.types import Matrix


def read_weights(X: Matrix) -> csr_array:
    """Return weights as a sparse array, refusing negative ones."""
    W = csr_array(X, dtype=float)
    if W.nnz and W.data.min() < 0:
        rows, columns = (W < 0).nonzero()
        raise ValueError(
            f"Negative values in data: W has {len(rows)} negative weights, the first "
            f"W[{rows[0]}, {columns[0]}] = {W[rows[0], columns[0]]:g}. Weights are similarities: "
            "set these to zero, or pass the features with metric='cosine'."
        )
    return W


def read_graph(X: Matrix) -> csr_array:
    """Return a user's W without self-loops, and symmetrised by the maximum."""
    if X.shape[0] != X.shape[1]:
        raise ValueError(
            f"With metric='precomputed', X is the square weight matrix W, but its shape is "
            f"{X.shape}. For features, use metric='euclidean' or 'cosine'."
        )
    W = read_weights(X)
    W = W.maximum(W.T) - sparse.diags_array(W.diagonal())
    largest = W.data.max(initial=0)
    if largest and not 1e-9 < largest < 1e9:  # the classes do not depend on the weights' unit
        W.data /= largest
    W.data[W.data < FAINTEST] = 0
    W.eliminate_zeros()
    return W
