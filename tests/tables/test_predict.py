"""`hotpot predict` keeps every cell."""

import csv
import io
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

import hotpot
from support import program
from table_samples import BODY, CLEAN, FORMS, FRAME, HEADER, Y, lines, workbook


@pytest.fixture
def model(tmp_path):
    model = hotpot.fit(FRAME[["length", "depth"]], np.where(Y, "=1+1", "no"))
    model.save(tmp_path / "model.json")
    return model


NEW = lines(
    "id,Depth,note,length", '007,17.40,"a, ""b""\nc",40.0', "008,NA,,41", ",,,", "1e5,16.5, x ,50"
)


def test_predict_keeps_every_row_and_cell(cli, model):
    result = cli("predict", "model.json", "-", stdin=NEW.encode())
    before, after = (list(csv.reader(io.StringIO(text))) for text in (NEW, result.out))
    assert [row[:4] for row in after] == before
    assert [row[4] for row in after] == ["prediction", "'=1+1", "", "", "no"]
    chances = model.predict_proba([[40, 17.4], [50, 16.5]]).max(axis=1)
    assert [float(after[i][5]) for i in (1, 4)] == pytest.approx(chances, abs=2e-6)
    assert after[2][5] == ""
    assert "No class for 1 row: depth is missing" in result.err


@pytest.mark.parametrize("form", FORMS)
def test_predict_reads_every_form(cli, tmp_path, model, form):
    content = FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()
    assert cli("predict", "model.json", "-", "-o", "out.parquet", stdin=content).code == 0
    table = pd.read_parquet(tmp_path / "out.parquet").dropna(subset="prediction")
    assert table.prediction.tolist() == model.predict().tolist()
    assert table.length.tolist() == [f"{n} %" if "per cent" in form else n for n in FRAME.length]


def test_predict_keeps_a_row_whose_id_looks_like_a_comment(cli, model):
    table = lines("id,length,depth", "#1,40,17", "# a remark", "#A7,,", "#B,NA,NA", "#2,50,16")
    out = cli("predict", "model.json", "-", stdin=table.encode()).out
    assert [row.split(",")[0] for row in out.splitlines()] == ["id", "#1", "#A7", "#B", "#2"]


def test_predict_on_a_single_row_and_on_its_own_output(cli, model):
    once = cli("predict", "model.json", "-", stdin=b"length;depth\n50,5;16,5\n").out
    assert once.splitlines()[1].startswith("50,5;16,5;no;0,")
    twice = cli("predict", "model.json", "-", stdin=once.encode()).out
    header = twice.splitlines()[0].split(";")
    assert header[:4] == ["length", "depth", "prediction", "probability of the prediction"]
    assert header[6:] == [f"{name}_2" for name in header[2:6]]


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_a_label_stays_text_in_a_real_spreadsheet(cli, tmp_path, model, output):
    office = program("soffice")
    cli("predict", "model.json", "-", "-o", output, stdin=CLEAN.replace("yes", "=1+1").encode())
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "opened", output]
    subprocess.run([office, profile, *convert], cwd=tmp_path, check=True)
    cells = [
        cell for row in openpyxl.load_workbook(tmp_path / "opened/out.xlsx").active for cell in row
    ]
    assert any("=1+1" in str(cell.value) for cell in cells)
    assert {cell.data_type for cell in cells} == {"s", "n"}


def test_a_failed_predict_damages_nothing(cli, tmp_path, model):
    files = {"in.csv": lines(HEADER, *BODY, "40,17,no,5"), "good.csv": CLEAN, "out.csv": "old"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link.csv").symlink_to("good.csv")
    for source, output in [
        ("in.csv", "out.csv"),
        ("good.csv", "good.csv"),
        ("good.csv", "link.csv"),
    ]:
        assert cli("predict", "model.json", source, "-o", output).code == 1
    assert all((tmp_path / name).read_text() == text for name, text in files.items())


def predicted(cli, content, output, *options):
    content = content if isinstance(content, bytes) else content.encode()
    result = cli("predict", "model.json", "-", "-o", output, *options, stdin=content)
    assert result.code == 0, result.err


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(100, 180, 2),
        pd.RangeIndex(40, name="bird"),
        pd.Index([f"b{i}" for i in range(40)]),
        pd.MultiIndex.from_product([range(8), list("abcde")], names=["nest", None]),
    ],
)
def test_parquet_comes_back_as_it_went(cli, tmp_path, model, index):
    extras = {
        "site": pd.Categorical(["x", "y"] * 20),
        "eggs": [[1, 2]] * 40,
        "n": pd.array([1, None] * 20),
    }
    frame = FRAME.assign(**extras).set_axis(index)
    predicted(cli, frame.to_parquet(), "out.parquet")
    result = pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(
        result.iloc[:, :-4], pd.read_parquet(io.BytesIO(frame.to_parquet()))
    )
    assert result.prediction.tolist() == model.predict().tolist()
    predicted(cli, frame.to_parquet(), "out.csv")
    columns = pd.read_csv(tmp_path / "out.csv").T.to_numpy().tolist()
    assert index.get_level_values(0).tolist() in columns


