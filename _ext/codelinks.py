"""Link the book to its code: equations to their functions, and names to the API page."""

import pkgutil
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from inspect import getdoc, isfunction
from typing import Any

from crossrefs import NUMBER, TAG, prose
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.errors import PycodeError
from sphinx.pycode import ModuleAnalyzer
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.nodes import make_refnode
from usage import lookup, used

import sslcore.maths

CALL = re.compile(r"([\w.]+)(\(.*\))?", re.S)


@cache
def equations() -> dict[str, list[Any]]:
    """The public functions of sslcore.maths, by the equations that their first line names."""
    found: dict[str, list[Any]] = {}
    for module in pkgutil.iter_modules(sslcore.maths.__path__, "sslcore.maths."):
        for name, thing in vars(import_module(module.name)).items():
            own = isfunction(thing) and thing.__module__ == module.name and name[0] != "_"
            first_line = (getdoc(thing) or "").partition("\n")[0] if own else ""
            for number in dict.fromkeys(re.findall(rf"Eq\. ({NUMBER})", first_line)):
                found.setdefault(number, []).append(thing)
    return found


def definitions(module: str) -> dict[str, tuple[str, int, int]]:
    """The kind, first line and last line of each definition, if `module` is one of sslcore's."""
    with suppress(PycodeError):
        if module.startswith("sslcore."):
            analyzer = ModuleAnalyzer.for_module(module)
            analyzer.find_tags()
            return analyzer.tags
    return {}


def listed(words: str, links: list[nodes.Node], kind: str) -> nodes.paragraph:
    line = nodes.paragraph("", words, classes=[kind])
    for i, link in enumerate(links):
        line += [nodes.Text(", " if i else " "), link]
    return line


class LinkCode(SphinxPostTransform):
    default_priority = 16

    def run(self, **_: Any) -> None:
        objects = self.env.get_domain("py").objects
        named = ((lookup(name), entry) for name, entry in objects.items() if not entry.aliased)
        self.entries: dict[Any, Any] = {}
        for thing, entry in named:
            if thing and entry.objtype in ("class", "function"):
                self.entries[thing] = entry
        blocks = self.document.findall(nodes.literal_block)
        self.used = used(b.astext() for b in blocks if "python" in b.get("language", ""))
        self.link_names()
        self.link_equations()
        self.link_signatures()
        self.list_entries()

    def to_source(self, thing: Any, label: nodes.Node) -> nodes.reference:
        return self.to_line(thing.__module__, thing.__qualname__, label)

    def to_line(self, module: str, name: str, label: nodes.Node) -> nodes.reference:
        self.app.linked_modules.add(module)
        return make_refnode(self.app.builder, self.env.docname, f"source/{module}", name, label)

    def to_entry(self, thing: Any, label: nodes.Node) -> nodes.reference:
        entry = self.entries[thing]
        return make_refnode(self.app.builder, self.env.docname, entry.docname, entry.node_id, label)

    def meaning(self, name: str) -> Any:
        """What `name` stands for. A plain word, such as `entropy`, counts if the page calls it."""
        if "." not in name and name.islower() and name not in sslcore.__all__:
            called = (t for spelled, t in self.used.items() if spelled.rpartition(".")[2] == name)
            return next(called, None)
        ends = (t for t, entry in self.entries.items() if f".{entry.node_id}".endswith(f".{name}"))
        return next(ends, None) or lookup(name)

    def link_names(self) -> None:
        """A name in backticks leads to its API entry; a full name with none, to its source."""
        for literal in list(prose(self.document)):
            if not isinstance(literal, nodes.literal):
                continue
            name = call[1] if (call := CALL.fullmatch(literal.astext())) else ""
            module, _, last = name.rpartition(".")
            if (thing := self.meaning(name)) in self.entries:
                literal.replace_self(self.to_entry(thing, literal.deepcopy()))
            elif last in definitions(module):
                literal.replace_self(self.to_line(module, last, literal.deepcopy()))

    def link_equations(self) -> None:
        for formula in list(self.document.findall(nodes.math_block)):
            if (tag := TAG.search(formula.astext())) and tag[1] in equations():
                links = [
                    self.to_source(function, nodes.literal("", function.__name__))
                    for function in equations()[tag[1]]
                ]
                line = listed("In code:", links, "equation-code")
                formula.parent.insert(formula.parent.index(formula) + 1, line)

    def link_signatures(self) -> None:
        for signature in self.document.findall(addnodes.desc_signature):
            thing = lookup(f"{signature.get('module')}.{signature.get('fullname')}")
            if thing and thing.__module__.startswith("sslcore."):
                label = nodes.inline("", "[source]", classes=["viewcode-link"])
                signature += self.to_source(thing, label)

    def list_entries(self) -> None:
        """End a chapter with the API entries that its code uses, other than for display."""
        things = {t for t in self.used.values() if ".presentation." not in t.__module__}
        links = [
            self.to_entry(thing, nodes.literal("", thing.__name__))
            for thing in sorted(things & set(self.entries), key=lambda t: t.__name__.lower())
        ]
        if links:
            self.document += listed("The code on this page uses", links, "api-used")


def source_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    """A highlighted page for each module that a link leads to, with an id on every definition."""
    for module in sorted(app.linked_modules):
        analyzer = ModuleAnalyzer.for_module(module)
        code = app.builder.highlighter.highlight_block(analyzer.code, "python")
        opening, lines = code.split("<pre>")
        lines = [f"{line}\n" for line in lines.rpartition("</pre>")[0].splitlines()]
        for name, (_, first, last) in definitions(module).items():
            lines[first - 1] = f'<span class="definition" id="{name}">{lines[first - 1]}'
            lines[last - 1] += "</span>"
        path = module.replace(".", "/") + ("/__init__" * analyzer.srcname.endswith("__init__.py"))
        body = f"<h1 class='source'>{path}.py</h1>{opening}<pre>{''.join(lines)}</pre></div>"
        yield f"source/{module}", {"title": module, "body": body}, "page.html"


def setup(app: Sphinx) -> dict[str, bool]:
    app.linked_modules = set()
    app.add_post_transform(LinkCode)
    app.connect("html-collect-pages", source_pages)
    return {"parallel_read_safe": True}
