"""Tables as people save them give the clean file's result, or a message with the cause."""

import io
import json
import sys
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest

import hotpot
from hotpot.tables import open_table
from support import shared_data
from table_samples import BODY, CLEAN, FORMS, FRAME, HEADER, ROWS, SPACED, Y, lines, saved, workbook


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(fit, form):
    assert fit(FORMS[form]) == fit(CLEAN)


def test_the_clean_file_gives_the_librarys_model(fit):
    assert fit(CLEAN)["equation"] == hotpot.fit(FRAME[["length", "depth"]], FRAME.kind).equation()


@pytest.mark.parametrize("form", ["semicolons", "xlsx", "Parquet"])
def test_standard_input(cli, fit, form):
    content = FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()
    assert json.loads(cli("fit", "-", "--no-cv", "--json", stdin=content).out) == fit(CLEAN)


@pytest.mark.parametrize(
    ("name", "label", "encoding"),
    [
        ("身長", "陽性", "shift_jis"),
        ("Länge (µm)", "sí", "cp1252"),
        ("a", "Voë Tâfü-Loçvôlü", "utf-8"),
    ],
)
def test_names_survive_their_encoding(fit, name, label, encoding):
    result = fit(CLEAN.replace("length", name).replace("yes", label).encode(encoding))
    assert result["features"][0] == name
    assert label in result["classes"]


def test_another_encoding_can_be_named(fit):
    assert (
        "да" in fit(CLEAN.replace("yes", "да").encode("cp1251"), "--encoding", "cp1251")["classes"]
    )


@pytest.mark.parametrize("above", [[], ["Survey"], ["# a remark"]])
@pytest.mark.parametrize("labels", [("yes", "no"), ("1", "0")])
def test_a_file_with_no_header_loses_no_row(fit, above, labels):
    result = fit(lines(*above, *BODY).replace("yes", labels[0]).replace("no", labels[1]))
    assert (result["rows"], result["features"]) == (40, ["x1", "x2"])


@pytest.mark.parametrize("header", [[HEADER], []])
def test_rows_with_a_missing_cell_are_counted(fit, cli, header):
    gaps = ["#DIV/0!,17,yes", ",17,no", "40,NA,no", "40,17,", "40,17"]
    result = fit(lines(*header, *gaps[:2], "", *BODY, *gaps[2:]))
    expected = [line + len(header) for line in (1, 2, 44, 45, 46)]
    assert (result["rows"], result["left_out_lines"]) == (40, expected)
    assert (
        f"Left out 5 rows with a missing cell (lines {expected[0]}, "
        in cli("fit", "table", "--no-cv").out
    )


def test_thousands_separators(fit):
    big = FRAME.assign(length=(FRAME.length * 100).round())
    expected = fit(big.to_csv(index=False))
    grouped = big.assign(length=big.length.map("{:,.0f}".format)).to_csv(index=False, sep=";")
    assert fit(grouped) == expected
    assert fit(grouped.translate(str.maketrans(".,", ",."))) == expected
    assert fit(grouped.replace(",", "\u202f")) == expected


