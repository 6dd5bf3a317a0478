"""Redraw the pictures in the manual and in the plugins' READMEs."""

from pathlib import Path

import pandas as pd

import hotpot
from hotpot.demo import demo
from hotpot.plots.gallery import gallery_axes
from hotpot.plots.style import offscreen, save_figure

HERE = Path(__file__).parent
ROOT = HERE.parent.parent

birds = pd.read_csv(ROOT / "examples" / "penguins.csv")
X, y = birds.iloc[:, :2], birds["species"]
drawn = hotpot.fit(X, y, "parabola").plot(ax=offscreen().add_subplot())
save_figure(drawn.figure, HERE / "penguins.png", dpi=110)

model, figure = hotpot.fit(X, y), offscreen(11, 4.5)
left, right = figure.subplots(1, 2)
model.plot(ax=left)
model.plot_angles(ax=right)
save_figure(figure, HERE / "guide.png", dpi=90)

demo(HERE / "demo.png", HERE / "turning.gif")

galleries = {HERE / "gallery.png": hotpot.list_boundaries()}
for plugin in (ROOT / "plugins").iterdir():
    name = plugin.name.removeprefix("hotpot-boundary-")
    galleries[plugin / f"{name}.png"] = [name]
for path, names in galleries.items():
    drawn = hotpot.plot_gallery(names, gallery_axes(offscreen(), len(names)))
    save_figure(drawn.figure, path, dpi=90)
