"""A Jupyter kernel for students' code: in a scratch folder, with no secrets, under limits.

This contains accidents. It is not a sandbox: the code runs with the instructor's permissions.
"""

import contextlib
import itertools
import json
import logging
import os
import re
import signal
import site
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import Execute

from sslcore.course.checking import OUT_OF_MEMORY, PASSED, Verdict, VerdictReached
from sslcore.course.results import STALLED

PATIENCE = 3  # how long a cell may wait, as a multiple of the limit on CPU time
TICK = 0.05  # seconds between two looks at the kernel
IDLE = 0.01  # a cell that gets less than this share of a core is waiting
TIMED_OUT = "timed out"
DIED = "kernel died"
INHERITED = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "SYSTEMROOT")
SETTINGS = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    **dict.fromkeys(["PIP_NO_INDEX", "PIP_DRY_RUN"], "1"),  # "%pip install" must change nothing
    "MPLBACKEND": "Agg",
    "PYTHONUTF8": "1",
    "PYTHONUSERBASE": site.getuserbase(),
}
INSIDE = "__import__('importlib').import_module('sslcore.course.inside')"
SILENT = logging.Logger("sslcore.kernel", logging.CRITICAL)  # each failure becomes a verdict


class QuietExecute(Execute):
    """nbgrader's executor, keeping errors only: other output could show a hidden test's inputs."""

    def output(self, *args: Any, **kwargs: Any) -> None:
        return None


@dataclass
class Kernel:
    """Runs cells one by one. A cell that passes a limit is killed, and the kernel with it."""

    scratch: Path
    sources: Path
    seconds: float
    megabytes: float
    stop: threading.Event
    alive: bool = False
    spent: float = 0  # seconds of CPU time in all cells, and of waiting in those that stalled

    def __post_init__(self) -> None:
        self._cleanup = contextlib.ExitStack()

    def start(self) -> None:
        self.close()
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # leaves only this Python
            connection_file=str(self.scratch / "kernel.json"),
            transport="ipc" if os.name == "posix" else "tcp",
            log=SILENT,
        )
        self._client = QuietExecute(timeout=None, shutdown_kernel="immediate", log=SILENT)
        self._client.startup_timeout = self._client.iopub_timeout = 300  # the machine may be busy
        self._client.km = manager
        homes = ["HOME", "USERPROFILE", "TMPDIR", "TEMP"]
        env = {name: os.environ[name] for name in INHERITED if name in os.environ}
        env |= SETTINGS | dict.fromkeys(homes, str(self.scratch))
        silence = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._cleanup.enter_context(
            self._client.setup_kernel(cwd=self.scratch, env=env, cleanup_kc=True, **silence)
        )
        self._child = manager.provisioner.process  # type: ignore[union-attr]
        self._process = psutil.Process(self._child.pid)
        self._started: list[psutil.Process] = []
        self.alive = True
        verdict = self.run(f"{INSIDE}.prepare(get_ipython(), {str(self.sources.resolve())!r})")
        if verdict.status != PASSED:
            raise RuntimeError(f"the kernel did not start: {verdict.status}. {verdict.detail}")

    def close(self) -> None:
        self.alive = False
        self._cleanup.close()

    def run(self, code: str) -> Verdict:
        """Run one cell, and say how it ended."""
        if self.stop.is_set():
            raise InterruptedError
        self._death: Verdict | None = None
        cell, done = new_code_cell(code), threading.Event()
        self._client.nb = new_notebook(cells=[cell])
        self._client.reset_execution_trackers()
        watchdog = threading.Thread(target=self._watch, args=[done])
        watchdog.start()
        try:
            self._client.execute_cell(cell, 0, store_history=False)
        except DeadKernelError:
            self.alive = False
        except CellTimeoutError:
            self.alive = False
            self._death = self._death or Verdict(STALLED, "The kernel's reply was lost.")
        finally:
            done.set()
            watchdog.join()
        if self.stop.is_set():
            raise InterruptedError
        if not self.alive:
            return self._death or self._cause_of_death()
        return _verdict(cell.outputs[0]) if cell.outputs else Verdict(PASSED)

    def _cause_of_death(self) -> Verdict:
        """A signal from outside, as when the system runs out of memory, is not the code's doing."""
        outside = {-getattr(signal, name, 999) for name in ("SIGKILL", "SIGTERM", "SIGHUP")}
        if self._child.poll() in outside:
            return Verdict(STALLED, "The grading machine ended the kernel.")
        return Verdict(DIED, "The code crashed Python or made it exit.")

    def _watch(self, done: threading.Event) -> None:
        """Only CPU time is a limit, so that a grade does not depend on how busy the machine is.

        Waiting is counted in ticks and not by the clock, which runs on while a machine sleeps.
        """
        patience, ticks = PATIENCE * self.seconds, 0
        first = last = awake = self._usage()[0]
        for look in itertools.count(1):
            if done.wait(TICK):
                return
            if look % 4 == 0:  # finding them means reading the whole table of processes
                with contextlib.suppress(psutil.Error):
                    self._started = self._process.children(recursive=True)
            cpu, megabytes = self._usage()
            self.spent, last = self.spent + max(cpu - last, 0), max(cpu, last)
            ticks, awake = (0, cpu) if cpu - awake > IDLE * patience else (ticks + 1, awake)
            if megabytes > self.megabytes:
                self._death = Verdict(OUT_OF_MEMORY, f"The limit is {self.megabytes:g} MB.")
            elif cpu - first > self.seconds:
                detail = f"The limit is {self.seconds:g} s of CPU time for a cell."
                self._death = Verdict(TIMED_OUT, detail)
            elif ticks * TICK > patience:
                self.spent += patience
                detail = f"A cell only waited for {patience:g} s, or the machine was too busy."
                self._death = Verdict(STALLED, detail)
            elif not self.stop.is_set():
                continue
            self.alive = False
            with contextlib.suppress(psutil.Error):
                for process in [*self._process.children(recursive=True), self._process]:
                    with contextlib.suppress(psutil.Error):
                        process.kill()  # an interrupt could be caught
            return

    def _usage(self) -> tuple[float, float]:
        """CPU seconds and resident megabytes, of the kernel and all that it has started."""
        cpu = resident = 0.0
        for process in [self._process, *self._started]:
            with contextlib.suppress(psutil.Error):  # a process may have ended
                cpu += sum(process.cpu_times()[:4])
                resident += process.memory_info().rss
        return cpu, resident / 2**20


def _verdict(error: Any) -> Verdict:
    if error.ename == VerdictReached.__name__:
        return Verdict(*json.loads(error.evalue))
    status = "error"
    if error.ename in ("SyntaxError", "IndentationError", "TabError"):
        status = "syntax error"
    elif error.ename.endswith("MemoryError"):
        status = OUT_OF_MEMORY
    message = re.sub(r"\(\d+\.py, line", "(line", error.evalue[:300])  # IPython's name for a cell
    return Verdict(status, f"{error.ename}: {message}")
