"""The look that figures and explorers share, and for whom a chapter is being run."""

import os

#: One colour and one marker for each class. The first two differ for colour-blind readers too.
COLORS = (
    *("#1f7fc4", "#e0701a", "#16a078", "#c765a3", "#b39200"),
    *("#4fb3e0", "#8a6ad6", "#9c6644", "#7a9a2e", "#e05c7a"),
)
MARKERS = ("o", "^", "s", "D", "v", "P", "<", ">", "p", "h")

#: Curves of methods, in order. They start away from the colours of classes 0 and 1.
LINES = ("#16a078", "#8a6ad6", "#c765a3", "#b39200", "#4fb3e0", "#9c6644")

#: Unlabeled points and the supervised baseline.
GREY = "#868e96"

#: The cross on a misclassified point.
WRONG = "#e0243c"

#: The book's build sets this environment variable to 1 in the kernels that it starts.
STATIC = "SSLCORE_STATIC"

#: Set this environment variable to 1 to make a failed `expect` raise, or to 0 to make it a note.
STRICT = "SSLCORE_STRICT"


def class_look(c: int) -> tuple[str, str]:
    """The colour and marker of class c. Past ten classes, they are paired anew."""
    return COLORS[c % len(COLORS)], MARKERS[(c + c // len(COLORS)) % len(MARKERS)]


def is_strict() -> bool:
    """Whether the book's tools or pytest started this kernel, and not a reader."""
    if STRICT in os.environ:
        return os.environ[STRICT] == "1"
    return STATIC in os.environ or "PYTEST_CURRENT_TEST" in os.environ


def is_static() -> bool:
    """Whether output is bound for the HTML book, where no kernel will be running."""
    return os.environ.get(STATIC) == "1"
