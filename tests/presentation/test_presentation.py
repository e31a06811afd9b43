"""Scenes, packing, tables and figures, without a browser."""

import json
import re
import zlib
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from markdown_it import MarkdownIt
from matplotlib import rcParams

from sslcore import LabelSpreading, datasets
from sslcore.presentation import (
    Choice,
    Explorer,
    LabelExplorer,
    Panel,
    Scene,
    Slider,
    plot_labels,
    show,
    subplots,
    table,
)
from sslcore.presentation.scene import ASPECT
from sslcore.presentation.style import STATIC, class_look

WORDS = {"question": "Why?", "description": "A picture."}


def displayed(action):
    InteractiveShell.instance()
    with capture_output() as captured:
        action()
    return [output.data for output in captured.outputs]


def page_of(explorer):
    html = explorer._repr_mimebundle_()["text/html"]
    packed = re.search('<script type="text/plain">(.*?)<', html)[1]
    return html, json.loads(zlib.decompress(b64decode(packed)))


def test_a_log_axis_places_decades_evenly_and_breaks_at_nan():
    panel = Panel(xlim=(1, 100), ylim=(0, 4), xscale="log")
    drawn = panel.curve([1, 10, 100], [1, np.nan, 4]).to_dict()
    assert (drawn["layers"][0]["x"], drawn["layers"][0]["y"]) == ([0, 500, 1000], [250, None, 1000])
    assert drawn["x"]["ticks"] == [[0, "1"], [500, "10"], [1000, "100"]]


def test_a_square_of_points_stays_square():
    (layer,) = Panel().points([[0, 0], [3, 3]], [0, 1]).to_dict()["layers"]
    assert np.ptp(layer["x"]) == pytest.approx(np.ptp(layer["y"]) * ASPECT, abs=2)


def test_regions_meet_at_the_boundary():
    panel = Panel(xlim=(0, 1), ylim=(0, 1)).regions(lambda grid: grid[:, 0] - 0.3)
    first, second = (
        [x for x in layer["x"] if x is not None] for layer in panel.to_dict()["layers"]
    )
    assert (min(first), max(first), min(second), max(second)) == (0, 300, 300, 1000)


def test_only_predictions_that_differ_from_the_truth_are_wrong():
    panel = Panel().points(np.eye(3, 2), [0, 1, -1], truth=[0, 0, 0])
    assert panel.to_dict()["layers"][0]["wrong"] == [1]


def test_a_page_holds_every_frame_in_order_and_shared_data_once(monkeypatch):
    monkeypatch.setenv(STATIC, "1")
    X, y, _ = datasets.chapter_moons()

    def frame(a, b):
        return Scene(Panel().points(X, y), readout=f"{a}{b}")

    explorer = Explorer(frame, **WORDS, a=Slider("a", [1, 2, 3], start=2), b=Choice("b", "xy"))
    _, stored = page_of(explorer)
    readouts = [scene["readout"] for scene in stored["content"]["frames"]]
    assert readouts == ["1x", "1y", "2x", "2y", "3x", "3y"]
    assert len(stored["pool"]) == 3  # both coordinates and the classes
    assert explorer._repr_mimebundle_()["text/plain"].endswith("2x")


def test_a_notebook_computes_only_the_opening_frame():
    asked = []

    def frame(k):
        asked.append(k)
        return Scene(Panel().curve([0, 1], [0, k]), readout="")

    Explorer(frame, **WORDS, k=Slider("k", range(50), start=7))._repr_mimebundle_()
    assert asked == [7]


def test_an_explorers_text_stays_text(monkeypatch):
    monkeypatch.setenv(STATIC, "1")
    text = "</script><i>k < 3"
    scene = Scene(Panel(text).curve([0, 1], [0, 1]), readout=text)
    html, _ = page_of(Explorer(lambda: scene, question=text, description=text))
    assert "<i>" not in html


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (lambda: Slider("k", [1, 2], start=3), "not among the values"),
        (lambda: Slider("k", [1]), "two values"),
        (lambda: Scene(readout=""), "one to three"),
        (lambda: Panel().regions(np.sin), "give xlim"),
        (lambda: Panel().points(np.eye(2), [0, 1], given=[0, 1]), "boolean mask"),
        (lambda: plot_labels(np.eye(2), [0, 1, 1]), "each of the 2 points"),
        (lambda: plot_labels([1.0, 2.0], [0, 1]), "two columns"),
        (lambda: plot_labels([["a", 1], ["b", 2]], [0, 1]), "numeric columns"),
        (lambda: Panel().marks(np.eye(2), shape="star"), "not one of"),
        (lambda: Panel().curve([1, 2], [1]), "one y for each x"),
        (lambda: Panel().edges(np.eye(2), np.eye(3)), "each of the 2 points"),
        (
            lambda: LabelExplorer(
                *datasets.chapter_moons(), model=LabelSpreading(class_mass=True), **WORDS
            ),
            "without class_mass",
        ),
    ],
)
def test_a_mistake_is_named(mistake, remedy):
    with pytest.raises(ValueError, match=remedy):
        mistake()


