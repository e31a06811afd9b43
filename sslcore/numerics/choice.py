"""The rule behind solver="auto"."""

from scipy.sparse import csr_array

from sslcore.numerics.direct import can_factorize, layer_width, nearly_full
from sslcore.numerics.sparse import edge_range

VERY_FAINT = 1e-6  # iterations cross an edge this far below the heaviest very slowly


def choose_solver(A: csr_array) -> str:
    """Pick a solver from the graph's size and shape."""
    n = A.shape[0]
    if n <= 500:
        return "direct"
    if n <= 200_000 and (nearly_full(A) or edge_range(A) < VERY_FAINT) and can_factorize(A):
        return "direct"
    if n > 5_000:
        return "multigrid"
    if (width := layer_width(A)) <= 170:
        return "direct"
    return "multigrid" if n > 20 * width else "cg"
