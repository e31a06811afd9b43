"""Results do not depend on the processor. `make test-processors` checks every chapter as well."""

import ast
import os
import platform
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager

ROOT = Path(__file__).parents[1]
SORTS = {"argsort", "argpartition", "sort_values"}
# These partition only to shortlist, and then apply the rule for ties: see tests/numerics.
SETTLE_THEIR_TIES = {"exact_search.py", "sparse_search.py"}


def unstable_sorts(code):
    """The calls whose order of equal values NumPy leaves to the processor's instruction set."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", None) in SORTS:
            options = {ast.unparse(keyword) for keyword in node.keywords}
            if not options & {"kind='stable'", "stable=True"}:
                yield ast.unparse(node)


def code_of(path):
    if path.suffix == ".py":
        return path.read_text(encoding="utf-8")
    cells = [c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code"]
    return "\n".join(map(TransformerManager().transform_cell, cells))


def test_no_result_rests_on_an_unstable_sort():
    assert list(unstable_sorts("d.argsort()[:3]; np.argsort(d, kind='stable')")) == ["d.argsort()"]
    paths = [*ROOT.glob("sslcore/**/*.py"), *ROOT.glob("chapters/*.ipynb")]
    found = [
        f"{path.name}: {call}"
        for path in paths
        for call in unstable_sorts(code_of(path))
        if not (path.name in SETTLE_THEIR_TIES and "argpartition" in call)
    ]
    assert found == []


FITS = """
import hashlib, sslcore
from sklearn.datasets import load_digits
X, truth = (part[:600] for part in load_digits(return_X_y=True))
y = sslcore.datasets.hide_labels(truth, 3)
for name in sslcore.__all__:
    if hasattr(kind := getattr(sslcore, name), "fit"):
        model = kind().fit(X, y)
        print(name, hashlib.sha256(model.transduction_.tobytes()).hexdigest())
        if hasattr(model, "graph_"):
            print(hashlib.sha256((model.graph_ > 0).toarray()).hexdigest())
"""


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="The settings name x86 features.")
def test_every_estimator_labels_the_digits_alike_on_an_old_processor():
    old = {
        "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
        "OPENBLAS_CORETYPE": "Nehalem",
        "OMP_NUM_THREADS": "1",
    }
    here, there = (
        subprocess.check_output([sys.executable, "-c", FITS], env=os.environ | settings, text=True)
        for settings in ({"OMP_NUM_THREADS": "2"}, old)
    )
    assert "LabelSpreading" in here
    assert here.splitlines() == there.splitlines()
