"""What a plugin needs. The rest of the core is in its named modules."""

from hotpot_core.boundary import Boundary, Param
from hotpot_core.columns import Column, Whole
from hotpot_core.diagram import Diagram, Guide
from hotpot_core.diagram_file import read_diagram
from hotpot_core.discovery import get_boundary, list_boundaries, list_diagrams, list_schemes
from hotpot_core.errors import CurveError, FormulaError, HotpotError, InputError, PluginWarning
from hotpot_core.hookspecs import hookimpl
from hotpot_core.proofs import Report, check_boundary
from hotpot_core.scheme import Scheme
from hotpot_core.version import __version__
from hotpot_core.vocabulary import x, y

__all__ = [
    "Boundary",
    "Column",
    "CurveError",
    "Diagram",
    "FormulaError",
    "Guide",
    "HotpotError",
    "InputError",
    "Param",
    "PluginWarning",
    "Report",
    "Scheme",
    "Whole",
    "__version__",
    "check_boundary",
    "get_boundary",
    "hookimpl",
    "list_boundaries",
    "list_diagrams",
    "list_schemes",
    "read_diagram",
    "x",
    "y",
]
