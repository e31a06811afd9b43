"""Folders and zip archives as one kind of tree, read only when asked."""

import io
import re
import time
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

MAX_MEGABYTES = 100
MAX_DEPTH = 20
# A name with a dot in front is hidden, unless it is a person's: Moodle writes "." for no name.
LITTER = re.compile(
    r"\._.*|\.(?! \w|.*_assignsubmission_).*|~\$.*"
    r"|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|venv"
)

Files = dict[PurePosixPath, bytes]


class Ungradable(Exception):
    """No notebook can be graded: its arguments are the status and the detail."""


@dataclass(frozen=True)
class Node:
    """A file, which can be `read`, or a folder, which has a `listing`."""

    name: str
    modified: float = 0
    size: int = 0
    read: Callable[[], bytes] | None = None
    listing: Callable[[], list["Node"]] | None = None
    path: Path | None = None

    @property
    def is_zip(self) -> bool:
        return self.read is not None and self.name.lower().endswith(".zip")

    @property
    def stem(self) -> str:
        return self.name if self.listing else PurePosixPath(self.name).stem

    def content(self) -> bytes:
        if self.size > MAX_MEGABYTES * 2**20:
            raise _too_large()
        try:
            return self.read() if self.read else b""
        except Exception as error:  # zipfile has a different error for each kind of damage
            raise _unreadable(self.name, error) from error

    def children(self) -> list["Node"]:
        """What a folder or an archive holds, without litter and links."""
        try:
            nodes = self.listing() if self.listing else []
            if self.is_zip:
                archive = zipfile.ZipFile(self.path or io.BytesIO(self.content()))
                paths = {item: item.filename.replace("\\", "/") for item in archive.infolist()}
                nodes = _in_archive(archive, [(p.lstrip("/"), item) for item, p in paths.items()])
        except Ungradable:
            raise
        except Exception as error:
            raise _unreadable(self.name, error) from error
        return [node for node in nodes if not LITTER.fullmatch(node.name)]


def on_disk(path: Path, depth: int = 0) -> Node:
    """The tree at `path`. Only a link to a folder at its top, the instructor's, is followed."""
    name, facts = clean(path.name), path.stat()
    if not path.is_dir():
        return Node(name, facts.st_mtime, facts.st_size, path.read_bytes, path=path)

    def listing() -> list[Node]:
        return [
            on_disk(child, depth + 1)
            for child in sorted(path.iterdir())
            if (child.is_file() and not child.is_symlink())
            or (child.is_dir() and (depth == 0 or not child.is_symlink()))
        ]

    return Node(name, facts.st_mtime, listing=listing)


def leaves(nodes: Iterable[Node], *above: str) -> Iterator[tuple[PurePosixPath, Node]]:
    """Every file in `nodes` with its path. An archive counts as a folder."""
    if len(above) > MAX_DEPTH:
        raise Ungradable("too large", f"The folders are nested more than {MAX_DEPTH} deep.")
    for node in nodes:
        if node.listing or node.is_zip:
            yield from leaves(node.children(), *above, node.name)
        else:
            yield PurePosixPath(*above, node.name), node


def read_files(nodes: Iterable[Node]) -> Files:
    """The content of every file in `nodes`, up to the limit on size."""
    files: Files = {}
    total = 0
    for name, node in leaves(nodes):
        if (total := total + node.size) > MAX_MEGABYTES * 2**20:
            raise _too_large()
        files["loose" / name if name in files else name] = node.content()
    return files


def encodable(text: str) -> str:
    """Drop what UTF-8 cannot hold, such as the remains of a file name in another encoding."""
    return text.encode(errors="replace").decode()


def clean(name: str) -> str:
    """One spelling of a name, whichever system wrote its accents."""
    return unicodedata.normalize("NFC", encodable(name))


def _in_archive(archive: zipfile.ZipFile, items: list[tuple[str, zipfile.ZipInfo]]) -> list[Node]:
    nodes, folders = [], defaultdict(list)
    for path, item in items:
        name, slash, rest = path.removeprefix("./").partition("/")
        if slash:
            folders[name].append((rest.lstrip("/"), item))
        elif name:
            modified = time.mktime((*item.date_time, 0, 0, -1))
            nodes.append(Node(clean(name), modified, item.file_size, partial(archive.read, item)))
    for name, inside in folders.items():
        nodes.append(Node(clean(name), listing=partial(_in_archive, archive, inside)))
    return sorted(nodes, key=lambda node: node.name)


def _too_large() -> Ungradable:
    return Ungradable("too large", f"The files exceed {MAX_MEGABYTES} MB.")


def _unreadable(name: str, error: Exception) -> Ungradable:
    return Ungradable("unreadable file", encodable(f"{name}: {type(error).__name__}: {error}"))
