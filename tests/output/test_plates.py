"""Rows marked by a column, crowds of rows, and plates of several diagrams."""

import io
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

import hotpot
from support import ROOT, blobs, clouds

LUMA = [0.299, 0.587, 0.114]


def new_axes():
    return Figure((4, 4), dpi=80, layout="constrained").add_subplot()


def words(legend):
    return [text.get_text() for text in legend.get_texts()]


def places(group):
    return sorted(group.get_offsets().tolist())


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[::-1, :, :3].astype(int)


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((120, 3)), columns=["p", "q", "r"])
    table["site"] = random.choice(["_north", "$outh$", "west"], 120)
    table["depth"] = random.uniform(5, 50, 120)
    table.loc[:9, "p"] = np.nan
    table.loc[20:24, ["site", "depth"]] = None
    return table


def rule(features=("p", "q"), name="pq"):
    return hotpot.define({"high": "y > x"}, "low", features, name=name)


@pytest.mark.parametrize("style", ["colour", "print"])
@pytest.mark.parametrize("is_named", [True, False])
def test_each_name_marks_its_own_rows(table, style, is_named):
    drawn = rule().plot(table, by="site" if is_named else table["site"], ax=new_axes(), style=style)
    names, rows = ["$outh$", "_north", "west", "not given"], table.dropna(subset="p")
    assert words(drawn.legend)[-4:] == names
    for name, group in zip(names, drawn.points, strict=True):
        own = rows[rows["site"].fillna("not given") == name]
        assert places(group) == sorted(own[["p", "q"]].to_numpy().tolist())
    assert len({group.get_paths()[0].vertices.tobytes() for group in drawn.points}) == 4
    pixels(drawn.figure)


@pytest.mark.parametrize("style", ["colour", "print"])
def test_numbers_get_a_colour_bar_that_reads_in_grey(table, style):
    drawn = rule().plot(table, by="depth", ax=new_axes(), style=style)
    shaded, rows = drawn.points[0], table.dropna(subset=["p", "depth"])
    found = np.column_stack([shaded.get_offsets(), shaded.get_array()])
    assert sorted(found.tolist()) == sorted(rows[["p", "q", "depth"]].to_numpy().tolist())
    assert drawn.colorbar.ax.get_ylim() == (rows["depth"].min(), rows["depth"].max())
    colours = drawn.colorbar.mappable.to_rgba(levels := np.linspace(6, 49, 20))
    np.testing.assert_array_equal(colours, shaded.to_rgba(levels))
    assert (np.diff(colours[:, :3] @ LUMA) < 0).all()
    assert (words(drawn.legend)[-1], len(places(drawn.points[1]))) == ("not given", 5)


def test_a_few_whole_numbers_are_names_and_a_few_words_do_not_spoil_numbers(table):
    drawn = rule().plot(table, by=np.arange(120) % 2 + 7, ax=new_axes())
    assert (words(drawn.legend)[-2:], drawn.colorbar) == (["7", "8"], None)
    table["depth"] = ["b.d." if np.isnan(depth) else depth for depth in table["depth"]]
    assert rule().plot(table, by="depth", ax=new_axes()).colorbar


def test_rare_names_share_a_mark(table):
    table["site"] = ["z"] * 60 + [f"s{place}" for place in range(60)]
    with pytest.warns(UserWarning, match="site has 61 names"):
        drawn = rule().plot(table, by="site", ax=new_axes())
    assert words(drawn.legend)[-2:] == ["z", "all others"]
    assert [len(places(group)) for group in drawn.points] == [1] * 8 + [50, 52]


def test_a_column_that_cannot_mark_the_rows_is_refused(table):
    for X, by, message in (
        (table, "sight", "no column named 'sight'"),
        (table, [1.5, 2.5], "differ in length"),
        (None, "site", "give the table"),
    ):
        with pytest.raises(hotpot.InputError, match=message):
            rule().plot(X, by=by, ax=new_axes())


