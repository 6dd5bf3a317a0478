"""Find a table whose samples are columns, as journals print them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from hotpot.tables.cells import as_text, is_comment, is_number, is_text, key, unguarded
from hotpot.tables.formats.grid import HEAD, Grid, require_size
from hotpot.tables.prose import is_prose, stands_alone
from hotpot.tables.stated_units import bare_unit, units_in_title
from hotpot.units.vocabulary import is_unit, looks_like_unit
from hotpot_core import InputError

#: A title has words. A name such as Cr2O3 or LOI, alone on its row, only lacks its values.
_TITLE_WORD = re.compile(r"[^\W\d_]{4}")
#: A shorter name starts too many other words.
_SHORTEST_PREFIX = 3
_UNIT_HEADINGS = ("unit", "units")


class Variable(NamedTuple):
    """A row of the file, which is a column of the table."""

    line: int
    name: str
    #: The whole row, name and all.
    cells: Sequence[Any]
    unit: str = ""


class Transposition(NamedTuple):
    variables: list[Variable]
    #: The file's columns that hold samples, from 0.
    samples: list[int]
    #: The file's column that gives the units, in section titles or by itself.
    units_place: int
    footnotes: tuple[int, ...]


def cell_at(row: Sequence[Any], place: int) -> Any:
    return row[place] if place < len(row) else ""


def first_column(rows: Sequence[Sequence[Any]]) -> list[str]:
    left = _left_edge(rows)
    return [text for row in rows if (text := as_text(cell_at(row, left)))]


def names_are_in_rows(grid: Grid, wanted: Sequence[str]) -> bool:
    """Whether the first column has more of the wanted names than any possible header has."""
    wanted = [name for name in wanted if not re.fullmatch(r"x\d+", name)]  # these need no header
    rows = grid.rows[:HEAD]

    def found(texts: Sequence[str]) -> int:
        return sum(any(_starts_with(text, name) for text in texts) for name in wanted)

    names = first_column(rows) if wanted else []
    are_labels = 2 * len(set(names)) <= len(names)
    if are_labels or (count := found(names)) < min(2, len(wanted)):
        return False
    texts = (list(map(as_text, row)) for row in rows if not stands_alone(row))
    return all(found(row) < count for row in texts if not _is_measured(row))


def looks_transposed(grid: Grid) -> bool:
    """Whether the rows of numbers have names that differ by more than a serial number."""
    rows = [row for row in grid.rows[:HEAD] if _is_measured(row)]
    stems = {re.sub(r"\d", "", name) for name in first_column(rows) if is_text(name)}
    return len(rows) > 1 and 2 * len(stems) > len(rows)


def layout(grid: Grid, first_line: int) -> Transposition:
    """Sort the rows from ``first_line`` on into variables, section titles and notes."""
    require_size(int(grid.rows.widths.max(initial=0)), len(grid.rows))
    numbered = zip(grid.lines, grid.rows, strict=True)
    rows = {n: row for n, row in numbered if n >= first_line and any(map(as_text, row))}
    if grid.separator == " ":
        rows = _between_spaces(rows)
    full = [line for line, row in rows.items() if not _is_remark(row)]
    if not full:
        raise InputError("The table has no samples beside its first column.")
    top, bottom = full[0], full[-1]
    left = _left_edge([rows[line] for line in full])
    if grid.separator:
        rows[top] = _with_corner(rows[top], [rows[line] for line in full[1:]])
    variables = _variables({n: row for n, row in rows.items() if top <= n <= bottom}, left)
    if grid.separator == ",":
        _require_even(variables)
    samples = [
        place
        for place in range(left + 1, max(len(each.cells) for each in variables))
        if any(as_text(cell_at(each.cells, place)) for each in variables)
    ]
    units_place = left
    headed = [p for p in samples if key(as_text(cell_at(variables[0].cells, p))) in _UNIT_HEADINGS]
    if len(samples) > 1 and (headed or _holds_units(variables, samples[0])):
        units_place = (headed or samples)[0]
        samples.remove(units_place)
        variables = [_with_unit(each, units_place) for each in variables]
    return Transposition(
        variables, samples, units_place, tuple(line for line in rows if line > bottom)
    )


def _left_edge(rows: Sequence[Sequence[Any]]) -> int:
    wide = (row for row in rows[:HEAD] if not stands_alone(row))
    starts = (next((p for p, cell in enumerate(row) if as_text(cell)), None) for row in wide)
    return min((start for start in starts if start is not None), default=0)


def _starts_with(text: str, name: str) -> bool:
    if len(key(name)) >= _SHORTEST_PREFIX:
        return key(text).startswith(key(name))
    return key(re.split(r"[\W_]", text.lstrip("# "))[0]) == key(name)


def _is_measured(row: Sequence[Any]) -> bool:
    """Whether numbers are as common as words after a row's first cell."""
    texts = list(map(as_text, row[1:HEAD]))
    return sum(map(is_number, texts)) >= max(1, sum(map(is_text, texts)))