AMBIGUOUS = lines("a;b;c", "1,234;5;x", "2,345;6;y", "3,456;4;y")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lines(HEADER, *BODY[:3], "40,tall,no", *BODY), "Line 5, column 'depth': 'tall' is not"),
        (lines(HEADER, "abc,def,no", *BODY), "Line 2, column 'length'"),
        (lines(HEADER, '40,17,"n\no"', "lost,17,no", *BODY), "Line 4, column 'length'"),
        (lines(HEADER, *BODY, '"40,5",17,no'), "decimal mark"),
        (lines(HEADER, *BODY, "1e999,17,no"), "Line 42, column 'length'"),
        (lines(HEADER, *BODY, "40,5,17,no"), "Line 42 has 4 cells"),
        (CLEAN.replace(".", ","), "decimal comma"),
        (lines(HEADER, *BODY, '40,17,"no', *BODY), "Line 42 of table opens a quote"),
        (lines(HEADER, *BODY, "40,17,maybe"), "too small to fit: 'maybe' (1)"),
        (lines("450,520,kind", *BODY), "--header"),
        (lines("sex,mass,kind", "0,1.5,1", "1,2.5,2", "0,3,3"), "'kind' has a class too small"),
        (AMBIGUOUS, "--decimal"),
        (lines("a;b;c", "1.250;5;x", "980;6;y"), "--decimal"),
        (FRAME.assign(mass=1).to_csv(index=False), "'length', 'depth', 'kind', 'mass'. Which"),
        (FRAME.assign(depth="").to_csv(index=False), "'depth' is empty"),
        (FRAME.assign(kind="a").to_csv(index=False), "only one class"),
        (CLEAN.replace("depth", "length"), "More than one column is named 'length'"),
        (lines(HEADER), "no rows"),
        ("", "empty"),
        (workbook(a=ROWS, b=ROWS), "--sheet a to read"),
        (workbook(a=[*ROWS, [40, "tall", "no"]]), "Line 42, column 'depth'"),
        (saved("to_excel")[:2000], "cannot be read as xlsx"),
        (saved("to_parquet")[:500], "cannot be read as Parquet"),
        (CLEAN.replace("yes", "y\0s"), "not text"),
        (bytes(range(256)) + bytes(999), "not text"),
        ("1," * 30_000, "limits"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_what_cannot_be_read_is_named(fit, content, cause):
    assert cause in fit(content)


def test_options_settle_what_is_ambiguous(fit):
    assert fit(lines("450,520,kind", *BODY), "--header", "1")["features"] == ["450", "520"]
    assert fit(workbook(a=ROWS[:9], b=ROWS), "--sheet", "b") == fit(CLEAN)
    assert fit(AMBIGUOUS, "--decimal", ",") == fit(AMBIGUOUS.replace(",", "."))
    assert fit(AMBIGUOUS, "--decimal", ".") == fit(AMBIGUOUS.replace(",", ""))


def test_one_class_against_the_rest(fit):
    result = fit(lines(HEADER, *BODY, "40,17,maybe"), "--positive", "YES")
    assert (result["rows"], result["classes"]) == (41, ["not yes", "yes"])


def test_a_wide_table(fit, cli):
    noise = np.random.default_rng(0).random((40, 3))
    wide = pd.concat([pd.DataFrame(noise, columns=list("abc")), FRAME], axis=1)
    wide.loc[3, "a"] = np.nan
    wide = wide.assign(name=[f"bird {i}" for i in range(40)]).to_csv(index=False)
    assert fit(wide, "--features", "Length", "DEPTH", "--label", "kind") == fit(CLEAN)
    assert fit(wide, "--features", "auto", "--label", "kind") == fit(CLEAN)
    assert "Did you mean 'depth'" in fit(wide, "--features", "length", "dept", "--label", "kind")
    assert "--label" in fit(wide, "--features", "auto")
    assert (
        "cross-validated accuracy  0."
        in cli("fit", "table", "--features", "auto", "--label", "kind").out
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, []) for name in ("ipac.tbl", "merged_labels.xlsx", "r_write_table.txt")),
        *((name, []) for name in ("units_row.xlsx", "vizier.tsv", "flowjo_table.csv")),
        ("auto_ids.csv", ["--features", "auto", "--label", "kind"]),
        ("hash_header.dat", ["--features", "a", "b", "--label", "flag"]),
        ("sentinel.csv", ["--missing", "-9999"]),
        ("bdl.csv", ["--missing", "bdl", "--missing", "n.d.", "--missing", "<0.01"]),
    ],
)
def test_outside_forms(fit, name, options):
    result = fit(shared_data(f"forms/{name}").read_bytes(), *options)
    assert (result["rows"], result["accuracy"]) == (24, 1)


def test_a_merged_cell_belongs_to_all_its_rows(fit):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["Survey"], ROWS[0], *sorted(ROWS[1:], key=lambda row: row[2])]:
        book.active.append(row)
    last_no = 2 + int((~Y).sum())
    for cells in ("A1:C1", f"C3:C{last_no}", f"C{last_no + 1}:C42"):
        book.active.merge_cells(cells)
    book.save(content)
    assert fit(content.getvalue()) == fit(CLEAN)


@pytest.mark.parametrize("code", ["-9999", "-99", "999.9", "-32768", "1e20"])
def test_a_code_for_missing_values_is_not_a_measurement(fit, code):
    table = lines(HEADER, *BODY, f"{code},17,no", f"44,{code},yes")
    assert "Line 42, column 'length'" in fit(table)
    assert "--missing" in fit(table)
    assert fit(table, "--missing", code) == fit(lines(HEADER, *BODY, ",17,no", "44,,yes"))
    assert fit(table, "--keep", code)["rows"] == 42


def test_one_far_value_or_a_floor_is_no_code(fit):
    assert fit(lines(HEADER, *BODY, "5000,17,no"))["rows"] == 41
    assert fit(lines(HEADER, *BODY, *["0,17,no"] * 9))["rows"] == 49


def test_values_below_detection(fit):
    table = lines(HEADER, *BODY, "bdl,17,no", "44,<0.01,no", "<0.5,n.d.,yes")
    assert "--missing bdl" in fit(table)
    result = fit(table, "--missing", "BDL", "--missing", "<*", "--missing", "n.d.")
    assert (result["equation"], result["left_out"]) == (fit(CLEAN)["equation"], 3)


def test_two_rows_of_words_are_asked_about_unless_the_names_tell(fit):
    table = lines(HEADER, "furlongs,fathoms,name", *BODY)
    assert "Line 1 or line 2 could be the header" in fit(table)
    assert fit(table, "--header", "1") == fit(table, "--features", "length", "depth") == fit(CLEAN)


def test_years_can_name_columns(fit):
    assert fit(lines("2019,2020,kind", *BODY))["features"] == ["2019", "2020"]


def test_the_whole_file_shows_the_decimal_mark(fit):
    rows = [(2800 + 100 * i, 40 + i % 7, "ab"[i > 9]) for i in range(20)]
    options = ("--features", "income", "age", "--label", "kind")
    plain = lines("income;age;kind", *(f"{a};{b};{c}" for a, b, c in rows))
    german = lines("income;age;kind;rate", *(f"{a / 1000:.3f};{b};{c};3,5" for a, b, c in rows))
    assert fit(german, *options) == fit(plain, *options)


