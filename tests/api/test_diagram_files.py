"""A diagram as a small file, and fields from lines."""

import numpy as np
import pandas as pd
import pytest
import shapely
from raw_rows import raw_rows

import hotpot
from hotpot.rules.geometry.faces import faces_of
from support import ROOT

MINE = """
features = ["a", "b + c"]
frame = [[0, 10], [0, 10]]
lines = [[[0, 5], [4, 2], [4, 0]], "y = 8 - x/2"]
fields = {low = [1, 1], middle = [6, 2], high = [8, 8]}
"""
POINTS = np.random.default_rng(0).uniform(0, 10, (3000, 2))


@pytest.fixture
def written(tmp_path):
    def written(text, name="mine"):
        (path := tmp_path / f"{name}.toml").write_text(text, encoding="utf-8")
        return path

    return written


def lined(lines, fields, frame=((0, 10), (0, 10)), features=("a", "b"), **options):
    options |= {"lines": lines, "fields": fields, "frame": frame}
    return hotpot.classify(
        {name: [1] for name in features}, hotpot.Diagram("d", (), "none", features, "", **options)
    ).models["d"]


@pytest.mark.parametrize("name", hotpot.list_diagrams())
def test_every_diagram_goes_through_its_file_and_back(name, written):
    own = hotpot.get_diagram(name)
    twin, table = hotpot.load(written(own.export("toml"))), raw_rows(own, 0)
    first, second = (hotpot.classify(table, each) for each in (own, twin))
    assert repr(twin) == repr(own)
    assert (twin.presentation, twin.export("toml")) == (own.presentation, own.export("toml"))
    for part in (lambda r: r[name], lambda r: r.reasons[name], lambda r: r.cautions[name]):
        assert list(part(first)) == list(part(second))


@pytest.mark.parametrize(
    "rule",
    [
        {"regions": {1: "x > 1", 2: [(0, 0), (1, 0), (0, 1)]}, "otherwise": 0},
        {"regions": [('"a\n\x7f', "p > 3"), ("b", "y > 0"), ('"a\n\x7f', "y < -1")], "axes": "log"},
        {"regions": {"ill": "x > 2", "well": "x < 1"}, "undecided": "rest"},
        {
            "regions": {"a": "y > `age (y)` + sex"},
            "covariates": {"age (y)": None, "sex": ("F", "M")},
        },
    ],
)
def test_a_defined_rule_does_too(rule, tmp_path):
    own = hotpot.define(**{"otherwise": "rest", "features": ("p", "q")} | rule)
    own.save(tmp_path / "a.toml")
    twin = hotpot.load(tmp_path / "a.toml")
    assert (twin.equation(), twin.classes.tolist()) == (own.equation(), own.classes.tolist())


def test_the_fields_are_the_faces(written):
    a, b = POINTS.T
    expected = np.select([(a < 4) & (b < 5 - 0.75 * a), b > 8 - a / 2], ["low", "high"], "middle")
    model = hotpot.load(path := written(MINE))
    assert model.predict({"a": a, "b": b / 2, "c": b / 2}).tolist() == expected.tolist()
    assert model.predict({"a": [11], "b": [1], "c": [1]}).tolist() == ["unclassified"]
    assert not hotpot.check_diagram(path).faults
    assert not model.presentation.notes


def test_on_log_axes_and_in_a_triangle():
    model = lined(
        [[(1, 1), (100, 1e4)], "b = 3000/a"],
        {"u": (2, 100), "d": (10, 2)},
        [(1, 100), (1, 1e4)],
        axes="log",
    )
    a, b = 10 ** (POINTS.T * [[0.2], [0.4]])
    expected = np.where(b < 3000 / a, np.where(b > a**2, "u", "d"), "none")
    assert model.predict({"a": a, "b": b}).tolist() == expected.tolist()
    fields = {"A": (8, 1, 1), "B": (1, 8, 1), "C": (1, 1, 8)}
    model = lined(
        ["a = 50", [(50, 25, 25), (0, 50, 50)]], fields, None, ("a", "b", "c"), axes="ternary"
    )
    a, b, c = np.random.default_rng(0).dirichlet([1, 1, 1], 2000).T
    expected = np.select([a > 0.5, b > c], ["A", "B"], "C")
    assert model.predict({"a": a, "b": b, "c": c}).tolist() == expected.tolist()
    assert not hotpot.check_diagram(model).faults


def test_an_island_and_a_curve():
    model = lined(["(x - 5)^2 + (y - 5)^2 = 4"], {"in": (5, 5), "out": (1, 1)})
    is_in = np.hypot(*(POINTS - 5).T) < 2
    assert np.mean((model.predict(POINTS) == "in") == is_in) > 0.999
    assert not hotpot.check_diagram(model).faults


