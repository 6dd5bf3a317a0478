"""Astronomers' tables keep their units, and may have a vector in each row."""

import csv
import json

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from astropy import units as u
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table

import hotpot
from hotpot.tables import open_table
from hotpot.tables.guessing import likely_columns

pytestmark = pytest.mark.filterwarnings("ignore:The unit .* could not be saved")

G = np.linspace(18, 22, 20)
Z = np.tile([0.1, 0.4, 0.2, 0.3], 5)
KINDS = np.where(G > 20, "faint", "bright")
BANDS = np.arange(100, dtype="f4").reshape(20, 5) / 4


@pytest.mark.parametrize("name", ["t.fits", "t.ecsv", "t.parquet"])
def test_logarithmic_units_are_kept(tmp_path, name):
    columns = {"g": G * u.ABmag, "logg": Z * u.dex(u.cm / u.s**2), "FeH": Z * u.dex, "d": G * u.pc}
    QTable(columns).write(tmp_path / name)
    expected = {"g": "mag(AB)", "logg": "dex(cm / s2)", "FeH": "dex", "d": "pc"}
    assert hotpot.read_table(tmp_path / name).units == expected


def test_a_model_of_fluxes_scores_the_same_on_magnitudes(cli, tmp_path):
    QTable({"g": (G * u.ABmag).to(u.uJy), "z": Z, "kind": KINDS}).write(tmp_path / "flux.ecsv")
    cli("fit", "flux.ecsv", "--boundary", "line", "--no-cv", "-o", "m.json")
    for name in ("t.fits", "t.ecsv"):
        QTable({"g": G * u.ABmag, "z": Z, "kind": KINDS}).write(tmp_path / name)
        assert json.loads(cli("evaluate", "m.json", name, "--json").out)["accuracy"] == 1


@pytest.fixture(params=["fits", "votable", "parquet", "ascii.ecsv", "arrow"])
def survey(request, tmp_path):
    columns, path = {"g": G, "z": Z, "kind": KINDS}, tmp_path / "survey"
    if request.param == "arrow":
        pyarrow.parquet.write_table(pa.table({**columns, "MODELMAG": list(BANDS)}), path)
    else:
        Table({**columns, "MODELMAG": BANDS}).write(path, format=request.param)
    return path


def test_the_other_columns_work_beside_a_vector(cli, survey):
    assert likely_columns(open_table(str(survey))) == (["g", "z"], ["kind"])
    fitted = json.loads(cli("fit", survey, "--boundary", "line", "--no-cv", "--json").out)
    assert (fitted["features"], fitted["accuracy"]) == (["g", "z"], 1)
    table = hotpot.read_table(survey).dropna()
    assert list(hotpot.fit(table, "kind", "line").predict(table)) == list(KINDS)
    with pytest.warns(UserWarning, match="'MODELMAG' is left as text"):
        assert table.to_pandas().shape == (20, 4)


def test_a_vector_is_no_feature_and_no_label(cli, survey):
    for features, label in ((["g", "MODELMAG"], "kind"), (["g", "z"], "MODELMAG")):
        result = cli("fit", survey, "--features", *features, "--label", label)
        assert "'MODELMAG' holds several values in each row" in result.err


def test_a_vector_is_copied(cli, survey, tmp_path):
    cli("define", "a: y > x", "--otherwise", "b", "--features", "g", "z", "-o", "m.json")
    for name in ("o.parquet", "o.csv", "o.xlsx"):
        assert cli("predict", "m.json", survey, "-o", name).code == 0
    column = pyarrow.parquet.read_table(tmp_path / "o.parquet")["MODELMAG"]
    assert (column.to_pylist(), column.type.value_type) == (BANDS.tolist(), pa.float32())
    for rows in (
        csv.reader((tmp_path / "o.csv").read_text().splitlines()),
        openpyxl.load_workbook(tmp_path / "o.xlsx").active.values,
    ):
        assert [json.loads(row[3]) for row in list(rows)[1:]] == BANDS.tolist()


def test_every_shape_of_fits_column_is_read(tmp_path):
    columns = [
        fits.Column("ragged", "PJ()", array=[[1], [2, 3]]),
        fits.Column("gappy", "2J", null=-1, array=[[1, -1], [2, 3]]),
        fits.Column("square", "4I", dim="(2,2)", array=np.arange(8).reshape(2, 2, 2)),
        fits.Column("bits", "3X", array=np.array([[1, 0, 1], [0, 0, 1]], bool)),
        fits.Column("complex", "M", array=[1 + 2j, 3j]),
    ]
    fits.BinTableHDU.from_columns(columns).writeto(tmp_path / "t.fits")
    assert open_table(str(tmp_path / "t.fits")).arrow.to_pydict() == {
        "ragged": [[1], [2, 3]],
        "gappy": [[1, None], [2, 3]],
        "square": [[[0, 1], [2, 3]], [[4, 5], [6, 7]]],
        "bits": [[True, False, True], [False, False, True]],
        "complex": ["(1+2j)", "3j"],
    }


def test_a_votables_masked_element_is_a_gap(tmp_path):
    vectors = MaskedColumn([[1.0, 2], [3, 4]], mask=[[0, 1], [0, 0]])
    Table({"v": vectors}).write(tmp_path / "t.vot", format="votable")
    assert open_table(str(tmp_path / "t.vot")).cells(0, None) == [[1, None], [3, 4]]


def test_a_cut_off_file_gets_advice(fit, survey):
    assert "Get a fresh copy, or save it as CSV" in fit(survey.read_bytes()[:400])


def test_an_unexpected_encoding_gets_advice(fit, tmp_path):
    Table({"g": G, "z": Z, "kind": KINDS}).write(tmp_path / "t.ecsv")
    content = (tmp_path / "t.ecsv").read_text().replace("faint", "pâle").encode("latin-1")
    assert "Give --encoding" in fit(content)
    assert fit(content, "--encoding", "latin-1", "--boundary", "line")["accuracy"] == 1
