"""From a course site's download to its filled gradebook. All the people here are made up."""

import os
import shutil

import pytest
from hand_ins import essay, hand_in, mark, rows_of, table, zipped

from sslcore.cli import main
from sslcore.course import files
from sslcore.course.gradebook import export
from sslcore.course.grading import grade
from sslcore.course.submission import students

FIRST, SECOND = "48.1.5", "48.6.5"
FORMS = ["unzipped", "in a folder", "both"]


def canvas(a, b, old):
    return {
        "doejane_12345_67890_48.1.ipynb": a,
        "doejane_12345_67891_48.6.ipynb": b,
        "roerick_12346_67800_hw_1.ipynb": old,
        "roerick_LATE_12346_67900_hw_1-1.ipynb": a,
        "roerick_LATE_12346_67901_48.6.ipynb": b,
        "müllerjo_12399_text.html": "<html><body><p>Typed in.</p>",
    }


def moodle(a, b, old):
    return {
        "Jane Doe_123_assignsubmission_file/48.1.ipynb": a,
        "Jane Doe_123_assignsubmission_file/48.6.ipynb": b,
        "Jane Doe_123_assignsubmission_onlinetext/onlinetext.html": "<p></p>",
        ". Rick_125_assignsubmission_file_/hw.zip": zipped({"hw/a.ipynb": a, "hw/b.ipynb": b}),
        "Jo Müller_199_assignsubmission_onlinetext_onlinetext.html": "<p>Typed in.",
        "Grades.csv": "Identifier,Status\nParticipant 123,Submitted for grading\n"
        "Participant 125,Submitted for grading - 2 hours late\nParticipant 130,No submission\n",
    }


def blackboard(a, b, old):
    def receipt(who, typed="There is no student submission text data for this assignment."):
        return f"Name: {who}\r\nAssignment: HW_1\r\n\r\nSubmission Field:\r\n{typed}\r\n\r\nFiles:"

    return {
        "HW_1_jdoe_attempt_2027-01-10-09-00-00.txt": receipt("Jane Doe (jdoe)"),
        "HW_1_jdoe_attempt_2027-01-10-09-00-00_a.ipynb": a,
        "HW_1_jdoe_attempt_2027-01-10-09-00-00_b.ipynb": b,
        "HW_1_r_roe_attempt_2027-01-09-09-00-00_a.ipynb": old,
        "HW_1_r_roe_attempt_2027-01-09-09-00-00_b.ipynb": b,
        "HW_1_r_roe_attempt_2027-01-16-09-00-00_fixed.ipynb": a,
        "HW_1_jo_attempt_2027-01-10-09-00-00.txt": receipt("Jo Müller (jo)", "<p>Typed in.</p>"),
    }


def gradescope(a, b, old):
    entries = [(1, "007", "jane", 10), (2, "", "rick", 16), (3, "99", "jo", 10)]
    metadata = "---\n" + "".join(
        f"submission_{n}:\n  :submitters:\n  - :name: {who}\n    :sid: {sid}\n"
        f"    :email: {who}@example.org\n  :created_at: 2027-01-{day} 20:00:00.123456000 Z\n"
        for n, sid, who, day in entries
    )
    inside = {
        f"submission_{n}/{name}.ipynb": nb for n in (1, 2) for name, nb in [("a", a), ("b", b)]
    }
    inside |= {"submission_3/essay.txt": "Typed in.", "submission_metadata.yml": metadata}
    return {f"assignment_7_export/{name}": content for name, content in inside.items()}


# The ids of Jane, of Rick who is late, and of Jo who is not in the sheet; the sheet; its encoding.
SITES = {
    canvas: (
        ["12345", "12346", "12399"],
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (8),HW1 (9),Current Score\n"
        ",,,,,,Manual Posting,\n    Points Possible,,,,,10.00,4.00,(read only)\n"
        '"Doe, Jane",12345,007,jdoe,A,1.50,{},15\n"Roe, Rick",12346,008,rroe,A,,{},\n'
        '"Poe, Pat",12347,009,ppoe,A,,,\n',
        "utf-8",
    ),
    moodle: (
        ["123", "125", "199"],
        '\ufeffIdentifier,"Full name",Status,Grade,"Maximum grade","Feedback comments"\r\n'
        '"Participant 123","Jane Doe","Submitted, ""final""\r\nfor grading",{},4.00,=1\r\n'
        '"Participant 125",". Rick",Submitted,{},4.00,\r\n"Participant 130","Pat Poe",,,4.00,',
        "utf-8",
    ),
    blackboard: (
        ["jdoe", "r_roe", "jo"],
        '\ufeff"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 4 Score] |1"\t'
        '"HW_1 [Total Pts: 4 Score] |664"\n"Doe"\t"Jane"\t"JDoe"\t""\t"{}"\n'
        '"Roe"\t"Rick"\t"r_roe"\t""\t"{}"\n"Poe"\t"Pat"\t"ppoe"\t""\t""\n',
        "utf-16-le",
    ),
    gradescope: (
        ["007", "rick@example.org", "99"],
        "First Name,Last Name,SID,Email,Total Score,Max Points\nJane,Doe,007,j@example.org,{},4.0\n"
        "Rick,Roe,,Rick@example.org,{},4.0\nPat,Poe,009,pat@example.org,,4.0\n",
        "utf-8",
    ),
}


