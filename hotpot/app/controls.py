"""The controls, in parts. They carry no values: the page fills those in from `Controls.values`."""

from collections.abc import Iterable, Mapping
from typing import Any

from htmltools import Tag, TagList, tags

from hotpot.app import thumbnails
from hotpot.app.choices import BEST, READING, TASKS, TYPED, WIDTHS, Choices, is_of_reading
from hotpot.app.wording import TITLES
from hotpot.jobs.catalogue import diagrams_about
from hotpot.learning.options import DEFAULT
from hotpot.rules.classes import MAX_CLASSES
from hotpot.rules.covariates import MAX_COVARIATES
from hotpot_core.discovery import registry

#: So many quantities are shown even if all were found.
_FEW_COLUMNS = 4
_SCALES = {"linear": "linear", "log": "logarithmic", "asinh": "asinh"}
_MEASURES = ("sensitivity", "specificity", "precision", "NPV")
_PLANES = {
    "": "x against y",
    "ternary": "three parts of a whole",
    "logratio": "three parts, as log-ratios",
}
_BELOW_LIMIT = {
    "": "take it as a range",
    "limit": "put it at its limit",
    "half": "put it at half its limit",
}


def _step(title: str, *parts: Any) -> Tag:
    return tags.fieldset(tags.legend(title), *parts)


def _pair(*parts: Any) -> Tag:
    return tags.div(*parts, class_="pair")


def _more(title: str, *parts: Any, is_open: bool = False) -> Tag:
    return tags.details(tags.summary(title), *parts, open=is_open or None)


def hint(text: str) -> Tag:
    return tags.p(text, class_="hint")


def file_button(kind: str, title: str, name: str) -> Tag:
    return tags.label(
        title, tags.input(type="file", id=name, data_upload=kind), class_="button file"
    )


