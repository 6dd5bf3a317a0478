"""Every export runs in its real engine, and must agree with predict on every row."""

import re
import subprocess
from functools import cache
from itertools import cycle, product

import numpy as np
import openpyxl
import pandas as pd
import pymysql
import pytest
from engines import calculated, connect, require_compiles, require_renders
from on_edges import ON_EDGES, on_and_beside

import hotpot
from support import SHAPES, blobs, clouds, demarcated, program, star

NAMES = [("CA-125", "TiO2 (wt%)"), ("E", 'a"b`'), ("O'Brien", "=1+1"), ("身長", "u\\_{$#&~^}α °C")]
LABELS = [("O'Brien", 'a"b'), ("=1+1", "身長"), (99, 100), ("a\\n%\\", "E"), ("a", "b")]
EXOTIC = [
    "-x^2 + 2^(-x) - 1/2",
    "tanh(x) + atan(x)/3 - asinh(x)*cos(x) + min(x, 1, 2*x)",
    "2^x - 1",
    "x*Heaviside(x) + log10(1 + x^2) - cbrt(x)",
    "Piecewise((x^2, -1 <= x <= 1), (abs(x), (x < -1) | (x > 9)), (x, True))",
    "x^(2*p) - 0.5",
    "3e5*2^(-(x - 0.1)^2)/4e5 - 0.5",
    "1/cosh(3*x)^2 + 1e-30*exp(-x^2) + 1/(1 + exp(x))^3 - 1",
    "ln(1 + exp(4*x))/4 + sinh(x)/9 + x^7/50",
    "atanh(sin(x)/2) + acosh(2 + x^2) - 1.5 + asin(tanh(x))",
]
#: Rules with edges on whole numbers, and with parts that are undefined where they do not matter.
DEFINED = [
    {
        "SF": "x < 0.05 and y < 0.61/(x - 0.05) + 1.3",
        "mixed": "x < 0.47 and y < 0.61/(x - 0.47) + 1.19",
    },
    {
        "in": "x^2 + y^2 < 25 and not (x >= 1 and y >= 1)",
        "edge": "x^2 + y^2 <= 25",
        "high": "y >= 0.1*x + 5",
    },
    {"a": "y < ln(x) and x > 0", "b": "y > 1/x or x >= 0", "c": "sqrt(y) > x"},
    {"a": "y <= 2^x", "b": "x^y > 2"},
    {"top": f"y > max({', '.join(f'{k}*x/9 - {k}' for k in range(18))})"},
    {"on": "y >= 0.1*x + 0.3 and y <= 0.1*x + 0.3 or log10(abs(x) + 995) >= 3"},
    {"star": star(40, 0), "box": [(-4, -4), (4, -4), (4, 4), (0, 2), (-4, 4)]},
    {f"band {k}": f"y > x/3 + {12 - k}" for k in range(25)},
]


def fitted():
    X, y = clouds(n=120)
    for name, learn in product(SHAPES, ("all", "angle", "params")):
        points = (X - [44, 17]) / [5, 0.2] if learn == "params" else X
        yield points, y, {"boundary": name, "learn": learn}
        if learn != "params":
            yield X + np.array([1e9, 0]), y, {"boundary": name, "learn": learn}
    for formula in EXOTIC:
        yield X, y, {"boundary": formula, "learn": "angle"}
    yield X, y, {"axes": ("log", "asinh")}
    yield X, y, {"boundary": "ln(x)", "domain": "x > 0"}
    yield X, y, {"boundary": "sqrt(1 - x^2)", "domain": "-1 <= x <= 1"}
    yield X, y, {"boundary": "y > a and y > b*x + c and x < d"}
    yield X, y, {"boundary": "y = a*2^(-(x-m)^2) + c"}
    X, y = demarcated(n=150)
    for shift, flip in ((0, False), (1e9, True)):
        options = {"boundary": "y = a/(x - b) + c", "domain": "x < b", "positive": flip}
        yield X + np.array([shift, 0]), y == "active", options
    yield X + 2, y == "active", {"boundary": "y = a*sqrt(x) + b*ln(x) + x^p"}


