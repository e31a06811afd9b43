"""Make hand-ins, and read what grading wrote."""

import csv
import io
import json
import zipfile

# One blue pixel.
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYPgPAAEDAQAIicLsAAAAAElFTkSuQmCC"


def code(source, **more):
    return {"cell_type": "code", "metadata": {}, "source": source, **more}


def text(source, kind="markdown"):
    return {"cell_type": kind, "metadata": {}, "source": source}


def handout(course, section):
    return json.loads((course / "release" / f"{section}.ipynb").read_bytes())


def cell_of(notebook, number, part):
    name = f"ex-{number.replace('.', '-')}-{part}"
    return next(cell for cell in notebook["cells"] if cell.get("id") == name)


def insert_below(notebook, number, part, *cells):
    place = notebook["cells"].index(cell_of(notebook, number, part)) + 1
    notebook["cells"][place:place] = cells
    return notebook


def essay(course, words, number="48.1.5"):
    notebook = handout(course, number.rpartition(".")[0])
    cell_of(notebook, number, "answer")["source"] = words
    return notebook


def as_bytes(content):
    if isinstance(content, str):
        return content.encode()
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def hand_in(course, student, files):
    (course / "submitted" / student).mkdir(exist_ok=True)
    for name, content in files.items():
        path = course / "submitted" / student / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def table(path, delimiter=","):
    content = io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")
    return list(csv.DictReader(content, delimiter=delimiter))


def rows_of(course):
    return {row["student"]: row for row in table(course / "grades.csv")}


def save_marks(course, rows, delimiter=",", encoding="utf-8"):
    with (course / "marks.csv").open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def mark(course, marks):
    """Give each of these students that mark in every row that has none."""
    rows = table(course / "marks.csv")
    for row in rows:
        row["mark"] = row["mark"] or marks.get(row["student"], "")
    save_marks(course, rows)


def feedback(course, student):
    return (course / "feedback" / f"{student}.html").read_text(encoding="utf-8")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
