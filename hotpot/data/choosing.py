"""Settle which columns are the features and which is the label, or ask."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

from hotpot.data.covariates import as_found_in
from hotpot.data.features import places_in, plane_for, plane_in
from hotpot.data.roles import AUTO, Roles
from hotpot.data.sources import Source
from hotpot.options.voice import offers, spelled
from hotpot.rules import Plane, Rule
from hotpot.rules.covariates import read_covariates
from hotpot.rules.read_plane import plane_kind
from hotpot_core import InputError
from hotpot_core.errors import listed

_NO_PAIR_TO_CHOOSE = "auto chooses two columns to fit labels with: here, name the columns."
_NUMBER_WORDS = {2: "two", 3: "three"}
#: Classes that say nothing of what was asked.
_OF_ANY_QUESTION = {"0", "1", "2", "0.0", "1.0", "2.0", "true", "false", "yes", "no", "y", "n"}


class Labelling(Enum):
    """What to do for a rule's rows if no labels are named."""

    NEEDED = auto()
    #: Take a column that holds nothing but the rule's classes.
    IF_FOUND = auto()
    AS_GIVEN = auto()


class Chosen(NamedTuple):
    #: None if the pair is yet to be chosen among ``places``.
    plane: Plane | None
    #: The columns to read as numbers, and that of the labels.
    places: list[int]
    label: int | None
    #: A sentence on each thing that was assumed.
    notes: list[str]


def choose_columns(source: Source, roles: Roles, axes: Any, is_labelled: bool) -> Chosen:
    """Complete what the user named, for rows to learn from."""
    size = plane_kind(axes).size
    if roles.is_auto and not (size == 2 and is_labelled):
        raise InputError(_NO_PAIR_TO_CHOOSE)
    covariates = as_found_in(source, read_covariates(roles.covariates))
    if roles.is_auto and (covariates or roles.errors):
        given = spelled("covariates" if covariates else "errors")
        raise InputError(f"auto chooses a pair by their values alone: with {given}, name them.")
    plane = None
    if roles.features is not None and not roles.is_auto:
        plane = plane_in(source, roles.features, axes)
    label, free = _taken_and_free(source, roles, plane)
    of_covariates = [source.place(each.name) for each in covariates]
    free = [place for place in free if place not in of_covariates]
    if is_labelled and roles.label is None:
        wanted = 0 if plane else size
        if len(free) <= wanted:
            raise InputError(
                f"{_NUMBER_WORDS[size].capitalize()} measurements and a label are needed, but "
                f"the columns are {listed(source.names, 40)}."
            )
        if len(free) > wanted + 1 and roles.features is None:
            raise _which_columns(source, size, "label")
        label = source.likely_label(free, is_forced=len(free) == wanted + 1)
        free.remove(label)
    notes: list[str] = []
    if roles.is_auto:
        free, notes = _candidates(source, free)
        if len(free) > 2:
            return Chosen(None, free, label, notes)
    elif not (plane or is_labelled):
        free = [place for place in free if source.holds_numbers(place)]
    if not plane:
        if len(free) != size:
            raise _which_columns(source, size)
        names = [source.names[place] for place in free]
        for place in filter(source.names_rows, free):
            raise InputError(
                f"{source.names[place]!r} looks like an ID, and not a measurement. If it is one, "
                f"give {spelled('features', tuple(names))}."
            )
        source.place(names[0])  # which refuses a name that two columns have
        plane = plane_in(source, names, axes)
    for covariate, place in zip(covariates, of_covariates, strict=True):
        if place == label or covariate.name in plane.features:
            raise InputError(
                f"{covariate.name!r} is {'the label' if place == label else 'on an axis'}, so it "
                "cannot be a covariate too."
            )
    plane = replace(plane, covariates=covariates)
    return Chosen(plane, places_in(source, plane), label, notes)


def by_own_label(
    source: Source, roles: Roles, labelling: Labelling, fitted_to: str | None
) -> tuple[Roles, Labelling]:
    """Unless told, a model is scored only by the column that it was fitted to. Another column of
    0 and 1 may be anything."""
    if not fitted_to or roles.label is not None or labelling is Labelling.AS_GIVEN:
        return roles, labelling
    if len(places := source.places_called(fitted_to)) == 1:
        return replace(roles, label=source.names[places[0]]), labelling
    if labelling is Labelling.NEEDED:
        raise InputError(
            f"The rule was fitted to the classes in {fitted_to!r}, and the columns here are "
            f"{listed(source.names, 40)}. If one of them holds those, give {spelled('label')}."
        )
    return roles, Labelling.AS_GIVEN


