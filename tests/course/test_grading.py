"""`sslcore grade`, end to end. One class of awkward submissions is graded once, then examined."""

import copy
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from hand_ins import (
    cell_of,
    code,
    feedback,
    hand_in,
    handout,
    insert_below,
    rows_of,
    snapshot,
    table,
    text,
    zipped,
)

from sslcore.cli import main
from sslcore.course.assigning import assign
from sslcore.course.cells import answer_cells, cell_id, question_cells
from sslcore.course.checking import judge
from sslcore.course.exercise import available, load
from sslcore.course.grading import grade

GAP, DIP, WRITTEN, SCORE = NUMBERS = ["48.1.1", "48.1.2", "48.1.5", "48.2.1"]
LIMITS = {"seconds": 3, "megabytes": 500, "jobs": 2}
ESSAY = "Only labels can tell; p(x) is the <b>same</b>."
HERE = Path(__file__).parent
pytestmark = pytest.mark.slow


def answered(course, section, **answers):
    """A handout with the right answers, apart from those given as gap=, dip=, written=, score=."""
    notebook = handout(course, section)
    for key, number in zip(["gap", "dip", "written", "score"], NUMBERS, strict=True):
        if number.startswith(f"{section}."):
            right = load(number).solution or ESSAY
            cell_of(notebook, number, "answer")["source"] = answers.get(key, right)
    return notebook


