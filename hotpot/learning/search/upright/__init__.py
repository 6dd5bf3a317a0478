"""``learn="params"``: a formula or condition in the user's units, with no starting values."""
