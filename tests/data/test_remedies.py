"""Each remedy that a question offers, typed as it is shown, gets past that question."""

import ast
import io
import re
import shlex
import sys

import pandas as pd
import pytest

from hotpot.tables.questions import Answer
from support import ROOT

ROWS = "".join(f"{n % 7}.5,{n % 5}.25,{'ab'[n % 7 > 3]}\n" for n in range(30))
FIT = "fit t.csv --no-cv --boundary line"
GLUCOSE = "".join(f"{v},{v + 0.5}\n" for v in (11, 12, 14, 15, 4))


def workbook(*sheets):
    rows, content = pd.read_csv(io.StringIO("p,q,kind\n" + ROWS)), io.BytesIO()
    with pd.ExcelWriter(content) as book:
        for name in sheets:
            rows.to_excel(book, sheet_name=name, index=False)
    return content.getvalue()


def classify(diagram):
    return f"classify t.csv --diagram {diagram}"


#: A command, its table, and what to type for any word in capitals.
CASES = {
    "unknown unit": (classify("ussl"), "EC (grains),SAR,other\n600,3,700\n", "mS/m", "other"),
    "unit of a pure number": (classify("robertson-ic"), "Qtn (MPa),Fr,q\n12,0.5,90\n", "", "q"),
    "unit of another kind": (classify("ti-v"), "TiO2 (km),V,t\n1.5,300,1.4\n", "wt%", "t"),
    "two units": (classify("ti-v"), "id,TiO2,V (ppm)\n,wt%,ppb\na,1.5,300\n", "ppm", ""),
    "unit in a title": (classify("clarke"), "In mmol/L\nreference,measured\n40,41\n", "mM", ""),
    "one unit for two": (classify("clarke"), "reference (mmol/L),measured\n" + GLUCOSE, "mM", ""),
    "values in mmol/L": (classify("clarke"), "reference,measured\n" + GLUCOSE, "mM", ""),
    "impossible values": (classify("ti-v"), "TiO2,V,t\n9000,300,1\n8000,310,2\n", "ppm", "t"),
    "impossible element": (classify("tas"), "Si,Na2O,K2O,s\n50,3,1,24\n60,3,2,25\n", "g/kg", "s"),
    "opposite sign": (classify("whan"), "NII,Ha,h_alpha_eqw\n60,300,-35\n180,200,-18\n", "", ""),
    "a logarithm": (classify("ti-v --column V=logV"), "TiO2,logV\n1.5,2.4\n", "ppm", ""),
    "two columns": (classify("ti-v"), "TiO2,V,V (ppm)\n1.5,300,310\n", "", ""),
    "a map": (classify("nb-y"), "id,X,Y,Nb\na,12.5,40.2,8\n", "", ""),
    "a near miss": (classify("ti-v"), "TiO2 xrf,V,t\n1.5,300,1.4\n", "", "t"),
    "two errors": (classify("ti-v --error auto"), "TiO2,V,V_err,e_V\n1.5,300,3,4\n", "", ""),
    "an error in %": (
        classify("casagrande --error auto"),
        "LL (%),LL_err (%),PI\n40,2,20\n",
        "",
        "",
    ),
    "an error's unit": (classify("ti-v --error auto"), "TiO2,V,V_err (km)\n1.5,300,3\n", "", ""),
    "errors in a note": (
        classify("ti-v --error auto"),
        "id,TiO2,V (ppm),V_err\na,1.5,300,3\nb,1.6,310,3\nAll the errors are given in percent.\n",
        "",
        "",
    ),
    "a variance": (classify("ti-v --error V=V_var"), "TiO2,V,V_var\n1.5,300,9\n", "", ""),
    "a factor": (classify("ti-v --column V=1.1*w"), "TiO2,w (ppb)\n1.5,300\n", "", ""),
    "an unnamed model": ("predict m.json t.csv", "p,q,r\n1,2,3\n", "", "p q"),
    "an encoding": (FIT + " --encoding utf-8", b"p,q,\xe9\n" + ROWS.encode(), "", "latin-1"),
    "two sheets": (FIT, workbook("first", "second"), "", ""),
    "a longer row": (FIT, "a,b\n1,2\n3,4\np,q,kind\n" + ROWS, "", ""),
    "samples as columns": (FIT, "id,A,B,C,D\nkind,E,E,F,F2\nmass,1,2,3,4\nspan,3,2,4,1\n", "", ""),
    "three headers": (FIT, "p,q,kind\nleft,right,group\nlong,wide,sort\n" + ROWS, "", ""),
    "a header or a row": (FIT, "450,520,kind\n" + ROWS, "", ""),
    "thousands": (FIT, "p;q;kind\n" + "1,234;2;a\n980;3;b\n5;1;a\n7;9;b\n" * 3, "", ""),
    "a code": (FIT, "p,q,kind\n" + ROWS + "-9999,1,a\n", "", ""),
    "a limit": (
        FIT + " --weight w",
        "p,q,kind,w\n" + ROWS.replace("\n", ",1\n") + "0.5,1,a,<2\n",
        "",
        "",
    ),
    "a word": (FIT, "p,q,kind\n" + ROWS + "lost,1,a\n", "", ""),
    "CO and Co": (
        FIT,
        "p,q,kind\n" + ROWS.replace("a", "CO").replace("b", "Co") + "9,9,Fe\n" * 9,
        "",
        "",
    ),
    "NA and EU": (
        FIT,
        "p,q,kind\n" + ROWS.replace("a", "NA").replace("b", "EU") + "9,9,AS\n" * 9,
        "",
        "",
    ),
}
REMEDY = re.compile(r"((?:--[a-z-]+(?: (?:'[^']*'|(?!to )[^\s']+))? )+)to ")


