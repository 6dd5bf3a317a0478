"""The kinds of fit, each from rows to a rule, and then to its draws."""