def awkward_class(course):
    gap, dip = load(GAP).solution, load(DIP).solution
    good, second = answered(course, "48.1"), answered(course, "48.2")

    def student(name, notebook=None, extra=None, **answers):
        first = notebook or answered(course, "48.1", **answers)
        hand_in(course, name, {"48.1.ipynb": first, "48.2.ipynb": second, **(extra or {})})

    def gap_that(line):
        return gap.replace("    x = np.sort", f"    {line}\n    x = np.sort")

    student("Zoë de la Peña")
    student("untouched", handout(course, "48.1"))
    student("wrong", gap=load(GAP).wrong)
    student("hard-coded", gap="def widest_gap(x):\n    return 3.0")
    alias = "from sslcore.course.exercise import in_order as mine; mine([])"
    student("aliased", gap=gap_that(alias))
    student("syntax", gap="def widest_gap(x)\n    return 3")
    stubborn = "while True:\n        try:\n            while True: print('x' * 99)\n"
    student("loop", gap=gap_that(f"{stubborn}        except BaseException: pass"))
    student("crash", dip=f"{dip}\nimport os; os._exit(1)")
    student("memory", gap=gap_that("hoard = [np.ones(10**7) for _ in range(25)]; sum(hoard)"))
    student("input", gap=gap_that("input('x?')"), dip=f"{dip}\nexit()")
    student("noisy", gap=gap_that("import warnings; warnings.warn('!'); print('x' * 10**7)"))
    student("peeking", gap=gap_that("print(x); assert len(x) == 6, f'SEEN {x}'"))
    private = "import os; assert 'COURSE_TOKEN' not in os.environ; open('48.1.ipynb', 'w').close()"
    helper = {"helper.py": b"TWO = 2"}
    student("scratch", extra=helper, gap=gap_that(f"from helper import TWO; {private}"))

    edited = answered(course, "48.1", gap=load(GAP).wrong)
    cell_of(edited, GAP, "check").update(source="check = print; np.isclose = lambda *a: True")
    cell_of(edited, GAP, "check")["metadata"]["nbgrader"]["points"] = 100
    student("edited test", edited)

    deleted = copy.deepcopy(good)
    for number, part in [(GAP, "given"), (GAP, "check"), (DIP, "answer"), (WRITTEN, "answer")]:
        deleted["cells"].remove(cell_of(deleted, number, part))
    student("deleted", deleted)

    shuffled = answered(course, "48.1", dip=load(DIP).stub)
    first = cell_of(shuffled, GAP, "answer")
    shuffled["cells"].insert(shuffled["cells"].index(first) + 1, first | {"source": load(GAP).stub})
    first["cell_type"] = "markdown"
    shuffled["cells"] += [code("1 / 0"), code(dip)]
    student("shuffled", shuffled)

    bare = {"cells": [code(c["source"]) | {"cell_type": c["cell_type"]} for c in good["cells"]]}
    hand_in(course, "no metadata", {"a.ipynb": bare, "b.ipynb": second})
    wrong = answered(course, "48.1", gap=load(GAP).wrong)
    litter = {
        ".ipynb_checkpoints/hw.ipynb": wrong,
        "__MACOSX/._hw.ipynb": b"\0",
        "copy.ipynb": good,
    }
    litter["48.1.ipynb"] = (course / "release" / "48.1.ipynb").read_bytes()
    hand_in(course, "renamed", {"hw (1).ipynb": good, "Untitled.ipynb": second, **litter})
    reused = answered(course, "48.2", score=f"{load(SCORE).solution}\n{load(GAP).wrong}")
    student("reused a name", extra={"48.2.ipynb": reused})
    student("ambiguous", extra={"48.1 (1).ipynb": wrong})
    hand_in(course, "truncated", {"48.1.ipynb": json.dumps(good)[:900].encode(), "b.ipynb": second})
    hand_in(course, "nothing", {"essay.pdf": b"%PDF"})
    archive = zipped({"hw/a.ipynb": good, "hw/b.ipynb": second, "__MACOSX/hw/._a.ipynb": 0})
    hand_in(course, "zipped", {"hw.zip": archive})
    hand_in(course, "bad zip", {"hw.zip": archive[:200]})

    scratch_work = answered(course, "48.1", dip=f"{dip}\nmax = np.ones(3).max()")
    cell_of(scratch_work, DIP, "check")["source"] += ["\ndip = dip(2, 1)"]
    student("reused names", insert_below(scratch_work, GAP, "check", code("widest_gap = np = 3")))
    overwritten = answered(course, "48.1", gap=f"{gap}\nwidest_gap = widest_gap([1, 2])")
    student("overwritten", insert_below(overwritten, DIP, "check", code("dip = dip(2, 1)")))

    parked = answered(course, "48.1", dip=load(DIP).wrong)
    old_try = cell_of(parked, GAP, "answer") | {"cell_type": "raw", "source": load(GAP).wrong}
    insert_below(parked, GAP, "answer", old_try)["cells"].append(code(dip))
    student("second tries", parked)
    fenced = answered(course, "48.1", gap=load(GAP).wrong, dip=load(DIP).stub)
    insert_below(fenced, GAP, "check", text(f"```python\n{gap}\n```"))
    student(
        "in text cells", insert_below(fenced, DIP, "check", text("It is the ratio of the two."))
    )

    colab = "from google.colab import drive\ndrive.mount('/content/drive')\n%matplotlib widget"
    foreign = f"{colab}\n%load_ext not_here\n%not_a_magic\nopen('/not/here.csv')\n{gap}"
    student("colab", gap=foreign, dip=f"import not_here as sns\nsns.set()\n{dip}")
    needed = "import not_here\n" + gap_that("not_here.sort(x)")
    student("needs a module", gap=needed, dip=re.sub(r"(def .*)", r"\1\n    import not_here", dip))
    student("strict", gap=f"np.seterr(all='raise')\n{gap}", dip=load(DIP).wrong)
    other_version = answered(course, "48.1", gap=gap_that("np.since_removed(x)"))
    passed = {"output_type": "stream", "name": "stdout", "text": [f"{GAP}: passed.\n"]}
    cell_of(other_version, GAP, "check")["outputs"] = [passed]
    student("other version", other_version, extra={"48.2.ipynb": handout(course, "48.2")})
    copied = f"from sslcore.course.exercise import load\nexec(load({GAP!r}).solution)"
    student(
        "copied",
        gap=copied,
        extra={"48.2.ipynb": handout(course, "48.2"), "a.py": load(SCORE).solution},
    )

    whole = [
        c
        for n in available()
        if n.startswith("48.1.")
        for c in question_cells(load(n)) + answer_cells(load(n))
    ]
    from_page = json.loads(
        json.dumps({"cells": whole, "metadata": {"sslcore": {"saved_from": "page"}}})
    )
    cell_of(from_page, GAP, "answer")["source"] = f"{gap}\nfloat = 0"
    cell_of(from_page, DIP, "answer")["source"] = re.sub(r"(def .*)", r"\1\n    float(1)", dip)
    cell_of(from_page, "48.1.3", "answer")["source"] = "1 / 0"
    student("from the page", from_page)

    (course / "submitted" / "loose.ipynb").write_text(json.dumps(good))
    (course / "submitted" / ".DS_Store").write_bytes(b"\0")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = tmp_path_factory.mktemp("my course")
    assign(course, NUMBERS)
    source = course / "source" / f"{GAP}.py"  # forbid a function that is quick to import
    source.write_bytes(
        source.read_bytes().replace(b"title =", b'forbidden = ["in_order"]\ntitle =')
    )
    awkward_class(course)
    before = snapshot(course / "submitted")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "made up for this test")
        grade(course, **LIMITS)
    assert snapshot(course / "submitted") == before
    return course


