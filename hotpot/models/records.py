"""Rules that are written down, not learned: by `define`, in a plugin, or in a file."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from hotpot.options.voice import spelled
from hotpot.output.guides import checked_guide, vertices_on_axes
from hotpot.output.presentation import Presentation
from hotpot.output.saved import Record, read_record
from hotpot.rules import Plane, Region, Rule
from hotpot.rules.classes import class_array, in_order, plain_label
from hotpot.rules.conditions import is_helper, words_in
from hotpot.rules.covariates import require_used, with_symbols, with_typical
from hotpot.rules.meanings import Meanings
from hotpot.rules.names import in_x_and_y, quoted
from hotpot.rules.polygon import Polygon, polygon
from hotpot.rules.procedure import NoAxes, Procedure, diagram_in
from hotpot.rules.read_plane import read_plane
from hotpot.rules.rule import MAX_REGIONS
from hotpot_core import (
    Column,
    CurveError,
    Diagram,
    FormulaError,
    InputError,
    Scheme,
    list_boundaries,
    list_diagrams,
    list_schemes,
    read_diagram,
)
from hotpot_core.discovery import NAME, as_boundary, registry
from hotpot_core.errors import did_you_mean, listed
from hotpot_core.formula import write_formula


def defined(regions: Any, otherwise: Any, plane: Plane, name: str, undecided: Any = None) -> Record:
    try:
        pairs = [
            (plain_label(a), b)
            for a, b in (regions.items() if isinstance(regions, Mapping) else regions)
        ]
        labels = [*(label for label, _ in pairs), plain_label(otherwise)]
        distinct = list(dict.fromkeys(labels))
    except (TypeError, ValueError):
        raise InputError(f"regions must be like {{'high': 'y > 2*x'}}, not {regions!r}.") from None
    if len(distinct) < 2 or None in distinct or len(pairs) > MAX_REGIONS:
        raise InputError(
            f"A rule needs from 1 to {MAX_REGIONS} regions, and two different labels or more, "
            "none of them None."
        )
    distinct = [distinct[place] for place in in_order(distinct)]
    if has_grey_zone := undecided is not None:
        distinct = _with_last(distinct, plain_label(undecided))
    codes = tuple(map(distinct.index, labels))
    found = tuple(_region(label, condition, plane) for label, condition in pairs)
    require_used(plane.covariates, [region.shape for region in found])
    positive = next(c for c in codes if c < 2) if len(distinct) - has_grey_zone == 2 else None
    rule = Rule(plane, class_array(distinct), found, codes, positive, has_grey_zone=has_grey_zone)
    return Record(str(name), rule, rule, None, (), Presentation())


def _with_last(labels: list[Any], undecided: Any) -> list[Any]:
    if undecided not in labels or len(labels) != 3:
        raise InputError(
            f"A grey zone lies between two classes, so {undecided!r} must be one of three labels. "
            f"The rule has {listed(labels)}."
        )
    return sorted(labels, key=lambda label: label == undecided)


def is_diagram(name: Any) -> bool:
    """Whether it is an installed diagram's name, or a file's, and so no curve."""
    if isinstance(name, str | os.PathLike) and Path(name).suffix.lower() in (".toml", ".json"):
        return True
    return isinstance(name, str) and name in list_diagrams() and name not in list_boundaries()


def is_diagram_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".toml"


def source_of(name: str, rule: Rule) -> Diagram | None:
    """Return the installed diagram that a rule is, if it is one."""
    found = registry().diagrams.get(name)
    own = of_diagram(found.offer).rule.regions if found else ()
    is_same = [each.shape for each in own] == [each.shape for each in rule.regions]
    return found.offer if found and is_same else None


def _installed(name: str) -> Diagram:
    found = registry()
    if name not in found.diagrams:
        related = "".join(f" {problem}" for problem in found.problems if "diagram" in problem)
        if name in found.schemes:
            raise InputError(f"{name} is a scheme of several diagrams, with no plane of its own.")
        guess = did_you_mean(name, [*found.diagrams, *found.schemes])
        others = "" if guess else f" Installed: {', '.join(found.diagrams) or 'none'}."
        raise InputError(f"Unknown diagram {name!r}.{guess}{others}{related}")
    diagram: Diagram = found.diagrams[name].offer
    return diagram


def installed_diagram(name: str) -> Record:
    return of_diagram(_installed(name))


def diagram_plane(name: str) -> Plane:
    """Return a diagram's or a scheme's plane without its conditions, which are slow to read."""
    if name in registry().schemes:
        return _columns_of_scheme(registry().schemes[name].offer)
    return _bare_plane(_installed(name))


@contextmanager
def _blaming(offer: Diagram | Scheme) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, AttributeError) as error:
        kind = type(offer).__name__.lower()
        raise InputError(f"The {kind} {offer.name!r} is faulty. {error}") from None


def _meanings(offer: Diagram | Scheme) -> Meanings:
    """A scheme's columns mean what they do in its diagrams, unless it says otherwise."""
    if isinstance(offer, Diagram):
        whole = _installed(offer.whole).whole if isinstance(offer.whole, str) else offer.whole
        if isinstance(whole, str) or (offer.whole and not whole):
            raise InputError(f"{offer.whole} has no whole of its own.")
        return Meanings(_columns(offer), whole).with_units(offer.units)
    theirs = (c for name in _diagrams_of(offer) for c in diagram_plane(name).meanings.columns)
    by_name = {column.name: column for column in (*theirs, *offer.columns)}
    return Meanings(tuple(by_name.values()), offer.whole)


