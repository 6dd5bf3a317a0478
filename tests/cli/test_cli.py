import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from PIL import Image

import hotpot
from hotpot.cli import app
from support import DIAGRAMS, PENGUINS, SHAPES, demarcated

COMMANDS = [command.name or command.callback.__name__ for command in app.registered_commands]


def test_fit_shows_rows_rule_and_figures(cli, tmp_path):
    table = pd.read_csv(PENGUINS)
    model = hotpot.fit(table.iloc[:, :2], table.species)
    out = cli("fit", PENGUINS, "--plot", "p.png", "--plot-angles", "a.svg", "--save", "m.json").out
    held_out = hotpot.compare(table.iloc[:, :2], table.species, "sigmoid")["sigmoid"].accuracy
    for part in ("Read 342 rows", model.equation(), f"cross-validated accuracy  {held_out:.3f}"):
        assert part in out
    assert "majority class            0.801" in out
    assert Image.open(tmp_path / "p.png").format == "PNG"
    assert "<svg" in (tmp_path / "a.svg").read_text()
    assert cli("report", "m.json").out == model.report() + "\n"
    for to in ("latex", "python", "r", "sql", "excel"):
        assert cli("export", "m.json", "--to", to).out.strip() == model.export(to).strip()


def test_every_option_of_fit_reaches_the_library(cli, tmp_path):
    X, y = demarcated(n=200)
    table = pd.DataFrame({"a": X[:, 0], "b": 10 ** X[:, 1], "w": 1 + (X[:, 0] > 0), "y": y})
    table.to_csv(tmp_path / "t.csv", index=False)
    result = cli(
        *("fit", "t.csv", "--boundary", "y = a/(x - b) + c", "--learn", "params", "--json"),
        *("--domain", "x < b", "--param", "a=0.61", "--param", "b=-1:1", "--no-cv"),
        *("--axes", "linear", "log", "--weight", "w", "--class-weight", "balanced"),
    )
    model = hotpot.fit(
        *(table[["a", "b"]], y, "y = a/(x - b) + c", "params"),
        **{"domain": "x < b", "params": {"a": 0.61, "b": (-1, 1)}, "axes": ("linear", "log")},
        **{"sample_weight": table.w, "class_weight": "balanced"},
    )
    expected = {"rows": 200, "accuracy": model.accuracy, "angle": 0, "params": model.params}
    assert json.loads(result.out).items() >= (expected | {"equation": model.equation()}).items()


def test_options_of_several_values_may_come_before_the_file(cli):
    columns = ("--features", "bill_depth_mm", "bill_length_mm")
    after = cli("fit", PENGUINS, "--no-cv", *columns, "--axes", "log", "log").out
    assert "log10(bill_depth_mm)" in after
    assert cli("fit", "--no-cv", "--axes", "log", *columns, PENGUINS).out == after
    assert cli("fit", "--no-cv", *columns, "--axes=log", PENGUINS).out == after


def test_compare(cli):
    result = json.loads(
        cli("compare", PENGUINS, "--boundary", "line", "--boundary", "x^2", "--json").out
    )
    assert result["scores"][0]["name"] == result["best"] == "x^2"
    assert result["scores"][-1]["name"] == "majority class"


def test_list_and_show(cli):
    curves, *subjects = cli("list", "--plot", "gallery.png").out.split("\n\n")
    rows = curves.splitlines()[1:]
    listed = [row.split()[0] for each in subjects for row in each.splitlines()[1:]]
    assert set(DIAGRAMS) < set(listed)
    assert sorted(listed) == sorted(hotpot.list_diagrams() + hotpot.list_schemes())
    heading, *found = cli("list", "SHERVAIS", "morb").out.splitlines()
    assert heading.startswith("igneous rocks (hotpot-diagrams-rocks")
    assert [row.split()[0] for row in found] == ["ti-v"]
    assert "No installed diagram has 'teapot'" in cli("list", "teapot").err
    assert "Le Bas" in cli("show", "tas").out
    assert [row.split()[:2] for row in rows] == [[name, "proved"] for name in SHAPES]
    assert "hotpot-boundary-taichi 0.1.0" in rows[SHAPES.index("taichi")]
    assert "b = 0.2, fixed" in cli("show", "sigmoid").out
    assert cli("show", "parabola", "--latex").out == "f(x) = x^{2}\n"


