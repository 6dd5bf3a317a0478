"""The parts of the page that follow the table and the result. Users' text is escaped as a tag's."""

import base64
import re
from itertools import count, groupby
from typing import Any

from htmltools import HTML, Tag, TagList, tags

from hotpot.app.controls import file_button, hint
from hotpot.app.opened import OpenTable
from hotpot.app.outcome import Outcome
from hotpot.app.recipes import commands, script
from hotpot.app.visit import WELCOME, Visit
from hotpot.app.wording import TITLES, in_the_pages_words, plainly
from hotpot.data.doubts import MissingColumns
from hotpot.jobs.applying import Applied
from hotpot.jobs.classification import Classification
from hotpot.jobs.study import Study
from hotpot.options.voice import speaking
from hotpot.tables.cells import as_text
from hotpot.tables.questions import Question, advice
from hotpot_core import HotpotError

_ROWS, _COLUMNS = 25, 60
#: This many of a result's tables stand beside its figure. The rest go under its equation.
_BESIDE = 2
#: A table of more columns than this takes the page's whole width.
_NARROW = 4
#: With more diagrams than this, even their shares are folded away.
_MOST_UNFOLDED = 6
#: How the headings of the tables that few will read end.
_DETAILS = (": what was done", "Rows left out", "Rows with no class")
_POWER_LAW = re.compile(r"(As a power law, .* [<>]=? [-+.\de]+)\*(.+)\*\*([-+.\de]+)")


def _button(title: str, action: str, value: Any = None, **more: Any) -> Tag:
    return tags.button(title, type="button", data_action=action, data_value=value, **more)


def _scrolling(content: Any) -> Tag:
    return tags.div(content, class_="scroll", tabindex="0")


def _asked(question: Question) -> str:
    """An answer that must be typed has no button, so say where it goes."""
    if isinstance(question, MissingColumns) and question.names:
        names = ", and which is ".join(question.names)
        return f"Under “{TITLES['columns']}”, choose which is {names}."
    sentences = [question.problem]
    for answer in (each for each in question.answers if each.is_open):
        if answer.option == "columns":
            sentences.append(f"To {answer.effect}, choose it under “{TITLES['columns']}”.")
        elif answer.option == "units":
            line = f"{next(iter(answer.value))} = its unit"
            sentences.append(f"To {answer.effect}, type “{line}” under “How the file is read”.")
        else:
            with speaking(in_the_pages_words):
                sentences.append(advice([answer]))
    return " ".join(sentences)


def problem_text(problem: Exception, visit: Visit) -> str:
    if not isinstance(problem, HotpotError):
        return f"hotpot failed: {type(problem).__name__}: {problem}"
    text = " ".join(map(_asked, problem.parts)) if isinstance(problem, Question) else str(problem)
    return visit.upload.by_own_name(text) if visit.upload else text


def message(visit: Visit) -> Any:
    """A question's answers are buttons."""
    if isinstance(problem := visit.problem, Question) and not all(
        each.is_open for each in problem.answers
    ):
        places, parts = count(), []
        for part in problem.parts:
            numbered = zip(part.answers, places, strict=False)
            parts += [tags.p(problem_text(part, visit))] + [
                _button(each.effect[:1].upper() + each.effect[1:], "answer", str(place))
                for each, place in numbered
                if not each.is_open
            ]
        return tags.div(*parts, class_="alert question")
    if problem:
        close = _button("×", "dismiss", aria_label="Close this message", class_="close")
        return tags.div(close, tags.p(problem_text(problem, visit)), class_="alert failure")
    if visit.asks_what_for and visit.rule and visit.upload:
        return tags.div(
            tags.p(f"Your rule was {visit.rule.origin}. What is {visit.upload.name} for?"),
            _button("Score that rule on it", "run", "score"),
            _button("Fit anew, with the same choices", "run"),
            class_="alert question",
        )
    return TagList()


def notice(text: str) -> Any:
    close = _button("×", "dismiss", aria_label="Close this message", class_="close")
    return tags.div(close, tags.p(text), class_="alert") if text else TagList()


def status(visit: Visit) -> Any:
    """The page itself moves the bar, so that the button is not made anew under the pointer."""
    if not visit.work:
        return TagList()
    return tags.div(
        tags.span(id="doing"), tags.progress(aria_labelledby="doing"), _button("Stop", "stop")
    )


def staleness(changes: list[str]) -> Any:
    if not changes:
        return TagList()
    return tags.div(
        tags.p(
            tags.b("This result is out of date."),
            " It was made before these changes, so it cannot be downloaded.",
        ),
        tags.ul(*map(tags.li, changes)),
        _button("Run the new choices", "run"),
        _button("Go back to its choices", "go_back"),
        class_="alert stale",
    )


def preview(opened: OpenTable | None) -> Any:
    if not opened:
        return hint(WELCOME)
    table = opened.source.table
    names = table.names[:_COLUMNS]
    cells = zip(table.lines, *(table.cells(p, _ROWS) for p in range(len(names))), strict=False)
    rows = (tags.tr(tags.th(str(line)), *map(tags.td, map(as_text, row))) for line, *row in cells)
    head = tags.thead(tags.tr(*(tags.th(name, scope="col") for name in ("Line", *names))))
    size = f"{len(opened.source.lines):,} rows and {len(table.names):,} columns"
    return TagList(
        tags.p(f"{opened.upload.name} has {size}. It begins like this."),
        _scrolling(tags.table(head, tags.tbody(*rows), class_="cells")),
    )


