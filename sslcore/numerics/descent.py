"""L-BFGS and matrix products that add their terms in the same order on every processor.

BLAS orders a sum to suit the processor, which changes its last digit. An optimizer that is stopped
early magnifies that digit, and a search over labels then ends in another local minimum. SciPy's
L-BFGS calls BLAS, so this module has its own.
"""

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy import sparse

from sslcore.types import Matrix

MAX_ORDERED = 3_000_000
"""A dense product of more multiplications goes to BLAS, which is several times faster."""


def product(A: np.ndarray, B: Matrix) -> np.ndarray:
    """Return A @ B."""
    if sparse.issparse(B) or len(A) * B.size > MAX_ORDERED:
        return A @ B
    return np.einsum("ij,jk->ik", A, B)


def dot(a: np.ndarray, b: np.ndarray) -> float:
    """Return the sum of a * b."""
    return float(np.einsum("i,i", a.ravel(), b.ravel()))


def few_bits(x: np.ndarray | float) -> np.ndarray:
    """Round to 24 binary digits a setting whose last digit may depend on the processor."""
    mantissa, exponent = np.frexp(x)
    return np.ldexp(np.round(mantissa * 2**24), exponent - 24)


def descend(
    function: Callable[[np.ndarray], tuple[float, np.ndarray]], x: np.ndarray, ftol: float
) -> np.ndarray:
    """Minimize a convex function, which returns its value and gradient, by L-BFGS from x.

    It stops once two steps in a row have each lowered the value by less than `ftol` times itself.

    >>> descend(lambda x: (1 + dot(x - 3, x - 3), 2 * (x - 3)), np.zeros(2), 1e-9).round(6)
    array([3., 3.])
    """
    value, gradient = function(x)
    memory: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=5)
    scale, small_steps = 1.0, 0
    for _ in range(15_000):
        # The two-loop recursion: minus the gradient times an estimate of the inverse Hessian.
        step, weights = -gradient, []
        for s, y, sy in reversed(memory):
            weights.append(dot(s, step) / sy)
            step -= weights[-1] * y
        step *= scale
        for s, y, sy in memory:
            step += (weights.pop() - dot(y, step) / sy) * s
        for _ in range(30):
            slope, (new_value, new_gradient) = dot(gradient, step), function(x + step)
            if new_value <= value + 1e-4 * slope:
                break
            # Too far: go back to the lowest point of the parabola through what is known.
            step *= min(max(-slope / 2 / (new_value - value - slope), 0.1), 0.5)
        else:
            return x
        change = new_gradient - gradient
        if (curvature := dot(step, change)) > -1e-3 * slope:
            memory.append((step, change, curvature))
            scale = curvature / dot(change, change)
            small_steps = small_steps + 1 if value - new_value <= ftol * abs(value) else 0
        else:  # the slope has hardly changed, so a much longer step is possible
            memory.clear()
            scale *= 10
        if small_steps == 2 or new_value >= value:
            return x + step
        x, value, gradient = x + step, new_value, new_gradient
    return x
