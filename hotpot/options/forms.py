"""The forms in which values are typed on a command line, each read and written."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hotpot_core import InputError

#: It joins the values of an option that takes several, since no argument can hold it.
JOINT = "\0"


def _words(flag: str, *values: Any) -> list[str]:
    return [flag, *map(str, values)]


def _as_typed(flag: str, typed: Any) -> Any:
    return typed


class Form(NamedTuple):
    #: What the command's parser makes of the words.
    typed_as: Any
    #: Each is given the flag too. ``read`` takes what the parser made; ``write`` returns words.
    read: Callable[[str, Any], Any] = _as_typed
    write: Callable[[str, Any], list[str]] = _words


def _switch(flag: str, is_on: bool) -> list[str]:
    on, _, off = flag.partition("/")
    return [on if is_on else off]


def _repeated(flag: str, values: Sequence[Any]) -> list[str]:
    return [word for value in values for word in _words(flag, value)]


def _write_one_or_more(flag: str, values: Any) -> list[str]:
    return _repeated(flag, values if isinstance(values, list | tuple) else [values])


def _read_one_or_more(flag: str, typed: list[str]) -> str | list[str]:
    return typed[0] if len(typed) == 1 else typed


def _several(flag: str, values: Any) -> list[str]:
    return _words(flag, values) if isinstance(values, str) else _words(flag, *values)


def _read_several(flag: str, typed: str) -> str | tuple[str, ...]:
    """One word, even if it is typed for each feature, stays one word: "log", or "auto"."""
    values = tuple(typed.split(JOINT))
    return values[0] if values in (values[:1], ("auto", "auto")) else values


def _read_pairs(flag: str, settings: Sequence[str]) -> dict[str, str]:
    pairs = [setting.partition("=") for setting in settings]
    if not all(name and value for name, _, value in pairs):
        raise InputError(f"Each {flag} is written NAME=VALUE.")
    found: dict[str, str] = {}
    for name, _, value in pairs:
        if found.setdefault(name.strip(), value.strip()) != value.strip():
            raise InputError(f"{flag} gives {name.strip()!r} two different values.")
    return found


def _write_pairs(flag: str, pairs: Mapping[Any, Any]) -> list[str]:
    return _repeated(flag, [f"{name}={value}" for name, value in pairs.items()])


NUMBER_TEXT = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_VERTEX = re.compile(rf"\((\s*{NUMBER_TEXT}(?:\s*,\s*{NUMBER_TEXT})+)\s*\)")
#: Among pairs, this leaves the names that they lack to be found.
FIND_THE_REST = {"*": "auto"}


def _read_pairs_or_auto(flag: str, settings: Sequence[str]) -> dict[str, str] | str:
    pairs = _read_pairs(flag, [each for each in settings if each != "auto"])
    if "auto" not in settings:
        return pairs
    return pairs | FIND_THE_REST if pairs else "auto"


def _write_pairs_or_auto(flag: str, pairs: Mapping[Any, Any] | str) -> list[str]:
    words = _words(flag, pairs) if isinstance(pairs, str) else _write_pairs(flag, pairs)
    return ["auto" if each == "*=auto" else each for each in words]


def _read_covariates(flag: str, typed: Sequence[str]) -> list[str] | dict[str, Any]:
    pairs = [each.partition("=") for each in typed]
    if not any(words for *_, words in pairs):
        return list(typed)
    return {
        name.strip(): tuple(map(str.strip, words.split(","))) if words else None
        for name, _, words in pairs
    }


def _write_covariates(flag: str, covariates: Any) -> list[str]:
    if not isinstance(covariates, Mapping):
        return _write_one_or_more(flag, covariates)
    each = covariates.items()
    return _repeated(flag, [f"{name}={','.join(to)}" if to else name for name, to in each])


def _read_values(flag: str, settings: Sequence[str]) -> dict[str, Any]:
    pairs = _read_pairs(flag, settings).items()
    return {name: tuple(map(str.strip, values.split(","))) for name, values in pairs}


def _write_values(flag: str, values: Mapping[str, Any]) -> list[str]:
    def text(each: Any) -> str:
        return ",".join(map(str, each)) if isinstance(each, list | tuple) else str(each)

    return _write_pairs(flag, {name: text(each) for name, each in values.items()})


def _read_marks(flag: str, settings: Sequence[str]) -> dict[str, Any]:
    each = ((name, text.partition(",")) for name, text in _read_pairs(flag, settings).items())
    return {
        name: (marker.strip() or None, colour.strip() or None) for name, (marker, _, colour) in each
    }


def _write_marks(flag: str, marks: Mapping[Any, Any]) -> list[str]:
    return _write_pairs(flag, {name: f"{a or ''},{b or ''}" for name, (a, b) in marks.items()})


def _read_panels(flag: str, settings: Sequence[str]) -> dict[str, Any]:
    def ends(text: str) -> tuple[float, float] | None:
        low, _, high = text.replace("−", "-").partition(":")
        return (float(low), float(high)) if text.strip() else None

    panels = {}
    for name, _, text in (each.partition("=") for each in settings):
        across, _, up = text.partition(",")
        try:
            panels[name.strip()] = (ends(across), ends(up)) if text else None
        except ValueError:
            raise InputError(
                f"Each {flag} takes limits such as 40:80,0:15, not {text!r}."
            ) from None
    return panels


def _write_panels(flag: str, panels: Any) -> list[str]:
    def text(name: str, limits: Any) -> str:
        ends = ("{:g}:{:g}".format(*own) if own else "" for own in limits or ())
        return f"{name}={','.join(ends)}" if limits else name

    each = panels if isinstance(panels, Mapping) else dict.fromkeys(panels)
    return _repeated(flag, [text(*pair) for pair in each.items()])


def _read_params(flag: str, settings: Sequence[str]) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for setting in settings:
        name, _, value = setting.partition("=")
        low, is_range, high = value.replace("−", "-").partition(":")
        try:
            params[name.strip()] = (
                (float(low or "-inf"), float(high or "inf")) if is_range else float(low)
            )
        except ValueError:
            raise InputError(f"{flag} takes a=0.2 or b=0:1, not {setting!r}.") from None
    return params


def _write_params(flag: str, params: Mapping[str, Any]) -> list[str]:
    def text(value: Any) -> str:
        return "{}:{}".format(*value) if isinstance(value, tuple | list) else str(value)

    return _write_pairs(flag, {name: text(value) for name, value in params.items()})


def _read_class_weights(flag: str, settings: list[str]) -> str | dict[str, float]:
    if settings == ["balanced"]:
        return "balanced"
    weights = {}
    for setting in settings:
        for part in setting.split(",") if setting.count("=") > 1 else [setting]:
            label, _, weight = part.rpartition("=")
            try:
                weights[label.strip()] = float(weight)
            except ValueError:
                raise InputError(f"{flag} takes balanced or cancer=3, not {setting!r}.") from None
    return weights


def _write_class_weights(flag: str, weights: Any) -> list[str]:
    return _words(flag, weights) if isinstance(weights, str) else _write_pairs(flag, weights)


def _write_boundary(flag: str, boundary: Any) -> list[str]:
    if not isinstance(boundary, Mapping):
        return _words(flag, boundary)
    return _repeated("--step", [f"{label}: {curve}" for label, curve in boundary.items()])


def read_region(text: str) -> Any:
    """Return vertices such as (1, 2) (3, 4), if that is all that the text holds."""
    if _VERTEX.sub("", text).strip("[],; \n") or not text:
        return text
    return [list(map(float, vertex.split(","))) for vertex in _VERTEX.findall(text)]


def read_labelled(texts: Sequence[str], example: str) -> list[tuple[str, str]]:
    """Split each of some texts such as "high: y > 2*x"."""
    parts = [text.rpartition(":") for text in texts]
    for text, (label, _, _) in zip(texts, parts, strict=True):
        if not label.strip():
            raise InputError(f"Put the label first, as in {example!r}, not {text!r}.")
    return [(label.strip(), rest.strip()) for label, _, rest in parts]


TEXT, NUMBER, WHOLE_NUMBER, PATH = Form(str), Form(float), Form(int), Form(Path)
SWITCH = Form(bool, write=_switch)
TWO_NUMBERS = Form(tuple[float, float], write=_several)
#: --features A B
SEVERAL = Form(str, _read_several, _several)
#: --missing A --missing B
REPEATED = Form(list[str], lambda flag, typed: tuple(typed), _repeated)
#: --positive A, or --positive A --positive B
ONE_OR_MORE = Form(list[str], _read_one_or_more, _write_one_or_more)
#: --column A=B --column C=D
PAIRS = Form(list[str], _read_pairs, _write_pairs)
#: --error A=B, or --error auto
PAIRS_OR_AUTO = Form(list[str], _read_pairs_or_auto, _write_pairs_or_auto)
#: --covariate A --covariate B=F,M
COVARIATES = Form(list[str], _read_covariates, _write_covariates)
#: --at A=1,2,3 --at B=F
VALUES = Form(list[str], _read_values, _write_values)
MARKS = Form(list[str], _read_marks, _write_marks)
PANELS = Form(list[str], _read_panels, _write_panels)
PARAMS = Form(list[str], _read_params, _write_params)
CLASS_WEIGHTS = Form(list[str], _read_class_weights, _write_class_weights)
BOUNDARY = Form(str, write=_write_boundary)
