"""The k nearest neighbours of every row, found once and shared by many graphs."""

from sslcore.numerics.nodes import Nodes
from sslcore.numerics.search import search_for
from sslcore.types import Matrix

MAX_EDGES = 100_000_000


class Neighbors(Nodes):
    """The k nearest other nodes of every node of X. Identical rows are one node.

    Of two neighbours whose distances agree to eight digits, the earlier row of X comes first.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, p)
        The rows.
    k : int
        The number of neighbours. The result also serves any smaller number.
    metric : {"euclidean", "cosine"}
        How distance is measured.
    random_state : int
        Seeds the approximate search, which is used on many rows of many columns.
    verbose : bool
        Show progress.

    Attributes
    ----------
    node : array of shape (n,)
        The node of each row of X.
    row : array of shape (m,)
        The first row of X at each node.
    index : array of shape (m, k)
        Each node's neighbouring nodes, nearest first.
    distance : array of shape (m, k)
        Their distances, in multiples of `frame.unit`.

    Examples
    --------
    >>> from sslcore.maths.neighbors import Neighbors
    >>> found = Neighbors([[0.0], [1.0], [2.0], [5.0]], k=1)
    >>> found.row[found.index[found.node, 0]]
    array([1, 0, 1, 2])
    """

    def __init__(
        self,
        X: Matrix,
        k: int = 10,
        metric: str = "euclidean",
        random_state: int = 0,
        verbose: bool = False,
    ) -> None:
        super().__init__(X, metric)
        self.k, m = k, len(self.row)
        k = min(k, m - 1)
        if m * k > MAX_EDGES:
            raise ValueError(
                f"{m:,} points with {k:,} neighbours each make more than {MAX_EDGES:,} edges. "
                "Lower n_neighbors (10 is usual), or use AnchorPropagation."
            )
        self.search = search_for(self.points, k + 1, random_state, priority=self.row)
        distance, index = self.search.query(self.points, k + 1, verbose)
        self.distance, self.index = distance[:, 1:], index[:, 1:]  # column 0 is the node itself
