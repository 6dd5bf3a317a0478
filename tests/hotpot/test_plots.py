import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

import hotpot
from hotpot.plots.style import BROTHS
from support import CURVES, clouds, demarcated, is_below


def new_axes():
    return Figure((4, 4), dpi=80).add_subplot()


def assert_colours_are_classes(model):
    drawn = model.plot(ax=new_axes())
    for artist in (*drawn.points, *drawn.errors, drawn.curve):
        artist.set_visible(False)
    canvas = FigureCanvasAgg(drawn.figure)
    canvas.draw()
    image, box = np.asarray(canvas.buffer_rgba())[::-1, :, :3], drawn.ax.get_window_extent()
    pixels = np.mgrid[int(box.x0) + 4 : int(box.x1) - 3 : 3, int(box.y0) + 4 : int(box.y1) - 3 : 3]
    pixels = pixels.reshape(2, -1).T
    to_data = drawn.ax.transData.inverted().transform
    around = [[0, 0], [-2, -2], [-2, 2], [2, -2], [2, 2]]
    classes = np.array([model.predict(to_data(pixels + 0.5 + step)) for step in around])
    is_inside = (classes == classes[0]).all(axis=0)
    assert is_inside.mean() > 0.8
    for label, broth in zip(model.classes, BROTHS, strict=True):
        column, row = pixels[is_inside & (classes[0] == label)].T
        assert len(row) > 20
        assert np.mean(np.abs(image[row, column] / 255 - to_rgb(broth)).max(axis=1) < 0.02) > 0.999


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("angle", [0, 45, 90, -89.9, 180, -135])
def test_regions_at_awkward_angles(name, angle):
    X, y = hotpot.make_hotpot(300, name, angle, random_state=0)
    assert_colours_are_classes(hotpot.fit(X, y, name, "angle", scale=False))


@pytest.mark.parametrize("labels", [(99, 100), (100, 99)])
@pytest.mark.parametrize("units", [(1, 1), (1e-6, 1e-6), (1e9, 1e9), (1e-6, 1e9)])
@pytest.mark.parametrize("axes", [("linear", "linear"), ("log", "log"), ("asinh", "log")])
def test_regions_for_any_labels_units_and_axes(labels, units, axes):
    X, y = clouds()
    X = X if axes[0] == "linear" else np.exp((X - X.mean(0)) / X.std(0))
    assert_colours_are_classes(hotpot.fit(X * units, np.take(labels, y), axes=axes))


@pytest.mark.parametrize("units", [(1, 1), (1e-6, 1e9)])
def test_regions_beyond_a_pole(units):
    X, y = demarcated()
    assert_colours_are_classes(hotpot.fit(X * units, y, "a/(x - b) + c", "params", domain="x < b"))


def test_regions_of_a_callable_and_of_a_loaded_model(tmp_path):
    assert_colours_are_classes(hotpot.fit(*clouds(), np.tanh))
    hotpot.fit(*clouds()).save(tmp_path / "m.json")
    assert_colours_are_classes(hotpot.load(tmp_path / "m.json"))


def test_the_line_is_the_curve_itself():
    X, y = hotpot.make_hotpot(300, "wave", 30, random_state=0)
    model = hotpot.fit(X, y, "wave", "angle", scale=False)
    line = model.plot(ax=new_axes()).curve.get_xydata()
    turned = (line[~np.isnan(line[:, 0])] @ [1, 1j]) * np.exp(-1j * np.radians(model.angle))
    assert len(turned) > 500
    np.testing.assert_allclose(turned.imag, np.sin(np.pi * turned.real) / 2, atol=1e-9)


def test_crosses_names_and_legend():
    X, y = clouds()
    table, labels = {"cost ($) in $": X[:, 0], "$\\bad{$": X[:, 1]}, np.where(y, "_b", "$a^^$")
    model = hotpot.fit(table, labels)
    drawn = model.plot(table, labels, ax=new_axes())
    FigureCanvasAgg(drawn.figure).draw()
    for label, crosses in zip(model.classes, drawn.errors, strict=True):
        expected = X[(labels == label) & (model.predict() != label)]
        assert sorted(crosses.get_offsets().tolist()) == sorted(expected.tolist())
    assert [text.get_text() for text in drawn.legend.get_texts()] == [
        "$a^^$",
        "_b",
        "misclassified",
    ]
    assert (drawn.ax.get_xlabel(), drawn.ax.get_ylabel()) == tuple(table)
    with pytest.raises(hotpot.InputError, match="classes are"):
        model.plot(table, y, ax=new_axes())


def test_the_broths_differ_in_greyscale():
    white, red = (np.dot(to_rgb(broth), [0.299, 0.587, 0.114]) for broth in BROTHS)
    assert white - red > 0.3


def test_many_rows_are_thinned_and_say_so():
    drawn = hotpot.fit(*clouds(n=100_000), learn="angle").plot(ax=new_axes())
    assert sum(len(group.get_offsets()) for group in (*drawn.points, *drawn.errors)) < 5100
    assert "of 100,000 rows" in drawn.legend.get_title().get_text()


def test_accuracy_against_angle_is_exact():
    X, y = hotpot.make_hotpot(150, "taichi", 178, noise=0.1, random_state=0)
    model = hotpot.fit(X, y, "taichi", "angle", scale=False)
    drawn = model.plot_angles(ax=new_axes())
    edges, levels = drawn.steps.get_data()
    for start, end, level in zip(edges, edges[1:], levels, strict=False):
        assert np.mean(is_below(X, model.boundary, (start + end) / 2) == y) == pytest.approx(level)
    assert set(drawn.best.get_ydata()) == {model.accuracy}


def test_the_gallery():
    drawn = hotpot.plot_gallery(ax=Figure().subplots(2, 4))
    assert [ax.get_title() for ax in drawn.axes] == CURVES
    x, y = drawn.curves[CURVES.index("parabola")].get_data()
    assert np.nanmax(np.abs(y - x**2)) < 1e-9


def test_the_demo(cli, tmp_path):
    result = cli("demo")
    assert "1.000 at  -60 degrees" in result.out
    assert Image.open(tmp_path / "hotpot-demo" / "demo.png").width > 1000
    assert Image.open(tmp_path / "hotpot-demo" / "turning.gif").n_frames > 20