def _is_remark(row: Sequence[Any]) -> bool:
    """A row such as "# of spots,4,5" is data, but "# by XRF, 2019" is a comment."""
    is_data = _is_measured(row) and not str(row[1]).startswith(" ")
    return stands_alone(row) or (is_comment([as_text(row[0])]) and not is_data)


def _between_spaces(rows: dict[int, tuple[Any, ...]]) -> dict[int, tuple[Any, ...]]:
    """Put each title together again. A row of numbers must have all its cells."""
    widths = {line: len(row) for line, row in rows.items() if _is_measured(row)}
    width = max(widths.values(), default=0)
    for line, count in widths.items():
        if count < width:
            raise InputError(
                f"Line {line} has {count} cells where others have {width}. Write NA in a blank "
                "cell, and put quotes round a name that has spaces."
            )
    top = min(rows, default=0)  # which may lack a cell over the names
    return {
        line: row if len(row) == width or (line, len(row)) == (top, width - 1) else (" ".join(row),)
        for line, row in rows.items()
    }


def _with_corner(top: tuple[Any, ...], others: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    """Move the samples' names over their columns, where R writes no cell before them."""
    is_short = 2 * sum(len(row) == len(top) + 1 for row in others) > len(others)
    is_numbered = {bool(re.search(r"\d", cell)) for cell in top}
    are_alike = len(is_numbered) == 1 and all(map(as_text, top))  # unlike Sample and R1
    return ("", *top) if is_short and are_alike and not _is_measured(top) else top


def _variables(rows: dict[int, tuple[Any, ...]], left: int) -> list[Variable]:
    """Give each name its section's unit, until another title, or a name with another unit."""
    variables: list[Variable] = []
    unit, top = "", next(iter(rows.values()))
    for line, row in rows.items():
        name = unguarded(as_text(cell_at(row, left)))
        text = next(filter(None, map(as_text, row)))
        repeats_samples = bool(variables) and row[left + 1 :] == top[left + 1 :]
        if repeats_samples and name == variables[0].name:
            continue
        if repeats_samples and _title_unit(name) and _TITLE_WORD.search(name):
            unit = _title_unit(name)
        elif stands_alone(row) and _is_title(text, is_in_first_column=text == name):
            unit = _title_unit(text)
        elif not is_comment([text]) or not _is_remark(row):
            if not is_unit(name) and units_in_title(name) not in ([], [unit]):
                unit = ""
            variables.append(Variable(line, name, row, unit))
    return variables


def _is_title(text: str, is_in_first_column: bool) -> bool:
    if is_comment([text]):
        return False
    if _is_a_unit(text):
        return True
    if is_in_first_column:
        return bool(_TITLE_WORD.search(text))
    return bool(_title_unit(text)) or is_prose(text)


def _is_a_unit(text: str) -> bool:
    """K and V, on their own, are elements."""
    return is_unit(bare_unit(text)) and not text.isupper()


def _title_unit(title: str) -> str:
    units = units_in_title(title)
    return units[0] if len(units) == 1 else ""


def _holds_units(variables: list[Variable], place: int) -> bool:
    texts = [as_text(cell_at(each.cells, place)) for each in variables]
    if any(key(text) in _UNIT_HEADINGS for text in texts):
        return True
    beside_numbers = [
        text
        for text, each in zip(texts, variables, strict=True)
        if text.strip("-–—") and _is_measured(each.cells[place:])
    ]
    is_mostly_units = 2 * sum(map(looks_like_unit, map(bare_unit, beside_numbers))) > len(
        beside_numbers
    )
    return is_mostly_units and not any(map(is_number, beside_numbers))


def _with_unit(variable: Variable, place: int) -> Variable:
    text = as_text(cell_at(variable.cells, place))
    # A name that is merged over both columns is no unit, and nor is the column's own heading.
    is_given = text.strip("-–—") and key(text) not in (*_UNIT_HEADINGS, key(variable.name))
    return variable._replace(unit=text) if is_given else variable


def _require_even(variables: list[Variable]) -> None:
    """Refuse the extra cells that decimal commas make, which would shift the later samples."""
    widths = [len(each.cells) for each in variables if not _is_measured(each.cells)]
    width = max([len(variables[0].cells), *widths])
    for each in variables:
        if any(map(as_text, each.cells[width:])) and widths:
            raise InputError(
                f"Line {each.line} has {len(each.cells)} cells, but the samples' names take "
                f"{width}. Name every sample, and put quotes round a cell that holds a comma."
            )
