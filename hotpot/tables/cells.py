"""What one cell's text may mean."""

import re
import unicodedata

#: In lower case. "None" and "-" are not here: people use them as labels.
MISSING = frozenset(
    ("", "na", "n/a", "nan", "null", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#name?")
) | {"#num!", "#null!", "#spill!", "#calc!"}


def _number_pattern(point: str, group: str) -> str:
    plain = rf"(?:[0-9]+(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    return rf"[+-]?(?:{plain}|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+(?:{point}[0-9]*)?)"


#: By decimal mark. The other mark may group thousands.
NUMBER = {".": _number_pattern(r"\.", ","), ",": _number_pattern(",", r"\.")}
_EITHER = re.compile("|".join(NUMBER.values()))
_SPACED_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:[ '’][0-9]{3})+(?:[.,][0-9]*)?")


def tidy_number(text: str) -> str:
    """Undo typography: wide digits, a true minus sign, spaces between thousands."""
    text = "".join(c if c in "¹²³" else unicodedata.normalize("NFKC", c) for c in text)
    text = text.strip().replace("−", "-")
    return re.sub("[ '’]", "", text) if _SPACED_THOUSANDS.fullmatch(text) else text


def is_number(text: str) -> bool:
    return bool(_EITHER.fullmatch(text if text.isascii() and text.isdigit() else tidy_number(text)))


def is_text(text: str) -> bool:
    return text.lower() not in MISSING and not is_number(text)


def key(text: str) -> str:
    """Return what is left of a name or label when case and spacing do not count."""
    return "".join(unicodedata.normalize("NFKC", unguarded(text.strip())).casefold().split())


def looks_like_formula(text: str) -> bool:
    start = text.lstrip()
    return len(start) > 1 and start[0] in "=+-@" and not is_number(text)


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run when it opens a CSV."""
    return "'" + text if looks_like_formula(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and looks_like_formula(text[1:]) else text
