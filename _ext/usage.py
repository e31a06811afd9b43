"""Which of sslcore's functions and classes a piece of code uses."""

import ast
from collections.abc import Iterable
from inspect import isclass, isfunction
from pkgutil import resolve_name
from typing import Any


def lookup(name: str) -> Any:
    """The function or class that a full dotted name in sslcore stands for, or None."""
    try:
        found = resolve_name(name) if name.startswith("sslcore.") else None
    except (AttributeError, ImportError, ValueError):
        return None
    return found if isclass(found) or isfunction(found) else None


def used(sources: Iterable[str]) -> dict[str, Any]:
    """Map names as `sources` spell them, such as "graph.laplacian", to what they stand for."""
    parts = []
    for source in sources:
        try:
            parts += ast.walk(ast.parse(source))
        except SyntaxError:  # a fragment, or IPython's own syntax
            continue
    imported = {"sslcore": "sslcore"} | {
        alias.asname or alias.name: f"{part.module}.{alias.name}"
        for part in parts
        if isinstance(part, ast.ImportFrom)
        for alias in part.names
    }
    spelled = {ast.unparse(part) for part in parts if isinstance(part, ast.Attribute)}
    found = {}
    for name in sorted({*imported, *spelled}):
        first, dot, rest = name.partition(".")
        if first in imported and (thing := lookup(imported[first] + dot + rest)):
            found[name] = thing
    return found
