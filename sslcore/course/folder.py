"""What assigning and grading share: the course folder's record, and safe writing into it."""

import hashlib
import importlib.util
import json
import os
import re
from pathlib import Path
from typing import Any

FORMAT = 1
RECORD = "course.json"


def require_teach() -> None:
    """Say how to install the libraries that only instructors need."""
    if not all(map(importlib.util.find_spec, ["nbgrader", "latex2mathml", "mdit_py_plugins"])):
        raise ImportError(
            "Assigning and grading need the teach extra. "
            'In a clone of the project, run: pip install ".[teach]"'
        )


def read_record(directory: Path) -> dict[str, Any]:
    """The folder's format, exercises and options, and the digest of each file as it was written."""
    path = directory / RECORD
    if not path.is_file():
        raise FileNotFoundError(
            f"{directory} is not a course folder: it has no {RECORD}. Make one with sslcore assign."
        )
    try:
        record = json.loads(path.read_bytes())
        if record["format"] == FORMAT:
            return record | {key: record[key] for key in ("exercises", "handouts")}
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged ({error}). Restore it from a backup.") from error
    raise ValueError(
        f"{directory} has format {record['format']}, and this sslcore reads format {FORMAT}. "
        "Upgrade sslcore."
    )


def write_record(directory: Path, record: dict[str, Any]) -> None:
    write(directory / RECORD, json.dumps(record, indent=2) + "\n")


def file_name(student: str) -> str:
    """A name for a student's page or folder, whatever characters the site allows in an id."""
    unsafe = r"^[. ]+$|[/\\\0]" if os.name == "posix" else r'^[. ]+$|[/\\\0<>:"|?*]'
    name = re.sub(unsafe, "_", student)[:80]
    return name if name == student else f"{name}-{digest(student)[:6]}"


def digest(content: str | bytes) -> str:
    """A fingerprint that tells whether a file or an answer has changed."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def write(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that an interrupt leaves the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{digest(path.name)[:16]}.draft")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.replace(path)
