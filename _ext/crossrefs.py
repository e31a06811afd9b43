"""Turn every mention of a numbered item, or of a cited work, into a link.

Notebooks say "Eq. 48.6" in plain text, which reads well in Jupyter. Here each page's targets are
noted as it is read, and mentions are linked once all the pages are known.
"""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

NUMBER = r"48(?:\.\d+)+"
TAG = re.compile(rf"\\tag\{{({NUMBER})\}}")
KINDS = {"eq": "Eq.", "fi": "Figure", "ta": "Table", "ex": "Exercise", "se": "Section"}
WORD = r"(?i:eqs?\.|equations?|figs?\.|figures?|tables?|exercises?|sections?)"
AND = r"(?:,?\s+(?:and|or|to)\s+|,\s+|[–-])"
MENTION = re.compile(
    rf"\b(?P<word>{WORD})\s+\(?{NUMBER}(?:{AND}{NUMBER})*|(?<![\w.]){NUMBER}(?![\d%]|\.\d|\s±)"
)
CITED = re.compile(r"(.+) \((\d{4})\)")
RAW_ID = re.compile(r'<span id="([^"]+)"')
# A link inside one of these tags would take the click that belongs to the tag.
CONTROL = re.compile(r"<(/?)(?:a|summary|label|button)[\s>]")
NOT_PROSE = (nodes.FixedTextElement, nodes.math, nodes.raw, nodes.reference, addnodes.pending_xref)


def targets(env: BuildEnvironment) -> dict[str, tuple[str, str]]:
    """The page and the id of every target, by a name such as "Table 48.2"."""
    return {
        name: (page, anchor)
        for page, facts in env.metadata.items()
        for name, anchor in facts.get("targets", {}).items()
    }


def note_targets(app: Sphinx, doctree: nodes.document) -> None:
    """Give equations, figures and tables an id, and record them with the numbered headings."""
    found = app.env.metadata[app.env.docname].setdefault("targets", {})
    for formula in doctree.findall(nodes.math_block):
        if tag := TAG.search(formula.astext()):
            found[f"Eq. {tag[1]}"] = anchor = nodes.make_id(f"eq {tag[1]}")
            formula["ids"].insert(0, anchor)
    for bold in doctree.findall(nodes.strong):
        if caption := re.match(rf"((?:Figure|Table) {NUMBER})\.(?!\d)", bold.astext()):
            found[caption[1]] = anchor = nodes.make_id(caption[1])
            bold["classes"].append("caption-title")
            mark_figure(bold.parent, anchor)
    for section in doctree.findall(nodes.section):
        title = section[0].astext()
        anchor = "" if section.parent is doctree else section["ids"][0]
        if heading := re.match(rf"(Exercise )?({NUMBER})\b", title):
            found[f"{heading[1] or 'Section '}{heading[2]}"] = anchor
        elif CITED.fullmatch(title):
            found[title] = anchor


def mark_figure(caption: nodes.Element, anchor: str) -> None:
    """Put `anchor` on the <figure> that holds `caption`, so that a link lands on its top."""
    for raw in reversed(caption.parent[: caption.parent.index(caption)]):
        if isinstance(raw, nodes.raw) and "<figure" in raw.astext():
            raw[:] = [nodes.Text(raw.astext().replace("<figure", f'<figure id="{anchor}"', 1))]
            return
    caption["ids"].append(anchor)


def note_ids(app: Sphinx, doctree: nodes.document) -> None:
    """Let Markdown links reach `<span id="...">`, which MyST does not look into."""
    page = app.env.docname
    ids = [name for raw in doctree.findall(nodes.raw) for name in RAW_ID.findall(raw.astext())]
    ids += [name for name in app.env.metadata[page]["targets"].values() if name]
    slugs = app.env.metadata[page].setdefault("myst_slugs", {})
    slugs.update({name: (0, name, name) for name in ids if name not in slugs})
    for link in doctree.findall(addnodes.pending_xref):
        if link["reftype"] == "myst" and not link["refdomain"] and link["reftarget"] in ids:
            link.attributes.update(refdomain="doc", reftargetid=link["reftarget"], reftarget=page)


