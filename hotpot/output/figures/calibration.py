"""How often a class occurs, against the probability that it was given."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from hotpot.measuring.estimates import mean_of
from hotpot.measuring.evaluation import Evaluation
from hotpot.measuring.wording import printable
from hotpot.output.figures.style import Drawn, ink, literal
from hotpot_core import InputError

_MOST_BINS, _ROWS_IN_A_BIN = 10, 20


@dataclass(frozen=True)
class CalibrationPlot(Drawn):
    """The artists of a plot: a point for each bin of rows, and its 95% interval."""

    ax: Axes
    points: Line2D
    bars: LineCollection


def plot_calibration(ax: Axes, result: Evaluation) -> CalibrationPlot:
    """The bins hold about equal weight, so that none is empty."""
    (chances, _, is_positive), outcomes = result.chances(), result.outcomes
    if chances is None:
        raise InputError("A region from one class has no probabilities to plot.")
    weights, count = outcomes.weights.each(len(chances)), result.rows // _ROWS_IN_A_BIN
    shares = np.linspace(0, 1, np.clip(count, 2, _MOST_BINS) + 1)[1:-1]
    edges = np.quantile(chances, shares, weights=weights, method="inverted_cdf")
    places = np.searchsorted(edges, chances)
    bins = [places == place for place in np.unique(places[weights > 0])]
    predicted = [np.average(chances[each], weights=weights[each]) for each in bins]
    observed = [mean_of(is_positive, outcomes.weights, each) for each in bins]
    low, high = np.transpose([each.interval(0.95) for each in observed])
    ax.plot([0, 1], [0, 1], ":", color="0.6", lw=1)
    bars = ax.vlines(predicted, low, high, color=ink("print"), lw=1)
    label = f"Brier score {result.brier:.3f}"
    (points,) = ax.plot(predicted, [s.value for s in observed], "o", color="#b3261e", label=label)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect=1)
    ax.set_xlabel(f"predicted probability of {printable(result.positive)}", **literal())
    ax.set_ylabel("observed share, with 95% interval")
    ax.legend(loc="lower right", fontsize="small")
    return CalibrationPlot(ax, points, bars)
