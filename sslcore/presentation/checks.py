"""Two kinds of check in a chapter: a guard on its prose, and a question for its reader."""

from collections.abc import Mapping
from inspect import cleandoc
from string import ascii_uppercase

import numpy as np

from sslcore.presentation.prose import say
from sslcore.presentation.style import STRICT, is_strict


def expect(condition: bool | np.bool_, claim: str) -> None:
    """Guard a sentence that is true of the book's data, but need not be true of a reader's.

    If the condition is false, the book's build, its refresh tool and pytest fail. A reader sees
    a note and the notebook runs on. For an identity, which holds on any data, use `assert`.

    Parameters
    ----------
    condition : bool
        Whether the sentence holds.
    claim : str
        What the sentence says, in Markdown, such as "spreading beats the nearest label".

    Examples
    --------
    >>> from sslcore.presentation import expect
    >>> expect(0.99 > 0.77, "spreading beats the nearest label")
    """
    if condition:
        return
    claim = " ".join(claim.split()).rstrip(".")
    if is_strict():
        raise AssertionError(
            f"The text says this, but it no longer holds: {claim}. "
            f"Mend the text, or set {STRICT}=0 to get a note and run on."
        )
    say(f"> **Your results differ.** The text says this, but it does not hold here: {claim}.")


def quiz(question: str, choices: Mapping[str, str], *, answer: str) -> None:
    """Ask a multiple-choice question. Picking a choice opens its explanation.

    It needs no kernel and no script, so it also works in a notebook that has not been run.

    Parameters
    ----------
    question : str
        The question, in Markdown with `$maths$`, as are the choices and their explanations.
    choices : dict of str to str
        Two to six choices, in order, each with the reason why it is right or wrong.
        "Right." or "Not quite." is put before the reason.
    answer : str
        The letter of the right choice: "A" for the first, "B" for the second, and so on.

    Examples
    --------
    >>> from sslcore.presentation import quiz
    >>> quiz(
    ...     "What do unlabeled points tell us about?",
    ...     {"$p(x)$": "They are a sample of it.", "$p(y)$": "They carry no $y$."},
    ...     answer="A",
    ... )  # doctest: +ELLIPSIS
    {...Concept check...}
    """
    if not 2 <= len(choices) <= 6:
        raise ValueError(f"A quiz takes two to six different choices, not {len(choices)}.")
    letters = list(ascii_uppercase[: len(choices)])
    if answer not in letters:
        raise ValueError(f"answer={answer!r} is not the letter of a choice: {', '.join(letters)}.")
    # The blank lines let the HTML hold Markdown. The inline styles are for Jupyter.
    parts = ['<div class="ssl-quiz">', f"**Concept check.** {cleandoc(question)}"]
    for letter, (choice, reason) in zip(letters, choices.items(), strict=True):
        if not reason.strip():
            raise ValueError(f"The choice {choice!r} needs an explanation.")
        kind, verdict = ("right", "Right.") if letter == answer else ("wrong", "Not quite.")
        parts += [
            f'<details class="ssl-{kind}"><summary style="display: flex; cursor: pointer">',
            f"**▸ {letter}.** {' '.join(choice.split())}",
            '</summary><div style="margin-left: 2em">',
            f"**{verdict}** {cleandoc(reason)}",
            "</div></details>",
        ]
    say("\n\n".join([*parts, "</div>"]))
