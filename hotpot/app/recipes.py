"""The command, and the Python, that give what the page shows. Both are written from its job."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from inspect import signature
from typing import Any, TypeAlias

from hotpot.api.classifying import classify
from hotpot.api.fitting import cross_validate, enclose, fit
from hotpot.app.outcome import PRINT_DPI
from hotpot.jobs import FitJob
from hotpot.jobs.applying import Applied
from hotpot.jobs.classification import Classification
from hotpot.jobs.job import Looks, Renaming
from hotpot.jobs.study import Study
from hotpot.models.model import Model
from hotpot.options.declaring import chosen, command_words, names_of
from hotpot.tables import Reading
from hotpot_core.arrays import Pair

Result: TypeAlias = Study | Applied | Classification

_MODEL, _FIGURE, _TABLE = "model.json", "figure.png", "classified.csv"
_LOOKS = names_of(Looks)
_RENAMING = names_of(Renaming)


def commands(result: Result, reading: Reading, filename: str, size: Pair | None) -> str:
    figure = [_FIGURE, *(["--size", *map(str, size)] if size else [])]
    sharp = [*figure, "--dpi", str(PRINT_DPI)]
    file = [f"./{filename}" if filename.startswith("-") else filename, *command_words(reading)]
    job = result.job

    def words(names: Iterable[str]) -> list[str]:
        return command_words(job, names)

    if isinstance(result, Classification):
        lines = [["classify", *file, *command_words(job), "--plot", *sharp, "-o", _TABLE]]
    elif isinstance(result, Study):
        first = ["fit" if isinstance(job, FitJob) else "enclose", *file, *command_words(job)]
        lines = [
            [*first, "--plot", *figure, "--save", _MODEL],
            ["predict", _MODEL, *file, *words(["where"]), "-o", _TABLE],
        ]
    else:
        of_scores = chosen(job).keys() - {*_LOOKS, "errors"}
        lines = [["evaluate", _MODEL, *file, *words(of_scores)]] if result.is_scored else []
        lines.append(
            [
                "plot",
                _MODEL,
                *file,
                *words([*_LOOKS, *_RENAMING, "label", "errors", "where"]),
                "-o",
                *sharp,
            ]
        )
        lines.append(
            ["predict", _MODEL, *file, *words([*_RENAMING, "errors", "where"]), "-o", _TABLE]
        )
    return "\n".join(shlex.join(["hotpot", *line]) for line in lines)


def script(result: Result, reading: Reading, filename: str, size: Pair | None) -> str:
    read = _call("hotpot.read_table", filename, **chosen(reading))
    lines = ["import hotpot\n", f"table = {read}"]
    if isinstance(result, Classification):
        lines += _classifying(result, {"size": size} if size else {})
    else:
        place = {}
        if size:
            place["ax"] = _Code(
                f"pyplot.figure(figsize={size}, layout='constrained').add_subplot()"
            )
            lines.insert(0, "from matplotlib import pyplot")
        lines += _learning(result, place) if isinstance(result, Study) else _applying(result, place)
        names = ["where"] if isinstance(result, Study) else ["where", "errors"]
        options = {name: own for name, own in chosen(result.job).items() if name in names}
        lines.append(f"classed = {_call('hotpot.classify', read, _Code('model'), **options)}")
    classed = "found" if isinstance(result, Classification) else "classed"
    lines.append(f"{classed}.save({_TABLE!r})")
    return "\n".join([*lines, f"drawn.figure.savefig({_FIGURE!r}, dpi={PRINT_DPI})"])


class _Code(str):
    def __repr__(self) -> str:
        return str(self)


_THE_TABLE = _Code("table")


def _call(function: str, *arguments: Any, **keywords: Any) -> _Code:
    given = (f"{name}={value!r}" for name, value in keywords.items())
    return _Code(f"{function}({', '.join([*map(repr, arguments), *given])})")


def _taken_by(function: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in signature(function).parameters if name in options}


def _call_for(function: Callable[..., Any], options: dict[str, Any]) -> _Code:
    """Call one of hotpot's functions with those of the options that it takes."""
    return _call(f"hotpot.{function.__name__}", _THE_TABLE, **_taken_by(function, options))


def _complete_rows(result: Study | Applied) -> str:
    """Python refuses a row with a gap, where the page leaves it out."""
    selection, job = result.selection, result.job
    errors: Iterable[Any] = ()
    if isinstance(result, Study) and isinstance(job.errors, Mapping):
        errors = job.errors.values()
    names = [*selection.rows.plane().columns, selection.label, *job.named().values(), *errors]
    found = dict.fromkeys(name for name in names if name and selection.source.has(name))
    return "table = " + _call("table.dropna", *found)


def _versus(options: dict[str, Any]) -> list[str]:
    return [f"print(result.versus(table[{options['versus']!r}]))"] if "versus" in options else []


def _classifying(result: Classification, place: dict[str, Any]) -> list[str]:
    options = chosen(result.job)
    if result.job.diagrams:
        options["diagrams"] = list(result.job.diagrams)
    return [
        f"found = {_call_for(classify, options)}",
        "print(found)",
        "drawn = " + _call("found.plot", **_taken_by(Classification.plot, options), **place),
    ]


def _applying(result: Applied, place: dict[str, Any]) -> list[str]:
    job, label = result.job, result.selection.label
    model = _call("hotpot.load", _MODEL) + (
        _call(".with_columns", job.columns) if job.columns else ""
    )
    options, lines = chosen(job) | ({"y": label} if label else {}), [f"model = {model}"]
    if result.is_scored:
        scores = _call("model.evaluate", _THE_TABLE, **_taken_by(Model.evaluate, options))
        lines += [_complete_rows(result), f"result = {scores}", "print(result)", *_versus(options)]
    else:
        where = {"where": job.where} if job.where else {}
        lines.append(f"print({_call('hotpot.classify', _THE_TABLE, _Code('model'), **where)})")
    return [
        *lines,
        "drawn = " + _call("model.plot", _THE_TABLE, **_taken_by(Model.plot, options), **place),
    ]


def _learning(study: Study, place: dict[str, Any]) -> list[str]:
    job, selection = study.job, study.selection
    options = chosen(job) | {"features": selection.rows.plane().features}
    options |= {"y": selection.label} if selection.label else {}
    own, aims = dict(options), study.model.learned.found("target").aims
    if not any(target.prevalence for target, _ in aims):
        own.pop("prevalence", None)  # which then bears on the scores alone
    lines = [
        _complete_rows(study),
        f"model = {_call_for(fit if isinstance(job, FitJob) else enclose, own)}",
    ]
    if study.held_out:
        lines += [f"result = {_call_for(cross_validate, options)}", "print(result)"]
        lines += _versus(options)
    lines += ["print(model)", _call("model.save", _MODEL)]
    looks = {name: options[name] for name in _LOOKS if name in options} | place
    if job.overlay:
        names = [job.columns] if job.columns else []
        looks["overlay"] = [_call("hotpot.get_diagram", name, *names) for name in job.overlay]
    if job.intervals:
        lines.append(f"print({_call('model.uncertainty', job.level)})")
        looks["band"] = job.level
    if study.marked_by is None:
        return [*lines, "drawn = " + _call("model.plot", **looks)]
    looks |= {"by": study.marked_by} | {
        name: options[name] for name in ("errors", "where") if name in options
    }
    return [*lines, "drawn = " + _call("model.plot", _THE_TABLE, **looks)]