def _table(heading: str, rows: list[list[str]], is_folded: bool) -> Tag:
    head = []
    if not rows[0][0]:
        titles, *rows = rows
        head = [
            tags.thead(tags.tr(tags.td(), *(tags.th(each, scope="col") for each in titles[1:])))
        ]
    width = max(map(len, rows), default=1)
    body = (
        tags.tr(
            *(
                tags.td(
                    plainly(cell) if heading == "Scores" else cell,
                    colspan=str(width) if len(row) == 1 else None,
                )
                for cell in row
            )
        )
        for row in rows
    )
    table = tags.table(*head, tags.tbody(*body), class_="facts counted" if head else "facts")
    kind = "wide" if width > _NARROW else None
    title, shown = tags.h2(heading), _scrolling(table) if head else table
    if is_folded:
        return tags.section(tags.details(tags.summary(title), shown), class_="wide")
    return tags.section(title, shown, class_=kind)


def _tables(outcome: Outcome) -> tuple[list[Tag], list[Tag]]:
    """Return the tables that are the answer, and then those that are folded away."""
    has_many = isinstance(outcome.result, Classification) and len(outcome.result) > _MOST_UNFOLDED
    shown, folded = list[Tag](), list[Tag]()
    for heading, rows in outcome.sections.items():
        is_detail = heading.endswith(_DETAILS)
        table = _table(heading, rows, is_detail or (has_many and heading != "Rows"))
        (folded if is_detail else shown).append(table)
    if outcome.evaluation:
        roc = tags.img(data_picture="roc.png", alt="The ROC curve", class_="roc")
        shown.append(tags.section(tags.h2("ROC curve"), roc, class_="wide"))
    if has_many:
        folded = [
            tags.section(tags.details(tags.summary(tags.h2("Details")), *folded), class_="wide")
        ]
    return shown, folded


def _remark(text: str) -> Tag:
    """Set a power law as a paper would."""
    if not (law := _POWER_LAW.fullmatch(text)):
        return hint(text)
    start, base, exponent = law.groups()
    return tags.p(f"{start} × {base}", tags.sup(exponent.replace("-", "−")), class_="hint")


def _downloads(outcome: Outcome) -> Tag:
    rows = []
    for title, files in groupby(outcome.downloads.items(), lambda each: each[1].row):
        buttons = (
            tags.button(own.title, type="button", id=name.replace(".", "_"), data_download=name)
            for name, own in files
        )
        rows.append(
            tags.div(tags.span(title), *buttons, class_="downloads", role="group", aria_label=title)
        )
    more = [] if outcome.model else [hint("To download a diagram's rule, tick just that one.")]
    return tags.section(tags.h2("Download"), *rows, *more, id="download")


def result(outcome: Outcome) -> TagList:
    picture = "data:image/png;base64," + base64.b64encode(outcome.png).decode()
    subject = outcome.model.name if outcome.model else "each diagram"
    figure = tags.figure(
        _scrolling(tags.img(src=picture, alt=f"The rows and the fields of {subject}")),
        tags.button("Enlarge", type="button", aria_pressed="false", id="enlarge"),
        tags.figcaption(outcome.caption, class_="hint"),
        class_=None if outcome.model else "wide",
    )
    made_from = (
        tags.span(tags.b(f"{title}:"), f" {text}") for title, text in outcome.made_from.items()
    )
    tables, folded = _tables(outcome)
    equation: list[Any] = []
    if outcome.model:
        equation = [
            tags.h2(plainly(outcome.heading)),
            _scrolling(HTML(outcome.equation)),
            *map(_remark, outcome.remarks),
        ]
    beside = _BESIDE if outcome.model else 0
    further: list[Any] = []
    if isinstance(outcome.result, Study | Applied):
        further = [tags.p(file_button("scored", "Score this rule on another file", "another"))]
    return TagList(
        tags.p(*made_from, tags.a("Downloads", href="#download"), id="made-from"),
        *(tags.p(each, class_="alert caution") for each in outcome.cautions()),
        tags.div(figure, tags.div(*tables[:beside]), class_="outcome"),
        *equation,
        tags.div(*tables[beside:], *folded, class_="outcome"),
        _downloads(outcome),
        *further,
    )


def code(outcome: Outcome) -> TagList:
    name, reading = outcome.table.upload.name, outcome.table.source.table.reading
    also = " and the downloaded model.json" if isinstance(outcome.result, Applied) else ""
    return TagList(
        tags.p(f"Each of these gives the same result, in the folder that holds {name}{also}."),
        tags.h2("Commands"),
        tags.pre(commands(outcome.result, reading, name, outcome.size), id="commands"),
        tags.h2("Python"),
        tags.pre(script(outcome.result, reading, name, outcome.size), id="script"),
    )
