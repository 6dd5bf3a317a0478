"""Text whose cells are set apart by a separator, or by spaces."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from hotpot.tables.cells import is_comment, is_number
from hotpot.tables.formats.grid import HEAD, Content, Grid, require_size
from hotpot.tables.questions import Answer, Question
from hotpot_core import InputError

_SEPARATORS = "\t;,|"
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp1252"]
#: A cell between spaces. A leading # belongs to the name after it, as NumPy writes a header.
SPACED_CELL = re.compile(r'"((?:[^"\\]|""|\\.)*)"(?!\S)|(?:^\s*#+\s+)?\S+')


def read_delimited(content: Content) -> Grid:
    path = content.name
    text = _decoded(content.data, path, content.reading.encoding)
    if not text or text.isspace():
        raise InputError(f"{path} is empty: it has no rows.")
    csv.field_size_limit(1 << 30)
    separator = _separator(text)
    # Spaces before a cell are part of it, unless they precede its quotes.
    is_padded = any(re.match(' +"', cell) for cell in _first_cells(text, separator, False))
    # A StringIO would take four bytes a character.
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    texts = list(lines) if separator == " " else []
    grid = Grid([], [], separator, texts)
    for line, cells in _records(texts or lines, separator, is_padded, path):
        if not cells or not cells[-1].strip():
            if len(cells) < 2:
                continue
            require_size(1, len(cells))
            cells = cells[: max((i for i, cell in enumerate(cells, 1) if cell), default=0)]
        grid.rows.append(tuple(cells))
        grid.lines.append(line)
    return grid


def _decoded(content: bytes, path: str, encoding: str | None) -> str:
    import chardet

    try:
        text = content.decode(
            encoding
            or chardet.detect(
                content,
                max_bytes=len(content) + 1,
                include_encodings=_ENCODINGS,
                no_match_encoding="cp932",
            )["encoding"]
            or "utf-8"
        )
    except LookupError:
        raise InputError(f"There is no text encoding named {encoding!r}.") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text and not encoding and re.search(rb"[\0-\x08]", content):
        raise InputError(
            f"{path} is in an unknown format: it is not text, nor a table that hotpot reads."
        )
    if "\0" in text:
        raise Question(
            f"{path} is not text in {encoding or 'UTF-8, UTF-16, Shift-JIS or Windows-1252'}.",
            Answer("encoding", "NAME", "name its encoding"),
        )
    return text.lstrip("\ufeff").rstrip("\x1a")


def _records(
    lines: Iterable[str], separator: str, is_padded: bool, path: str | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's line and cells. Given a path to name, refuse a stray quote."""
    if separator == " ":
        yield from enumerate(map(_between_spaces, lines), 1)
        return
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=is_padded), 1
    for cells in reader:
        end = reader.line_num
        if end > line and path and any(_holds_a_row(cell, separator) for cell in cells):
            raise InputError(
                f"Line {line} of {path} opens a quote that takes in the rows down to line "
                f'{end}. Write a cell such as "5 in as """5 in", or remove its quote.'
            )
        yield line, cells
        line = end + 1


def _between_spaces(line: str) -> list[str]:
    if '"' not in line and "#" not in line:
        return line.split()
    return [
        cell[0].strip() if cell[1] is None else re.sub(r'["\\]"', '"', cell[1])
        for cell in SPACED_CELL.finditer(line)
    ]


def _holds_a_row(cell: str, separator: str) -> bool:
    """Whether a cell of several lines is rows of a table rather than a note."""
    parts = re.split(rf"[{separator}\r\n]", cell)
    return len(cell.splitlines()) > 1 and separator in cell and sum(map(is_number, parts)) > 1


def _first_cells(text: str, separator: str, is_padded: bool) -> list[str]:
    records = _records(io.StringIO(text[: 1 << 18], newline=""), separator, is_padded)
    wide = (cells for _, cells in records if len(cells) > 1 and not is_comment(cells))
    return [cell for cells in islice(wide, HEAD) for cell in cells]


def _separator(text: str) -> str:
    """Return the separator that leaves the most cells that are numbers."""
    cells = {each: _first_cells(text, each, is_padded=True) for each in _SEPARATORS + " "}
    numbers = {each: sum(map(is_number, found)) for each, found in cells.items()}
    best = max(_SEPARATORS, key=lambda each: (numbers[each], len(cells[each])))
    # Spaces occur inside cells too, so they count only where nothing else finds the numbers.
    is_spaced = numbers[best] < min(numbers[" "], min(text.count("\n"), HEAD) / 2)
    return " " if is_spaced else best