def test_a_gate_in_an_even_crowd_looks_like_no_cluster():
    X = np.random.default_rng(0).random((100_000, 2))
    gate = hotpot.define({"gate": "(x-0.5)^2 + (y-0.5)^2 < 0.04"}, "rest")
    drawn = gate.plot(X, ax=new_axes(), style="print")
    assert sum(len(group.get_offsets()) for group in drawn.points) == len(X)
    assert all(group.get_rasterized() for group in drawn.points)
    assert not drawn.legend.get_title().get_text()
    for label in drawn.labels:
        label.set_visible(False)
    image = pixels(drawn.figure)

    def ink_at(*place):
        across, up = drawn.ax.transData.transform(place).astype(int)
        return 255 - image[up - 20 : up + 20, across - 20 : across + 20].mean()

    assert 20 < ink_at(0.5, 0.5) < 200
    assert ink_at(0.5, 0.5) == pytest.approx(ink_at(0.15, 0.15), rel=0.1)


def test_a_crowds_numbers_are_averaged_in_place():
    X = np.random.default_rng(0).random((30_000, 2))
    [shaded] = rule(("x1", "x2")).plot(X, by=3 * X[:, 0], ax=new_axes()).points
    np.testing.assert_allclose(shaded.get_array(), 3 * shaded.get_offsets()[:, 0])


def test_in_print_the_legend_has_each_class_beside_the_ring():
    drawn = hotpot.fit(*blobs(spread=0.8), "line").plot(ax=new_axes(), style="print")
    assert words(drawn.legend) == ["a", "b", "c", "misclassified"]


def test_every_overlay_has_its_own_key():
    others = {f"r{n}": hotpot.define({"a": f"x > {41 + n}"}, "b") for n in range(7)}
    drawn = hotpot.fit(*clouds()).plot(ax=new_axes(), style="print", overlay=others)
    drawn.figure.savefig(svg := io.StringIO(), format="svg")
    key = svg.getvalue().split('id="legend_1"')[1]
    assert len({part.split(";")[0] for part in key.split("stroke-dasharray")[1:]}) == 7


@pytest.mark.parametrize("kind", ["plot", "plot_roc", "plot_angles"])
def test_no_pdf_has_type_3_fonts(kind):
    drawn = getattr(hotpot.fit(*clouds()), kind)(ax=new_axes())
    drawn.figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert b"/FontFile2" in pdf.getvalue()
    assert b"/Type3" not in pdf.getvalue()


@pytest.fixture
def found(table):
    table.loc[:9, "site"] = "east"  # which the first panel lacks
    triangle = hotpot.define({"a": "x > 40"}, "b", ("p", "q", "r"), axes="ternary", name="pqr")
    return hotpot.classify(table, [rule(), rule(("q", "r"), "qr"), triangle])


