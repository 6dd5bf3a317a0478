"""Every export runs in its real engine, and must agree with predict on every row."""

import csv
import sqlite3
import subprocess
from functools import cache
from itertools import cycle, product

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

import hotpot
from support import CURVES, clouds, demarcated, program

NAMES = [("CA-125", "TiO2 (wt%)"), ("E", 'a"b'), ("O'Brien", "=1+1"), ("身長", "u\\_{$#&~^}α °C")]
LABELS = [("O'Brien", 'a"b'), ("=1+1", "身長"), (99, 100), ("a\\n%", "E")]
EXOTIC = [
    "-x^2 + 2^(-x) - 1/2",
    "tanh(x) + atan(x)/3 - asinh(x)*cos(x) + min(x, 1, 2*x)",
    "2^x - 1",
    "x*Heaviside(x) + log10(1 + x^2) - cbrt(x)",
    "Piecewise((x^2, -1 <= x <= 1), (abs(x), (x < -1) | (x > 9)), (x, True))",
]


def fitted():
    X, y = clouds(n=120)
    for name, learn in product(CURVES, ("all", "angle", "params")):
        points = (X - [44, 17]) / [5, 0.2] if learn == "params" else X
        yield points, y, {"boundary": name, "learn": learn}
        if learn != "params":
            yield X + np.array([1e9, 0]), y, {"boundary": name, "learn": learn}
    for formula in EXOTIC:
        yield X, y, {"boundary": formula, "learn": "angle"}
    yield X, y, {"axes": ("log", "asinh")}
    yield X, y, {"boundary": "ln(x)", "domain": "x > 0"}
    yield X, y, {"boundary": "sqrt(1 - x^2)", "domain": "-1 <= x <= 1"}
    X, y = demarcated(n=150)
    for shift in (0, 1e9):
        options = {"boundary": "a/(x - b) + c", "learn": "params", "domain": "x < b"}
        yield X + np.array([shift, 0]), y == "active", options
    yield X + 2, y == "active", {"boundary": "a*sqrt(x) + b*ln(x) + x^p", "learn": "params"}


@cache
def cases():
    """Return models, each with rows near and far, and its verdicts; None where it has none."""
    found, random = [], np.random.default_rng(0)
    for (X, y, options), names, labels in zip(fitted(), cycle(NAMES), cycle([*LABELS, ("a", "b")])):
        model = hotpot.fit(pd.DataFrame(X, columns=names), np.take(labels, y), **options)
        far = random.normal(size=(45, 2)) * np.repeat([3, 300, 1e6], 15)[:, None]
        rows = np.vstack([X, X.mean(0) + X.std(0) * far, [np.nan, 1], [1, np.nan]])
        found.append((model, rows, [verdict(model, row) for row in rows]))
    return found


def verdict(model, row):
    try:
        return model.predict([row]).item()
    except hotpot.InputError:
        return None


def as_text(labels):
    return ["" if label is None else str(label) for label in labels]


def test_python():
    for model, rows, expected in cases():
        source, names = model.export("python"), {}
        exec(source, names)
        assert source.count("import ") == 1
        assert names["predict"](*rows.T).tolist() == expected, model
        assert names["predict"](*rows[0]) == expected[0]


@pytest.mark.parametrize("engine", [sqlite3, duckdb])
def test_sql(engine):
    database = engine.connect(":memory:")
    for number, (model, rows, expected) in enumerate(cases()):
        columns = ", ".join('"{}" DOUBLE'.format(n.replace('"', '""')) for n in model.features)
        database.execute(f"CREATE TABLE t{number} ({columns})")
        values = ", ".join(f"('{a!r}', '{b!r}')" for a, b in rows.tolist())
        database.execute(f"INSERT INTO t{number} VALUES {values}, (NULL, 1), (1, NULL)")
        got = database.execute(f"SELECT {model.export('sql')} FROM t{number}").fetchall()
        assert [label for (label,) in got] == [*expected, None, None], model


