"""What a checked claim is.

A check takes a seed for its random draws, and yields what it measured beside the bound that the
claim sets. It takes the formula under test as a default argument, so that a test can hand it a
wrong one and watch it fail.

>>> @claim("C0", "48.1", "Squares are never negative.")
... def squares(seed, square=lambda x: x * x):
...     yield at_least("the smallest square", min(map(square, range(-3, 4))), 0)
>>> print(*squares.measure())
the smallest square: 0 (must be at least 0)
>>> squares.holds(), squares.holds(square=lambda x: x**3)
(True, False)
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

Verdict = Literal["holds", "needs a condition", "fails as worded"]


@dataclass(frozen=True)
class Measure:
    """A measured quantity and its bound. It is `exact` if only rounding should keep it from 0."""

    name: str
    value: float
    relation: Literal["at most", "at least"]
    bound: float
    exact: bool = False

    @property
    def passed(self) -> bool:
        return self.value <= self.bound if self.relation == "at most" else self.value >= self.bound

    def describe(self, rounding: bool = True) -> str:
        """Give the value and the bound. Rounding error, which varies by processor, is optional."""
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:z.3g}"
        if self.exact and not rounding and self.value < self.bound / 10:
            value = f"under {self.bound / 10:g}"
        return f"{self.name}: {value} (must be {self.relation} {self.bound:,g})"

    __str__ = describe


Measures = Iterator[Measure]


def at_most(name: str, value: SupportsFloat, bound: float) -> Measure:
    return Measure(name, float(value), "at most", bound)


def at_least(name: str, value: SupportsFloat, bound: float) -> Measure:
    return Measure(name, float(value), "at least", bound)


def agree(a: ArrayLike, b: ArrayLike, tolerance: float, name: str = "largest gap") -> Measure:
    """Measure how far apart two routes to the same numbers end."""
    return Measure(name, float(np.abs(np.subtract(a, b)).max()), "at most", tolerance, exact=True)


def draws(seed: int, count: int) -> range:
    """Return seeds for `count` draws, none of them shared with another `seed`."""
    return range(1000 * seed, 1000 * seed + count)


@dataclass(frozen=True)
class Claim:
    """A true statement, its check, and how the textbook's wording stands to it.

    `key` is the claim's number; several checks of one claim are C8a, C8b and so on. Unless the
    `verdict` is "holds", `textbook` paraphrases what the textbook says. Both texts may hold
    maths between dollar signs, written so that it also reads well after `plain`.
    """

    key: str
    section: str
    statement: str
    check: Callable[..., Measures]
    verdict: Verdict = "holds"
    textbook: str = ""

    def measure(self, seed: int = 0, **formulas: object) -> tuple[Measure, ...]:
        return tuple(self.check(seed, **formulas))

    def holds(self, seed: int = 0, **formulas: object) -> bool:
        return all(measure.passed for measure in self.measure(seed, **formulas))


def claim(
    key: str, section: str, statement: str, *, needs_a_condition: str = "", fails: str = ""
) -> Callable[[Callable[..., Measures]], Claim]:
    """Turn a check into a `Claim`. Either keyword holds what the textbook says instead."""
    verdict: Verdict = "needs a condition" if needs_a_condition else "holds"
    return lambda check: Claim(
        key,
        section,
        statement,
        check,
        "fails as worded" if fails else verdict,
        fails or needs_a_condition,
    )


def plain(text: str) -> str:
    r"""Drop the marks of TeX, for a terminal.

    >>> plain(r"The rate is $\log ρ(P_{UU})$.")
    'The rate is log ρ(P_UU).'
    """
    return re.sub(r"[$\\{}]", "", text)
