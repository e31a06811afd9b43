"""A solver for the convex step of the transductive SVM: the hinge loss with all labels fixed."""

import numpy as np
from scipy.linalg import helmert

from sslcore.numerics.descent import MAX_ORDERED, descend, dot, product
from sslcore.numerics.moments import column_moments
from sslcore.types import Matrix

SMOOTHING = 0.2  # width of the hinge's rounded corner; it affects speed, not the answer


class HingeSolver:
    """Minimise |w|²/2 + C sum_i weight_i slack_i again and again, each time from a warm start.

    A `step` is one round of the method of multipliers: L-BFGS minimises the hinge with its
    corner rounded, then the multipliers shift the rounding so that repeated steps converge to
    the exact hinge. X is touched only through products, so it can be sparse.
    """

    def __init__(self, X: Matrix, K: int, C: float) -> None:
        self.X, self.C = X, C
        if isinstance(X, np.ndarray) and X.size <= MAX_ORDERED:
            self.X = np.asfortranarray(X)  # both products then run along whole columns
        self.mean, self.variances = column_moments(X)
        self.corners = -helmert(K).T / np.sqrt(2)  # K classes, one unit apart in K - 1 dimensions
        self.W, self.b = np.zeros((K - 1, X.shape[1])), np.zeros(K - 1)
        self.multipliers = np.zeros((2, K, X.shape[0]))
        self.misses = 0  # steps in a row that ended above their tolerance

    def scores(self) -> np.ndarray:
        """Return every class's score for every row of X."""
        return product(self.corners, product(self.W, self.X.T) + self.b[:, None])

    def start_from(self, other: "HingeSolver", rows: np.ndarray) -> None:
        """Take over the solution of a solver that saw only these rows."""
        self.W, self.b = other.W, other.b
        self.multipliers[:, :, rows] = other.multipliers

    def step(
        self,
        labels: np.ndarray,
        weights: np.ndarray,
        tol: float,
        pin: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> float:
        """Improve W and b; return the complementary-slackness gap as a share of the objective.

        `weights` is (1, n), or (2, n) to charge a second hinge that starts at a lead of -1.
        `pin` is a point and the class scores it must have, which fixes b.
        """
        own = np.arange(len(self.corners))[:, None] == labels
        at_own = np.ravel_multi_index((labels, np.arange(len(labels))), own.shape)
        costs, old = weights[:, None] * ~own, self.multipliers[: len(weights)]
        targets = np.array([1.0, -1.0])[: len(weights), None, None]
        origin = pin[0] if pin else self.mean
        level = (self.W * origin).sum(axis=1) + self.b
        if pin:
            level = 2 * product(pin[1][None], self.corners)[0]
        # L-BFGS works on (w, score at the origin), each in units of its own curvature.
        total = costs.sum()
        units = 1 / np.sqrt(
            np.append(1 / self.C + total * self.variances, np.inf if pin else total)
        )
        start = np.column_stack([self.W, level])

        def move(theta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            moved = start + theta.reshape(start.shape) * units
            self.W, self.b = moved[:, :-1], moved[:, -1] - (moved[:, :-1] * origin).sum(axis=1)
            scores = self.scores()
            short = targets - scores.take(at_own) + scores
            return (
                dot(self.W, self.W) / (2 * self.C),
                short,
                (old + short / SMOOTHING).clip(0, 1),
            )

        def value_and_gradient(theta: np.ndarray) -> tuple[float, np.ndarray]:
            penalty, short, new = move(theta)
            loss = dot(costs, new * short - SMOOTHING / 2 * (new - old) ** 2)
            push = (costs * new).sum(axis=0)
            push = product(self.corners.T, push - own * push.sum(axis=0))
            net = push.sum(axis=1, keepdims=True)
            gradient = np.hstack([self.W / self.C + product(push, self.X) - net * origin, net])
            return penalty + loss, (gradient * units).ravel()

        ftol = tol / 100 / 2 ** min(self.misses, 40)
        penalty, short, old[:] = move(descend(value_and_gradient, np.zeros(start.size), ftol))
        loss = dot(costs, np.maximum(short, 0))
        gap = (loss - dot(costs, old * short)) / (penalty + loss)
        self.misses = self.misses + 1 if gap > tol else 0
        return float(gap)
