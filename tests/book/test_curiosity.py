"""A reader may change a chapter's data. It must still run to its end, with every explorer frame.

Each edit changes every data set that a chapter draws. To keep this quick, the cells run in this
process, and with fewer draws and training steps, which is one more edit that a reader may make.
"""

import re
from dataclasses import dataclass
from functools import partial
from types import ModuleType

import numpy as np
import pytest
from sklearn.datasets import load_digits

import sslcore
from pages import CHAPTERS, read, tags
from sslcore import datasets, presentation
from sslcore.presentation import claims
from sslcore.presentation.checks import STRICT
from sslcore.presentation.style import STATIC

SECTIONS = [CHAPTERS / "index.ipynb", *sorted(CHAPTERS.glob("[01]*.ipynb"))]
REWRITES = {
    r"\bseed=0\)(?!:)": "seed=5)",
    r"(seed in|SEEDS =|fresh_draw,|noisy_moons,) range\([\d, ]+\)": r"\1 range(3)",
    r"n_steps=(300|160|150)": "n_steps=30",
    r"max_iter=epochs": "max_iter=5",
    r"max_iter=10\*\*5": "max_iter=500",
}


@dataclass
class Edit:
    seed: int
    size: float = 1  # each of these multiplies what the chapter asks for
    noise: float = 1
    labels: float = 1
    uneven: bool = False  # shuffle the rows, and leave class 0 one label short

    def apply(self, monkeypatch):
        """Give the chapters an edited `datasets`. The rest of sslcore keeps the real one."""
        edited = ModuleType("datasets")
        vars(edited).update(vars(datasets))
        for name in ("moons", "gaussians", "tilted_gaussians"):
            setattr(edited, name, partial(self.draw, name))
        edited.hide_labels, edited.chapter_moons = self.hide_labels, self.chapter_moons
        monkeypatch.setattr(sslcore, "datasets", edited)
        digits = [column[self.seed :: 2] for column in load_digits(return_X_y=True)]
        monkeypatch.setattr("sklearn.datasets.load_digits", lambda return_X_y: digits)

    def draw(self, name, n=400, *args, **options):
        if n > 20 or self.size < 1:  # 48.6 tries every labeling of its smallest problem
            n = round(n * self.size)
        if name == "moons":
            options["noise"] = options.get("noise", 0.1) * self.noise
        X, truth = getattr(datasets, name)(n, *args, **options)
        if name == "gaussians":  # less noise is a wider gap
            X[:, 0] += (2 * truth - 1) * X[truth == 1, 0].mean() * (1 / self.noise - 1)
        rows = np.random.default_rng(self.seed).permutation(n) if self.uneven else slice(None)
        return X[rows], truth[rows]

    def hide_labels(self, truth, per_class=3, seed=0):
        wanted = int(np.ceil(per_class * self.labels))
        y = datasets.hide_labels(truth, min(wanted, np.bincount(truth).min() // 2), seed)
        if self.uneven and len(y) > 20 and np.sum(y == 0) > 1:
            y[np.argmax(y == 0)] = -1
        return y

    def chapter_moons(self):
        X, truth = self.draw("moons", seed=self.seed)
        return X, self.hide_labels(truth, 3, self.seed), truth


EDITS = {
    "another draw": Edit(seed=1, uneven=True),
    "few clean points and many labels": Edit(seed=2, size=0.3325, noise=0.2, labels=5),
    "many noisy points and few labels": Edit(seed=3, size=1.4, noise=3, labels=0.3),
}


def run(path, monkeypatch, capsys):
    """Run a chapter as a reader would, and return the text that it shows."""

    def show(figure, *, caption, alt, stack=True):
        figure.get_figure(root=True).draw_without_rendering()
        print(caption)

    monkeypatch.setenv(STRICT, "0")
    monkeypatch.setenv(STATIC, "1")  # an explorer then computes every frame
    monkeypatch.setattr(presentation, "show", show)
    monkeypatch.setattr(claims, "checked", lambda *keys: None)  # they have data of their own
    names = {"__name__": "__main__"}
    for number, cell in enumerate(read(path).cells):
        if cell.cell_type == "code" and "exercise" not in tags(cell):
            source = cell.source
            for old, new in REWRITES.items():
                source = re.sub(old, new, source)
            exec(compile(source, f"{path.stem}, cell {number}", "exec"), names)
    return capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")  # the estimators' advice is for the reader
@pytest.mark.filterwarnings("error::RuntimeWarning")  # such as the mean of no errors
@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("path", SECTIONS, ids=lambda path: path.stem)
def test_a_chapter_runs_on_changed_data(path, edit, monkeypatch, capsys):
    EDITS[edit].apply(monkeypatch)
    shown = run(path, monkeypatch, capsys)
    assert not re.search(r"\b(nan|inf)\b", shown)
    if edit != "another draw":  # the data really changed, and the guards noticed
        assert "Your results differ" in shown
