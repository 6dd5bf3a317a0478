"""The texture of a soil, from its sand, silt and clay."""

from collections.abc import Mapping, Sequence

from hotpot_core import Column, Diagram, Whole, hookimpl

PARTS = ("sand", "silt", "clay")
#: The last is that of the USDA's own SSURGO database.
NAMES = ("total {}", "{} total", "{} content", "{}total_r")
# A part has no upper limit of its own, since the three may sum to 1,000.
GRAINS = [
    Column(part, "%", aliases=[form.format(part) for form in NAMES], at_least=0)
    for part in (*PARTS, "gravel")
]


def organic(name: str, *aliases: str, formulas: Sequence[str] = ()) -> Column:
    return Column(
        name,
        "%",
        aliases=aliases,
        formulas=formulas,
        at_most=100,
        usual=(0.05, 10),
        other_units=["g/kg"],
    )


ORGANIC = [
    organic("OM", "organic matter", "SOM", "om_r", "humus", formulas=["1.724*OC"]),
    organic("OC", "organic carbon", "SOC", "TOC"),
]
FINE_EARTH = Whole(PARTS, totals=(100, 1, 1000), may_lack_one=True, outside=["gravel"])

# The Manual's inequalities, less those that the earlier classes make needless.
USDA = {
    "sand": "silt + 1.5*clay < 15",
    "loamy sand": "silt + 2*clay < 30",
    "sandy clay": "clay >= 35 and sand > 45",
    "silty clay": "clay >= 40 and silt >= 40",
    "clay": "clay >= 40",
    "silty clay loam": "clay >= 27 and sand <= 20",
    "clay loam": "clay >= 27 and sand <= 45",
    "sandy clay loam": "clay >= 20 and silt < 28",
    "silt": "silt >= 80 and clay < 12",
    "silt loam": "silt >= 50",
    "loam": "clay >= 7 and sand <= 52",
}
CANADA = {"heavy clay": "clay > 60", **USDA}
USDA_CODES = {
    "sand": "S",
    "loamy sand": "LS",
    "sandy loam": "SL",
    "loam": "L",
    "silt loam": "SiL",
    "silt": "Si",
    "sandy clay loam": "SCL",
    "clay loam": "CL",
    "silty clay loam": "SiCL",
    "sandy clay": "SC",
    "silty clay": "SiC",
    "clay": "C",
}

HYPRES = {
    "very fine": "clay > 60",
    "fine": "clay > 35",
    "medium fine": "sand <= 15",
    "coarse": "clay <= 18 and sand > 65",
}
HYPRES_CODES = {"coarse": "C", "medium": "M", "medium fine": "MF", "fine": "F", "very fine": "VF"}

ISSS = {
    "heavy clay": "clay >= 45",
    "sandy clay": "clay >= 25 and sand >= 55",
    "silty clay": "clay >= 25 and silt >= 45",
    "light clay": "clay >= 25",
    "sandy clay loam": "clay >= 15 and silt < 20",
    "silty clay loam": "clay >= 15 and silt >= 45",
    "clay loam": "clay >= 15",
    "sand": "silt + 3*clay < 15",
    "loamy sand": "sand >= 85",
    "sandy loam": "sand >= 65",
    "silt loam": "silt >= 45",
}
ISSS_CODES = {
    **{name: code for name, code in USDA_CODES.items() if name in ISSS},
    "loam": "L",
    "light clay": "LiC",
    "heavy clay": "HC",
}

