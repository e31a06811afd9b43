"""What the exercises of 48.9 say about the textbook's moons is what a run gives."""

import runpy
from itertools import islice
from pathlib import Path

import numpy as np

from sslcore.datasets import chapter_moons
from sslcore.evaluation.simulation import accuracies
from sslcore.maths import diffusion, graph

EXERCISES = Path(__file__).parents[2] / "exercises"


def test_the_quoted_gaps_are_those_of_the_iteration():
    X, y, _ = chapter_moons()
    problem = graph.knn_graph(X, 10, "median"), np.eye(2)[y[y >= 0]], y >= 0
    limit = diffusion.harmonic_solution(*problem).value
    statement = (EXERCISES / "48.9.1.py").read_text(encoding="utf-8")
    for F_U in islice(diffusion.propagation_steps(*problem), 3999, 5000, 1000):
        digits, power = f"{abs(F_U - limit).max():.1e}".split("e")
        assert rf"{digits} \times 10^{{{int(power)}}}" in statement


def test_clutter_sinks_propagation_below_the_nearest_label():
    with_clutter = runpy.run_path(str(EXERCISES / "48.9.5.py"))["with_clutter"]
    baseline = accuracies(*chapter_moons())[0]
    assert max(with_clutter(4000, seed) for seed in range(10)) < baseline < with_clutter(0, 0)