def _columns(diagram: Diagram) -> tuple[Column, ...]:
    """Its own take the place of any of the same name that it borrows."""
    given = [diagram.columns] if isinstance(diagram.columns, str) else diagram.columns
    own = [each for each in given if not isinstance(each, str)]
    borrowed = {c.name: c for name in given if isinstance(name, str) for c in _lent_by(name)}
    return (*(each for name, each in borrowed.items() if name not in {c.name for c in own}), *own)


def _lent_by(name: str) -> list[Column]:
    """Where a plugin's diagrams differ on a column, it is as most of them have it."""
    lenders = defaultdict(list)
    for own, (diagram, distribution, _) in registry().diagrams.items():
        for key in {own, distribution, distribution.removeprefix("hotpot-diagrams-")}:
            lenders[key].append(diagram)
    if name not in lenders:
        raise InputError(
            f"No plugin or diagram {name!r} is installed.{did_you_mean(name, lenders)}"
        )
    counts = Counter(c for each in lenders[name] for c in each.columns if isinstance(c, Column))
    return [column for column, _ in reversed(counts.most_common())]


@lru_cache(maxsize=256)
def _bare_plane(diagram: Diagram) -> Plane:
    with _blaming(diagram):
        plane = read_plane(diagram.features, diagram.axes, covariates=diagram.covariates)
        plane = replace(plane, covariates=with_typical(plane.covariates, diagram.at))
        return replace(plane, meanings=_meanings(diagram).needed_for(plane.columns).checked())


def _with_conditions(
    plane: Plane, offer: Diagram | Scheme, above: tuple[str, ...], **others: Any
) -> tuple[Plane, dict[str, Record]]:
    """Return it with the diagrams that its conditions name. ``above`` are waiting for this one."""
    meanings = replace(
        _meanings(offer),
        excludes=tuple(offer.excludes.items()),
        cautions=tuple(offer.cautions.items()),
        **others,
    )
    names = [name for text in meanings.conditions for name, _ in words_in(text)]
    names += _passed_on(offer) if isinstance(offer, Scheme) else []
    own = _columns(offer) if isinstance(offer, Diagram) else offer.columns
    described, records = {each.name for each in own}, {}
    for name in dict.fromkeys(names):
        if name in (*above, offer.name):
            raise InputError(f"Its conditions go round in a circle, by way of {name}.")
        if name in registry().diagrams and name not in described:
            records[name] = of_diagram(_installed(name), (*above, offer.name))
    meanings = replace(meanings, related=tuple((n, own.rule) for n, own in records.items()))
    return replace(plane, meanings=meanings.needed_for(plane.columns).checked()), records


def _steps(scheme: Scheme) -> tuple[tuple[str, str], ...]:
    pairs = scheme.steps.items() if isinstance(scheme.steps, Mapping) else scheme.steps
    return tuple((label, text) for label, text in pairs)


def _passed_on(scheme: Scheme) -> list[str]:
    """Return the diagrams whose own classes a scheme gives."""
    labels = [*(label for label, _ in _steps(scheme)), scheme.otherwise]
    return list(filter(None, map(diagram_in, labels)))


def _words_of(scheme: Scheme) -> set[str]:
    """The texts are only searched, since most tables are of other things."""
    return {word for _, text in _steps(scheme) for word in re.findall(r"[\w-]+", text)}


def _diagrams_of(scheme: Scheme) -> list[str]:
    names = {*_words_of(scheme), *_passed_on(scheme)}
    return [name for name in registry().diagrams if name in names]


