"""A saved file with any one key changed is refused on loading, or else it works."""

import json
from contextlib import suppress
from functools import cache, reduce
from operator import getitem

import numpy as np
import pytest
from matplotlib.figure import Figure

import hotpot
from hotpot.output.notation import rounding
from hotpot_core import boundary
from support import ROOT, blobs, clouds

X, Y = clouds(n=60)
MISSING = object()
MODELS = {
    "turned": lambda: hotpot.fit(X, Y, "parabola", positive=True, target="sensitivity >= 0.9"),
    "steps": lambda: hotpot.fit(*blobs(3, n=15), "y > a*x + b"),
    "in order": lambda: hotpot.fit(
        np.c_[X, np.arange(60) % 7],
        np.digitize(X[:, 1], [16.9, 17.1]),
        "y = a*x + b + c*x3",
        covariates=["x3"],
        order=[0, 1, 2],
    ),
    "grey": lambda: hotpot.fit(X, Y, "line", positive=True, target=["recall >= 0.9", "ppv >= 0.9"]),
    "enclosed": lambda: hotpot.enclose(X, "ellipse", 0.8),
    "defined": lambda: hotpot.define(
        {"a": [(30, 1), (50, 1), (40, 30)], "b": "x > 1.6"}, "c", ("p - q", "q"), axes="log"
    ),
    "triangle": lambda: hotpot.define({"a": "x > 40"}, "b", ("p", "q", "r"), axes="ternary"),
}
#: Drawing is slow, so it is tried only for the keys that a figure alone reads, or reads otherwise.
DRAWN_FROM = {
    "corners",
    "codes",
    "guides",
    "dashed",
    "frame",
    "extent",
    "labels",
    "apex",
    "axes",
    "triangle",
    "decimal",
    "vertices",
    "covariates",
}
RELEASED = ["model-v1.json", "model-v2.json", "model-v3-contour.json"]


def keys_of(value, path=()):
    """Yield the path to every key, and to the first item of every list."""
    if path:
        yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[:1]:
            yield from keys_of(value[key], (*path, key))


def others(value, path):
    """Return values of the wrong kind, and values of the right kind that may not suit the rest."""
    wrong = [MISSING, None, "text", [], True]
    if isinstance(value, bool):
        return [*wrong, False]
    if isinstance(value, int | float):
        return [*wrong, 0, -1, 1e30, *([1e300] if {"u", "v", "origin"} & set(path) else [])]
    if isinstance(value, list):
        return [*wrong, value[::-1], value + value[:1]]
    if isinstance(value, str):
        return [*wrong, "", "x", "y > x", "log", "ternary", "params", "angle"]
    return wrong


def changed(text, path, value):
    document = json.loads(text)
    parent = reduce(getitem, path[:-1], document)
    if value is MISSING:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return json.dumps(document)


def uses_of(model, path):
    table = dict(zip(model.columns, np.c_[X, X].T, strict=False))
    yield from (lambda: model.predict(table), lambda: model.predict_proba(table))
    yield from (lambda: model.percentile(table), lambda: model.contour(0.7))
    yield from (model.report, model.latex, model.hints, model.uncertainty, lambda: model.save(path))
    yield from (lambda: model.export("sql"), lambda: model.export("python"))


@pytest.fixture(autouse=True)
def _search_and_print_once(monkeypatch):
    """Most changes leave each formula and region as it was, and printing and rounding are slow."""
    monkeypatch.setattr(boundary, "write_formula", cache(boundary.write_formula))
    search, found = rounding._shortest, {}

    def key_of(own):
        shape, arrays = own.region.shape, (*own.rows, *own.places, own.box)
        key = repr([own.region, shape.formula, shape.domain, shape.params, own.allowed])
        return (key, *(each.tobytes() for each in arrays))

    def shortest(roundings):
        key = tuple(map(key_of, roundings))
        if key not in found:
            found[key] = search(roundings)
        return found[key]

    monkeypatch.setattr(rounding, "_shortest", shortest)


@pytest.mark.parametrize("name", [*MODELS, *RELEASED])
def test_a_changed_key_is_refused_or_works(tmp_path, name):
    file, faults, counts = tmp_path / "m.json", [], {"refused": 0, "opened": 0}
    if name in MODELS:
        MODELS[name]().save(file)
    document = json.loads((file if name in MODELS else ROOT / "tests/fixtures" / name).read_text())
    shorten_draws(document)
    text, seen = json.dumps(document), set()
    for path in keys_of(document):
        for value in others(reduce(getitem, path, document), path):
            file.write_text(changed(text, path, value))
            try:
                model = hotpot.load(file)
            except hotpot.InputError:
                counts["refused"] += 1
                continue
            counts["opened"] += 1
            if (state := repr(model.record())) in seen:
                continue
            seen.add(state)
            uses = list(uses_of(model, tmp_path / "again.json"))
            if DRAWN_FROM & set(path):
                uses.append(lambda model=model: model.plot(ax=Figure().subplots()))
            for use in uses:
                try:
                    with suppress(hotpot.InputError):
                        use()
                except Exception as error:
                    faults.append(f"{path} = {value!r}: {error!r}")
                    break
    assert not faults, "\n".join(faults)
    assert min(counts.values()) > 20


def shorten_draws(value):
    if isinstance(value, dict):
        if value.get("draws"):
            del value["draws"]["rows"][10:]
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        shorten_draws(each)


@pytest.mark.parametrize(
    ("path", "change", "cause"),
    [
        (("plane", "covariates", 0, "extent"), lambda ends: ends[::-1], "low to high"),
        (("fit", "extent", 1), lambda ends: ends[::-1], "low to high"),
        (("steps", 1, "inside"), lambda side: not side, "hold the one before"),
        (("steps", 1, "rule", "values", "b"), lambda b: b - 5, "hold the one before"),
        (("steps", 1, "shape", "formula"), lambda text: text + " + x^2", "hold the one before"),
    ],
)
def test_keys_that_do_not_suit_each_other_are_refused(tmp_path, path, change, cause):
    MODELS["in order"]().save(file := tmp_path / "m.json")
    text = file.read_text()
    file.write_text(changed(text, path, change(reduce(getitem, path, json.loads(text)))))
    with pytest.raises(hotpot.InputError, match=cause):
        hotpot.load(file)
