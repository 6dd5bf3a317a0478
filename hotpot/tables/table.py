"""Find the table among a file's cells: past titles and comments, with or without a header."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from itertools import islice, pairwise
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np

from hotpot.tables import transposing
from hotpot.tables.cells import Reading, as_text, is_comment, is_number, key, unguarded
from hotpot.tables.codebook import Codebook
from hotpot.tables.floats import widened_arrow
from hotpot.tables.formats import read_cells
from hotpot.tables.formats.delimited import SPACED_CELL
from hotpot.tables.formats.grid import HEAD, Grid, require_size
from hotpot.tables.formats.packing import PackedRows
from hotpot.tables.header import Head, column_names
from hotpot.tables.prose import first_footnote
from hotpot.tables.questions import Answer, Question
from hotpot.tables.stated_units import PossibleUnit, StatedUnits
from hotpot.tables.summaries import TITLE_COLUMNS, summary_rows
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Ints
from hotpot_core.errors import did_you_mean, listed

#: In a narrower table, a row with only its first cell filled is too common to be called a note.
_NARROWEST_WITH_NOTES = 3
_FEW_ROWS = 10
#: So many titles above the header, and notes under the table, are searched for units.
_MOST_REMARKS = 5

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as they were saved, in columns numbered from 0."""

    #: Empty where a column has no name.
    header: list[str]
    #: Given a column and some rows, return those cells. They are made anew each time.
    part: Callable[[int, slice], list[Any]]
    #: Each row's line or, if the table is transposed, its column in the file. Both count from 1.
    lines: Ints
    #: Rows such as ",,": not data, but kept in a copy of the table.
    is_blank: Bools
    reading: Reading
    separator: str | None = None
    #: The rows of units, methods or dashes that belong to the header, by line.
    subheads: dict[int, list[str]] = field(default_factory=dict)
    #: The file's own Arrow table, if it names and types its columns.
    arrow: Any = None
    #: The lines on which the header comes again, as where two tables were joined.
    echoes: tuple[int, ...] = ()
    #: The lines of notes under the table.
    footnotes: tuple[int, ...] = ()
    #: All the file's cells, unless its format names its columns.
    grid: Grid | None = None
    #: In a transposed table, the line that each column comes from.
    column_lines: tuple[int, ...] = ()
    #: If rows such as Mean and SD have been blanked, the table that still has their cells.
    with_summaries: "Table | None" = None
    #: The nearest titles and footnotes, by line, which may name a unit; and the header's line.
    remarks: dict[int, list[str]] = field(default_factory=dict)
    header_line: int = 0

    def cells(self, place: int, count: int | None) -> list[Any]:
        """Return a column's first cells or, for None, all."""
        return self.part(place, slice(count))

    @cached_property
    def memory(self) -> dict[Any, Any]:
        """What `remembered` functions have found."""
        return {}

    @property
    def is_transposed(self) -> bool:
        return self.reading.transpose

    @cached_property
    def names(self) -> list[str]:
        return [name or f"x{place + 1}" for place, name in enumerate(self.header)]

    @cached_property
    def aliases(self) -> dict[int, str]:
        """The other name of each column that has one, as a channel has its marker's."""
        fields = () if self.arrow is None else self.arrow.schema
        each = enumerate((own.metadata or {}).get(b"alias", b"").decode() for own in fields)
        return {place: alias for place, alias in each if alias and alias != self.names[place]}

    def listed_names(self) -> str:
        """List the columns for a message, each with its alias."""
        names = list(self.names)
        for place, alias in self.aliases.items():
            names[place] += f" ({alias})"
        return listed(names, 40)

    def unit(self, place: int) -> str | None:
        """Return a column's unit, as the format records it or a single row of units gives it."""
        if self.arrow is not None:
            return (self.arrow.field(place).metadata or {}).get(b"unit", b"").decode() or None
        return self._stated_units.sure(place)

    def possible_units(self, place: int) -> list[PossibleUnit]:
        """Return what may be meant as the unit of a column that has no sure one."""
        return self._stated_units.possible(place)

    @cached_property
    def _stated_units(self) -> StatedUnits:
        return StatedUnits(self.header, self.subheads, self.remarks, self.header_line - 1)

    def codebook(self, place: int) -> Codebook | None:
        return None if self.arrow is None else Codebook.of(self.arrow.field(place))

    def transposed(self) -> "Table | None":
        """Return the table with the file's columns as its rows, if the format allows that."""
        return _transposed(self.grid, self.reading) if self.grid else None

    def notes(self) -> list[str]:
        """Say how the file was read, where that is more than a header over rows."""
        if self.is_transposed:
            notes = ["The samples are read from columns: a sample's line is its column's number."]
        else:
            notes = [
                f"Line {line} is read as part of the header, not data." for line in self.subheads
            ]
        if echoes := self.echoes:
            notes.append(f"The header comes again on line {listed(echoes, 5)}, which is left out.")
        if whole := self.with_summaries:
            lines = self.lines[self.is_blank & ~whole.is_blank].tolist()
            notes.append(
                f"A summary, such as a mean, is no sample: left out line {listed(lines, 5)}."
            )
        if self.footnotes:
            notes.append(f"From line {self.footnotes[0]} on, the file is read as notes, not data.")
        return notes

    def places(self, name: str) -> list[int]:
        """Case and spacing count only if they must."""
        exact, alike, _ = self._places_by_name
        return exact.get(name) or alike.get(key(name).lstrip("#"), [])

    def _places_by_alias(self, name: str) -> list[int]:
        return self._places_by_name[2].get(key(name), [])

    @cached_property
    def _places_by_name(self) -> list[dict[str, list[int]]]:
        """By the exact name, by its key, and by the key of an alias."""
        found: list[dict[str, list[int]]] = [{}, {}, {}]
        for place, name in enumerate(self.names):
            found[0].setdefault(name, []).append(place)
            found[1].setdefault(key(name), []).append(place)
        for place, alias in self.aliases.items():
            found[2].setdefault(key(alias), []).append(place)
        return found

    def has(self, name: str) -> bool:
        return bool(self.places(name) or self._places_by_alias(name))

    def place(self, name: str) -> int:
        if len(found := self.places(name)) > 1:
            raise InputError(f"More than one column is named {name!r}: rename one of them.")
        if len(found := found or self._places_by_alias(name)) > 1:
            own = listed([self.names[place] for place in found])
            raise InputError(f"{name!r} could be any of the columns {own}: name one of those.")
        if not found:
            raise InputError(self.lacks(name))
        return found[0]

    def lacks(self, *names: str, guesses: bool = True) -> str:
        note = "" if any(self.header) else " The file has no header."
        guess = did_you_mean(names[0], self.names) if guesses else ""
        missing = " or ".join(map(repr, names))
        return f"There is no column {missing}.{guess}{note} The columns are {self.listed_names()}."

    def where(self, row: int, place: int) -> str:
        if self.is_transposed:
            return (
                f"Line {self.column_lines[place]} ({self.names[place]!r}), column {self.lines[row]}"
            )
        return f"Line {self.lines[row]}, column {self.names[place]!r}"


