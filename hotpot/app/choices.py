"""From the values of the page's controls to a job.

A control that has not been touched has no value of its own, and takes the one that suits the rest.
Some come one for each of several things, and are named as "error:NII" is.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, TypeAlias

from hotpot.app.opened import OpenTable, OwnRule
from hotpot.app.wording import TITLES
from hotpot.data.roles import AUTO
from hotpot.jobs import ApplyJob, ClassifyJob, EncloseJob, FitJob
from hotpot.learning.options import DEFAULT
from hotpot.models.records import diagram_plane
from hotpot.options.declaring import names_of
from hotpot.options.forms import FIND_THE_REST, MARKS, PANELS, Form
from hotpot.rules import Plane
from hotpot.rules.covariates import MAX_COVARIATES
from hotpot.rules.names import parse_feature, quoted
from hotpot.rules.plane import ABSENT, as_formula
from hotpot.rules.pointing import is_arithmetic
from hotpot.tables import Reading
from hotpot.tables.questions import Answer
from hotpot_core import InputError, get_boundary, list_boundaries
from hotpot_core.discovery import registry

PageJob: TypeAlias = FitJob | EncloseJob | ClassifyJob | ApplyJob
Values: TypeAlias = Mapping[str, str | bool]

#: Neither can be the name of an installed shape.
TYPED, BEST = "typed formula", "auto"
TASKS = {
    "fit": "Fit a shape between the classes",
    "enclose": "Enclose one class",
    "diagram": "Apply published diagrams",
    "score": "Apply or score your own rule",
}
#: The controls that say how a file is read, which are named as the fields of a `Reading` are.
READING = tuple(names_of(Reading))
#: Of those, the ones that say what cells mean, whatever the layout of the file.
OF_CELLS = ("missing", "keep", "ignore_case", "below_limit")
OF_THE_FRAME = {axis: [f"{axis}_label", f"{axis}_low", f"{axis}_high"] for axis in "xy"}
#: The controls that would mean nothing for a table of other things.
_OF_COLUMNS = re.compile(
    r"[xyz](_.*)?|label|truth|group|weight|count|positive|is_ordered|by|overlay|(other_)?measure|versus"
    r"|where|marks|panels"
    r"|prevalence|finds_errors|(covariate|error|match|at|rank|diagram):.*"
)
_USUAL: Values = {
    "task": "fit",
    "x_scale": "linear",
    "y_scale": "linear",
    "x_cofactor": "1",
    "y_cofactor": "1",
    "least": "0.9",
    "other_least": "0.9",
    "coverage": "0.95",
    "side": "below",
}
#: The controls that may be given as percentages.
_SHARES = ("least", "other_least", "coverage", "prevalence")
#: A number whose comma cannot be one that sets off thousands.
_DECIMAL_COMMA = re.compile(r"(?!-?[1-9]\d{0,2},\d{3}$)-?\d*,\d+")
#: The answer that leaves out the rows beyond a limit of detection.
_BEYOND_A_LIMIT = re.compile(r"[<>≤≥]\*")
_SURE = 0.95
#: The controls for what a row is worth, with the job's names for them.
_WORTH = {"group": "groups", "weight": "sample_weight", "count": "counts"}
#: A journal's widths, in inches.
WIDTHS = {"one column": 3.35, "two columns": 7.0}
_COVARIATES_PARAMETERS = "cdfg"


def is_of_reading(control: str) -> bool:
    """Whether a change to it makes the file be read anew."""
    return control in READING or control.startswith("unit:")


def is_of_columns(control: str) -> bool:
    return bool(_OF_COLUMNS.fullmatch(control))


def answered(values: Values, answer: Answer) -> Values:
    """Return the values with the control set that gives an answer."""
    if answer.option == "columns":
        return {**values, **{f"match:{name}": own for name, own in answer.value.items()}}
    if answer.option == "errors":
        return {**values, **{f"error:{name}": own for name, own in answer.value.items()}}
    value = answer.value if isinstance(answer.value, bool) else str(answer.value)
    if answer.option == "units":
        value = "\n".join(f"{name} = {unit}" for name, unit in answer.value.items())
    if answer.option in ("missing", "keep", "units") and values.get(answer.option):
        value = f"{values[answer.option]}\n{value}"
    return {**values, answer.option: value}


@dataclass(frozen=True)
class Choices:
    values: Values
    table: OpenTable | None = None
    rule: OwnRule | None = None

    def __getitem__(self, name: str) -> Any:
        """Return what a control shows: text, which may be empty, or whether it is ticked."""
        return self.values[name] if name in self.values else self._suited(name)

    def _suited(self, name: str) -> str | bool:
        kind, _, which = name.partition(":")
        if name == "shape":
            return self._suited_shape()
        if name == "formula":
            return self._suited_formula()
        if name == "truth" and self.rule and self.table:
            own = self.rule.model.presentation.label_column
            return own if own and own in self.table.names else ""
        if kind == "unit":
            return self._told_units.get(which, "")
        if kind == "diagram":
            return bool(self.table and which in self.table.diagrams)
        if kind == "rank":
            ranked = {self.values.get(f"rank:{place}") for place in range(len(self.classes))}
            places = [p for p in range(len(self.classes)) if f"rank:{p}" not in self.values]
            left = [label for label in self.classes if label not in ranked]
            if left[1:] and not (self.table and self.table.has_order(self["label"], self.classes)):
                return ""  # the alphabet's order is no order of stages
            return dict(zip(places, left, strict=False)).get(int(which), "")
        return _USUAL.get(name, "")

    def _suited_shape(self) -> str:
        if self["task"] == "enclose":
            closed = (name for name in list_boundaries() if get_boundary(name).is_condition)
            return next(closed, TYPED)
        return DEFAULT

    def _suited_formula(self) -> str:
        each = zip(_COVARIATES_PARAMETERS, self.covariates, strict=False)
        return "y = a*x + b" + "".join(f" + {k}*{quoted(name)}" for k, name in each)

    def changed(self, changes: Values) -> Values:
        """Return the values with some changed, and without those that this has made void."""
        values = {**self.values, **changes}
        if units := {n[5:]: str(values.pop(n)).strip() for n in changes if n.startswith("unit:")}:
            told = replace(self, values=values)._told_units | units
            values["units"] = "\n".join(f"{name} = {own}" for name, own in told.items() if own)
        now = replace(self, values=values)
        void = [
            name
            for name, own in values.items()
            if name.startswith("rank:")
            and (now["label"] != self["label"] or own not in now.classes)
        ]
        for axis in "xy":
            if now.plotted(axis) != self.plotted(axis):
                void += OF_THE_FRAME[axis]
        if changes.get("below_limit"):
            gaps = (each for each in now._lines("missing") if not _BEYOND_A_LIMIT.fullmatch(each))
            values["missing"] = "\n".join(gaps)
        return {name: own for name, own in values.items() if name in changes or name not in void}

    # What the other controls depend on

    def plotted(self, axis: str) -> str:
        """Name what lies along an axis of the figure."""
        if self.is_learning:
            return str(self[axis])
        if self["task"] == "diagram":
            return ", ".join(self.diagrams)
        return self.planes[0].names["xy".index(axis)] if self.rule else ""

    @property
    def is_learning(self) -> bool:
        return self["task"] in ("fit", "enclose")

    @property
    def shape(self) -> str:
        """A region has one shape, so the best of all is no choice for it."""
        if self.covariates:  # which no turned shape can take
            return TYPED
        is_void = self["shape"] == BEST and self["task"] == "enclose"
        return self._suited_shape() if is_void else str(self["shape"])

    @property
    def is_open_curve(self) -> bool:
        if self.shape == TYPED:
            return not re.search("[<>≤≥]", self["formula"])
        return self.shape in list_boundaries() and not get_boundary(self.shape).is_condition

    @property
    def classes(self) -> list[str]:
        column = self["truth" if self["task"] == "score" else "label"]
        return self.table.classes(column, self["where"].strip()) if self.table and column else []

    @property
    def positive(self) -> str | None:
        return self["positive"] if self["positive"] in self.classes else None

    @property
    def covariates(self) -> list[str]:
        return list(takewhile(bool, (self[f"covariate:{n}"] for n in range(MAX_COVARIATES))))

    @property
    def diagrams(self) -> list[str]:
        return [name for name in registry().classifiers if self[f"diagram:{name}"]]

    @property
    def planes(self) -> list[Plane]:
        """Those of the rules that are applied to the table, or drawn over its fit."""
        if self["task"] == "score":
            return [self.rule.model.rule.plane] if self.rule else []
        names = filter(None, [self["overlay"]]) if self.is_learning else self.diagrams
        return list(map(diagram_plane, names))

    @staticmethod
    def is_no_header(text: str) -> bool:
        """Whether an answer has put a formula in place of a column, or says there is none."""
        return text == ABSENT or is_arithmetic(text)

    @property
    def matched(self) -> list[str]:
        """The rules' own names that may be pointed to the table's columns."""
        known = [name for plane in self.planes for name in plane.known_names]
        asked = [name for name in known if f"match:{name}" in self.values]
        read = [name for plane in self.planes for name in (*plane.columns, *plane.features)]
        return list(dict.fromkeys(read + asked))

    @property
    def measured(self) -> list[str]:
        """The columns that may have errors."""
        if not self.is_learning:
            words = {c.name for plane in self.planes for c in plane.covariates if c.levels}
            names = [name for plane in self.planes for name in plane.columns if name not in words]
            asked = (name[6:] for name in self.values if name.startswith("error:"))
            of_table = [name for name in asked if self.table and name in self.table.names]
            return list(dict.fromkeys(names + of_table))
        names = []
        for axis in self._axes:
            formula = as_formula(self[f"{axis}_formula"])
            names += [self[axis]] if self[axis] else formula.columns if formula else ()
        return list(dict.fromkeys(names + self.covariates))

    def unlikely_matches(self) -> Iterator[tuple[str, str, str]]:
        """Yield each quantity that is pointed to another's column, the column, and that other."""
        assert self.table
        for name, header in (self._each("match", self.matched) or {}).items():
            others = (
                other
                for plane in self.planes
                for text in plane.own.meanings.of(name).formulas
                for other in parse_feature(text).columns
                if other != text and self.table.own_name(plane, other) == header
            )
            if other := next(others, None):
                yield name, header, other

    def in_words(self, name: str) -> str | None:
        """Describe what is set, if to lose it unawares could change a result."""
        kind, _, which = name.partition(":")
        titles = {own: TITLES[role] for own, role in _WORTH.items()}
        titles |= {own: TITLES[own] for own in ("where", "as_is", "units")}
        titles |= {"truth": TITLES["label"], "error": f"Error of {which}", "match": which}
        if not (kind in titles and (value := self.values.get(name))):
            return None
        return titles[kind] if value is True else f"{titles[kind]}, {value}".replace("\n", ", ")

    @property
    def roles(self) -> list[str]:
        """The controls of subjects, weights, counts and errors."""
        return [*_WORTH, *(name for name in self.values if name.startswith("error:"))]

    @property
    def moving(self) -> list[str]:
        """The covariates that the figure's edges move with."""
        own = self.covariates if self.is_learning else []
        return list(dict.fromkeys([*own, *(n for p in self.planes for n in p.covariate_names)]))

    @property
    def _axes(self) -> str:
        return "xyz" if self["triangle"] else "xy"

    # The job

    def reading(self) -> Reading:
        header = self._number("header")
        if header is not None and header % 1:
            raise InputError(f"“{TITLES['header']}” must be a whole number.")
        return Reading(
            header=None if header is None else int(header),
            missing=self._lines("missing"),
            keep=self._lines("keep"),
            units=self._units(),
            ignore_case=bool(self["ignore_case"]),
            transpose=bool(self["transpose"]),
            **{
                name: self[name] or None for name in ("decimal", "below_limit", "sheet", "encoding")
            },
        )

    @property
    def _told_units(self) -> dict[str, str]:
        """A later line for the same column takes the place of an earlier one."""
        pairs = (line.rpartition("=") for line in self._lines("units"))
        return {name.strip(): unit.strip() for name, _, unit in pairs}

    def _units(self) -> dict[str, str] | None:
        if not all(name and unit for name, unit in self._told_units.items()):
            raise InputError(f"Each line of “{TITLES['units']}” is such as: Meter = mmol/L")
        return self._told_units or None

    def _errors(self) -> dict[str, str] | str | None:
        typed = self._each("error", self.measured)
        if not self["finds_errors"]:
            return typed
        return typed | FIND_THE_REST if typed else AUTO

    def job(self) -> PageJob:
        options: dict[str, Any] = {
            "skips_gaps": True,
            "progress": True,
            "columns": self._each("match", self.matched),
            "where": self["where"].strip() or None,
            **self._looks(),
        }
        if self["task"] != "enclose":
            options["errors"] = self._errors()
        if self["task"] == "diagram":
            options["panels"] = self._as_typed("panels", PANELS)
            return ClassifyJob(
                diagrams=self._named_diagrams(), as_is=bool(self["as_is"]), **options
            )
        for name, role in _WORTH.items():
            options[role] = self[name] or None
        if self["task"] == "score":
            if not self.rule:
                raise InputError("First fit a rule, or open a saved one.")
            label, prevalence = self["truth"] or None, self._number("prevalence")
            options |= {"label": label, "positive": self.positive, "prevalence": prevalence}
            return ApplyJob(model=self.rule.model, versus=self["versus"] or None, **options)
        options |= self._learning()
        return self._enclosing(options) if self["task"] == "enclose" else self._fitting(options)

    def _named_diagrams(self) -> tuple[str, ...]:
        """Unnamed, a diagram that turns out not to suit the table is passed over."""
        if self.table and set(self.diagrams) == set(self.table.diagrams):
            return ()
        if not self.diagrams:
            raise InputError("Tick one of the diagrams at least.")
        return tuple(self.diagrams)

    def _looks(self) -> dict[str, Any]:
        at = self._each("at", self.moving)
        looks: dict[str, Any] = {
            "style": "print" if self["is_print"] else None,
            "by": self["by"] or None,
            "marks": self._as_typed("marks", MARKS) if self["by"] else None,
            "at": at and {name: tuple(re.split(r"\s*[,;]\s*", own)) for name, own in at.items()},
        }
        if self.has_frame:
            for axis in "xy":
                looks |= {
                    f"{axis}lim": self._limits(axis),
                    f"{axis}label": self[f"{axis}_label"] or None,
                }
        return looks

    @property
    def has_frame(self) -> bool:
        """Whether the figure has one pair of axes."""
        if self.is_learning:
            return str(self["triangle"]) != "ternary"
        is_one_diagram = len(self.diagrams) == 1 and self.diagrams[0] in registry().diagrams
        is_one = self["task"] == "score" or is_one_diagram
        return is_one and not any(plane.is_in_percent for plane in self.planes)

    def _learning(self) -> dict[str, Any]:
        axes, is_typed = (self._scale("x"), self._scale("y")), self.shape == TYPED
        what = "a column, or a formula of columns, for {}".format
        return {
            "features": tuple(self[n] or self._needed(f"{n}_formula", what(n)) for n in self._axes),
            "axes": axes[0] if axes[0] == axes[1] else axes,
            "covariates": self.covariates or None,
            "boundary": self._needed("formula", "a formula") if is_typed else self.shape,
            "domain": (self["domain"].strip() or None) if is_typed and self.is_open_curve else None,
            "intervals": bool(self["has_intervals"]),
            "overlay": (self["overlay"],) if self["overlay"] else (),
        }

    def _enclosing(self, options: dict[str, Any]) -> EncloseJob:
        self._needed("coverage", "the share to hold")
        return EncloseJob(
            label=self["label"] if self.positive else None,
            inside=self.positive,
            coverage=self._number("coverage") or 0,
            side=self["side"] if self.is_open_curve else None,
            confidence=_SURE if self["is_sure"] else None,
            **options,
        )

    def _fitting(self, options: dict[str, Any]) -> FitJob:
        if self["measure"]:
            options["target"] = self._target("measure", "least")
            if self["other_measure"]:
                options["target"] = [
                    options["target"],
                    self._target("other_measure", "other_least"),
                ]
            options["confidence"] = _SURE if self["is_sure"] else None
        elif self["is_balanced"]:
            options["class_weight"] = "balanced"
        if self["is_ordered"] and len(self.classes) > 2:
            options["order"] = tuple(
                self._needed(f"rank:{place}", f"the order of the classes: choose stage {place + 1}")
                for place in range(len(self.classes))
            )
        return FitJob(
            label=self._needed("label", "the column of classes"),
            positive=self.positive,
            prevalence=self._number("prevalence"),
            versus=self["versus"] or None,
            **options,
        )

    def _target(self, measure: str, least: str) -> str:
        self._needed(least, "the value of the target")
        return f"{self[measure]} >= {self._number(least, 'target')}"

    def _scale(self, axis: str) -> str:
        if (scale := self["triangle"] or self[f"{axis}_scale"]) != "asinh":
            return str(scale)
        return f"asinh:{self._needed(f'{axis}_cofactor', 'a cofactor')}"

    def _limits(self, axis: str) -> tuple[float, float] | None:
        low, high = (self._number(f"{axis}_{end}", f"{axis}lim") for end in ("low", "high"))
        if low is None and high is None:
            return None
        if low is None or high is None:
            raise InputError(f"Give both ends of “{TITLES[f'{axis}lim']}”, or neither.")
        return low, high

    def _each(self, kind: str, names: Iterable[str]) -> dict[str, str] | None:
        return {name: own for name in names if (own := self[f"{kind}:{name}"].strip())} or None

    def _lines(self, name: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self[name].splitlines())))

    def _as_typed(self, name: str, form: Form) -> Any:
        """Read each line of a box as the command reads an option."""
        lines = self._lines(name)
        return form.read(f"line of “{TITLES[name]}”", lines) if lines else None

    def _needed(self, name: str, what: str) -> str:
        if not (value := str(self[name])).strip():
            raise InputError(f"Give {what}.")
        return value

    def _number(self, name: str, option: str | None = None) -> float | None:
        if not (text := self[name].strip()):
            return None
        digits, power = text.replace("−", "-"), ""
        if name in _SHARES and digits.endswith("%"):
            digits, power = digits[:-1].rstrip(), "e-2"
        if _DECIMAL_COMMA.fullmatch(digits):
            digits = digits.replace(",", ".")
        try:
            if math.isfinite(number := float(digits + power)):
                return number
        except ValueError:
            pass
        raise InputError(f"“{TITLES[option or name]}” takes a number such as 0.5, not {text!r}.")
