"""Tables as spreadsheets and instruments save them. docs/tables.md gives the rules."""

from hotpot.tables.layout import Table, read_table
from hotpot.tables.source import Reading

__all__ = ["Reading", "Table", "read_table"]