def remembered(
    function: Callable[Concatenate[Table, Arguments], Result],
) -> Callable[Concatenate[Table, Arguments], Result]:
    """Work something out once for each table, and keep it only as long as the table."""

    @wraps(function)
    def once(table: Table, /, *arguments: Arguments.args, **none: Arguments.kwargs) -> Result:
        if (function, arguments) not in table.memory:
            table.memory[function, arguments] = function(table, *arguments, **none)
        found: Result = table.memory[function, arguments]
        return found

    return once


def open_table(path: str, reading: Reading | None = None, wanted: Sequence[str] = ()) -> Table:
    """Read a file, or standard input for "-". ``wanted`` names columns that it should have."""
    reading = reading or Reading()
    found = read_cells(path, reading)
    if not isinstance(found, Grid):
        if reading.transpose:
            raise InputError("This file's format names its columns, so it cannot be transposed.")
        return _named(found, reading)
    is_untold = reading.header is None
    if reading.transpose or (is_untold and transposing.names_are_in_rows(found, wanted)):
        return _transposed(found, reading)
    try:
        return _in_grid(found, reading, wanted)
    except Question as question:
        if not transposing.looks_transposed(found):
            raise
        answer = Answer("transpose", True, "read its columns as samples")
        raise Question(question.problem, *question.answers, answer) from None