@lru_cache(maxsize=64)
def _columns_of_scheme(scheme: Scheme) -> Plane:
    """A table must have those of each of its diagrams, and those that its steps test."""
    with _blaming(scheme):
        theirs = (c for name in _diagrams_of(scheme) for c in diagram_plane(name).columns)
        words = _words_of(scheme)
        own = (c.name for c in scheme.columns if c.name in words and not is_helper(c.name))
        columns = tuple(dict.fromkeys([*theirs, *own]))
        return NoAxes(columns, meanings=_meanings(scheme).needed_for(columns).checked())


@lru_cache(maxsize=64)
def of_scheme(scheme: Scheme) -> tuple[Procedure, Presentation, dict[str, Record]]:
    plane = _columns_of_scheme(scheme)
    with _blaming(scheme):
        plane, records = _with_conditions(plane, scheme, (), steps=_steps(scheme))
        labels = []
        for label in (*(label for label, _ in _steps(scheme)), scheme.otherwise):
            name = diagram_in(label)
            if name:
                own = records.get(name) or installed_diagram(name)
                labels += [own.rule.classes.tolist()[code] for code in own.presentation.order]
            else:
                labels.append(label)
        # An order may pass over a diagram's class that the steps always refine.
        own_labels = [label for label, _ in _steps(scheme) if not diagram_in(label)]
        _is_whole(scheme.order, [*own_labels, *(each for each in labels if each in scheme.order)])
        labels = list(scheme.order) or labels
        classes = sorted(set(labels))
        order = tuple(map(classes.index, dict.fromkeys(labels)))
    about = Presentation(
        order=order, citation=str(scheme.citation), conditions=str(scheme.conditions)
    )
    return Procedure(plane, class_array(classes), scheme.otherwise), about, records


def _is_whole(order: Sequence[Any], labels: Sequence[Any]) -> bool:
    if order and sorted(map(str, order)) != sorted(set(map(str, labels))):
        raise InputError(f"Its order must have each of its classes once: {listed(labels, 40)}.")
    return bool(order)


_RECORDS: WeakKeyDictionary[Diagram, Record] = WeakKeyDictionary()


def of_diagram(diagram: Diagram, above: tuple[str, ...] = ()) -> Record:
    """Each is read once, so that a table is classed by it once, whichever conditions name it."""
    if diagram not in _RECORDS:
        _RECORDS[diagram] = _record_of(diagram, above)
    return _RECORDS[diagram]


def _record_of(diagram: Diagram, above: tuple[str, ...]) -> Record:
    plane = _bare_plane(diagram)
    with _blaming(diagram):
        unplaced = tuple((str(label), text) for label, text in diagram.unplaced.items())
        plane, _ = _with_conditions(plane, diagram, above, unplaced=unplaced)
        if unknown := [name for name in diagram.units if name not in plane.known_names]:
            raise InputError(
                f"It has a unit for {listed(unknown)}, but its columns are {listed(plane.columns)}."
            )
        regions, notes = _regions(diagram, plane)
        record = defined(regions, diagram.otherwise, plane, diagram.name, diagram.undecided)
        for label in diagram.unplaced:
            _class_of(label, record.rule, "unplaced")
        order = tuple(dict.fromkeys(record.rule.codes))
        if _is_whole(diagram.order, record.rule.classes.tolist()):
            order = tuple(_class_of(label, record.rule, "order") for label in diagram.order)
        features, labels = record.rule.plane.features, tuple(map(str, diagram.labels or ()))
        if len(labels) not in (0, len(features)):
            raise InputError("It must have one label for each axis.")
        frame = None
        if diagram.frame is not None:
            (left, right), (bottom, top) = np.array(diagram.frame, float).tolist()
            frame = (left, right), (bottom, top)
        if diagram.apex not in (None, *features):
            raise InputError(f"Its apex must be one of {listed(features)}, not {diagram.apex!r}.")
        apex = 1 if diagram.apex is None else features.index(diagram.apex)
        corners = tuple(map(str, diagram.corners or ()))
        if corners and not len(corners) == len(features) == 3:
            raise InputError("Only a triangle has corners, and it must have one for each part.")
        codes, dashed = _codes(diagram, record.rule), _dashed(diagram, record.rule)
        guides = tuple(checked_guide(guide, plane) for guide in diagram.guides)
    presentation = Presentation(
        frame=frame,
        names_fields=True,
        labels=labels,
        apex=apex,
        corners=corners,
        codes=codes,
        guides=guides,
        dashed=dashed,
        order=order,
        citation=str(diagram.citation),
        conditions=str(diagram.conditions),
        notes=notes,
    )
    return record._replace(presentation=presentation)


