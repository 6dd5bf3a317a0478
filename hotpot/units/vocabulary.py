"""The one list of the words that tables use for units.

The reader tells a row of units by it, and the converter hands the same words to astropy. astropy
knows more, but would take the header "Mg, Th, Yb" for megagrams, terahours and yottabarns.
"""

import re
import unicodedata
import warnings
from functools import lru_cache
from typing import Any

#: The unit of a pure number; and of an amount that may be in any linear unit, such as a flux.
PURE, ANY = "1", "any"
#: A share of each row's own value, which only an error can be in.
RELATIVE = "relative %"

#: Units that are known by their whole text, in lower case with no spaces, dots or underscores.
_SPELLINGS = {
    PURE: "1 unitless dimensionless fraction frac",
    "ratio": "ratio",
    "%": "% percent pct perc percentagepoints",
    "wt%": "wt% %wt wt-% wtpct wtpercent wt weight% weightpercent wtperc mass% %mass %bymass "
    "%byweight %w/w %m/m g/100g",
    "vol%": "vol% %vol vol-% volpct volume% modal% %v/v",
    "mol%": "mol% %mol mol-% mole%",
    RELATIVE: "relative% rel% %rel %relative %rsd rsd%",
    "ppm": "ppm",
    "ppb": "ppb",
    "ppmv": "ppmv ppm(v) ppm(v/v) ul/l",
    "mg/kg": "ppmw ppm(w) mg/kg mgkg mgkg-1 ug/g ugg ugg-1 g/t",
    "ug/kg": "ug/kg ng/g ngg-1",
    "g/kg": "g/kg gkg gkg-1",
    "permille": "permille permil ‰",
    "mg/dL": "mg% mgdl",
    "mmol/L": "mmoll",
    "mag(AB)": "ab abmag magab mag(ab) ab(mag)",
    "mag(Vega)": "vega vegamag magvega mag(vega) vega(mag)",
    "dex": "dex log log10 lg",
    "degC": "°c ºc degc celsius degreesc",
    "degF": "°f ºf degf fahrenheit degreesf",
}
_WHOLE_TEXTS = {text: unit for unit, texts in _SPELLINGS.items() for text in texts.split()}
#: Clinics and laboratories write these in any case.
_PER_VOLUME = re.compile(r"(ng|ug|mg|g|umol|mmol|meq)[/_ ](dl|ml|l)", re.IGNORECASE)

#: Each symbol, and the prefixes with which it is met.
_SYMBOLS = {
    "m": "pnumcdk", "g": "pnumhk", "s": "num", "L": "fpnumcd", "l": "numcd", "mol": "fpnumck",
    "eq": "um", "S": "umd", "Pa": "mhkMG", "bar": "mk", "Hz": "kMG", "eV": "kMG", "pc": "kMG",
    "Jy": "num", "yr": "kMG", "a": "kM", "V": "umk", "A": "um", "W": "mkM", "J": "mkM", "N": "kM",
    "U": "mk", "IU": "umk", "Da": "k", "cal": "k", "rad": "m", "mag": "m", "K": "", "h": "",
    "d": "", "min": "", "deg": "", "arcmin": "", "arcsec": "", "mas": "", "dex": "", "erg": "",
    "au": "", "ft": "", "lb": "", "oz": "", "psi": "", "tsf": "", "mmHg": "", "dB": "", "ppm": "",
    "ppb": "", "degC": "", "degF": "", "solMass": "", "solLum": "", "solRad": "", "ct": "",
    "pix": "", "adu": "", "M": "pnum", "bpm": "", "cps": "",
}  # fmt: skip
_PREFIXES = {"": "", "nano": "n", "micro": "u", "milli": "m", "centi": "c", "deci": "d"}
_PREFIXES |= {"kilo": "k"}
#: Names that may take one of those prefixes.
_METRIC_NAMES = {
    "m": "metre meter", "g": "gram", "L": "litre liter", "s": "second sec", "mol": "mole",
    "S": "siemens mho",
}  # fmt: skip
_OTHER_NAMES = {
    "yr": "year yr", "month": "month mo", "wk": "week wk", "d": "day", "h": "hour hr",
    "min": "minute min", "deg": "degree", "inch": "inch inches in", "ft": "foot feet",
    "lb": "pound lb", "Angstrom": "angstrom ångström ang å", "um": "micron", "erg": "erg",
    "mag": "magnitude mag", "solMass": "msun msol", "solLum": "lsun lsol", "solRad": "rsun",
    "ct": "count ct cell", "pix": "pixel px spaxel", "mS": "mmho", "uS": "umho", "mmHg": "mmhg",
    "meq": "meq mmolc", "bpm": "bpm rpm", "percent": "percent",
}  # fmt: skip

_BY_SYMBOL = {
    prefix + symbol: prefix + symbol
    for symbol, prefixes in _SYMBOLS.items()
    for prefix in ("", *prefixes)
}
_BY_SYMBOL |= {"%": "percent", "y": "yr", "AA": "Angstrom", "AU": "au"}
_NAMES = {name: unit for unit, names in _OTHER_NAMES.items() for name in names.split()} | {
    word + name: letter + unit
    for unit, names in _METRIC_NAMES.items()
    for name in names.split()
    for word, letter in _PREFIXES.items()
}
#: Names go in any case, and may be plural.
_BY_NAME = {f"{name}s": unit for name, unit in _NAMES.items()} | _NAMES
_KNOWN = frozenset([*_BY_SYMBOL.values(), *_BY_NAME.values()])
#: Such as the sample S1, the colour U-V and the ratio V/K, though each letter is a unit.
_NAME_OF_LETTERS = re.compile(r"^[A-Z]\d+$|-\D|^[A-KM-TV-Z]/[A-KM-Z]$|^\w \w$")