def _transposed(grid: Grid, reading: Reading) -> Table:
    variables, samples, units_place, footnotes = transposing.layout(grid, reading.header or 0)

    def part(place: int, rows: slice) -> list[Any]:
        return [transposing.cell_at(variables[place].cells, sample) for sample in samples[rows]]

    units = [each.unit for each in variables]
    table = Table(
        [each.name for each in variables],
        part,
        np.array(samples, int) + 1,
        np.zeros(len(samples), bool),
        replace(reading, transpose=True),
        grid.separator,
        {units_place + 1: units} if any(units) else {},
        footnotes=footnotes,
        grid=grid,
        column_lines=tuple(each.line for each in variables),
    )
    return _without_summaries(table)


def _without_summaries(table: Table) -> Table:
    if not (found := summary_rows(table.part, len(table.header), table.reading.keep)):
        return table
    is_summary = np.zeros(len(table.lines), bool)
    is_summary[found] = True

    def part(place: int, rows: slice) -> list[Any]:
        cells = table.part(place, rows)
        for row in np.flatnonzero(is_summary[rows]).tolist():
            cells[row] = ""
        return cells

    return replace(table, part=part, is_blank=table.is_blank | is_summary, with_summaries=table)


def stored_values(arrow: Any, place: int, rows: slice = slice(None)) -> list[Any]:
    """Return an Arrow column's values, whatever labels they have, and missing codes too."""
    column = arrow.column(place)[rows]
    return list((widened_arrow(column) if column.type == "float32" else column).to_pylist())


def _named(arrow: Any, reading: Reading) -> Table:
    header = [re.sub(r"^__index_level_\d+__$", "", name.strip()) for name in arrow.column_names]

    def part(place: int, rows: slice) -> list[Any]:
        values, codebook = stored_values(arrow, place, rows), Codebook.of(arrow.field(place))
        return codebook.shown(values) if codebook else values

    lines = np.arange(1, len(arrow) + 1)
    table = Table(header, part, lines, np.zeros(len(arrow), bool), reading, arrow=arrow)
    has_titles = any("string" in str(kind) for kind in arrow.schema.types[:TITLE_COLUMNS])
    return _without_summaries(table) if has_titles else table


def _in_grid(grid: Grid, reading: Reading, wanted: Sequence[str]) -> Table:
    head, rows, lines = _head(grid), grid.rows, np.array(grid.lines)
    header_line = head.header(reading.header, wanted)
    head_lines = [header_line, *head.subheads(header_line)] if header_line else []
    body = _body(grid, head, head_lines)
    kept, lines = body.rows, lines[body.rows]
    header = list(map(unguarded, column_names(head.texts[header_line]))) if header_line else []
    if grid.separator and header:
        header = _with_row_names(header, [rows[row] for row in kept[:HEAD]], grid.separator)
        longer = ((rows[row], grid.lines[row]) for row in kept[rows.widths[kept] > len(header)])
        _require_even(header, header_line, longer, grid.separator)
    if grid.separator == " " and len(set(rows.widths[kept].tolist())) > 1:
        texts = [grid.texts[line - 1] for line in lines]
        aligned = _aligned([rows[row] for row in kept], texts, lines, head.numeric)
        rows, kept = PackedRows(aligned, is_text=True), np.arange(len(kept))

    def in_column(place: int, some: slice) -> list[Any]:
        if not len(own := kept[some]):
            return []
        cells = rows.column(place, own[0], own[-1] + 1)
        return cells if len(cells) == len(own) else [cells[row] for row in (own - own[0]).tolist()]

    order = _filled_places(header, rows, kept, in_column)
    require_size(len(kept), len(order))

    def picked(row: Sequence[Any]) -> list[str]:
        return [as_text(row[place]) if place < len(row) else "" for place in order]

    titles = [line for line in head.texts if line < header_line and line not in head_lines]
    remarks = {line: head.texts[line] for line in titles[-_MOST_REMARKS:]}
    remarks |= {grid.lines[row]: list(grid.rows[row]) for row in body.footnotes[:_MOST_REMARKS]}
    table = Table(
        picked(header),
        lambda column, some: in_column(order[column], some),
        lines,
        grid.rows.widths[body.rows] == 0,
        reading,
        grid.separator,
        {line: picked(head.texts[line]) for line in head_lines[1:]},
        echoes=body.echoes,
        footnotes=tuple(grid.lines[row] for row in body.footnotes),
        grid=grid,
        remarks={line: _as_remark(picked(row), row) for line, row in remarks.items()},
        header_line=header_line,
    )
    return _without_summaries(table)


