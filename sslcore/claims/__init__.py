"""The chapter's claims, each tested by a computation. Every module here is searched for them."""

import pkgutil
import re
from importlib import import_module

import pandas as pd

from sslcore.claims.core import Claim


def all_claims() -> list[Claim]:
    """Return every claim, in the order of their numbers."""
    modules = [import_module(m.name) for m in pkgutil.iter_modules(__path__, f"{__name__}.")]
    found = {c for module in modules for c in vars(module).values() if isinstance(c, Claim)}
    return sorted(found, key=lambda c: (int(re.sub(r"\D", "", c.key)), c.key))


def check_claims(section: str = "48") -> pd.DataFrame:
    """Run the checks of one section, such as "48.5", or by default of the whole chapter.

    Returns
    -------
    DataFrame
        One row per check: its `section`; the `claim`, worded so that it is true; the measured
        `gap`; the `tolerance`; whether it `passed`; the `verdict` on the textbook's wording; and
        what the `textbook` says, where that differs.
    """
    claims = all_claims()
    chosen = [c for c in claims if f"{c.section}.".startswith(f"{section}.")]
    if not chosen:
        known = ", ".join(dict.fromkeys(c.section for c in claims))
        raise ValueError(f"Section {section!r} has no checked claim. Choose from {known}.")
    table = pd.DataFrame(
        [
            (c.section, c.statement, abs(c.gap()), c.tolerance, c.verdict, c.textbook)
            for c in chosen
        ],
        columns=["section", "claim", "gap", "tolerance", "verdict", "textbook"],
        index=pd.Index([c.key for c in chosen], name="check"),
    )
    table.insert(4, "passed", table.gap <= table.tolerance)
    return table
