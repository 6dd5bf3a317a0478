"""Trace a picture of a shipped diagram on the page, as a person would, with unsteady clicks."""

import numpy as np
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import hotpot
from hotpot.output.figures.fields import pieces_in_view, shown_fields

WIDTH, HEIGHT = 600, 450
#: In pixels, the root mean square of how far a click is from its aim.
SLIP = 1.5


class Picture:
    def __init__(self, name, path):
        self.model, self.path = hotpot.get_diagram(name).as_is(), path
        self.rule, self.view = self.model.rule, self.model.view([self.model.rule])
        self.is_triangle = len(self.model.features) == 3
        figure = FigureCanvasAgg(Figure((WIDTH / 100, HEIGHT / 100), dpi=100)).figure
        self.ax = self.model.plot(ax=figure.add_subplot()).ax
        figure.savefig(path, dpi=100)
        fields = shown_fields(self.rule, self.view)
        runs = np.split(fields.dividers, np.flatnonzero(np.isnan(fields.dividers[:, 0])))
        whole = shapely.MultiLineString([run[~np.isnan(run[:, 0])] for run in runs])
        lines = shapely.get_parts(whole.intersection(shapely.box(0, 0, 1, 1)).simplify(1e-3))
        self.lines = [self.pixels(shapely.get_coordinates(each)) for each in lines]
        self.names = [
            (self.rule.classes[each.code], self.pixels([[each.heart.real, each.heart.imag]])[0])
            for each in pieces_in_view(fields.areas, shapely.Polygon())
        ]

    def pixels(self, shares):
        return self.ax.transData.transform(self.view.in_data(shares)) * [1, -1] + [0, HEIGHT]

    @property
    def known(self):
        if not self.is_triangle:
            return self.pixels([[0, 0], [1, 0], [0, 0], [0, 1]])
        return self.pixels([[0, 0], [1, 0], [0.5, 1]])[np.argsort(self.view.corners)]

    @property
    def typed(self):
        typed = dict(zip("xyz", self.model.features, strict=False))
        if not self.is_triangle:
            for axis, ends in zip("xy", self.view.coordinates(np.array([0, 1 + 1j])), strict=True):
                typed |= {f"{axis}{n}": f"{end:.6g}" for n, end in enumerate(ends, 1)}
        return typed

    def agreement(self, traced):
        shares = np.random.default_rng(0).random((20_000, 2)) @ np.array([1, 1j])
        points = self.view.coordinates(shares[self.view.nearest(shares) == shares])
        own, theirs = (each.classes[each.classify(points)] for each in (self.rule, traced.rule))
        return np.mean(own == theirs)


def open_picture(page, picture):
    """Return what clicks one of its pixels."""
    page.click("#tab-draw")
    page.set_input_files("#picture-file", picture.path)
    page.get_by_label("2. Lines").wait_for()

    def click(at):
        box = page.locator("#picture").bounding_box()
        page.mouse.click(*(np.array(at) * box["width"] / WIDTH + [box["x"], box["y"]]))

    return click


def trace(page, picture, random):
    exactly = open_picture(page, picture)

    def click(at):
        exactly(at + random.normal(0, SLIP / np.sqrt(2), 2))

    if picture.is_triangle:
        page.select_option("#sketch-triangle", "ternary")
    else:
        for axis, scale in zip("xy", picture.model.axes, strict=True):
            page.select_option(f"#sketch-{axis}_scale", scale)
    for name, text in picture.typed.items():
        page.fill(f"#sketch-{name}", text)
    for at in picture.known:
        click(at)
    page.get_by_label("2. Lines").check()
    for line in picture.lines:
        for at in line:
            click(at)
        page.keyboard.press("Escape")
    page.get_by_label("3. Names").check()
    for number, (name, at) in enumerate(picture.names, 1):
        click(at)
        page.fill(f"#sketch-field-{number}", name)
    page.locator("#board text", has_text=name).last.wait_for()
