"""The ROC curve, with the rule's own point on it."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from hotpot.measuring.wording import printable
from hotpot.output.figures.style import Drawn, ink, literal
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Floats


@dataclass(frozen=True)
class RocPlot(Drawn):
    """The artists of a plot: the curve, and the point at which the rule stands."""

    ax: Axes
    curve: Line2D
    point: Line2D


def plot_roc(
    ax: Axes, log_odds: Floats, is_positive: Bools, weights: Floats | None, label: object
) -> RocPlot:
    levels, rank = np.unique(-log_odds, return_inverse=True)
    weights = np.ones(len(rank)) if weights is None else weights
    false, true = (
        np.append(0, np.cumsum(np.bincount(rank, weights * side)))
        for side in (~is_positive, is_positive)
    )
    if not (false[-1] and true[-1]):
        raise InputError("An ROC curve needs rows of the positive class and of another.")
    false, true, own = false / false[-1], true / true[-1], np.count_nonzero(levels < 0)
    ax.plot([0, 1], [0, 1], ":", color="0.6", lw=1)
    (curve,) = ax.plot(
        false, true, color=ink("print"), label=f"AUC {np.trapezoid(true, false):.3f}"
    )
    text = f"the rule: sensitivity {true[own]:.3f}, specificity {1 - false[own]:.3f}"
    (point,) = ax.plot(false[own], true[own], "o", color="#b3261e", label=text)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="1 − specificity", aspect=1)
    ax.set_ylabel(f"sensitivity for {printable(label)}", **literal())
    ax.legend(loc="lower right", fontsize="small")
    return RocPlot(ax, curve, point)
