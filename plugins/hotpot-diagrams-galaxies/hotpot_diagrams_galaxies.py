"""Diagrams of galaxies: by their emission lines, and by their colours."""

from dataclasses import replace

from hotpot_core import Column, Diagram, Scheme, hookimpl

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


def redshift(*aliases: str) -> Column:
    """The limits leave out codes such as -99, and most magnitudes in the z band."""
    names = ["redshift", "z spec", "spec z", *aliases]
    return Column("z", "1", aliases=names, at_least=0, at_most=15)


#: From there on, star-forming galaxies lie above the lines for nearby ones (Kewley et al. 2013).
DISTANT = {"its redshift is over 1": "z > 1"}
NARROW = "For narrow lines."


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
        columns=[*DETECTED_LINES, redshift()],
        cautions=DISTANT,
        conditions=NARROW,
        frame=(x, (-1.3, 1.5)),
        labels=(f"log₁₀ [{ion}]/Hα", "log₁₀ [O III]/Hβ"),
        dashed=[dashed],
        subject=SUBJECT,
    )


def width(name: str, *lines: str) -> Column:
    """Taking the absolute value would turn absorption into emission. That is seldom over 3 Å."""
    aliases = [form.format(each) for each in lines for form in ("EW {}", "{} EW", "{} EQW", "W {}")]
    return Column(
        name, "Angstrom", aliases=aliases, at_least=-20, usual=(3, 3000), either_sign=True
    )


def whan() -> Diagram:
    # The two lines share a continuum, so their widths are in the ratio of their fluxes.
    from_fluxes = "Piecewise((EW_Ha*NII/Ha, EW_Ha*Ha > 0))"
    nitrogen = replace(
        width("EW_NII", "NII", "NII 6584", "NII 6583", "NIIR"),
        formulas=[from_fluxes],
        wordings={from_fluxes: "EW_Ha*NII/Ha"},
    )
    return Diagram(
        "whan",
        {
            "passive": "EW_Ha < 0.5 and x + y < log10(0.5)",
            "retired": "EW_Ha < 3",
            "star-forming": "x < -0.4",
            "weak AGN": "EW_Ha < 6",
        },
        "strong AGN",
        ("log10(NII/Ha)", "EW_Ha"),
        "Cid Fernandes, Stasińska, Mateus and Vale Asari (2011), MNRAS 413, 1687",
        axes=("linear", "log"),
        description="Galaxies by [N II]/Hα and the equivalent width of Hα, weak lines included",
        columns=[
            *(replace(each, above=None) for each in LINES),
            width("EW_Ha", "Ha", "H alpha", "Hα"),
            nitrogen,
        ],
        excludes={
            "a line is exactly 0, as catalogues write one that was not measured": (
                "NII == 0 or Ha == 0 or EW_Ha == 0"
            ),
            "a line is not in emission": "NII < 0 or Ha < 0 or EW_Ha < 0",
        },
        # Two classes go by the widths alone, so a galaxy with no lines has one too. Beside a
        # clear Ha, [N II] that noise has taken a little under zero is weak.
        unplaced={
            "star-forming": "EW_Ha >= 3 and -10^-0.4*Ha < NII < 0",
            "passive": "EW_Ha < 0.5 and EW_Ha != 0 and NII != 0 and (EW_NII < 0.5 or NII < 0)",
            "retired": "EW_Ha < 3 and NII != 0 and Ha != 0 and (EW_Ha >= 0.5 or EW_NII >= 0.5)",
        },
        conditions="For equivalent widths in the rest frame.",
        order=["star-forming", "strong AGN", "weak AGN", "retired", "passive"],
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
            redshift(),
        ],
        cautions=DISTANT | {"its logM is over 12, where the curves end": "logM > 12"},
        conditions="For a Chabrier or Kroupa IMF. The curves are not shifted for a limit of "
        "detection.",
        order=["star-forming", "intermediate", "AGN"],
        frame=((8, 12), (-1.3, 1.5)),
        labels=("log₁₀ stellar mass (suns)", "log₁₀ [O III]/Hβ"),
        codes={"star-forming": "SF", "intermediate": "int.", "AGN": "AGN"},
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
        excludes={"its redshift is over 3.5": "z > 3.5"},
        conditions=NARROW,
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
        excludes={"its redshift is over 2": "z > 2"},
        conditions="For AB magnitudes in the rest frame, not as observed.",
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


@hookimpl
def hotpot_schemes() -> list[Scheme]:
    def in_each(nitrogen: str, others: str) -> str:
        return f"bpt-nii == '{nitrogen}' and bpt-sii == '{others}' and bpt-oi == '{others}'"

    return [
        Scheme(
            "kewley-2006",
            {
                "star-forming": in_each("star-forming", "star-forming"),
                "composite": in_each("composite", "star-forming"),
                "Seyfert": in_each("AGN", "Seyfert"),
                "LINER": in_each("AGN", "LINER"),
            },
            "ambiguous",
            KEWLEY_2006,
            description="One class from the three BPT diagrams, or ambiguous if they disagree",
            conditions=NARROW,
            subject=SUBJECT,
        )
    ]