@pytest.mark.parametrize(
    ("y", "codes", "legend"),
    [
        ([0, 2, -1], [0, 2, -1], ["unlabeled", "class 0", "class 2"]),
        ([0, 2, np.nan], [0, 2, -1], ["unlabeled", "class 0", "class 2"]),
        ([-1, 1, None], [0, 1, -1], ["unlabeled", "class -1", "class 1"]),
        ([True, False, True], [1, 0, 1], ["class 0", "class 1"]),
        ([0, 10, 25], [0, 10, 25], ["class 0", "class 10", "class 25"]),
        (["dog", "cat", " "], [1, 0, -1], ["unlabeled", "cat", "dog"]),
        (["dog", "cat", -1], [1, 0, -1], ["unlabeled", "cat", "dog"]),
        (["dog", "cat", np.nan], [1, 0, -1], ["unlabeled", "cat", "dog"]),
        (pd.Series([1, 0, None], dtype="Int64"), [1, 0, -1], ["unlabeled", "class 0", "class 1"]),
        (pd.Series(["b", None, "a"], dtype="category"), [1, -1, 0], ["unlabeled", "a", "b"]),
    ],
)
def test_pictures_take_classes_as_readers_have_them(y, codes, legend):
    X = pd.DataFrame({"a": [0, 1, 2], "b": [0, np.nan, 1], "name": list("xyz")})
    assert Panel().points(X, y).to_dict()["layers"][0]["classes"] == codes
    assert plot_labels(X, y).get_legend_handles_labels()[1] == legend


def test_a_hundred_classes_all_look_different():
    assert len({class_look(c) for c in range(100)}) == 100


def test_a_class_keeps_its_number_when_it_is_never_predicted():
    (layer,) = Panel().points(np.eye(2), ["b", "b"], truth=["a", "b"]).to_dict()["layers"]
    assert (layer["classes"], layer["wrong"]) == ([1, 1], [0])


@pytest.mark.filterwarnings("error")
def test_empty_sets_and_missing_values_make_a_valid_picture():
    none, nan = np.empty((0, 2)), np.nan
    panels = [
        Panel(),
        Panel().points(none, [], given=[], truth=[]).edges(none, np.empty((0, 0))),
        Panel().marks([]).outline(none).bars([], []).curve([], []),
        Panel(xlim=(1, 1), ylim=(nan, nan)).baseline(nan).cursor(nan, y=nan).note(nan, 0, "?"),
        Panel(yscale="log").curve([0, 1], [0, 0], band=([nan, 0], [np.inf, None])),
        Panel().points([[1, 1]], [0], strength=[nan]).regions(lambda P: np.full(len(P), nan)),
    ]
    for panel in panels:
        drawn = json.loads(json.dumps(panel.to_dict(), allow_nan=False))
        assert drawn["x"]["ticks"] and drawn["y"]["ticks"]
    assert not plot_labels(none, [], predicted=[], truth=[]).collections


def test_a_wrong_given_label_is_crossed_above_its_marker():
    ax = plot_labels([[0, 0], [1, 1]], [0, 0], truth=[0, 1])
    top = max([*ax.lines, *ax.collections], key=lambda artist: artist.zorder)
    assert top.get_marker() == "x" and top.get_xydata().tolist() == [[1, 1]]


@pytest.mark.slow
def test_click_to_label_samples_a_large_set_and_keeps_its_labels():
    X, truth = datasets.moons(700, seed=0)
    X, truth = np.r_[X, X[:50]], np.r_[truth, truth[:50]] + 2 * (np.arange(750) % 7 == 0)
    y = np.where(np.arange(750) // 20 == 30, truth, -1)
    content = LabelExplorer(X, y, truth, **WORDS)._content
    assert content["opening"]["readout"].startswith("Labels: 20. On the other 480 points")
    assert content["description"].endswith("use 500 of the 750 points.")


@pytest.mark.parametrize(
    ("frame", "shown"),
    [
        (pd.DataFrame(), "The table is empty."),
        (pd.DataFrame({"a": []}), "The table is empty."),
        (pd.Series({"x": 0.5}, name="score"), "| x | 0.500 |"),
        (pd.DataFrame({"a": [np.inf, None], "b": [pd.NA, [1, 2]]}), "| – | [1, 2] |"),
    ],
)
def test_a_table_may_be_empty_or_have_holes(frame, shown):
    (output,) = displayed(lambda: table(frame, caption="Odd"))
    assert shown in output["text/markdown"]


def test_a_table_keeps_every_row_and_cell():
    frame = pd.DataFrame({"a|b": ["$p(y|x)$"] * 99 + ["x|y"], "value": [-1e-9] * 99 + [np.nan]})
    (output,) = displayed(lambda: table(frame, caption="All of it"))
    cells = re.findall("<td.*?>(.*)</td>", MarkdownIt("gfm-like").render(output["text/markdown"]))
    assert cells == [r"$p(y\vert x)$", "0.000"] * 99 + ["x|y", "–"]


def test_a_figure_stacks_its_panels_for_phones_and_leaves_matplotlib_alone(monkeypatch):
    monkeypatch.setenv(STATIC, "1")
    X, y, truth = datasets.chapter_moons()
    settings = rcParams.copy()
    figure, axes = subplots(2)
    for ax in axes:
        assert plot_labels(X, y, predicted=truth, ax=ax) is ax
    assert sum(len(marks.get_offsets()) for marks in axes[0].collections) == len(X)
    (output,) = displayed(lambda: show(figure, caption="Moons", alt='Two "moons"'))
    narrow, wide = np.array(
        re.findall(r'width="(\d+)" height="(\d+)"', output["text/markdown"]), int
    )
    assert narrow[0] < 390 < narrow[1] and wide[0] > wide[1]
    assert 'alt="Two &quot;moons&quot;"' in output["text/markdown"]
    assert rcParams.copy() == settings
