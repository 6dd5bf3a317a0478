"""The tables that the page offers."""

from pathlib import Path

from hotpot.app.choices import Values

_HERE = Path(__file__).parent
_LINES = ("NII", "Ha", "OIII", "Hb")

#: Each one's title, and the choices that it is first run with.
EXAMPLES: dict[str, tuple[str, Values]] = {
    "penguin_species.csv": ("Penguins: three species, by their bills", {}),
    "markers.csv": (
        "Two markers of a cancer (made up)",
        {"x_scale": "log", "y_scale": "log", "positive": "cancer"},
    ),
    "basalts.csv": ("Basalts, by titanium and vanadium (made up)", {}),
    "cells.csv": ("Blood cells, by their scatter (made up)", {}),
    "clinic.csv": (
        "Stages of a disease, which move with age (made up)",
        {
            "label": "stage",
            "is_ordered": True,
            "covariate:0": "age",
            "rank:0": "mild",
            "rank:1": "moderate",
        },
    ),
    "lavas.csv": ("Lavas, on the published diagrams (made up)", {"task": "diagram", "by": "Suite"}),
    "spectra.csv": (
        "Galaxies' lines, with their errors (made up)",
        {"task": "diagram", **{f"error:{line}": f"{line}_err" for line in _LINES}},
    ),
}


def example(name: str) -> Path:
    """A wheel has the examples beside this file, and a checkout has them at its top."""
    own = _HERE / "tables" / name
    return own if own.exists() else _HERE.parents[1] / "examples" / name
