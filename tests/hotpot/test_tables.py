"""Tables as people save them give the clean file's result, or a message with the cause."""

import csv
import io
import json
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

import hotpot
from support import clouds, program

X, Y = clouds(n=40)
FRAME = pd.DataFrame(
    {"length": X[:, 0].round(2), "depth": X[:, 1].round(2), "kind": np.where(Y, "yes", "no")}
)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *BODY = CLEAN.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


def saved(writer, **options):
    content = io.BytesIO()
    getattr(FRAME, writer)(content, **{"index": False} | options)
    return content.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": FRAME.to_string(index=False),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": saved("to_csv", decimal=","),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
    "Shift-JIS": ("測定の結果\n" + CLEAN).encode("shift_jis"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "quoted": saved("to_csv", quoting=csv.QUOTE_ALL),
    "title": lines("Survey of 2024", "", HEADER, *BODY),
    "title with commas": lines("Birds, by island, in spring", HEADER, *BODY),
    "padded title": lines("Survey,,", ",,", HEADER, *BODY),
    "settings above": lines("Gain,25", "Operator,AB", "2024", HEADER, *BODY),
    "long preamble": lines(*["# setting, 1", "a note"] * 200, HEADER, *BODY),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": lines(
        "# a, b, c, d", '# 5" lens', HEADER, "# day 1", *BODY[:9], "#2nd day", *BODY[9:]
    ),
    "commented header": lines("# " + HEADER, *BODY),
    "empty rows": lines("", HEADER, "", *BODY[:5], ",,", "  ", *BODY[5:], ",,", ""),
    "trailing empty columns": CLEAN.replace("\n", ",,\n"),
    "trailing comma on rows only": lines(HEADER, *(row + "," for row in BODY)),
    "leading empty column": lines(*("," + row for row in (HEADER, *BODY))),
    "spaces": lines(*(" " + row.replace(",", " , ") + " " for row in (HEADER, *BODY))),
    "label case": CLEAN.replace("yes", "Yes", 2)
    .replace("no\n", "no \n", 3)
    .replace(",no\n", ",NO\n", 1),
    "saved index": saved("to_csv", index=True),
    "label first": FRAME[["kind", "length", "depth"]].to_csv(index=False),
    "xlsx": saved("to_excel"),
    "xlsx with title and notes": workbook(
        notes=[["See overleaf"]], data=[["Survey"], [], *([None, *r] for r in ROWS)]
    ),
    "Parquet": saved("to_parquet"),
}


@pytest.fixture
def fit(cli, tmp_path):
    def fit(content, *options):
        (tmp_path / "table").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        result = cli("fit", "table", "--no-cv", "--json", *options)
        return result.err if result.code else json.loads(result.out)

    return fit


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
        (lines(HEADER, '40,17,"n\no"', "<5,17,no", *BODY), "Line 4, column 'length'"),
        (lines(HEADER, *BODY, '"40,5",17,no'), "decimal mark"),
        (lines(HEADER, *BODY, "1e999,17,no"), "Line 42, column 'length'"),
        (lines(HEADER, *BODY, "40,5,17,no"), "Line 42 has 4 cells"),
        (CLEAN.replace(".", ","), "decimal comma"),
        (lines(HEADER, *BODY, '40,17,"no', *BODY), "Line 42 of table opens a quote"),
        (lines(HEADER, *BODY, "40,17,maybe"), "'maybe' (1). Use --positive VALUE"),
        (lines("450,520,kind", *BODY), "--header"),
        (lines("sex,mass,kind", "0,1.5,1", "1,2.5,2", "0,3,3"), "'kind' has 3 labels"),
        (AMBIGUOUS, "--decimal"),
        (lines("a;b;c", "1.250;5;x", "980;6;y"), "--decimal"),
        (lines(HEADER, "(mm),(mm),-", *BODY), "Line 2, column 'length'"),
        (FRAME.assign(mass=1).to_csv(index=False), "'length', 'depth', 'kind', 'mass'. Which"),
        (FRAME.assign(depth="").to_csv(index=False), "'depth' is empty"),
        (FRAME.assign(kind="a").to_csv(index=False), "only one class"),
        (CLEAN.replace("depth", "length"), "named differently"),
        (lines(HEADER), "no rows"),
        ("", "empty"),
        (workbook(a=ROWS, b=ROWS), "--sheet: 'a', 'b'"),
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
    wide = wide.assign(note=[f"bird {i}" for i in range(40)]).to_csv(index=False)
    assert fit(wide, "--features", "Length", "DEPTH", "--label", "kind") == fit(CLEAN)
    assert fit(wide, "--features", "auto", "--label", "kind") == fit(CLEAN)
    assert "Did you mean 'depth'" in fit(wide, "--features", "length", "dept", "--label", "kind")
    assert "--label" in fit(wide, "--features", "auto")
    assert (
        "cross-validated accuracy  0."
        in cli("fit", "table", "--features", "auto", "--label", "kind").out
    )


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
    assert "No prediction for 1 row" in result.err


@pytest.mark.parametrize("form", FORMS)
def test_predict_reads_every_form(cli, tmp_path, model, form):
    content = FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()
    assert cli("predict", "model.json", "-", "-o", "out.parquet", stdin=content).code == 0
    table = pd.read_parquet(tmp_path / "out.parquet").dropna(subset="prediction")
    assert table.prediction.tolist() == model.predict().tolist()
    assert table.length.tolist() == FRAME.length.tolist()


def test_predict_keeps_a_row_whose_id_looks_like_a_comment(cli, model):
    table = lines("id,length,depth", "#1,40,17", "# a remark", "#A7,,", "#B,NA,NA", "#2,50,16")
    out = cli("predict", "model.json", "-", stdin=table.encode()).out
    assert [row.split(",")[0] for row in out.splitlines()] == ["id", "#1", "#A7", "#B", "#2"]


def test_predict_on_a_single_row_and_on_its_own_output(cli, model):
    once = cli("predict", "model.json", "-", stdin=b"length;depth\n50,5;16,5\n").out
    assert once.splitlines()[1].startswith("50,5;16,5;no;0,")
    twice = cli("predict", "model.json", "-", stdin=once.encode()).out
    assert twice.startswith("length;depth;prediction;probability;prediction_2;probability_2")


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
    files = {"in.csv": lines(HEADER, *BODY, "40,tall,no"), "good.csv": CLEAN, "out.csv": "old"}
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
