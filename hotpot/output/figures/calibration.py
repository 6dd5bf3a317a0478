"""How often a class occurs, against the probability that it was given."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from hotpot.measuring.estimates import mean_of
from hotpot.measuring.evaluation import Scorecard
from hotpot.measuring.repeats import mean_share
from hotpot.measuring.wording import printable
from hotpot.output.figures.style import ACCENT, Drawn, given_or_new, ink, literal
from hotpot_core import InputError

_MOST_BINS, _ROWS_IN_A_BIN = 10, 20


@dataclass(frozen=True)
class CalibrationPlot(Drawn):
    """The artists of a plot: a point for each bin of rows, and its 95% interval."""

    ax: Axes
    points: Line2D
    bars: LineCollection


def plot_calibration(ax: Axes | None, result: Scorecard) -> CalibrationPlot:
    """The bins hold about equal weight, so that none is empty."""
    code, outcomes = result.plotted_class(), result.outcomes
    if outcomes.probabilities is None:
        raise InputError("This rule ranks the rows, but has no probabilities to plot.")
    # By repeat and row.
    chances = np.array([np.asarray(each.probabilities)[:, code] for each in result.by_repeat])
    weights = np.broadcast_to(outcomes.weights.each(chances.shape[1]), chances.shape)
    shares = np.linspace(0, 1, np.clip(result.rows // _ROWS_IN_A_BIN, 2, _MOST_BINS) + 1)[1:-1]
    edges = np.quantile(chances, shares, weights=weights, method="inverted_cdf")
    places, is_positive = np.searchsorted(edges, chances), outcomes.truth == code
    predicted, observed = [], []
    for is_in in (places == place for place in np.unique(places[weights > 0])):
        predicted.append(np.average(chances[is_in], weights=weights[is_in]))
        by_repeat = [mean_of(is_positive, outcomes.weights, among) for among in is_in]
        observed.append(mean_share(by_repeat, (weights * is_in).sum(axis=1)))
    low, high = np.transpose([each.interval(0.95) for each in observed])
    ax = given_or_new(ax)
    ax.set_title(result.rows_text(), fontsize="medium")
    ax.plot([0, 1], [0, 1], ":", color="0.6", lw=1)
    bars = ax.vlines(predicted, low, high, color=ink("print"), lw=1)
    label = (
        f"slope {result.stated('calibration_slope')}\n"
        f"intercept {result.stated('calibration_intercept')}\n"
        f"Brier score {result.brier:.3f}"
    )
    (points,) = ax.plot(predicted, [s.value for s in observed], "o", color=ACCENT, label=label)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect=1)
    ax.set_xlabel(f"predicted probability of {printable(result.positive)}", **literal())
    ax.set_ylabel("observed share, with 95% interval")
    ax.legend(loc="lower right", fontsize="small")
    return CalibrationPlot(ax, points, bars)
