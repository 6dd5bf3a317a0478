"""Every diagram and scheme, exported, gives classify's classes from raw rows in every engine."""

from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from engines import ENGINES, Job, recalculated

import hotpot
from hotpot.output.export.reading import Exported, Further

NAMES = [*hotpot.list_diagrams(), *hotpot.list_schemes()]
ROWS = 80
WORDS = {"material": ["WR"] * 12 + ["MIN", " Mineral"], "rock_type": ["VOL", "PLU", ""]}
#: Where a diagram does not say what is usual, or where few such rows would get a class.
RANGES = {
    **{"SiO2": (42, 75), "Al2O3": (12, 19), "MgO": (0.5, 16), "CaO": (2, 12), "TiO2": (0.2, 3)},
    **{"Na2O": (1, 6), "K2O": (0.1, 5), "FeO": (3, 9), "Fe2O3": (0.5, 3), "MnO": (0.05, 0.3)},
    **{"P2O5": (0.05, 1), "LOI": (0.1, 3), "H2O+": (0.1, 3), "H2O": (0.1, 3), "CO2": (0.01, 0.6)},
    **{"Zr": (20, 400), "Y": (8, 80), "Ti": (2000, 15000), "V": (50, 500), "Rb": (10, 600)},
    **{"Th": (0.1, 10), "Ta": (0.1, 5), "Hf": (1, 8), "Yb": (1, 8), "Nb": (1, 60)},
    **{"z": (0.01, 2), "logM": (8.5, 11.5), "EW_Ha": (0.2, 30), "EW_NII": (0.2, 9)},
    **{"LL": (15, 90), "PI": (2, 40), "OM": (1, 25), "gravel": (0.1, 12), "F": (0.01, 3)},
    **{"reference": (20, 500), "measured": (20, 500), "EC": (100, 5000), "SAR": (0.5, 30)},
    **dict.fromkeys(["Na", "Ca", "Mg"], (20, 400)),
    **{"Fr": (0.1, 9), "Rf": (0.1, 7), "Qtn": (1, 900), "qt": (0.2, 60), "N2": (4e4, 8e4)},
    **{"W1": (13.5, 15), "W2": (12.5, 14), "W3": (9, 12)},
    **dict.fromkeys(["U", "J", *(f"IRAC{n}_Vega" for n in "1234")], (12, 15)),
}


