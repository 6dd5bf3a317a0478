"""From arrays and frames to checked rows."""
