"""Tables with samples as columns, rows of units, and notes at the foot."""

import csv
import io

import openpyxl
import pandas as pd
import pytest

from hotpot import InputError
from hotpot.data.files import FileSource
from hotpot.data.plain_numbers import plain_numbers
from hotpot.tables import Reading, open_table
from hotpot.tables.numbers import read_numbers
from hotpot.tables.questions import Question

PLAIN = "Sample,R1,R2,R3\nSiO2,49,58,72\nNa2O,2.5,3.4,4\nK2O,0.4,1.5,4\n"
SUPPLEMENT = """\
Table S1. Major (wt%) and trace elements (ppm),,,,
,,,,
Sample,R1,R2,,R3
Locality,North,South,,East
Rock type,lava,dyke,,tuff
Major elements (wt%),,,,
SiO2,49,58,,72
Cr2O3,,,,
Na2O,2.5,3.4,,4
K2O,0.4,1.5,,4
,,,,
Trace elements (ppm),,,,
Zr,90,bdl,,310
Isotopes (TIMS),,,,
87Sr/86Sr,0.7031,0.7042,,0.7065
,,,,
Note: bdl, below the limit of detection
* Total iron is given as FeO,,,,
"""
NAMES = ["Sample", "Locality", "Rock type", "SiO2", "Cr2O3", "Na2O", "K2O", "Zr", "87Sr/86Sr"]
OXIDES = ["SiO2", "Na2O", "K2O"]
ROWS = "id,a,b\nR1,1.5,2\nR2,2.5,3\nR3,3.5,4\n"


@pytest.fixture
def opened(tmp_path):
    def opened(content, wanted=(), **reading):
        path = tmp_path / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return open_table(str(path), Reading(**reading), wanted)

    return opened


def units(table):
    return [table.unit(place) for place in range(len(table.names))]


def values(table, name):
    return read_numbers(table, table.place(name)).values.tolist()


def merged_workbook(text):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for line, row in enumerate(csv.reader(text.splitlines()), 1):
        book.active.append([float(c) if c.replace(".", "").isdigit() else c or None for c in row])
        if " " in row[0] and not any(row[1:]):
            book.active.merge_cells(f"A{line}:E{line}")
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("saved", [str, merged_workbook])
@pytest.mark.parametrize("how", [{"transpose": True}, {"wanted": OXIDES}])
def test_a_supplement(opened, saved, how):
    table = opened(saved(SUPPLEMENT), **how)
    assert table.is_transposed
    assert table.names == NAMES
    assert units(table) == [None] * 3 + ["wt%"] * 4 + ["ppm", None]
    assert table.cells(0, None) == ["R1", "R2", "R3"]
    assert values(table, "Na2O") == [2.5, 3.4, 4]
    assert table.footnotes == (17, 18)
    with pytest.raises(Question, match=r"Line 13 \('Zr'\), column 3: 'bdl'"):
        plain_numbers(FileSource(table), table.place("Zr"))


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace("Sample", ""),
        PLAIN.replace("Sample,", ""),
        PLAIN.replace("Sample,", "").replace(",", " "),
        PLAIN.replace(",", " "),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace("R", "10"),
        PLAIN.replace("Na2O", "Sample,R1,R2,R3\nNa2O"),
        "".join(f",{line}\n" for line in PLAIN.splitlines()),
        "# by XRF, 2019\n" + PLAIN,
    ],
)
def test_forms_of_a_plain_table(opened, text):
    table = opened(text, OXIDES)
    assert table.names[1:] == OXIDES
    assert [cell[-1] for cell in table.cells(0, None)] == ["1", "2", "3"]
    assert values(table, "K2O") == [0.4, 1.5, 4]


@pytest.mark.parametrize("heading", ["Unit", ""])
def test_a_column_of_units(opened, heading):
    text = f"Sample,{heading},R1,R2\nSiO2,wt%,49,58\nZr,(ppm),90,120\nMg#,-,61,44\n"
    table = opened(text, transpose=True)
    assert units(table) == [None, "wt%", "ppm", None]
    assert values(table, "Zr") == [90, 120]


@pytest.mark.parametrize(
    ("title", "unit"),
    [
        ("ppm", "ppm"),
        (",Traces [µg/g]", "µg/g"),
        ("Trace elements in ppm", "ppm"),
        ("Trace elements (ppm),R1,R2,R3", "ppm"),
        ("Trace elements (XRF)", None),
        ("Minor (wt%) and trace elements (ppm)", None),
    ],
)
def test_section_titles(opened, title, unit):
    table = opened(f"{PLAIN}{title}\nZr,1,2,3\nAu (ppb),4,5,6\nPt,7,8,9\n", transpose=True)
    assert table.names[4:] == ["Zr", "Au (ppb)", "Pt"]
    assert units(table)[4:] == [unit, None, None]


