"""A rule's spreadsheet formula, on the cells that a table really has."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from hotpot.data.applying import apply_rule
from hotpot.data.files import FileSource, open_file
from hotpot.data.planning import TableReader
from hotpot.data.recipes import own_column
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
    located, places = apply_rule(model.rule, TableReader(source)).located, []
    for name, shown in zip(located.plan.plane.columns, model.columns, strict=False):
        own, prepared = own_column(located.plan.ways.get(name)), located.prepared.columns[name]
        if not (own and np.all(np.isnan(prepared) | np.isclose(prepared, own.values, ROUNDING, 0))):
            raise InputError(
                f"{shown} was converted, recalculated or worked out from other columns, which the "
                "spreadsheet formula does not do. The Excel table has the classes of these rows."
            )
        places.append(own.place)
    return places
