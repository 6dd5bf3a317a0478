"""The lesson, as drawings that the browser turns by itself, so that the slider never waits."""

import json

import numpy as np
from htmltools import Tag, TagList, tags
from htmltools import svg as draw

from hotpot.api.datasets import make_hotpot
from hotpot.app.controls import hint
from hotpot.app.outcome import Outcome
from hotpot.data.roles import Roles
from hotpot.data.sources import as_source
from hotpot.data.training import select
from hotpot.jobs import FitJob
from hotpot.jobs.lesson import DEGREES, Lesson, lesson_on
from hotpot.jobs.study import Study
from hotpot.measuring.wording import printable, share
from hotpot.rules import LINEAR
from hotpot_core.arrays import Floats

#: In the drawings' own units: half the side of the rows' square, and of the frame round it.
_HALF, _FRAME = 100, 108
#: The height of the curve of accuracy, which has a unit of width for each degree.
_HEIGHT = 200


def lesson_for(outcome: Outcome | None) -> TagList:
    if outcome and isinstance(study := outcome.result, Study) and isinstance(study.job, FitJob):
        lesson = study.lesson()
        about = f"These are the rows of {outcome.table.upload.name}."
        accuracy, (own, rest) = share(study.model.accuracy), lesson.classes
        why = (
            f" The result's training accuracy is {accuracy}, because that is another rule. Here "
            f"one S is only turned, to tell {own} from {rest}. A fit also moves and stretches its "
            "shape, and has one for each class but the last."
        )
    else:
        X, y = make_hotpot(300, noise=0.03, random_state=0)
        rows = select(as_source(X), Roles(label=np.where(y, "spicy", "mild"))).rows
        lesson, why = lesson_on(rows, LINEAR, 1), ""
        about = "These rows are made up. Fit a table of your own to see it here."
    angle, most = lesson.best_angle, share(lesson.best_accuracy)
    best = f"The best angle is {angle:.1f}°, with an accuracy of {most}."
    accuracies = json.dumps(list(map(share, lesson.accuracies.tolist())))
    return TagList(
        tags.p(about),
        tags.div(_pot(lesson), _profile(lesson), class_="outcome", data_accuracies=accuracies),
        tags.p(best, why, id="best"),
    )


def _line(points: Floats) -> str:
    return " ".join(f"{across:.1f},{down:.1f}" for across, down in points.tolist())


def _mark(across: float, down: float, is_under: bool) -> Tag:
    """The classes differ in shape as well as in colour."""
    if is_under:
        return draw.circle(cx=f"{across:.1f}", cy=f"{down:.1f}", r="2", class_="under")
    return draw.rect(
        x=f"{across - 1.7:.1f}", y=f"{down - 1.7:.1f}", width="3.4", height="3.4", class_="over"
    )


def _pot(lesson: Lesson) -> Tag:
    curve, far = lesson.curve * [_HALF, -_HALF], 2 * _HALF
    broth = np.vstack([curve, [[curve[-1, 0], far], [curve[0, 0], far]]])
    turning = draw.g(
        draw.polygon(points=_line(broth)), draw.polyline(points=_line(curve)), id="turning"
    )
    each = zip((lesson.places * [_HALF, -_HALF]).tolist(), lesson.is_under.tolist(), strict=True)
    picture = tags.svg(
        turning,
        *(_mark(across, down, is_under) for (across, down), is_under in each),
        viewBox=f"{-_FRAME} {-_FRAME} {2 * _FRAME} {2 * _FRAME}",
        role="img",
        aria_label="The S, turned among the rows",
        class_="pot",
    )
    key = (
        tags.span(
            tags.svg(_mark(0, 0, is_under), viewBox="-4 -4 8 8", class_=f"swatch {side}"), name
        )
        for name, is_under, side in zip(
            lesson.classes, (True, False), ("red", "clear"), strict=True
        )
    )
    across, up = map(printable, lesson.names)
    axes = f"Across is {across} and up is {up}, each over its range."
    return tags.figure(picture, tags.figcaption(tags.div(*key, id="key"), hint(axes)))


def _profile(lesson: Lesson) -> Tag:
    def text(words: str, across: float, down: float, anchor: str) -> Tag:
        return draw.text(words, x=str(across), y=str(down), text_anchor=anchor)

    angles = (text(f"{each}°", each, 16, "middle") for each in range(-180, 181, 90))
    levels = (
        text(f"{each:g}", -186, 4 - each * _HEIGHT, "end") for each in (0, 0.25, 0.5, 0.75, 1)
    )
    picture = tags.svg(
        draw.rect(x="-180", y=str(-_HEIGHT), width="360", height=str(_HEIGHT)),
        draw.polyline(points=_line(np.column_stack([DEGREES, -_HEIGHT * lesson.accuracies]))),
        draw.circle(
            cx=f"{lesson.best_angle:.1f}", cy=f"{-_HEIGHT * lesson.best_accuracy:.1f}", r="4"
        ),
        draw.line(y1=str(-_HEIGHT), y2="0", id="cursor"),
        *angles,
        *levels,
        viewBox=f"-218 {-_HEIGHT - 12} 420 {_HEIGHT + 36}",
        role="img",
        aria_label="The accuracy at every angle",
        class_="profile",
    )
    return tags.figure(
        picture, tags.figcaption("The accuracy at every angle. The dot is the best.", class_="hint")
    )
