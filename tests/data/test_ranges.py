"""A row with limits has a class only if a dense sweep of its range finds no other."""

import re

import numpy as np
import pandas as pd
import pytest

import hotpot

LINES = {"NII": (3, 300), "Ha": (100, 400), "OIII": (5, 600), "Hb": (20, 150)}
#: A diagram, its columns' spans, and the signs of those that are limits.
CASES = {
    "one limit": ("bpt-nii", LINES, {"NII": "<"}),
    "one in each feature": ("bpt-nii", LINES, {"NII": "<", "OIII": "<"}),
    "a lower limit and an upper": ("bpt-nii", LINES, {"NII": ">", "Hb": "<"}),
    "both of a ratio": ("bpt-nii", LINES, {"OIII": "<", "Hb": "<"}),
    "in both features": (
        "th-yb-nb-yb",
        {"Th": (0.05, 9), "Nb": (1, 60), "Yb": (0.3, 5)},
        {"Yb": "<"},
    ),
    "both features, and another": (
        "ta-yb",
        {"Ta": (0.05, 9), "Yb": (0.1, 30)},
        {"Ta": "<", "Yb": "<"},
    ),
    "a sum": ("rb-y-nb", {"Rb": (2, 900), "Y": (5, 90), "Nb": (1, 60)}, {"Nb": "<", "Rb": "<"}),
    "a triangle": ("duval", {"CH4": (5, 500), "C2H4": (1, 300), "C2H2": (0.5, 60)}, {"C2H2": "<"}),
    "two of a triangle": (
        "duval",
        {"CH4": (50, 5000), "C2H4": (1, 300), "C2H2": (0.5, 60)},
        {"C2H2": "<", "C2H4": "<"},
    ),
    "a meter's top": ("parkes-1", {"reference": (40, 600), "measured": (9, 29)}, {"measured": ">"}),
}


def swept(model, row, signs):
    """Return the classes of plain numbers all through a row's range, for two decades."""
    steps = np.linspace(1e-7, 2, 4000 if len(signs) == 1 else 150)
    grids = np.meshgrid(*(row[n] * 10 ** (steps if s == ">" else -steps) for n, s in signs.items()))
    points = pd.DataFrame({**row, **dict(zip(signs, map(np.ravel, grids), strict=True))})
    units = {name: model.rule.plane.unit(name) or "1" for name in row}
    [found] = hotpot.classify(points, model, units=units).values()
    return set(found)


def assert_agrees_with_a_sweep(model, rows, signs):
    limits = rows.assign(**{name: sign + rows[name].astype(str) for name, sign in signs.items()})
    units = {name: model.rule.plane.unit(name) or "1" for name in rows}
    found = hotpot.classify(limits, model, units=units)
    [classes], [reasons] = found.values(), found.reasons.values()
    exact = 0
    for row, label, reason in zip(rows.to_dict("records"), classes, reasons, strict=True):
        seen = swept(model, row, signs) - {None}
        named = {label} if label else set(re.findall("'(.*?)'", reason))
        if label:
            assert seen == named
        assert seen <= named or len(named) > 1
        exact += seen == named
    # A sweep may step over a sliver, and the search may leave one out of a long list.
    assert exact >= 0.9 * len(rows)
    return classes


@pytest.mark.parametrize("case", CASES)
def test_a_diagram(case):
    name, spans, signs = CASES[case]
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {n: (low * (high / low) ** random.random(40)).round(3) for n, (low, high) in spans.items()}
    )
    assert None in assert_agrees_with_a_sweep(hotpot.get_diagram(name), rows, signs)


@pytest.mark.parametrize("shape", ["wave", "ellipse", "yinyang"])
def test_a_fitted_shape_whose_ends_are_in_one_field_and_middle_in_another(shape):
    X, y = hotpot.make_hotpot(300, shape, random_state=0)
    model = hotpot.fit({"p": X[:, 0] + 4, "q": X[:, 1] + 4}, y, shape)
    rows = pd.DataFrame(
        np.random.default_rng(1).uniform(2, 7, (40, 2)).round(2), columns=["p", "q"]
    )
    classes = hotpot.classify(rows.assign(p="<" + rows.p.astype(str)), model)[model.name]
    seen = [swept(model, row, {"p": "<"}) for row in rows.to_dict("records")]
    assert classes.tolist() == [each.pop() if len(each) == 1 else None for each in seen]
    assert len(set(classes)) > 1


def test_a_limit_stops_short_of_its_number_unless_it_says_or_equal():
    rule = hotpot.define({"low": "x < 5"}, "high", ("p", "q"), name="r")
    found = hotpot.classify({"p": ["<5", "≤5", ">=5", "> 4.9"], "q": [1, 1, 1, 1]}, rule)
    assert found["r"].tolist() == ["low", None, "high", None]
    assert found.reasons["r"][1] == "p is only a limit, so it may be 'low' or 'high'"
