"""Igneous rocks: their names, series and settings."""

from hotpot_core import Diagram, Scheme, hookimpl
from hotpot_diagrams_rocks import altered, basalts, granites, major, modal, series


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    return [
        *major.DIAGRAMS,
        *series.DIAGRAMS,
        *modal.DIAGRAMS,
        *altered.DIAGRAMS,
        *basalts.DIAGRAMS,
        *granites.DIAGRAMS,
    ]


@hookimpl
def hotpot_schemes() -> list[Scheme]:
    return [major.IUGS]
