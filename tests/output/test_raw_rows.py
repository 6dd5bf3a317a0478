"""Every diagram and scheme, exported, gives classify's classes from raw rows in every engine."""

from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from engines import ENGINES, Job, recalculated
from raw_rows import ROWS, raw_rows

import hotpot

NAMES = [*hotpot.list_diagrams(), *hotpot.list_schemes()]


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
