"""The real engines that exports run in.

Each of ENGINES takes a folder and some jobs, and returns a table of results for each job: a row
for each of the job's rows, and None where there is no value.
"""

import csv
import json
import os
import re
import sqlite3
import subprocess
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import psycopg
import pymysql

from support import needed, program

BROWSERS = """
const {mathjax} = require("mathjax-full/js/mathjax.js");
const {TeX} = require("mathjax-full/js/input/tex.js");
require("mathjax-full/js/input/tex/ams/AmsConfiguration.js");
const {liteAdaptor} = require("mathjax-full/js/adaptors/liteAdaptor.js");
require("mathjax-full/js/handlers/html.js").RegisterHTMLHandler(liteAdaptor());
const InputJax = new TeX({packages: ["base", "ams"], formatError: (_, error) => { throw error; }});
const page = mathjax.document("", {InputJax});
for (const text of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  require("katex").renderToString(text, {strict: false});
  let tables = 0;
  page.convert(text, {end: 20}).walkTree(node => { tables += node.kind === "mtable"; });
  if (!tables) throw new Error("left as text: " + text);
}
"""


def connect(engine):
    """Return a cursor. The two servers are started by .ci/run, which says where they are."""
    if engine in ("sqlite", "duckdb"):
        return {"sqlite": sqlite3, "duckdb": duckdb}[engine].connect(":memory:").cursor()
    if engine == "postgresql":
        socket = needed(os.environ.get("HOTPOT_POSTGRES"), engine)
        return psycopg.connect(host=socket, user="postgres", autocommit=True).cursor()
    socket = needed(os.environ.get("HOTPOT_MYSQL"), engine)
    cursor = pymysql.connect(unix_socket=socket, user="root").cursor()
    cursor.execute("CREATE DATABASE IF NOT EXISTS hotpot")
    cursor.execute("USE hotpot")
    return cursor


def calculated(book, tmp_path):
    """Return a workbook's rows as LibreOffice works them out."""
    book.save(tmp_path / "all.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "all.xlsx"]
    subprocess.run([program("soffice"), profile, "--headless", *convert], cwd=tmp_path, check=True)
    with (tmp_path / "all.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def recalculated(paths, tmp_path):
    """Return the first sheet of each workbook, as LibreOffice works it out."""
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false"]
    command = [program("soffice"), profile, "--headless", *convert, "--outdir", "found", *paths]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    found = (tmp_path / "found" / f"{Path(path).stem}.csv" for path in paths)
    return [pd.read_csv(path, dtype=str, keep_default_na=False) for path in found]


def require_compiles(parts, tmp_path):
    pdflatex = program("pdflatex")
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


def require_renders(texts):
    needed(os.environ.get("NODE_PATH"), "KaTeX and MathJax")
    subprocess.run([program("node"), "-e", BROWSERS], input=json.dumps(texts).encode(), check=True)


class Job(NamedTuple):
    #: Takes what `Model.export` does.
    export: Any
    #: With the model's columns, in their order.
    table: pd.DataFrame
    #: Whether the export was given the table, and so takes it whole.
    is_given: bool = False

    @property
    def rows(self):
        return [[None if pd.isna(v) else v for v in row] for row in self.table.values.tolist()]

    @property
    def are_words(self):
        return [not pd.api.types.is_numeric_dtype(kind) for kind in self.table.dtypes]


def in_python(tmp_path, jobs):
    for export, table, is_given in jobs:
        exec(export("python"), names := {})
        function = names.get("predict") or names["predict_proba"]
        rows = np.reshape(
            function(*([table] if is_given else (table[name] for name in table))), (len(table), -1)
        )
        yield [[None if pd.isna(value) else value for value in row] for row in rows.tolist()]


def in_sql(engine, dialect, tmp_path, jobs):
    cursor, quote = connect(engine), "`" if engine == "mysql" else '"'

    def literal(value):
        if value is None:
            return "NULL"
        text = value if isinstance(value, str) else repr(value)
        text = text.replace("\\", "\\\\") if engine == "mysql" else text
        return "'" + text.replace("'", "''") + "'"

    for job in jobs:
        names = [quote + name.replace(quote, 2 * quote) + quote for name in job.table]
        kinds = ["TEXT" if is_word else "FLOAT8" for is_word in job.are_words]
        columns = ", ".join(map("{} {}".format, names, kinds))
        cursor.execute("DROP TABLE IF EXISTS t")
        charset = " CHARACTER SET utf8mb4" if engine == "mysql" else ""
        cursor.execute(f"CREATE TEMPORARY TABLE t (n INT, {columns}){charset}")
        rows = (f"({n}, {', '.join(map(literal, row))})" for n, row in enumerate(job.rows))
        cursor.execute(f"INSERT INTO t VALUES {', '.join(rows)}")
        cursor.execute(f"SELECT {job.export('sql', dialect=dialect)} FROM t ORDER BY n")
        yield [list(row) for row in cursor.fetchall()]


def in_r(tmp_path, jobs):
    script = []
    for number, job in enumerate(jobs):
        job.table.to_csv(tmp_path / f"{number}.csv", index=False, na_rep="NA")
        source = job.export("r")
        function = "predict_proba" if "predict_proba <-" in source else "predict"
        script += [
            source,
            f'rows <- read.csv("{number}.csv", encoding = "UTF-8", check.names = FALSE)',
            f"found <- do.call({function}, {'list' if job.is_given else 'unname'}(rows))",
            f'write.csv(unname(found), "{number}.out", row.names = FALSE)',
        ]
    (tmp_path / "all.R").write_text("\n".join(script), encoding="ascii")
    subprocess.run([program("Rscript"), "all.R"], cwd=tmp_path, check=True)
    for number in range(len(jobs)):
        with (tmp_path / f"{number}.out").open(newline="") as file:
            yield [[None if v == "NA" else v for v in row] for row in csv.reader(file)][1:]


def in_spreadsheet(tmp_path, jobs):
    book, line, widths = openpyxl.Workbook(), 0, []
    for job in jobs:
        cells = [f"{letter}99999" for letter in "ABCDEFGH"[: job.table.shape[1]]]
        formulas = job.export("excel", cells=cells).splitlines()
        widths.append(len(formulas))
        for row in job.rows:
            line += 1
            own = [re.sub(r"(?<=[A-H])99999", str(line), each) for each in formulas]
            book.active.append([*row, *own])
            for cell in book.active[line][len(row) :]:
                cell.number_format = "0.00000000000000"
    found = iter(calculated(book, tmp_path))
    for job, width in zip(jobs, widths, strict=True):
        rows = [next(found)[job.table.shape[1] :][:width] for _ in job.rows]
        yield [[None if value in ("", "#N/A") else value for value in row] for row in rows]


ENGINES = {
    "python": in_python,
    "r": in_r,
    "spreadsheet": in_spreadsheet,
    **{e: partial(in_sql, e, e) for e in ("sqlite", "duckdb", "postgresql", "mysql")},
    **{f"{e}-standard": partial(in_sql, e, "standard") for e in ("sqlite", "duckdb", "postgresql")},
}
