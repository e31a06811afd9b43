"""Sphinx extension that makes a deck of slides from the page of each section, 48.1 to 48.10.

A deck holds the page's own elements, so no number or figure is kept twice. docs/writing.md says
which are taken. The decks need reveal.js from npm, and without it the book has none.
"""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Comment, Tag
from docutils import nodes
from sphinx.application import Sphinx

ASSETS = Path(__file__).parent / "deck"
LIBRARY = ("dist/reveal.js", "dist/reveal.css", "dist/plugin/notes.js", "LICENSE")
SECTION = re.compile(r"48\.(10|[1-9]) ")
HEADINGS = ("h1", "h2", "h3", "h4", "h5")
MARK = re.compile(r"\s*(slide|notes)\s*(?::(.*))?", re.S)
NUMBERED = re.compile(r"\\tag\{(.+?)\}")
# In a paragraph each element stands as \ue000 and its number, then "." if it ends a sentence.
SENTENCE_END = re.compile(r"(?<=[.?])(?<!Eq\.)(?<!Eqs\.)(?<!al\.)\s+(?=[A-Z(\ue000])")


@dataclass
class Slide:
    """All the text is HTML. The notes are a list of paragraphs."""

    kind: str
    title: str
    body: str
    notes: list[str] = field(default_factory=list)

    def html(self) -> str:
        heading = "h1" if self.kind == "title" else "h2"
        title = f"<{heading}>{self.title}</{heading}>" if self.title else ""
        return (
            f'<section class="deck-{self.kind}"><div class="deck-fit">{title}{self.body}</div>'
            f'<aside class="notes">{"".join(self.notes)}</aside></section>'
        )


def classes(node: Tag) -> set[str]:
    return set(node.get_attribute_list("class"))


def blocks(parent: Tag) -> Iterator[Tag | Comment]:
    """A page's headings, paragraphs, comments and cell outputs, in reading order."""
    for node in parent.children:
        if isinstance(node, Comment):
            yield node
        elif not isinstance(node, Tag) or classes(node) & {"equation-code", "api-used"}:
            continue
        elif node.name == "section":
            yield from blocks(node)
        elif "cell" not in classes(node):
            yield node
        elif "tag_no-slide" not in classes(node):
            yield from cell_blocks(node)


def cell_blocks(cell: Tag) -> Iterator[Tag | Comment]:
    """A cell's outputs. The tag `slide` marks its tables, else its prose, else its code."""
    outputs = [block for output in cell.select(".cell_output") for block in blocks(output)]
    if "tag_slide" not in classes(cell) or cell.select(".ssl-figure, .ssl-explorer, .ssl-quiz"):
        yield from outputs
    elif tables := cell.select(".ssl-table"):
        for block in outputs:
            yield from [Comment("slide"), block] if block in tables else [block]
    else:
        prose = any(block.name == "p" for block in outputs)
        shown = outputs if prose else [*cell.select(".cell_input .highlight"), *outputs]
        yield Comment("slide")
        yield parse(f"<div>{''.join(map(str, shown))}</div>").div