def _as_remark(picked: list[str], whole: Sequence[Any]) -> list[str]:
    """A title that stands in the margin, left of every column, is still over them all."""
    return picked if any(picked) or not picked else [as_text(whole[0]), *picked[1:]]


class _Body(NamedTuple):
    """The rows of a file that are under the header, and are not comments."""

    rows: Ints
    #: The lines on which the header comes again, and the rows of notes at the foot.
    echoes: tuple[int, ...]
    footnotes: list[int]


def _body(grid: Grid, head: Head, head_lines: list[int]) -> _Body:
    rows, lines = grid.rows, np.array(grid.lines)
    first_line = max(head_lines) + 1 if head_lines else head.first_row()
    is_kept, is_blank = lines >= first_line, rows.widths == 0
    heads = {_keys(head.texts[line]) for line in head_lines}
    own = [rows[index] for index in np.flatnonzero(np.isin(lines, head_lines)).tolist()]
    names = {each for row in own for cell in row for each in (cell, f"\ufeff{cell}")} - {"", None}
    reordered, echoes = {tuple(sorted(each)) for each in heads}, []
    for index, (start, second) in enumerate(zip(rows.column(0), rows.column(1), strict=True)):
        if (start in names or (not start and second in names)) and is_kept[index]:
            if (found := _keys(rows[index])) in heads:
                is_kept[index] = False
                echoes.append(grid.lines[index])
            elif tuple(sorted(found)) in reordered:
                raise InputError(
                    f"The header comes again on line {grid.lines[index]}, with its columns in "
                    "another order. Put both tables in one order, or save them apart."
                )
        elif type(start) is str and "#" in start:
            is_kept[index] &= not _is_remark(list(map(as_text, rows[index])), 0 in head.numeric)
    end = len(rows)
    if sum(map(any, zip(*head.rows.values(), strict=False))) >= _NARROWEST_WITH_NOTES:
        end = first_footnote(rows, int(np.searchsorted(lines, first_line)))
    footnotes = (end + np.flatnonzero((is_kept & ~is_blank)[end:])).tolist()
    is_kept[np.flatnonzero(~is_blank[:end])[-1] + 1 :] = False
    return _Body(np.flatnonzero(is_kept), tuple(echoes), footnotes)


def _filled_places(
    header: list[str], rows: PackedRows, kept: Ints, column: Callable[[int, slice], list[Any]]
) -> list[int]:
    """Return the columns that have a name or a value."""
    widths = rows.widths[kept]
    reaching = len(widths) - np.cumsum(np.bincount(widths))  # the rows that go past each place
    found = {place for place, name in enumerate(header) if name}
    for place in range(int(widths.max(initial=0))):
        if reaching[place] <= _FEW_ROWS:
            # Only a stray long line goes this far, and it must not cost a pass for each cell.
            for row in (rows[index] for index in kept[widths > place]):
                found.update(each for each in range(place, len(row)) if as_text(row[each]))
            break
        if place not in found and any(map(as_text, column(place, slice(None)))):
            found.add(place)
    return sorted(found)


def _keys(row: Sequence[Any]) -> tuple[str, ...]:
    return tuple(filter(None, (key(as_text(cell).lstrip("\ufeff")) for cell in row)))