@pytest.fixture
def work(essays):
    return essay(essays, "Latest."), essay(essays, "Second.", SECOND), essay(essays, "Earlier.")


@pytest.mark.parametrize(
    "form", ["zipped", *(pytest.param(f, marks=pytest.mark.slow) for f in FORMS)]
)
@pytest.mark.parametrize("site", SITES)
def test_from_a_download_to_a_filled_sheet(essays, work, site, form, tmp_path, capsys):
    (jane, rick, jo), sheet, encoding = SITES[site]
    if form in ("zipped", "both"):
        hand_in(essays, "", {"ssl-hw1-77.zip": zipped(site(*work))})
    if form != "zipped":
        hand_in(essays, "" if form == "unzipped" else "ssl-hw1-77", site(*work))
    grade(essays, due="2027-01-15")
    rows = rows_of(essays)
    assert set(rows) == {jane, rick, jo}
    assert (rows[jane]["late"], rows[rick]["late"], rows[jo]["total"]) == ("no", "yes", "")
    answers = {(r["student"], r["exercise"]): r["answer"] for r in table(essays / "marks.csv")}
    assert answers[jane, FIRST] == answers[rick, FIRST] == "Latest."
    assert answers[rick, SECOND] == "Second."
    assert answers[jo, FIRST].endswith("] Typed in.")

    mark(essays, {jane: "1.75", rick: "0", jo: "1"})
    shutil.rmtree(essays / "submitted")
    (essays / "submitted").mkdir()
    hand_in(essays, "", {"fresh.zip": zipped(site(*work))})
    grade(essays)
    (tmp_path / "book.csv").write_bytes(sheet.format("", "").encode(encoding))
    assert main(["export", str(essays), str(tmp_path / "book.csv")]) == 0
    assert (essays / "book-filled.csv").read_bytes() == sheet.format(3.5, 0).encode(encoding)
    said = capsys.readouterr().out
    assert f"({jo})" in said.partition("to a row of the sheet:\n")[2].splitlines()[0]
    assert "Pat" in said.partition("with no hand-in:\n")[2].splitlines()[0]
    assert f"{rick}" in said.partition("no penalty applied:\n")[2].splitlines()[0]


def test_the_later_of_two_downloads_counts(essays, work):
    a, _, old = work
    for name, notebook, serial in [("z.zip", old, 100), ("a.zip", a, 200)]:
        download = {f"doejane_12345_{serial}_{name}.ipynb": notebook}
        download["Rick_125_assignsubmission_file/hw.ipynb"] = notebook
        hand_in(essays, "", {name: zipped(download)})
        os.utime(essays / "submitted" / name, (serial, serial))
    assert [result.outcomes[FIRST].answer for result in grade(essays).values()] == ["Latest."] * 2


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["ada_48_5_hw.ipynb", "bob_48_5_hw.ipynb"], ["ada_48_5_hw", "bob_48_5_hw"]),
        (["ada_2027_1_hw.ipynb", "bob_2027_1_hw.ipynb"], ["ada_2027_1_hw", "bob_2027_1_hw"]),
        (["ada/hw.ipynb", "ada/submission_metadata.yml", "ada/Identifier.csv"], ["ada"]),
        (["ada/doejane_12345_67890_hw.ipynb"], ["ada"]),
        (["ada/draft/hw.ipynb", "ada/final/hw.ipynb", "ada/old/hw.ipynb"], ["ada"]),
        (["ada.zip/hw/v1/hw.ipynb", "ada.zip/hw/v2/hw.ipynb"], ["ada"]),
        (["hw1.zip/ada/hw.ipynb", "hw1.zip/ben/hw.ipynb"], ["ada", "ben"]),
        (["hw1.zip/hw1/ada/hw.ipynb", "hw1.zip/hw1/ben/hw.ipynb"], ["ada", "ben"]),
        (
            ["download/ada/hw.ipynb", "download/ben/essay.pdf", "download/cy/hw.ipynb"],
            ["ada", "ben", "cy"],
        ),
        (["submissions.zip/ada.ipynb", "submissions.zip/ben.ipynb"], ["ada", "ben"]),
        (["LATE_anon_aB3x9_700_hw.ipynb", "anon_12345_701_hw.ipynb"], ["anon_12345", "anon_aB3x9"]),
        ([".Wayan_5_assignsubmission_file_hw.ipynb", "._A_6_assignsubmission_file"], ["5"]),
        (["doejane_12345_67890_hw.ipynb", "12345/mended.ipynb"], ["12345"]),
    ],
)
def test_who_is_a_student(essays, work, names, expected):
    archive, found, _ = names[0].partition(".zip/")
    content = {name.rpartition(".zip/")[2]: work[0] for name in names}
    hand_in(essays, "", {f"{archive}.zip": zipped(content)} if found else content)
    assert list(students(essays / "submitted")) == expected


