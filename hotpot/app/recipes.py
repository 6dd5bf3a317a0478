"""The command, and the Python, that give what the page shows."""

import shlex
from typing import Any

from hotpot.app.job import Outcome
from hotpot.output.report import LEVEL
from hotpot.rules import LINEAR


def _option(name: str, *values: Any) -> list[str]:
    """Return nothing for a value that was not given."""
    if values[0] is None or values[0] is False:
        return []
    first, *rest = map(str, values)
    if values[0] is True:
        return [f"--{name}"]
    return [f"--{name}={first}", *rest] if first.startswith("-") else [f"--{name}", first, *rest]


def commands(outcome: Outcome, filename: str) -> str:
    job, wanted, file = outcome.job, outcome.job.wanted, "./" * filename.startswith("-") + filename
    reading = [word for each in outcome.table.reading.answers for word in _reading(each)]
    columns = [word for pair in job.columns.items() for word in _option("column", "=".join(pair))]
    style = _option("style", job.style != "colour" and job.style)
    classified = ["-o", "classified.csv"]
    if job.task == "diagram":
        given = [job.shape, file, *reading, *columns]
        lines = [["plot", *given, *style, "-o", "figure.png"], ["predict", *given, *classified]]
    else:
        is_fit, axes = job.task == "fit", dict.fromkeys(job.axes)
        first = [job.task, file, *reading, *_option("features", *wanted.features or ())]
        for name, value in {
            **{name: getattr(wanted, name) for name in ("label", "weight", "counts", "group")},
            "boundary": job.shape,
            "positive" if is_fit else "inside": job.positive,
            "target": job.target,
            "coverage": not is_fit and job.coverage,
            "confidence": job.confidence,
            "side": job.side,
            "intervals": job.has_intervals,
            "overlay": job.overlay,
        }.items():
            first += _option(name, value)
        first += _option("axes", *axes) * (job.axes != LINEAR)
        first += [*columns, *style, "--plot", "figure.png", "--save", "model.json"]
        lines = [first, ["predict", "model.json", file, *reading, *classified]]
    return "\n".join(shlex.join(["hotpot", *line]) for line in lines)


def _reading(answer: Any) -> list[str]:
    return _option(answer.option.replace("_", "-"), answer.value)


class _Code(str):
    def __repr__(self) -> str:
        return str(self)


def _call(function: str, *arguments: Any, **options: Any) -> str:
    given = (
        f"{k}={v!r}" for k, v in options.items() if v is not None and v != () and v is not False
    )
    return f"{function}({', '.join([*map(repr, arguments), *given])})"


def script(outcome: Outcome, filename: str) -> str:
    job, wanted, model = outcome.job, outcome.job.wanted, outcome.model
    table, diagram = _Code("table"), (dict(job.columns),) * bool(job.columns)
    needed = [*model.columns, *filter(None, (outcome.label, *wanted[2:]))]
    lines = [
        "import hotpot\n",
        "table = " + _call("hotpot.read_table", filename, **vars(outcome.table.reading)),
        "table = " + _call("table.dropna", *needed),
    ]
    looks: dict[str, Any] = {"style": job.style != "colour" and job.style}
    if job.task == "diagram":
        lines += ["model = " + _call("hotpot.get_diagram", job.shape, *diagram)]
        lines += ["print(model.predict(table))"]
        shown: tuple[Any, ...] = (table, *filter(None, [outcome.label]))
    else:
        weights = {"sample_weight": wanted.weight, "counts": wanted.counts, "groups": wanted.group}
        options: dict[str, Any] = {
            "features": tuple(wanted.features or ()),
            "axes": job.axes != LINEAR and model.axes,
            "confidence": job.confidence,
            **{role: name and _Code(f"table[{name!r}]") for role, name in weights.items()},
        }
        if job.task == "fit":
            options |= {"positive": model.positive, "target": job.target}
            lines += ["options = " + _call("dict", boundary=job.shape, **options)]
            given = f"(table, {wanted.label!r}, **options)"
            lines += [f"model = hotpot.fit{given}", f"print(hotpot.cross_validate{given})"]
        else:
            options |= {"side": job.side, "y": wanted.label, "inside": model.rule.enclosed}
            lines += [
                "model = " + _call("hotpot.enclose", table, job.shape, job.coverage, **options)
            ]
        lines += ["print(model)", *["print(model.uncertainty())"] * job.has_intervals]
        looks["band"], shown = job.has_intervals and LEVEL, ()
        looks["overlay"] = job.overlay and _Code(_call("hotpot.get_diagram", job.overlay, *diagram))
    return "\n".join(
        [*lines, _call("model.plot", *shown, **looks) + ".figure.savefig('figure.png')"]
    )
