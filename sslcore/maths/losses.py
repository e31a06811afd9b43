"""The objectives of 48.3.1, and temperature scaling.

Logarithms are natural, and losses are summed over the rows.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import entr, softmax, xlogy


def entropy(P: np.ndarray) -> np.ndarray:
    """Return the Shannon entropy H(p) = -Σ p log p of each row, taking 0 log 0 as 0.

    Parameters
    ----------
    P : ndarray of shape (n, C)
        Class probabilities.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.losses import entropy
    >>> entropy(np.array([[0.5, 0.5], [1.0, 0.0]])).round(3)
    array([0.693, 0.   ])
    """
    return entr(P).sum(axis=-1)


def labeled_loss(P: np.ndarray, codes: np.ndarray) -> float:
    """Return the log-loss -Σ log p(y | x) of the labeled rows.

    Parameters
    ----------
    P : ndarray of shape (n, C)
        Class probabilities.
    codes : ndarray of shape (n,)
        Each row's class, 0 to C - 1, or -1 if it is unlabeled.
    """
    L = codes >= 0
    return float(-np.log(P[L, codes[L]]).sum())


def entropy_objective(P: np.ndarray, codes: np.ndarray, weight: float) -> float:
    """Return Eq. 48.1: the log-loss on L, plus λ times the entropy on U.

    Parameters
    ----------
    P : ndarray of shape (n, C)
        Class probabilities.
    codes : ndarray of shape (n,)
        Each row's class, 0 to C - 1, or -1 if it is unlabeled.
    weight : float
        The λ of the equation.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.losses import entropy_objective
    >>> P = np.array([[0.8, 0.2], [0.5, 0.5]])
    >>> round(entropy_objective(P, np.array([0, -1]), weight=2), 3)  # -log 0.8 + 2 log 2
    1.609
    """
    U = codes < 0
    return labeled_loss(P, codes) + weight * float(entropy(P)[U].sum())


def entropy_descent(Z: np.ndarray, codes: np.ndarray, weight: float) -> tuple[float, np.ndarray]:
    """Return `entropy_objective` at P = softmax(Z), and its (n, C) gradient in the logits Z."""
    P = np.maximum(softmax(Z, axis=1), 1e-300)  # so that log P stays finite
    L = np.flatnonzero(codes >= 0)
    plogp = P * np.log(P)
    gradient = weight * (P * plogp.sum(axis=1, keepdims=True) - plogp)  # -λ p (log p + H) on U
    gradient[L] = P[L]
    gradient[L, codes[L]] -= 1  # p - y on L
    return entropy_objective(P, codes, weight), gradient


def surrogate_objective(P: np.ndarray, codes: np.ndarray, Q: np.ndarray, weight: float) -> float:
    """Return Eq. 48.2: the log-loss on L, plus λ times the log-loss on U against soft labels Q.

    Parameters
    ----------
    P : ndarray of shape (n, C)
        Class probabilities.
    codes : ndarray of shape (n,)
        Each row's class, 0 to C - 1, or -1 if it is unlabeled.
    Q : ndarray of shape (u, C)
        A soft label for each unlabeled row.
    weight : float
        The λ of the equation.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.losses import surrogate_objective
    >>> P, Q = np.array([[0.8, 0.2], [0.1, 0.9]]), np.array([[0, 1]])
    >>> round(surrogate_objective(P, np.array([0, -1]), Q, weight=2), 3)  # -log 0.8 - 2 log 0.9
    0.434
    """
    U = codes < 0
    return labeled_loss(P, codes) - weight * float(xlogy(Q, P[U]).sum())


def hard_labels(P: np.ndarray) -> np.ndarray:
    """Return the one-hot rows Q that minimize `surrogate_objective` for a fixed model.

    Parameters
    ----------
    P : ndarray of shape (u, C)
        Class probabilities of the unlabeled rows. A tie goes to the first class.
    """
    return np.eye(P.shape[1])[P.argmax(axis=1)]


def capped_loss(P: np.ndarray, threshold: float) -> np.ndarray:
    """Return min(-log max P, -log τ) for each row: what self-training with a threshold lowers.

    Parameters
    ----------
    P : ndarray of shape (u, C)
        Class probabilities of the unlabeled rows.
    threshold : float
        The confidence τ that a pseudo-label needs.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.losses import capped_loss
    >>> capped_loss(np.array([[0.5, 0.5], [0.8, 0.2], [0.99, 0.01]]), 0.9).round(3)
    array([0.105, 0.105, 0.01 ])
    """
    return -np.log(np.maximum(P.max(axis=1), threshold))


def fit_temperature(
    Z: np.ndarray, codes: np.ndarray, *, offset: np.ndarray | float = 0, guess: float | None = None
) -> float:
    """Return the T for which softmax(Z / T + offset) has the least log-loss on held-out labels.

    A few labels that all happen to be predicted correctly would drive T to zero. So the targets
    are smoothed as in Laplace's rule of succession, or else T is tied to a `guess`.

    Parameters
    ----------
    Z : ndarray of shape (m, C)
        Logits or log-probabilities of labeled rows that the model was not fitted on.
    codes : ndarray of shape (m,)
        The classes of those rows, 0 to C - 1.
    offset : ndarray of shape (C,), optional
        Log class shares, for scores that do not allow for them.
    guess : float, optional
        The T believed beforehand. The loss gains (log T - log guess)² / 2. The result lies within
        a factor of 1000 of the guess, or of 1 if there is none.

    Examples
    --------
    >>> import numpy as np
    >>> from sslcore.maths.losses import fit_temperature
    >>> Z = np.array([[4.0, 0], [4, 0], [0, 4], [0, 4]])  # 98% sure, but right three times in four
    >>> round(fit_temperature(Z, np.array([0, 1, 1, 1])), 2)
    5.77
    """
    (m, C), start = Z.shape, guess or 1.0
    Y = np.eye(C)[codes]
    Y = Y if guess else np.where(Y, m + 1, 1 / (C - 1)) / (m + 2)

    def slope(t: float) -> float:
        """Return the derivative of the loss in t = log(T / start)."""
        logits = Z / (start * np.exp(t))
        return np.sum((Y - softmax(logits + offset, axis=1)) * logits) + (t if guess else 0)

    limit = np.log(1000)
    t = (
        limit
        if slope(limit) <= 0
        else -limit
        if slope(-limit) >= 0
        else brentq(slope, -limit, limit)
    )
    return float(start * np.exp(t))
