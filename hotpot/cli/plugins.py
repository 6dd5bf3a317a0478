"""The commands about the curves and diagrams themselves."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import sympy as sp
from typer import Argument, Exit, Option

from hotpot.api.defining import get_diagram, load
from hotpot.cli.options import Given, require_apart, say
from hotpot.cli.parsing import Group, expanding
from hotpot.cli.scaffold import DEFAULT_FORMULA, scaffold_curve, scaffold_diagram
from hotpot.jobs.catalogue import diagrams_about
from hotpot.jobs.job import Constrained
from hotpot.measuring.wording import aligned_lines, printable, share
from hotpot.models.records import is_diagram
from hotpot_core import (
    InputError,
    check_boundary,
    list_boundaries,
    list_diagrams,
    list_schemes,
)
from hotpot_core.discovery import as_boundary, registry

_CURVE_HELP = "A curve's or a diagram's name or file, a formula in x, or a condition in x and y."


def list_plugins(
    words: Annotated[
        list[str] | None,
        Argument(metavar="[WORD]...", help="List only the diagrams that have all these words."),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="PATH", help="Save a gallery of the curves.")
    ] = None,
) -> None:
    """List the installed curves, with what is proved of each, and the diagrams by subject.

    A word is looked for in each diagram's name, subject, description, source, columns and fields.

    \b
    Examples:
      hotpot list --plot gallery.png
      hotpot list pearce granite
    """
    require_apart([], [plot])
    sections = [] if words else [_curve_lines()]
    sections += [
        [printable(subject), *(f"  {line}" for line in aligned_lines(rows))]
        for subject, rows in _by_subject(words or []).items()
    ]
    if not sections:
        raise InputError(f"No installed diagram has {' and '.join(map(repr, words or ()))}.")
    print("\n\n".join("\n".join(lines) for lines in sections))
    if plot:
        from hotpot.output.figures.gallery import gallery_axes, plot_gallery
        from hotpot.output.figures.style import offscreen, save_figure

        save_figure(
            plot_gallery(ax=gallery_axes(offscreen(), len(list_boundaries()))).figure, plot, dpi=100
        )
        say(f"Saved {plot}")


def _curve_lines() -> list[str]:
    table = [("name", "continuous", "symmetry", "distribution", "formula")]
    for name, (curve, distribution, version) in registry().curves.items():
        report = check_boundary(curve)
        symmetry = report.symmetry or "undecided"
        if curve.symmetry and getattr(report, curve.symmetry).holds is False:
            symmetry = f"not {curve.symmetry} as claimed"
        formula = printable(curve.formula) + (f" for {curve.domain}" if curve.domain else "")
        table.append(
            (name, report.continuity.status, symmetry, f"{distribution} {version}", formula)
        )
    return aligned_lines(table)


def _by_subject(words: list[str]) -> dict[str, list[tuple[str, str]]]:
    """Return each diagram's name and description, under its subject and its distribution."""
    found = defaultdict(list)
    for name in diagrams_about(words):
        diagram, distribution, version = registry().classifiers[name]
        heading = f"{diagram.subject or 'other diagrams'} ({distribution} {version})"
        found[heading].append((name, printable(diagram.description or diagram.citation)))
    return dict(sorted(found.items()))


def show(
    curve: Annotated[str, Argument(metavar="CURVE", help=_CURVE_HELP)],
    latex: Annotated[bool, Option("--latex", help="Print LaTeX.")] = False,
) -> None:
    """Print a curve as mathematics, or a diagram's rule and source.

    \b
    Example:
      hotpot show sigmoid --latex
    """
    if curve in list_schemes() and not latex:
        print(get_diagram(curve))
        return
    if is_diagram(curve):
        print(load(curve).latex() if latex else load(curve))
        return
    boundary = as_boundary(curve)
    if latex:
        print(boundary.latex())
        return
    # sympy would print what is inside a Max as flat text.
    expr = boundary.expr.replace(sp.Max, sp.Function("max")).replace(sp.Min, sp.Function("min"))
    equation = (
        expr
        if boundary.is_condition
        else sp.Eq(sp.Function("f")(sp.Symbol("x")), expr, evaluate=False)
    )
    print(boundary.name + (f": {printable(boundary.description)}" if boundary.description else ""))
    print(f"\n{sp.pretty(equation, use_unicode='utf' in (sys.stdout.encoding or '').lower())}\n")
    for name, param in boundary.params.items():
        freedom = "fixed" if param.fixed else "free from {:g} to {:g}".format(*param.bounds)
        print(f"{name} = {param.value:g}, {freedom}")
    if boundary.domain:
        print(f"domain: {boundary.domain}")
    if boundary.symmetry:
        print(f"claims to be {boundary.symmetry}")


