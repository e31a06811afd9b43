"""Hands scenes to the one renderer: as a widget in Jupyter, as plain HTML in the book."""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable
from html import escape
from importlib.resources import files
from typing import Any

import anywidget
import traitlets
from IPython.display import display

from sslcore.presentation.scene import ASPECT, UNITS, Drawing
from sslcore.presentation.style import COLORS, GREY, MARKERS, WRONG, is_static

SCRIPT = files(__package__).joinpath("renderer.js").read_text(encoding="utf-8")
STYLES = files(__package__).joinpath("renderer.css").read_text(encoding="utf-8")
LOOK = {"colors": COLORS, "markers": MARKERS, "grey": GREY, "wrong": WRONG}
GEOMETRY = {"units": UNITS, "aspect": ASPECT}
Bundle = dict[str, Any]  # from a MIME type to the output in that form
SceneAt = Callable[[list[int]], Drawing]

# A saved notebook outlives its widgets, and JupyterLab then shows "model not found" in their place.
# This output comes just before the widget's, and is shown instead of it while it holds no explorer.
_ASLEEP = ".jp-OutputArea-child:has(.ssl-asleep)"
STAND_IN = (
    '<p class="ssl-asleep" style="display: none">This explorer is not running. '
    "Run the cells above it, then run this cell again.</p><style>"
    f".jp-OutputArea .ssl-asleep {{display: block !important}} "
    f"{_ASLEEP}:has(+ * .ssl-explorer), {_ASLEEP} + :not(:has(.ssl-explorer)) {{display: none}}"
    "</style>"
)


def pack(content: Any) -> str:
    """Compressed JSON in base 64. Each long list of numbers is stored once, however often used."""
    pool: dict[tuple, int] = {}

    def share(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: share(value) for key, value in item.items()}
        if not isinstance(item, list) or not item:
            return item
        if isinstance(item[0], dict | list | str) or len(item) < 16:
            return [share(value) for value in item]
        return {"shared": pool.setdefault(tuple(item), len(pool))}

    text = json.dumps({"content": share(content), "pool": list(pool)}, separators=(",", ":"))
    return b64encode(zlib.compress(text.encode())).decode()


class Widget(anywidget.AnyWidget):
    """The renderer in Jupyter. It sends the controls' positions and is sent the scene."""

    _esm = SCRIPT
    _css = STYLES
    content = traitlets.Unicode().tag(sync=True)
    packed = traitlets.Unicode().tag(sync=True)

    def __init__(self, content: str, packed: str, scene_at: SceneAt | None) -> None:
        super().__init__(content=content, packed=packed)
        self._scene_at = scene_at
        self.on_msg(self._answer)

    def _answer(self, _widget: object, request: dict, _buffers: object) -> None:
        assert self._scene_at is not None
        try:
            answer: dict[str, Any] = {"scene": self._scene_at(request["position"])}
        except Exception as error:  # Jupyter would hide it in its log, and the picture would stall
            answer = {"error": f"{type(error).__name__}: {error}"}
        self.send({"id": request["id"], **answer})


def mimebundle(content: Drawing, tables: Drawing, scene_at: SceneAt | None = None) -> Bundle:
    """What Jupyter displays for an explorer. The plain text is what nbval compares.

    `content` is enough to draw the opening frame. The `tables` that the other frames need are
    packed, and a page unpacks them only when the reader comes near.
    """
    question, readout = content["question"], content["opening"]["readout"]
    text = {"text/plain": f"Explorer (run the notebook to use it): {question}\n{readout}"}
    opening = json.dumps(content | LOOK | GEOMETRY, separators=(",", ":")).replace("<", r"\u003c")
    if not is_static():
        display({"text/html": STAND_IN}, raw=True)
        view = {"version_major": 2, "model_id": Widget(opening, pack(tables), scene_at).model_id}
        return text | {"application/vnd.jupyter.widget-view+json": view}
    lines = (question, readout, content["description"])
    fallback = "".join(f"<p>{escape(line)}</p>" for line in lines)
    return text | {
        "text/html": f'<style>{STYLES}</style><div class="ssl-explorer">{fallback}'
        f'<script type="application/json">{opening}</script>'
        f'<script type="text/plain">{pack(tables)}</script></div>'
        f'<script type="module">{SCRIPT}\nmountPage();</script>'
    }