_NUMBER_OR_WORD = re.compile(r"\d[\d.]*(?:[eE][-+]?\d+)?|(?P<word>[^\W\d_]+|%)")
_REWRITTEN = (
    (r"[·⋅•×]", " "),
    (r"(?i)[ _]per[ _]", "/"),
    (r"(?i)/ ?100 ?ml\b", "/dL"),
    (r"/ ?100 ?g\b", "/hg"),
    (r"^(?:log|log10|lg)[ (]+([^()]+)\)?$", r"dex(\1)"),
    (r"(?<=[A-Za-z])\.(?=[A-Za-z])", " "),
)
#: What only a unit has, even if its words are unknown.
_SIGN_OF_A_UNIT = re.compile(r"[/%‰°·^µμ²³⁻]|[A-Za-z][-−][123]\b|(?i:[ _]per[ _])")
#: No unit is longer, and astropy is slow to refuse a long text.
_LONGEST = 80


@lru_cache(maxsize=1024)
def spelled_plainly(text: str) -> str:
    """Return a unit in astropy's spelling, as far as its words are known."""
    text = text.replace("º", "°")
    text = unicodedata.normalize("NFKC", text).replace("μ", "u").replace("−", "-").strip()
    if found := _PER_VOLUME.fullmatch(text):
        text = f"{found[1].lower()}/{found[2].lower().replace('l', 'L')}"
    if whole := _WHOLE_TEXTS.get(re.sub(r"[\s._,]", "", text.casefold())):
        return whole
    for pattern, plain in _REWRITTEN:
        text = re.sub(pattern, plain, text)
    # A header has mS_m for mS/m.
    text = text.replace("_", " " if re.search(r"/|-\d", text) else "/")
    return _NUMBER_OR_WORD.sub(lambda each: _symbol(each[0]) or each[0], text).strip()


def _symbol(word: str) -> str | None:
    return _BY_SYMBOL.get(word) or _BY_NAME.get(word.casefold())


def is_unit(text: str) -> bool:
    """Whether a text is made of the words in this list."""
    if (plain := spelled_plainly(text)) in _SPELLINGS:
        return text.strip() != PURE
    words = [each["word"] for each in _NUMBER_OR_WORD.finditer(plain) if each["word"]]
    return bool(words) and _KNOWN.issuperset(words) and not _NAME_OF_LETTERS.search(plain)


def looks_like_unit(text: str) -> bool:
    """Whether a text is a unit or, like "mS/furlong", is written as one."""
    return is_unit(text) or bool(_SIGN_OF_A_UNIT.search(text))


@lru_cache(maxsize=1024)
def parsed(text: str) -> Any:
    """Return astropy's unit, or None. It is slow to import, so it waits until two units differ."""
    from astropy import units

    plain, own = spelled_plainly(text), _own_units()
    if plain in own:
        return own[plain]
    if len(plain) > _LONGEST or not re.search(r"[^\W\d_]", plain):  # astropy takes 2 for a unit
        return None
    extra = [unit for name, unit in own.items() if getattr(unit, "name", None) == name]
    # It warns of style, such as two slashes.
    with units.add_enabled_units(extra), warnings.catch_warnings(action="ignore"):
        for spelling, form in ((plain, "generic"), (text, "generic"), (text, "cds")):
            try:
                return units.Unit(spelling, format=form)
            except (ValueError, TypeError, ArithmeticError):
                continue
    return None


@lru_cache(maxsize=1)
def _own_units() -> dict[str, Any]:
    """Return what astropy lacks. A share keeps its two units, which tell weight from volume."""
    from astropy import units as u
    from astropy.units import imperial

    own = {
        PURE: u.dimensionless_unscaled,
        "%": u.percent,
        "wt%": u.cg / u.g,
        "vol%": u.cL / u.L,
        "mol%": u.cmol / u.mol,
        "ppmv": u.uL / u.L,
        "mag(Vega)": u.mag(u.def_unit("Vega")),
        **{name: getattr(imperial, name) for name in ("ft", "inch", "lb", "oz", "psi", "cal")},
        "kcal": imperial.kcal,
    }
    sizes = {
        "ppm": 1e-6,
        "ppb": 1e-9,
        "permille": 1e-3,
        "month": u.yr / 12,
        "mmHg": 133.322387415 * u.Pa,
        "tsf": 2000 * imperial.lbf / imperial.ft**2,
        "bpm": 1 / u.min,
        "cps": u.ct / u.s,
        "M": u.mol / u.L,
    }
    own |= {name: u.def_unit(name, u.Unit(size)) for name, size in sizes.items()}
    own |= {name: u.def_unit(name) for name in ("eq", "U", "IU")}
    own["Da"] = u.u
    for symbol in ("eq", "U", "IU", "M", "Da"):
        for prefix in _SYMBOLS[symbol]:
            size = getattr(u, f"{prefix}m").to(u.m)
            own[prefix + symbol] = u.def_unit(prefix + symbol, size * own[symbol])
    return own | {"degC": u.deg_C, "degF": imperial.deg_F}
