"""Diagrams of galaxies: by their emission lines, and by their colours."""

from dataclasses import replace

from hotpot_core import Column, Diagram, hookimpl

KEWLEY_2006 = "Kewley, Groves, Kauffmann and Heckman (2006), MNRAS 372, 961"
SUBJECT = "galaxies"


def line(
    name: str, ions: list[str], wavelengths: list[int], *others: str, formulas: tuple[str, ...] = ()
) -> Column:
    """A line's flux, in any unit. Catalogues give its wavelength in air or in a vacuum."""
    names = [f"{ion}{mark}{length}" for ion in ions for length in wavelengths for mark in ("", "λ")]
    names += [] if name[-1].isdigit() else ions
    names += others
    forms = ("{}", "{} flux", "flux {}", "F {}")
    aliases = [form.format(each) for each in names for form in forms]
    return Column(name, "any", aliases=aliases, formulas=formulas, above=0)


# GAMA calls the lines of a doublet B and R.
LINES = [
    line("Ha", ["Ha", "H alpha", "H-alpha", "Hα"], [6562, 6563, 6564, 6565]),
    line("Hb", ["Hb", "H beta", "H-beta", "Hβ"], [4861, 4862, 4863]),
    line("NII", ["NII", "NIIR"], [6583, 6584, 6585]),
    line("OIII", ["OIII", "OIIIR"], [5006, 5007, 5008]),
    line("OI", ["OI"], [6300, 6302]),
    line("SII", ["SII"], [], formulas=("SII_6717 + SII_6731",)),
    line("SII_6717", ["SII"], [6716, 6717, 6718], "SIIB"),
    line("SII_6731", ["SII"], [6730, 6731, 6732, 6733], "SIIR"),
]
#: The BPT diagrams are for lines that are detected. A weaker one is an upper limit.
DETECTED_LINES = [replace(each, signal_to_noise=3) for each in LINES]


def bpt(
    name: str,
    ion: str,
    regions: dict[str, str],
    rest: str,
    x: tuple[float, float],
    citation: str,
    dashed: tuple[str, str],
) -> Diagram:
    column = ion.replace(" ", "")
    return Diagram(
        name,
        regions,
        rest,
        (f"log10({column}/Ha)", "log10(OIII/Hb)"),
        citation,
        description=f"Galaxies by [{ion}]/Hα and [O III]/Hβ: {', '.join(regions)} or {rest}",
        columns=DETECTED_LINES,
        conditions="For narrow lines in nearby galaxies, each detected at a signal-to-noise "
        "ratio of 3 or more. NII is the line at 6584 Å, SII the sum of 6717 and 6731, OI 6300 "
        "and OIII 5007.",
        frame=(x, (-1.3, 1.5)),
        labels=(f"log₁₀ [{ion}]/Hα", "log₁₀ [O III]/Hβ"),
        dashed=[dashed],
        subject=SUBJECT,
    )


def whan() -> Diagram:
    names = ("Ha", "H alpha", "Hα")
    aliases = [form.format(name) for name in names for form in ("EW {}", "{} EW", "{} EQW", "W {}")]
    # Taking the absolute value would turn absorption into emission. Absorption is seldom over 3 Å.
    width = Column("EW_Ha", "Angstrom", aliases=aliases, above=0, usual=(3, 3000), either_sign=True)
    return Diagram(
        "whan",
        {
            "passive": "EW_Ha < 0.5",
            "retired": "EW_Ha < 3",
            "star-forming": "x < -0.4",
            "weak AGN": "EW_Ha < 6",
        },
        "strong AGN",
        ("log10(NII/Ha)", "EW_Ha"),
        "Cid Fernandes, Stasińska, Mateus and Vale Asari (2011), MNRAS 413, 1687",
        axes=("linear", "log"),
        description="Galaxies by [N II]/Hα and the equivalent width of Hα, weak lines included",
        columns=[*LINES, width],
        conditions="EW_Ha is in the rest frame, and is positive for emission.",
        frame=((-1.2, 0.8), (0.1, 300)),
        labels=("log₁₀ [N II]/Hα", "EW(Hα) (Å)"),
        codes={
            "star-forming": "SF",
            "strong AGN": "sAGN",
            "weak AGN": "wAGN",
            "retired": "RG",
            "passive": "PG",
        },
        dashed=[("retired", "passive")],
        subject=SUBJECT,
    )


