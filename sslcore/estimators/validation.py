"""Checks on options, with errors that name the cause and the remedy."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from sslcore.types import Seed


def check_number(
    name: str,
    value: object,
    low: float,
    high: float = np.inf,
    *,
    integer: bool = False,
    ends: str = "[]",
) -> None:
    """Require a finite number from `low` to `high`; `ends` is "[]", "[)", "(]" or "()".

    >>> check_number("alpha", 1, 0, 1, ends="()")
    Traceback (most recent call last):
    ValueError: alpha=1 is out of range. Give a number above 0 and below 1.
    """
    if isinstance(value, Integral if integer else Real) and not isinstance(value, bool):
        x = float(value)
        above = x >= low if ends[0] == "[" else x > low
        below = x <= high if ends[1] == "]" else x < high
        if above and below and np.isfinite(x):
            return
    wanted = f"{'of at least' if ends[0] == '[' else 'above'} {low:g}"
    if np.isfinite(high):
        wanted += f" and {'at most' if ends[1] == ']' else 'below'} {high:g}"
    kind = "whole number" if integer else "number"
    raise ValueError(f"{name}={value!r} is out of range. Give a {kind} {wanted}.")


def check_choice(name: str, value: Any, options: Collection) -> None:
    """Require one of `options`."""
    if not any(np.ndim(value) == 0 and value == option for option in options):
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name}={value!r} is not an option. Choose one of {listed}.")


def draw_seed(random_state: Seed) -> int:
    """Turn any kind of seed, or None, into one seed that NumPy and faiss both accept."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    return int(check_random_state(random_state).randint(2**31 - 1))
