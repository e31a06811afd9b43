"""Links between chapters, in a notebook that may have been taken away from the others."""

import re
from collections.abc import Collection

# [words](05-graph-methods.ipynb#anchor), outside `code`.
LINK = re.compile(r"`[^`]*`|\[((?:[^\[\]]|\[[^\]]*\])*)\]\(([\w-]+\.(?:ipynb|md))(?:#[^)\s]*)?\)")


def without_dead_links(markdown: str, beside: Collection[str] = ()) -> str:
    """Keep only the words of each link to a page that is not among the files `beside` this one."""
    return LINK.sub(lambda m: m[0] if m[2] is None or m[2] in beside else m[1], markdown)
