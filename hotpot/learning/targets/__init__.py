"""Moving a boundary until it meets a rate on new rows."""