def test_ends_that_nearly_meet_are_joined_and_named():
    lines = [[(0.1, 5), (9.9, 5)], [(3, 0), (3, 4.9)], [(7, 10), (7, 4.9)]]
    model = lined(lines, {"a": (1, 1), "b": (5, 1), "c": (1, 9), "d": (9, 9)})
    assert "at (0, 5), (10, 5), (3, 5) and (7, 5)." in repr(model)
    a, b = POINTS.T
    expected = np.where(b < 5, np.where(a < 3, "a", "b"), np.where(a < 7, "c", "d"))
    assert model.predict(POINTS).tolist() == expected.tolist()


def test_any_lines_leave_no_gap_or_overlap():
    random, frame = np.random.default_rng(0), shapely.box(0, 0, 1, 1)
    for _ in range(100):
        lines = list(random.uniform(-0.1, 1.1, (8, 3, 2)).round(random.integers(1, 4)))
        faces = faces_of(
            [each for each in lines if np.diff(each, axis=0).any(1).all()], frame
        ).faces
        assert sum(shapely.area(faces)) == pytest.approx(1, abs=1e-7)
        assert shapely.union_all(faces).area == pytest.approx(1, abs=1e-7)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[4, 0]]", "[4, 1]]", r"ends in the open, at \(4, 1\)(?s:.*)X"),
        (
            "high = [8, 8]",
            "high = [7, 2]",
            r"'middle' and 'high' are in one field, at \(6, 2\) and",
        ),
        ("[8, 8]", "[18, 8]", r"'high' at \(18, 8\) is on a line, or outside"),
        ("frame =", "frme =", r"no key 'frme' \(line 3\). Did you mean 'frame'"),
        ("frame = [[0, 10], [0, 10]]", "", "need a frame"),
        ('["a", "b + c"]', '"a"', r"features \(line 2\) must be a list"),
        ("[4, 2]", "[4]", "Line 1 must have 2 numbers"),
        ("8 - x/2", "__import__('os')", "Cannot read the formula"),
        ("8 - x/2", "80 - x/2", "does not pass through"),
        ("lines = [", "lines = [" + "[[0, 1], [1, 1]], " * 600, "may have 500 lines"),
        ("lines = [", "lines = [[" + ", ".join(map(str, POINTS.tolist())) + "], ", "may cross"),
        ("lines", "#" * 10**6 + "\nlines", "over the limit"),
        ("lines = [", "lines = " + "[" * 5000, "not TOML"),
        ("lines", "version = 2\nlines", "newer hotpot"),
        ("lines", 'columns = "rock"\nlines', "Did you mean 'rocks'"),
        ("lines", 'columns = [{name = "a", units = "g"}]\nlines', "column has no key 'units'"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named_with_its_place(old, new, cause, written):
    with pytest.raises(hotpot.InputError, match=cause):
        hotpot.load(written(MINE.replace(old, new)))


def test_a_file_of_version_1_borrows_a_plugin_s_chemistry():
    lavas = pd.read_csv(ROOT / "examples/lavas.csv")
    result = hotpot.classify(lavas, [ROOT / "tests/fixtures/diagram-v1.toml", "tas"])
    own, tas = result.prepared["silica-titania"], result.prepared["tas"]
    assert own["SiO2"] == pytest.approx(tas["SiO2"])
    assert list(result["silica-titania"] == "evolved") == list(tas["SiO2"] > 57)
    assert np.nanmin(own["Ti"]) > 2000  # in ppm, from TiO2


def test_a_file_serves_wherever_a_name_does(cli, written, tmp_path):
    written(MINE)
    (tmp_path / "t.csv").write_text(
        "a,b,c,k\n" + "1,1,0,low\n8,4,4,high\n2,1,1,low\n9,5,4,high\n" * 5
    )
    for command in (
        "classify t.csv --diagram mine.toml --plot a.png",
        "check mine.toml",
        "show mine.toml",
        "plot mine.toml t.csv --overlay mine.toml -o b.png",
        "evaluate mine.toml t.csv --label k",
        "export mine.toml --to r",
        "export mine.toml --to toml -o again.toml",
    ):
        assert cli(*command.split()).code == 0, command
    assert (
        hotpot.load(tmp_path / "again.toml").equation()
        == hotpot.load(tmp_path / "mine.toml").equation()
    )
    cli("define", "a: x > 1", "--otherwise", "b", "-o", "m.json")
    assert cli("check", "m.json").code == 0
    written(MINE.replace("[4, 0]]", "[4, 1]]"))
    assert cli("check", "mine.toml").code == 1


def _with_lines(tmp_path, lines, fields, more=""):
    text = f'features = ["a", "b"]\nframe = [[0, 10], [0, 10]]\nlines = {lines}\n{more}\n'
    (tmp_path / "d.toml").write_text(text + f"fields = {{{fields}}}\n")
    return hotpot.load(tmp_path / "d.toml")


@pytest.mark.parametrize(
    ("lines", "point", "holds"),
    [
        (["b = a^1.5"], [1, 9], lambda a, b: b > a**1.5),
        (["b = 2*sqrt(a - 2)"], [9, 1], lambda a, b: b**2 < 4 * (a - 2)),
        (["b = sqrt(25 - a^2)"], [1, 1], lambda a, b: a**2 + b**2 < 25),
        (["a = sqrt(25 - b^2)"], [1, 1], lambda a, b: a**2 + b**2 < 25),
        (["b = 1/(a - 5) + 5"], [1, 9], lambda a, b: (a - 5) * (b - 5) < 1),
        (["b = 0.01/(a - 5.03) + 5"], [1, 9], lambda a, b: (a - 5.03) * (b - 5) < 0.01),
        (["b = 2*sqrt(a - 2) + 0.1"], [9, 1], lambda a, b: (b - 0.1).clip(0) ** 2 < 4 * (a - 2)),
        (["(b - 5)/(a - 5) = 2"], [1, 9], lambda a, b: b - 5 > 2 * (a - 5)),
        (["b = (a^2 - 25)/(a - 5)/2"], [1, 9], lambda a, b: b > (a + 5) / 2),
        (["(a - 5)*(b - 5) = 0"], [1, 9], lambda a, b: (a < 5) & (b > 5)),
        ([[[n / 7, 0.01], [n / 7, 10]] for n in range(35, 45)], [1, 1], lambda a, b: a < 5),
        (["b = tan(a/2)"], [1, 9], lambda a, b: (a < np.pi) & (b > np.tan(a / 2))),
        ([[[0, 5], [5.1, 5]], [[5, 0], [5, 5.1]]], [1, 1], lambda a, b: (a < 5) & (b < 5)),
        (
            [[[0, 5], [5.14, 5], [10, 5]], [[5, 0], [5, 4.99]]],
            [1, 1],
            lambda a, b: (a < 5) & (b < 5),
        ),
        (
            [[[0, 5], [5, 5]], [[5, 0], [5, 5]], [[5.1, 5.1], [10, 5.1]], [[5.1, 5.1], [5.1, 10]]],
            [1, 1],
            lambda a, b: (a < 5) & (b < 5),
        ),
        (
            [[[5, -0.1], [5, 10.1]], [[5.14, -0.1], [5.14, 10.1]]],
            [5.07, 5],
            lambda a, b: (a > 5) & (a < 5.14),
        ),
        (
            [[[0.1, 2], [3, 2], [3, 5], [0.1, 5], [0.1, 2]]],
            [1, 3],
            lambda a, b: (a > 0.1) & (a < 3) & (b > 2) & (b < 5),
        ),
    ],
)
def test_roots_poles_and_lines_that_need_no_mending(tmp_path, lines, point, holds):
    a, b = 10 * np.random.default_rng(0).random((2, 20_000))
    found = _with_lines(tmp_path, lines, f"own = {point}").predict(pd.DataFrame({"a": a, "b": b}))
    assert np.count_nonzero((found == "own") != holds(a, b)) <= 4


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("b = 2*sqrt(a - 2) + 1", r"ends in the open, at \(2, 1\)"),
        ("(b - 5)^2 = (a - 5)^2", "meets itself"),
    ],
)
def test_a_formula_that_divides_nothing_for_sure_is_refused(tmp_path, line, words):
    with pytest.raises(hotpot.HotpotError, match=words):
        _with_lines(tmp_path, [line], "own = [9, 0.5]")


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("b = 10/(a - 3)", lambda a, b: b * (a - 3) > 10),
        ("b = 2/sqrt(a - 1.7)", lambda a, b: b**2 * (a - 1.7) > 4),
        ("b = sqrt((a - 1)/(6 - a))", lambda a, b: (a > 1) & (b**2 * (6 - a) < a - 1)),
    ],
)
def test_a_pole_on_log_axes(tmp_path, line, holds):
    (path := tmp_path / "pole.toml").write_text(
        'features = ["a", "b"]\naxes = "log"\nframe = [[0.1, 1000], [0.1, 1000]]\n'
        f'lines = ["{line}"]\nfields = {{own = [900, 900]}}'
    )
    a, b = 10 ** np.random.default_rng(0).uniform(-1, 3, (2, 20_000))
    found = hotpot.classify({"a": a, "b": b}, str(path))["pole"]
    assert np.count_nonzero((found == "own") != holds(a, b)) <= 4


def test_a_unit_for_no_column_is_refused_and_joins_are_told(tmp_path):
    with pytest.raises(hotpot.HotpotError, match="a unit for 'A'"):
        _with_lines(tmp_path, ["a = 5"], "own = [1, 1]", 'units = {A = "ppm"}')
    model = _with_lines(tmp_path, [[[5, 0], [5, 9.9]]], "own = [1, 1]")
    assert "Joined ends" in str(hotpot.classify(pd.DataFrame({"a": [1.0], "b": [1.0]}), model))
