"""How well a rule does: confusion, rates, intervals and folds."""
