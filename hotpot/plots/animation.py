"""A GIF of the curve turning into place."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from hotpot.files import replacing
from hotpot.model import Model
from hotpot.plots.angles import require_angle
from hotpot.plots.boundary import draw_model, labelled_rows
from hotpot.plots.style import offscreen
from hotpot.rule import Rule
from hotpot_core.angle import principal

_FRAMES = 28
_SWEEP = 200


def animate(model: Model, path: str | os.PathLike[str], X: Any, y: Any) -> None:
    require_angle(model)
    rows, rule, frames = labelled_rows(model, X, y), model.rule, []
    figure = offscreen(4.4, 4.6)
    canvas, ax = FigureCanvasAgg(figure), figure.add_subplot()
    title = figure.suptitle("", family="monospace")
    for remaining in np.linspace(1, 0, _FRAMES) ** 2:
        at = replace(model.placement, angle=model.angle + _SWEEP * remaining)
        turned = Rule.placed(rule.curve, rule.values, rule.axes, at, rule.second_is_below)
        predicted = turned.is_second(turned.margin(rows.columns))
        accuracy = np.average(predicted == rows.is_second, weights=rows.weights)
        ax.clear()
        draw_model(ax, replace(model, rule=turned), rows._replace(predicted=predicted))
        title.set_text(f"angle {principal(at.angle):4.0f}°   accuracy {accuracy:.3f}")
        canvas.draw()  # type: ignore[no-untyped-call]
        figure.set_layout_engine("none")  # or the axes would shift from frame to frame
        pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        frames.append(
            Image.fromarray(pixels).convert("RGB").quantize(48, Image.Quantize.FASTOCTREE)
        )
    pauses = [90] * (_FRAMES - 1) + [2200]
    with replacing(path) as draft:
        frames[0].save(
            draft, "GIF", save_all=True, append_images=frames[1:], duration=pauses, loop=0
        )