def _regions(diagram: Diagram, plane: Plane) -> tuple[Any, tuple[str, ...]]:
    """Return its own regions and then the faces of any lines, with notes on those."""
    if not (diagram.lines or diagram.fields):
        return diagram.regions, ()
    from hotpot.output.lined import Lined, Sheet

    if not diagram.fields:
        raise InputError("Its lines need fields: a name, with a point, for each face.")
    lined = Lined(Sheet.of(plane, diagram.frame), diagram.lines, diagram.fields)
    own = diagram.regions.items() if isinstance(diagram.regions, Mapping) else diagram.regions
    return [*own, *lined.regions()], tuple(lined.notes(diagram.otherwise))


def _codes(diagram: Diagram, rule: Rule) -> tuple[str, ...]:
    if not isinstance(diagram.codes, Mapping):
        raise InputError(f"Its codes must be like {{'basalt': 'B'}}, not {diagram.codes!r}.")
    given = {_class_of(label, rule, "codes"): str(code) for label, code in diagram.codes.items()}
    codes = [code for code in given.values() if code]
    if repeated := [code for code in codes if codes.count(code) > 1]:
        raise InputError(f"Two fields have the code {repeated[0]!r}.")
    return tuple(given.get(place, "") for place in range(len(rule.classes))) if codes else ()


def _dashed(diagram: Diagram, rule: Rule) -> tuple[tuple[int, int], ...]:
    for pair in diagram.dashed:
        if not isinstance(pair, tuple | list) or len(pair) != 2 or pair[0] == pair[1]:
            raise InputError(f"dashed must list pairs of different fields, not {pair!r}.")
    return tuple(
        (_class_of(first, rule, "dashed"), _class_of(second, rule, "dashed"))
        for first, second in diagram.dashed
    )


def _class_of(label: Any, rule: Rule, argument: str) -> int:
    classes: list[Any] = rule.classes.tolist()
    if label not in classes and label in (texts := list(map(str, classes))):
        return texts.index(label)  # a file's keys are all texts
    if label not in classes:
        advice = did_you_mean(str(label), list(map(str, classes)))
        raise InputError(f"{argument} names {label!r}, which is none of its fields.{advice}")
    return classes.index(label)


def saved_or_installed(path: str | os.PathLike[str]) -> Record:
    if not Path(path).is_file() and (name := os.fspath(path)) in (
        *list_diagrams(),
        *list_schemes(),
    ):
        return installed_diagram(name)
    try:
        return of_diagram(read_diagram(path)) if is_diagram_file(path) else read_record(path)
    except FileNotFoundError as error:
        if NAME.fullmatch(name := os.fspath(path)):
            known = ", ".join(list_diagrams()) or "none"
            guess = did_you_mean(name, [*list_diagrams(), *list_schemes()])
            others = "" if guess else f" Installed: {known}."
            error.strerror = f"no such file, nor an installed diagram.{guess}{others}"
        raise


def _polygon(label: Any, given: Any, plane: Plane) -> Polygon:
    try:
        vertices = np.array(given, float)
        if vertices.ndim != 2 or vertices.shape[1] != len(plane.features):
            raise ValueError
    except (TypeError, ValueError):
        raise CurveError(
            f"The polygon of {label!r} must be a list of vertices, each with a number for "
            f"{listed(plane.features)}."
        ) from None
    placed = vertices_on_axes(vertices, plane)
    try:
        return polygon(vertices.tolist(), placed.tolist())
    except CurveError as error:
        advice = "" if np.isfinite(placed).all() else " They are in the columns' own units."
        raise CurveError(f"In the region of {label!r}: {error}{advice}") from None


def _region(label: Any, condition: Any, plane: Plane) -> Region:
    if isinstance(condition, list | tuple | np.ndarray):
        return Region(_polygon(label, condition, plane), {}, computed=plane.computed)
    typed = [text for text in plane.formulas if text in str(condition)]
    advice = (
        f" To mean an axis's formula, set it in backticks, as {quoted(typed[0])}." if typed else ""
    )
    symbols: tuple[str, ...] = ()
    if isinstance(condition, str):
        condition, symbols = with_symbols(condition, plane.covariates)
        condition = in_x_and_y(condition, plane.variables, symbols)
    try:
        shape = as_boundary(condition, covariates=symbols)
    except FormulaError as error:
        raise FormulaError(f"{error}{advice}") from None
    if not shape.is_condition:
        example = f"y < {write_formula(shape.expr)}" if shape.has_closed_form else "y < 2*x"
        raise CurveError(
            f"The region of {label!r} must say which side is meant, as in {example!r}."
        )
    if shape.free:
        raise CurveError(
            f"The region of {label!r} has no value for {', '.join(shape.free)}. A defined rule "
            f"learns nothing: write in the numbers, or fit it. If that is a column, name it in "
            f"{spelled('covariates')}.{advice}"
        )
    return Region(shape, shape.defaults, computed=plane.computed)
