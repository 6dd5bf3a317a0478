"""A workbook's cells come through a copy unchanged, in the format that its name asks for."""

import csv
import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest
import xlwt

import hotpot
from hotpot.tables import open_table

NAMES = ["x", "y", "day", "clock", "span", "either"]
FORMATS = ["General", "General", "yyyy-mm-dd", "hh:mm", "[h]:mm", "[h]:mm"]
#: As Excel stores them, in days.
STORED = [[1, 2, 43831, 0.4375, 1.5, 1.5], [4, 3, 43832, 0, 5.25, "none"]]
MEANT = [
    [date(2020, 1, 1), time(10, 30), timedelta(hours=36), timedelta(hours=36)],
    [date(2020, 1, 2), time(0), timedelta(hours=126), "none"],
]


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    for line, row in enumerate([NAMES, *STORED]):
        for place, (cell, form) in enumerate(zip(row, FORMATS, strict=True)):
            sheet.write(line, place, cell, xlwt.easyxf(num_format_str=form))
    return saved(book)


def xlsx():
    book = openpyxl.Workbook()
    for line, row in enumerate([NAMES, *STORED], 1):
        for place, (cell, form) in enumerate(zip(row, FORMATS, strict=True), 1):
            book.active.cell(line, place, cell).number_format = form
    return saved(book)


def changed(content, *replacements):
    source, copy = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name in source.namelist():
            part = source.read(name).decode()
            for old, new in replacements:
                part = part.replace(old, new)
            archive.writestr(name, part)
    return copy.getvalue()


def strict():
    usual, own = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    return changed(
        xlsx(),
        (f"{usual}spreadsheetml/2006/main", f"{own}spreadsheetml/main"),
        (f"{usual}officeDocument/2006/relationships", f"{own}officeDocument/relationships"),
        ("<workbook ", '<workbook conformance="strict" '),
        ('t="n"><v>43831<', 't="d"><v>2020-01-01<'),
    )


def ods_of(rows, *replacements):
    pd.DataFrame(rows[1:], columns=rows[0]).to_excel(
        file := io.BytesIO(), engine="odf", index=False
    )
    return changed(file.getvalue(), *replacements)


def stored_as(text, attributes):
    """A replacement that gives other attributes to the cell which pandas wrote for a text."""
    return f'office:value-type="string" office:string-value="{text}"', attributes


def ods():
    spans = ["PT10H30M00S", "PT36H00M00S", "PT00H00M00S", "PT126H00M00S"]
    days = ["2020-01-01", "2020-01-02"]
    return ods_of(
        [NAMES, [1, 2, days[0], *spans[:2], spans[1]], [4, 3, days[1], *spans[2:], "none"]],
        *(stored_as(s, f'office:value-type="time" office:time-value="{s}"') for s in spans),
        *(stored_as(d, f'office:value-type="date" office:date-value="{d}"') for d in days),
    )


@pytest.fixture
def copy(cli, tmp_path):
    cli("define", "a: y > x", "--otherwise", "b", "--features", "x", "y", "-o", "m.json")

    def copy(content, name):
        result = cli("predict", "m.json", "-", "-o", name, stdin=content)
        assert result.code == 0, result.err
        return tmp_path / name

    return copy


def text_rows(path):
    return list(csv.reader(path.read_text().splitlines()))[1:]


@pytest.mark.parametrize("book", [xls, xlsx, strict, ods])
def test_times_and_durations_are_copied(copy, book):
    assert [row[2:6] for row in text_rows(copy(book(), "o.csv"))] == [
        ["2020-01-01", "10:30:00", "36:00:00", "36:00:00"],
        ["2020-01-02", "00:00:00", "126:00:00", "none"],
    ]
    rows = list(openpyxl.load_workbook(copy(book(), "o.xlsx")).active.values)[1:]
    assert [list(row[2:6]) for row in rows] == [
        [datetime.combine(day, time(0)), *rest] for day, *rest in MEANT
    ]
    rows = pyarrow.parquet.read_table(copy(book(), "o.parquet")).to_pylist()
    assert [[row[name] for name in NAMES[2:5]] for row in rows] == [row[:3] for row in MEANT]
    assert [row["either"] for row in rows] == ["36:00:00", "none"]


def test_a_duration_keeps_its_sign_and_fraction(copy):
    spans = pd.to_timedelta(["-90min", "1.000000025s"])
    content = pd.DataFrame({"x": [1, 2], "y": [2, 1], "span": spans}).to_parquet()
    found = [row[2] for row in text_rows(copy(content, "o.csv"))]
    assert found == ["-01:30:00", "00:00:01.000000025"]


@pytest.mark.parametrize(
    "attributes",
    [
        'office:value-type="string" office:string-value=""',
        'office:value-type="float" office:value="0" calcext:value-type="error"',
    ],
)
def test_an_ods_error_is_copied_and_is_a_gap(copy, tmp_path, attributes):
    rows = [["x", "y", "ratio"], [1, 2, 0.5], [4, 0, "#DIV/0!"], [3, 1, 3]]
    content = ods_of(rows, stored_as("#DIV/0!", attributes))
    assert attributes.encode() in content
    assert [row[2] for row in text_rows(copy(content, "o.csv"))] == ["0.5", "#DIV/0!", "3"]
    (tmp_path / "t.ods").write_bytes(content)
    assert list(hotpot.read_table(tmp_path / "t.ods").dropna()["ratio"]) == [0.5, 3]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("o.feather", pd.read_feather),
        *((f"o.csv.{packing}", pd.read_csv) for packing in ("gz", "bz2", "xz", "zip")),
    ],
)
def test_the_extension_is_the_format(copy, name, read):
    found = read(copy(b"x,y\n1,2\n4,3\n", name))
    assert found.iloc[:, :3].to_numpy().tolist() == [[1, 2, "a"], [4, 3, "b"]]


@pytest.mark.parametrize("name", ["o.rds", "o.xls", "o.csv.zst", "o.tar.gz", "o.cvs"])
def test_another_extension_is_refused_before_any_file_is_read(cli, tmp_path, name):
    for command in (
        ["predict", "absent.json", "absent.csv", "-o"],
        ["classify", "absent.csv", "-o"],
        ["fit", "absent.csv", "--held-out"],
    ):
        assert "use .csv, .tsv, .xlsx" in cli(*command, name).err
    assert not (tmp_path / name).exists()


def test_a_sheet_with_a_stray_far_cell_is_read_as_openpyxl_reads_it(tmp_path):
    book, day = openpyxl.Workbook(), datetime(2020, 1, 31, 10, 30)
    rows = [["id", "a", "when", "note"]]
    rows += [[10**17 + n, n / 7, day, " <b> & 'x' "] for n in range(5)]
    for line, row in enumerate(rows, 3):
        for place, cell in enumerate(row, 2):
            book.active.cell(line, place, cell)
    book.active["XFD1048576"] = "stray"
    book.save(tmp_path / "t.xlsx")
    table = open_table(str(tmp_path / "t.xlsx"))
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    for place in range(4):
        assert table.cells(place, 5) == [sheet.cell(4 + n, 2 + place).value for n in range(5)]
    assert table.lines[:5].tolist() == [4, 5, 6, 7, 8]