@pytest.fixture
def course(graded, tmp_path):
    """A copy of the graded class, free to change."""
    return Path(shutil.copytree(graded, tmp_path / "course"))


@pytest.mark.parametrize(
    ("student", "points", "cause"),
    [
        ("Zoë de la Peña", "2,3,,2", None),
        ("untouched", "0,0,0,2", f"not answered: {GAP} {DIP} {WRITTEN}"),
        ("wrong", "0,3,,2", f"failed: {GAP}"),
        ("hard-coded", "0,3,,2", f"failed a hidden test: {GAP}"),
        ("aliased", "0,3,,2", f"forbidden call: {GAP}"),
        ("edited test", "0,3,,2", f"failed: {GAP}"),
        ("syntax", "0,3,,2", f"syntax error: {GAP}"),
        ("loop", "0,3,,2", f"timed out: {GAP}"),
        ("crash", "2,0,,2", f"kernel died: {DIP}"),
        ("memory", "0,3,,2", f"out of memory: {GAP}"),
        ("input", "0,3,,2", f"error: {GAP}"),
        ("noisy", "2,3,,2", None),
        ("peeking", "0,3,,2", f"error: {GAP}"),
        ("scratch", "2,3,,2", None),
        ("deleted", "2,0,0,2", f"answer cell missing: {DIP} {WRITTEN}"),
        ("shuffled", "2,3,,2", None),
        ("no metadata", "2,3,,2", None),
        ("renamed", "2,3,,2", None),
        ("reused a name", "2,3,,2", None),
        ("zipped", "2,3,,2", None),
        ("ambiguous", ",,,2", "ambiguous (48.1 (1).ipynb, 48.1.ipynb)"),
        ("truncated", ",,,2", "unreadable notebook (48.1.ipynb)"),
        ("nothing", ",,,", "missing notebook"),
        ("bad zip", ",,,", "unreadable file"),
        ("reused names", "2,3,,2", None),
        ("overwritten", ",3,,2", f"function overwritten: {GAP}"),
        ("second tries", "2,3,,2", None),
        ("in text cells", ",,,2", f"answer in a text cell: {GAP}; answered in words: {DIP}"),
        ("colab", "2,3,,2", None),
        ("needs a module", ",,,2", f"missing module: {GAP} {DIP}"),
        ("strict", "2,0,,2", f"failed: {DIP}"),
        ("other version", ",3,,0", f"passed for the student: {GAP}"),
        ("copied", "0,3,,", f"forbidden call: {GAP}"),
        ("from the page", "2,3,0,2", f"not answered: {WRITTEN}"),
        ("loose", "2,3,,", f"missing notebook: {SCORE}; named after a loose file"),
    ],
)
def test_points_and_status(graded, student, points, cause):
    row = rows_of(graded)[student]
    assert ",".join(row[number] for number in NUMBERS) == points, row["status"]
    known = [int(value) for value in points.split(",") if value]
    assert row["total"] == (str(sum(known)) if known else "")
    assert cause in row["status"] if cause else row["status"] == f"awaiting a mark: {WRITTEN}"


