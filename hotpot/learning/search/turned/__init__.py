"""``learn="all"``: move, size and turn a shape in scaled coordinates."""
