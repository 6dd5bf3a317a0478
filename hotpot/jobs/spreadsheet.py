"""A rule's spreadsheet formula, on the cells that a table really has."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from hotpot.data.features import plane_for
from hotpot.data.files import FileSource, open_file
from hotpot.data.locating import locate
from hotpot.models.model import Model
from hotpot.rules.slack import ROUNDING
from hotpot.tables import Reading
from hotpot.tables.writing import Copy, encode
from hotpot_core import InputError


def formula_for(
    model: Model, source: FileSource, copy: Callable[[], Copy], probability: bool = False
) -> str:
    """Return the formula for the first row, and under it a sentence on where it goes.

    A file that no spreadsheet shows as it was read has its ``copy``, as a workbook, in its place.
    """
    from openpyxl.utils import get_column_letter

    sheet = "your own sheet"
    if not source.table.sheet_places:
        sheet = "the Excel table that is downloaded beside it"
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "copy.xlsx").write_bytes(encode(copy(), path))
            source = open_file(str(path), Reading(header=1))
    table, row = source.table, int(source.lines[0])
    places = _places_as_they_stand(model, source)
    cells = [f"{get_column_letter(table.sheet_places[place] + 1)}{row}" for place in places]
    read = ", ".join(
        f"{table.names[p]!r} from {cell}" for p, cell in zip(places, cells, strict=True)
    )
    formula = model.export("excel", cells=cells, probability=probability).rstrip("\n")
    return (
        f"{formula}\n\nIt reads {read}. Paste it into an empty cell of row {row} of {sheet}, and "
        "fill down. It takes each cell as it stands, even a code such as -9999."
    )


def _places_as_they_stand(model: Model, source: FileSource) -> list[int]:
    plane, _ = plane_for(source, model.rule.plane)
    located, places = locate(source, plane, is_lenient=True), []
    for name in plane.columns:
        found, prepared = located.preparer.match(name), located.columns[name].numbers
        if found and found.place in located.places:
            as_read = located.preparer.as_read(found.place)
            is_same = np.isnan(prepared) | np.isclose(prepared, as_read, atol=0, rtol=ROUNDING)
            found = found if is_same.all() else None
        if not found:
            raise InputError(
                f"{name} was converted, recalculated or worked out from other columns, which the "
                "spreadsheet formula does not do. The Excel table has the classes of these rows."
            )
        places.append(found.place)
    return places
