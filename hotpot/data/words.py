"""When a cell counts as a word."""

import re

from hotpot.tables.cells import key

#: Databases put the source after a value, and join those of several sources: WR [12] / WR [31].
_SOURCE = re.compile(r"\[\d+\]")


def as_word(text: str) -> str:
    """Case, spaces, dots and the number of a source do not count."""
    parts = _SOURCE.sub("", text).split("/") if _SOURCE.search(text) else [text]
    return "/".join(dict.fromkeys(key(part).replace(".", "") for part in parts))
