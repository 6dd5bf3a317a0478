"""What the page calls each option: on its control, in a message, and beside a result."""

import re
from collections.abc import Mapping
from typing import Any

#: By the name of a job's field, or of a `Reading`'s.
TITLES = {
    "features": "x and y",
    "label": "Classes",
    "groups": "Subject",
    "sample_weight": "Weight",
    "counts": "Count",
    "where": "Only the rows where",
    "covariates": "Covariates",
    "errors": "Standard errors",
    "axes": "Scales",
    "boundary": "Shape",
    "domain": "Where it holds",
    "positive": "Positive class",
    "inside": "Class to enclose",
    "order": "Order of the classes",
    "target": "Target",
    "versus": "An existing score to compare with",
    "confidence": "Confidence",
    "prevalence": "Prevalence",
    "class_weight": "Weight of the classes",
    "coverage": "Share to hold",
    "side": "The rows lie",
    "intervals": "Find error bars",
    "diagrams": "Diagrams",
    "columns": "Your columns",
    "as_is": "Take the columns as they stand",
    "overlay": "Overlay a published rule",
    "by": "Mark the points by",
    "marks": "Marks",
    "panels": "Panels",
    "at": "Draw the edges at",
    "style": "Style",
    "xlim": "Limits of x",
    "ylim": "Limits of y",
    "xlabel": "Label of x",
    "ylabel": "Label of y",
    "header": "Line of the header",
    "decimal": "Decimal mark",
    "missing": "Cells that mean no value",
    "keep": "Cells to take as they are",
    "below_limit": "A cell such as <5",
    "units": "Units",
    "ignore_case": "Merge labels that differ in case",
    "transpose": "The samples are columns",
    "sheet": "Sheet",
    "encoding": "Text encoding",
}


#: What the command prints for brevity, and how the page says it.
_PLAINLY = {
    r" in (\d+) steps\b": r", with \1 boundaries",
    r"^majority class *$": "always guessing the commonest class",
}


def plainly(text: str) -> str:
    for brief, plain in _PLAINLY.items():
        text = re.sub(brief, plain, text)
    return text


def value_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {value_text(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(value_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def in_the_pages_words(name: str, value: Any) -> str | None:
    # No control chooses a pair of columns, or says which of a covariate's words counts as 0.
    is_coding = name == "covariates" and isinstance(value, Mapping)
    if name not in TITLES or is_coding or (name, value) == ("features", "auto"):
        return None
    title = f"“{TITLES[name]}”"
    return title if value is None or value is True else f"{title} as {value_text(value)}"
