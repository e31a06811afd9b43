"""The words and pictures in a student's cells and files."""

import base64
import posixpath
import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup

from sslcore.course.cells import TEXT_STUB
from sslcore.course.files import Files
from sslcore.course.reading import Cell, free_prose, is_notebook
from sslcore.course.results import Passage

IMAGES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
TEXTS = (".txt", ".md", ".tex", ".py", ".html", ".htm")
LONGEST = 50_000  # characters of one passage that are shown
PICTURE = re.compile(
    r"!\[(?P<alt>[^\]\n]{0,300})\]\(\s*<?(?P<target>(?:[^()<>\"]++|\([^()]*+\))++)>?(?:\s*\"[^\"]*\")?\)"
    r"|<img\b[^<>]*?\bsrc\s*=\s*(?P<quote>[\"'])(?P<source>[^\"'<>]+)(?P=quote)[^<>]*>",
    re.IGNORECASE,
)
REFERENCE = re.compile(r"!\[([^\]\n]{0,300})\]\[([^\]\n]{0,300})\]")
DEFINITION = re.compile(
    r"^ *\[([^\]\n]+)\]: *<?((?:data|attachment):[^\s>]+)>? *$\n*", re.MULTILINE
)


def cell_passage(cell: Cell, directory: PurePosixPath, files: Files) -> Passage:
    """What the student wrote in a cell, with its pasted or linked pictures, or its plots."""
    text = cell.own.replace(TEXT_STUB, "").strip()
    if cell.runs or cell.kind == "code":
        plots = [_data_uri(output.get("data")) for output in cell.outputs]
        return Passage("code", _cut(text), [plot for plot in plots if plot])
    pictures: list[str] = []

    def lift(match: re.Match[str]) -> str:
        target = unquote((match["target"] or match["source"]).partition(" '")[0].strip())
        file = PurePosixPath(posixpath.normpath(directory / target.replace("\\", "/")))
        if target.startswith("attachment:"):
            picture = _data_uri(cell.attachments.get(target.removeprefix("attachment:")))
        elif inline := re.match(r"data:([\w/+]+);base64,", target):
            picture = _data_uri({inline[1]: target[inline.end() :]}, encoded=True)
        else:  # a site may have flattened the folders, and a path may be the student's own
            same = [name for name in files if name.name == file.name]
            found = base64.b64encode(files.get(file) or (files[same[0]] if same else b"")).decode()
            picture = _data_uri({IMAGES.get(file.suffix.lower()): found}, encoded=True)
        if not picture:
            return f"(a picture that was not handed in: {target[:200]})"
        pictures.append(picture)
        return f"![{match['alt'] or 'picture'}](picture:{len(pictures) - 1})"

    if targets := dict(DEFINITION.findall(text)):
        text = DEFINITION.sub("", text)
        text = REFERENCE.sub(lambda m: f"![{m[1]}]({targets.get(m[2] or m[1], m[2])})", text)
    text = PICTURE.sub(lift, text).strip()
    return Passage("text" if cell.kind == "raw" else "markdown", _cut(text), pictures)


def is_text(name: PurePosixPath) -> bool:
    return name.suffix.lower() in TEXTS or is_notebook(name)


def file_text(name: PurePosixPath, content: bytes) -> str:
    """The words in a text file, or in the page that a site makes of typed text."""
    if is_notebook(name):
        return _cut(PICTURE.sub("[picture]", free_prose(content)).strip())
    text = content[: 20 * LONGEST].decode("utf-8-sig", errors="replace")
    if name.suffix.lower() in (".html", ".htm"):
        text = re.sub(r"(?i)<br\b|</(p|div|li|h\d|tr)>", r"\n\g<0>", text)
        page = BeautifulSoup(f"<div>{text}", "html.parser")
        for picture in page.find_all("img"):
            picture.replace_with("[picture]")
        for link in page.select("a[href^=http]"):
            link.append(f" ({link['href']})")
        text = re.sub(r"\n\s*\n", "\n\n", (page.body or page).get_text())
    return _cut(text.strip())


def in_words(passage: Passage) -> str:
    """A passage for a spreadsheet's cell."""
    text = re.sub(r"!\[[^\]]*\]\(picture:\d+\)", "[picture]", passage.text)
    text += "\n[plot]" * len(passage.pictures) * (passage.kind == "code")
    return f"[{passage.where}] {text}" if passage.where else text


def _data_uri(bundle: Any, encoded: bool = False) -> str:
    """The picture among a cell's outputs or attachments, by media type; "" if there is none."""
    for kind in IMAGES.values():
        if isinstance(bundle, dict) and isinstance(bundle.get(kind), str | list):
            data = "".join(map(str, bundle[kind]))
            if not encoded and data.lstrip().startswith("<"):  # Jupyter stores SVG as text
                data = base64.b64encode(data.encode(errors="replace")).decode()
            if re.fullmatch(r"[A-Za-z0-9+/=]+", data := "".join(data.split())):
                return f"data:{kind};base64,{data}"
    return ""


def _cut(text: str) -> str:
    text = text.replace("\0", "")
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}\n\n[The rest is in the hand-in.]"
