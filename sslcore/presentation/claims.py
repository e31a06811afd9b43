"""A claim beside the passage that shows it, and all of them in the appendix."""

from sslcore.claims import all_claims
from sslcore.claims.core import Claim
from sslcore.presentation.prose import say

APPENDIX = "appendix-claims.ipynb"


def checked(*keys: str) -> None:
    """Run the checks of some claims, and show each with what it measured.

    A check has data of its own, which no edit to a chapter changes, so a failure raises an error.

    Parameters
    ----------
    *keys : str
        The claims' names, such as "C8a".
    """
    known = {claim.key: claim for claim in all_claims()}
    if unknown := set(keys) - set(known):
        raise ValueError(f"There is no claim {min(unknown)!r}. Choose from {', '.join(known)}.")
    claims = [known[key] for key in keys]
    corrects = any(claim.textbook for claim in claims)
    lines = ["**Correction to the textbook.**" if corrects else "**Checked.**"]
    for claim in claims:
        name = claim.key.lower()
        link = f'<span id="claim-{name}"></span>[Claim {claim.key}]({APPENDIX}#{name}).'
        lines += paragraphs(claim, link)
    say("> " + "\n>\n> ".join(lines))


def paragraphs(claim: Claim, opening: str) -> list[str]:
    """Run a check. Return, in Markdown, our statement, the textbook's, and the measurements."""
    measures = claim.measure()
    results = "; ".join(measure.describe(rounding=False) for measure in measures)
    if not all(measure.passed for measure in measures):
        raise AssertionError(f"Claim {claim.key} fails: {results}.")
    textbook = f"*The textbook's statement {claim.verdict}.* In short, it says: {claim.textbook}"
    return [
        f"{opening} {claim.statement}".strip(),
        *([textbook] if claim.textbook else []),
        f"*Measured:* {results}.",
    ]
