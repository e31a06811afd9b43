"""The transductive SVM (48.6): its losses, its objective, and the search for a minimum."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sslcore.numerics.balance import balanced_labels
from sslcore.numerics.hinge import HingeSolver
from sslcore.types import Matrix


def hinge_loss(margins: np.ndarray) -> np.ndarray:
    """Return max(0, 1 - y z), the slack of a point with label y and score z.

    Parameters
    ----------
    margins : ndarray
        The products y z.
    """
    return np.maximum(0, 1 - margins)


def hat_loss(scores: np.ndarray) -> np.ndarray:
    """Return ``max(0, 1 - |z|)``, the slack of an unlabeled point under its better label.

    Parameters
    ----------
    scores : ndarray
        The scores z = w'x + b.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.margins import hat_loss
    >>> hat_loss(np.array([-2, -0.25, 0, 1]))
    array([0.  , 0.75, 1.  , 0.  ])
    """
    return hinge_loss(np.abs(scores))


def tsvm_objective(
    w: np.ndarray,
    z: np.ndarray,
    y: np.ndarray,
    C: float,
    C_star: float,
    y_star: np.ndarray | None = None,
) -> float:
    """Return Eq. 48.7: half the squared length of w, plus the priced slacks of L and of U.

    Parameters
    ----------
    w : ndarray of shape (p,)
        The weights.
    z : ndarray of shape (n,)
        The scores w'x + b.
    y : ndarray of shape (n,)
        The labels, -1 or +1, and 0 for an unlabeled point.
    C : float
        The price of a labeled point's slack.
    C_star : float
        The price of an unlabeled point's slack.
    y_star : ndarray of shape (u,), optional
        Guesses for the unlabeled points. By default each takes the sign of its score.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.margins import tsvm_objective
    >>> w, z, y = np.array([1.0]), np.array([-2, 0.5, -0.75]), np.array([-1, 1, 0])
    >>> tsvm_objective(w, z, y, C=2, C_star=1)  # 1/2 + 2 * 0.5 + 1 * 0.25
    1.75
    """
    L, U = y != 0, y == 0
    xi, xi_star = hinge_loss(y[L] * z[L]), hat_loss(z[U])
    if y_star is not None:  # the balance constraint can force a guess against its score
        xi_star = np.where(y_star * z[U] < 0, 1 + np.abs(z[U]), xi_star)
    return float(np.sum(w**2) / 2 + C * xi.sum() + C_star * xi_star.sum())


def leads(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return by how much each point's class outscores each other class, (n, K - 1).

    `scores` is (K, n). A point pays a hinge loss on each lead (Weston and Watkins). Two classes
    score -z/2 and z/2, so their one lead is the margin y z.
    """
    own = labels[:, None] == np.arange(len(scores))
    return scores.T[own][:, None] - scores.T[~own].reshape(len(labels), len(scores) - 1)


class Stage(NamedTuple):
    """A solution at one value of C*. Its class scores are X W' + b."""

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
    """Yield the supervised SVM, then a local minimum of `tsvm_objective` for each C* in `schedule`.

    `codes` is -1 where unlabeled. A stage alternates between refitting and guessing the unknown
    labels until they settle. Label switching holds the guesses to the class `shares`. The
    convex-concave procedure instead holds the mean unlabeled score at the mean label, and bounds
    hat(z) = max(1, |z|) - |z| by its tangent. Given a `band` of shares, (2, K), one more stage
    lets them move inside it.
    """
    U, K, labels = codes < 0, codes.max() + 1, codes.copy()
    svm, supervised = HingeSolver(X, K, C), HingeSolver(X[~U], K, C)
    ones = np.ones((1, (~U).sum()))
    settled = any(supervised.step(codes[~U], ones, tol) <= tol for _ in range(max_iter))
    svm.start_from(supervised, ~U)
    Z = svm.scores()[:, U]
    labels[U] = Z.argmax(axis=0)

    def stage(C_star: float, refits: int) -> Stage:
        z = leads(svm.scores(), labels).ravel()  # a lead is a score for which +1 is the right label
        y = np.repeat(np.where(U, 0, 1), K - 1)
        objective = tsvm_objective(svm.W, z, y, C, C_star, y_star=np.ones(np.sum(y == 0)))
        W, b = svm.corners @ svm.W, svm.corners @ svm.b
        return Stage(C_star, W, b, labels[U], objective, refits, settled)

    yield stage(0.0, 0)
    if not U.any():
        return
    exact = np.array([np.zeros(K), np.ones(K)] if shares is None or cccp else [shares, shares])
    pinned = (X[U].mean(axis=0), shares) if cccp and shares is not None else None
    plan = [(C_star, exact, pinned) for C_star in schedule]
    if band is not None:
        plan.append((schedule[-1], band, None))
    for number, (C_star, limits, pin) in enumerate(plan, 1):
        weights = np.array([np.where(U, C_star / C, 1), U * C_star / C][: 1 + cccp])
        accuracy = tol if number == len(plan) else max(tol, 0.01)
        labels[U] = balanced_labels(Z, limits)
        refits, settled = 0, False
        while not settled and refits < max_iter:
            refits, gap = refits + 1, svm.step(labels, weights, accuracy, pin)
            Z = svm.scores().compress(U, axis=1)
            guesses = balanced_labels(Z, limits)
            slack = hinge_loss(leads(Z, labels[U])).sum()
            saving = slack - hinge_loss(leads(Z, guesses)).sum()
            # Inside a band, moving a few more points always saves a little, so the shares would
            # drift. There a saving has to exceed the solver's error, and a small one is the last.
            free = limits is band
            if saving > (max(gap, 0) * slack if free else 0):
                labels[U] = guesses
            settled = gap <= accuracy and saving <= (tol if free else tol / 10) * slack
        yield stage(C_star, refits)
