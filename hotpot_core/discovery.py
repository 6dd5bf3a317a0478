"""Find the installed shapes and diagrams. One bad plugin harms no other."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pluggy
import sympy as sp

from hotpot_core import hookspecs
from hotpot_core.boundary import Boundary
from hotpot_core.diagram import Diagram
from hotpot_core.errors import CurveError, PluginWarning, did_you_mean
from hotpot_core.scheme import Scheme
from hotpot_core.version import __version__

CORE = "hotpot-core"
NAME = re.compile(r"[^\W\d][\w-]*")
RESERVED = ("auto", "x", "y")
_BUILT_IN = metadata.EntryPoint("sigmoid", "hotpot_core.sigmoid", "hotpot")


Offer = TypeVar("Offer", Boundary, Diagram, Scheme)


class Installed(NamedTuple, Generic[Offer]):
    """A shape or a diagram, and where it came from."""

    offer: Offer
    distribution: str
    version: str


@dataclass(frozen=True)
class Registry:
    """What is usable, by name, and a sentence about each thing left out."""

    curves: dict[str, Installed[Boundary]]
    diagrams: dict[str, Installed[Diagram]]
    schemes: dict[str, Installed[Scheme]]
    problems: list[str]

    @property
    def classifiers(self) -> dict[str, Installed[Scheme] | Installed[Diagram]]:
        """The schemes, and then the diagrams."""
        return {**self.schemes, **self.diagrams}


def discover(entry_points: Iterable[metadata.EntryPoint]) -> Registry:
    """Load each plugin, and call each hook, on its own: pluggy would stop at the first error."""
    curves: list[Installed[Boundary]] = []
    diagrams: list[Installed[Diagram]] = []
    schemes: list[Installed[Scheme]] = []
    problems: list[str] = []

    @contextmanager
    def guarded(what: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            problems.append(f"{what} is left out. {type(error).__name__}: {error}")

    for entry in entry_points:
        source = _source(entry)
        plugin = f"plugin {' '.join(source)} ({entry.value})"
        with guarded(f"The {plugin}"):
            hooks = _hooks_of(entry.load())
            with guarded(f"Every curve of the {plugin}"):
                curves += [
                    Installed(c, *source) for c in _offers(hooks.hotpot_boundaries, Boundary)
                ]
            with guarded(f"Every diagram of the {plugin}"):
                diagrams += [Installed(d, *source) for d in _offers(hooks.hotpot_diagrams, Diagram)]
            with guarded(f"Every scheme of the {plugin}"):
                schemes += [Installed(s, *source) for s in _offers(hooks.hotpot_schemes, Scheme)]
    by_kind = _by_name(curves, "curve", problems), _by_name(diagrams, "diagram", problems)
    for name in {each.offer.name for each in schemes} & by_kind[1].keys():
        problems.append(f"The scheme {name!r} is left out, since a diagram has that name.")
    schemes = [each for each in schemes if each.offer.name not in by_kind[1]]
    return Registry(*by_kind, _by_name(schemes, "scheme", problems), problems)


def _by_name(
    found: list[Installed[Offer]], kind: str, problems: list[str]
) -> dict[str, Installed[Offer]]:
    named = {}
    for name in sorted({each.offer.name for each in found}):
        rivals = [each for each in found if each.offer.name == name]
        # Between plugins neither wins, or installing one would change what a name means.
        rightful = [rival for rival in rivals if rival.distribution == CORE] or rivals
        if len(rightful) == 1:
            named[name] = rightful[0]
        if len(rivals) > 1:
            sources = " and ".join(sorted(rival.distribution for rival in rivals))
            outcome = "the built-in one is used" if name in named else "none of them is used"
            problems.append(f"The {kind} name {name!r} is repeated, by {sources}; {outcome}.")
    return named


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


def _hooks_of(plugin: object) -> Any:
    manager = pluggy.PluginManager("hotpot")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    manager.check_pending()
    if not manager.get_hookcallers(plugin):
        raise CurveError(
            "it has no function hotpot_boundaries or hotpot_diagrams with the @hookimpl decorator"
        )
    return manager.hook


def _offers(hook: Any, kind: type[Offer]) -> list[Offer]:
    [offers] = (hook() or [None]) if hook.get_hookimpls() else [[]]
    if not isinstance(offers, list | tuple) or not all(isinstance(each, kind) for each in offers):
        raise CurveError(f"{hook.name} must return a list of {kind.__name__}, not {offers!r}")
    for offer in offers:
        if not NAME.fullmatch(offer.name) or offer.name in RESERVED:
            what = "curve" if kind is Boundary else kind.__name__.lower()
            raise CurveError(f"{offer.name!r} cannot be a {what}'s name")
        if isinstance(offer, Boundary) and not offer.has_closed_form:
            raise CurveError(f"{offer.name!r} must be a formula, so that it can be checked")
    return list(offers)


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


def list_diagrams() -> list[str]:
    """Return the sorted names of the installed diagrams.

    Returns
    -------
    list of str
    """
    return list(registry().diagrams)


def list_schemes() -> list[str]:
    """Return the sorted names of the installed schemes.

    Returns
    -------
    list of str
    """
    return list(registry().schemes)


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
        return found.curves[name].offer
    related = "".join(f" {problem}" for problem in found.problems if str(name) in problem)
    raise CurveError(
        f"Unknown curve {name!r}.{did_you_mean(name, found.curves)} "
        f"Installed: {', '.join(found.curves)}. A formula must contain x.{related}"
    )


def as_boundary(
    curve: Any,
    params: dict[str, Any] | None = None,
    domain: str | None = None,
    covariates: tuple[str, ...] = (),
) -> Boundary:
    """Return the Boundary for a name, a formula, a sympy expression or a function."""
    if not isinstance(params, dict | None):
        raise CurveError(
            f"params must be a dict such as {{'a': 0.2, 'b': (0, 1)}}, not {params!r}."
        )
    if isinstance(curve, list | tuple | np.ndarray) or hasattr(curve, "vertices"):
        raise CurveError("A polygon has nothing to learn: write it down with define.")
    if isinstance(curve, str) and _is_name(curve.strip()):
        curve = get_boundary(curve.strip())
    if isinstance(curve, Boundary):
        return curve.with_settings(params, domain)
    is_formula = isinstance(curve, str | sp.Basic)
    name = " ".join(str(curve).split()) if is_formula else getattr(curve, "__name__", None)
    return Boundary(name or "function", curve, params or {}, domain=domain, covariates=covariates)


def installed_as(curve: Boundary) -> Boundary | None:
    """Return the installed curve of which this is a copy, perhaps with other settings."""
    found = registry().curves.get(curve.name)
    return found.offer if found and found.offer.formula == curve.formula else None


def _is_name(text: str) -> bool:
    """Words without an x are a name, however mistyped, and never a formula."""
    is_words = re.fullmatch(r"[^\W\d][\w\s.,-]*", text) and not re.search(r"\bx\b|x[²³]", text)
    return bool(is_words) or text in registry().curves