def _head(grid: Grid) -> Head:
    """However long the titles and comments run, the header is near the first wide row."""
    wide = (i for i, row in enumerate(grid.rows) if len(row) > 1 and str(row[0])[:1] != "#")
    start = next(wide, 0)
    near = slice(max(0, start - HEAD), start + HEAD)
    texts = (list(map(as_text, row)) for row in grid.rows[near])
    rows = {line: row for line, row in zip(grid.lines[near], texts, strict=True) if any(row)}
    if not rows:
        raise InputError("The table is empty: it has no rows.")
    # One very long line must not widen all the rest.
    lengths = sorted(map(len, rows.values()))
    width = min(lengths[-1], 2 * lengths[len(lengths) // 2] + HEAD)
    padded = {line: row + [""] * (width - len(row)) for line, row in rows.items()}
    return Head(padded, grid.separator == " ")


def _is_remark(texts: list[str], starts_with_numbers: bool) -> bool:
    could_be_data = any(texts[1:]) or re.fullmatch(r"#\w+", texts[0])  # such as the ID #A7
    return is_comment(texts) and (starts_with_numbers or not could_be_data)


def _with_row_names(header: list[str], rows: list[tuple[str, ...]], separator: str) -> list[str]:
    """Give a column of row names its place in the header, where R leaves it none."""
    header = header[: max(place for place, name in enumerate(header) if name) + 1]
    head = [row for row in rows[:HEAD] if row]
    if 2 * sum(len(row) == len(header) + 1 for row in head) <= len(head):
        return header
    names = [row[0].strip() for row in head]
    numbers = [int(name) for name in names if name.isdecimal() and len(name) < 20]
    # Between commas, whole numbers in no order may be the front halves of decimals.
    is_count = len(numbers) == len(names) and (separator != "," or numbers == sorted(numbers))
    is_names = len(set(names)) == len(names) and (is_count or not any(map(is_number, names)))
    return ["", *header] if is_names else header


def _require_even(
    header: list[str], header_line: int, longer: Iterable[tuple[Sequence[str], int]], separator: str
) -> None:
    """``longer`` are the rows that go past the header, each with its line."""
    for row, line in longer:
        if any(map(str.strip, row[len(header) :])):
            answer = Answer("header", line, f"take line {line} as the header")
            raise Question(
                f"Line {line} has {len(row)} cells, but the header on line {header_line} has "
                f"{len(header)}. A cell that holds the separator ({separator!r}), such as a "
                f"number with a decimal comma, must be in quotes.",
                *([] if any(map(is_number, row)) else [answer]),
            )


def _aligned(
    rows: list[tuple[str, ...]], texts: list[str], lines: Ints, numeric: list[int]
) -> list[tuple[str, ...]]:
    """Put the cells of a short row under their columns, by where they stand in the line."""

    def spans(text: str) -> list[tuple[int, int]]:
        return [cell.span() for cell in SPACED_CELL.finditer(text.expandtabs())]

    def is_padded(text: str) -> bool:
        return "  " in text or text.startswith(" ")

    width = max(map(len, rows), default=0)
    full = list(islice((t for row, t in zip(rows, texts, strict=True) if len(row) == width), HEAD))
    extents = np.array([spans(text) for text in full])
    columns = list(zip(extents[..., 0].min(axis=0), extents[..., 1].max(axis=0), strict=True))
    are_apart = all(left[1] <= right[0] for left, right in pairwise(columns))
    are_padded = any(map(is_padded, full))

    def placed(row: tuple[str, ...], text: str, line: int) -> tuple[str, ...]:
        under = [
            place
            for start, end in spans(text)
            for place, (left, right) in enumerate(columns)
            if start < right and left < end
        ]
        if (
            are_apart
            and (are_padded or is_padded(text))
            and len(set(under)) == len(under) == len(row)
        ):
            return tuple(row[under.index(p)] if p in under else "" for p in range(width))
        if all(place < len(row) and is_number(row[place]) for place in numeric):
            return row  # only words are missing, from its end
        raise InputError(
            f"Line {line} has {len(row)} cells where others have {width}, and its spacing does "
            "not show which is blank. Write NA in the blank cell."
        )

    each = zip(rows, texts, lines.tolist(), strict=True)
    return [row if len(row) == width else placed(row, text, line) for row, text, line in each]
