"""Typeset Markdown and maths for pages that run no script and fetch nothing.

HTML in the text is shown as it was typed. Formulas become MathML, which browsers draw themselves.
"""

import html
import re
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

LAYOUT = re.compile(  # the attributes that only shape a formula
    r"display|displaystyle|scriptlevel|mathvariant|stretchy|fence|form|accent|movablelimits"
    r"|(min|max)size|[lr]space|width|linethickness|columnalign"
)


def typeset(text: str, pictures: Sequence[str] = (), keep_lines: bool = False) -> Markup:
    """Markdown as HTML. `picture:0` is the first of `pictures`; no other picture is loaded.

    >>> print(typeset("*a* <b>"))
    <p><em>a</em> &lt;b&gt;</p>
    """
    reader = COMMENTS if keep_lines else PROSE
    return Markup(reader.render(text, {"pictures": pictures}).strip())


def _formula(latex: str, options: dict[str, Any]) -> str:
    as_typed = f"<code>{html.escape(latex)}</code>"
    if re.search(r"\\(def|(re)?newcommand|newenvironment)\b", latex):  # a macro may never end
        return as_typed
    latex = re.sub(r"\\(begin|end)\{(aligned|align|eqnarray\*?)\}", r"\\\1{align*}", latex)
    latex = re.sub(r"\\(begin|end)\{equation\*?\}", "", latex)
    try:
        root = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
        for element in root.iter():  # the converter leaves its text half escaped
            element.text = html.unescape(element.text or "")
            element.attrib = {k: v for k, v in element.attrib.items() if LAYOUT.fullmatch(k)}
        return ElementTree.tostring(root, encoding="unicode", method="html")
    except Exception:  # the converter has a different error for each slip
        return as_typed


def _picture(renderer: Any, tokens: Any, i: int, options: Any, env: Any) -> str:
    source, alt = str(tokens[i].attrGet("src")), html.escape(tokens[i].content or "picture")
    known = {f"picture:{n}": picture for n, picture in enumerate(env["pictures"])}
    if source in known:
        return f'<img src="{html.escape(known[source])}" alt="{alt}">'
    return f"({alt}: {html.escape(source[:200])})"


def _heading(renderer: Any, tokens: Any, i: int, options: Any, env: Any) -> str:
    """A heading in an answer must not pass for one of the page's own."""
    return "<p><b>" if tokens[i].nesting > 0 else "</b></p>\n"


def _reader(breaks: bool) -> MarkdownIt:
    reader = MarkdownIt("js-default", {"html": False, "breaks": breaks})
    options = {"allow_labels": False, "allow_digits": False, "double_inline": True}
    reader.use(dollarmath_plugin, renderer=_formula, **options)  # "$5 and $6" is no formula
    reader.use(amsmath_plugin, renderer=lambda latex: _formula(latex, {"display_mode": True}))
    reader.add_render_rule("image", _picture)
    reader.add_render_rule("heading_open", _heading)
    reader.add_render_rule("heading_close", _heading)
    return reader


PROSE, COMMENTS = _reader(breaks=False), _reader(breaks=True)
