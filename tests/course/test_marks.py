"""Marking by hand: what an instructor and a spreadsheet may do to marks.csv."""

import pytest
from hand_ins import essay, feedback, hand_in, mark, rows_of, save_marks, snapshot, table

from sslcore.course.grading import grade

FIRST, SECOND = "48.1.5", "48.6.5"


@pytest.fixture
def course(essays):
    for student in ("007", "=1+1", "ann", "bob", "Zoë"):
        second = essay(essays, "YOUR ANSWER HERE", SECOND)
        hand_in(essays, student, {"a.ipynb": essay(essays, f"=says {student}"), "b.ipynb": second})
    grade(essays)
    return essays


@pytest.fixture
def rows(course):
    return {row["student"].lstrip("'"): row for row in table(course / "marks.csv")}


def points(course, number=FIRST, **options):
    results = grade(course, **options)
    found = {student: result.outcomes[number].points for student, result in results.items()}
    return {student: value for student, value in found.items() if value is not None}


def test_students_text_is_never_a_formula(rows):
    assert (rows["=1+1"]["student"], rows["=1+1"]["answer"]) == ("'=1+1", "'=says =1+1")


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")]
)
def test_marks_survive_a_spreadsheet_and_regrading(course, rows, delimiter, encoding):
    rows["Zoë"] |= {"mark": "1,5", "comment": "-0.5: why é?"}
    rows["=1+1"] |= {"mark": "0", "student": "2"}
    rows["007"] |= {"mark": "1/2", "student": "7", "exercise": "05.01.1948"}
    edited = [row | {"my notes": "seen"} for row in reversed(rows.values())]
    edited = [{f" {header.title()}": cell for header, cell in row.items()} for row in edited]
    save_marks(course, edited, delimiter, encoding)
    for _ in range(2):
        assert points(course) == {"Zoë": 1.5, "=1+1": 0, "007": 1}
        assert "-0.5: why é?" in feedback(course, "Zoë")
    assert [row[" My Notes"] for row in table(course / "marks.csv", delimiter)] == ["seen"] * 5


@pytest.mark.parametrize("encoding", ["cp1250", "cp1252"])
def test_an_encoding_is_never_guessed(course, rows, encoding):
    comment = {"cp1250": "Dobře, řešení", "cp1252": "Très bien"}[encoding]
    rows["ann"] |= {"mark": "2", "comment": comment}
    save_marks(course, list(rows.values()), encoding=encoding)
    before = snapshot(course)
    with pytest.raises(ValueError, match="not in the encoding UTF-8.*--encoding"):
        grade(course)
    assert snapshot(course) == before
    grade(course, encoding=encoding)
    assert grade(course)["ann"].outcomes[FIRST].comment == comment


@pytest.mark.parametrize("typed", ["bob", "Bob", " BOB "])
def test_a_copied_row_marks_the_student_who_is_typed_into_it(course, rows, typed):
    rows["ann"]["mark"] = "2"
    copied = rows["ann"] | {"student": typed, "mark": "0", "comment": "Off topic."}
    other = rows["ann"] | {"exercise": SECOND, "mark": "1"}
    save_marks(course, [*rows.values(), copied, other])
    assert points(course) == {"ann": 2, "bob": 0}
    assert points(course, SECOND)["ann"] == 1
    assert "Off topic." in feedback(course, "bob")
    assert "Off topic." not in feedback(course, "ann")
    assert [r["answer"] for r in table(course / "marks.csv") if r["student"] == "bob"] == [
        "'=says bob"
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"student": "Bobb"}, r"row 7 \(Bobb, 48.1.5\): there is no such student"),
        ({"student": "8"}, "no such student"),
        ({"student": "Bobb", "id": "", "mark": "", "comment": "Good."}, "no such student"),
        ({"exercise": "48.1.6"}, "no such exercise"),
        ({"mark": "1"}, "gives 1, and row 2 gives 2"),
        ({"mark": "1", "id": ""}, "gives 1, and row 2 gives 2"),
        ({"student": "bob", "mark": "3"}, "from 0 to 2"),
        ({"student": "bob", "mark": "1/3"}, "from 0 to 2"),
        ({"student": "bob", "mark": "good"}, "'good' must be a number"),
    ],
)
def test_a_mistake_stops_before_anything_changes(course, rows, change, message):
    rows["007"]["mark"] = "2"
    save_marks(course, [*rows.values(), rows["007"] | change])
    before = snapshot(course)
    with pytest.raises(ValueError, match=message):
        grade(course)
    assert snapshot(course) == before


def test_a_comment_with_no_mark_reaches_the_student(course, rows):
    rows["ann"]["comment"] = "Please come and see me."
    added = {"student": "bob", "exercise": SECOND, "comment": "You skipped this."}
    save_marks(course, [*rows.values(), added])
    assert points(course) == {}
    assert "Please come and see me." in feedback(course, "ann")
    assert "You skipped this." in feedback(course, "bob")
    assert len(table(course / "marks.csv")) == 6


def test_a_changed_answer_keeps_its_old_mark_until_it_gets_a_new_one(course):
    mark(course, {"ann": "1"})
    for student in ("ann", "bob"):
        hand_in(course, student, {"a.ipynb": essay(course, "Better.")})
    result = grade(course)["ann"]
    assert (result.total, result.open) == (1, [FIRST])
    assert "for an earlier answer" in result.summary()
    answers = [row["answer"] for row in table(course / "marks.csv") if row["student"] == "bob"]
    assert answers == ["Better."]
    mark(course, {"ann": "2"})
    result = grade(course)["ann"]
    assert (result.total, result.open) == (2, [])


def test_a_renamed_folder_loses_no_mark(course):
    mark(course, {"ann": "2"})
    (course / "submitted" / "ann").rename(course / "submitted" / "ann lee")
    with pytest.warns(UserWarning, match="kept but not counted.*ann lee has the same answer"):
        assert points(course) == {}
    rows = table(course / "marks.csv")
    save_marks(course, [row | {"student": "ann lee"} if row["mark"] else row for row in rows])
    assert points(course) == {"ann lee": 2}
    assert len(table(course / "marks.csv")) == 5


@pytest.mark.parametrize("worth", [1, 5])
def test_changed_points_do_not_rescale_a_mark_in_silence(course, worth):
    mark(course, {"ann": "2"})
    source = course / "source" / f"{FIRST}.py"
    source.write_bytes(source.read_bytes().replace(b"points = 2", b"points = %d" % worth))
    with pytest.warns(UserWarning, match=f"out of 2, but the exercise is now worth {worth}"):
        assert points(course) == {}
    rows = {row["student"]: row for row in table(course / "marks.csv")}
    assert (rows["ann"]["mark"], rows["ann"]["out of"]) == ("2", "2")
    assert rows["bob"]["out of"] == str(worth)
    rows["ann"] |= {"mark": worth, "out of": worth}
    save_marks(course, list(rows.values()))
    assert points(course) == {"ann": worth}


def test_edits_to_the_grades_file_are_kept_aside(course):
    edited = (course / "grades.csv").read_bytes().replace(b"ann,,", b"ann,1,")
    (course / "grades.csv").write_bytes(edited)
    with pytest.warns(UserWarning, match="Put marks in marks.csv"):
        grade(course)
    assert (course / "grades-edited-1.csv").read_bytes() == edited
    assert rows_of(course)["ann"][FIRST] == ""
