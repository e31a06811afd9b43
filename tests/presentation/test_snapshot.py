"""An explorer keeps the data that it was made with, whatever later cells do."""

import pytest

from sslcore.presentation import Choice, Explorer, Panel, Scene
from sslcore.presentation.snapshot import snapshot

START = "import numpy as np\nfrom functools import cache, partial\nX = np.arange(4)\n"


def notebook(source):
    names = {"__name__": "__main__"}
    exec(START + source, names)
    return names


@pytest.mark.parametrize("later", ["X = None", "X[:] = 0", "del X", "X *= 2; g = np = None"])
@pytest.mark.parametrize(
    "source",
    [
        "def f(k): return k + X.sum()",
        "def f(k): return k + sum([X[i] for i in range(4)])",
        "def g(): return np.sum(X)\ndef f(k): return k + g()",
        "@cache\ndef g(k): return k + X.sum()\ndef f(k): return g(k)",
        "@cache\ndef f(k): return f(k - 1) + 1 if k else X.sum()",
        "g = {'sum': lambda: X.sum()}\ndef f(k): return k + g['sum']()",
        "def f(k, A=X): return k + A.sum()",
        "f = partial(lambda A, k: k + A.sum(), X)",
        "def g(A): return lambda k: k + A.sum()\nf = g(X)",
        "class g:\n def sum(self): return X.sum()\ndef f(k): return k + g().sum()",
        "class A:\n def sum(self, k): return k\n"
        "class B(A):\n def sum(self, k): return super().sum(k) + X.sum()\n"
        "f = B().sum",
        "g = [(i for i in [])]\ndef f(k): return k + X.sum() * len(g)",  # g cannot be copied
    ],
)
def test_a_later_cell_does_not_reach_the_copy(source, later):
    names = notebook(source)
    copy = snapshot(names["f"])
    exec(later, names)
    assert copy(1) == 7


def test_cached_results_are_kept_but_not_shared():
    names = notebook("@cache\ndef f(k): return X * k")
    names["f"](1)
    copy = snapshot(names["f"])
    names["f"](1)[:] = 0
    assert (copy(1).sum(), copy(2).sum(), copy.cache_info().misses) == (6, 12, 1)
    exec("X = X + 1", names)
    assert names["f"](2).sum() == 20


def test_a_controls_values_still_find_their_results():
    names = notebook(
        "from sklearn.svm import SVC\nmodels = [SVC(), SVC()]\nscores = dict(zip(models, 'ab'))\n"
        "def frame(model): return Scene(Panel(), readout=scores[model])"
    )
    names.update(Scene=Scene, Panel=Panel)
    control = Choice("Model", dict(zip("12", names["models"], strict=True)))
    explorer = Explorer(names["frame"], question="?", description=".", model=control)
    names["scores"].clear()
    assert explorer._scene_at([1])["readout"] == "b"
