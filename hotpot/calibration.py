"""Turn a point's margin into log-odds that never disagree with its predicted class."""

from dataclasses import dataclass

import numpy as np

from hotpot_core.arrays import Array, Bools, Floats, Pair

# Margins are tallied by the leading bits of a float32: a sign and eight steps an octave.
_SHIFT = 20
_BINS = 1 << (32 - _SHIFT)
_FARTHEST = 1e6
_SOFTNESS = 2.0 ** np.arange(-8, 4)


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


def tally_margins(margin: Floats, unit: float, is_right: Bools, weights: Floats | None) -> Array:
    """Return a histogram of one chunk's margins, for wrong rows and for right ones."""
    with np.errstate(over="ignore"):
        bits = (margin if unit == 1 else margin / unit).astype(np.float32).view(np.uint32)
    bits >>= _SHIFT
    bits <<= 1
    bits |= is_right
    return np.bincount(bits, weights, 2 * _BINS)


def calibrate(tally: Array, unit: float, rows: float) -> Calibration:
    """Fit by maximum likelihood, with Platt's smoothing so that no odds are infinite."""
    wrong, right = tally.reshape(_BINS, 2).T * (rows / tally.sum())
    used = np.flatnonzero(wrong + right)
    weight, is_above = (wrong + right)[used], used >= _BINS // 2
    middles = ((used % (_BINS // 2)).clip(max=_BINS // 2 - 9) << _SHIFT) + (1 << _SHIFT - 1)
    size = middles.astype(np.uint32).view(np.float32).astype(float)
    sides = np.array([~is_above, is_above], float)
    doubt = (1 / (sides @ weight + 2)) @ sides
    target = doubt + (1 - 2 * doubt) * right[used] / weight

    order = np.argsort(size)
    typical = size[order][np.searchsorted(np.cumsum(weight[order]), 0.5001 * weight.sum())]
    softness = np.clip(typical, 1e-6, 1e6) * _SOFTNESS
    feature = np.arcsinh(np.minimum(size / softness[:, None], _FARTHEST))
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
    return Calibration(float(softness[best] * unit), (below, above))