def in_other_planes():
    random = np.random.default_rng(0)
    parts = random.dirichlet([3, 3, 3], 80) * random.uniform(50, 150, (80, 1))
    table, y = (
        pd.DataFrame(parts, columns=["A", "[F]", "M"]),
        1 * (parts[:, 0] ** 2 > 30 * parts[:, 1]),
    )
    for axes in ("log", "asinh:5"):
        yield hotpot.define({"in": [(1, 1), (90, 1), (1, 90)]}, "out", axes=axes), parts[:, :2]
    for axes in ("ternary", "logratio"):
        yield hotpot.fit(table, y, features=tuple(table), axes=axes), parts
    yield hotpot.fit(table, y, features=("A - `[F]`", "sqrt(M)/A"), axes=("asinh:5", "log")), parts
    edges = np.mgrid[41:70:4, 0:7, 1:4].reshape(3, -1).T * [1, 1.1, 0.9]
    yield (
        hotpot.get_diagram("tas").as_is(),
        np.vstack([edges.round(1), [54.5, 3.3, 2.15], [45, 3.3, 1.7]]),
    )
    soils = [(a, 100 - a - c, c) for a in (20, 45, 52) for c in (7, 12, 20, 27, 35, 40)]
    yield (
        hotpot.get_diagram("usda-texture").as_is(),
        np.vstack([soils, np.divide(soils, 100), parts]),
    )
    for name in ON_EDGES:
        yield on_and_beside(name, count=12)[:2]
    yield hotpot.define({"red": "x > 20"}, "blue", ("u-g", "身-長")), parts[:, :2]
    corner = {"in": [(0, 0, 100), (60, 0, 40), (30, 20, 50), (0, 60, 40)]}
    yield hotpot.define(corner, "out", ("a + b", "c", "a"), axes="ternary"), parts
    yield hotpot.define({"in": "y > x"}, "out", ("a - b", "c", "a"), axes="logratio"), parts
    yield hotpot.get_diagram("bpt-nii").as_is(), random.lognormal(size=(60, 4))
    yield hotpot.enclose(parts[:, :2], "ellipse", 0.8, axes="log"), parts[:, :2]


@cache
def cases():
    """Return models, each with rows near and far, and its verdicts; None where it has none."""
    models, random = [], np.random.default_rng(0)
    for (X, y, options), names, labels in zip(fitted(), cycle(NAMES), cycle(LABELS)):
        if "positive" in options:
            options["positive"] = labels[options["positive"]]
        models.append(
            (hotpot.fit(pd.DataFrame(X, columns=names), np.take(labels, y), **options), X)
        )
    X, y = blobs(4, n=20, spread=0.5)
    models += [(hotpot.fit(X, y, name), X) for name in ("sigmoid", "ellipse", "y = a*x + b")]
    grid = np.mgrid[-5:6, -5:6].reshape(2, -1).T * 1.0
    models += [
        (hotpot.define(rule, "rest"), np.vstack([grid, [0.05, 0], [30, 8]])) for rule in DEFINED
    ]
    found = []
    for model, X in [*models, *in_other_planes()]:
        width = X.shape[1]
        far = random.normal(size=(45, width)) * np.repeat([3, 300, 1e6], 15)[:, None]
        gaps = np.where(np.eye(width), np.nan, 1)
        rows = np.vstack([X, X.mean(0) + X.std(0) * far, np.zeros(width), gaps])
        found.append((model, rows, [verdict(model, row) for row in rows]))
    return found


def verdict(model, row):
    try:
        return model.predict(dict(zip(model.columns, row[:, None], strict=True))).item()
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


def run_sql(cursor, engine, model, rows, text):
    quote = "`" if engine == "mysql" else '"'
    columns = [quote + name.replace(quote, 2 * quote) + quote for name in model.columns]
    cursor.execute("DROP TABLE IF EXISTS t")
    cursor.execute(f"CREATE TEMPORARY TABLE t (n INT, {' FLOAT8, '.join(columns)} FLOAT8)")
    values = ", ".join(str((n, *map(repr, row))) for n, row in enumerate(rows.tolist()))
    values = values.replace("'nan'", "NULL" if engine == "mysql" else "'nan'")
    ones = "1, " * (len(columns) - 2)
    cursor.execute(f"INSERT INTO t VALUES {values}, (9998, NULL, {ones}1), (9999, 1, {ones}NULL)")
    cursor.execute(f"SELECT {text} FROM t ORDER BY n")
    return [label for (label,) in cursor.fetchall()]


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "postgresql", "mysql"])
def test_sql(engine):
    cursor = connect(engine)
    for model, rows, expected in cases():
        for dialect in [engine] + ["standard"] * (engine != "mysql"):
            got = run_sql(cursor, engine, model, rows, model.export("sql", dialect=dialect))
            assert got == [*expected, None, None], model


@pytest.mark.parametrize("mode", ["", "ANSI", "NO_BACKSLASH_ESCAPES"])
def test_the_default_sql_fails_loudly_in_mysql(mode):
    cursor = connect("mysql")
    model, rows, expected = next(case for case in cases() if "\\" in str(case[0].classes))
    cursor.execute("SET sql_mode = %s", [mode])
    assert (
        run_sql(cursor, "mysql", model, rows, model.export("sql", dialect="mysql"))[:-2] == expected
    )
    with pytest.raises(pymysql.MySQLError):
        run_sql(cursor, "mysql", model, rows, model.export("sql"))


@pytest.mark.parametrize(
    ("engine", "kind"), [("sqlite", "TEXT"), ("sqlite", "INT"), ("duckdb", "TINYINT")]
)
def test_sql_on_columns_that_are_not_doubles(engine, kind):
    X = np.random.default_rng(0).integers(-100, 100, (60, 2))
    model = hotpot.fit(X, X[:, 1] > X[:, 0] ** 2 / 50 - 50, "y = x^2/a + b")
    cursor = connect(engine)
    cursor.execute(f"CREATE TABLE t (x1 {kind}, x2 {kind})")
    cursor.executemany("INSERT INTO t VALUES (?, ?)", X.tolist())
    got = cursor.execute(f"SELECT {model.export('sql')} FROM t").fetchall()
    assert [label for (label,) in got] == model.predict().tolist()


