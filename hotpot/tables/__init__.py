"""Tables as spreadsheets and instruments save them. docs/tables.md gives the rules."""

from hotpot.tables.cells import Reading
from hotpot.tables.table import Table, open_table

__all__ = ["Reading", "Table", "open_table"]