def raw_rows(model, seed):
    """Whole numbers land on edges. Some cells are blank, negative, or a code for a missing one."""
    random, meanings = np.random.default_rng(seed), model.rule.plane.meanings
    names = Exported(model.rule).reading(Further.OF_CAUTIONS).source.names
    table = pd.DataFrame()
    for name in names:
        low, high = (12, 15) if name == "V" and "J" in names else RANGES.get(name, (1, 100))
        table[name] = np.exp(random.uniform(np.log(low), np.log(high), ROWS))
        if name.endswith("_err"):
            table[name] = table[name.removesuffix("_err")] * random.uniform(0.01, 0.36, ROWS)
    if "FeOT" in names and "FeO" in names:
        table["FeOT"] = table["FeO"] + table["Fe2O3"] * random.choice([0.9] * 9 + [3], ROWS)
        table["Fe2O3T"] = table["FeOT"] / 0.9
    if members := [name for name in meanings.members if name in names]:
        factors = random.normal(99.5, 2.5, ROWS) / table[members].sum(axis=1)
        scaled = [name for name in names if name in members or name.startswith("Fe")]
        table[scaled] = table[scaled].mul(factors, axis=0)
    table = table.round(3)
    table[: ROWS // 4] = table[: ROWS // 4].round(0).where(table[: ROWS // 4] > 2, table)
    for name in names:
        table.loc[random.random(ROWS) < (0.4 if "T" in name[2:] else 0.04), name] = np.nan
        table.loc[random.integers(ROWS), name] = random.choice([-1, -9999, 0])
        if name in WORDS:
            table[name] = random.choice(WORDS[name], ROWS)
    return table


def classes(table, model):
    [found] = (result := hotpot.classify(table, model)).models
    return [None if pd.isna(label) else str(label) for label in result[found]]


def with_weak_lines(table):
    """A weak line is a range, which an export cannot follow."""
    each = (table[name[:-4]].abs() < 3 * table[name] for name in table if name.endswith("_err"))
    return np.any([np.zeros(len(table), bool), *each], axis=0)


@cache
def cases():
    found = []
    for seed, name in enumerate(NAMES):
        table = raw_rows(model := hotpot.get_diagram(name), seed)
        found.append((name, model, table, classes(table, model)))
    return found


def differences(name, table, expected, found):
    found = [None if label in (None, "") else str(label) for label in found]
    each = zip(range(len(table)), expected, found, with_weak_lines(table), strict=True)
    return [(name, n, e, f) for n, e, f, is_weak in each if e != f and not (is_weak and f is None)]


def test_the_rows_have_classes_and_lack_them():
    for name, _, _, expected in cases():
        assert None in expected, name
        assert len(set(expected)) > 2, name


@pytest.mark.parametrize("engine", [each for each in ENGINES if each != "spreadsheet"])
def test_given_the_table(engine, tmp_path):
    jobs = [Job(partial(model.export, X=table), table, True) for _, model, table, _ in cases()]
    each = zip(cases(), ENGINES[engine](tmp_path, jobs), strict=True)
    assert not [
        wrong
        for (name, _, table, expected), found in each
        for wrong in differences(name, table, expected, [label for [label] in found])
    ]


def test_in_a_workbook(tmp_path):
    for name, model, table, _ in cases():
        model.save_workbook(tmp_path / f"{name}.xlsx", table)
    sheets = recalculated([f"{name}.xlsx" for name in NAMES], tmp_path)
    for (name, model, table, expected), sheet in zip(cases(), sheets, strict=True):
        cautions = [bool(each) for each in hotpot.classify(table, model).cautions[name]]
        is_doubted = sheet.get("caution", pd.Series([""] * ROWS))[:ROWS] != ""
        assert (is_doubted == cautions)[sheet["class"][:ROWS] != ""].all(), name
        assert not differences(name, table, expected, sheet["class"][:ROWS])
        assert ((sheet["class"] == "") == (sheet["reason"] != ""))[:ROWS].all(), name
        assert not "".join(sheet["class"][ROWS:] + sheet["reason"][ROWS:]), name


def test_further_columns_are_optional_arguments():
    for name, model, table, expected in cases():
        exec(model.export("python"), names := {})
        known = names["predict"].__kwdefaults__ or {}
        further = {own: table[h] for h in table if (own := h.replace("+", "_plus")) in known}
        found = names["predict"](*(table[each] for each in model.columns), **further)
        wrong = differences(name, table, expected, found)
        if "gravel" in further:  # only a whole table shows whether its totals count that
            wrong = [e for e in wrong if e[3] or table.loc[e[1], list(model.columns)].notna().all()]
        assert not wrong


@pytest.mark.parametrize("engine", ["python", "r", "spreadsheet"])
def test_with_its_own_columns_alone(engine, tmp_path):
    own = [case for case in cases() if case[0] in hotpot.list_diagrams()]
    if engine == "spreadsheet":  # these are too long for one formula
        own = [case for case in own if case[0] not in ("jensen", "ka5-texture")]
    tables = [table[list(model.columns)] for _, model, table, _ in own]
    jobs = [Job(model.export, table) for (_, model, *_), table in zip(own, tables, strict=True)]
    each = zip(own, tables, ENGINES[engine](tmp_path, jobs), strict=True)
    for (name, model, *_), table, found in each:
        wrong = differences(name, table, classes(table, model), [label for [label] in found])
        if engine == "spreadsheet":  # one formula needs every value to be there, and possible
            is_sound = (table > 0).all(axis=1)
            wrong = [each for each in wrong if each[3] or is_sound[each[1]]]
        assert not wrong
