"""A published diagram is drawn as its field draws it, with nothing overprinted."""

import json
from itertools import combinations

import numpy as np
import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import hotpot
from hotpot import Diagram, Guide
from hotpot.models.model import Model
from hotpot.models.records import of_diagram
from support import unnamed

LONG = "a name that is a great deal too long for it"
REGIONS = [("side", "x < 2"), (LONG, "x < 3 and y < 1"), ("middle", "x < 8 and y < 9")]
REGIONS += [("side", "x >= 8")]


def made_up(**arguments):
    arguments = {"frame": ((0, 10), (0, 10))} | arguments
    return Model.of_record(
        of_diagram(Diagram("mine", REGIONS, "unclassified", ("a", "b"), "", **arguments))
    )


def drawn(model, X=None, width=3.35, **options):
    figure = Figure((width, 0.9 * width), layout="constrained")
    plot = model.plot(X, ax=figure.add_subplot(), **options)
    FigureCanvasAgg(figure).draw()
    return plot


def length(line):
    return np.nansum(np.hypot(*np.diff(line.get_xydata().clip(0, 10), axis=0).T))


@pytest.mark.parametrize("name", list(hotpot.list_diagrams()))
@pytest.mark.parametrize("width", [3.35, 7])
def test_no_words_overlap_or_leave_the_axes(name, width):
    model = hotpot.get_diagram(name)
    plot = drawn(model, width=width)
    assert plot.labels
    assert not unnamed(model, plot)
    words = [text for text in plot.ax.texts if text.get_visible() and not text.get_in_layout()]
    boxes = {text: text.get_window_extent() for text in words}
    assert set(plot.labels) <= set(boxes)
    assert not [(a, b) for a, b in combinations(words, 2) if boxes[a].overlaps(boxes[b])]
    frame = shapely.box(*plot.ax.bbox.extents)
    assert not [text for text, box in boxes.items() if not frame.covers(shapely.box(*box.extents))]
    assert min(text.get_fontsize() for text in words) >= 6


def test_a_diagram_is_plain_and_each_piece_has_its_name_or_its_code():
    model = made_up(codes={LONG: "L", "middle": "M"})
    assert not drawn(model).codes
    plot = drawn(model, width=1.6)
    assert plot.codes == {"L": LONG, "M": "middle"}
    labels = sorted(plot.labels, key=lambda text: text.get_position())
    assert [text.get_text() for text in labels] == ["side", "L", "M", "side"]
    places = [text.get_position() for text in labels]
    assert model.predict(places).tolist() == ["side", LONG, "middle", "side"]
    assert not plot.legend.get_visible()
    assert not any(patch.get_facecolor()[3] for patch in plot.regions)
    assert all(patch.get_facecolor()[3] for patch in drawn(model, style="colour").regions)
    assert f"Codes: L, {LONG}; M, middle." in model.report()


def test_a_leader_ends_in_its_field_with_no_dot():
    model = made_up()
    [leader] = [name.leader for name in drawn(model)._arranger.names if name.leader.get_visible()]
    assert leader.get_marker() == "None"
    assert model.predict(leader.get_xydata()[1:]).tolist() == [LONG]


def test_no_name_stands_on_excluded_ground():
    plot = drawn(made_up(excludes={"too high": "b > a/2 + 2"}, codes={LONG: "L"}))
    places = np.array([text.get_position() for text in plot.labels])
    assert len(places) == 4
    assert (places[:, 1] < places[:, 0] / 2 + 2).all()


def test_a_name_that_fits_stays_in_its_crowded_field_with_a_halo():
    model = made_up(codes={LONG: "L", "middle": "middle"})
    plot = drawn(model, np.random.default_rng(0).uniform((2, 0), (8, 9), (4000, 2)))
    [label] = [text for text in plot.labels if text.get_text() == "middle"]
    assert model.predict([label.get_position()]).tolist() == ["middle"]
    assert label.halo
    assert label.get_bbox_patch() is None


def test_the_frame_does_not_grow_so_far_as_to_flatten_the_fields():
    X = np.column_stack([np.full(200, 5), np.linspace(1, 200, 200)])
    with pytest.warns(UserWarning, match="outside"):
        assert drawn(made_up(), X).ax.get_ylim() == (0, pytest.approx(25, abs=1))


def test_a_dashed_edge_is_drawn_in_place_of_the_solid_one():
    plot = drawn(made_up(dashed=[("middle", "unclassified")]))
    assert plot.dashed.is_dashed()
    assert plot.dashed.get_ydata() == pytest.approx(9, abs=1e-4)
    assert length(plot.dashed) == pytest.approx(6, abs=1e-3)
    assert length(plot.curve) == pytest.approx(length(drawn(made_up()).curve) - 6, abs=1e-3)