@pytest.mark.parametrize(
    ("engine", "kind"), [(sqlite3, "TEXT"), (sqlite3, "INT"), (duckdb, "TINYINT")]
)
def test_sql_on_columns_that_are_not_doubles(engine, kind):
    X = np.random.default_rng(0).integers(-100, 100, (60, 2))
    model = hotpot.fit(X, X[:, 1] > X[:, 0] ** 2 / 50 - 50, "x^2/a + b", "params")
    database = engine.connect(":memory:")
    database.execute(f"CREATE TABLE t (x1 {kind}, x2 {kind})")
    database.executemany("INSERT INTO t VALUES (?, ?)", X.tolist())
    got = database.execute(f"SELECT {model.export('sql')} FROM t").fetchall()
    assert [label for (label,) in got] == model.predict().tolist()


def test_r(tmp_path):
    rscript, script = program("Rscript"), []
    for number, (model, rows, _) in enumerate(cases()):
        np.savetxt(tmp_path / f"{number}.txt", rows)
        script += [
            model.export("r"),
            f'rows <- read.table("{number}.txt", na.strings = "nan")',
            "labels <- predict(rows[[1]], rows[[2]])",
            f'writeLines(ifelse(is.na(labels), "", labels), "{number}.out", useBytes = TRUE)',
        ]
    (tmp_path / "all.R").write_text("\n".join(script), encoding="ascii")
    subprocess.run([rscript, "all.R"], cwd=tmp_path, check=True)
    for number, (model, _, expected) in enumerate(cases()):
        got = (tmp_path / f"{number}.out").read_text(encoding="utf-8").splitlines()
        assert got == as_text(expected), model


def test_spreadsheet(tmp_path):
    office, book, everything = program("soffice"), openpyxl.Workbook(), []
    for model, rows, expected in cases():
        for line, row in enumerate(rows.tolist(), len(everything) + 1):
            formula = model.export("excel", cells=(f"A{line}", f"B{line}"))
            book.active.append([*(None if np.isnan(value) else value for value in row), formula])
        everything += expected
    book.save(tmp_path / "all.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "all.xlsx"]
    subprocess.run([office, profile, "--headless", *convert], cwd=tmp_path, check=True)
    with (tmp_path / "all.csv").open(encoding="utf-8", newline="") as file:
        assert [row[2] for row in csv.reader(file)] == as_text(everything)


def test_latex_compiles(tmp_path):
    pdflatex = program("pdflatex")
    parts = [f"{model.export('latex')}\n\n\\[{model.latex()}\\]" for model, _, _ in cases()]
    parts += [f"${model.boundary.latex()}$" for model, _, _ in cases()]
    document = [
        r"\documentclass{article}\usepackage{amsmath}\begin{document}",
        *parts,
        r"\end{document}",
    ]
    (tmp_path / "all.tex").write_text("\n\n".join(document), encoding="utf-8")
    run = subprocess.run(
        [pdflatex, "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert run.returncode == 0, run.stdout[-1500:]
    assert b"Missing character" not in (tmp_path / "all.log").read_bytes()


def test_names_cannot_break_out_of_generated_code():
    X, y = clouds(n=50)
    attack = '"""\nraise SystemExit\n\\input{x}'
    model = hotpot.fit({attack: X[:, 0], "{u}": X[:, 1]}, np.where(y, attack, "b"))
    names = {}
    exec(model.export("python"), names)
    assert np.array_equal(names["predict"](*X.T), model.predict())
    assert "\\input" not in model.latex()
    assert "\nraise" not in model.export("r") + model.export("excel")


def test_options_and_refusals():
    model = hotpot.fit(*clouds(n=50), "erf(x)")
    assert "COUNT(A2, B2)" in model.export("excel")
    for to, options, cause in [
        ("sql", {}, "no erf"),
        ("pyton", {}, "Did you mean 'python'"),
        ("excel", {"cells": ("A2", "1+1")}, "references"),
        ("r", {"cells": ("A2", "B2")}, "no option"),
    ]:
        with pytest.raises(hotpot.InputError, match=cause):
            model.export(to, **options)