@pytest.mark.parametrize(
    ("output", "read"), [("o.parquet", pd.read_parquet), ("o.xlsx", pd.read_excel)]
)
def test_numbers_stay_numbers_and_codes_stay_codes(cli, tmp_path, model, output, read):
    predicted(cli, lines("length,depth,p,code", "40.50,17,NA,1.10", "41.5,NA,1e-05,1.1"), output)
    table = read(tmp_path / output, **({"dtype": {"code": object}} if "xlsx" in output else {}))
    assert table.p.tolist() == pytest.approx([np.nan, 1e-5], nan_ok=True)
    assert (table.length.tolist(), table.code.tolist()) == ([40.5, 41.5], ["1.10", "1.1"])


def test_a_formula_with_no_value_is_kept(cli, tmp_path, model):
    predicted(cli, workbook(a=[["length", "depth", "sum"], [40, 17, "=A2+B2"]]), "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["C2"].value == "=A2+B2"


def test_a_lone_carriage_return_stays_in_its_cell(cli, tmp_path, model):
    predicted(cli, lines("length,depth,note", '40,17,"a\rb"', "41,17,c"), "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").note.tolist() == ["a\rb", "c"]


def test_the_header_and_its_units_are_both_kept(cli, model):
    out = cli("predict", "model.json", "-", stdin=FORMS["units"].encode()).out
    added = ",prediction,probability of the prediction,probability of =1+1,probability of no"
    assert out.splitlines()[:2] == [HEADER + added, "mm,cm,name,,,,"]


def test_a_code_gets_no_prediction(cli, model):
    table = lines("length,depth", "-9999,17").encode()
    done = cli("predict", "model.json", "-", stdin=table)
    assert "--keep -9999" in done.err
    assert done.out.splitlines()[1].startswith('-9999,17,,,,,"length is -9999, like a code')
    out = cli("predict", "model.json", "-", "--missing", "-9999", stdin=table).out
    assert out.splitlines()[1] == "-9999,17,,,,"


def test_thousands_are_not_taken_for_decimals(cli, tmp_path):
    incomes = {"income": np.linspace(1000, 5000, 40), "age": 30 + np.arange(40) % 7}
    hotpot.fit(incomes, np.where(incomes["income"] > 2000, "rich", "poor")).save(
        tmp_path / "m.json"
    )
    assert ";rich;" in cli("predict", "m.json", "-", stdin=b"income;age;rate\n2.800;33;3,5\n").out
    assert "--decimal" in cli("predict", "m.json", "-", stdin=b"income;age\n2.800;33\n").err


def test_single_precision_gains_no_digits(cli, tmp_path, model):
    pd.DataFrame({"length": [0.1], "depth": [2.7]}, dtype="float32").to_parquet(
        tmp_path / "t.parquet"
    )
    assert cli("predict", "model.json", "t.parquet").out.splitlines()[1].startswith("0.1,2.7,")


def test_a_rule_with_no_names_takes_the_two_columns_of_numbers(cli):
    cli("define", "high: y > 2*x", "--otherwise", "low", "-o", "rule.json")
    result = cli("predict", "rule.json", "-", stdin=b"site,p,q\nA,1,3\nB,3,1\n")
    assert result.out == "site,p,q,prediction\nA,1,3,high\nB,3,1,low\n"
    assert "'p' and 'q'" in result.err
    assert (
        "--column x1=NAME --column x2=NAME"
        in cli("predict", "rule.json", "-", stdin=b"p,q,r\n1,2,3\n").err
    )
    scored = cli("evaluate", "rule.json", "-", stdin=b"p,q,kind\n1,3,high\n3,1,low\n")
    assert "kind from p and q" in scored.out


def test_python_saves_the_table_that_the_command_does(cli, tmp_path, model):
    (tmp_path / "new.csv").write_text(NEW)
    assert cli("classify", "new.csv", "--diagram", "model.json", "-o", "command.csv").code == 0
    found = hotpot.classify(hotpot.read_table(tmp_path / "new.csv"), str(tmp_path / "model.json"))
    found.save(tmp_path / "python.csv")
    assert "'=1+1" in (saved := (tmp_path / "python.csv").read_text())
    assert saved == (tmp_path / "command.csv").read_text()
    with pytest.raises(hotpot.InputError, match="to_pandas"):
        hotpot.classify(FRAME, model).save(tmp_path / "frame.csv")


@pytest.mark.parametrize("is_fitted", [True, False])
def test_another_column_of_0_and_1_is_scored_only_when_named(cli, tmp_path, is_fitted):
    rows = FRAME[["length", "depth"]].assign(ill=Y.astype(int))
    if is_fitted:
        rule = hotpot.fit(rows, "ill")
    else:
        rule = hotpot.define({1: "x > 41"}, 0, features=("length", "depth"))
    rule.save(tmp_path / "rule.json")
    rows.rename(columns={"ill": "smoker"}).to_csv(tmp_path / "other.csv", index=False)
    asked = cli("evaluate", "rule.json", "other.csv")
    assert asked.code != 0
    assert "smoker" in asked.err
    assert "--label" in asked.err
    assert "accuracy" in cli("evaluate", "rule.json", "other.csv", "--label", "smoker").out
