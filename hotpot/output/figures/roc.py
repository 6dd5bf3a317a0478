"""The ROC curve, with the rule's own point on it."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from hotpot.measuring.evaluation import Scorecard
from hotpot.measuring.wording import printable
from hotpot.output.figures.style import ACCENT, Drawn, given_or_new, ink, literal
from hotpot_core import InputError


@dataclass(frozen=True)
class RocPlot(Drawn):
    """The artists of a plot: the curve, and the point at which the rule stands."""

    ax: Axes
    curve: Line2D
    point: Line2D


def plot_roc(ax: Axes | None, result: Scorecard) -> RocPlot:
    """The repeats of a cross-validation are pooled, as their scores are on one scale."""
    code, outcomes = result.plotted_class(), result.outcomes
    scores = np.concatenate([np.asarray(each.scores)[:, code] for each in result.by_repeat])
    is_positive = np.tile(outcomes.truth == code, result.repeats)
    weights = np.tile(outcomes.weights.each(len(outcomes.truth)), result.repeats)
    _, rank = np.unique(-scores, return_inverse=True)
    false, true = (
        np.append(0, np.cumsum(np.bincount(rank, weights * side)))
        for side in (~is_positive, is_positive)
    )
    if not (false[-1] and true[-1]):
        raise InputError("An ROC curve needs rows of the positive class and of another.")
    false, true = false / false[-1], true / true[-1]
    ax = given_or_new(ax)
    ax.set_title(result.rows_text(), fontsize="medium")
    ax.plot([0, 1], [0, 1], ":", color="0.6", lw=1)
    (curve,) = ax.plot(false, true, color=ink("print"), label=f"AUC {result.stated('auc')}")
    cuts = {"the rule": result}
    if result.has_grey_zone:
        cuts = {"to rule out": result.ruling_out, "to rule in": result.ruling_in}
    text = "\n".join(
        f"{name}: sensitivity {each.sensitivity:.3f}, specificity {each.specificity:.3f}"
        for name, each in cuts.items()
    )
    places = np.transpose([(1 - each.specificity, each.sensitivity) for each in cuts.values()])
    (point,) = ax.plot(*places, "o", color=ACCENT, label=text)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="1 − specificity", aspect=1)
    ax.set_ylabel(f"sensitivity for {printable(result.positive)}", **literal())
    ax.legend(loc="lower right", fontsize="small")
    return RocPlot(ax, curve, point)
