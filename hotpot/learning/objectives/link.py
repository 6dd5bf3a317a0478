"""From a row's margin to its log-odds.

That is ``z / sqrt(1 + (z/ceiling)**2)``, where z is the margin times a sharpness. Near the boundary
it is logistic regression. Far from it the log-odds levels off, which allows for wrong labels and
bounds what any one row can cost. Each side has its own ceiling.

A link's coordinates are the log of the sharpness, the mean of the ceilings' logs, and half their
difference. Arrays are by link first, and by row last.
"""

import numpy as np

from hotpot.learning.inference.prior import Coordinate
from hotpot.learning.objectives.measurement_error import TrueCopies
from hotpot_core.arrays import Array, Floats

Link = tuple[Coordinate, Coordinate, Coordinate]

#: The link's prior while a boundary is searched for. It is centred on a blur of a quarter of a
#: standard deviation, and on ceilings that leave 1% of far labels wrong.
LINK: Link = (Coordinate(2, 2, -10, 22), Coordinate(1.5, 1, -3, 4), Coordinate(0, 1 / 2, -2, 2))
SHARPNESS, CEILING, SKEW = range(-len(LINK), 0)
#: The centre of the ceiling's prior is this times the errors for each coordinate, up to this log.
#: There a risk of 1 in 1,000 is within a fifth of logistic regression's.
_CEILING_PER_ERROR, _NO_CEILING = 1.4, 3.5
#: Log-odds beyond this are certainty, and would overflow in single precision.
CERTAIN = 80
#: Far past any ceiling, but its square is still a single float.
_LARGEST_Z = 1e12
#: A row's few true values would make a sharp link a staircase. So each is blurred by this share of
#: their variance, and they are drawn together to keep that variance (Liu and West, 2001).
_KERNEL_SHARE = 0.1
_DRAWN_IN = (1 - _KERNEL_SHARE) ** 0.5
#: A logistic curve is nearest a normal distribution whose deviation is 1.702 (Haley, 1952). So a
#: blur of variance v divides a margin by ``sqrt(1 + v * (sharpness/1.702)**2)``.
_KERNEL = _KERNEL_SHARE / 1.702**2


def link_prior(errors: float, freedom: float) -> Link:
    """Return that for a boundary's probabilities, given its errors and its free coordinates.

    The ceiling guards against wrong labels, but also against a sharpness or a shape that luck has
    chosen (MacKay, 1992). It is the rows on the wrong side that measure those. So the more there
    are, the nearer the prior comes to logistic regression, and then only wrong labels that
    the rows do show will lower the ceiling.
    """
    sharpness, ceiling, skew = LINK
    centre = np.log(max(_CEILING_PER_ERROR * errors / max(freedom, 2), 1)).clip(
        ceiling.centre, _NO_CEILING
    )
    return sharpness, ceiling._replace(centre=float(centre)), skew


def link(margins: Array, sharpness: Array, ceilings: Array) -> tuple[Array, Array]:
    """Return the log-odds, and their ratio to those of logistic regression."""
    odds = (margins * sharpness).clip(-_LARGEST_Z, _LARGEST_Z)
    ratios = ceilings / np.sqrt(ceilings * ceilings + odds * odds)
    odds *= ratios
    return odds, ratios


def _log_odds(margins: Array, links: Array) -> tuple[Array, Array, Array]:
    """Return what `link` does, and each margin's side as 1 or -1."""
    sharpness, ceiling, skew = np.exp(links.T[..., None]).astype(margins.dtype)
    sides = np.sign(margins)
    ceilings = ceiling * (skew + 1 / skew) / 2 + ceiling * (skew - 1 / skew) / 2 * sides
    return *link(margins, sharpness, ceilings), sides


def log_odds(margins: Array, links: Floats, copies: TrueCopies | None) -> Array:
    """With ``copies`` the margins are theirs, and a row's chance is the mean of its copies'."""
    if not copies:
        return _log_odds(margins, links)[0]
    chances = _chances(_log_odds(_smoothed(margins, links, copies)[0], links)[0])
    return np.asarray(np.log(np.divide(*map(copies.mean, chances))))


def linearised_odds(
    margins: Floats, slopes: Floats, links: Floats, copies: TrueCopies | None
) -> tuple[Floats, Floats]:
    """Return each row's log-odds, and their derivatives by the boundary and then the link."""
    if copies:
        return _linearised_mean(margins, slopes, links, copies)
    odds, ratios, sides = _log_odds(margins, links)
    jacobian = np.empty((len(links), slopes.shape[1] + len(LINK), margins.shape[1]))
    squares = ratios * ratios
    rates = np.exp(links[:, SHARPNESS, None]) * ratios * squares
    np.multiply(slopes, rates[:, None], out=jacobian[:, :SHARPNESS])
    jacobian[:, SHARPNESS] = odds * squares
    jacobian[:, CEILING] = odds - jacobian[:, SHARPNESS]
    jacobian[:, SKEW] = jacobian[:, CEILING] * sides
    return odds, jacobian


def _chances(odds: Array) -> tuple[Array, Array]:
    """Return that of each class, since 1 less the first would lose its digits."""
    against = np.exp(-odds.clip(-CERTAIN, CERTAIN))
    positive = 1 / (1 + against)
    return positive, against * positive


def _smoothed(margins: Array, links: Floats, copies: TrueCopies) -> tuple[Array, Array, Array]:
    """Return the margins that the link takes, their offsets in each row, and each row's factor."""
    means = copies.each(copies.mean(margins))
    offsets, sharpness = margins - means, np.exp(links[:, SHARPNESS, None]).astype(margins.dtype)
    factors = 1 / np.sqrt(1 + _KERNEL * sharpness**2 * copies.mean(offsets * offsets))
    return (means + _DRAWN_IN * offsets) * copies.each(factors), offsets, factors


def _linearised_mean(
    margins: Floats, slopes: Floats, links: Floats, copies: TrueCopies
) -> tuple[Floats, Floats]:
    smoothed, offsets, factors = _smoothed(margins, links, copies)
    (odds, ratios, sides), sharpness = _log_odds(smoothed, links), np.exp(links[:, SHARPNESS, None])
    positive, negative = _chances(odds)
    means, squares = (copies.mean(positive), copies.mean(negative)), ratios * ratios
    # How the row's log-odds answers to each copy's log-odds, and to its smoothed margin
    shares = copies.chances * positive * negative / copies.each(means[0] * means[1])
    rates = shares * sharpness * ratios * squares
    by_sharpness = copies.total(rates * smoothed) * factors**2
    # A copy's margin counts by itself, through its row's mean, and through its row's variance.
    by_margin = _DRAWN_IN * rates * copies.each(factors) + copies.chances * (
        copies.each((1 - _DRAWN_IN) * copies.total(rates) * factors)
        - copies.each(_KERNEL * sharpness**2 * by_sharpness) * offsets
    )
    by_ceiling = shares * odds * (1 - squares)
    of_link = [by_sharpness, copies.total(by_ceiling), copies.total(by_ceiling * sides)]
    of_boundary = copies.total(slopes * by_margin[:, None])
    return np.log(np.divide(*means)), np.concatenate([of_boundary, np.stack(of_link, 1)], axis=1)
