"""Classes in order: one shape, moved once for each step, and fitted to all of them together."""
