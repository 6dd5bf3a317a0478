"""A table in other units, spellings and layouts keeps each row's class, or gets a question."""

import csv
import io
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st

import hotpot
from hotpot.tables.questions import Question


class Unit(NamedTuple):
    """A value in the rule's own unit is ``size*value + offset`` in this one, or the log of that."""

    text: str
    size: float = 1
    offset: float = 0
    is_log: bool = False
    is_known: bool = True

    def of(self, values):
        return np.log10(self.size * values) if self.is_log else self.size * values + self.offset


def unknown(text, size):
    return Unit(text, size, is_known=False)


AB_OFFSETS = {"W1": 2.699, "W2": 3.339, "W3": 5.174}
AB_OFFSETS |= {"IRAC1_Vega": 2.779, "IRAC2_Vega": 3.264, "IRAC3_Vega": 3.749, "IRAC4_Vega": 4.382}
#: The sizes are written out here, and owe nothing to hotpot's own.
UNITS = {
    "wt%": [Unit("wt.%"), Unit("Weight %"), Unit("%"), Unit("g/kg", 10), Unit("mg·g-1", 10),
            Unit("ppm", 1e4), unknown("karats", 0.24), unknown("lb/ton", 20)],
    "ppm": [Unit("PPM"), Unit("µg/g"), Unit("mg kg-1"), Unit("ppb", 1e3), Unit("wt%", 1e-4),
            Unit("ng/g", 1e3), unknown("dwt/ton", 0.583)],
    "ppmv": [Unit("ppm"), Unit("µL/L"), Unit("vol%", 1e-4), Unit("mL/L", 1e-3),
             unknown("cc/gal", 0.003785)],
    "%": [Unit("percent"), Unit("%"), Unit("fraction", 0.01), Unit("‰", 10),
          unknown("tenths", 0.1)],
    "mg/dL": [Unit("mg/dl"), Unit("mg/100 mL"), Unit("mmol/L", 1 / 18.016), Unit("mM", 1 / 18.016),
              Unit("g/L", 0.01), unknown("grains/gal", 0.584)],
    "uS/cm": [Unit("µS/cm"), Unit("umho/cm"), Unit("mmhos/cm", 1e-3), Unit("dS m⁻¹", 1e-3),
              Unit("mS·m-1", 0.1), unknown("mS/furlong", 20.1), unknown("CF", 0.01)],
    "MPa": [Unit("MPa"), Unit("kPa", 1e3), Unit("bar", 10), Unit("tsf", 10.44272),
            unknown("stone/acre", 6.5e7)],
    "Angstrom": [Unit("Å"), Unit("nm", 0.1), unknown("pixels", 0.8)],
    "dex(solMass)": [Unit("dex"), Unit("log Msun"), Unit("dex(kg)", 1, 30.2985058)],
    "mag(AB)": [Unit("AB"), Unit("ABmag"), Unit("mag"), Unit("mag(ST)", 1, -2, is_known=False)],
    "any": [Unit("W/m2"), Unit("mW/m2", 1e3), Unit("erg/s/cm2", 1e3), Unit("1e-17 erg/s/cm2", 1e20),
            Unit("dex(W/m2)", is_log=True), unknown("blips/s", 7)],
    "1": [Unit(""), Unit("MPa", 0.1, is_known=False), unknown("blips/s", 7)],
    "yr": [Unit("years"), Unit("months", 12), Unit("days", 365.25), unknown("moons", 12.37)],
    "mm": [Unit("mm"), Unit("cm", 0.1), Unit("inches", 1 / 25.4), unknown("barleycorns", 0.118)],
    "degC": [Unit("°C"), Unit("°F", 1.8, 32), Unit("degF", 1.8, 32), unknown("°Ré", 0.8)],
}  # fmt: skip


def units_for(name, own):
    if own == "mag(Vega)":
        return [Unit("Vega"), Unit("mag(Vega)"), Unit("ABmag", 1, AB_OFFSETS[name])]
    return UNITS[own.replace("µ", "u")]


@cache
def fitted():
    random = np.random.default_rng(0)
    units = {"age": "yr", "length": "mm", "heat": "degC", "TiO2": "wt%", "V": "ppm", "Zr": "ppm"}
    frame = pd.DataFrame({name: random.uniform(1, 60, 200) for name in units})
    frame["kind"] = np.where(frame.age + random.normal(0, 5, 200) > frame.length, "a", "b")
    frame["rock"] = np.where(frame.V / frame.TiO2 > frame.Zr / 30, "c", "d")
    table, line = hotpot.read_table(frame, units=units), "y = a*x + b"
    return {
        "two columns": hotpot.fit(table, "kind", line, features=("age", "length")),
        "a covariate": hotpot.fit(
            table, "kind", f"{line} + c*heat", features=("age", "length"), covariates=["heat"]
        ),
        "a ratio": hotpot.fit(table, "rock", line, features=("V/TiO2", "Zr"), axes="log"),
        "a sum": hotpot.fit(table, "rock", line, features=("V + Zr", "TiO2")),
    }


