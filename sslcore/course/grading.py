"""Grade a course folder."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sslcore.course import folder

if TYPE_CHECKING:
    from sslcore.course.classroom import Classroom
    from sslcore.course.results import Result

SECONDS = 20
MEGABYTES = 2000


def grade(
    directory: str | Path,
    *,
    seconds: float | None = None,
    megabytes: float | None = None,
    jobs: int | None = None,
    again: bool = False,
    due: str | None = None,
    encoding: str | None = None,
) -> "dict[str, Result]":
    """Grade `directory`/submitted, and write the sheets and the pages. This runs students' code.

    Each result is saved as it arrives, and reused until the files, the exercises or the limits
    change. The folder remembers `seconds`, `megabytes` and `due`.

    Parameters
    ----------
    directory : str or Path
        A folder that `assign` made.
    seconds : float, optional
        The limit on the CPU time of a cell; 20 at first.
    megabytes : float, optional
        The limit on the memory of a submission; 2000 at first.
    jobs : int, optional
        How many submissions run at once. By default, as many as the cores and the memory allow.
    again : bool
        Whether to run unchanged submissions too.
    due : str, optional
        The deadline, as "2027-01-15 23:59", for sites that give the time of each hand-in.
    encoding : str, optional
        The encoding of marks.csv, if it is not UTF-8.

    Returns
    -------
    dict
        Each student's result, hand marks included.
    """
    folder.require_teach()
    from sslcore.course.classroom import Classroom
    from sslcore.course.results import NOT_RUN, RETRIED, STALLED

    directory = Path(directory)
    record = folder.read_record(directory)
    given = {"seconds": seconds, "megabytes": megabytes, "due": due and _deadline(due)}
    options = record.get("options", {}) | {k: v for k, v in given.items() if v is not None}
    limits = [float(options.get("seconds", SECONDS)), float(options.get("megabytes", MEGABYTES))]
    if not (limits[0] > 0 and limits[1] >= 200 and (jobs is None or jobs > 0)):
        raise ValueError("Seconds and jobs must be above 0, and megabytes at least 200.")
    classroom = Classroom(directory, options.get("due"), encoding)
    marked = classroom.marked()  # a mistake in marks.csv is found now, not after the wait
    if options != record.get("options", {}):
        folder.write_record(directory, record | {"options": options})

    def is_held_up(result: "Result", statuses: tuple[str, ...]) -> bool:
        return any(outcome.status in statuses for outcome in result.outcomes.values())

    waiting = [
        student
        for student, result in classroom.results.items()
        if result.key and (again or result.limits != limits or is_held_up(marked[student], RETRIED))
    ]
    try:
        if again:  # the grades stand until they are replaced, and the next run finishes the rest
            for student in waiting:
                classroom.keep(student, replace(classroom.results[student], limits=[]))
        _run(classroom, waiting, limits, jobs)
        stalled = [s for s in waiting if is_held_up(classroom.results[s], (STALLED, NOT_RUN))]
        if stalled:
            _run(classroom, stalled, limits, jobs=1)
    finally:
        marked = classroom.report()
    return marked


def _run(
    classroom: "Classroom", students: list[str], limits: list[float], jobs: int | None
) -> None:
    """Run these students' code, several at once, and keep each result as it arrives."""
    if not students:
        return
    import joblib
    import psutil
    from tqdm import tqdm

    from sslcore.course import scoring
    from sslcore.course.results import NOT_RUN, NOT_YET, Result

    stop = threading.Event()
    terms = classroom.exercises, classroom.given, classroom.directory / "source", limits, stop

    def run(student: str) -> None:
        earlier = classroom.results[student]
        try:
            result = scoring.grade_files(classroom.roll[student].read(), *terms)
        except InterruptedError:
            return
        except Exception as error:  # without limits in its record, the next run tries again
            failed = Result.unknown(
                classroom.exercises, NOT_RUN, f"{type(error).__name__}: {error}"
            )
            had_none = any(outcome.status == NOT_YET for outcome in earlier.outcomes.values())
            result = replace(failed if had_none else earlier, key=earlier.key, limits=[])
            result.notes = [f"the last run failed ({type(error).__name__}: {error})"]
        else:
            result = replace(result, key=earlier.key, limits=limits)
        if not stop.is_set():  # Ctrl-C may have reached the kernel too
            classroom.keep(student, result)

    jobs = jobs or min(joblib.cpu_count(), int(psutil.virtual_memory().total / 2**20 / limits[1]))
    with ThreadPoolExecutor(max(jobs, 1)) as pool:
        try:
            work = as_completed([pool.submit(run, student) for student in students])
            for job in tqdm(work, desc="Grading", total=len(students), unit="student"):
                job.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _deadline(text: str) -> str:
    """The deadline on this machine's clock. A day alone means the end of that day."""
    try:
        moment = datetime.fromisoformat(text if len(text) > 10 else f"{text} 23:59")
    except ValueError as error:
        raise ValueError(f"Write the deadline as 2027-01-15 23:59, not as {text!r}.") from error
    if text.count(":") < 2 or not moment.second:  # 23:59 takes in the whole of that minute
        moment = moment.replace(second=59)
    return moment.astimezone().replace(tzinfo=None).isoformat(" ")