def test_r(tmp_path):
    rscript, script = program("Rscript"), []
    for number, (model, rows, _) in enumerate(cases()):
        np.savetxt(tmp_path / f"{number}.txt", rows)
        script += [
            model.export("r"),
            f'rows <- read.table("{number}.txt", na.strings = "nan")',
            "labels <- do.call(predict, unname(rows))",
            f'writeLines(ifelse(is.na(labels), "", labels), "{number}.out", useBytes = TRUE)',
        ]
    script.append(hotpot.define({"big": "x*y > 1e9"}, "small").export("r"))
    script.append('stopifnot(predict(60000L, 60000L) == "big")')
    script.append("stopifnot(length(predict(lm(dist ~ speed, cars))) == 50)")
    (tmp_path / "all.R").write_text("\n".join(script), encoding="ascii")
    subprocess.run([rscript, "all.R"], cwd=tmp_path, check=True)
    for number, (model, _, expected) in enumerate(cases()):
        got = (tmp_path / f"{number}.out").read_text(encoding="utf-8").splitlines()
        assert got == as_text(expected), model


def test_spreadsheet(tmp_path):
    book, everything = openpyxl.Workbook(), []
    for model, rows, expected in cases():
        formula = model.export("excel", cells=[f"{c}99999" for c in "BCDE"[: rows.shape[1]]])
        for line, row in enumerate(rows.tolist(), len(everything) + 1):
            own = re.sub(r"(?<=[B-E])99999", str(line), formula)
            book.active.append([own, *(None if np.isnan(value) else value for value in row)])
        everything += [(str(model), label) for label in as_text(expected)]
    for row, (model, label) in zip(calculated(book, tmp_path), everything, strict=True):
        assert row[0] == label, (model, row)


def test_latex_compiles(tmp_path):
    models = [model for model, _, _ in cases()]
    parts = [f"{m.export('latex')}\n\n\\[{m.export('latex')}\\]\\[{m.latex()}\\]" for m in models]
    parts += [f"${step.boundary.latex()}$" for model in models[:-5] for step in model.steps]
    X, y = blobs(n=15)
    parts += [
        hotpot.fit(X * [1, 1e-9], np.char.add(y, "_%"), "y = a_1*x + β").uncertainty().latex()
    ]
    require_compiles(parts, tmp_path)


def test_latex_renders_in_katex_and_mathjax():
    options = [{}, {"dialect": "unicode"}]
    texts = [model.export("latex", **each) for model, _, _ in cases() for each in options]
    assert any("身長" in text for text in texts)
    require_renders(texts)


def test_names_cannot_break_out_of_generated_code():
    X, y = clouds(n=50)
    attack = '"""\nraise SystemExit\n\\input{x}'
    model = hotpot.fit({attack: X[:, 0], "{u}": X[:, 1]}, np.where(y, attack, "b"))
    names = {}
    exec(model.export("python"), names)
    assert np.array_equal(names["predict"](*X.T), model.predict())
    assert "\\input" not in model.latex()
    assert "\nraise" not in model.export("r") + model.export("excel")


@pytest.mark.parametrize("to", ["python", "r", "sql", "excel"])
def test_an_export_says_first_that_it_reads_a_hyphenated_name_whole(to):
    def top(feature):
        return hotpot.define({"red": "x > 2"}, "blue", (feature, "g")).export(to).splitlines()[0]

    assert re.search("u-g is read as one column.* u - g,", top("u-g"))
    assert "one column" not in top("u - g") + top("CA-125")


def test_a_sum_is_not_written_again_for_every_side():
    tas = hotpot.get_diagram("tas").as_is()
    assert tas.export("sql").count('"K2O"') < 10
    assert len(tas.export("excel")) < 4500


def test_options_and_refusals():
    model = hotpot.fit(*clouds(n=50), "erf(x)")
    assert "ISNUMBER(B2)" in model.export("excel")
    for to, options, cause in [
        ("sql", {}, "no erf"),
        ("sql", {"dialect": "mysq"}, "Did you mean 'mysql'"),
        ("pyton", {}, "Did you mean 'python'"),
        ("excel", {"cells": ("A2", "1+1")}, "references"),
        ("r", {"cells": ("A2", "B2")}, "no option"),
    ]:
        with pytest.raises(hotpot.InputError, match=cause):
            model.export(to, **options)


def test_a_formula_past_excels_nesting_limit_is_refused():
    def bands(count):
        return hotpot.define({f"({k}": f"y > {-k}" for k in range(count)}, "rest")

    assert bands(62).export("excel").count("IF(") == 63
    with pytest.raises(hotpot.CurveError, match="65 functions deep; Excel takes 64"):
        bands(63).export("excel")
