"""A workbook, as LibreOffice works it out."""

import signal
import subprocess
import sys
import time
import zipfile
from functools import partial
from xml.dom import minidom

import numpy as np
import openpyxl
import pandas as pd
import pytest
from engines import ENGINES, Job, recalculated

import hotpot
from support import ROOT, blobs

LAVAS = pd.read_csv(ROOT / "examples/lavas.csv")


def classes(table, model):
    [name] = (result := hotpot.classify(table, model)).models
    return ["" if pd.isna(label) else str(label) for label in result[name]]


def test_from_a_sheet_with_a_margin_a_title_and_numbers_as_text(cli, tmp_path):
    book = openpyxl.Workbook()
    book.active["C2"] = "Lavas of the 2019 season"
    for row, cells in enumerate([list(LAVAS), *LAVAS.to_numpy().tolist()], 4):
        for place, cell in enumerate(cells):
            text = None if pd.isna(cell) else str(cell)
            book.active.cell(row, 3 + place + (place > 3), text)
    book.save(tmp_path / "lavas.xlsx")
    assert cli("export", "tas", "--to", "xlsx", "--table", "lavas.xlsx", "-o", "a.xlsx").code == 0
    [sheet] = recalculated(["a.xlsx"], tmp_path)
    assert list(sheet["class"][: len(LAVAS)]) == classes(LAVAS, "tas")


def test_rows_that_are_changed_and_added(tmp_path):
    X, y = blobs(4, n=15, spread=0.5)
    model, table = hotpot.fit(X, y), pd.DataFrame(X, columns=["x1", "x2"])
    model.save_workbook(tmp_path / "a.xlsx", table)
    book, new = (
        openpyxl.load_workbook(tmp_path / "a.xlsx"),
        np.vstack([X[::-1], X[:9] + 0.1]).round(3),
    )
    typed = [[f" {a}", b] for a, b in new.tolist()] + [
        ["<5", 17],
        ["1-2", 17],
        [-9999, 17],
        [44, None],
    ]
    for row, cells in enumerate(typed, 2):
        book["Rows"].cell(row, 1).value, book["Rows"].cell(row, 2).value = cells
    book.save(tmp_path / "b.xlsx")
    [sheet] = recalculated(["b.xlsx"], tmp_path)
    assert list(sheet["class"][: len(typed)]) == [*model.predict(new), "", "", "", ""]
    chances = sheet[[f"P({label})" for label in model.classes]][: len(new)].astype(float)
    assert chances.to_numpy() == pytest.approx(model.predict_proba(new), abs=1e-9)
    assert [each.split(",")[0] for each in sheet["reason"][len(new) : len(typed) + 1]] == [
        *["x1 is a limit"] * 2,
        *["x1 is missing", "x2 is missing", ""],
    ]


def test_reasons_cautions_and_the_chart_s_points(tmp_path):
    rocks = pd.concat([LAVAS[:1]] * 3, ignore_index=True)
    rocks["LOI (wt%)"] = [0.5, 2.8, 0.5]
    rocks.loc[2, "CaO (wt%)"] += 9
    hotpot.get_diagram("tas").save_workbook(tmp_path / "a.xlsx", rocks)
    soil = {"sand": [20], "silt": [30], "clay": [50]}
    hotpot.get_diagram("usda-texture").save_workbook(tmp_path / "b.xlsx", soil)
    first, second = recalculated(["a.xlsx", "b.xlsx"], tmp_path)
    assert list(first["reason"][:3]) == ["", "", "its total is far from 100"]
    assert [bool(each) for each in first["caution"][:3]] == [False, True, False]
    assert [float(second[f"{axis} on the chart"][0]) for axis in "xy"] == [0.55, 0.5]
    about = " ".join(str(c.value) for c in openpyxl.load_workbook(tmp_path / "a.xlsx")["Rule"]["A"])
    assert all(each in about for each in ("Le Bas", "wt%", "18% MgO"))


def test_text_stays_text(tmp_path):
    model = hotpot.define({"=1+1": "x > 0"}, "@b\x01", ("=A1", "q\x0b"), name="=2+2\x02")
    table = {"=A1": [1, -1], "q\x0b": [0, 0], "note": ["=HYPERLINK(1)", "007"]}
    model.save_workbook(tmp_path / "a.xlsx", table)
    [sheet] = recalculated(["a.xlsx"], tmp_path)
    assert sheet[["note", "class"]][:2].to_numpy().tolist() == [
        ["=HYPERLINK(1)", "=1+1"],
        ["007", "@b\\x01"],
    ]
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        assert minidom.parseString(archive.read("xl/charts/chart1.xml"))


def test_a_long_table_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(hotpot.InputError, match=r"too many.*room for \d,\d{3}"):
        hotpot.get_diagram("tas").save_workbook(tmp_path / "a.xlsx", pd.concat([LAVAS] * 400))
    assert not list(tmp_path.iterdir())


def test_the_command_names_what_is_not_carried(cli):
    assert "does not recalculate" in cli("export", "tas", "--to", "excel").err
    assert "it is a mineral" in cli("export", "tas", "--to", "sql").err
    assert not cli("export", "tas", "--to", "r").err
    assert "-o rule.xlsx" in cli("export", "tas", "--to", "xlsx").err


