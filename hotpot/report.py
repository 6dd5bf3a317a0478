"""A model's account of itself."""

import math

from hotpot.model import Model
from hotpot.notation.text import printable, share
from hotpot_core import Param


def report(model: Model) -> str:
    sections = [repr(model).splitlines(), _parameters(model), _confusion(model), _figures(model)]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def training_figures(model: Model) -> dict[str, float]:
    """Return the figures on the training rows, with the second class as the positive one."""
    totals = model.confusion.sum(axis=1)
    specificity, sensitivity = (model.confusion.diagonal() / totals).tolist()
    return {
        "accuracy": model.accuracy,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "majority": float(totals.max() / totals.sum()),
    }


def _parameters(model: Model) -> list[str]:
    lines = [
        f"  {name} = {value:.10g}{_remark(model.boundary.params[name], value, model.learn)}"
        for name, value in model.params.items()
    ]
    if model.learn == "all":
        names = ("shift", "offset", "width", "height")
        shape = ", ".join(f"{name} = {getattr(model.placement, name):.4g}" for name in names)
        lines.append(f"  {shape}  (in scaled units)")
    return ["Parameters", *lines] if lines else []


def _remark(param: Param, value: float, learn: str) -> str:
    if param.fixed or learn == "angle":
        return "  (fixed)" if param.fixed else "  (not learned)"
    low, high = param.bounds
    for side, bound in (("lower", low), ("upper", high)):
        room = min(high - low, max(abs(bound), 1))
        if math.isfinite(bound) and abs(value - bound) <= 1e-3 * room:
            return f"  (at its {side} bound, {bound:g})"
    return ""


def _confusion(model: Model) -> list[str]:
    labels = [printable(label) for label in model.classes]
    table = [["", *(f"predicted {label}" for label in labels)]]
    for label, counts in zip(labels, model.confusion, strict=True):
        table.append([f"true {label}", *(f"{count:.10g}" for count in counts)])
    a, b, c = (max(map(len, column)) for column in zip(*table, strict=True))
    lines = [f"  {name:<{a}}  {first:>{b}}  {second:>{c}}" for name, first, second in table]
    by_weight = "" if model.confusion.sum() == model.rows else ", by weight"
    return [f"Confusion matrix on the {model.rows:,} training rows{by_weight}", *lines]


def _figures(model: Model) -> list[str]:
    figures, (first, second) = training_figures(model), map(printable, model.classes)
    return [
        "Training figures (new data will usually score lower)",
        f"  accuracy           {share(figures['accuracy'])}",
        f"  sensitivity        {share(figures['sensitivity'])}  (of {second})",
        f"  specificity        {share(figures['specificity'])}  (of {first})",
        f"  majority baseline  {share(figures['majority'])}",
    ]
