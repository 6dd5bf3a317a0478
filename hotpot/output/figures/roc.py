"""The ROC curve, with the rule's own point on it."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from hotpot.measuring.evaluation import Evaluation
from hotpot.measuring.wording import printable
from hotpot.output.figures.style import Drawn, ink, literal
from hotpot_core import InputError


@dataclass(frozen=True)
class RocPlot(Drawn):
    """The artists of a plot: the curve, and the point at which the rule stands."""

    ax: Axes
    curve: Line2D
    point: Line2D


def plot_roc(ax: Axes, result: Evaluation) -> RocPlot:
    _, scores, is_positive = result.chances()
    _, rank = np.unique(-scores, return_inverse=True)
    weights = result.outcomes.weights.each(len(rank))
    false, true = (
        np.append(0, np.cumsum(np.bincount(rank, weights * side)))
        for side in (~is_positive, is_positive)
    )
    if not (false[-1] and true[-1]):
        raise InputError("An ROC curve needs rows of the positive class and of another.")
    false, true = false / false[-1], true / true[-1]
    ax.plot([0, 1], [0, 1], ":", color="0.6", lw=1)
    (curve,) = ax.plot(
        false, true, color=ink("print"), label=f"AUC {np.trapezoid(true, false):.3f}"
    )
    text = f"the rule: sensitivity {result.sensitivity:.3f}, specificity {result.specificity:.3f}"
    (point,) = ax.plot(1 - result.specificity, result.sensitivity, "o", color="#b3261e", label=text)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="1 − specificity", aspect=1)
    ax.set_ylabel(f"sensitivity for {printable(result.positive)}", **literal())
    ax.legend(loc="lower right", fontsize="small")
    return RocPlot(ax, curve, point)