def parse(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def sentences(paragraph: Tag) -> list[str]:
    """Split at full stops. Each tag is a token meanwhile, with a stop if it ends a sentence."""
    parts = [part for part in paragraph.children if not isinstance(part, Comment)]
    text = "".join(
        f"\ue000{i}{':.' if part.text.endswith(('.', '?')) else ';'}"
        if isinstance(part, Tag)
        else escape(part)
        for i, part in enumerate(parts)
    )
    return [
        re.sub(r"\ue000(\d+)(?:;|:\.)", lambda found: str(parts[int(found[1])]), sentence)
        for sentence in SENTENCE_END.split(text.strip())
    ]


def lead_in(before: list[Tag], room: int) -> tuple[str, bool]:
    """The last sentences before a formula, and whether they are their whole paragraph."""
    left = sentences(before[-1]) if before and before[-1].name == "p" else []
    lead = ""
    while left and len(parse(lead).text) < room:
        lead = f"{left.pop()} {lead}"
    return f"<p>{lead}</p>", bool(lead) and not left


def equation(title: str, formula: Tag, before: list[Tag], after: list[Tag]) -> Slide:
    """A formula with the sentences round it, and the step before it if that has no slide."""
    lead, whole = lead_in(before, 100)
    if (
        whole
        and len(before) > 1
        and "math" in classes(step := before[-2])
        and not step.get("data-shown")
    ):
        lead = f"{lead_in(before[:-2], 40)[0]}{step}{lead}"
    tail = sentences(after[0])[0] if after and after[0].name == "p" else ""
    words = parse(tail).text.strip()
    if not words.endswith(".") or (len(words) > 220 and not words[0].islower()):
        tail = ""  # it leads on to something else, or would crowd the slide
    formula["data-shown"] = "true"
    return Slide("equation", title, f"{lead}{formula}<p>{tail}</p>")


def opening(title: str, paragraphs: list[Tag]) -> Slide:
    """The title, and the first paragraph as far as its last question."""
    asked = sentences(paragraphs[0]) if paragraphs else []
    last = max((i for i, sentence in enumerate(asked) if "?" in parse(sentence).text), default=1)
    return Slide("title", title, f"<p>{' '.join(asked[: last + 1])}</p>", prose(paragraphs)[:3])


def captioned(kind: str, title: str, figure: Tag) -> Slide:
    """A figure or table. The finding in bold that opens its caption becomes the title."""
    figure = parse(str(figure)).figure
    finding = figure.select_one("figcaption strong")
    if finding and figure.figcaption.text.strip().startswith(finding.text):
        title = finding.extract().decode_contents().removesuffix(".")
    for narrow in figure.select("source"):
        narrow.decompose()
    return Slide(kind, title, str(figure))


def slide_of(
    block: Tag, heading: str, marked: bool, before: list[Tag], after: list[Tag]
) -> Slide | None:
    """The slide that a block makes, by what it is or because it is marked."""
    kinds = classes(block)
    if "ssl-figure" in kinds:
        return captioned("figure", heading, block)
    if "ssl-quiz" in kinds:
        reasons = [
            f"<p><b>{letter}.</b> {' '.join(p.decode_contents() for p in reason.select('p'))}</p>"
            for letter, reason in zip("ABCDEF", block.select("summary + div"), strict=False)
        ]
        return Slide("quiz", "", str(block), reasons)
    if explorer := block.select_one(".ssl-explorer"):
        return Slide("explorer", "", str(block), [str(explorer.select("p")[-1])])
    if "math" in kinds and (marked or NUMBERED.search(block.text)):
        return equation(heading, block, before, after)
    if "admonition" in kinds and (marked or block.text.strip().startswith("In this section")):
        title, *body = block.find_all(recursive=False)
        return Slide("text", title.decode_contents(), "".join(map(str, body)))
    if "ssl-table" in kinds and (marked or block.text.strip().startswith("Table 48.")):
        return captioned("table", heading, block)
    if marked or (heading == "Takeaways" and block.name in ("ol", "ul")):
        return Slide("text", heading, str(block))
    return None


def passages(page: Tag) -> Iterator[tuple[Tag, list[Tag | Comment]]]:
    """Each heading before the exercises, with the blocks under it."""
    found = list(blocks(page))
    starts = [i for i, block in enumerate(found) if block.name in HEADINGS]
    for start, end in zip(starts, [*starts[1:], len(found)], strict=True):
        if found[start].text == "Exercises":
            return
        yield found[start], found[start + 1 : end]


def slides_of(body: str) -> list[Slide]:
    """The deck of a page. A slide's notes are the author's cues, then the prose round it."""
    page = parse(body)
    for link in page.select("a.headerlink"):
        link.decompose()
    deck: list[Slide] = []
    for heading, content in passages(page):
        elements = [block for block in content if isinstance(block, Tag) and block.text.strip()]
        name = heading.decode_contents()
        if heading.name == "h1":
            deck.append(opening(name, [block for block in elements if block.name == "p"]))
            name = SECTION.sub("", name, count=1)
        mark, at = None, -1
        for block in content:
            if isinstance(block, Comment) and (found := MARK.fullmatch(block)):
                words = escape((found[2] or "").strip())
                if found[1] == "slide":
                    mark = words
                else:
                    deck[-1].notes.insert(0, f"<p><b>{words}</b></p>")
            elif isinstance(block, Tag) and block.text.strip():
                at += 1
                before, after = elements[:at], elements[at + 1 :]
                if slide := slide_of(block, name, mark is not None, before, after):
                    slide.title = mark or slide.title
                    if slide.kind != "quiz":
                        slide.notes += prose(before)[-2:] + prose(after)[:2]
                    slide.notes = slide.notes or [str(block)]
                    deck.append(slide)
                mark = None
    return deck


def prose(elements: list[Tag]) -> list[str]:
    return [str(block) for block in elements if block.name in ("p", "ul", "ol")]


def document(body: str, name: str) -> str:
    """The deck of the page chapters/`name`.html, to be saved as slides/`name`.html."""
    deck = slides_of(body)
    slides = parse("\n".join(slide.html() for slide in deck))
    for link in slides.select("a[href]"):
        if not urlsplit(link["href"]).scheme:
            link["href"] = ".." + urljoin(f"/chapters/{name}.html", link["href"])
    for element in slides.select("[id]"):  # reveal.js would take them for names of slides
        del element["id"]
    template = Template((ASSETS / "deck.html").read_text(encoding="utf-8"))
    return template.substitute(title=escape(parse(deck[0].title).text), name=name, slides=slides)


def add_deck(
    app: Sphinx, page: str, template: str, context: dict, doctree: nodes.document | None
) -> None:
    """Write a section's deck, and link it under the section's title."""
    if not (app.config.node_modules and doctree and SECTION.match(app.env.titles[page].astext())):
        return
    name, folder = Path(page).name, Path(app.outdir, "slides")
    (folder / "reveal").mkdir(parents=True, exist_ok=True)
    for file in LIBRARY:
        shutil.copy(Path(app.config.node_modules, "reveal.js", file), folder / "reveal")
    for file in ("deck.css", "deck.js"):
        shutil.copy(ASSETS / file, folder)
    (folder / f"{name}.html").write_text(document(context["body"], name), encoding="utf-8")
    link = f'<p class="deck-link"><a href="../slides/{name}.html">Slides for this section</a></p>'
    context["body"] = context["body"].replace("</h1>", f"</h1>{link}", 1)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", add_deck)
    return {"parallel_read_safe": True}
