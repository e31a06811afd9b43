"""How the cost of label propagation grows with the number of points, solver by solver (48.10.4)."""

from functools import partial

import numpy as np

from benchmarks.harness import measure, save
from benchmarks.problems import accuracy, fitting, moons
from sslcore import AnchorPropagation, LabelPropagation
from sslcore.maths.graph import knn_graph, transition_matrix
from sslcore.maths.neighbors import Neighbors

SIZES = [1_000, 3_000, 6_000, 30_000, 100_000, 1_000_000]


def dense_closed_form(data):
    """Eq. 48.4 as it is written, with a dense inverse."""
    X, y, _ = data
    hidden = y == -1
    P_U = transition_matrix(knn_graph(X))[hidden]
    system = np.eye(hidden.sum()) - P_U[:, hidden].toarray()
    answer = y.copy()
    answer[hidden] = np.linalg.solve(system, P_U[:, ~hidden] @ np.eye(2)[y[~hidden]]).argmax(1)
    return answer


def main():
    series = {  # each with the largest n that it finishes in a few seconds
        "dense closed form": (dense_closed_form, 6_000),
        "fixed-point iteration": (
            fitting(LabelPropagation(solver="iterate", max_iter=10**6)),
            6_000,
        ),
        "conjugate gradient": (fitting(LabelPropagation(solver="cg")), 100_000),
        "default": (fitting(LabelPropagation()), 1_000_000),
        "anchors": (fitting(AnchorPropagation()), 1_000_000),
    }
    rows = []
    for n in SIZES:
        time = partial(
            measure, f"{n:,} moons", setup=partial(moons, n), repeats=3 if n < 1e6 else 1
        )
        search = time("search", run=lambda data: Neighbors(data[0]))["seconds"]
        for who, (run, largest) in series.items():
            if n <= largest:
                row = time(who, run=run, score=accuracy)
                del row["work"]
                rows.append({"n": n, **row, "search_seconds": None if who == "anchors" else search})
    save("scaling", rows, in_book=True)
