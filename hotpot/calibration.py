"""Turn a point's margin into log-odds that never disagree with its predicted class."""

from dataclasses import dataclass

import numpy as np

from hotpot_core.arrays import Bools, Floats, Pair

# Margins are tallied by their leading bits: a sign and eight steps an octave, in any units.
_SHIFT = 49
_BINS = 1 << (64 - _SHIFT)
_FARTHEST = 1e6
_SOFTNESS = 2.0 ** np.arange(-7, 5)


@dataclass(frozen=True)
class Calibration:
    """The log-odds of lying in the class below is ``slope * asinh(margin / softness)``.

    With no intercept, even odds fall on the curve itself. ``slopes`` holds one for the side
    below and one for the side above. asinh keeps far points from claiming certainty.
    """

    softness: float
    slopes: Pair

    def log_odds(self, margin: Floats) -> Floats:
        """Return finite values, positive exactly where the margin is not negative."""
        limit = _FARTHEST * self.softness
        size = np.arcsinh(np.minimum(np.abs(margin), limit) / self.softness)
        return np.where(margin >= 0, self.slopes[0], -self.slopes[1]) * np.maximum(size, 1e-15)


def empty_tally() -> Floats:
    return np.zeros(2 * _BINS)


def add_margins(tally: Floats, margin: Floats, is_right: Bools, weights: Floats | None) -> None:
    """Add a chunk to a histogram of margins, which keeps wrong rows and right ones apart."""
    slots = (margin.view(np.uint64) >> _SHIFT).view(np.int64)
    slots <<= 1
    slots += is_right
    np.add.at(tally, slots, 1.0 if weights is None else weights)


def calibrate(tally: Floats, rows: float) -> Calibration:
    """Fit by maximum likelihood, with Platt's smoothing so that no odds are infinite."""
    used = np.flatnonzero(tally[::2] + tally[1::2])
    wrong, right = tally.reshape(_BINS, 2)[used].T * (rows / tally.sum())
    weight, is_above = wrong + right, used >= _BINS // 2
    middles = ((used % (_BINS // 2)) << _SHIFT) + (1 << _SHIFT - 1)
    size = middles.clip(max=np.float64(1e150).view(np.int64)).view(float)
    sides = np.array([~is_above, is_above], float)
    doubt = (1 / (sides @ weight + 2)) @ sides
    target = doubt + (1 - 2 * doubt) * right / weight

    # The median margin sets the scale. One of zero, or an infinite one, says nothing of it.
    order = np.argsort(size)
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
    best = int(((np.logaddexp(0, odds) - target * odds) @ weight).argmin())
    # A side with no training rows borrows the other's slope.
    below, above = np.where(sides.any(axis=1), slopes[best], slopes[best, ::-1]).tolist()
    return Calibration(float(softness[best]), (below, above))
