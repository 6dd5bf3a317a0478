"""A rule as text, LaTeX, code, a picture or a saved file. Nothing here knows of a model."""
