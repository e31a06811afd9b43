"""The transductive SVM of Eq. 48.7: its losses, its convex step and its label step (48.6).

Scores are (K, n), a row per class. A point pays a hinge loss for its lead over each rival class
(Weston and Watkins). Two classes score -z/2 and z/2, so the lead is y z and this is Eq. 48.7.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.optimize import minimize

from sslcore.numerics.moments import column_moments
from sslcore.numerics.threads import one_blas_thread
from sslcore.types import Matrix

SMOOTHING = 0.2  # width of the hinge's rounded corner; it affects speed, not the answer


def hinge_loss(margins: np.ndarray) -> np.ndarray:
    """Return the slack max(0, 1 - y z) of points with signed margins y z."""
    return np.maximum(0, 1 - margins)


def hat_loss(scores: np.ndarray) -> np.ndarray:
    """Return max(0, 1 - |z|), the slack of an unlabeled point under its better label.

    >>> hat_loss(np.array([-2, -0.25, 0, 1]))
    array([0.  , 0.75, 1.  , 0.  ])
    """
    return hinge_loss(np.abs(scores))


def slacks(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each point's hinge loss, summed over its rival classes."""
    return hinge_loss(scores[labels, np.arange(len(labels))] - scores).sum(axis=0) - 1


def balanced_labels(scores: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Give each point its best class, holding the classes' shares within `limits`, (2, K).

    Each class in turn gets the smallest bonus or handicap that brings its count into range.
    For two classes that makes every profitable switch of a pair of labels at once; for more,
    the counts are met approximately. Points with equal scores share a label.

    >>> z = np.array([0.3, 2.0, 0.1, 0.9])
    >>> balanced_labels(np.array([-z, z]) / 2, np.full((2, 2), 0.5))
    array([0, 1, 0, 1])
    """
    K, u = scores.shape
    fewest, most = np.floor(limits[0] * u + 1e-9), np.ceil(limits[1] * u - 1e-9)
    bids = scores.copy()
    for _ in range(10):
        labels = bids.argmax(axis=0)
        counts = np.bincount(labels, minlength=K)
        if (fewest <= counts).all() and (counts <= most).all():
            return labels
        for k in np.argsort(-scores.var(axis=1)):  # an order that class names do not affect
            bids[k] = -np.inf
            behind = np.sort(bids.max(axis=0) - scores[k])
            cuts = np.concatenate(
                [[behind[0] - 1], (behind[1:] + behind[:-1]) / 2, [behind[-1] + 1]]
            )
            bids[k] = scores[k] + np.clip(0, cuts[int(fewest[k])], cuts[int(most[k])])
    return bids.argmax(axis=0)


def plausible_shares(counts: np.ndarray, z: float) -> np.ndarray:
    """Return Wilson's interval, (2, K), for the class shares behind these label counts.

    >>> plausible_shares(np.array([50, 50]), z=2)[:, 0].round(2)
    array([0.4, 0.6])
    """
    l = counts.sum()
    half = z * np.sqrt(counts * (l - counts) / l + z**2 / 4)
    return (counts + z**2 / 2 + np.array([-half, half])) / (l + z**2)


class HingeSolver:
    """Minimise |w|²/2 + C sum_i weight_i slack_i again and again, each time from a warm start.

    A `step` is one round of the method of multipliers: L-BFGS minimises the hinge with its
    corner rounded, then the multipliers shift the rounding so that repeated steps converge to
    the exact hinge. X is touched only through products, so it can be sparse.
    """

    def __init__(self, X: Matrix, K: int, C: float) -> None:
        self.X, self.C = X, C
        self.mean, self.variances = column_moments(X)
        self.corners = -helmert(K).T / np.sqrt(2)  # K classes, one unit apart in K - 1 dimensions
        self.W, self.b = np.zeros((K - 1, X.shape[1])), np.zeros(K - 1)
        self.multipliers = np.zeros((2, K, X.shape[0]))
        self.misses = 0  # steps in a row that ended above their tolerance

    def scores(self) -> np.ndarray:
        """Return every class's score for every row of X."""
        return np.dot(self.corners, self.W @ self.X.T + self.b[:, None])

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
        level = 2 * pin[1] @ self.corners if pin else self.W @ origin + self.b
        # L-BFGS works on (w, score at the origin), each in units of its own curvature.
        total = costs.sum()
        units = np.append(1 / self.C + total * self.variances, np.inf if pin else total) ** -0.5
        start = np.column_stack([self.W, level])

        def move(theta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            moved = start + theta.reshape(start.shape) * units
            self.W, self.b = moved[:, :-1], moved[:, -1] - moved[:, :-1] @ origin
            scores = self.scores()
            short = targets - scores.take(at_own) + scores
            return (
                np.vdot(self.W, self.W) / (2 * self.C),
                short,
                (old + short / SMOOTHING).clip(0, 1),
            )

        def value_and_gradient(theta: np.ndarray) -> tuple[float, np.ndarray]:
            penalty, short, new = move(theta)
            loss = np.vdot(costs, new * short - SMOOTHING / 2 * (new - old) ** 2)
            push = (costs * new).sum(axis=0)
            push = self.corners.T @ (push - own * push.sum(axis=0))
            net = push.sum(axis=1, keepdims=True)
            gradient = np.hstack([self.W / self.C + push @ self.X - net * origin, net])
            # Magnified, because L-BFGS-B's ftol is relative only for values above 1.
            return 1e12 * (penalty + loss), 1e12 * (gradient * units).ravel()

        options = {"ftol": tol / 100 / 2.0 ** min(self.misses, 40), "gtol": 0, "maxcor": 5}
        with one_blas_thread():
            zero = np.zeros(start.size)
            fit = minimize(value_and_gradient, zero, jac=True, method="L-BFGS-B", options=options)
        penalty, short, old[:] = move(fit.x)
        loss = np.vdot(costs, np.maximum(short, 0))
        gap = (loss - np.vdot(costs, old * short)) / (penalty + loss)
        self.misses = self.misses + 1 if gap > tol else 0
        return float(gap)


class Stage(NamedTuple):
    """A solution at one value of C*: class scores X W' + b, the guesses for the unlabeled
    rows, and Eq. 48.7 at that C*."""

    C_star: float
    W: np.ndarray
    b: np.ndarray
    guesses: np.ndarray
    objective: float
    refits: int
    converged: bool


def anneal(
    X: Matrix,
    codes: np.ndarray,
    C: float,
    schedule: np.ndarray,
    shares: np.ndarray | None,
    band: np.ndarray | None,
    *,
    cccp: bool,
    max_iter: int,
    tol: float,
) -> Iterator[Stage]:
    """Yield the supervised SVM, then a local minimum of Eq. 48.7 for each C* in `schedule`.

    `codes` is -1 where unlabeled. A stage alternates between refitting and guessing the unknown
    labels until they settle. Label switching holds the guesses to the class `shares`. The
    convex-concave procedure instead holds the mean unlabeled score at the mean label, and bounds
    hat(z) = max(1, |z|) - |z| by its tangent. Given a `band` of shares, (2, K), one more stage
    lets them move inside it.
    """
    U, K, labels = codes < 0, codes.max() + 1, codes.copy()
    solver, supervised = HingeSolver(X, K, C), HingeSolver(X[~U], K, C)
    ones = np.ones((1, (~U).sum()))
    settled = any(supervised.step(codes[~U], ones, tol) <= tol for _ in range(max_iter))
    solver.W, solver.b = supervised.W, supervised.b
    solver.multipliers[:, :, ~U] = supervised.multipliers
    scores = solver.scores()
    labels[U] = scores[:, U].argmax(axis=0)

    def stage(C_star: float, refits: int) -> Stage:
        objective = (solver.W**2).sum() / 2 + np.where(U, C_star, C) @ slacks(scores, labels)
        W, b = solver.corners @ solver.W, solver.corners @ solver.b
        return Stage(C_star, W, b, labels[U], objective, refits, settled)

    yield stage(0.0, 0)
    if not U.any():
        return
    exact = np.array([np.zeros(K), np.ones(K)] if shares is None or cccp else [shares, shares])
    pinned = (U @ X / U.sum(), shares) if cccp and shares is not None else None
    plan = [(C_star, exact, pinned) for C_star in schedule]
    if band is not None:
        plan.append((schedule[-1], band, None))
    for number, (C_star, limits, pin) in enumerate(plan, 1):
        weights = np.array([np.where(U, C_star / C, 1), U * C_star / C][: 1 + cccp])
        accuracy = tol if number == len(plan) else max(tol, 0.01)
        # Free shares would creep along a slope that has no gap at the end of it.
        negligible = tol if limits is band else tol / 10
        labels[U] = balanced_labels(scores[:, U], limits)
        refits, settled = 0, False
        while not settled and refits < max_iter:
            refits, gap = refits + 1, solver.step(labels, weights, accuracy, pin)
            scores = solver.scores()
            guesses = balanced_labels(Z := scores.compress(U, axis=1), limits)
            loss = slacks(Z, labels[U]).sum()
            saving = loss - slacks(Z, guesses).sum()
            # Free shares would also swing to and fro after the solver's own error.
            if saving > (max(gap, 0) * loss if limits is band else 0):
                labels[U] = guesses
            settled = gap <= accuracy and saving <= negligible * loss
        yield stage(C_star, refits)
