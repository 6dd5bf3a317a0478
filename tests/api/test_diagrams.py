"""Polygons, computed features, triangles, and the published diagrams."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path
from pyrolite.util.classification import TAS, USDASoilTexture

import hotpot
from support import DIAGRAMS, shared_data, shared_table, star

SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]


@given(st.integers(3, 60), st.integers(0, 10**6))
def test_a_polygon_holds_what_matplotlibs_does(count, seed):
    vertices, points = star(count + 1, seed), np.random.default_rng(seed).uniform(-3, 3, (500, 2))
    is_in = hotpot.define({True: vertices}, False).predict(points)
    assert np.array_equal(is_in, Path(vertices).contains_points(points))


@pytest.mark.parametrize(
    ("vertices", "cause"),
    [
        ([(0, 0), (2, 2), (2, 0), (0, 2)], r"crosses or touches itself at \(1, 1\)"),
        ([(0, 0), (1, 1), (2, 2)], "itself|one line"),
        (star(501, 0), "the limit is 500"),
        ([(0, 0), (1, np.nan), (1, 1)], "finite"),
        ([0, 1, 2], "list of vertices"),
    ],
)
def test_a_bad_polygon(vertices, cause):
    with pytest.raises(hotpot.InputError, match=cause):
        hotpot.define({"a": vertices}, "b")


@pytest.mark.parametrize(("sign", "count"), [(">=", 100), (">", 0), ("<=", 100), ("<", 0)])
def test_a_point_on_an_edge_goes_by_its_decimals(sign, count):
    x = np.arange(450, 550) / 10
    rule = hotpot.define({1: f"y {sign} 5 + 0.4*(x - 45)"}, 0)
    assert rule.predict(np.column_stack([x, (0.4 * x - 13).round(2)])).sum() == count


def assert_agree(ours, theirs, classes, allowed):
    counts = pd.crosstab(ours, theirs).to_numpy()
    assert len(set(counts.argmax(axis=1))) == len(counts) == classes
    assert counts.sum() - counts.max(axis=1).sum() <= allowed


def test_tas_is_pyrolites():
    points = np.random.default_rng(0).uniform((35, 0), (80, 16), (100_000, 2))
    rocks, peer = (
        pd.DataFrame(points, columns=["SiO2", "Na2O + K2O"]),
        TAS(which_model="LeMaitreCombined"),
    )
    ours, theirs = hotpot.get_diagram("tas").predict(rocks), peer.predict(rocks).to_numpy()
    silica, alkali = points.T
    # pyrolite ends dacite at 77.3, bends the trachyte's top, and closes the outer fields.
    is_stated = (abs(silica - 77.15 + 1.02 * alkali) < 0.2) | ((silica > 61) & (alkali > 13))
    is_stated |= (silica < 52.5) & (alkali > 14 + 0.45 * (52.5 - silica))  # Middlemost's edge
    is_alike = ~is_stated & (theirs != "none")
    assert is_alike.mean() > 0.8
    assert_agree(ours[is_alike], theirs[is_alike], 15, 100)  # it bends one edge by a hair
    assert "unclassified" not in ours


def test_every_edge_and_corner_of_tas_has_a_class():
    grid = np.mgrid[350:801, 0:161].reshape(2, -1) / 10
    rocks = {"SiO2": grid[0], "Na2O": (grid[1] * 0.7).round(1)}
    rocks["K2O"] = (grid[1] - rocks["Na2O"]).round(1)
    tas = hotpot.get_diagram("tas")
    nudged = rocks | {"SiO2": grid[0] + 1e-4, "K2O": rocks["K2O"] + 1e-7}
    assert np.array_equal(tas.predict(rocks), tas.predict(nudged))


def test_usda_texture_is_pyrolites():
    parts = 100 * np.random.default_rng(0).dirichlet([1, 1, 1], 100_000)
    soils = pd.DataFrame(parts, columns=["sand", "silt", "clay"])
    ours = hotpot.get_diagram("usda-texture").predict(soils)
    theirs = USDASoilTexture().predict(soils.rename(columns=str.title)).to_numpy()
    # It moves the Manual's limits of 7, 12 and 27 for clay, 28 for silt and 52 for sand by a half.
    sand, silt, clay = np.floor(2 * parts.T) / 2
    is_alike = ~(np.isin(clay, [7, 12, 27]) | (silt == 27.5) | (sand == 52))
    assert_agree(ours[is_alike], theirs[is_alike], 12, 0)


def test_real_galaxies_and_basalts():
    for name, table, right in (("bpt-nii", "bpt_eco", 2225), ("ti-v", "basalt_ti_v", 407)):
        X, y = shared_table(f"classes/{table}")
        diagram = hotpot.get_diagram(name).as_is()
        mapped = diagram.with_columns(dict(zip(diagram.features, X, strict=True)))
        assert mapped.evaluate(X, y).confusion.trace() == right


def test_the_commands_name_and_draw_every_rock(cli, tmp_path):
    (tmp_path / "rocks.csv").write_text(
        "id,silica,NA2O,K2O,field\na,49,2,1,basalt\nb,72,4,4,odd\nc,50,2,1,basalt\n"
    )
    options = ("tas", "rocks.csv", "--column", "SiO2=silica")
    assert [row.split(",")[-1] for row in cli("predict", *options).out.split()][1:3] == [
        "basalt",
        "rhyolite",
    ]
    assert cli("plot", *options).code == 0
    assert (tmp_path / "tas.png").exists()
    assert '"silica"' in cli("export", "tas", "--to", "sql", "--column", "SiO2=silica").out
    cli("define", "a: (0, 0) (1, 0), (1, 1e0)", "--otherwise", "b", "-o", "m.json")
    assert hotpot.load(tmp_path / "m.json").predict([[1, 1], [0, 1]]).tolist() == ["a", "b"]


def shifted(across):
    return [(a + across, b) for a, b in SQUARE]


@pytest.mark.parametrize(
    ("regions", "fault", "witness"),
    [
        ({"a": SQUARE, "b": shifted(0.999)}, "'a' and 'b' overlap", (0.999, 1)),
        ({"a": SQUARE, "b": shifted(1.002)}, "'a' and 'b' leave a sliver", (1, 1.002)),
        ({"a": "x > 1", "b": "x > 2"}, "no point can reach the field 'b'", (2, np.inf)),
        ({"a": "x > 1", "b": "x <= 1"}, "no point can reach the field 'c'", (-np.inf, np.inf)),
    ],
)
def test_check_finds_a_fault_with_a_witness(regions, fault, witness):
    [found] = hotpot.check_diagram(hotpot.Diagram("mine", regions, "c", ("p", "q"), "")).faults
    assert fault in found
    assert witness[0] < float(found.partition("p = ")[2].partition(",")[0]) < witness[1]


@pytest.mark.parametrize("other", [shifted(1), shifted(1.5), [(1, 0), (2, 0), (2, 1)]])
def test_check_passes_polygons_that_meet_or_stand_well_apart(other):
    assert not hotpot.check_diagram(hotpot.define({"a": SQUARE, "b": other}, "c")).faults


@pytest.mark.parametrize("name", DIAGRAMS)
def test_an_outline_holds_its_own_field(name):
    diagram = hotpot.get_diagram(name).as_is()
    outlines = diagram.outline()
    corners = np.vstack([ring for rings in outlines.values() for ring in rings])
    points = (
        np.random.default_rng(0).dirichlet(np.full(len(corners), 6 / len(corners)), 2000) @ corners
    )
    predicted = diagram.predict(dict(zip(diagram.features, points.T, strict=True)))
    for label, rings in outlines.items():
        is_in = sum(Path(ring[:, :2]).contains_points(points[:, :2]) for ring in rings) % 2 == 1
        assert np.mean(is_in == (predicted == label)) > 0.998


def test_a_computed_feature_is_as_good_as_its_column():
    table = pd.DataFrame(
        np.random.default_rng(0).lognormal(size=(200, 4)), columns=["u", "g", "[N II]", "Ha"]
    )
    made = np.column_stack([table.u - table.g, np.log10(table["[N II]"] / table.Ha)])
    y = made @ [1, 2] > 0
    model = hotpot.fit(table, y, "line", features=("u - g", "log10(`[N II]`/Ha)"))
    assert model.predict_proba(table) == pytest.approx(hotpot.fit(made, y, "line").predict_proba())
    assert "log10(`[N II]`/Ha)" in model.equation()
    with pytest.raises(hotpot.InputError):
        hotpot.fit(table, y, features=("u", "__import__('os').getpid()"))


@pytest.mark.parametrize(
    ("axes", "part", "cause"), [("ternary", -1, "negative"), ("logratio", 0, "no log-ratio")]
)
def test_a_bad_part_is_named_by_its_row(axes, part, cause):
    parts = np.random.default_rng(0).dirichlet([2, 2, 2], 100)
    model = hotpot.fit(parts, parts[:, 0] > parts[:, 1], "line", axes=axes)
    assert model.accuracy == 1
    assert np.array_equal(model.predict(parts * np.arange(1, 101)[:, None]), model.predict())
    parts[7, 2] = part
    with pytest.raises(hotpot.InputError, match=f"{cause}.*row 7|row 7.*{cause}"):
        model.predict(parts)


def test_real_magmas_in_the_triangle():
    table = pd.read_csv(shared_data("fields/afm.csv"))
    result = hotpot.cross_validate(table, "affinity", features=("A", "F", "M"), axes="logratio")
    assert result.accuracy >= 0.925


def test_fields_that_share_a_slanting_edge_can_be_reached():
    shared = "y < 0.948648 - 1.35721*x"
    regions = {"a": f"{shared} and y >= 0.0565256 + 0.512458*x", "b": f"{shared} and x < log10(5)"}
    regions["c"] = "y >= -0.454023 + 0.649561*x"
    frame = (0.1, 100), (0.05, 100)
    diagram = hotpot.Diagram("d", regions, "rest", ("p", "q"), "", axes="log", frame=frame)
    assert hotpot.check_diagram(diagram).faults == []