@pytest.mark.parametrize(
    ("arguments", "code", "text"),
    [
        ([], 0, "every r from"),
        (["sign(x)"], 1, "jumps by 2 at x = 0"),
        (["-exp(x) + tanh(x)"], 0, "symmetry    none"),
        (["1/x", "--interval", "1", "2"], 0, "1 <= x <= 2"),
        (["tanh(x/k)"], 1, "when k = 0"),
        (["tanh(x/k)", "--param", "k=0.1:3"], 0, "every k from 0.1 to 3"),
    ],
)
def test_check(cli, arguments, code, text):
    result = cli("check", *arguments)
    assert result.code == code
    assert text in result.out


def test_new_takes_a_closed_shape(cli, tmp_path):
    assert cli("new", "diamond", "--formula", "abs(x) + abs(y) <= 1").code == 0
    module, names = tmp_path / "hotpot-boundary-diamond" / "hotpot_boundary_diamond.py", {}
    exec(module.read_text(), names)
    [shape] = names["hotpot_boundaries"]()
    assert (shape.symmetry, shape([0.4, 0.6], [0.5, 0.5]).tolist()) == ("even", [True, False])


def test_new_never_overwrites(cli, tmp_path):
    assert cli("new", "bump", "--formula", "exp(-x^2/w)").code == 0
    module = tmp_path / "hotpot-boundary-bump" / "hotpot_boundary_bump.py"
    assert 'symmetry="even"' in module.read_text()
    module.write_text("mine")
    assert "already exists" in cli("new", "bump").err
    assert module.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "absent.csv"], "absent.csv: No such file"),
        (["fit", "."], "directory"),
        (["fit", PENGUINS, "--boundary", "2x"], "2*x"),
        (["fit", PENGUINS, "--boundary", "wav"], "Did you mean 'wave'"),
        (["fit", PENGUINS, "--learn", "everything"], "all, angle, params"),
        (["fit", PENGUINS, "--param", "b"], "a=0.2"),
        (["fit", PENGUINS, "--label", "specie"], "Did you mean 'species'"),
        (["fit", PENGUINS, "--positive", "Emperor"], "no label 'Emperor'"),
        (["fit", PENGUINS, "--encoding", "martian"], "martian"),
        (["fit", PENGUINS, "--plot", "nowhere/p.png"], "no folder"),
        (["fit", PENGUINS, "--no-cv", "--plot", "p.doc"], "extension"),
        (["fit", PENGUINS, "--save", PENGUINS], "overwrite"),
        (["fit", PENGUINS, "--bondary", "m"], "--boundary"),
        (["predict", PENGUINS, PENGUINS], "not a hotpot model"),
        (["fit", PENGUINS, "--features", "a", "b", "c"], "ternary"),
        (["fit", PENGUINS, "--step", "y = x"], "label first"),
        (["predict", "tass", PENGUINS], "nor an installed diagram"),
        (["predict", "tas", PENGUINS], "--column SiO2=NAME"),
        (["predict", "tas", PENGUINS, "--column", "SiO=a"], "Did you mean 'SiO2'"),
        (["enclose", PENGUINS, "--boundary", "line"], "two sides"),
        (["app", "absent.csv"], "No such file"),
        (["new", "tas", "--diagram"], "already installed"),
        (["new", "../up"], "cannot name"),
        (["new", "sigmoid"], "already installed"),
        (["new", "step", "--formula", "sign(x)"], "jumps by 2"),
    ],
)
def test_mistakes_get_a_short_message(cli, tmp_path, arguments, cause):
    result = cli(*arguments)
    assert result.code
    assert cause in result.err
    assert (result.out, list(tmp_path.iterdir())) == ("", [])


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_help_has_an_example(cli, command):
    out = cli(*command.split(), "--help").out
    assert f"  hotpot {command}" in out.partition("Example")[2]


def process(*arguments, **options):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "hotpot", *map(str, arguments)]
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    )


def test_output_survives_an_ascii_terminal_and_a_closed_pipe(tmp_path):
    header, *rows = PENGUINS.read_text().replace("other", "身長").splitlines()
    (tmp_path / "t.csv").write_text("\n".join([header, *rows * 30]), encoding="utf-8")
    out, _ = process("fit", "t.csv", "--no-cv", "-o", "m.json", cwd=tmp_path).communicate()
    assert rb"\u8eab\u9577" in out
    assert b"f(x) = " in process("show", "taichi").communicate()[0]
    with process("predict", "m.json", "t.csv", cwd=tmp_path) as head:
        assert "身長" in head.stdout.read(200).decode(errors="ignore")
        head.stdout.close()
        assert head.stderr.read() == b""
