"""Find the installed curves. One bad plugin harms no other."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import pluggy
import sympy as sp

from hotpot_core import hookspecs
from hotpot_core.boundary import Boundary
from hotpot_core.errors import CurveError, PluginWarning, did_you_mean
from hotpot_core.version import __version__

CORE = "hotpot-core"
NAME = re.compile(r"[^\W\d][\w-]*")
RESERVED = ("auto", "x", "y")
_BUILT_IN = metadata.EntryPoint("sigmoid", "hotpot_core.sigmoid", "hotpot")


class Installed(NamedTuple):
    """A curve and where it came from."""

    boundary: Boundary
    distribution: str
    version: str


@dataclass(frozen=True)
class Registry:
    """The usable curves by name, and a sentence about each thing left out."""

    curves: dict[str, Installed]
    problems: list[str]


def discover(entry_points: Iterable[metadata.EntryPoint]) -> Registry:
    """Load each plugin on its own: pluggy's loader would stop at the first that raises."""
    offers: defaultdict[str, list[Installed]] = defaultdict(list)
    problems = []
    for entry in entry_points:
        source = _source(entry)
        try:
            for boundary in _curves_of(entry.load()):
                offers[boundary.name].append(Installed(boundary, *source))
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            problems.append(f"The plugin {' '.join(source)} ({entry.value}) is left out. {cause}")
    curves = {}
    for name, rivals in sorted(offers.items()):
        # Between plugins neither wins, or installing one would change what a name means.
        rightful = [rival for rival in rivals if rival.distribution == CORE] or rivals
        if len(rightful) == 1:
            curves[name] = rightful[0]
        if len(rivals) > 1:
            sources = " and ".join(sorted(rival.distribution for rival in rivals))
            outcome = "the built-in one is used" if name in curves else "none of them is used"
            problems.append(f"The curve name {name!r} is repeated, by {sources}; {outcome}.")
    return Registry(curves, problems)


def installed_plugins() -> Iterator[metadata.EntryPoint]:
    """Yield each plugin module once. A distribution that is damaged hides no other."""
    seen = set()
    for distribution in metadata.distributions():
        with suppress(Exception):
            for entry in distribution.entry_points.select(group="hotpot"):
                if entry.value not in seen and not _is_leftover(entry):
                    seen.add(entry.value)
                    yield entry


def _source(entry: metadata.EntryPoint) -> tuple[str, str]:
    """Return the distribution's name and version, or the module's name if they are lost."""
    if entry.dist is None:
        return CORE, __version__
    with suppress(Exception):
        if "Name" in (fields := entry.dist.metadata):
            return fields["Name"], fields["Version"]
    return entry.module, "of unknown version"


def _is_leftover(entry: metadata.EntryPoint) -> bool:
    """Whether it comes from a folder such as ~otpot.dist-info, left by an interrupted pip."""
    folder = getattr(entry.dist, "_path", "")  # importlib.metadata has no public name for it
    return Path(str(folder)).name.startswith("~")


def _curves_of(plugin: object) -> list[Boundary]:
    manager = pluggy.PluginManager("hotpot")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    manager.check_pending()
    if not manager.hook.hotpot_boundaries.get_hookimpls():
        raise CurveError("it has no function hotpot_boundaries with the @hookimpl decorator")
    [curves] = manager.hook.hotpot_boundaries() or [None]
    if not isinstance(curves, list | tuple) or not all(isinstance(c, Boundary) for c in curves):
        raise CurveError(f"hotpot_boundaries must return a list of Boundary, not {curves!r}")
    for curve in curves:
        if not NAME.fullmatch(curve.name) or curve.name in RESERVED:
            raise CurveError(f"{curve.name!r} cannot be a curve's name")
        if not curve.has_closed_form:
            raise CurveError(f"{curve.name!r} must be a formula, so that it can be checked")
    return list(curves)


@cache
def registry() -> Registry:
    """Return this process's curves, warning once of each problem."""
    found = discover([_BUILT_IN, *installed_plugins()])
    for problem in found.problems:
        warnings.warn(problem, PluginWarning, stacklevel=3)
    return found


def list_boundaries() -> list[str]:
    """Return the sorted names of the installed curves.

    Returns
    -------
    list of str

    Examples
    --------
    >>> "sigmoid" in list_boundaries()
    True
    """
    return list(registry().curves)


def get_boundary(name: str) -> Boundary:
    """Return the installed curve of that name.

    Parameters
    ----------
    name : str
        One of `list_boundaries`.

    Returns
    -------
    Boundary

    Examples
    --------
    >>> get_boundary("sigmoid")
    sigmoid: f(x) = -1/2 + 1/(1 + exp(-x/b)), b = 0.2
    """
    found = registry()
    if name in found.curves:
        return found.curves[name].boundary
    related = "".join(f" {problem}" for problem in found.problems if str(name) in problem)
    raise CurveError(
        f"Unknown curve {name!r}.{did_you_mean(name, found.curves)} "
        f"Installed: {', '.join(found.curves)}. A formula must contain x.{related}"
    )


def as_boundary(
    curve: Any, params: dict[str, Any] | None = None, domain: str | None = None
) -> Boundary:
    """Return the Boundary for a name, a formula, a sympy expression or a function."""
    if not isinstance(params, dict | None):
        raise CurveError(
            f"params must be a dict such as {{'a': 0.2, 'b': (0, 1)}}, not {params!r}."
        )
    if isinstance(curve, str) and _is_name(curve.strip()):
        curve = get_boundary(curve.strip())
    if isinstance(curve, Boundary):
        return curve.with_settings(params, domain)
    is_formula = isinstance(curve, str | sp.Basic)
    name = " ".join(str(curve).split()) if is_formula else getattr(curve, "__name__", None)
    return Boundary(name or "function", curve, params or {}, domain=domain)


def installed_as(curve: Boundary) -> Boundary | None:
    """Return the installed curve of which this is a copy, perhaps with other settings."""
    found = registry().curves.get(curve.name)
    return found.boundary if found and found.boundary.formula == curve.formula else None


def _is_name(text: str) -> bool:
    """Words without an x are a name, however mistyped, and never a formula."""
    is_words = re.fullmatch(r"[^\W\d][\w\s.,-]*", text) and not re.search(r"\bx\b|x[²³]", text)
    return bool(is_words) or text in registry().curves