class Controls:
    def __init__(self, choices: Choices) -> None:
        self.choices, self.task = choices, choices["task"]
        self.names = choices.table.names if choices.table else []
        #: What each control that has been laid out is to show.
        self.values: dict[str, str | bool] = {}
        self.parts = {
            "reading": self._reading(),
            "job": self._job(),
            "columns": self._columns() if choices.table else hint("First open a table."),
            "rule": self._rule() if choices.table else TagList(),
            "matches": self._matches() if choices.table else TagList(),
            "standard-errors": self._errors() if choices.table else TagList(),
            "looks": self._looks() if choices.table else TagList(),
        }

    # Kinds of control

    def _labelled(self, name: str, title: Any, control: Tag, value: Any = None) -> Tag:
        self.values[name] = self.choices[name] if value is None else value
        control.attrs.update(name=name, id=name.replace(":", "-").replace(" ", "_"))
        # The page reads a file anew as soon as one of these changes, so not at each letter.
        control.attrs.update(data_when_done=is_of_reading(name) or None)
        label = tags.label(title, for_=control.attrs["id"])
        if control.attrs.get("type") == "checkbox":
            return tags.div(control, label, class_="tick")
        return tags.div(label, control, class_="control")

    def _select(self, name: str, title: str, options: Mapping[str, str], value: Any = None) -> Tag:
        each = (tags.option(text, value=own) for own, text in options.items())
        return self._labelled(name, title, tags.select(*each), value)

    def _one_of(
        self, name: str, title: str, options: Iterable[str], none: str, value: Any = None
    ) -> Tag:
        return self._select(name, title, {"": none} | {each: each for each in options}, value)

    def _column(self, name: str, title: str, none: str = "none", more: Iterable[str] = ()) -> Tag:
        """A column that was chosen in another file stays chosen, and says that it is not here."""
        options = {"": none} | {each: each for each in (*self.names, *more)}
        own = self.choices[name]
        options.setdefault(
            own, own if self.choices.is_no_header(own) else f"{own} (not in this file)"
        )
        return self._select(name, title, options)

    def _text(self, name: str, title: str, example: str = "", **more: Any) -> Tag:
        control = tags.input(type="text", placeholder=example, autocomplete="off", **more)
        return self._labelled(name, title, control)

    def _lines(self, name: str, example: str | None = None) -> Tag:
        box = tags.textarea(rows="2", placeholder=example)
        return self._labelled(name, f"{TITLES[name]}, one to a line", box)

    def _where(self) -> Tag:
        return self._text("where", TITLES["where"], "such as site == 'A' and age > 40")

    def _tick(self, name: str, title: Any) -> Tag:
        return self._labelled(name, title, tags.input(type="checkbox"), bool(self.choices[name]))

    def _radios(self, name: str, title: str, options: Mapping[str, Any], value: str) -> Tag:
        self.values[name] = value
        each = (
            tags.label(tags.input(type="radio", name=name, value=own), text)
            for own, text in options.items()
        )
        return tags.div(*each, id=name, role="radiogroup", aria_label=title)

    # The parts

    def _reading(self) -> Tag:
        return _more(
            "How the file is read",
            _pair(
                self._text("header", TITLES["header"], "0 for none"),
                self._one_of("decimal", TITLES["decimal"], ".,", "as found"),
            ),
            self._select("below_limit", TITLES["below_limit"], _BELOW_LIMIT),
            self._lines("missing"),
            self._lines("keep"),
            self._lines("units", "Meter = mmol/L"),
            _pair(self._text("sheet", TITLES["sheet"]), self._text("encoding", TITLES["encoding"])),
            self._tick("ignore_case", TITLES["ignore_case"]),
            self._tick("transpose", TITLES["transpose"]),
            is_open=any(self.choices[name] for name in READING),
        )

    def _job(self) -> Tag:
        tasks = {
            own: text for own, text in TASKS.items() if own != "diagram" or registry().diagrams
        }
        parts: list[Any] = [self._radios("task", "What to do", tasks, self.task)]
        if self.task == "score":
            if rule := self.choices.rule:
                parts.append(hint(f"The rule is {rule.model.name}, {rule.origin}."))
            parts.append(file_button("model", "Open a saved model, or a diagram's file", "model"))
        return _step("2. Job", *parts)

    def _columns(self) -> Any:
        if self.task == "diagram":
            return self._diagrams()
        choices = self.choices
        worth = _more(
            "Subjects, weights and counts",
            self._column("group", f"{TITLES['groups']}, for repeated rows"),
            _pair(
                self._column("weight", TITLES["sample_weight"]),
                self._column("count", TITLES["counts"]),
            ),
            is_open=any(choices[name] for name in ("group", "weight", "count")),
        )
        if self.task == "score":
            truth = self._column("truth", TITLES["label"], "the rule's own, if it is here")
            return _step("3. Columns", truth, self._where(), worth)
        count = min(len(choices.covariates) + 1, MAX_COVARIATES)
        return _step(
            "3. Columns",
            self._select("triangle", "Plot", _PLANES),
            _pair(self._feature("x", "x"), self._feature("y", "y")),
            self._feature("z", "Third part") if choices["triangle"] else self._scales(),
            self._column("label", TITLES["label"]),
            self._where(),
            worth,
            _more(
                TITLES["covariates"],
                hint("Further columns, such as age or sex, that the formula may name."),
                *(self._column(f"covariate:{n}", f"Covariate {n + 1}") for n in range(count)),
                is_open=bool(choices.covariates),
            ),
        )

    def _feature(self, name: str, title: str) -> Tag:
        column = self._column(name, title, "a formula of columns")
        if self.choices[name]:
            return tags.div(column)
        return tags.div(column, self._text(f"{name}_formula", f"Formula for {title}", "Na2O + K2O"))

    def _scales(self) -> Tag:
        def scale(axis: str) -> Tag:
            chosen = self._select(f"{axis}_scale", f"Scale of {axis}", _SCALES)
            if self.choices[f"{axis}_scale"] != "asinh":
                return tags.div(chosen)
            return tags.div(chosen, self._text(f"{axis}_cofactor", f"Cofactor of {axis}"))

        return _pair(scale("x"), scale("y"))

    def _diagrams(self) -> Tag:
        """Those that suit the table come first, and the rest are folded away by subject."""
        assert self.choices.table
        words, suited, others = self.choices["search"].split(), [], dict[str, list[str]]()
        for name in dict.fromkeys([*diagrams_about(words), *self.choices.diagrams]):
            subject = registry().classifiers[name].offer.subject or "other diagrams"
            if name in self.choices.table.diagrams:
                suited.append(name)
            else:
                others.setdefault(subject, []).append(name)
        parts: list[Any] = [self._text("search", "Search", "such as glucose, or granite")]
        if suited:
            none = tags.button("Untick all", type="button", data_action="untick")
            parts += [hint("These suit the table."), none, *map(self._diagram, suited)]
        parts.append(
            hint(
                "For these, you must say which columns to read." if others else "There is no other."
            )
        )
        for subject, names in sorted(others.items()):
            is_open = bool(words) or not set(names).isdisjoint(self.choices.diagrams)
            title = subject[0].upper() + subject[1:]
            parts.append(_more(title, *map(self._diagram, names), is_open=is_open))
        as_is = hint(
            "For values that are already prepared. Nothing is then recalculated to 100, and no row "
            "is set aside as one that the diagram is not for."
        )
        parts += [self._where(), self._tick("as_is", TITLES["as_is"]), as_is]
        return _step(f"3. {TITLES['diagrams']}", *parts)

    def _diagram(self, name: str) -> Tag:
        words = tags.span(tags.b(name), f": {registry().classifiers[name].offer.description}")
        tile = tags.span(thumbnails.of_diagram(name), words, class_="diagram")
        return self._tick(f"diagram:{name}", tile)

    def _rule(self) -> Any:
        choices = self.choices
        if self.task == "diagram":
            return TagList()
        if self.task == "score":
            whose = _pair(self._positive("the rule's own"), self._prevalence())
            return _step("4. Scores", whose, self._versus())
        parts = [self._gallery()]
        if choices.shape == TYPED:
            parts.append(self._text("formula", "A formula or a condition in x and y"))
            if choices.is_open_curve:
                parts.append(self._text("domain", TITLES["domain"], "everywhere, or such as x < b"))
        parts += self._enclosing() if self.task == "enclose" else self._fitting()
        if self.task == "enclose" or choices["measure"]:
            parts.append(self._tick("is_sure", "It must hold with 95% confidence"))
        return _step("4. Rule", *parts, self._tick("has_intervals", TITLES["intervals"]))

    def _gallery(self) -> Tag:
        def tile(picture: Any, name: str) -> Tag:
            return tags.span(picture, tags.span(name), class_="tile")

        curves = sorted(registry().curves.items(), key=lambda each: each[0] != DEFAULT)
        tiles = {name: tile(thumbnails.of_shape(found.offer), name) for name, found in curves}
        if self.task == "fit":
            tiles[BEST] = tile(tags.b("?", aria_hidden="true"), "best of all")
        if self.choices.covariates:  # only a formula can name them
            tiles = {}
        tiles[TYPED] = tile(tags.b("f(x)", aria_hidden="true"), "formula")
        return self._radios("shape", TITLES["boundary"], tiles, self.choices.shape)

    def _positive(self, none: str, title: str = TITLES["positive"]) -> Tag:
        return self._one_of(
            "positive", title, self.choices.classes, none, self.choices.positive or ""
        )

    def _prevalence(self) -> Tag:
        return self._text("prevalence", TITLES["prevalence"], "as in the rows")

    def _enclosing(self) -> list[Tag]:
        pair = [self._text("coverage", TITLES["coverage"])]
        if self.choices.is_open_curve:
            sides = {side: f"{side} the curve" for side in ("below", "above")}
            pair.append(self._select("side", TITLES["side"], sides))
        return [self._positive("all the rows", TITLES["inside"]), _pair(*pair)]

    def _fitting(self) -> list[Tag]:
        choices, target = (
            self.choices,
            [self._one_of("measure", TITLES["target"], _MEASURES, "none")],
        )
        if choices["measure"]:
            target.append(self._text("least", "Of at least"))
        parts = [_pair(self._positive("none"), self._prevalence()), _pair(*target)]
        if choices["measure"]:
            other = [self._one_of("other_measure", "For a grey zone, also", _MEASURES, "none")]
            other += [self._text("other_least", "Of at least")] if choices["other_measure"] else []
            parts.append(_pair(*other))
        else:
            parts.append(
                self._tick("is_balanced", "Give rare classes as much weight as common ones")
            )
        if 2 < len(choices.classes) <= MAX_CLASSES:
            parts.append(self._tick("is_ordered", "The classes are in order, as stages are"))
            if choices["is_ordered"]:
                ranks = (
                    self._one_of(f"rank:{n}", f"Stage {n + 1}", choices.classes, "choose")
                    for n in range(len(choices.classes))
                )
                parts.append(_pair(*ranks))
        return [*parts, self._versus()]

    def _versus(self) -> Tag:
        return self._column("versus", TITLES["versus"], "none")

    def _matches(self) -> Any:
        """Show each quantity, its column and its unit, to be corrected."""
        choices, is_lacking, headers = self.choices, False, set()
        assert choices.table
        plain, worked_out = list[Tag](), list[Tag]()
        planes = [(each, choices.table.lacks(each)) for each in choices.planes]
        for name in choices.matched:
            plane, lacking = next(each for each in planes if name in each[0].known_names)
            own, unit = choices.table.own_name(plane, name), plane.unit(name)
            is_lost = name in plane.formulas or name in lacking
            none = f"as found: {own}" if own else "not found" if is_lost else "worked out"
            row = [self._column(f"match:{name}", name, none)]
            if (header := choices[f"match:{name}"] or own) in self.names and header not in headers:
                stated = choices.table.unit(header) or (f"taken as {unit}" if unit else "none")
                row.append(self._text(f"unit:{header}", "Its unit", stated))
                headers.add(header)
            if name in plane.formulas and not header:
                worked_out += row
            else:
                plain.append(_pair(*row))
            is_lacking |= bool(choices[f"match:{name}"] or (is_lost and name in plane.columns))
        is_open = is_lacking or len(plain) <= _FEW_COLUMNS
        if worked_out:
            plain.append(_more("If the table has a sum or a ratio worked out", *worked_out))
        return _more(TITLES["columns"], *plain, is_open=is_open) if plain else TagList()

    def _errors(self) -> Any:
        if self.task == "enclose" or not (names := self.choices.measured):
            return TagList()
        finding = self._tick("finds_errors", "Find them by their names, such as NII_err or e_NII")
        boxes = (self._text(f"error:{n}", f"Error of {n}", "none", list="names") for n in names)
        return _more(
            TITLES["errors"],
            finding,
            hint("For each, a column, a number, or a percentage such as 2%."),
            _pair(*boxes),
            tags.datalist(*(tags.option(value=name) for name in self.names), id="names"),
            is_open=any(
                self.choices[each] for each in ("finds_errors", *(f"error:{n}" for n in names))
            ),
        )

    def _looks(self) -> Tag:
        choices = self.choices
        of_run = choices.diagrams if self.task == "diagram" else []
        parts = [self._column("by", TITLES["by"], "nothing" if of_run else "their class", of_run)]
        if choices["by"]:
            advice = hint("A group's name, its symbol (o, s, ^ or D) and its colour.")
            parts += [self._lines("marks", "Arc = ^, red"), advice]
        if of_run:
            advice = hint(
                "The diagrams to draw, in order. After a name may come its x and y ranges."
            )
            parts += [self._lines("panels", "tas = 40:80, 0:15"), advice]
        for name in choices.moving:
            parts.append(
                self._text(f"at:{name}", f"{TITLES['at']} {name}", "typical values, or 40, 60")
            )
        for axis in "xy" if choices.has_frame else ():
            ends = (
                self._text(f"{axis}_{end}", f"{axis} {to}")
                for end, to in (("low", "from"), ("high", "to"))
            )
            parts += [self._text(f"{axis}_label", TITLES[f"{axis}label"]), _pair(*ends)]
        if choices.is_learning:
            parts.append(self._one_of("overlay", TITLES["overlay"], registry().diagrams, "none"))
        widths = {name: f"{name}, {25.4 * inches:.0f} mm" for name, inches in WIDTHS.items()}
        parts.append(self._select("width", "Width", {"": "as usual"} | widths))
        return _more("The figure", *parts, self._tick("is_print", "Greyscale, for a journal"))