@expanding(settings=Group(Constrained))
def check(
    curve: Annotated[
        str | None, Argument(metavar="[CURVE]", help=f"{_CURVE_HELP} Default: all installed.")
    ] = None,
    interval: Annotated[
        tuple[float, float] | None,
        Option(metavar="LOW HIGH", help="The x to check. Default: the curve's domain."),
    ] = None,
    *,
    settings: Given,
) -> None:
    """Prove or refute a curve's continuity and symmetry, or look for faults in a diagram.

    Exits with 1 if a curve is discontinuous or lacks the symmetry that it claims, if a diagram
    has a field that cannot be reached or polygons that do not fit together or, when checking
    them all, if a plugin could not be loaded.

    \b
    Examples:
      hotpot check sigmoid
      hotpot check 'tanh(x/k)' --param k=0.1:3
    """
    from hotpot.api.checking import check_diagram  # which loads shapely

    if curve is None and settings:
        raise InputError("--param and --domain need a curve to apply to.")
    faults = []
    if is_diagram(curve) and (settings or interval):
        raise InputError("--param, --domain and --interval are for a curve, not a diagram.")
    for name in list_boundaries() if curve is None else [] if is_diagram(curve) else [curve]:
        report = check_boundary(as_boundary(name, **settings), interval)
        print(report, end="\n\n" if curve is None else "\n")
        faults += [f"{report.boundary.name} is {fault}" for fault in report.faults]
    for name in list_diagrams() if curve is None else [curve] * is_diagram(curve):
        print(found := check_diagram(name), end="\n\n" if curve is None else "\n")
        faults += [f"in {name}, {fault.splitlines()[0]}" for fault in found.faults]
    for fault in faults:
        say(f"hotpot: {fault}")
    if faults or (curve is None and registry().problems):  # each of which has had its warning
        raise Exit(1)


@expanding(settings=Group(Constrained))
def new(
    name: Annotated[str, Argument(metavar="NAME", help="The plugin's name, in lower case.")],
    formula: Annotated[
        str, Option(metavar="F", help="A formula in x, or a condition in x and y.")
    ] = DEFAULT_FORMULA,
    *,
    settings: Given,
    diagram: Annotated[bool, Option("--diagram", help="Write a diagram, not a curve.")] = False,
) -> None:
    """Write a plugin, hotpot-boundary-NAME/ or hotpot-diagrams-NAME/, ready to install.

    A parameter that you do not set starts at 1, and is bounded by 0.1 and 3.

    \b
    Examples:
      hotpot new softsign --formula 'x / (k + abs(x))'
      hotpot new mine --diagram
    """
    if not diagram:
        folder = scaffold_curve(name, formula, settings.get("params", {}), settings.get("domain"))
    elif settings or formula != DEFAULT_FORMULA:
        raise InputError("--formula, --param and --domain are for a curve, not a diagram.")
    else:
        folder = scaffold_diagram(name)
    print(f"Wrote {folder}. Next:\n  pip install ./{folder} pytest\n  pytest {folder}")


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="Where to put the pictures.")
    ] = Path("hotpot-demo"),
) -> None:
    """Redo the original R package's demo.

    Every curve is turned to fit random labels, and then a true S.

    \b
    Example:
      hotpot demo -o hotpot-demo
    """
    from hotpot.api.demo import demo

    output.mkdir(parents=True, exist_ok=True)
    picture, gif = output / "demo.png", output / "turning.gif"
    models = demo(picture, gif, progress=True)
    table = [("curve", *models)]
    for pair in zip(*models.values(), strict=True):
        fits = (f"{share(model.accuracy)} at {model.angle:4.0f} degrees" for model in pair)
        table.append((pair[0].boundary.name, *fits))
    print(*aligned_lines(table), sep="\n")
    print("\nWhatever the data, the sigmoid's boundary is an S. Only the accuracy says if it fits.")
    say(f"Saved {picture} and {gif}")
