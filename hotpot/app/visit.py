"""One visit to the page: what it remembers, and what it does when something is chosen.

All of it is kept by the server, so that a reload loses nothing.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from threading import RLock
from typing import Any

from hotpot.app.choices import (
    OF_CELLS,
    OF_THE_FRAME,
    READING,
    Choices,
    Values,
    answered,
    is_of_columns,
    is_of_reading,
)
from hotpot.app.examples import EXAMPLES, example
from hotpot.app.opened import OpenTable, OwnRule, Upload
from hotpot.app.outcome import Outcome
from hotpot.app.sketch import PREFIX, Sketch
from hotpot.app.tracing import Tracing
from hotpot.app.work import Work
from hotpot.data.features import has_columns
from hotpot.jobs.study import Study
from hotpot.models.model import Model, as_model
from hotpot.tables.questions import Question
from hotpot_core import InputError

WELCOME = "Drop in a table with two measurements and a column of classes, or try an example."
_STOPPED = "Stopped. Your choices are kept: press Run to start again."
#: A plain table is fitted at once only if no other control than these has been set.
_OF_A_FIRST_FIT = {"task", "x", "y", "z", "label", "search", *READING}


class Visit:
    def __init__(self) -> None:
        #: Whoever reads or changes the visit holds this.
        self.lock = RLock()
        self.folder = tempfile.TemporaryDirectory()
        self.values: Values = {}
        self.upload: Upload | None = None
        #: The upload as it is now read; and the table that the columns were chosen in.
        self.table: OpenTable | None = None
        self._chosen_in: OpenTable | None = None
        #: What cells meant in the last file, until the new one is known to be like it.
        self._lent: Values = {}
        #: In words, each control that was set for the last file and is not used for the new one.
        self._dropped: dict[str, str] = {}
        self.rule: OwnRule | None = None
        self.outcome: Outcome | None = None
        self.problem: Exception | None = None
        #: What the visitor should know, though nothing is wrong.
        self.notice = ""
        self._is_met = False
        self.work: Work | None = None
        self._then: Callable[[Work], None] = lambda _: None
        self._is_run_wanted = False
        #: Whether a new table could be for the rule that has been fitted, or for a new fit.
        self.asks_what_for = False
        #: The tab to turn to, and how many times one has been asked for.
        self.turning = ("result", 0)
        self.sketch = Sketch()

    @property
    def choices(self) -> Choices:
        return Choices(self.values, self.table, self.rule)

    def changes(self) -> list[str]:
        """Say how the choices differ from those of the result; nothing, if it is still theirs."""
        if not self.outcome:
            return []
        if not self.table:
            return ["The table is not yet read."]
        try:
            return self.outcome.changes(self.choices)
        except InputError as error:
            return [f"The choices are not complete. {error}"]

    # What the visitor does

    def meet(self, was_shown: bool) -> None:
        if was_shown and not self._is_met:
            self.notice = "hotpot had to forget this window's entries, as many others were open."
        self._is_met = True

    def choose(self, changed: Values) -> None:
        typed = {n.removeprefix(PREFIX): str(v) for n, v in changed.items() if n.startswith(PREFIX)}
        self.sketch = self.sketch.typed(typed)
        changed = {name: own for name, own in changed.items() if not name.startswith(PREFIX)}
        if changed:
            self.values = self.choices.changed(changed)
        if "task" in changed:
            self.asks_what_for = False
        if self.upload and any(map(is_of_reading, changed)):
            self._read()

    def open_table(self, upload: Upload, is_to_run: bool = False) -> None:
        """The answers about a file's layout serve only for a corrected copy of it."""
        if is_to_run or not self.upload or self.upload.name != upload.name:
            self._drop({*READING, "as_is"} - set(OF_CELLS))
        self._lent = {name: own for name in OF_CELLS if (own := self.values.get(name))}
        self.upload, self._is_run_wanted, self.asks_what_for = upload, is_to_run, False
        self.notice = ""
        self._forget_uploads()
        self._read()

    def open_example(self, name: str) -> None:
        _, values = EXAMPLES[name]
        self.values, self._chosen_in, self.outcome, self._dropped = {}, None, None, {}
        self.open_table(Upload(example(name), name), is_to_run=True)
        self.values = values

    def open_model(self, upload: Upload) -> None:
        def load() -> Model:
            try:
                model = as_model(upload.path)
            except InputError as error:
                raise InputError(upload.by_own_name(str(error))) from None
            finally:
                upload.path.unlink()
            # A diagram's file may leave its name to be the file's.
            model.name = Path(upload.name).stem if model.name == upload.path.stem else model.name
            return model

        self._begin("Opening the model", load, partial(self._take_rule, f"from {upload.name}"))

    def draw(self, change: Callable[[Sketch], Sketch]) -> None:
        try:
            self.sketch, self.problem = change(self.sketch), None
        except InputError as error:
            self.problem = error

    def apply_sketch(self) -> None:
        def take(work: Work) -> None:
            self._take_rule("as it was drawn", work)
            if not self.work:  # so that it says what the table lacks, or that there is none
                self.run()

        self.sketch = sketch = self.sketch.ended()
        self._begin("Making the diagram", lambda: Tracing(sketch).model(), take)

    def _take_rule(self, origin: str, work: Work) -> None:
        self.rule = OwnRule(work.result, origin)
        self._forget(["truth", "positive", *OF_THE_FRAME["x"], *OF_THE_FRAME["y"]])
        self.choose({"task": "score"})
        if self.table and has_columns(self.table.source, work.result.rule.plane):
            self.run()

    def answer(self, place: int) -> None:
        if isinstance(self.problem, Question):
            self.values = answered(self.values, self.problem.answers[place])
            self._read()

    def run(self, task: str | None = None) -> None:
        """Run the choices that are on the page, once the table has been read."""
        self.choose({"task": task} if task else {})
        self._is_run_wanted, self.asks_what_for = True, False
        if not self.upload:
            self.problem = InputError(WELCOME)
        elif not self.table:
            self._read()
        else:
            self._begin("Working", partial(Outcome, self.choices), self._show)

    def stop(self) -> None:
        if self.work:
            self.work.stop()
        self.work, self._is_run_wanted = None, False

    def stop_as_asked(self) -> None:
        self.notice = _STOPPED if self.work else self.notice
        self.stop()

    def go_back(self) -> None:
        """Return to the choices, and the table, that made the result."""
        if self.outcome:
            self.stop()
            made, self.problem, self.asks_what_for = self.outcome.choices, None, False
            self.values, self.upload = made.values, self.outcome.table.upload
            self.table = self._chosen_in = made.table
            self.rule = made.rule if made["task"] == "score" else self.rule

    def dismiss(self) -> None:
        self.problem, self.notice = None, ""

    def close(self) -> None:
        self.stop()
        self.folder.cleanup()

    # Work

    def settle(self) -> None:
        """Take what any work has come to."""
        if (work := self.work) and not work.is_alive():
            self.work, self.problem = None, work.error
            if not work.error:
                self._then(work)
            elif not isinstance(work.error, Question):  # whose answer is to go on with the run
                self._is_run_wanted = False

    def _begin(self, title: str, task: Callable[[], Any], then: Callable[[Work], None]) -> None:
        if self.work:
            self.work.stop()
        self.notice = "" if self.notice == _STOPPED else self.notice
        self.problem, self.work, self._then = None, Work(title, task), then

    def _read(self) -> None:
        assert self.upload
        choices, upload, self.table = self.choices, self.upload, None
        self._begin(
            "Reading the table", lambda: OpenTable.read(upload, choices.reading()), self._take
        )

    def _take(self, work: Work) -> None:
        """Keep the chosen columns if the table is much like the one that they were chosen in."""
        table: OpenTable = work.result
        before, lent, self._lent = self._chosen_in, self._lent, {}
        is_alike = bool(before and self._is_alike(before, table))
        if not is_alike and (void := [n for n, own in lent.items() if self.values.get(n) == own]):
            self._forget(void)
            self._read()
            return
        if before and before.identity != table.identity and self._drop_units(before, table):
            self._read()
            return
        self.table = self._chosen_in = table
        if not is_alike:
            self._drop(filter(is_of_columns, self.values) if before else ())
            guessed = dict(zip("xyz", table.numbers, strict=False))
            self.values = {**guessed, "label": (table.labels or [""])[-1], **self.values}
        is_new = not before or before.upload != table.upload
        if before and (is_new or before.identity != table.identity):
            self._drop(self._unsuited(before, table))
        dropped, self._dropped = self._dropped, {}
        if dropped:
            self.notice = (
                f"These were for the last table, and are not used for {table.upload.name}: "
                f"{'; '.join(dropped.values())}."
            )
        suits_rule = is_new and self.rule and has_columns(table.source, self.rule.model.rule.plane)
        if "units" in dropped:  # a result in other units than the last must not appear unasked
            self._is_run_wanted = False
            self._turn_to("table")
        elif self._is_run_wanted or (suits_rule and self.choices["task"] == "score"):
            self.run()
        elif suits_rule and self.choices.is_learning:
            self.asks_what_for = True
        elif not is_alike and table.is_plain and self._is_first_fit():
            self.run()
        elif is_new:
            self._turn_to("table")

    def _drop_units(self, before: OpenTable, table: OpenTable) -> bool:
        """A unit was for one header on one sheet. Under another, the column may state its own."""
        told = before.source.reading.units or {}
        if not told or told != table.source.reading.units:
            return False
        is_same_sheet = before.source.reading.sheet == table.source.reading.sheet
        if is_same_sheet and all(before.headers_called(n) == table.headers_called(n) for n in told):
            return False
        self._drop(["units"])
        return True

    def _unsuited(self, before: OpenTable, table: OpenTable) -> Iterator[str]:
        """Yield the controls that were set for one table, and may be wrong for the next."""
        choices = self.choices
        for name, value in self.values.items():
            kind, _, which = name.partition(":")
            if kind == "match":
                planes = [each for each in choices.planes if which in each.known_names]
                is_found_anew = any(
                    table.own_name(each, which) != before.own_name(each, which) for each in planes
                )
                is_unsuited = is_found_anew or value not in table.names
            elif kind == "truth":
                own = self.rule.model.presentation.label_column if self.rule else None
                is_unsuited = own in table.names and own not in before.names
            elif kind == "rank":
                is_unsuited = value not in choices.classes
            else:
                is_renamed = before.upload.name != table.upload.name
                is_unsuited = is_renamed and name in choices.roles and value not in table.names
            if is_unsuited:
                yield name

    def _is_alike(self, before: OpenTable, table: OpenTable) -> bool:
        are_plotted = all(self.values.get(axis) in table.names for axis in "xy")
        return are_plotted or 2 * len({*before.names} & {*table.names}) > len({*before.names})

    def _is_first_fit(self) -> bool:
        """Whether nothing has been chosen that the user might not want done to this table."""
        return self.choices["task"] == "fit" and self.values.keys() <= _OF_A_FIRST_FIT

    def _show(self, work: Work) -> None:
        outcome: Outcome = work.result
        self.outcome, outcome.warnings, self._is_run_wanted = outcome, work.warnings, False
        if isinstance(study := outcome.result, Study):
            table = outcome.table
            self.rule = OwnRule(study.model, f"fitted to {table.upload.name}", table.identity)
            self._forget(["truth"])
        self._turn_to("result")

    def _turn_to(self, tab: str) -> None:
        self.turning = tab, self.turning[1] + 1

    def _drop(self, controls: Iterable[str]) -> None:
        """Forget them, and say so once the new table has been read."""
        names = set(controls)
        each = ((name, self.choices.in_words(name)) for name in self.values if name in names)
        self._dropped |= {name: words for name, words in each if words}
        self._forget(names)

    def _forget(self, controls: Iterable[str]) -> None:
        names = set(controls)
        self.values = {name: own for name, own in self.values.items() if name not in names}

    def _forget_uploads(self) -> None:
        needed = [self.upload, self.outcome and self.outcome.table.upload]
        for path in set(Path(self.folder.name).glob("*/*")) - {
            each.path for each in needed if each
        }:
            path.unlink(missing_ok=True)