# Each class's range of clay, then of silt. The rest is Tt, with 65% of clay or more.
KA5_RANGES = {
    "Ss": ((0, 5), (0, 10)),
    "Su2": ((0, 5), (10, 25)),
    "Su3": ((0, 8), (25, 40)),
    "Su4": ((0, 8), (40, 50)),
    "Sl2": ((5, 8), (10, 25)),
    "Sl3": ((8, 12), (10, 40)),
    "Sl4": ((12, 17), (10, 40)),
    "Slu": ((8, 17), (40, 50)),
    "St2": ((5, 17), (0, 10)),
    "St3": ((17, 25), (0, 15)),
    "Uu": ((0, 8), (80, 100)),
    "Us": ((0, 8), (50, 80)),
    "Uls": ((8, 17), (50, 65)),
    "Ut2": ((8, 12), (65, 100)),
    "Ut3": ((12, 17), (65, 100)),
    "Ut4": ((17, 25), (65, 100)),
    "Ls2": ((17, 25), (40, 50)),
    "Ls3": ((17, 25), (30, 40)),
    "Ls4": ((17, 25), (15, 30)),
    "Lt2": ((25, 35), (30, 50)),
    "Lt3": ((35, 45), (30, 50)),
    "Lts": ((25, 45), (15, 30)),
    "Lu": ((17, 30), (50, 65)),
    "Ts2": ((45, 65), (0, 15)),
    "Ts3": ((35, 45), (0, 15)),
    "Ts4": ((25, 35), (0, 15)),
    "Tl": ((45, 65), (15, 30)),
    "Tu2": ((45, 65), (30, 100)),
    "Tu3": ((30, 45), (50, 65)),
    "Tu4": ((25, 100), (65, 100)),
}


def within(clay: tuple[int, int], silt: tuple[int, int]) -> str:
    """The condition for two ranges, which hold their lower ends. 0 and 100 are no limits."""
    limits = []
    for part, (low, high) in (("clay", clay), ("silt", silt)):
        if low > 0:
            limits.append(f"{part} >= {low}")
        if high < 100:
            limits.append(f"{part} < {high}")
    return " and ".join(limits)


def triangle(
    name: str,
    regions: Mapping[str, str],
    otherwise: str,
    citation: str,
    *,
    description: str,
    finest_sand_mm: float,
    codes: Mapping[str, str],
) -> Diagram:
    return Diagram(
        name,
        regions,
        otherwise,
        PARTS,
        citation,
        axes="ternary",
        description=description,
        columns=[*GRAINS, *ORGANIC],
        whole=FINE_EARTH,
        cautions={"it is an organic soil, with over 30% of organic matter": "OM > 30"},
        conditions=f"For the mineral grains under 2 mm. Sand is over {finest_sand_mm} mm, and "
        "clay is under 0.002 mm.",
        labels=("sand (%)", "silt (%)", "clay (%)"),
        apex="clay",
        codes=codes,
        subject="soil texture",
    )


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    return [
        triangle(
            "usda-texture",
            USDA,
            "sandy loam",
            "Soil Science Division Staff (2017), Soil Survey Manual, USDA Handbook 18",
            description="The USDA's twelve classes of soil texture",
            finest_sand_mm=0.05,
            codes=USDA_CODES,
        ),
        triangle(
            "canada-texture",
            CANADA,
            "sandy loam",
            "Soil Classification Working Group (1998), The Canadian System of Soil "
            "Classification, 3rd edition, Agriculture and Agri-Food Canada Publication 1646",
            description="Canada's thirteen classes of soil texture",
            finest_sand_mm=0.05,
            codes={**USDA_CODES, "heavy clay": "HC"},
        ),
        triangle(
            "hypres-texture",
            HYPRES,
            "medium",
            "Wösten, Lilly, Nemes and Le Bas (1999), Geoderma 90, 169",
            description="The five classes of texture of HYPRES and the European Soil Map",
            finest_sand_mm=0.05,
            codes=HYPRES_CODES,
        ),
        triangle(
            "isss-texture",
            ISSS,
            "loam",
            "Verheye and Ameryckx (1984), Pedologie, pages 215 to 225",
            description="The International Society of Soil Science's twelve classes of texture",
            finest_sand_mm=0.02,
            codes=ISSS_CODES,
        ),
        triangle(
            "ka5-texture",
            {name: within(clay, silt) for name, (clay, silt) in KA5_RANGES.items()},
            "Tt",
            "Ad-hoc-AG Boden (2005), Bodenkundliche Kartieranleitung, 5th edition",
            description="Germany's 31 classes of soil texture (Bodenarten)",
            finest_sand_mm=0.063,
            codes={},  # The classes go by their codes.
        ),
    ]
