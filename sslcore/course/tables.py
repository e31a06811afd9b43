"""CSV files that people open in a spreadsheet, and that course sites export."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

FORMULA = r"(?=\s*[=+\-@])"  # where a spreadsheet would start to calculate
DELIMITERS = ",;\t|"
MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass
class Table:
    """A sheet's cells, and each row's text as it was saved, so that one cell can change alone."""

    rows: list[list[str]]
    texts: list[str]
    top: int  # the row that holds the headers
    delimiter: str
    encoding: str
    order_mark: bytes

    @property
    def headers(self) -> list[str]:
        return self.rows[self.top]

    def records(self) -> list[dict[str, Any]]:
        """The rows that are not empty, by the `plain` headers. "#" is the number of the row."""
        names = [plain(header) for header in self.headers]
        return [
            dict(zip(names, [*row, *[""] * len(names)], strict=False)) | {"#": number}
            for number, row in enumerate(self.rows[self.top + 1 :], start=self.top + 2)
            if "".join(row).strip()
        ]

    def put(self, number: int, column: int, value: str) -> None:
        """Change one cell of row `number`. It keeps its quotes, if it had any."""
        text, separator = self.texts[number - 1], re.escape(self.delimiter)
        body = text.rstrip("\r\n")
        ending = text[len(body) :]
        body += self.delimiter * (column + 1 - len(self.rows[number - 1]))
        cell = rf'(?> *"(?:[^"]|"")*"[^{separator}]*|[^{separator}]*)'
        found = re.match(rf"(?:{cell}{separator}){{{column}}}({cell})", body)
        assert found  # the row has that many cells now
        if found[1].startswith('"') or self.delimiter in value:
            value = f'"{value}"'
        self.texts[number - 1] = body[: found.start(1)] + value + body[found.end(1) :] + ending

    def content(self) -> bytes:
        return self.order_mark + "".join(self.texts).encode(self.encoding)


def parse_table(
    content: bytes, name: object, *wanted: Sequence[str], encoding: str | None = None
) -> Table:
    """Read a sheet whose headers include one of the `wanted` sets, in any case and order.

    The text is UTF-8, unless a byte-order mark or `encoding` says otherwise: it is never guessed.
    """
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError(f"{name} is a workbook. Save it as CSV UTF-8.")
    order_mark = next((mark for mark in MARKS if content.startswith(mark)), b"")
    encoding = MARKS.get(order_mark, encoding or "utf-8")
    try:
        text = content[len(order_mark) :].decode(encoding)
    except LookupError as error:
        raise ValueError(f"There is no encoding {encoding}. Try cp1252 or cp1250.") from error
    except UnicodeDecodeError as error:
        where = content[: error.start].count(b"\n") + 1
        raise ValueError(
            f"{name} is not in the encoding {encoding.upper()} (see line {where}), so its accents "
            "cannot be read. Save it again as CSV UTF-8, or name its encoding, as in "
            "--encoding cp1252 (Western Europe and the Americas) or cp1250 (Central Europe)."
        ) from error
    lines = list(io.StringIO(text, newline=""))
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for top, line in enumerate(lines[:20]):  # a title may stand above the headers
        for delimiter in DELIMITERS:
            headers = {plain(cell) for cell in next(_reader([line], delimiter), [])}
            if any(headers >= set(names) for names in wanted):
                above = len(_split(lines[:top], delimiter, name)[0])
                return Table(
                    *_split(lines, delimiter, name), above, delimiter, encoding, order_mark
                )
    choices = ", or ".join(" and ".join(names) for names in wanted)
    raise ValueError(f"{name} needs a row of headers, in English, that has {choices}.")


def plain(text: str) -> str:
    """Text as it is compared: without case, and with single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def number(text: str) -> float | None:
    """A number with a decimal point or a decimal comma; None for any other text."""
    text = plain(text).removeprefix("'")
    is_number = re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", text)
    return float(text.replace(",", ".")) if is_number else None


def show(points: float | None) -> str:
    """Points as they are written everywhere: to four decimals at most, and blank if unknown.

    >>> show(2.0), show(2 / 3), show(None)
    ('2', '0.6667', '')
    """
    return "" if points is None else f"{round(points, 4):.10g}"


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that `to_csv` put before it."""
    return re.sub(f"^'{FORMULA}", "", cell)


def to_csv(
    rows: Iterable[Mapping[str, Any]], columns: Mapping[str, str], delimiter: str = ","
) -> bytes:
    """A sheet in which no text is a formula. `columns` gives the header for each key of a row."""

    def cell(value: Any) -> str:
        return re.sub(f"^{FORMULA}", "'", value) if isinstance(value, str) else show(value)

    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(columns.values())
    writer.writerows([cell(row.get(key)) for key in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=delimiter, strict=strict)


def _split(lines: list[str], delimiter: str, name: object) -> tuple[list[list[str]], list[str]]:
    rows, texts, start = [], [], 0
    reader = _reader(lines, delimiter, strict=True)  # else an open quote swallows the rows below
    try:
        for row in reader:
            rows.append(row)
            texts.append("".join(lines[start : reader.line_num]))
            start = reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"{name}, row {len(rows) + 1} has a quotation mark out of place ({error}). "
            "Mend it, or save the file from a spreadsheet."
        ) from error
    return rows, texts
