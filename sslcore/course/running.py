"""Run a student's cells as Run All would, with our tests in between."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sslcore.course.checking import (
    FORBIDDEN,
    PASSED,
    UNANSWERED,
    UNDEFINED,
    Verdict,
    grading_code,
)
from sslcore.course.exercise import Exercise
from sslcore.course.kernel import INSIDE, Kernel
from sslcore.course.reading import Cell, defines
from sslcore.course.results import STALLED

OUT_OF_TIME = "not reached"
PARKED = "answer in a text cell"
ABSENT = (UNDEFINED, UNANSWERED)


@dataclass
class Session:
    """One notebook in a kernel. If a cell kills it, a new one repeats the cells that survived."""

    kernel: Kernel
    directory: Path
    budget: float  # seconds for all of the student's notebooks
    survivors: list[str] = field(default_factory=list)
    stall: Verdict | None = None

    def run(self, code: str, repeat: bool = True) -> Verdict:
        if self.kernel.spent > self.budget:
            return Verdict(OUT_OF_TIME, f"Earlier cells used up the {self.budget:g} s allowed.")
        if not (self.kernel.alive and self.survivors):
            if not self.kernel.alive:
                self.kernel.start()
            opening = f"{INSIDE}.open_notebook(get_ipython(), {str(self.directory)!r})"
            self.survivors = self.survivors or [opening]
            for earlier in self.survivors:
                self.kernel.run(earlier)
                if not self.kernel.alive:
                    return Verdict(STALLED, "A cell that had run could not be repeated.")
        verdict = self.kernel.run(code)
        if repeat and self.kernel.alive:
            self.survivors.append(code)
        if repeat and verdict.status == STALLED:
            self.stall = verdict
        return verdict

    def test(self, exercise: Exercise, failure: Verdict | None = None) -> Verdict:
        """The verdict now. `failure` is how the answer's own cell ended, if that was badly."""
        verdict = self.run(grading_code(exercise), repeat=False)
        if verdict.status in ABSENT and failure:
            verdict = failure
        if verdict.status in (UNDEFINED, "error") or "error. " in verdict.detail:
            # Something that the machine lacks, or a cell that it gave up on, may be the cause.
            gap = self.run(f"{INSIDE}.report_gap()", repeat=False)
            return self.stall or (verdict if gap.status == PASSED else gap)
        return verdict


def run_notebook(
    session: Session, cells: Sequence[Cell], exercises: Sequence[Exercise]
) -> dict[str, Verdict]:
    """The verdict on each exercise that has tests.

    An exercise is tested where its self-check stands, so that scratch work below does no harm. If
    it falls short there, it is tested again after each later cell of its own, and the best counts.
    """
    automatic = [exercise for exercise in exercises if exercise.answer]
    if not any(cell.own and (cell.runs or cell.owners) for cell in cells):
        return {exercise.number: Verdict(UNDEFINED) for exercise in automatic}
    stops = {exercise.number: _stops(cells, exercise) for exercise in automatic}
    verdicts: dict[str, Verdict] = {}
    failures: dict[str, Verdict] = {}

    def is_settled(number: str) -> bool:
        return number in verdicts and verdicts[number].status in (PASSED, FORBIDDEN)

    def wants_more(number: str) -> bool:  # a helper may be defined further down
        return number in verdicts and "NameError" in verdicts[number].detail

    # The given code and the tests are ours, whatever became of their cells in the submission.
    starts = {
        e: next((i for i, c in enumerate(cells) if e.number in c.owners), 0) for e in exercises
    }
    for i in range(len(cells) + 1):  # i is the gap above cell i
        for exercise in automatic:
            number = exercise.number
            is_due = i in stops[number] or (i == len(cells) and wants_more(number))
            if is_due and not is_settled(number):
                verdict, best = session.test(exercise, failures.get(number)), verdicts.get(number)
                is_rewritten = defines(cells[i - 1].own, exercise)
                if best is None or _is_better(verdict, best, is_rewritten):
                    verdicts[number] = verdict
        waiting = [n for n in stops if not is_settled(n) and (max(stops[n]) > i or wants_more(n))]
        if i == len(cells) or not waiting:
            break
        for exercise in exercises:
            if exercise.given and i == starts[exercise]:
                session.run(exercise.given)
        if cells[i].runs:
            verdict = session.run(cells[i].source)
            for exercise in automatic:
                its_own = cells[i].part == "answer" and exercise.number in cells[i].owners
                if verdict.status != PASSED and (its_own or defines(cells[i].own, exercise)):
                    failures[exercise.number] = verdict

    for exercise in automatic:
        if not is_settled(exercise.number):
            verdicts |= _try_parked(session, cells, exercise, verdicts[exercise.number])
    return verdicts


def run_apart(
    session: Session, cells: Sequence[Cell], exercises: Sequence[Exercise]
) -> dict[str, Verdict]:
    """As `run_notebook`, but what falls short is tried again without the other exercises' cells."""
    verdicts = run_notebook(session, cells, exercises)
    for exercise in (e for e in exercises if e.answer and verdicts[e.number].status != PASSED):
        own = [cell for cell in cells if exercise.number in cell.owners]
        fresh = Session(session.kernel, session.directory, session.budget)
        alone = run_notebook(fresh, own, [exercise])[exercise.number]
        if _is_better(alone, verdicts[exercise.number], is_rewritten=False):
            verdicts[exercise.number] = alone
    return verdicts


def _stops(cells: Sequence[Cell], exercise: Exercise) -> set[int]:
    """Where to test: above the self-check, and below each of the exercise's cells after that."""
    own = [i for i, cell in enumerate(cells) if exercise.number in cell.owners]
    work = [i for i in own if cells[i].runs]
    answers = [i for i in work if cells[i].part == "answer" or defines(cells[i].own, exercise)]
    first = (answers or work or [len(cells)])[0]
    checks = [i for i in own if cells[i].part == "check" and i > first]
    start = checks[0] if checks else min(first + 1, len(cells))
    return {start} | {i + 1 for i in work if i >= start}


def _is_better(new: Verdict, old: Verdict, is_rewritten: bool) -> bool:
    """More points win. Between equals, the reason given is the one for the last definition."""
    new_share, old_share = (1 if v.status == PASSED else v.share for v in (new, old))
    if new_share != old_share:
        return new_share > old_share
    return new.status not in ABSENT and (is_rewritten or old.status in ABSENT)


def _try_parked(
    session: Session, cells: Sequence[Cell], exercise: Exercise, verdict: Verdict
) -> dict[str, Verdict]:
    """Code in a raw or Markdown cell earns nothing, but a person should see it if it is right."""
    for text in [cell.own for cell in cells if not cell.runs and defines(cell.own, exercise)]:
        fenced = re.findall(r"^```.*\n([\s\S]*?)^```", text, re.MULTILINE)
        session.run("\n".join(fenced) or text, repeat=False)
        if verdict.status in ABSENT or session.test(exercise).status == PASSED:
            detail = "A version of the function stands in a cell that Jupyter does not run."
            return {exercise.number: Verdict(PARKED, detail)}
    return {}
