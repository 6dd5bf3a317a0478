"""Each field's own files, written here by the field's own libraries."""

import gzip
import io
import json
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import xlwt
from astropy import units
from astropy.coordinates import SkyCoord
from astropy.io import fits, votable
from astropy.table import MaskedColumn, Table

import hotpot
from support import shared_data
from table_samples import BODY, CLEAN, FRAME, HEADER, ROWS, lines, saved

SKY = Table.from_pandas(FRAME.astype({"kind": object}), units={"length": "mJy"})


def xls(rows, style=""):
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("a")
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(
                line, column, cell, xlwt.easyxf(num_format_str=style if column == 0 else "")
            )
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        xls(ROWS),
        saved("to_excel", engine="odf"),
        gzip.compress(CLEAN.encode()),
        gzip.compress(saved("to_excel")),
    ],
    ids=["xls", "ods", "csv.gz", "xlsx.gz"],
)
def test_it_reads_like_the_clean_file(fit, content):
    assert fit(content) == fit(CLEAN)


@pytest.mark.parametrize("name", ["table.csv.gz", "table.dta", "table.ods", "table.sav"])
def test_outside_files(fit, name):
    plain = gzip.decompress(shared_data("forms/table.csv.gz").read_bytes()).decode().splitlines()
    found = fit(shared_data(f"forms/{name}").read_bytes())
    assert found == fit(lines(*plain[: found["rows"] + 1]))


@pytest.mark.parametrize("writer", ["write_sav", "write_dta"])
def test_value_labels_and_missing_codes(fit, tmp_path, writer):
    coded = FRAME.assign(kind=(FRAME.kind == "yes") + 1)
    coded.loc[40] = [-1 if writer == "write_sav" else np.nan, 17, 1]
    options = {"missing_ranges": {"length": [-1]}} if writer == "write_sav" else {}
    labels = {"kind": {1: "no", 2: "yes"}}
    getattr(pyreadstat, writer)(
        coded.astype({"kind": "int32"}), tmp_path / "t", variable_value_labels=labels, **options
    )
    result = fit((tmp_path / "t").read_bytes())
    assert (result["equation"], result["left_out"]) == (fit(CLEAN)["equation"], 1)


def test_sas(fit, tmp_path):
    pyreadstat.write_xport(FRAME, tmp_path / "t")
    assert fit((tmp_path / "t").read_bytes())["equation"] == fit(CLEAN)["equation"]


def test_without_its_library_the_message_says_what_to_install(fit, monkeypatch):
    for library, start in (("pyreadstat", b"$FL2"), ("flowio", b"FCS3.0    ")):
        monkeypatch.setitem(sys.modules, library, None)
        assert f"pip install {library}" in fit(start + bytes(99))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89HDF\r\n" + bytes(99), "is HDF5, which hotpot does not read"),
        (b"%PDF-1.4", "is a PDF"),
        (FRAME.to_json(orient="records"), "is JSON"),
        (bytes(range(256)) + bytes(999), "unknown"),
        (gzip.compress(bytes(40_000_000)), "over the limit"),
        (gzip.compress(gzip.compress(CLEAN.encode())), "an archive"),
        (gzip.compress(CLEAN.encode())[:-30], "cannot be read as gzip"),
    ],
    ids=range(7),
)
def test_what_is_not_read_is_named(fit, content, cause):
    assert cause in fit(content)


def test_a_workbooks_percentage_is_its_csvs(fit):
    rows, content = [ROWS[0], *([a / 100, b, c] for a, b, c in ROWS[1:])], io.BytesIO()
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "0.00%"
    book.save(content)
    expected = fit(lines(HEADER, *(row.replace(",", "%,", 1) for row in BODY)))
    assert fit(content.getvalue()) == fit(xls(rows, "0.00%")) == expected == fit(CLEAN)


@pytest.mark.parametrize("name", ["t.ecsv", "t.parquet", "t.fits"])
def test_units_and_masks_survive(cli, tmp_path, name):
    table = SKY.copy()
    table["depth"] = MaskedColumn(table["depth"], mask=np.arange(40) == 3)
    table.write(tmp_path / name)
    table["length"] = table["length"].to(units.Jy)
    table.write(tmp_path / f"jy{name}")
    fitted = json.loads(cli("fit", name, "--no-cv", "--json", "-o", "m.json").out)
    assert fitted["left_out"] == 1
    assert (
        json.loads(cli("evaluate", "m.json", f"jy{name}", "--json").out)["accuracy"]
        == fitted["accuracy"]
    )