@cache
def original(name):
    """Return a rule, its columns' own units, and some rows of several classes, with those."""
    model = fitted().get(name) or hotpot.get_diagram(name)
    random, columns, units = np.random.default_rng(0), {}, {}
    for column in map(model.rule.plane.meanings.of, model.columns):
        low, high = column.usual or (
            max(column.at_least or 0, 0.05),
            min(column.at_most or 60, 500),
        )
        is_narrow = name in fitted() or column.name == "SiO2" or "mag" in column.unit
        spread = random.uniform(low, high, 20_000)
        columns[column.name] = spread if is_narrow else low * (high / low) ** random.random(20_000)
        units[column.name] = column.unit
    frame = pd.DataFrame(columns)
    if (whole := model.rule.plane.meanings.whole) and set(whole.parts) <= set(frame):
        frame = frame.div(frame.sum(axis=1), axis=0) * 100
    if "mag(Vega)" in units.values():  # the wedges are for colours near 1
        frame[sorted(frame)] = 15 - np.cumsum(random.uniform(-0.5, 2, frame.shape), axis=1)
    told = {name: "1" if unit == "any" else unit for name, unit in units.items()}
    [classes] = hotpot.classify(frame, model, units=told).values()
    rows = frame.assign(classes=classes).dropna().groupby("classes").head(6).head(30)
    assert rows.classes.nunique() > 1
    return model, units, rows[list(frame)], rows.classes.tolist()


def beside(form):
    return lambda names, units: [
        [form.format(name, unit) if unit else name for name, unit in zip(names, units, strict=True)]
    ]


def merged(names, units):
    """A cell that spans several columns is saved in the first of them."""
    return [[u if u != units[p - 1] or not p else "" for p, u in enumerate(units)], names]


#: Each gives the rows of a header. A known unit in one of the plain layouts needs no question.
PLAIN = {
    "brackets": beside("{} ({})"),
    "square brackets": beside("{}[{}]"),
    "under": lambda names, units: [names, units],
    "under, in brackets": lambda names, units: [names, [u and f"({u})" for u in units]],
}
BARE = {"underscore": beside("{}_{}"), "space": beside("{} {}"), "in": beside("{} in {}")}
LAYOUTS = PLAIN | BARE
LAYOUTS |= {
    "above": lambda names, units: [units, names],
    "merged above": merged,
    "merged under": lambda names, units: merged(names, units)[::-1],
    "under the methods": lambda names, units: [names, ["", *["XRF"] * (len(names) - 1)], units],
}


@pytest.mark.parametrize("name", [*hotpot.list_diagrams(), *fitted()])
@settings(max_examples=12)
@given(data=st.data())
def test_a_restated_table_gets_the_same_classes_or_a_question(tmp_path_factory, name, data):
    model, own, rows, expected = original(name)
    order = data.draw(st.permutations(list(own)))
    units = [data.draw(st.sampled_from(units_for(each, own[each]))) for each in order]
    layout = data.draw(st.sampled_from(list(LAYOUTS)))
    is_pointed = data.draw(st.booleans())
    names = [each.removesuffix("_Vega") for each in order]
    if is_pointed:
        names = [f"lab{each}" for each in names]
        # In a name of the user's own, "clay_tenths" cannot be told from "clay_sieved".
        assume(layout not in BARE or all(u.is_known or "/" in u.text for u in units))
    head = LAYOUTS[layout](["Sample", *names], ["", *(each.text for each in units)])
    headers = next(row for row in head if row[0])[1:]
    values = np.transpose(
        [u.of(rows[each].to_numpy()) for each, u in zip(order, units, strict=True)]
    )
    text = io.StringIO()
    csv.writer(text, delimiter=data.draw(st.sampled_from(",;\t"))).writerows(
        head + [[f"S-{number}", *row] for number, row in enumerate(values.tolist())]
    )
    path = tmp_path_factory.getbasetemp() / "restated.csv"
    path.write_text(text.getvalue(), encoding="utf-8")
    note(text.getvalue()[:300])
    columns = dict(zip(order, headers, strict=True)) if is_pointed else None
    try:
        [found] = hotpot.classify(path, model, columns=columns).values()
    except Question:
        assert layout not in PLAIN or not all(each.is_known for each in units)
    else:
        assert found.tolist() == expected
