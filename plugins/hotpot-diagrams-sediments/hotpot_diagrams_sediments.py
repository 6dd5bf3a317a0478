"""Sediments by the sizes of their grains, and sandstones by what the grains are."""

from hotpot_core import Column, Diagram, Whole, hookimpl

SUBJECT = "sediments"
FOLK_1954 = "Folk (1954), Journal of Geology 62, 344"
SAND_SILT_CLAY = ("sand", "silt", "clay")
SAND_CLAY_SILT = ("sand", "clay", "silt")  # Folk draws clay on the left
MUD_SAND_GRAVEL = ("mud", "sand", "gravel")
WENTWORTH = "Sand is from 0.0625 to 2 mm, and clay is under 0.004 mm."


def size_fraction(name: str, *formulas: str) -> Column:
    """It has no upper limit of its own, since the fractions may sum to 1,000."""
    aliases = [f"total {name}", f"{name} total", f"{name} content"]
    return Column(name, "%", aliases=aliases, formulas=formulas, at_least=0)


FRACTIONS = [
    size_fraction("gravel"),
    size_fraction("sand"),
    size_fraction("silt"),
    size_fraction("clay"),
    size_fraction("mud", "silt + clay"),
]
TOTALS = (100, 1, 1000)
# Only their proportions count, so counts of points will do.
FRAMEWORK_GRAINS = [
    Column("Q", "any", aliases=["Qt", "quartz", "total quartz"], formulas=["Qm + Qp"], at_least=0),
    Column("Qm", "any", aliases=["monocrystalline quartz"], at_least=0),
    Column("Qp", "any", aliases=["polycrystalline quartz"], at_least=0),
    Column("F", "any", aliases=["feldspar", "feldspars", "total feldspar"], at_least=0),
    Column("L", "any", aliases=["lithics", "lithic fragments", "rock fragments"], at_least=0),
]

# Between the corners and the centre, the largest part is the noun and the next is the adjective.
SHEPARD = {
    "sand": "sand >= 75",
    "silt": "silt >= 75",
    "clay": "clay >= 75",
    "sand-silt-clay": "sand >= 20 and silt >= 20 and clay >= 20",
    "silty sand": "sand >= silt and silt >= clay",
    "clayey sand": "sand >= clay and clay >= silt",
    "sandy silt": "silt >= sand and sand >= clay",
    "clayey silt": "silt >= clay and clay >= sand",
    "sandy clay": "sand >= silt",
}

FOLK = {
    "sand": "sand >= 90",
    "silty sand": "sand >= 50 and silt >= 2*clay",
    "clayey sand": "sand >= 50 and clay >= 2*silt",
    "muddy sand": "sand >= 50",
    "sandy silt": "sand >= 10 and silt >= 2*clay",
    "sandy clay": "sand >= 10 and clay >= 2*silt",
    "sandy mud": "sand >= 10",
    "silt": "silt >= 2*clay",
    "clay": "clay >= 2*silt",
}
FOLK_GRAVEL = {
    "gravel": "gravel >= 80",
    "sandy gravel": "gravel >= 30 and sand >= 9*mud",
    "muddy sandy gravel": "gravel >= 30 and sand >= mud",
    "muddy gravel": "gravel >= 30",
    "gravelly sand": "gravel >= 5 and sand >= 9*mud",
    "gravelly muddy sand": "gravel >= 5 and sand >= mud",
    "gravelly mud": "gravel >= 5",
    "slightly gravelly sand": "gravel >= 0.01 and sand >= 9*mud",
    "slightly gravelly muddy sand": "gravel >= 0.01 and sand >= mud",
    "slightly gravelly sandy mud": "gravel >= 0.01 and 9*sand >= mud",
    "slightly gravelly mud": "gravel >= 0.01 and 9*sand < mud",
    "sand": "sand >= 9*mud",
    "muddy sand": "sand >= mud",
    "sandy mud": "9*sand >= mud",
}
FOLK_LETTERS = {
    "gravel": "G",
    "sand": "S",
    "silt": "Z",
    "mud": "M",
    "clay": "C",
    "gravelly": "g",
    "sandy": "s",
    "silty": "z",
    "muddy": "m",
    "clayey": "c",
}