def mass_excitation() -> Diagram:
    hyperbola = "0.375/(x - 10.5) + 1.14"
    upper = "410.24 - 109.333*x + 9.71731*x^2 - 0.288244*x^3"
    lower = "352.066 - 93.8249*x + 8.32651*x^2 - 0.246416*x^3"
    aliases = ["logMstar", "log mass", "log stellar mass", "lgm_tot_p50"]
    return Diagram(
        "mex",
        {
            "AGN": f"(x <= 10 and y > {hyperbola}) or (x > 10 and y > {upper})",
            "intermediate": f"x > 9.6 and y > {lower}",
        },
        "star-forming",
        ("logM", "log10(OIII/Hb)"),
        "Juneau et al. (2014), ApJ 788, 88",
        description="The mass-excitation diagram: galaxies by stellar mass and [O III]/Hβ",
        columns=[
            *DETECTED_LINES,
            Column("logM", "dex(solMass)", aliases=aliases, at_least=4, at_most=13),
        ],
        conditions="For nearby galaxies: the curves are not shifted for redshift or for a limit "
        "of detection. logM is log10 of the stellar mass in suns, for a Chabrier or Kroupa IMF.",
        frame=((8, 12), (-1.3, 1.5)),
        labels=("log₁₀ stellar mass (suns)", "log₁₀ [O III]/Hβ"),
        codes={"intermediate": "int."},
        subject=SUBJECT,
    )


def vega_magnitude(name: str, in_ab: float, *aliases: str) -> Column:
    """An AB magnitude is ``in_ab`` more. The limits leave out codes such as 99."""
    equivalents = {"mag(AB)": f"x - {in_ab}"}
    return Column(
        name, "mag(Vega)", aliases=aliases, at_least=-5, at_most=30, equivalents=equivalents
    )


def wise_band(number: int, in_ab: float) -> Column:
    """The catalogue has a letter for each band, which is U for an upper limit on the flux."""
    band, is_undetected = f"W{number}", "?" * (number - 1) + "U*"
    return replace(
        vega_magnitude(band, in_ab, f"{band}mpro", f"{band}mag"),
        error_names=[f"{band}sigmpro"],
        limit_flags={"ph_qual": is_undetected, "qph": is_undetected},
    )


def wise_wedge() -> Diagram:
    return Diagram(
        "wise-wedge",
        {"AGN": "0.315*x - 0.222 < y < 0.315*x + 0.796 and y > 7.624 - 3.172*x"},
        "unclassified",
        ("W2 - W3", "W1 - W2"),
        "Mateos et al. (2012), MNRAS 426, 3271",
        description="Mateos's wedge: luminous AGN by their colours in three bands of WISE",
        columns=[wise_band(1, 2.699), wise_band(2, 3.339), wise_band(3, 5.174)],
        conditions="A magnitude that does not say AB is taken to be Vega's. An AGN that its host "
        "outshines lies outside the wedge.",
        frame=((0, 6), (-0.5, 3)),
        labels=("W2 − W3 (Vega)", "W1 − W2 (Vega)"),
        subject=SUBJECT,
    )


def irac_wedge() -> Diagram:
    # The names say Vega because IRAC's catalogues are as often in AB.
    # The offsets are from the zero points of Reach et al. (2005).
    in_ab = {1: 2.779, 2: 3.264, 3: 3.749, 4: 4.382}
    bands = [vega_magnitude(f"IRAC{n}_Vega", more, f"ch{n} Vega") for n, more in in_ab.items()]
    return Diagram(
        "irac-wedge",
        {"AGN": "x > 0.6 and y > 0.2*x + 0.18 and y > 2.5*x - 3.5"},
        "unclassified",
        ("IRAC3_Vega - IRAC4_Vega", "IRAC1_Vega - IRAC2_Vega"),
        "Stern et al. (2005), ApJ 631, 163",
        description="Stern's wedge: AGN by their colours in the four bands of Spitzer's IRAC",
        columns=bands,
        conditions="For Vega magnitudes in a shallow survey. In a deep one, distant star-forming "
        "galaxies enter the wedge.",
        frame=((-0.4, 3.4), (-0.3, 1.5)),
        labels=("[5.8] − [8.0] (Vega)", "[3.6] − [4.5] (Vega)"),
        subject=SUBJECT,
    )


def redshift(*aliases: str) -> Column:
    """The limits leave out codes such as -99, and most magnitudes in the z band."""
    names = ["redshift", "z spec", "spec z", *aliases]
    return Column("z", "1", aliases=names, at_least=0, at_most=15)


