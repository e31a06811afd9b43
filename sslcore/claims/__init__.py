"""The chapter's claims, each tested by a computation. Every module here is searched for them."""

import pkgutil
import re
from importlib import import_module

import pandas as pd

from sslcore.claims.core import Claim, plain


def all_claims() -> list[Claim]:
    """Return every claim, in the order of the chapter."""
    modules = [import_module(m.name) for m in pkgutil.iter_modules(__path__, f"{__name__}.")]
    found = {c for module in modules for c in vars(module).values() if isinstance(c, Claim)}
    return sorted(found, key=lambda c: (_numbers(c.section), _numbers(c.key), c.key))


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def check_claims(section: str = "48", seed: int = 0) -> pd.DataFrame:
    """Run the checks of the chapter's claims.

    Parameters
    ----------
    section : str
        The section to check, such as "48.5". The default is the whole chapter.
    seed : int
        Seeds the random graphs and data. The claims are worded to hold for other seeds too.

    Returns
    -------
    DataFrame
        One row for each check: its `section`; the `claim`, worded so that it is true; whether it
        `passed`; the `verdict` on the textbook's wording; what the `textbook` says, where that
        differs; and its `measures`, each with a `name`, a `value` and a `bound`. `gap` and
        `tolerance` sum those up in two numbers: a check passes if the first is within the second.

    Examples
    --------
    >>> from sslcore import check_claims
    >>> print(*check_claims("48.9.1").measures["C25"], sep="; ")
    the lightest edge: 0.93 (must be at least 0.9); classes that change: 0 (must be at most 0)
    """
    claims = all_claims()
    chosen = [c for c in claims if f"{c.section}.".startswith(f"{section}.")]
    if not chosen:
        known = ", ".join(dict.fromkeys(c.section for c in claims))
        raise ValueError(f"Section {section!r} has no checked claim. Choose from {known}.")
    index = pd.Index([c.key for c in chosen], name="check")
    return pd.DataFrame([_run(c, seed) for c in chosen], index)


def _run(claim: Claim, seed: int) -> dict[str, object]:
    measures = claim.measure(seed)
    worst = min(measures, key=lambda measure: measure.passed)  # the first that fails, if any does
    capped = worst.relation == "at most"
    return {
        "section": claim.section,
        "claim": plain(claim.statement),
        "gap": max(worst.value if capped else worst.bound - worst.value, 0.0),
        "tolerance": worst.bound if capped else 0.0,
        "passed": worst.passed,
        "verdict": claim.verdict,
        "textbook": plain(claim.textbook),
        "measures": measures,
    }
