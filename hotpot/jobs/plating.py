"""The panels of a classification's plate."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hotpot.data.labels import NamedLabels
from hotpot.data.marking import Marking, read_marking
from hotpot.data.reasons import rows_text
from hotpot.data.sources import Source
from hotpot.jobs.predicting import OnDiagram
from hotpot.measuring.wording import printable
from hotpot.models.drawing import own_values, require_known
from hotpot.options.voice import named, spelled
from hotpot.output.figures.marks import Marks
from hotpot.output.figures.plate import Panel
from hotpot_core import InputError
from hotpot_core.arrays import taken
from hotpot_core.errors import require_choice


class Wishes(NamedTuple):
    """What a user has asked of a plate."""

    by: Any
    marks: Mapping[Any, Any] | None
    panels: Sequence[str] | Mapping[str, Any] | None
    style: str | None
    at: Mapping[str, Any] | None
    #: The limits and labels of a lone panel.
    frame: dict[str, Any]


def panels_of(
    drawable: Mapping[str, OnDiagram], source: Source, wishes: Wishes
) -> tuple[list[Panel], Marking | None, str]:
    """Return the panels, what their shared legend keys, and the style of the marks."""
    by, style, frames = wishes.by, wishes.style, _frames(list(drawable), wishes)
    shown = [drawable[name] for name in frames]
    require_known(wishes.at, [each.model.rule for each in shown])
    marks_style = style or ("print" if by is None else "colour")
    if style is None:
        style = (
            "print" if "print" in {each.model.presentation.style for each in shown} else "colour"
        )
    is_drawn = np.any([each.rows.has_place for each in shown], axis=0)
    if by is not None:
        marking = read_marking(source, by, source.count, is_drawn).with_looks(wishes.marks)
        marking = replace(marking, blank="no class") if isinstance(by, NamedLabels) else marking
    elif wishes.marks:
        raise InputError(f"{named('marks')} is for the groups of {spelled('by')}: give that too.")
    else:
        marking = Marking("", np.zeros(is_drawn.sum(), int), ("rows",))
    fullest, panels = max(1, *(int(each.rows.has_place.sum()) for each in shown)), list[Panel]()
    for each, frame in zip(shown, frames.values(), strict=True):
        model, rows = each.model, each.rows
        codes, at = rows.codes[rows.has_place], taken(rows.coordinates, rows.has_place)
        # Where the edges move, only a row's mark can tell its class.
        own = None if by is None and model.covariates else marking.of(rows.has_place[is_drawn])
        marks = Marks(at, codes, codes, own, fullest, marks_style, rows.spread[rows.has_place])
        values = own_values(model.rule, wishes.at)
        draw = partial(model.plot, marks, None, style=style, at=values, **frame)
        title = f"{printable(model.name)}, {rows_text(len(codes))}"
        title += f", after {printable(model.citation)}" if model.citation else ""
        panels.append(Panel(title, draw, len(panels), len(shown) == 1))
    return panels, None if by is None else marking, marks_style


def _frames(names: list[str], wishes: Wishes) -> dict[str, dict[str, Any]]:
    """Return each panel's own keywords, in the order of the panels."""
    given = [wishes.panels] if isinstance(wishes.panels, str) else wishes.panels or names
    limits = given if isinstance(given, Mapping) else dict.fromkeys(given)
    if len(limits) > 1 and (option := next(filter(wishes.frame.get, wishes.frame), None)):
        raise InputError(
            f"{spelled(option)} is for one panel: choose just one, or give each its limits, with "
            f"{spelled('panels')}."
        )
    found = {}
    for name, own in limits.items():
        require_choice("A panel", name, names)
        if own is not None and len(own) != 2:
            raise InputError(f"The limits of panel {name} must be a pair for each axis, or None.")
        stated = zip(("xlim", "ylim"), own or (), strict=False)
        found[name] = wishes.frame | {axis: ends for axis, ends in stated if ends is not None}
    return found
