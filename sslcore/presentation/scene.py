"""The vocabulary of an explorer's picture: panels of layers, and a line of text.

All geometry is worked out here. The renderer gets integer coordinates from 0 to `UNITS`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from contourpy import contour_generator
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike
from scipy import sparse

from sslcore.presentation.inputs import class_codes, coordinates
from sslcore.presentation.style import GREY, LINES, class_look
from sslcore.types import Features, Labels, Matrix

UNITS = 1000
ASPECT = 0.72  # height over width of every plotting area, so that no frame moves the page
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
Limits = tuple[float, float]
Scale = Literal["linear", "log"]
Shape = Literal["ring", "dot", "square", "diamond"]
Score = Callable[[np.ndarray], np.ndarray]
Drawing = dict[str, Any]  # JSON, as the renderer reads it
INK = "currentColor"  # the colour of the text: dark on a light page, and light on a dark one


@dataclass
class Panel:
    """One pair of axes. Each method adds a layer and returns the panel, so calls chain.

    Parameters
    ----------
    title : str
        The heading, in plain text.
    xlabel : str
        The name of the horizontal axis. A panel of points with no axis names gets x₁ and x₂.
    ylabel : str
        The name of the vertical axis.
    xlim : (float, float), optional
        The horizontal limits. By default they follow the data of each frame.
    ylim : (float, float), optional
        The vertical limits.
    xscale : {"linear", "log"}
        The horizontal scale.
    yscale : {"linear", "log"}
        The vertical scale.
    xticks : list of float or dict of float to str, optional
        The positions of the horizontal ticks, or a dict from position to text.
    yticks : list of float or dict of float to str, optional
        The same for the vertical ticks.
    equal : bool, optional
        Whether the limits widen to give both axes the same scale. By default they do where
        there are points and no axis names.

    Examples
    --------
    >>> from sslcore import datasets
    >>> from sslcore.presentation import Panel
    >>> X, y, truth = datasets.chapter_moons()
    >>> data = Panel("What we are given").points(X, y, given=y >= 0)
    >>> curve = Panel("Squares", "k", "k²").curve([1, 2, 3], [1, 4, 9]).cursor(2, y=4)
    """

    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    xlim: Limits | None = None
    ylim: Limits | None = None
    xscale: Scale = "linear"
    yscale: Scale = "linear"
    xticks: Sequence[float] | dict[float, str] | None = None
    yticks: Sequence[float] | dict[float, str] | None = None
    equal: bool | None = None
    _layers: list[Drawing] = field(default_factory=list, init=False, repr=False)

    def points(
        self,
        X: Features,
        classes: Labels,
        *,
        given: ArrayLike | None = None,
        truth: Labels | None = None,
        strength: ArrayLike | None = None,
        names: Sequence[str] | None = None,
    ) -> Self:
        """Add points, in the shape and colour of their class.

        Parameters
        ----------
        X : array of shape (n, 2)
            The points. Further columns are not drawn, nor are rows with a missing value.
        classes : array of shape (n,)
            The class to show. A point with -1 or a missing value is small and grey.
        given : boolean array of shape (n,), optional
            The labeled points, which are drawn large and outlined.
        truth : array of shape (n,), optional
            The true classes. A point that is shown in another class is crossed.
        strength : array of shape (n,), optional
            From 0 to 1. A value near 0 fades its point.
        names : list of str, optional
            What the legend calls classes 0, 1, and so on.
        """
        x, y = coordinates(X).T
        (codes, true), called = class_codes(len(x), classes=classes, truth=truth)
        mask = np.zeros(len(x), bool) if given is None else np.asarray(given)
        if mask.shape != x.shape or (mask.size and mask.dtype != bool):
            raise ValueError(f"given must be a boolean mask of {len(x)} entries, such as y >= 0.")
        wrong = (codes >= 0) & (true >= 0) & (codes != true)
        return self._add(
            "points",
            x=x,
            y=y,
            classes=codes.tolist(),
            given=np.flatnonzero(mask).tolist(),
            wrong=None if truth is None else np.flatnonzero(wrong).tolist(),
            strength=None if strength is None else _levels(strength),
            names=called | dict(enumerate(map(str, () if names is None else names))),
        )

    def marks(
        self, X: Features, label: str = "", *, shape: Shape = "ring", color: str = INK
    ) -> Self:
        """Single out some places, such as anchors, above all other layers.

        Parameters
        ----------
        X : array of shape (m, 2)
            The places. There may be none.
        label : str
            Their name in the legend.
        shape : {"ring", "dot", "square", "diamond"}
            A ring goes round a point and leaves it in view. The others are filled.
        color : str
            A CSS colour. The default is that of the text, so it suits light and dark pages.
        """
        if shape not in get_args(Shape):
            raise ValueError(f"shape={shape!r} is not one of {get_args(Shape)}.")
        x, y = coordinates(X).T
        return self._add("marks", x=x, y=y, label=label, shape=shape, color=color)

    def outline(self, X: Features, label: str = "", *, color: str = INK) -> Self:
        """Draw one loop round a group of points, such as an island.

        Parameters
        ----------
        X : array of shape (m, 2)
            The points to enclose. There may be none.
        label : str
            The loop's name in the legend.
        color : str
            A CSS colour. The default is that of the text.
        """
        x, y = coordinates(X).T
        return self._add("outline", x=x, y=y, label=label, color=color)

    def note(self, x: float, y: float, text: str, *, color: str = INK) -> Self:
        """Write a few words just above a place.

        Parameters
        ----------
        x : float
            The place along the horizontal axis.
        y : float
            The place along the vertical axis.
        text : str
            The words, in plain text.
        color : str
            A CSS colour. The default is that of the text.
        """
        return self._add("note", x=_floats(x), y=_floats(y), text=text, color=color)

    def edges(self, X: Features, W: Matrix) -> Self:
        """Add the edges of a graph, fainter where they are lighter.

        Parameters
        ----------
        X : array of shape (n, 2)
            The nodes.
        W : array or sparse array of shape (n, n)
            The symmetric weights.
        """
        x, y = coordinates(X).T
        upper = sparse.triu(sparse.csr_array(W), k=1, format="csr")
        if upper.shape != (len(x), len(x)):
            raise ValueError(f"W needs a row and a column for each of the {len(x)} points.")
        upper.eliminate_zeros()
        return self._add(
            "edges",
            x=x,
            y=y,
            starts=upper.indptr.tolist(),
            ends=upper.indices.tolist(),
            strength=_levels(upper.data / upper.data.max(initial=0)),
        )

    def regions(self, score: Score, *, resolution: int = 48) -> Self:
        """Shade each class's region. Give the limits or add the points first.

        Parameters
        ----------
        score : callable
            A `predict_proba` or a `decision_function`. It is called at once, on a grid.
        resolution : int
            The number of grid points along each axis.
        """
        x, y, scores = self._evaluate(score, resolution)
        if scores.shape[2] == 1:
            scores = np.dstack([np.zeros_like(scores), scores])
        for c in range(scores.shape[2]):
            lead = scores[..., c] - np.delete(scores, c, axis=2).max(axis=2)
            rings: Any = contour_generator(x, y, lead, fill_type="OuterOffset").filled(0, np.inf)
            parts = [p for xy, at in zip(*rings, strict=True) for p in np.split(xy, at[1:-1])]
            self._add("region", **_joined(parts), color=class_look(c)[0])
        return self

    def contour(
        self,
        score: Score,
        level: float = 0.0,
        *,
        label: str = "",
        color: str = GREY,
        dash: bool = True,
        resolution: int = 48,
    ) -> Self:
        """Add one level line, such as a boundary or a margin.

        Parameters
        ----------
        score : callable
            A function of (m, 2) points. If it gives several columns, the last is used.
        level : float
            The line runs where the score has this value.
        label : str
            The line's name in the legend.
        color : str
            A CSS colour.
        dash : bool
            Whether the line is dashed.
        resolution : int
            The number of grid points along each axis.
        """
        x, y, scores = self._evaluate(score, resolution)
        lines: Any = contour_generator(x, y, scores[..., -1], line_type="Separate").lines(level)
        return self._add("curve", **_joined(lines), label=label, color=color, dash=dash)

    def curve(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str = "",
        *,
        band: tuple[ArrayLike, ArrayLike] | None = None,
        color: str | None = None,
        dash: bool = False,
        dots: bool = False,
    ) -> Self:
        """Add a line, which is broken at NaN.

        Parameters
        ----------
        x : array of shape (m,)
            The horizontal positions.
        y : array of shape (m,)
            The heights.
        label : str
            The line's name in the legend.
        band : (array, array), optional
            The lower and upper edge of a shaded band round the line.
        color : str, optional
            A CSS colour. The default is the next of `LINES`.
        dash : bool
            Whether the line is dashed, as a supervised baseline is.
        dots : bool
            Whether each of the m points gets a dot.
        """
        x, y, color = _floats(x), _floats(y), color or self._next_color()
        if x.shape != y.shape:
            raise ValueError(f"A curve needs one y for each x, but got {y.size} for {x.size}.")
        if band is not None:
            low, high = map(_floats, band)
            self._add("band", x=np.r_[x, x[::-1]], y=np.r_[low, high[::-1]], color=color)
        return self._add("curve", x=x, y=y, label=label, color=color, dash=dash, dots=dots)

    def bars(
        self, x: ArrayLike, heights: ArrayLike, label: str = "", *, color: str | None = None
    ) -> Self:
        """Add translucent bars, for a histogram or for a few amounts.

        Parameters
        ----------
        x : array of shape (m,)
            The bars' centres.
        heights : array of shape (m,)
            Their heights.
        label : str
            Their name in the legend.
        color : str, optional
            A CSS colour. The default is the next of `LINES`.
        """
        x = _floats(x)
        half = 0.45 * min(np.diff(np.unique(x[np.isfinite(x)])), default=1)
        boxes = [
            np.array([[at - half, 0], [at - half, top], [at + half, top], [at + half, 0]])
            for at, top in zip(x, _floats(heights), strict=True)
        ]
        return self._add("bars", **_joined(boxes), label=label, color=color or self._next_color())

    def baseline(self, y: float, label: str = "supervised", *, color: str = GREY) -> Self:
        """Add a dashed level across the panel.

        Parameters
        ----------
        y : float
            Its height.
        label : str
            Its name in the legend.
        color : str
            A CSS colour.
        """
        return self._add("baseline", y=_floats(y), label=label, color=color, dash=True)

    def cursor(self, x: float, label: str = "", *, y: ArrayLike | None = None) -> Self:
        """Add an upright line that marks the current setting.

        Parameters
        ----------
        x : float
            The setting.
        label : str
            The line's name in the legend.
        y : float or list of float, optional
            Heights at which the line gets a dot, such as the numbers in the readout.
        """
        if y is not None:
            self.marks([[x, height] for height in _floats(y)], shape="dot")
        return self._add("cursor", x=_floats(x), label=label, color=INK)

    def to_dict(self) -> Drawing:
        """The panel as the renderer reads it."""
        limits = self._limits()
        layers = [
            layer | {a: self._place(a, layer[a], limits[a]) for a in "xy" if a in layer}
            for layer in self._layers
        ]
        axes = {a: self._axis(a, limits[a]) for a in "xy"}
        return {"title": self.title, "equal": self._is_equal(), **axes, "layers": layers}

    def _add(self, kind: str, **layer: Any) -> Self:
        self._layers.append({"kind": kind, **layer})
        return self

    def _next_color(self) -> str:
        return LINES[sum(layer.get("color") in LINES for layer in self._layers) % len(LINES)]

    def _is_map(self) -> bool:
        has_points = any(layer["kind"] in ("points", "edges") for layer in self._layers)
        return has_points and not (self.xlabel or self.ylabel)

    def _is_equal(self) -> bool:
        return self._is_map() if self.equal is None else bool(self.equal)

    def _scaled(self, axis: str, values: ArrayLike) -> np.ndarray:
        values = np.asarray(values, dtype=float)
        if getattr(self, f"{axis}scale") == "linear":
            return values
        with np.errstate(divide="ignore"):
            return np.log10(np.maximum(values, 0))

    def _limits(self) -> dict[str, np.ndarray]:
        """Both axes' limits, in logarithms on a log scale."""
        limits = {}
        for axis in "xy":
            fixed = getattr(self, f"{axis}lim")
            drawn = [layer[axis] for layer in self._layers if axis in layer]
            values = self._scaled(axis, np.concatenate([[], *drawn]) if fixed is None else fixed)
            values = values[np.isfinite(values)]
            if fixed is not None and len(set(values)) == 2:
                limits[axis] = values
            elif values.size:
                margin = 0.05 * np.ptp(values) or 0.5
                limits[axis] = np.array([values.min() - margin, values.max() + margin])
            else:
                limits[axis] = np.array([0.0, 1.0])
        if self._is_equal():
            width = max(np.ptp(limits["x"]), np.ptp(limits["y"]) / ASPECT)
            for axis, span in (("x", width), ("y", width * ASPECT)):
                limits[axis] = limits[axis].mean() + span * np.array([-0.5, 0.5])
        return limits

    def _place(self, axis: str, values: ArrayLike, limits: np.ndarray) -> list[int | None]:
        share = (self._scaled(axis, values) - limits[0]) / (limits[1] - limits[0])
        placed = np.rint(UNITS * share.clip(-100, 100)).tolist()
        return [int(value) if value == value else None for value in placed]

    def _axis(self, axis: str, limits: np.ndarray) -> Drawing:
        ticks = getattr(self, f"{axis}ticks")
        low, high = sorted(limits)
        if ticks is None and getattr(self, f"{axis}scale") == "linear":
            ticks = np.round(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high), 12)
        elif ticks is None:
            subs = (1, 2, 5) if high - low < 2 else (1,)
            ticks = LogLocator(subs=subs, numticks=6).tick_values(10**low, 10**high)
        if not isinstance(ticks, dict):
            ticks = {tick: number(tick) for tick in ticks}
        places = zip(self._place(axis, list(ticks), limits), ticks.values(), strict=True)
        default = {"x": "x₁", "y": "x₂"}[axis] if self._is_map() else ""
        return {
            "label": getattr(self, f"{axis}label") or default,
            "ticks": [[at, text] for at, text in places if at is not None and 0 <= at <= UNITS],
        }

    def _evaluate(self, score: Score, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Fix the limits as they now stand, and score an n by n grid over them."""
        if "log" in (self.xscale, self.yscale):
            raise ValueError("Regions and contours need linear axes.")
        if not self._layers and (self.xlim is None or self.ylim is None):
            raise ValueError("The panel has no data yet. Add points, or give xlim and ylim.")
        limits = self._limits()
        self.xlim, self.ylim = tuple(limits["x"]), tuple(limits["y"])
        x, y = np.meshgrid(np.linspace(*self.xlim, n), np.linspace(*self.ylim, n))
        scores = np.asarray(score(np.c_[x.ravel(), y.ravel()]))
        if scores.dtype.kind != "f":
            raise ValueError("Pass predict_proba or decision_function, not predict.")
        return x, y, scores.reshape(n, n, -1)


class Scene:
    """One frame of an explorer: its panels, and a sentence that gives its numbers.

    Parameters
    ----------
    *panels : Panel
        One to three panels.
    readout : str
        The sentence, in plain text.

    Examples
    --------
    >>> from sslcore.presentation import Panel, Scene
    >>> scene = Scene(Panel().curve([0, 1], [0, 2]), readout="The slope is 2.")
    """

    def __init__(self, *panels: Panel, readout: str) -> None:
        if not 1 <= len(panels) <= 3:
            raise ValueError(f"A scene holds one to three panels, not {len(panels)}.")
        self.panels, self.readout = panels, readout

    def to_dict(self) -> Drawing:
        """The scene as the renderer reads it."""
        return {"panels": [panel.to_dict() for panel in self.panels], "readout": self.readout}


def number(value: float) -> str:
    """A short form for a tick or a slider.

    >>> [number(v) for v in (0.30000000000000004, 1e-6, 2500, 1e5, -2)]
    ['0.3', '10⁻⁶', '2500', '10⁵', '−2']
    """
    if not np.isfinite(value):
        return str(value).replace("inf", "∞").replace("-", "−")
    mantissa, exponent = f"{value:.3e}".split("e")
    if -4 < int(exponent) < 5:
        return f"{value:z.5g}".replace("-", "−")
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):g}×"
    return f"{factor}10{str(int(exponent)).translate(SUPERSCRIPTS)}"


def _floats(values: ArrayLike) -> np.ndarray:
    """A flat copy of one number or several, with NaN for any that is missing."""
    flat = np.ravel(values)
    return np.where(pd.isna(flat), np.nan, flat).astype(float)


def _levels(strength: ArrayLike) -> list[int]:
    """Strengths from 0 to 1 as six levels of opacity."""
    return np.rint(5 * np.nan_to_num(_floats(strength)).clip(0, 1)).astype(int).tolist()


def _joined(lines: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Several (m, 2) lines as one, with NaN between them."""
    gap = np.full((1, 2), np.nan)
    x, y = np.vstack([gap, *(part for line in lines for part in (line, gap))]).T
    return {"x": x, "y": y}
