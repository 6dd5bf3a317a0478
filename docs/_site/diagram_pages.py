"""A diagram's or a scheme's page in Markdown, made from the data that its plugin offers."""

import re
import string

import hotpot
from hotpot.output.figures.style import offscreen, save_figure
from hotpot.output.preparation import preparation_lines
from hotpot.rules.conditions import is_helper
from hotpot_core.discovery import registry

MOST_NAMES = 8
UNITS_IN_WORDS = {None: "not stated", "1": "a pure number", "any": "any, since only ratios count"}


def escape(text):
    """Return a plugin's text on one line, with nothing that Markdown would take for markup."""
    return re.sub(f"[{re.escape(string.punctuation)}]", r"\\\g<0>", " ".join(str(text).split()))


def block(text, language="text"):
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def draw(name, path):
    figure = offscreen((5.6, 4.8))
    hotpot.get_diagram(name).plot(ax=figure.add_subplot())
    save_figure(figure, path, dpi=130)


def thumbnails(offers, folder=""):
    cards = []
    for offer in offers:
        name, place = escape(offer.name), folder + offer.name
        picture = f"![{name}]({place}.png)" if isinstance(offer, hotpot.Diagram) else ""
        cards.append(f"- [{picture}**{name}**]({place}.md) {escape(offer.description)}")
    return "```{container} thumbnails\n" + "\n".join(cards) + "\n```"


def other_names(column):
    # An emission line has dozens of spellings, so the shortest stand for the rest.
    names = sorted((name for name in column.aliases if name != column.name), key=len)
    more = f", and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
    return ", ".join(names[:MOST_NAMES]) + more


def columns_table(plane):
    rows = [("Column", "Unit", "Other names")]
    for name in plane.own.columns:
        if not is_helper(name):
            column = plane.own.meanings.of(name)
            unit = plane.units.get(name) or column.unit
            rows.append((name, UNITS_IN_WORDS.get(unit, unit), other_names(column)))
    width = 3 if any(row[2] for row in rows[1:]) else 2
    head, *body = (f"| {' | '.join(map(escape, row[:width]))} |" for row in rows)
    return "\n".join([head, "|" + " --- |" * width, *body])


def diagram_page(offer, plugin):
    model, name = hotpot.get_diagram(offer.name), offer.name
    if isinstance(offer, hotpot.Diagram):
        figure = f"```{{image}} {name}.png\n:alt: The fields of {name}\n:width: 560\n```"
        rule = model.equation()
    else:
        links = [f"[{escape(each)}](/{_page_of(each)}.md)" for each in model.diagrams]
        figure = f"This scheme gives each row one class from {', '.join(links)}."
        rule = "\n".join(str(model).splitlines()[1 : len(offer.steps) + 2])
    conditions = [offer.conditions, *preparation_lines(model.rule.plane)]
    listed = "\n".join(f"- {escape(line)}" for line in conditions if line)
    parts = [
        f"# {escape(name)}",
        escape(offer.description[:1].upper() + offer.description[1:]),
        figure,
        "With no code, run `hotpot app`, choose *Apply published diagrams*, and search for "
        f"{escape(name)}. Or give this command.",
        block(f"hotpot classify table.csv --diagram {name} --plot {name}.pdf -o classes.csv", "sh"),
        "## Source",
        escape(offer.citation),
        f"It comes with {escape(plugin)}, which has [further notes](README.md).",
        "## Columns",
        columns_table(model.rule.plane),
        "Headers are [matched, and units converted](/diagrams.md#how-a-table-is-prepared).",
        "## Conditions",
        listed or "It states none.",
        "## Rule",
        "A row gets the first class that holds for it.",
        block(rule),
    ]
    return "\n\n".join(parts) + "\n"


def _page_of(name):
    return f"generated/plugins/{registry().diagrams[name].distribution}/{name}"
