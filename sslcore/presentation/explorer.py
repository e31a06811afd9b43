"""A picture with controls, defined once: live in Jupyter, precomputed in the HTML book."""

from collections.abc import Callable, Iterable
from itertools import product
from math import prod
from numbers import Real

import numpy as np

from sslcore.presentation.scene import Drawing, Scene, number
from sslcore.presentation.snapshot import snapshot
from sslcore.presentation.style import is_static
from sslcore.presentation.viewer import Bundle, mimebundle

MAX_FRAMES = 2000


class Choice:
    """A row of buttons, one for each value.

    Parameters
    ----------
    label : str
        The control's name, in plain text.
    values : list or dict
        At least two values, or a dict from each button's text to its value.
        `[False, True]` reads "off" and "on".
    start : object, optional
        The value that the explorer opens on. The default is the first.

    Examples
    --------
    >>> from sslcore.presentation import Choice
    >>> Choice("Graph", [False, True]).texts
    ['off', 'on']
    """

    kind = "choice"

    def __init__(self, label: str, values: Iterable[object], *, start: object = None) -> None:
        listed = values.values() if isinstance(values, dict) else values
        self.values = [v.item() if isinstance(v, np.generic) else v for v in listed]
        if len(self.values) < 2:
            raise ValueError(f"The control {label!r} needs at least two values.")
        texts = list(values) if isinstance(values, dict) else self.values
        self.label, self.texts, self.play = label, [_text(text) for text in texts], False
        known = [_text(value) for value in self.values]  # as text, so that 0.1 * 3 is 0.3
        if start is not None and _text(start) not in known:
            raise ValueError(f"start={start!r} is not among the values of {label!r}: {known}.")
        self.start = 0 if start is None else known.index(_text(start))

    def to_dict(self) -> Drawing:
        """The control as the renderer reads it."""
        return {key: getattr(self, key) for key in ("kind", "label", "texts", "start", "play")}


class Slider(Choice):
    """A slider over the listed values.

    Parameters
    ----------
    label : str
        The control's name, in plain text.
    values : list or dict
        At least two values, or a dict from the text shown to the value.
    start : object, optional
        The value that the explorer opens on. The default is the first.
    play : bool
        Whether a button runs through the values. Its first run starts from the first value.

    Examples
    --------
    >>> from sslcore.presentation import Slider
    >>> Slider("Width", [0.1, 1, 10], start=1).texts
    ['0.1', '1', '10']
    """

    kind = "slider"

    def __init__(
        self, label: str, values: Iterable[object], *, start: object = None, play: bool = False
    ) -> None:
        super().__init__(label, values, start=start)
        self.play = play


class Explorer:
    """A question that the reader answers by moving controls. End a cell with it to show it.

    It keeps a copy of the notebook's variables that `frame` reads, so later cells may change
    them. Run its cell again to see the new values.

    Parameters
    ----------
    frame : callable
        A pure function that takes one keyword argument for each control and returns a `Scene`.
        Jupyter calls it as the controls move. The HTML book calls it on every combination.
    question : str
        The heading, in plain text.
    description : str
        What the picture shows and what to try, in plain text.
    **controls : Slider or Choice
        One keyword argument for each argument of `frame`.

    Examples
    --------
    >>> from sslcore.presentation import Explorer, Panel, Scene, Slider
    >>> def frame(k):
    ...     line = Panel(ylim=(0, 3)).curve([0, 1], [0, k])
    ...     return Scene(line, readout=f"The slope is {k}.")
    >>> explorer = Explorer(
    ...     frame, question="How steep?", description="Drag k.", k=Slider("k", [1, 2, 3])
    ... )
    """

    def __init__(
        self, frame: Callable[..., Scene], *, question: str, description: str, **controls: Choice
    ) -> None:
        self.frame, self.controls = frame, controls
        self.question, self.description = question, " ".join(description.split())
        self._opening = self._scene_at([control.start for control in controls.values()])
        # Built here because IPython prints, rather than raises, errors that occur in display.
        self._frames = self._all_frames() if is_static() else None
        if self._frames is None:
            self.frame, self.controls = snapshot((frame, controls))

    def _scene_at(self, position: Iterable[int]) -> Drawing:
        chosen = zip(self.controls.items(), position, strict=True)
        return self.frame(**{name: control.values[i] for (name, control), i in chosen}).to_dict()

    def _all_frames(self) -> list[Drawing]:
        sizes = [len(control.values) for control in self.controls.values()]
        if prod(sizes) > MAX_FRAMES:
            raise ValueError(
                f"These controls have {prod(sizes)} combinations, and a page holds at most "
                f"{MAX_FRAMES}. List fewer values."
            )
        return [self._scene_at(position) for position in product(*map(range, sizes))]

    def _repr_mimebundle_(self, **_options: object) -> Bundle:
        content = {
            "question": self.question,
            "description": self.description,
            "controls": [control.to_dict() for control in self.controls.values()],
            "opening": self._opening,
        }
        return mimebundle(content, {"frames": self._frames}, self._scene_at)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int):
        return f"{value:,}".replace("-", "−")
    return number(float(value)) if isinstance(value, Real) else str(value)
