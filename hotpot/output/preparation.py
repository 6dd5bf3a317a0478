"""What a rule does to a table's columns before it classes them, in words."""

from itertools import groupby
from operator import itemgetter

from hotpot.measuring.wording import printable
from hotpot.rules import Plane
from hotpot.rules.conditions import is_helper, parse_test
from hotpot.rules.names import in_words
from hotpot_core import Column


def units_text(plane: Plane) -> str:
    return "; ".join(
        f"{', '.join(printable(column) for column, _ in alike)} in {printable(unit)}"
        for unit, alike in groupby(plane.units.items(), itemgetter(1))
    )


def preparation_lines(plane: Plane) -> list[str]:
    """Return what is done beside the matching of headers and units."""
    meanings, lines = plane.own.meanings, []
    for column in map(meanings.of, plane.own.columns):
        if column.signal_to_noise:
            lines.append(
                f"Where {column.name} is under {column.signal_to_noise:g} times its error, it is "
                "only an upper limit."
            )
        if column.formulas and column.name not in plane.pointed:
            ways = ", or ".join(dict.fromkeys(_in_words(column)))
            lines.append(f"Where {column.name} is not given, it is {ways}.")
    if whole := meanings.whole:
        shown = [name for name in whole.minor if not is_helper(name)]
        minor = f", with any {', '.join(shown)}," if shown else ""
        lines.append(f"{', '.join(whole.parts)}{minor} are recalculated {whole.description}.")
    for start, conditions in (("No class", meanings.excludes), ("A caution", meanings.cautions)):
        for reason, test in conditions:
            is_shown = not any(map(is_helper, parse_test(test).columns))
            lines.append(f"{start} if {reason}{f': {test}' if is_shown else ''}.")
    lines += [
        f"With no place in the figure, {label} if {test}." for label, test in meanings.unplaced
    ]
    return list(map(printable, lines))


def _in_words(column: Column) -> list[str]:
    return [dict(column.wordings).get(text) or in_words(text) for text in column.formulas]