@pytest.fixture
def marked(essays, work):
    for student in ("jdoe", "Rick Roe", "ppoe"):
        hand_in(essays, student, {"a.ipynb": work[0], "b.ipynb": essay(essays, "", SECOND)})
    grade(essays)
    mark(essays, {"jdoe": "1.5", "Rick Roe": "2"})
    return essays


def filled(course, sheet, **options):
    (course / "book.csv").write_text(sheet, encoding="utf-8")
    result = export(course, course / "book.csv", **options)
    return result.path.read_text(encoding="utf-8"), result.remarks


def test_an_unfinished_total_and_an_excuse_are_left_alone(marked):
    sheet = SITES[canvas][1].format("1.00", "EX")
    text, remarks = filled(marked, sheet)
    assert text == SITES[canvas][1].format(1.5, "EX")
    assert list(remarks.values()) == [["Rick Roe"], ["jdoe: from 1.00 to 1.5"], ["ppoe: 48.1.5"]]
    assert filled(marked, sheet, unfinished=True)[0].endswith("ppoe,A,,0,\n")


def test_work_that_changed_since_grading_is_not_exported(marked, work):
    hand_in(marked, "jdoe", {"a.ipynb": work[2]})
    with pytest.raises(ValueError, match="Run: sslcore grade"):
        filled(marked, SITES[canvas][1].format("", ""))


def test_the_column_and_the_scale_are_never_guessed(marked):
    sheet = SITES[canvas][1].format("", "").replace("HW1", "Essays")
    with pytest.raises(ValueError, match=r"--column.*\n  Quiz \(8\)\n  Essays \(9\)$"):
        filled(marked, sheet)
    with pytest.raises(ValueError, match="has 4 points, but Quiz .* out of 10"):
        filled(marked, sheet, column="quiz")
    assert "jdoe,A,3.75,,15" in filled(marked, sheet, column="8", scale=True)[0]
    assert "rroe,A,2,," in filled(marked, sheet, column="8", scale=False)[0]


def test_a_moodle_groups_number_is_not_taken_for_a_participants(essays, work):
    download = {f"{who}_assignsubmission_file/a.ipynb": work[0] for who in ("Team A_1", "Blue_2")}
    hand_in(essays, "", download)
    grade(essays)
    mark(essays, {"1": "1", "2": "2"})
    sheet = "Identifier,Full name,Group,Grade\nParticipant 1,Al,,\nParticipant 2,Bo,Team A,{0}\n"
    sheet += "Participant 3,Cy,Team A,{0}\n"
    assert filled(essays, sheet.format(""))[0] == sheet.format(2)


def test_links_and_paths_out_of_an_archive_are_not_read_and_size_is_limited(tmp_path, monkeypatch):
    (tmp_path / "other.txt").write_text("another student's")
    folder = tmp_path / "submitted" / "student"
    folder.mkdir(parents=True)
    (folder / "link.txt").symlink_to(tmp_path / "other.txt")
    (folder / "a.zip").write_bytes(zipped({"../up.txt": 1, "/root.txt": 1}))
    hand_in = students(folder.parent)["student"]
    assert list(map(str, hand_in.read()[0])) == ["a.zip/root.txt"]
    monkeypatch.setattr(files, "MAX_MEGABYTES", 1)
    (folder / "big.csv").write_bytes(bytes(2**21))
    with pytest.raises(files.Ungradable, match="too large"):
        hand_in.read()
