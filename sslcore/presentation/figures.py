"""Matplotlib figures with a caption and alt text, laid out for a desktop and for a phone."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from sslcore.presentation.inputs import class_codes, coordinates
from sslcore.presentation.prose import captioned, say
from sslcore.presentation.style import GREY, LINES, WRONG, class_look, is_static
from sslcore.types import Features, Labels

DPI = 192  # two device pixels to each CSS pixel
PHONE_INCHES = 3.8


def subplots(ncols: int = 1, nrows: int = 1, **options: Any) -> tuple[Figure, Any]:
    """Make a figure as wide as the book's column.

    Parameters
    ----------
    ncols : int
        The number of panels side by side. Note that it comes first, unlike in pyplot.
    nrows : int
        The number of rows of panels.
    **options : dict
        Passed to `matplotlib.figure.Figure.subplots`, such as `sharey=True`.

    Returns
    -------
    figure : matplotlib.figure.Figure
        The figure, to be passed to `show`.
    axes : Axes or array of Axes
        Its panels.

    Examples
    --------
    >>> from sslcore.presentation import subplots
    >>> figure, (first, second) = subplots(2, sharey=True)
    """
    height = {1: 3.4, 2: 3.0}.get(ncols, 2.6) * nrows
    figure = Figure(figsize=(5.8 if ncols == 1 else 7.8, height), layout="constrained")
    axes = figure.subplots(nrows, ncols, **options)
    for ax in figure.axes:
        ax.set_prop_cycle(color=LINES)
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plot_labels(
    X: Features,
    y: Labels,
    *,
    ax: Axes | None = None,
    predicted: Labels | None = None,
    truth: Labels | None = None,
    legend: bool = True,
) -> Axes:
    """Draw points: the labeled ones large and outlined, the rest small and grey.

    Classes differ in shape as well as in colour.

    Parameters
    ----------
    X : array of shape (n, 2)
        The points. Further columns are not drawn, nor are rows with a missing value.
    y : array of shape (n,)
        The given labels, numbers or text, with -1 or a missing value for none.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    predicted : array of shape (n,), optional
        The classes that the small points take.
    truth : array of shape (n,), optional
        The true classes. A point shown in another class is crossed, a given label too.
    legend : bool
        Whether to put a legend under the axes.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from sslcore import datasets
    >>> from sslcore.presentation import plot_labels
    >>> X, y, truth = datasets.chapter_moons()
    >>> ax = plot_labels(X, y)
    """
    X = coordinates(X)
    (given, guessed, true), names = class_codes(len(X), y=y, predicted=predicted, truth=truth)
    if ax is None:
        ax = subplots()[1]
    shown = np.where(given < 0, guessed, given)
    for c in np.unique(shown):
        look: dict[str, Any] = {"color": GREY, "label": "unlabeled", "s": 7}
        if c >= 0:
            color, marker = class_look(c)
            look = {"color": color, "marker": marker, "label": names[c], "s": 14}
        if (given == c).any() and c >= 0:
            large: dict[str, Any] = look | {"s": 85, "edgecolors": "black", "zorder": 4}
            ax.scatter(*X[given == c].T, **large)
            del look["label"]
        ax.scatter(*X[(shown == c) & (given < 0)].T, **look, alpha=0.75, linewidths=0, zorder=2)
    wrong = (shown >= 0) & (true >= 0) & (shown != true)
    if wrong.any():
        ax.plot(*X[wrong].T, "x", color=WRONG, markersize=5, label="wrong", zorder=3)
    if (misled := wrong & (given >= 0)).any():  # a cross that reaches past the large marker
        ax.plot(*X[misled].T, "x", color="white", ms=13, mew=4.5, zorder=3.5)
        ax.plot(*X[misled].T, "x", color=WRONG, ms=13, mew=1.4, zorder=5)
    ax.set(xlabel="$x_1$", ylabel="$x_2$")
    ax.set_aspect("equal", adjustable="box")
    if legend and len(X):
        key = ax.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=3.8,
            ncols=4,
            fontsize=9,
            frameon=False,
            handletextpad=0,
            columnspacing=0.6,
        )
        for text in key.get_texts():
            text.set_parse_math(False)  # a class may be called "$5 to $10"
    return ax


def show(figure: Figure | Axes, *, caption: str, alt: str, stack: bool = True) -> None:
    """Show a figure with its caption. The figure is spent afterwards.

    Parameters
    ----------
    figure : matplotlib Figure or Axes
        The figure, or any of its panels.
    caption : str
        The figure's finding, in Markdown.
    alt : str
        What the picture looks like, for a reader who cannot see it.
    stack : bool
        Whether the panels go in one column in the narrow version, which phones get.

    Examples
    --------
    >>> from sslcore.presentation import show, subplots
    >>> figure, ax = subplots()
    >>> lines = ax.plot([0, 1], [0, 1])
    >>> show(figure, caption="**It rises.**", alt="A straight line.")  # doctest: +ELLIPSIS
    {...It rises...}
    """
    fig = figure.get_figure(root=True)
    assert fig is not None
    alt = " ".join(alt.split())
    png, size = _png(fig)
    if not is_static():
        bundle = {"image/png": png, "text/plain": f"Figure (run the notebook to draw it): {alt}"}
        display(bundle, metadata={"image/png": {"width": size[0], "alt": alt}}, raw=True)
        say(captioned(caption))
        return
    _narrow(fig, stack)
    source = '{}="data:image/png;base64,{}" width="{}" height="{}"'
    narrow_png, narrow_size = _png(fig)
    say(
        '<figure class="ssl-figure"><picture><source media="screen and (max-width: 600px)" '
        f"{source.format('srcset', narrow_png, *narrow_size)}>"
        f'<img alt="{escape(alt)}" {source.format("src", png, *size)}></picture>\n'
        f"{captioned(caption)}</figure>"
    )


def _png(fig: Figure) -> tuple[str, tuple[int, int]]:
    """The figure in base 64, and its size in CSS pixels."""
    buffer = BytesIO()
    fig.savefig(buffer, format="png", dpi=DPI, bbox_inches="tight", facecolor="white")
    width, height = Image.open(buffer).size
    return b64encode(buffer.getvalue()).decode(), (width // 2, height // 2)


def _narrow(fig: Figure, stack: bool) -> None:
    """Lay the figure out again at a phone's width, so that its text keeps its size."""
    width, height = fig.get_size_inches()
    panels = {ax: spec for ax in fig.axes if (spec := ax.get_subplotspec()) is not None}
    places = list(dict.fromkeys(panels.values()))  # twin axes share a place
    fig.set_layout_engine("constrained", h_pad=0.1)
    if stack and len(places) > 1:
        column = fig.add_gridspec(len(places), 1)
        for ax, place in panels.items():
            ax.set_subplotspec(column[places.index(place)])
            if len(ax.get_shared_y_axes().get_siblings(ax)) > 1:
                ax.tick_params(labelleft=True)
        fig.set_size_inches(PHONE_INCHES, 3.0 * len(places))
    else:
        fig.set_size_inches(PHONE_INCHES, height * min(1, 1.4 * PHONE_INCHES / width))
    for ax in panels:
        ax.title.set_wrap(True)