def test_nulls_in_fits(tmp_path):
    columns = [
        fits.Column("scaled", "I", null=-32768, array=[100, -32768, 300]),
        fits.Column("unsigned", "I", null=32767, array=[-32767, 32767, -32765]),
        fits.Column("flag", "L", array=[True, True, False]),
    ]
    hdu = fits.BinTableHDU.from_columns(columns)
    hdu.writeto(tmp_path / "t.fits")
    with fits.open(tmp_path / "t.fits", mode="update") as file:
        file[1].header.update(TSCAL1=0.01, TZERO2=32768)
    content = (tmp_path / "t.fits").read_bytes()
    (tmp_path / "t.fits").write_bytes(content.replace(b"\x7f\xffT", b"\x7f\xff\0"))
    table = hotpot.read_table(tmp_path / "t.fits")
    np.testing.assert_allclose(
        [table["scaled"], table["unsigned"]], [[1, np.nan, 3], [1, np.nan, 3]]
    )
    assert [each is None for each in table["flag"]] == [False, True, False]


def test_an_ascii_table_whose_null_is_nan(tmp_path):
    column = fits.Column("a", "F8.2", array=[1.5, np.nan, 2.5], ascii=True)
    hdu = fits.TableHDU.from_columns([column, fits.Column("b", "I4", array=[1, 2, 3], ascii=True)])
    hdu.header["TNULL1"] = "NaN"
    hdu.writeto(tmp_path / "t.fits")
    np.testing.assert_allclose(hotpot.read_table(tmp_path / "t.fits")["a"], [1.5, np.nan, 2.5])


def test_of_several_tables_one_must_be_chosen(fit):
    hdus = [fits.table_to_hdu(table) for table in (SKY[:9], SKY)]
    hdus[0].name, hdus[1].name = "FEW", "ALL"
    fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto(content := io.BytesIO())
    assert "--sheet ALL" in fit(content.getvalue())
    assert fit(content.getvalue(), "--sheet", "all") == fit(CLEAN)


def test_an_unused_skycoord_and_a_votables_own_names(fit, tmp_path):
    table = SKY.copy()
    table["where"] = SkyCoord(np.arange(40), np.arange(40), unit="deg")
    for name in ("t.ecsv", "t.fits"):
        table.write(tmp_path / name)
        options = ("--features", "length", "depth", "--label", "kind")
        assert fit((tmp_path / name).read_bytes(), *options) == fit(CLEAN)
    document = votable.from_table(SKY)
    for place, field in enumerate(document.get_first_table().fields):
        field.ID = f"col{place}"
    document.to_xml(content := io.BytesIO())
    assert fit(content.getvalue()) == fit(CLEAN)


def test_a_null_category_is_no_class():
    codes = pa.array((FRAME.kind == "yes").astype("int8").to_numpy(), mask=np.arange(40) == 5)
    labels = pa.chunked_array([pa.DictionaryArray.from_arrays(codes, ["a", "b"])])
    with pytest.raises(hotpot.InputError, match=r"missing label.*row 5"):
        hotpot.fit(FRAME[["length", "depth"]], labels)


def test_sections_1_1_and_1_10_are_two_labels(fit):
    assert fit(CLEAN.replace("yes", "1.1").replace(",no", ",1.10"))["classes"] == ["1.1", "1.10"]


def test_values_below_a_limit_may_be_given_a_place(fit, cli):
    table = lines(HEADER, *BODY, "<30,17,no", "<30,17.2,no")
    for where, value in (("limit", "30"), ("half", "15")):
        assert fit(table, "--below-limit", where) == fit(table.replace("<30", value))
    assert fit(table, "--missing", "<*")["left_out_by_class"] == {"no": 2}
    assert f"2 of {2 + sum(FRAME.kind == 'no')} no" in cli("fit", "table", "--missing", "<*").out


def test_joined_tables_and_repeated_names(fit):
    assert fit(lines(HEADER, *BODY[:9], HEADER, *BODY[9:])) == fit(CLEAN)
    errors = lines(f"{HEADER},err,err", *(f"{row},0.{i},1.{i}" for i, row in enumerate(BODY)))
    assert fit(errors, "--features", "auto", "--label", "kind") == fit(CLEAN)


def test_read_table_is_the_commands_reader(fit, tmp_path):
    content = lines("Survey", HEADER, *BODY, "bdl,17,no").replace(",", ";").replace(".", ",")
    expected = fit(content, "--missing", "bdl")["equation"]
    table = hotpot.read_table(tmp_path / "table", missing="bdl").dropna()
    assert hotpot.fit(table, table["kind"], features=("length", "depth")).equation() == expected
    assert hotpot.fit(table, "kind").equation() == expected
    assert table.to_pandas().length.tolist() == FRAME.length.tolist()


def test_a_workbook_keeps_every_digit(cli, tmp_path):
    values = np.random.default_rng(0).random((50, 2))
    pd.DataFrame(values, columns=["p", "q"]).to_parquet(tmp_path / "t.parquet")
    cli("define", "a: y > x", "--otherwise", "b", "-o", "m.json")
    cli("predict", "m.json", "t.parquet", "-o", "out.xlsx")
    assert np.array_equal(pd.read_excel(tmp_path / "out.xlsx")[["p", "q"]], values)
