"""Timing, peak memory and saving, the same for every benchmark.

A module ``bench_<topic>.py`` has a ``main()`` that ends in ``save("<topic>", rows)``::

    rows = [measure("100,000 moons", who, make_data, run, score) for who, run in rivals.items()]

Run one with ``python -m benchmarks <topic>``.
"""

import multiprocessing
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import cloudpickle

RESULTS = Path(__file__).parent / "results"
BOOK_RESULTS = Path(__file__).parents[1] / "sslcore" / "datasets" / "benchmarks"
Row = dict[str, Any]


def measure(
    work: str,
    who: str,
    setup: Callable[[], Any],
    run: Callable[[Any], Any],
    score: Callable[[Any, Any], float] | None = None,
    repeats: int = 3,
) -> Row:
    """Time ``answer = run(data)`` in a fresh process, where ``data = setup()``.

    Gives the median of `repeats` runs (fewer after one of over ten seconds), the process's peak
    memory and ``score(data, answer)``. Import libraries in `setup`, which is not timed.
    """
    job = cloudpickle.dumps((setup, run, score, repeats))
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        row = {"work": work, "who": who, **pool.submit(_measure_here, job).result()}
    print(f"{work} | {who} | {row['seconds']:.3g} s", flush=True)
    return row


def _measure_here(job: bytes) -> Row:
    setup, run, score, repeats = cloudpickle.loads(job)
    data = setup()
    seconds: list[float] = []
    while len(seconds) < repeats and max(seconds, default=0) <= 10:
        answer = None  # frees the last answer, which would count towards the peak
        start = time.perf_counter()
        answer = run(data)
        seconds.append(time.perf_counter() - start)
    # getrusage would report the parent's peak if that were higher; Linux's VmHWM is our own.
    peak_kb = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    return {
        "seconds": statistics.median(seconds),
        "peak_mb": round(int(peak_kb) / 1024),
        "accuracy": None if score is None else float(score(data, answer)),
    }


def save(name: str, rows: Any, *, in_book: bool = False) -> None:
    """Print a table and store it. One that a chapter shows is shipped in `sslcore.datasets`."""
    import pandas as pd  # here, so that the measured processes do not load it

    table = pd.DataFrame(rows)
    folder = BOOK_RESULTS if in_book else RESULTS
    table.to_csv(folder / f"{name}.csv", index=False, float_format="%.5g")
    print(table.to_string(index=False, float_format="{:.4g}".format))
