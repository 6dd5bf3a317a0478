"""The original R package's demo: whatever the data, the boundary is an S."""

from pathlib import Path

from hotpot.api.datasets import make_hotpot
from hotpot.api.fitting import fit
from hotpot.learning.options import candidates
from hotpot.models.model import Model
from hotpot.options.progress import progress_bar
from hotpot.output.figures.style import literal, offscreen, save_figure


def demo(picture: Path, gif: Path, progress: bool = False) -> dict[str, list[Model]]:
    """Fit every curve to both sets by angle alone, draw them, and return the models by set."""
    sets = {
        "random labels": make_hotpot(500, noise=0.5, random_state=1),
        "sigmoid at -60": make_hotpot(500, angle=-60, random_state=0),
    }
    curves = sorted(candidates("auto"), key=lambda curve: curve.name != "sigmoid")
    figure = offscreen((2.1 * len(curves) + 0.5, 5.2))
    grid = figure.subplots(2, len(curves), squeeze=False)
    models: dict[str, list[Model]] = {title: [] for title in sets}
    with progress_bar("Drawing", 2 * len(curves) + 2, progress) as tick:
        for (title, (X, y)), panels in zip(sets.items(), grid, strict=True):
            for curve, ax in zip(curves, panels, strict=True):
                model = fit(X, y, curve, learn="angle", scale=False)
                drawn = model.plot(ax=ax)
                drawn.legend.remove()
                for group in (*drawn.points, *drawn.errors):
                    group.set_sizes(group.get_sizes() / 2.5)
                ax.set(xticks=[], yticks=[], xlabel="", ylabel="", aspect=1)
                ax.set_title(f"{curve.name}: {model.accuracy:.3f}", **literal())
                models[title].append(model)
                tick()
            panels[0].set_ylabel(title, fontsize=12)
        figure.suptitle("Whatever the data, the boundary\nis the curve that you chose")
        save_figure(figure, picture, dpi=110)
        tick()
        models["sigmoid at -60"][0].animate(gif)
    return models
