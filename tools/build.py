"""Run the chapters that have changed and write the book to _build/html. Any warning is a failure.

SOLUTIONS=no          leave the exercises' solutions out of pages, downloads and search
BOOK_REPOSITORY=URL   the repository that Binder buttons open, if _config.yml gives none
"""

import argparse
import os
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat
import yaml
from joblib import Parallel, delayed
from nbformat import NotebookNode

from cache import fill_outputs, surroundings
from downloads import write_download
from fetch import FetchError, node_modules
from pages import ROOT, ChapterError, read, tags
from typeset import typeset


def settings() -> dict[str, Any]:
    """_config.yml for chapters that have already run, with buttons if they lead somewhere."""
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    config["execute"]["execute_notebooks"] = "off"
    config["sphinx"]["config"]["node_modules"] = str(node_modules() or "")
    if url := config["repository"]["url"] or os.environ.get("BOOK_REPOSITORY"):
        config["repository"]["url"] = url.rstrip("/").removesuffix(".git")
        config["launch_buttons"]["binderhub_url"] = "https://mybinder.org"
        config["html"]["use_repository_button"] = True
    return config


def load(path: Path) -> NotebookNode:
    """A chapter, without its solutions if SOLUTIONS says so."""
    wanted = os.environ.get("SOLUTIONS", "").lower() or "yes"
    if wanted not in ("yes", "no"):
        raise ChapterError(f"SOLUTIONS is {wanted!r}. Set it to yes or no.")
    notebook = read(path)
    if wanted == "no":
        notebook.cells = [cell for cell in notebook.cells if "solution" not in tags(cell)]
    return notebook


def stage(page: Path, folder: Path, executed: Path, around: str) -> None:
    if page.suffix != ".ipynb":
        shutil.copy(page, folder)
        return
    notebook = load(page)
    if fill_outputs(notebook, executed / page.name, around):
        print(f"Ran {page.name}", flush=True)
    for cell, following in pairwise(list(notebook.cells)):  # two folds in a row become one
        if all("hide-input" in tags(c) for c in (cell, following)) and not cell.get("outputs"):
            following.source = f"{cell.source}\n\n{following.source}"
            notebook.cells.remove(cell)
    nbformat.write(notebook, folder / page.name)


def build(pages: list[Path], toc: dict[str, Any], config: dict[str, Any], out: Path) -> Path:
    """Write `pages` to out/html. What was there is replaced only when the build has succeeded."""
    source = out / "source"
    shutil.rmtree(source, ignore_errors=True)
    (source / "chapters").mkdir(parents=True)
    for folder in ("_ext", "_static"):
        shutil.copytree(ROOT / folder, source / folder)
    for name, content in (("_toc.yml", toc), ("_config.yml", config)):
        (source / name).write_text(yaml.safe_dump(content), encoding="utf-8")
    places = source / "chapters", out / "executed", surroundings()
    Parallel(n_jobs=2, prefer="threads")(delayed(stage)(page, *places) for page in pages)

    jupyter_book = shutil.which("jupyter-book", path=Path(sys.executable).parent) or "jupyter-book"
    command = [jupyter_book, "build", source, "--warningiserror", "--keep-going", "--quiet"]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        raise ChapterError("The book did not build. The warnings above say why.")
    html = source / "_build" / "html"
    typeset(html)
    for page in pages:
        notebook = load(page) if page.suffix == ".ipynb" else None
        download = html / "_sources" / "chapters" / page.name
        write_download(download, notebook, config["repository"]["url"])
    shutil.rmtree(out / "html", ignore_errors=True)
    html.rename(out / "html")
    shutil.rmtree(source)
    return out / "html"


def main() -> None:
    argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    ).parse_args()
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    names = [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]
    pages = [page for name in names for page in ROOT.glob(f"{name}.*")]
    try:
        html = build(pages, toc, settings(), ROOT / "_build")
    except (ChapterError, FetchError) as error:
        sys.exit(str(error))
    print(f"The book is ready. Open {(html / 'index.html').as_uri()}")


if __name__ == "__main__":
    main()
