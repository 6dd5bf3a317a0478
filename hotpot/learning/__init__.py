"""From rows and a shape to a rule, with what fitting found out about it."""
