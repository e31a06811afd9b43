"""What the chapters show: prose with computed numbers, tables, figures and explorers."""

try:
    from sslcore.presentation.checks import expect, quiz
    from sslcore.presentation.explorer import Choice, Explorer, Slider
    from sslcore.presentation.figures import plot_labels, show, subplots
    from sslcore.presentation.labeling import LabelExplorer
    from sslcore.presentation.prose import say, table
    from sslcore.presentation.scene import Panel, Scene
    from sslcore.presentation.style import COLORS, GREY, LINES, MARKERS, WRONG
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"The book's figures and explorers need the book extra ({error.name} is missing). "
        'In a clone of the project, run: pip install ".[book]"',
        name=error.name,
    ) from error

__all__ = [
    "COLORS",
    "GREY",
    "LINES",
    "MARKERS",
    "WRONG",
    "Choice",
    "Explorer",
    "LabelExplorer",
    "Panel",
    "Scene",
    "Slider",
    "expect",
    "plot_labels",
    "quiz",
    "say",
    "show",
    "subplots",
    "table",
]
