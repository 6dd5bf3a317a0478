"""Figures and users' words as plain text."""

from collections.abc import Sequence

from hotpot_core.arrays import Array


def share(value: float) -> str:
    """Return an accuracy to three places, or to as many as tell it from a perfect one."""
    places = next((n for n in range(3, 10) if round(value, n) < 1), 3)
    return f"{value:.{places}f}"


def printable(text: object) -> str:
    """Return text that stays on its line and cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def aligned_lines(table: Sequence[Sequence[str]], are_numbers: bool = False) -> list[str]:
    """Return rows in columns. Numbers, after a first column of names, are set to the right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    pad = str.rjust if are_numbers else str.ljust
    return [
        "  ".join([r[0].ljust(widths[0]), *map(pad, r[1:], widths[1:])]).rstrip() for r in table
    ]


def confusion_cells(classes: Array, confusion: Array) -> list[list[str]]:
    labels = [printable(label) for label in classes]
    table = [["", *(f"predicted {label}" if len(labels) <= 4 else label for label in labels)]]
    for label, counts in zip(labels, confusion, strict=False):  # no row is truly undecided
        table.append([f"true {label}", *(f"{count:.10g}" for count in counts)])
    return table


def confusion_lines(classes: Array, confusion: Array) -> list[str]:
    return aligned_lines(confusion_cells(classes, confusion), are_numbers=True)


def p_text(p_value: float) -> str:
    return "<0.0001" if p_value < 1e-4 else f"{p_value:.2g}"


def p_stated(p_value: float) -> str:
    return f"p = {p_text(p_value)}".replace("= <", "< ")