def test_a_column_headed_units_may_follow_the_values(opened):
    table = opened("name,value,units\nSiO2,49,wt%\nZr,90,ppm\n", transpose=True)
    assert (units(table), values(table, "Zr")) == ([None, "wt%", "ppm"], [90])


def test_turning_an_open_table(opened):
    table = opened(PLAIN)
    assert not table.is_transposed
    assert values(table.transposed(), "SiO2") == [49, 58, 72]


def test_a_format_with_named_columns_is_never_transposed(opened):
    content = pd.DataFrame({"name": OXIDES, "R1": [49, 2.5, 0.4]}).to_parquet()
    assert opened(content, OXIDES).transposed() is None
    with pytest.raises(InputError, match="cannot be transposed"):
        opened(content, transpose=True)


def test_wanted_names_match_loosely_but_a_header_comes_first(opened):
    assert opened(PLAIN.replace("O,", "O wt%,"), OXIDES).is_transposed
    assert not opened("id,SiO2,K2O\nSiO2-rich,70,4\nK2O-rich,50,6\n", ["SiO2", "K2O"]).is_transposed
    assert not opened("id,c,d\nash,70,4\nbomb,50,6\n", ["a", "b"]).is_transposed


def test_a_question_about_the_header_offers_to_transpose(opened):
    with pytest.raises(Question) as asked:
        opened(PLAIN.replace("SiO2", "Locality,North,South,East\nSiO2"))
    assert asked.value.answers[-1][:2] == ("transpose", True)
    with pytest.raises(Question) as asked:
        opened("name,first,second\n" + ROWS.replace("a,b", "left,right"))
    assert {answer.option for answer in asked.value.answers} == {"header"}


def test_bare_decimal_commas_do_not_shift_samples(opened):
    with pytest.raises(InputError, match="Line 3 has 5 cells"):
        opened(PLAIN.replace("2.5", "2,5"), transpose=True)
    with pytest.raises(InputError, match="Line 2 has 3 cells"):
        opened("Sample,R1\nSiO2,49,5\nK2O,0,4\n", transpose=True)


def test_the_copy_has_a_row_for_each_sample(cli, tmp_path):
    rows = "Sample,A,B,C,D\nSizes (mm)\nleft,1,2,8,9\nright,2,1,9,7\nkind,low,low,high,high\n"
    (tmp_path / "t.csv").write_text(rows)
    fit = ["--features", "left", "right", "--label", "kind", "--no-cv", "--save", "m.json"]
    assert not cli("fit", "t.csv", *fit).code
    copy = list(csv.reader(cli("predict", "m.json", "t.csv", "--transpose").out.splitlines()))
    assert [row[:5] for row in copy[1:]] == [
        ["", "mm", "mm", "mm", ""],
        ["A", "1", "2", "low", "low"],
        ["B", "2", "1", "low", "low"],
        ["C", "8", "9", "high", "high"],
        ["D", "9", "7", "high", "high"],
    ]


@pytest.mark.parametrize(
    ("under", "expected"),
    [
        (",wt%,(ppm)", [None, "wt%", "ppm"]),
        ("-,[km/s],--", [None, "km/s", None]),
        (",mm,mm\n---,---,---", [None, "mm", "mm"]),
        (",mm,mm\n,(dry),(wet)", [None, "mm", "mm"]),
    ],
)
def test_a_row_of_units(opened, under, expected):
    assert units(opened(ROWS.replace("R1", f"{under}\nR1"), header=1)) == expected


@pytest.mark.parametrize(
    ("foot", "last", "footnotes"),
    [
        ('\nAbbreviations: WR: whole rock\n\nReferences:\n"[1] Oak"\n', "R3", (6, 8, 9)),
        (",,\nData are from the survey,,\n,,\n", "R3", (6,)),
        ("Note: dried, crushed, sieved, weighed\n", "R3", (5,)),
        ("R4,,\nNotes\nXRF\n", "R4", (6, 7)),
        ("R4\n", "R4", ()),
        ("Lava flow 4,,\n", "Lava flow 4", ()),
    ],
)
def test_footnotes(opened, foot, last, footnotes):
    table = opened(ROWS + foot)
    assert (table.cells(0, None)[-1], table.footnotes) == (last, footnotes)


def test_a_wordy_name_among_wordy_names_is_a_sample(opened):
    table = opened(ROWS.replace("R", "Upper lava flow ") + "Lower red lava flow,,\n")
    assert (len(table.lines), table.footnotes) == (4, ())


def test_a_table_of_two_columns_has_no_footnotes(opened):
    assert len(opened("id,a\nR1,1\nR2,2\nthe last one taken,\n").lines) == 3
