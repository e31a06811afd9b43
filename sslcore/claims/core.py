"""What a checked claim is.

A check measures a gap that is zero, or small, when its statement is true. It takes the formula
under test as a default argument, so that a test can hand it a wrong one and watch it fail::

    @claim("C15", "48.6", "Minimising over the unknown label leaves the hat loss.", 1e-12)
    def hat_is_the_smaller_hinge(hat: Callable = hat_loss) -> float:
        z = np.linspace(-3, 3, 10_001)
        return np.abs(hat(z) - np.minimum(np.maximum(0, 1 - z), np.maximum(0, 1 + z))).max()

    assert hat_is_the_smaller_hinge.holds()
    assert not hat_is_the_smaller_hinge.holds(hat=lambda z: np.maximum(0, 1 - z**2))

For an inequality, the gap is the amount by which it is violated.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["holds", "needs a condition", "fails as worded"]


@dataclass(frozen=True)
class Claim:
    """A true statement, its check, and how the textbook's wording stands to it.

    `key` is the claim's number; several checks of one claim are C8a, C8b and so on. Unless the
    `verdict` is "holds", `textbook` paraphrases what the textbook says. Text is plain, not TeX.
    """

    key: str
    section: str
    statement: str
    tolerance: float
    gap: Callable[..., float]
    verdict: Verdict = "holds"
    textbook: str = ""

    def holds(self, **formulas: Any) -> bool:
        return bool(abs(self.gap(**formulas)) <= self.tolerance)


def claim(
    key: str,
    section: str,
    statement: str,
    tolerance: float,
    *,
    verdict: Verdict = "holds",
    textbook: str = "",
) -> Callable[[Callable[..., float]], Claim]:
    """Turn a function that measures a gap into a `Claim`."""
    return lambda gap: Claim(key, section, statement, tolerance, gap, verdict, textbook)