@pytest.mark.parametrize("path", ["y = x/2 + 3", "2*b = a + 6", [(0, 3), (10, 8)]])
def test_a_guide_follows_its_path_with_its_label_beside_it(path):
    plot = drawn(made_up(guides=[Guide(path, "U-line", dashed=True)]))
    x, y = plot.guides[0].get_data()
    assert plot.guides[0].is_dashed()
    assert np.ptp(x) >= 10 - 1e-9
    assert y == pytest.approx(x / 2 + 3)
    [label] = [text for text in plot.ax.texts if text.get_text() == "U-line"]
    across, up = label.get_position()
    assert label.get_visible()
    assert 0.1 < abs(up - across / 2 - 3) < 0.7


def test_corners_are_named_in_the_order_of_the_parts():
    parts, options = ("p", "q", "r"), {"axes": "ternary", "apex": "p", "corners": "PQR"}
    diagram = Diagram("mine", {"in": "x > 50"}, "out", parts, "", **options)
    plot = drawn(Model.of_record(of_diagram(diagram)))
    corners = {text.get_text(): text.xy for text in plot.ax.texts if hasattr(text, "xy")}
    assert corners == {"P": (0.5, 1), "Q": (0, 0), "R": (1, 0)}


def test_the_frame_grows_to_hold_the_rows_but_not_a_wild_one():
    X = np.random.default_rng(0).uniform(1, 9, (300, 2))
    assert drawn(made_up(), X).ax.get_xlim() == (0, 10)
    X[:2] = [13, 5], [5, 1e6]
    with pytest.warns(UserWarning, match="outside"):
        ax = drawn(made_up(), X).ax
    assert ax.get_xlim() == (0, pytest.approx(13.3, abs=0.3))
    assert ax.get_ylim() == (0, 10)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"codes": {"midle": "M"}}, "none of its fields.*middle"),
        ({"codes": {"middle": "M", "side": "M"}}, "Two fields have the code 'M'"),
        ({"dashed": ("side", "middle")}, "pairs of different fields"),
        ({"corners": "ABC"}, "Only a triangle"),
        ({"guides": ["y = x"]}, "must be such as Guide"),
        ({"guides": [Guide("y > x")]}, "such as 'y = 2"),
        ({"guides": [Guide("y = k*x")]}, "no value for k"),
        ({"guides": [Guide([(1, 1)])]}, "two vertices or more"),
        ({"guides": [Guide([(0, 1), (2, 2)])], "axes": "log"}, "suits its axis"),
    ],
)
def test_a_fault_is_named(arguments, cause):
    with pytest.raises(hotpot.InputError, match=cause):
        made_up(**arguments)


def test_how_it_is_drawn_is_saved_and_checked(tmp_path):
    guides = [Guide("y = x", "1:1"), Guide([(0, 3), (10, 8)], dashed=True)]
    model = made_up(codes={LONG: "L"}, dashed=[("side", "middle")], guides=guides)
    model.save(path := tmp_path / "m.json")
    assert hotpot.load(path).presentation == model.presentation
    document = json.loads(path.read_text())
    document["about"]["dashed"] = [[0, 9]]
    path.write_text(json.dumps(document))
    with pytest.raises(hotpot.InputError, match=r"damaged.*dashed"):
        hotpot.load(path)


def test_panels_under_a_layout_engine_are_named_when_drawn():
    figure = Figure((7, 2.3), layout="constrained")
    for ax in figure.subplots(1, 3):
        made_up(codes={LONG: "L"}).plot(ax=ax)
    figure.axes[0].get_legend().remove()
    FigureCanvasAgg(figure).draw()
    assert [sum(text.get_visible() for text in ax.texts) for ax in figure.axes] == [4, 4, 4]


@pytest.mark.parametrize("axis", ["asinh", "asinh:150"])
@pytest.mark.parametrize("ends", [(-300, 9e4), (200, 9000), (-40, 60), (-5e3, -20)])
def test_an_asinh_axis_has_ticks_all_along_it(axis, ends):
    rule = hotpot.define({"a": "y > x"}, "b", axes=axis)
    ax = drawn(rule, xlim=ends, ylim=ends).ax
    shares = (ax.transData - ax.transAxes).transform(np.c_[ax.get_xticks(), ax.get_xticks()])[:, 0]
    assert np.diff([0, *shares, 1]).max() < 0.4
    boxes = [text.get_window_extent() for text in ax.get_xticklabels()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