@pytest.mark.parametrize("size", [None, (5, 6)])
def test_a_plate_shares_its_legend_marks_and_lines(found, size):
    plate = found.plot(by="site", style="print", size=size, figure=Figure())
    assert np.ptp(pixels(plate.figure), axis=2).max() == 0
    assert plate.figure.get_size_inches()[: 2 if size else 1].tolist() == list(size or [7])
    assert words(plate.legend) == ["$outh$", "_north", "east", "west", "not given"]
    assert plate.caption == "(a) pq, 110 rows. (b) qr, 120 rows. (c) pqr, 110 rows."
    assert [len(places(panel.points[2])) for panel in plate.panels] == [0, 10, 0]
    west = [panel.points[3] for panel in plate.panels]
    assert np.ptp([each.get_sizes() for each in west]) < 1e-9
    assert len({each.get_paths()[0].vertices.tobytes() for each in west}) == 1
    assert len({panel.curve.get_linewidth() for panel in plate.panels}) == 1
    for panel, letter in zip(plate.panels, "abc", strict=True):
        assert f"({letter})" in [text.get_text() for text in panel.ax.texts]
        assert "west" not in words(panel.legend)
    boxes = [panel.ax.get_tightbbox() for panel in plate.panels]
    boxes.append(plate.legend.get_window_extent())
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(plate.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_marks_by_a_column_are_coloured_on_a_plain_diagram():
    lavas = {"TiO2": [1.0, 2.0], "V": [300, 280], "site": ["a", "b"]}
    alone = hotpot.get_diagram("ti-v").plot(lavas, by="site", ax=new_axes())
    [panel] = hotpot.classify(lavas, "ti-v").plot(by="site", figure=Figure()).panels
    assert (words(alone.legend), alone.legend.get_title().get_text()) == (["a", "b"], "site")
    for drawn in (alone, panel):
        assert np.ptp(drawn.points[0].get_facecolor()[0, :3]) > 0.3
        assert not any(region.get_facecolor()[3] for region in drawn.regions)


def test_a_plate_has_one_scale_of_numbers(found, table):
    plate = found.plot(by="depth", figure=Figure())
    scales = {panel.points[0].get_clim() for panel in plate.panels}
    assert scales == {plate.colorbar.ax.get_xlim()} == {(table.depth.min(), table.depth.max())}
    assert not any(panel.colorbar for panel in plate.panels)


def test_a_plate_explains_every_key_at_its_foot(table):
    names = [f"a long name, far longer than strip {n} has any room for" for n in range(7)]
    strips = {name: f"x < {(n + 1) / 8}" for n, name in enumerate(names)}
    models = [rule(), hotpot.define(strips, "rest", ("p", "q"), name="strips")]
    plate = hotpot.classify(table, models).plot(size=(5, 2.2), figure=Figure())
    pixels(plate.figure)
    [foot], panel = plate.figure.axes[-1].texts, plate.panels[1]
    assert len(panel.keys) >= 4
    assert foot.get_text().startswith("(b) 1 a long name")
    assert all(f"{number} {name}" in foot.get_text() for number, name in panel.keys)
    assert {str(number) for number, _ in panel.keys} <= {each.get_text() for each in panel.labels}
    assert all(plate.figure.bbox.contains(*at) for at in foot.get_window_extent().corners())
    assert not panel.legend.get_visible()


def test_long_names_stay_on_a_narrow_plate(table):
    names = [f"{'A CRATON / A GREENSTONE BELT / ' * 3}{place % 3}" for place in range(120)]
    plate = hotpot.classify(table, [rule()]).plot(by=names, figure=Figure())
    pixels(plate.figure)
    assert plate.figure.get_figwidth() == 3.35
    assert [each.replace("\n", " ") for each in words(plate.legend)] == names[:3]
    assert all(plate.figure.bbox.contains(*at) for at in plate.legend.get_window_extent().corners())


def test_a_plate_that_is_too_small_is_refused(found):
    with pytest.raises(hotpot.InputError, match="too small for 3 panels"):
        found.plot(size=(2.5, 1.5), figure=Figure())


def test_the_commands(cli, table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    rule().save(tmp_path / "m.json")
    classify = ("classify", "t.csv", "--diagram", "m.json", "--by", "site", "--plot")
    assert ": pq, 110 rows." in cli(*classify, "f.png", "--size", 3, 4, "--dpi", 50).err
    assert Image.open(tmp_path / "f.png").size == (150, 200)
    assert cli(*classify, "t.csv").code != 0
    cli("plot", "m.json", "t.csv", "--by", "site", "-o", "f.svg")
    assert ">west</text>" in (tmp_path / "f.svg").read_text()
    assert "give --by" in cli("plot", "m.json", "t.csv", "--group", "site").err


def test_a_long_plate_runs_over_pages(tmp_path):
    rules = [hotpot.define({"a": f"y > x + {n}"}, "b", ("p", "q"), name=f"r{n}") for n in range(13)]
    found = hotpot.classify({"p": [0, 1, 5], "q": [3, 20, 1]}, rules)
    assert found.save_pages(tmp_path / "plate.pdf").endswith("(m) r12, 3 rows.")
    content = (tmp_path / "plate.pdf").read_bytes()
    heights = [float(each) for each in re.findall(rb"/MediaBox \[ 0 0 [\d.]+ ([\d.]+)", content)]
    assert len(heights) == 2
    assert max(heights) < 9.5 * 72
    assert b"/Type3" not in content


LAVAS = ROOT / "examples" / "lavas.csv"


def test_the_user_sets_the_panels_and_the_marks():
    found = hotpot.classify(LAVAS, ["tas", "afm", "k2o-sio2"])
    panels = {"k2o-sio2": ((45, 70), (0, 4)), "tas": None}
    plate = found.plot("Suite", marks={"Ridge": ("^", "red")}, panels=panels)
    assert plate.caption.startswith("(a) k2o-sio2")
    assert "afm" not in plate.caption
    assert (plate.panels[0].ax.get_xlim(), plate.panels[0].ax.get_ylim()) == panels["k2o-sio2"]
    groups = plate.panels[1].points
    assert [each.get_label() for each in groups] == ["Ridge", "Arc", "Island"]
    assert groups[0].get_facecolor().tolist() == [[1, 0, 0, 1]]
    assert len({each.get_paths()[0].vertices.tobytes() for each in groups}) == 3
    with pytest.raises(hotpot.InputError, match="A colour is"):
        found.plot("Suite", marks={"Arc": ("o", "reddish")})


def test_by_may_be_a_class_of_the_same_run():
    found = hotpot.classify(LAVAS, ["tas", "zr-ti-nb-y"])
    [panel] = found.plot("tas", panels=["zr-ti-nb-y"]).panels
    drawn = {each.get_label(): len(each.get_offsets()) for each in panel.points}
    assert drawn == found.counts().loc["tas"]["rows"].to_dict()


def test_points_lie_above_the_lines_and_cautions_are_struck():
    found = hotpot.classify(LAVAS, "tas")
    plate = found.plot()
    [panel] = plate.panels
    lines = [
        each for each in panel.ax.lines if each is not panel.cautions and each is not panel.rings
    ]
    assert max(each.get_zorder() for each in lines) < min(e.get_zorder() for e in panel.points)
    is_doubted = found.cautions["tas"].astype(bool)
    assert panel.cautions.get_xdata().tolist() == found.prepared["tas"]["SiO2"][is_doubted].tolist()
    assert [text.get_text() for text in plate.legend.get_texts()] == ["with a caution"]
    assert "(a)" not in [*(text.get_text() for text in panel.ax.texts), *plate.caption.split()]


def test_a_panel_has_names_or_codes_and_no_leader_crosses_a_row():
    found = hotpot.classify(LAVAS)
    plate = found.plot(size=(7, 16))
    for panel in plate.panels:
        words = {" ".join(label.get_text().split()) for label in panel.labels}
        if panel.codes or panel.keys:
            assert max(map(len, words)) <= len("H-K BA/A")
        to_points = panel.ax.transData.transform
        rows = shapely.MultiPoint(to_points(np.vstack([e.get_offsets() for e in panel.points])))
        for name in panel._arranger.names:
            if name.leader.get_visible():
                leader = shapely.LineString(to_points(name.leader.get_xydata()))
                tip = shapely.Point(leader.coords[-1]).buffer(6 * plate.figure.dpi / 72)
                assert leader.difference(tip).distance(rows) > 1


@pytest.mark.parametrize("spelling", ["mmol/L", "mM"])
def test_a_glucose_grid_is_square_and_in_the_table_s_unit(spelling):
    table = {"reference (mmol/L)": [5, 10, 26], f"measured ({spelling})": [5.5, 3, 24]}
    found = hotpot.classify(table, "clarke")
    for panel in (found.plot().panels[0], hotpot.get_diagram("clarke").plot(table)):
        panel.figure.canvas.draw()
        ax = panel.ax
        assert ax.bbox.width == pytest.approx(ax.bbox.height)
        assert ax.get_xlim() == ax.get_ylim() == (0, pytest.approx(26.65))
        assert ax.get_xlabel() == "reference glucose (mmol/L)"
        rows = np.vstack([each.get_offsets() for each in panel.points])
        assert sorted(rows[:, 0]) == pytest.approx([5, 10, 26])
        assert np.isclose(panel.curve.get_ydata(), 180 / 18.016).any()
    assert found.plot(xlim=(0, 30)).panels[0].ax.get_xlim() == pytest.approx((0, 30))
