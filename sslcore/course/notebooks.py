"""Copy the chapters out of the package."""

from pathlib import Path

from sslcore.course.exercise import shipped
from sslcore.course.standalone import standalone, without_dead_links


def copy_chapters(directory: str | Path) -> dict[Path, bool]:
    """Copy every chapter into `directory`, and never overwrite a file.

    Returns, for each file, whether it now matches the book; False marks a changed file, kept.
    """
    Path(directory).mkdir(parents=True, exist_ok=True)
    pages = {path.name: path for path in sorted(shipped("chapters").iterdir())}
    # The API page holds only directives, which mean nothing outside the built book.
    names = [name for name in pages if name.endswith((".ipynb", ".md")) and name != "api.md"]
    matches = {}
    for name in names:
        convert = standalone if name.endswith(".ipynb") else without_dead_links
        content = convert(pages[name].read_text(encoding="utf-8"), names).encode()
        copy = Path(directory) / name
        if not copy.exists():
            copy.write_bytes(content)
        matches[copy] = copy.read_bytes() == content
    return matches
