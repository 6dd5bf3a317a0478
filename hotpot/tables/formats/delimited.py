"""Text whose cells are set apart by a separator, or by spaces."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from hotpot.options.progress import progress_bar
from hotpot.tables.cells import is_comment, is_measurement
from hotpot.tables.formats.grid import HEAD, Content, Grid, require_size
from hotpot.tables.formats.packing import BLOCK, PackedRows
from hotpot.tables.questions import Answer, Question
from hotpot_core import InputError

_SEPARATORS = "\t;,|"
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp1252"]
#: In characters. The first batch shows the separator.
_BATCH = 1 << 18
#: A cell between spaces. A leading # belongs to the name after it, as NumPy writes a header.
SPACED_CELL = re.compile(r'"((?:[^"\\]|""|\\.)*)"(?!\S)|(?:^\s*#+\s+)?\S+')


def read_delimited(content: Content) -> Grid:
    encoding = content.reading.encoding or _detected(content.data)
    try:
        with progress_bar("Reading the table", len(content.data) // _BATCH + 1) as tick:
            return _grid(content, encoding, tick)
    except LookupError:
        raise InputError(f"There is no text encoding named {encoding!r}.") from None
    except UnicodeError:
        raise _not_text(content) from None


def _grid(content: Content, encoding: str, tick: Callable[[], None]) -> Grid:
    """The text is decoded as it is read, and so is never held whole."""

    def each_line() -> Iterator[str]:
        for batch in _batches(content.data, encoding):
            yield from batch
            tick()

    path, start = content.name, "".join(next(_batches(content.data, encoding), []))
    if not start or start.isspace():
        raise InputError(f"{path} is empty: it has no rows.")
    csv.field_size_limit(1 << 30)
    separator = _separator(start)
    # Spaces before a cell are part of it, unless they precede its quotes.
    is_padded = any(re.match(' +"', cell) for cell in _first_cells(start, separator, False))
    texts = each_line()
    kept, lines = list(texts) if separator == " " else [], list[int]()

    def rows() -> Iterator[list[str]]:
        widest = 0
        for line, cells in _records(kept or texts, separator, is_padded, path):
            if not cells or not cells[-1].strip():
                if len(cells) < 2:
                    continue
                require_size(1, len(cells))
                cells = _trimmed(cells)
            if len(cells) > widest or not len(lines) % BLOCK:
                require_size(len(lines) + 1, widest := max(widest, len(cells)))
            lines.append(line)
            yield cells

    return Grid(PackedRows(rows(), is_text=True), lines, separator, kept)


def _trimmed(cells: list[str]) -> list[str]:
    """Drop the empty cells at the end of a row; all of them, if it has only spaces."""
    if not "".join(cells).strip():
        return []
    while not cells[-1]:
        cells.pop()
    return cells


def _batches(data: bytes, encoding: str) -> Iterator[list[str]]:
    """Yield a file's lines, some thousands at a time."""
    text, mark = io.TextIOWrapper(io.BytesIO(data), encoding, newline=""), "\ufeff"
    while lines := text.readlines(_BATCH):
        lines[0], mark = lines[0].lstrip(mark), ""
        lines[-1] = lines[-1].rstrip("\x1a")
        if "\0" in "".join(lines):
            raise UnicodeError
        yield lines


def _detected(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="cp932"
    )
    return found["encoding"] or "utf-8"


def _not_text(content: Content) -> InputError:
    encoding = content.reading.encoding
    if not encoding and re.search(rb"[\0-\x08]", content.data):
        return InputError(
            f"{content.name} is in an unknown format: it is not text, nor a table that hotpot "
            "reads."
        )
    return Question(
        f"{content.name} is not text in {encoding or 'UTF-8, UTF-16, Shift-JIS or Windows-1252'}.",
        Answer("encoding", "NAME", "name its encoding", is_open=True),
    )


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
    return len(cell.splitlines()) > 1 and separator in cell and sum(map(is_measurement, parts)) > 1


def _first_cells(text: str, separator: str, is_padded: bool) -> list[str]:
    records = _records(io.StringIO(text, newline=""), separator, is_padded)
    wide = (cells for _, cells in records if len(cells) > 1 and not is_comment(cells))
    return [cell for cells in islice(wide, HEAD) for cell in cells]


def _separator(text: str) -> str:
    """Return the separator that leaves the most cells that are numbers."""
    cells = {each: _first_cells(text, each, is_padded=True) for each in _SEPARATORS + " "}
    numbers = {each: sum(map(is_measurement, found)) for each, found in cells.items()}
    best = max(_SEPARATORS, key=lambda each: (numbers[each], len(cells[each])))
    # Spaces occur inside cells too, so they count only where nothing else finds the numbers.
    is_spaced = numbers[best] < min(numbers[" "], min(text.count("\n"), HEAD) / 2)
    return " " if is_spaced else best