# As (Q, F, L), this line runs from (0, 85, 15) to (97, 0, 3).
CONTINENTAL_BLOCK = "97*L + 12*Q < 1455"
DICKINSON = {
    "craton interior": f"{CONTINENTAL_BLOCK} and Q + 0.5*L >= 82",
    "transitional continental": f"{CONTINENTAL_BLOCK} and Q + 0.4*L >= 55",
    "basement uplift": CONTINENTAL_BLOCK,
    "recycled orogen": "Q + 0.4*L >= 55",  # from (55, 45, 0) to (25, 0, 75)
    "dissected arc": "21*Q - 8*L >= 273",  # from (13, 87, 0) to (37, 0, 63)
    "transitional arc": "L - Q <= 50",  # from (0, 50, 50) to (25, 0, 75)
}


def folk_codes(*names: str) -> dict[str, str]:
    """Folk's symbols have a letter for each word: slightly gravelly muddy sand is (g)mS."""
    codes = {}
    for name in names:
        plain = name.removeprefix("slightly gravelly ")
        letters = "".join(FOLK_LETTERS[word] for word in plain.split())
        codes[name] = letters if plain == name else f"(g){letters}"
    return codes


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    return [
        Diagram(
            "shepard",
            SHEPARD,
            "silty clay",
            SAND_SILT_CLAY,
            "Shepard (1954), Journal of Sedimentary Petrology 24, 151",
            axes="ternary",
            description="Shepard's ten classes of sediment, by sand, silt and clay",
            columns=FRACTIONS,
            whole=Whole(SAND_SILT_CLAY, totals=TOTALS),
            excludes={"it has 10% of gravel or more": "gravel >= 0.1*(gravel + total)"},
            conditions=WENTWORTH,
            apex="clay",
            corners=SAND_SILT_CLAY,
            subject=SUBJECT,
        ),
        Diagram(
            "folk",
            FOLK,
            "mud",
            SAND_CLAY_SILT,
            FOLK_1954,
            axes="ternary",
            description="Folk's ten classes of sediment without gravel",
            columns=FRACTIONS,
            whole=Whole(SAND_SILT_CLAY, totals=TOTALS),
            excludes={"it has 5% of gravel or more": "gravel >= 0.05*(gravel + total)"},
            cautions={"it has some gravel, which folk-gravel names": "gravel >= 0.0001*total"},
            conditions=WENTWORTH,
            apex="sand",
            corners=SAND_CLAY_SILT,
            codes=folk_codes(*FOLK, "mud"),
            subject=SUBJECT,
        ),
        Diagram(
            "folk-gravel",
            FOLK_GRAVEL,
            "mud",
            MUD_SAND_GRAVEL,
            FOLK_1954,
            axes="ternary",
            description="Folk's fifteen classes of sediment, by gravel, sand and mud",
            columns=FRACTIONS,
            whole=Whole(MUD_SAND_GRAVEL, totals=TOTALS),
            conditions="Gravel is over 2 mm, and mud is under 0.0625 mm.",
            apex="gravel",
            corners=MUD_SAND_GRAVEL,
            codes=folk_codes(*FOLK_GRAVEL, "mud"),
            subject=SUBJECT,
        ),
        Diagram(
            "dickinson-qfl",
            DICKINSON,
            "undissected arc",
            ("F", "L", "Q"),
            "Dickinson et al. (1983), Geological Society of America Bulletin 94, 222",
            axes="ternary",
            description="A sandstone's provenance, from its quartz, feldspar and lithic grains",
            columns=FRAMEWORK_GRAINS,
            conditions="For framework grains counted by the Gazzi-Dickinson method. Q includes "
            "polycrystalline quartz and chert, and L does not.",
            apex="Q",
            corners=("F", "L", "Q"),
            dashed=[
                ("dissected arc", "transitional arc"),
                ("transitional arc", "undissected arc"),
            ],
            subject=SUBJECT,
        ),
    ]
