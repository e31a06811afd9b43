"""Sentences and tables whose numbers come from code. Both are Markdown, which nbval compares."""

import re
from inspect import cleandoc
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display

from sslcore.links import without_dead_links
from sslcore.presentation.style import is_strict


def say(markdown: str) -> None:
    """Show a paragraph of the chapter whose numbers come from code.

    Parameters
    ----------
    markdown : str
        The text, in Markdown with `$maths$`. Its common indentation is removed.

    Examples
    --------
    >>> from sslcore.presentation import say
    >>> say(f"It is right on {0.772:.1%}.")  # doctest: +ELLIPSIS
    {...It is right on 77.2%...}
    """
    if not is_strict():  # a downloaded notebook may be alone in its folder
        markdown = without_dead_links(markdown, beside=[path.name for path in Path().iterdir()])
    display({"text/markdown": cleandoc(markdown)}, raw=True)


def captioned(caption: str) -> str:
    """Mark up a caption. The blank lines let it hold Markdown and maths."""
    return f"<figcaption>\n\n{cleandoc(caption)}\n\n</figcaption>"


def table(frame: pd.DataFrame | pd.Series, *, caption: str, digits: int = 3) -> None:
    """Show every row of a table under a caption.

    Parameters
    ----------
    frame : pandas.DataFrame or pandas.Series
        The table. Its index is shown unless it only counts the rows. Text is read as Markdown,
        and a missing value is shown as a dash.
    caption : str
        The table's finding, in Markdown.
    digits : int
        The number of decimals to which floats are rounded.

    Examples
    --------
    >>> import pandas as pd
    >>> from sslcore.presentation import table
    >>> table(pd.DataFrame({"Accuracy": [0.7716]}), caption="1-NN")  # doctest: +ELLIPSIS
    {...| 0.772 |...}
    """
    frame = pd.DataFrame(frame)
    if not len(frame) or not len(frame.columns):
        say(f'<figure class="ssl-table">\n{captioned(caption)}\n\nThe table is empty.\n\n</figure>')
        return
    if frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex):
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    rows = [
        [_cell(name, digits) for name in frame.columns],
        ["--:" if pd.api.types.is_numeric_dtype(kind) else ":--" for kind in frame.dtypes],
        *([_cell(value, digits) for value in row] for row in frame.itertuples(index=False)),
    ]
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    say(f'<figure class="ssl-table">\n{captioned(caption)}\n\n{body}\n\n</figure>')


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, tuple):
        return " ".join(_cell(part, digits) for part in value)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if pd.api.types.is_float(value):
        return f"{value:z.{digits}f}"
    # A bar would end the table cell, inside maths as well as outside.
    text = re.sub(
        r"\$.+?\$",
        lambda maths: maths[0].replace(r"\|", r"\Vert ").replace("|", r"\vert "),
        " ".join(str(value).split()),
    )
    return text.replace("|", r"\|")