def bpt_with_redshift() -> Diagram:
    curve = "0.61/(x - 0.02 - 0.1833*z) + 1.2 + 0.03*z"
    return Diagram(
        "bpt-nii-z",
        {"star-forming": f"x < 0.02 + 0.1833*z and y < {curve}"},
        "AGN",
        ("log10(NII/Ha)", "log10(OIII/Hb)"),
        "Kewley et al. (2013), ApJ 774, L10",
        description="Galaxies by [N II]/Hα and [O III]/Hβ, with a line that moves with redshift",
        covariates=["z"],
        at={"z": [0, 1.5, 3]},
        columns=[*DETECTED_LINES, redshift()],
        excludes={"the redshift is over 3.5": "z > 3.5"},
        conditions="For narrow lines, at redshifts from 0 to 3.5. NII is the line at 6584 Å, and "
        "OIII 5007. There is no class of composites.",
        frame=((-2.0, 0.8), (-1.3, 1.5)),
        labels=("log₁₀ [N II]/Hα", "log₁₀ [O III]/Hβ"),
        subject=SUBJECT,
    )


def rest_magnitude(band: str, *formulas: str) -> Column:
    """It may be absolute or apparent, since only differences count."""
    forms = ("rest {}", "{} rest", "M {}", "{} mag", "rest {} mag", "abs mag {}")
    aliases = [form.format(band) for form in forms]
    return Column(band, "mag(AB)", aliases=aliases, formulas=formulas, at_least=-40, at_most=40)


def rest_colour(blue: str, red: str) -> Column:
    forms = (
        "{}-{}",
        "{} - {}",
        "{}m{}",
        "rest {}-{}",
        "rest {}{}",
        "{}{} rest",
        "{}{} colour",
        "{}{} color",
    )
    aliases = [form.format(blue, red) for form in forms]
    return Column(f"{blue}_{red}", "mag(AB)", aliases=aliases, at_least=-5, at_most=10)


def uvj() -> Diagram:
    columns = [
        rest_magnitude("U", "V + U_V"),
        # With both colours and no magnitude, any zero point serves: here, the mean of U and J.
        rest_magnitude("V", "U - U_V", "J + V_J", "(V_J - U_V)/2"),
        rest_magnitude("J", "V - V_J"),
        rest_colour("U", "V"),
        rest_colour("V", "J"),
        redshift("z phot", "photo z", "z best", "z peak"),
    ]
    # A galaxy above one redshift's diagonal is above those of all higher redshifts.
    diagonal = (
        "y > 0.88*x + 0.69 or (z >= 0.5 and y > 0.88*x + 0.59) or (z >= 1 and y > 0.88*x + 0.49)"
    )
    return Diagram(
        "uvj",
        {"quiescent": f"y > 1.3 and x < 1.6 and ({diagonal})"},
        "star-forming",
        ("V - J", "U - V"),
        "Williams, Quadri, Franx, van Dokkum and Labbé (2009), ApJ 691, 1879",
        description="Quiescent and star-forming galaxies by their rest-frame U − V and V − J",
        covariates=["z"],
        at={"z": [0.25, 0.75, 1.5]},
        columns=columns,
        excludes={"the redshift is over 2": "z > 2"},
        conditions="For AB magnitudes in the rest frame, not as observed, at redshifts from 0 to "
        "2. The diagonal steps down at redshifts of 0.5 and 1.",
        frame=((-0.3, 2.3), (0, 2.5)),
        labels=("rest-frame V − J (AB)", "rest-frame U − V (AB)"),
        subject=SUBJECT,
    )


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    # Beyond a hyperbola's pole, a galaxy is on the active side.
    nitrogen = {
        "star-forming": "x < 0.05 and y < 0.61/(x - 0.05) + 1.3",
        "composite": "x < 0.47 and y < 0.61/(x - 0.47) + 1.19",
    }
    sulphur = {
        "star-forming": "x < 0.32 and y < 0.72/(x - 0.32) + 1.30",
        "Seyfert": "y > 1.89*x + 0.76",
    }
    oxygen = {
        "star-forming": "x < -0.59 and y < 0.73/(x + 0.59) + 1.33",
        "Seyfert": "y > 1.18*x + 1.30",
    }
    both = "Kauffmann et al. (2003), MNRAS 346, 1055; Kewley et al. (2001), ApJ 556, 121"
    return [
        bpt("bpt-nii", "N II", nitrogen, "AGN", (-2.0, 0.8), both, ("star-forming", "composite")),
        bpt("bpt-sii", "S II", sulphur, "LINER", (-1.4, 0.6), KEWLEY_2006, ("Seyfert", "LINER")),
        bpt("bpt-oi", "O I", oxygen, "LINER", (-2.4, 0.2), KEWLEY_2006, ("Seyfert", "LINER")),
        bpt_with_redshift(),
        whan(),
        mass_excitation(),
        wise_wedge(),
        irac_wedge(),
        uvj(),
    ]
