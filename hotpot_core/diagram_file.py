"""A diagram as a TOML file, whose keys are the arguments of `Diagram`. Nothing in it is run."""

import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from hotpot_core.columns import Column, Whole
from hotpot_core.diagram import Diagram, Guide
from hotpot_core.errors import InputError, did_you_mean

FILE_VERSION = 1
LARGEST_FILE = 1_000_000
#: Unless the file says otherwise, the class of a point in none of its fields.
OTHERWISE = "unclassified"

_LABEL = str, int, float
_KINDS: dict[str, Any] = {
    **dict.fromkeys(("name", "citation", "description", "conditions", "apex", "subject"), str),
    **dict.fromkeys(("features", "order", "frame", "labels", "corners", "guides"), list),
    **dict.fromkeys(("dashed", "lines"), list),
    **dict.fromkeys(("at", "excludes", "cautions", "unplaced", "units", "codes"), dict),
    **dict.fromkeys(("regions", "fields", "covariates"), (dict, list)),
    **{"axes": (str, list), "columns": (str, list), "whole": (str, dict), "version": int},
    **{"otherwise": _LABEL, "undecided": _LABEL},
}
_WORDS = {str: "a text in quotes", list: "a list, [...]", dict: "a table, {...}", int: "a number"}


def read_diagram(path: str | os.PathLike[str]) -> Diagram:
    """Read a diagram's file.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    Diagram
        Unless it has a ``name``, it takes the file's.
    """
    with Path(path).open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path} is over the limit of {LARGEST_FILE:,} bytes for a diagram.")
    try:
        return parse_diagram(content.decode("utf-8-sig"), Path(path).stem)
    except UnicodeDecodeError:
        raise InputError(f"{path} is no diagram's file: save it as text, in UTF-8.") from None
    except InputError as error:
        raise InputError(f"In {path}: {error}") from None


def parse_diagram(text: str, name: str) -> Diagram:
    try:
        given = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"It is not TOML: {error}.") from None
    if isinstance(version := given.get("version"), int) and version > FILE_VERSION:
        raise InputError(f"It has version {version}, from a newer hotpot. Upgrade hotpot-core.")
    _require_known(given, _KINDS, "A diagram", text)
    for key, value in given.items():
        if not isinstance(value, kinds := _KINDS[key]):
            wanted = _WORDS[kinds[0] if isinstance(kinds, tuple) else kinds]
            raise InputError(f"{key}{_where(key, text)} must be {wanted}.")
    given.pop("version", None)
    for keys in (["features"], ["regions", "fields"]):
        if not any(map(given.get, keys)):
            raise InputError(f"It needs the key {' or '.join(keys)}.")
    if isinstance(columns := given.get("columns"), list):
        given["columns"] = [e if isinstance(e, str) else _made(Column, e, text) for e in columns]
    if isinstance(given.get("whole"), dict):
        given["whole"] = _made(Whole, given["whole"], text)
    given["guides"] = [_made(Guide, each, text) for each in given.get("guides", ())]
    usual: dict[str, Any] = {"name": name, "regions": (), "otherwise": OTHERWISE, "citation": ""}
    return Diagram(**usual | given)


def _made(kind: type, given: Any, text: str) -> Any:
    title, own = f"A {kind.__name__.lower()}", fields(kind)
    needed = next(each.name for each in own if each.default is MISSING)
    if not isinstance(given, dict) or needed not in given:
        raise InputError(f"{title} must be such as {{{needed} = ...}}, not {given!r}.")
    _require_known(given, [each.name for each in own], title, text)
    try:
        return kind(**given)
    except (TypeError, ValueError) as error:
        raise InputError(f"{title}, {given[needed]!r}, is faulty: {error}") from None


def _require_known(keys: Iterable[str], known: Iterable[str], title: str, text: str) -> None:
    for key in keys:
        if key not in known:
            advice = did_you_mean(key, known)
            if key in _KINDS:
                advice = " A diagram's own keys must come before the first [heading]."
            raise InputError(f"{title} has no key {key!r}{_where(key, text)}.{advice}")


def _where(key: str, text: str) -> str:
    found = re.search(rf"""(?<![\w-])["']?{re.escape(key)}["']? *[=\]]""", text)
    return f" (line {text.count(chr(10), 0, found.start()) + 1})" if found else ""
