"""Turn a point's margin into log-odds that never disagree with its predicted class."""

from dataclasses import dataclass

import numpy as np

from hotpot.learning.summary import octave_steps
from hotpot_core.arrays import Bools, Floats, Pair

# Margins are tallied in eight steps an octave, over all of a float's 2,048 octaves, on each side.
_BITS = 3
_STEPS = 2048 << _BITS
_FARTHEST = 1e6
#: How many of the nearest rows each fitted number casts doubt on.
_ROWS_BENT_TO = 2.0
#: How many errors, anywhere on each side, it is taken to hide.
_ERRORS_HIDDEN = 0.2
#: What each halving of the softness must gain in log-likelihood: few rows give plain logistic odds.
_STRAIGHTNESS = 0.2
_SOFTNESS = 2.0 ** np.arange(-7, 5)


@dataclass(frozen=True)
class Calibration:
    """The log-odds of the class inside the shape is ``slope * asinh(margin / softness)``.

    With no intercept, even odds fall on the boundary itself. ``slopes`` holds one for the
    inside and one for the outside. asinh keeps far points from claiming certainty.
    """

    softness: float
    slopes: Pair

    def log_odds(self, margin: Floats) -> Floats:
        """Return finite values, positive exactly where the margin is not negative."""
        limit = _FARTHEST * self.softness
        size = np.arcsinh(np.minimum(np.abs(margin), limit) / self.softness)
        return np.where(margin >= 0, self.slopes[0], -self.slopes[1]) * np.maximum(size, 1e-15)


def empty_tally() -> Floats:
    return np.zeros(4 * _STEPS)


def add_margins(tally: Floats, margin: Floats, is_right: Bools, weights: Floats | None) -> None:
    """Add a chunk to a histogram of margins, which keeps wrong rows and right ones apart."""
    slots = octave_steps(margin, _BITS)  # which counts back from the end for a negative margin
    slots <<= 1
    slots += is_right
    np.add.at(tally, slots, 1.0 if weights is None else weights)


def calibrate(tally: Floats, rows: float, freedom: int) -> Calibration:
    """Fit by maximum likelihood, with Platt's smoothing so that no odds are infinite.

    The boundary was bent to these same rows, with ``freedom`` numbers to choose, so the rows
    nearest to it are right partly by design. Their labels are trusted less.
    """
    used = np.flatnonzero(tally[::2] + tally[1::2])
    wrong, right = tally.reshape(-1, 2)[used].T * (rows / tally.sum())
    weight, is_outside = wrong + right, used >= _STEPS
    octave, step = np.divmod(used % _STEPS, 1 << _BITS)
    size = np.ldexp(1 + (step + 0.5) / (1 << _BITS), (octave - 1023).clip(max=500))
    sides = np.array([~is_outside, is_outside], float)
    order, nearer = np.argsort(size), np.empty(len(size))
    nearer[order] = np.cumsum(weight[order]) - weight[order] / 2
    unseen = 1 + _ERRORS_HIDDEN * freedom
    doubt = (unseen / (sides @ weight + 2 * unseen)) @ sides
    doubt += (0.5 - doubt) * np.exp(-nearer / (_ROWS_BENT_TO * freedom + 1e-9))
    target = doubt + (1 - 2 * doubt) * right / weight

    # The median margin sets the scale. One of zero, or an infinite one, says nothing of it.
    share = np.cumsum((weight * (size > 1e-150) * (size < 1e150))[order])
    typical = size[order][np.searchsorted(share, 0.5001 * share[-1])] if share[-1] else 1.0
    softness = typical * _SOFTNESS
    feature = np.arcsinh(np.minimum(size, _FARTHEST * softness[:, None]) / softness[:, None])
    slopes = np.zeros((len(softness), 2))
    for _ in range(12):  # Newton's method, for every softness and both sides at once
        chance = 1 / (1 + np.exp(-(slopes @ sides) * feature))
        push = (weight * feature * (target - chance)) @ sides.T
        stiffness = (weight * feature**2 * chance * (1 - chance)) @ sides.T
        slopes = (slopes + push / (stiffness + 1e-12)).clip(0.01, 1000)
    odds = (slopes @ sides) * feature
    loss = (np.logaddexp(0, odds) - target * odds) @ weight
    best = int((loss - _STRAIGHTNESS * np.log2(_SOFTNESS)).argmin())
    # A side with no training rows borrows the other's slope.
    inside, outside = np.where(sides.any(axis=1), slopes[best], slopes[best, ::-1]).tolist()
    return Calibration(float(softness[best]), (inside, outside))