def choose_for_rule(source: Source, roles: Roles, rule: Rule, labelling: Labelling) -> Chosen:
    """Find a rule's features in a source and, if it has them, labels of its classes."""
    own, features, needs_labels = rule.plane, roles.features, labelling is Labelling.NEEDED
    if roles.is_auto:
        raise InputError(_NO_PAIR_TO_CHOOSE)
    has_no_names = own.is_unnamed and features is None and not source.has(own.features[0])
    if has_no_names and needs_labels and roles.label is None:
        return choose_columns(source, roles, own.scales, True)  # laid out as for a fit
    _, free = _taken_and_free(source, roles, None)
    plane, notes = plane_for(source, own, features, free)
    label, free = _taken_and_free(source, roles, plane)
    if roles.label is None and labelling is not Labelling.AS_GIVEN:
        classes = [*rule.classes.tolist(), *rule.merged, *rule.merged_positive]
        least = 0.5 if needs_labels else 1.0
        if rule.enclosed is not None:  # beside it, any other label means outside
            classes, least = [*classes, rule.enclosed], 0.0
        if not {str(each).casefold() for each in classes} <= _OF_ANY_QUESTION:
            label = source.label_among(classes, free, least)
        elif needs_labels and free:
            others = listed([source.names[place] for place in free], 40)
            raise InputError(
                f"Classes such as {classes[0]} could be those of any question. If one of the "
                f"columns {others} holds them, give {spelled('label')}."
            )
        if label is None and needs_labels:
            if not free:
                raise InputError(
                    f"A label is needed, but the columns are {listed(source.names, 40)}."
                )
            label = source.likely_label(free, is_forced=len(free) == 1)
    return Chosen(plane, places_in(source, plane), label, notes)


def _taken_and_free(
    source: Source, roles: Roles, plane: Plane | None
) -> tuple[int | None, list[int]]:
    """Return the labels' column, if it is named, and the columns that have no role yet."""
    named = {role: source.place(name) for role, name in roles.named().items()}
    read = places_in(source, plane) if plane else []
    # A count or a weight may be part of a feature's formula, as n is of k/n.
    features = list(map(source.place, filter(source.has, plane.features))) if plane else []
    taken = [*features, *named.values()]
    if len(set(taken)) < len(taken) or named.get("label") in read:
        raise InputError(_one_role_each(source, named, taken))
    errors = roles.errors if isinstance(roles.errors, Mapping) else {}
    told = [each for each in errors.values() if isinstance(each, str)]
    of_errors = list(map(source.place, filter(source.has, told)))
    free = [place for place in source.data_places() if place not in (*taken, *read, *of_errors)]
    # Labels that are given as a column of the frame itself are no feature.
    own = getattr(roles.label, "name", None)
    if len(free) > 2 and not roles.is_auto:
        free = [place for place in free if source.names[place] != own]
    return named.get("label"), free


def _one_role_each(source: Source, roles: dict[str, int], taken: list[int]) -> str:
    """Unless a column is taken twice, the labels' is in the formula of an axis."""
    twice = [place for place in taken if taken.count(place) > 1] or [roles["label"]]
    return (
        f"Column {source.names[twice[0]]!r} has two roles. The measurements, label, weight, count "
        "and group must be different columns."
    )


def _candidates(source: Source, places: list[int]) -> tuple[list[int], list[str]]:
    """Return the columns of measurements, and a sentence on each other column of numbers."""
    reasons = {place: source.unsuited(place) for place in places if source.holds_numbers(place)}
    suited = [place for place, reason in reasons.items() if not reason]
    notes = (f"Left out {source.names[p]!r}, which {why}." for p, why in reasons.items() if why)
    distinct = list(dict.fromkeys(notes))
    if len(suited) < 2:
        names = listed([source.names[place] for place in suited])
        raise InputError(" ".join([f"Two columns of numbers are needed: {names}.", *distinct]))
    return suited, distinct


def _which_columns(source: Source, size: int, *others: str) -> InputError:
    count, everything = len(source.names), listed(source.names, 40)
    problem = f"The table must have measurements in exactly {_NUMBER_WORDS[size]} columns, but has"
    if count < size:
        return InputError(f"{problem} {count}: {everything}.")
    options = " and ".join(map(spelled, ("features", *others)))
    may_choose = size == 2 and offers("features", AUTO)
    best = f", or {spelled('features', AUTO)} for the best pair" if may_choose else ""
    return InputError(
        f"{problem} {count}: {everything}. Which should be used? Give {options}{best}."
    )