def prose(root: nodes.Element) -> Iterator[nodes.Node]:
    """The runs of text and the code literals, in order, that are free to become links."""
    depth = 0

    def walk(parent: nodes.Element) -> Iterator[nodes.Node]:
        nonlocal depth
        for child in list(parent.children):
            if isinstance(child, nodes.raw):
                depth += sum(-1 if end else 1 for end in CONTROL.findall(child.astext()))
            elif isinstance(child, nodes.Text | nodes.literal):
                if depth <= 0:
                    yield child
            elif isinstance(child, nodes.title) and isinstance(parent, nodes.section):
                continue
            elif not isinstance(child, NOT_PROSE) and "caption-title" not in child["classes"]:
                yield from walk(child)

    return walk(root)


def join_lines(doctree: nodes.document) -> None:
    """MyST makes a node of each line, and a mention may run over two."""
    for element in doctree.findall(nodes.TextElement):
        for i in reversed(range(1, len(element))):
            if all(isinstance(node, nodes.Text) for node in element[i - 1 : i + 1]):
                element[i - 1 : i + 1] = [nodes.Text(element[i - 1] + element[i])]


def is_computed(node: nodes.Node) -> bool:
    """Whether a cell printed `node`, in which case a bare 48.3 may be a measurement."""
    while node := node.parent:
        if "cell_output" in node["classes"]:
            return True
    return False


class LinkMentions(SphinxPostTransform):
    default_priority = 15  # after Markdown's own links are resolved

    def run(self, **_: Any) -> None:
        self.targets = targets(self.env)
        self.cited = {
            name: re.compile(r"\s+".join(map(re.escape, work[1].split())) + rf",?\s+\(?{work[2]}\b")
            for name in self.targets
            if (work := CITED.fullmatch(name))
        }
        join_lines(self.document)
        for text in list(prose(self.document)):
            if isinstance(text, nodes.Text):
                self.link(text, sorted([*self.numbers(text), *self.citations(text)]))

    def numbers(self, text: nodes.Text) -> Iterator[tuple[int, int, str]]:
        """Where each mention of a number starts and ends, and the name of its target."""
        for mention in MENTION.finditer(text):
            word = mention["word"]
            if not word and mention[0].count(".") == 1 and is_computed(text):
                continue
            kind = KINDS[word[:2].lower()] if word else "Section"
            for i, number in enumerate(re.compile(NUMBER).finditer(text, *mention.span())):
                name = f"{kind} {number[0]}"
                if name in self.targets:
                    whole = i == 0 and "(" not in mention[0]
                    yield (mention if whole else number).start(), number.end(), name
                elif word and i == 0:
                    logging.getLogger(__name__).warning(
                        f"The book has no {name}.",
                        location=self.env.docname,
                        type="myst",
                        subtype="xref_missing",
                    )

    def citations(self, text: nodes.Text) -> Iterator[tuple[int, int, str]]:
        for name, pattern in self.cited.items():
            for mention in pattern.finditer(text):
                closes = "(" in mention[0] and text[mention.end() :].startswith(")")
                yield mention.start(), mention.end() + closes, name

    def link(self, text: nodes.Text, mentions: list[tuple[int, int, str]]) -> None:
        pieces, done, here = [], 0, self.env.docname
        for start, end, name in mentions:
            page, anchor = self.targets[name]
            if start >= done and (page != here or anchor):
                words = nodes.Text(text[start:end])
                link = make_refnode(self.app.builder, here, page, anchor, words)
                link["classes"].append("mention")
                pieces += [nodes.Text(text[done:start]), link]
                done = end
        if pieces:
            siblings = text.parent.children  # equal texts compare equal, so find it by identity
            at = next(i for i, node in enumerate(siblings) if node is text)
            text.parent[at : at + 1] = [*pieces, nodes.Text(text[done:])]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", note_targets, priority=600)
    app.connect("doctree-read", note_ids, priority=610)
    app.add_post_transform(LinkMentions)
    return {"parallel_read_safe": True}
