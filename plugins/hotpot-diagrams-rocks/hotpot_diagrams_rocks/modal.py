"""Diagrams of a rock's minerals."""

from collections.abc import Mapping, Sequence

from hotpot_core import Column, Diagram

Span = tuple[float, float]

# Only their proportions count, so these may be percentages of the rock or counts of points.
MINERALS = [
    Column("Q", "any", aliases=["quartz", "Qz", "Qtz"], at_least=0),
    Column(
        "A",
        "any",
        aliases=["alkali feldspar", "K-feldspar", "Afs", "Kfs", "Ksp", "Kspar"],
        at_least=0,
    ),
    Column("P", "any", aliases=["plagioclase", "Pl", "Plag"], at_least=0),
    Column("F", aliases=["foids", "feldspathoids"]),
    Column("mafics", "%", aliases=["mafic minerals", "colour index", "color index"], at_most=100),
]

# Each field's number, its span of Q, and its span of plagioclase as a percentage of the feldspar.
# In this order a point on an edge goes to the field with more quartz, or else more plagioclase.
PLUTONIC = {
    "quartzolite": ("1a", (90, 100), (0, 100)),
    "quartz-rich granitoid": ("1b", (60, 90), (0, 100)),
    "tonalite": ("5", (20, 60), (90, 100)),
    "granodiorite": ("4", (20, 60), (65, 90)),
    "monzogranite": ("3b", (20, 60), (35, 65)),
    "syenogranite": ("3a", (20, 60), (10, 35)),
    "alkali feldspar granite": ("2", (20, 60), (0, 10)),
    "quartz diorite, gabbro or anorthosite": ("10*", (5, 20), (90, 100)),
    "quartz monzodiorite or monzogabbro": ("9*", (5, 20), (65, 90)),
    "quartz monzonite": ("8*", (5, 20), (35, 65)),
    "quartz syenite": ("7*", (5, 20), (10, 35)),
    "quartz alkali feldspar syenite": ("6*", (5, 20), (0, 10)),
    "diorite, gabbro or anorthosite": ("10", (0, 5), (90, 100)),
    "monzodiorite or monzogabbro": ("9", (0, 5), (65, 90)),
    "monzonite": ("8", (0, 5), (35, 65)),
    "syenite": ("7", (0, 5), (10, 35)),
    "alkali feldspar syenite": ("6", (0, 5), (0, 10)),
}
VOLCANIC = {
    "dacite": ("4, 5", (20, 60), (65, 100)),
    "rhyolite": ("3", (20, 60), (10, 65)),
    "alkali feldspar rhyolite": ("2", (20, 60), (0, 10)),
    "basalt or andesite": ("9, 10", (0, 20), (65, 100)),
    "quartz latite": ("8*", (5, 20), (35, 65)),
    "quartz trachyte": ("7*", (5, 20), (10, 35)),
    "quartz alkali feldspar trachyte": ("6*", (5, 20), (0, 10)),
    "latite": ("8", (0, 5), (35, 65)),
    "trachyte": ("7", (0, 5), (10, 35)),
    "alkali feldspar trachyte": ("6", (0, 5), (0, 10)),
}


def polygon(quartz: Span, plagioclase: Span) -> list[tuple[float, float, float]]:
    """A field's corners, as percentages of Q, A and P."""
    (bottom, top), (left, right) = quartz, plagioclase
    corners = [(bottom, left), (bottom, right), (top, right), (top, left)]
    vertices = [(q, (100 - q) * (100 - p) / 100, (100 - q) * p / 100) for q, p in corners]
    return list(dict.fromkeys(vertices))  # At the apex, two corners are one.


def qap(
    name: str,
    fields: Mapping[str, tuple[str, Span, Span]],
    citation: str,
    rocks: str,
    dashed: Sequence[tuple[str, str]] = (),
) -> Diagram:
    return Diagram(
        name,
        {rock: polygon(quartz, plagioclase) for rock, (_, quartz, plagioclase) in fields.items()},
        "unclassified",
        ("Q", "A", "P"),
        citation,
        axes="ternary",
        description=f"{rocks.capitalize()} by their quartz, alkali feldspar and plagioclase",
        subject="igneous rocks",
        columns=MINERALS,
        # Quartz and foids are never found together, so an F beside quartz is fluorine.
        excludes={
            "it has feldspathoids": "Q <= 0 and F > 0",
            "it is ultramafic, with 90% or more of mafic minerals": "mafics >= 90",
        },
        conditions=f"For modes, by volume, of {rocks}.",
        apex="Q",
        corners=("Q", "A", "P"),
        codes={rock: number for rock, (number, _, _) in fields.items()},
        dashed=dashed,
    )


DIAGRAMS = [
    qap(
        "qap",
        PLUTONIC,
        "Streckeisen (1974), Geologische Rundschau 63, 773",
        "plutonic rocks",
        dashed=[("syenogranite", "monzogranite")],
    ),
    qap(
        "qap-volcanic",
        VOLCANIC,
        "Streckeisen (1978), Neues Jahrbuch für Mineralogie, Abhandlungen 134, 1",
        "volcanic rocks",
    ),
]