def filled_in(remedy, unit, names):
    each = iter(names.split() * 3)
    return shlex.split(re.sub("NAME", lambda _: next(each), remedy.replace("UNIT", unit)))


def ask(cli, tmp_path, name):
    command, table, *_ = CASES[name]
    (tmp_path / "t.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    cli("define", "a: x > y", "--otherwise", "b", "-o", "m.json")
    asked = cli(*command.split())
    assert asked.code
    return " ".join(asked.err.split())


@pytest.mark.parametrize("name", CASES)
def test_each_remedy_gets_past_its_question(cli, tmp_path, name):
    command, _, unit, names = CASES[name]
    problem, _, advice = ask(cli, tmp_path, name).partition(" Give ")
    remedies = REMEDY.findall(advice)
    assert remedies
    for remedy in remedies:
        # A remedy for a column takes the place of what was typed for it.
        typed = re.sub(r" --column \S+", "", command) if "--column" in remedy else command
        done = cli(*typed.split(), *filled_in(remedy, unit, names))
        assert problem not in " ".join(done.err.split()), remedy
        # An answer that is untrue of the table may leave nothing to do.
        if "--transpose" in advice:
            assert ("'mass', 'span'" in done.err) == ("--transpose" in remedy)
        elif not re.search("=none|--header 0", remedy):
            assert done.code == 0, (remedy, done.err)


def test_every_answer_in_the_source_is_among_those(cli, tmp_path, monkeypatch):
    written = {
        (str(path), node.lineno)
        for path in (ROOT / "hotpot").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Answer"
    }
    made, new = set(), Answer.__new__

    def noted(*arguments, **keywords):
        caller = sys._getframe(1)
        made.add((caller.f_code.co_filename.rpartition("/hotpot/")[2], caller.f_lineno))
        return new(*arguments, **keywords)

    monkeypatch.setattr(Answer, "__new__", noted)
    for name in CASES:
        ask(cli, tmp_path, name)
    assert len(written) > 20
    assert not {(path.rpartition("/hotpot/")[2], line) for path, line in written} - made