#: Each with the rows, by their places, that an export cannot follow.
AS_THEY_COME = {
    "clarke": (
        {"Reference (mmol/L)": [5, 3, 14, 9], "measured": [95, 12, 2.5, 9.5]}
        | {"measured unit": ["mg/dL", "mmol/L", "mmol/L", "mmol/L"]},
        [],
    ),
    "ti-v": ({"Ti (ppm)": [9000, 3000, 9000, 9000], "V": ["200", "300", "n.d.", "<50"]}, [3]),
    "casagrande": ({"LL": ["45", "60", "30", "NP"], "PL": ["20", "40", "NP", "NP"]}, [2, 3]),
    "usda-texture": (
        {"sand": ["40", "", "lost", "tr"], "silt": [40, 30, 30, 30], "clay": [20, 60, 60, 70]},
        [3],
    ),
    "wise-wedge": (
        {"W1": [14, 14, 14], "W2": [12.9, 13.9, 13.9], "W3": [10, 10, 12]}
        | {"ph_qual": ["AAAB", "AABU", "AAUU"]},
        [2],
    ),
    "bpt-nii": (
        {"NII": [30, 90, 2], "Ha": [100] * 3, "OIII": [10, 90, 10], "Hb": [30] * 3}
        | {"NII_ivar": [1, 1, 1]},
        [2],
    ),
}


@pytest.mark.parametrize("engine", [each for each in ENGINES if "standard" not in each])
def test_units_words_and_flags_as_a_table_has_them(engine, tmp_path):
    tables = {name: pd.DataFrame(table) for name, (table, _) in AS_THEY_COME.items()}
    if engine == "spreadsheet":
        for name, table in tables.items():
            hotpot.get_diagram(name).save_workbook(tmp_path / f"{name}.xlsx", table)
        sheets = recalculated([f"{name}.xlsx" for name in tables], tmp_path)
        found = [list(each["class"]) for each in sheets]
    else:
        jobs = [Job(partial(hotpot.get_diagram(n).export, X=t), t, True) for n, t in tables.items()]
        found = [[label or "" for [label] in rows] for rows in ENGINES[engine](tmp_path, jobs)]
    for (name, table), own in zip(tables.items(), found, strict=True):
        expected = classes(table, name)
        assert expected[0], name
        for row, label in enumerate(expected):
            assert own[row] == label or (row in AS_THEY_COME[name][1] and not own[row]), (name, row)


def test_a_probability_of_four_classes_is_short_sql():
    assert len(hotpot.fit(*blobs(4, n=60, spread=0.5)).export("sql", probability=True)) < 15_000


def test_a_killed_command_leaves_no_draft(tmp_path):
    script = (
        "import hotpot.cli, hotpot.output.files as f, time; f.os.fsync = lambda _: time.sleep(60)"
    )
    script += "; hotpot.cli.main(['export', 'tas', '--to', 'r', '-o', 'a.R'])"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as process:
        while not list(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.2)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_a_control_character_makes_no_invalid_svg(tmp_path):
    table = {"a\x01": [1, -1], "b": [0, 1], "by\x0b": ["u\x02", "v"]}
    model = hotpot.define({"in\x03": "x > 0"}, "out", ("a\x01", "b"), name="rule\x04")
    for drawn in (
        hotpot.classify(table, model).plot(by="by\x0b").figure,
        model.plot(table, xlabel="x\x05").ax.figure,
    ):
        drawn.savefig(tmp_path / "a.svg")
        assert minidom.parse(str(tmp_path / "a.svg"))


def in_python(model, table, rows):
    exec(model.export("python", table), names := {})
    return names["predict"](rows).tolist()


def test_rows_that_the_table_did_not_show():
    table = {"EC": [300, 900], "EC units": ["uS/cm", ""], "SAR": [3, 3]}
    later = {"EC": [1.2, 900], "EC units": ["dS/m", ""], "SAR": [3, 3]}
    assert in_python(hotpot.get_diagram("ussl"), table, later) == [None, "C3-S1"]
    table = {"Y": [10, 20, 30, 40, 50], "Nb": [5, 10, 20, 30, 40]}
    codes = {"Y": [20] * 5, "Nb": [9999, 999.9, 9999.9, 999999, 1e20]}
    assert in_python(hotpot.get_diagram("nb-y"), table, codes) == [None] * 5
    later = LAVAS[:3].assign(**{"MnO (wt%)": ["bdl", "n.d.", "<0.01"]})
    assert in_python(hotpot.get_diagram("tas"), LAVAS, later) == [*classes(later, "tas")[:2], None]


def test_points_between_thousands_are_refused_for_code(cli, tmp_path):
    (tmp_path / "t.csv").write_text("EC (uS/cm);SAR\n980;4\n300;2,5\n1200;2,5\n")
    assert "has decimal commas" in cli("export", "ussl", "--to", "r", "--table", "t.csv").err
    assert cli("export", "ussl", "--to", "xlsx", "--table", "t.csv", "-o", "a.xlsx").code == 0


def test_columns_that_are_pointed_elsewhere(tmp_path):
    table = pd.DataFrame({"Nb": [200.0, 5], "Y": [5.0, 200]})
    swapped = hotpot.get_diagram("nb-y", {"Nb": "Y", "Y": "Nb"})
    for engine in ("python", "sqlite"):
        [found] = ENGINES[engine](tmp_path, [Job(swapped.export, table[list(swapped.columns)])])
        assert [label for [label] in found] == swapped.predict(table).tolist()
    for name, columns in [
        ("nb-y", {"Nb": "10*Nb"}),
        ("ti-v", {"Ti": "titanium (ppm)"}),
        ("usda-texture", {"silt": "none"}),
    ]:
        with pytest.raises(hotpot.InputError, match="must be given the table"):
            hotpot.get_diagram(name, columns).export("sql")