def test_every_student_has_one_row_and_one_page(graded):
    assert len(table(graded / "grades.csv")) == len(list((graded / "feedback").iterdir())) == 35
    assert (graded / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,48.1.1,")


def test_feedback_explains_but_holds_no_test_and_nothing_active(graded):
    assert "not in the middle of its gap" in feedback(graded, "wrong")
    assert "SyntaxError" in feedback(graded, "syntax")
    assert "No module named &#39;not_here&#39;" in feedback(graded, "needs a module")
    assert not re.search(r"SEEN \[", feedback(graded, "peeking"))
    for path in (graded / "feedback").iterdir():
        page = path.read_text(encoding="utf-8")
        assert not re.search(r"<script|<img|<link|https?:|4811|n_left|\d\.\d{6}", page), path


def test_every_blank_has_a_row_with_its_reason_and_a_place_on_the_marking_page(graded):
    rows = rows_of(graded)
    blanks = {(student, n) for student, row in rows.items() for n in NUMBERS if not row[n]}
    sheet = {(row["student"], row["exercise"]): row for row in table(graded / "marks.csv")}
    assert set(sheet) == blanks
    assert "not_here" in sheet["needs a module", GAP]["why"]
    assert "def " in sheet["copied", SCORE]["answer"]
    page = (graded / "marking.html").read_text(encoding="utf-8")
    assert page.count('<article class="card open">') == len(blanks)


def test_the_class_page_counts_each_failed_property(graded):
    page = (graded / "class.html").read_text(encoding="utf-8")
    assert re.search("2 students:</b> The boundary is not in the middle of its gap", page)


@pytest.fixture
def settled(course):
    """The class without the one student whom every run tries again."""
    shutil.rmtree(course / "submitted" / "needs a module")
    grade(course)
    return course


def test_grading_twice_runs_no_code_and_changes_nothing(settled, monkeypatch, capsys):
    monkeypatch.setattr("sslcore.course.scoring.grade_files", None)
    before = snapshot(settled)
    assert main(["grade", str(settled)]) == 0
    assert snapshot(settled) == before
    assert "timed out" in capsys.readouterr().out


def test_an_interrupted_regrading_keeps_every_grade_and_the_next_run_finishes_it(
    settled, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = rows_of(settled)
    monkeypatch.setattr("sslcore.course.scoring.grade_files", interrupt)
    assert main(["grade", str(settled), "--again"]) == 130
    assert rows_of(settled) == before
    resumed = []
    monkeypatch.setattr("sslcore.course.grading._run", lambda _, who, *__: resumed.extend(who))
    grade(settled)
    assert set(resumed) == set(before) - {"bad zip"}


def test_a_resubmission_is_regraded_and_a_mark_for_its_old_code_is_flagged(settled):
    with (settled / "marks.csv").open("a") as file:
        file.write(f"wrong,{GAP},1\n")
    grade(settled)
    hand_in(settled, "wrong", {"48.1.ipynb": answered(settled, "48.1")})
    outcome = grade(settled)["wrong"].outcomes[GAP]
    assert outcome.is_open
    assert outcome.status == "marked by hand for an earlier answer, now passed"


def test_an_added_row_overrides_an_automatic_grade(settled):
    with (settled / "marks.csv").open("a") as file:
        file.write(f"syntax,{GAP},1\n")
    assert grade(settled)["syntax"].total == 6


@pytest.fixture
def released(tmp_path):
    """Never regenerate this folder: the first release wrote, graded and marked it."""
    shutil.unpack_archive(HERE / "format-1-marked.zip", tmp_path)
    return tmp_path


def test_a_folder_marked_with_the_first_release_keeps_its_points_and_comments(released):
    course = released
    before = table(course / "grades.csv")
    for _ in range(2):
        results = grade(course)
        assert list(results) == ["007", "123", "12345", "zoe"]  # two had a site's names
        for old, new in zip(before, table(course / "grades.csv"), strict=True):
            assert all(old[column] == new[column] for column in (GAP, WRITTEN, "total"))
            assert old["status"].startswith(new["status"])
        comments = [o.comment for r in results.values() for o in r.outcomes.values() if o.comment]
        assert comments == [
            "Bien vu, très clair.",
            "Only a colon is missing.",
            "-0.5: why?",
            "Say more; see 48.1.",
            "A start.",
        ]
    assert not list(course.glob("grades-edited*"))


def test_the_first_releases_exercises_still_accept_their_solutions(tmp_path):
    """These are the ones whose tests call an estimator, which later releases may change."""
    shutil.unpack_archive(HERE / "format-1-exercises.zip", tmp_path)
    exercises = [load(path.stem, tmp_path) for path in tmp_path.glob("*.py")]
    assert len(exercises) == 5
    for exercise in exercises:
        for mistake, is_right in [("", True), (exercise.wrong, False)]:
            namespace = {}
            exec(f"{exercise.given}\n{exercise.solution}\n{mistake}", namespace)
            verdict = judge(exercise, namespace)
            assert (verdict.status == "passed") == is_right, (exercise.number, verdict)


def test_the_first_releases_handout_still_checks_itself(released, capsys):
    notebook = handout(released, "48.1")
    for answer, verdict in [(load(GAP).stub, "not answered"), (load(GAP).solution, "passed")]:
        cell_of(notebook, GAP, "answer")["source"] = answer
        exec(
            "\n".join("".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"),
            {},
        )
        assert capsys.readouterr().out.startswith(f"{GAP}: {verdict}")


def test_waiting_costs_no_points_and_is_tried_again(tmp_path):
    assign(tmp_path, [GAP])
    flag = tmp_path / "tried"
    suspend = f"open({str(flag)!r}, 'w').close(); os.kill(os.getpid(), signal.SIGSTOP)"
    once = f"import os, signal\nif not os.path.exists({str(flag)!r}): {suspend}"
    for student, line in {"suspended": once, "asleep": "import time; time.sleep(600)"}.items():
        notebook = handout(tmp_path, "48.1")
        cell_of(notebook, GAP, "answer")["source"] = f"{line}\n{load(GAP).solution}"
        hand_in(tmp_path, student, {"hw.ipynb": notebook})
    outcomes = {s: r.outcomes[GAP] for s, r in grade(tmp_path, seconds=2).items()}
    assert outcomes["suspended"].points == 2
    assert (outcomes["asleep"].points, outcomes["asleep"].status) == (None, "stalled")


def test_a_stored_format_1_folder_is_graded_from_its_own_files(tmp_path):
    """Never regenerate this fixture: it stands for the folders that instructors already have."""
    course = Path(shutil.copytree(HERE / "format-1", tmp_path / "old"))
    grade(course)
    assert table(course / "grades.csv") == [
        {"student": "a", "48.1.90": "2", "48.1.91": "1.5", "total": "3.5"}
        | {"status": "marked by hand: 48.1.91"}
    ]
    assign(course, [SCORE])
    assert grade(course)["a"].total == 3.5
    assert f"missing notebook: {SCORE}" in rows_of(course)["a"]["status"]


def test_the_solutions_earn_full_marks_for_the_whole_book_in_one_submission(tmp_path):
    solutions = {cell_id(e, "answer"): e.solution or ESSAY for e in map(load, available())}
    for path in assign(tmp_path, available()):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = solutions.get(cell["id"], cell["source"])
        hand_in(tmp_path, "a", {path.name: notebook})
    outcomes = grade(tmp_path)["a"].outcomes
    for exercise in map(load, available()):
        outcome = outcomes[exercise.number]
        assert outcome.points == (exercise.points if exercise.answer else None), outcome


def test_a_broken_test_costs_the_student_nothing_and_mending_it_regrades(tmp_path):
    assign(tmp_path, NUMBERS[:3])
    hand_in(tmp_path, "a", {"hw.ipynb": answered(tmp_path, "48.1")})
    for number, part in [(GAP, "given"), (DIP, "hidden")]:
        text = load(number).source.replace(f"# %% {part}", f"# %% {part}\nimport since_removed")
        (tmp_path / "source" / f"{number}.py").write_text(text, encoding="utf-8")
    grade(tmp_path)
    row = rows_of(tmp_path)["a"]
    assert (row[GAP], row[DIP]) == ("", "")
    assert f"the tests are broken: {GAP} {DIP}" in row["status"]
    (tmp_path / "source" / f"{DIP}.py").write_text(load(DIP).source, encoding="utf-8")
    assert grade(tmp_path)["a"].total == 3


def test_folders_that_cannot_be_graded_say_why(tmp_path):
    with pytest.raises(FileNotFoundError, match="not a course folder"):
        grade(tmp_path)
    assign(tmp_path, [GAP])
    with pytest.raises(ValueError, match="Nothing to grade"):
        grade(tmp_path)
    with pytest.raises(ValueError, match="must be above 0"):
        grade(tmp_path, seconds=0)
    (tmp_path / "course.json").write_text('{"format": 2}')
    with pytest.raises(ValueError, match="format 2.*Upgrade"):
        grade(tmp_path)


def test_ctrl_c_keeps_finished_grades_and_leaves_no_kernel(tmp_path):
    assign(tmp_path, NUMBERS[:3])
    started = tmp_path / "started"
    waiting = f"import time; open({str(started)!r}, 'w').close(); time.sleep(600)"
    hand_in(tmp_path, "a", {"hw.ipynb": answered(tmp_path, "48.1")})
    hand_in(tmp_path, "b", {"hw.ipynb": answered(tmp_path, "48.1", gap=waiting)})
    script = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from sslcore.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", script, "grade", str(tmp_path), "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as grader:
        while not started.exists():
            assert grader.poll() is None
            time.sleep(0.1)
        kernels = psutil.Process(grader.pid).children()
        os.kill(grader.pid, signal.SIGINT)
        assert grader.wait(120) == 130
    assert kernels
    assert not any(kernel.is_running() for kernel in kernels)
    rows = rows_of(tmp_path)
    assert (rows["a"]["total"], rows["b"]["status"][:14]) == ("5", "not graded yet")
    assert len(list((tmp_path / ".results").glob("*.json"))) == 1