def relabelled(*labels):
    return lines(
        HEADER, *(f"{r.rpartition(',')[0]},{labels[i % len(labels)]}" for i, r in enumerate(BODY))
    )


@pytest.mark.parametrize(
    "labels", [("CO", "Co", "Ni"), ("AA", "Aa", "aa"), ("AABB", "AaBb", "wild"), ("NA", "EU", "AS")]
)
def test_labels_that_may_differ_are_asked_about(fit, labels):
    assert "--keep" in fit(relabelled(*labels))
    result = fit(relabelled(*labels), "--keep", labels[0], "--positive", labels[1])
    assert result["rows"] == 40
    assert result["majority"] == 27 / 40


def test_spellings_of_a_word_merge_and_say_so(fit, cli):
    assert fit(relabelled("Male", "male ", "Male", "Female"))["classes"] == ["Female", "Male"]
    assert "Merged the labels 'Male', 'male' as 'Male'" in cli("fit", "table", "--no-cv").out
    assert fit(relabelled("CO", "Co", "CO", "Ni"), "--ignore-case")["classes"] == ["CO", "Ni"]
    assert fit(relabelled("NA", "EU", "AS"), "--missing", "NA")["left_out"] == 14


@pytest.mark.parametrize(
    "ids",
    [
        range(40),
        range(900, 100, -20),
        [*range(25), *(f"GP{i}" for i in range(15))],
        np.arange(40) // 2,
    ],
)
def test_auto_leaves_out_an_id(fit, cli, ids):
    table = FRAME.sort_values("kind").assign(sample=list(ids)).to_csv(index=False)
    assert fit(CLEAN) == fit(table, "--features", "auto", "--label", "kind")
    assert "Left out 'sample'" in cli("fit", "table", "--features", "auto", "--label", "kind").out


@pytest.mark.parametrize("column", list(FRAME))
def test_a_blank_in_an_aligned_table_stays_in_its_column(fit, column):
    gappy = FRAME.assign(mass=range(40)).astype(object)
    gappy.loc[5, column] = ""
    options = ("--features", "length", "depth", "--label", "kind")
    assert fit(gappy.to_string(index=False), *options) == fit(gappy.to_csv(index=False), *options)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lines(*SPACED, "17.2 no"), "Line 42 has 2 cells"),
        (
            lines(HEADER, '40,17,"5 in', *BODY[:3], '41,17,6"', *BODY),
            "Line 2 of table opens a quote",
        ),
        (lines(HEADER, '40,17,"5 in', '41,17,6"', *BODY), "Line 2 of table opens a quote"),
        (lines("a\tb\tc", "1.250\t5\tx", "980\t6\ty"), "--decimal"),
        (lines(HEADER, *BODY, "4_0,17,no"), "'4_0' is not a number"),
        (lines(HEADER, *BODY, "40%,17,no"), "has no % sign"),
        (workbook(a=[*ROWS, ["=A2+1", 17, "no"]]), "saved with no value"),
    ],
    ids=range(7),
)
def test_what_would_be_misread_is_named(fit, content, cause):
    assert cause in fit(content)


@pytest.mark.parametrize("end", ["", "x"])
def test_one_long_line_costs_only_its_own_cells(tmp_path, end):
    (tmp_path / "t.csv").write_text(lines(*BODY * 500, "," * 16_000 + end))
    tracemalloc.start()
    table = open_table(str(tmp_path / "t.csv"))
    assert len([table.cells(place, None) for place in range(len(table.names))]) == 3 + len(end)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 16_000 / 4  # less than a byte for each cell of the rectangle


def astronomical(form, path):
    from astropy.table import Table

    table = Table.from_pandas(FRAME.astype({"kind": object}), units={"length": "km"})
    table.write(path, format=form)
    return path.read_bytes()


@pytest.mark.parametrize("form", ["fits", "votable", "ascii.ipac", "ascii.mrt", "ascii.ecsv"])
def test_astronomers_formats(fit, tmp_path, form):
    assert fit(astronomical(form, tmp_path / "sky")) == fit(CLEAN)


def test_without_astropy_the_message_says_what_to_install(fit, tmp_path, monkeypatch):
    content = astronomical("fits", tmp_path / "sky")
    monkeypatch.setitem(sys.modules, "astropy.io", None)
    assert "pip install astropy" in fit(content)


def test_a_given_encoding_is_simply_used(fit):
    for content in (CLEAN.encode(), CLEAN.encode("utf-8-sig")):
        assert fit(content, "--encoding", "utf-8-sig") == fit(CLEAN)


@pytest.mark.parametrize("label", ["α", "é", "°", "\x1b[31mé"])
def test_utf_8_is_recognised_however_late_it_shows(fit, label):
    table = lines(HEADER, *[row for row in BODY if "no" in row] * 900, f"44,17,{label}")
    assert label in fit(table.encode())["classes"]
