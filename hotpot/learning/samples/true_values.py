"""Each row as a weighted set of the values that it may truly have.

A value's weight is the chance of what was seen, be that a number with an error or a limit, times
the density there of the cloud that the row is one of. So a row's true place is nearer the dense
parts of the cloud than it was measured to be. The labels play no part.

The values are nodes of adaptive quadrature (Naylor and Smith, 1982). They lie along those
directions of a row's errors and limits that move it in the plane.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from hotpot.data.possible import PossibleValues
from hotpot.data.weights import Weights
from hotpot.learning.samples.cloud import Cloud, Nodes, excess, gaussian_cloud, likeliest_cloud
from hotpot.learning.samples.points import TrueValues
from hotpot.learning.samples.summary import cells_along, middle
from hotpot.learning.search.family import scattered
from hotpot.options.voice import spelled
from hotpot.rules import Columns, Names, on_axes
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Floats, Ints, chunks

#: The scattered nodes for a row with errors alone, in one direction and in many.
_NODES = 12, 64
#: And for one with a limit, in one direction, two and more. Rows with the same limit have the
#: same nodes, so what those miss does not average out.
_NODES_WITH_A_LIMIT = 20, 96, 192
#: For errors in two or three directions, the nodes along each; and how their grid is turned.
_PRODUCT_NODES = {2: 5, 3: 4}
_TURN = np.array([[12, -5], [5, 12]]) / 13
#: Before they are weighted, they spread this many times as far as the row's own values.
_REACH = 1.6
#: A finite difference's step, in standard errors.
_STEP = 1e-3
#: A direction that moves a row by less than this, in scaled units, is none.
_LEAST_MOVE = 1e-4
#: Limits' moves are multiplied by this in choosing directions, so that each gets its own.
_LIMITS_FIRST = 100
#: A row's nodes are laid again, at most so many times, if its values lie further than this from
#: where they were expected, in their standard deviations. Each time they narrow by at most this.
_MOST_ADAPTATIONS, _SETTLED, _MOST_NARROWING = 6, 0.4, 4
#: An error is wide if it moves a row by more than this, in scaled units.
_WIDE = 3
#: More distinct rows than this share the nodes of one in each cell of a grid.
_MOST_KINDS = 2000
#: That grid's finest cells to a side.
_MOST_CELLS = 40
#: The rows must account for this share of a feature's true variance.
_LEAST_RELIABILITY = 0.1
#: The cloud is fitted again to this many bootstraps. What it adds to an interval is a fifth or so
#: of its variance, and is then known to a third of that.
_BOOTSTRAPS = 20


class TruePlaces(NamedTuple):
    #: The mean of each row's true values, on the axes.
    means: Columns
    kinds: Ints
    values: TrueValues


@dataclass(frozen=True, eq=False)
class _Frame:
    """Possible values, on their axes and in scaled units."""

    possible: PossibleValues
    axes: Names
    centres: Floats
    scales: Floats

    def at(self, rows: Ints, deviates: Floats) -> tuple[Floats, Floats]:
        """As `PossibleValues.at`."""
        columns, log_chances = self.possible.at(rows, deviates)
        with np.errstate(all="ignore"):
            places = np.array(on_axes(tuple(columns), self.axes))
        places = (places - self.centres[:, None, None]) / self.scales[:, None, None]
        return np.where(np.isfinite(places).all(axis=0), places, np.nan), log_chances

    def slopes(self, rows: Ints, here: Floats, way: int) -> Floats:
        """Return how far each deviate moves each coordinate: by coordinate, deviate and row."""
        steps = way * _STEP * np.eye(self.possible.size)[..., None]
        return np.asarray((self.at(rows, steps)[0] - here[:, None]) / (way * _STEP))

    def starts(self, rows: Ints) -> Floats:
        return np.asarray(self.at(rows, np.zeros((self.possible.size, 1, 1)))[0][:, 0])


def true_places(
    possible: PossibleValues, axes: Names, weights: Weights, names: tuple[str, ...]
) -> TruePlaces | None:
    """Return None if every row is exact. ``names`` are those of the two features."""
    seen = (*on_axes(possible.as_seen, axes), *possible.hidden_as_seen)
    centres, scales = np.array([middle(column, weights.values) for column in seen]).T
    frame, every = _Frame(possible, axes, centres, scales), np.arange(len(seen[0]))
    places = (np.array(seen) - centres[:, None]) / scales[:, None]
    if possible.has_limits:
        places[:, possible.is_limited] = frame.starts(every[possible.is_limited])
    spreads = np.hstack([_spreads(frame, every[p], places[:, p]) for p in chunks(len(every))])
    if not (spreads > _LEAST_MOVE).any():
        return None
    firsts, kinds = _kinds(places, spreads, possible.is_limited)
    each = weights.each(len(every))
    unit = weights.ungrouped.effective_rows(len(every)) / each.sum()
    totals = np.bincount(kinds, each) * unit
    layouts = list(_layouts(frame, firsts, places[:, firsts], spreads[:, firsts], totals))
    own_places, own_spreads = (each[possible.in_cloud][:, firsts] for each in (places, spreads))
    names = (*compress(names, possible.in_cloud), *(each.name for each in possible.hidden))[:2]
    cloud = _cloud_of(layouts, own_places, own_spreads, totals, names)

    moves = np.zeros((len(firsts), len(places), max(len(own.nodes.logs) for own in layouts)))
    for own in layouts:
        offsets = own.laid[0] - places[:, None, firsts[own.kinds]]
        moves[own.kinds, :, : len(own.nodes.logs)] = offsets.transpose(2, 0, 1)

    def chances_in(cloud: Cloud) -> Floats:
        found = np.zeros(moves.shape[::2])
        for own in layouts:
            found[own.kinds, : len(own.nodes.logs)] = cloud.chances(own.nodes).T
        return found

    def other_chances() -> Iterator[Floats]:
        random = np.random.default_rng(0)
        for _ in range(_BOOTSTRAPS):
            drawn = _bootstrap(kinds, weights, random) * unit
            nodes = [own.nodes.weighted(drawn[own.kinds]) for own in layouts]
            yield chances_in(cloud.refitted(nodes))

    chances = chances_in(cloud)
    shifts = np.einsum("kcn,kn->kc", moves, chances)
    means = np.array(seen) if not possible.has_limits else _unscaled(places, seen, frame)
    moves -= shifts[..., None]
    # Within a kind, the mean follows the measured value at the rate that Tweedie's formula gives.
    variances = np.einsum("kcn,kn->ck", np.square(moves), chances)
    lost = (1 - variances / np.square(spreads[:, firsts]).clip(_LEAST_MOVE**2)).clip(0)
    lost *= (spreads[:, firsts] > _LEAST_MOVE) & ~possible.is_limited[firsts]
    own_shifts = (shifts.T + lost * places[:, firsts]).take(kinds, 1) - lost.take(kinds, 1) * places
    means += own_shifts * scales[:, None]
    shown = len(possible.as_seen)
    moves = (moves * scales[:, None])[:, :shown]
    return TruePlaces(tuple(means[:shown]), kinds, TrueValues(moves, chances, other_chances))


def _unscaled(places: Floats, seen: Columns, frame: _Frame) -> Floats:
    """A row with no limit keeps every digit."""
    moved = places * frame.scales[:, None] + frame.centres[:, None]
    return np.where(frame.possible.is_limited, moved, seen)


def _spreads(frame: _Frame, rows: Ints, places: Floats) -> Floats:
    """Return about how uncertain each coordinate of each row is."""
    slopes = frame.slopes(rows, places, 1)
    if np.isnan(slopes).any():  # a value at its bound can move only one way
        slopes = np.nan_to_num(np.where(np.isnan(slopes), frame.slopes(rows, places, -1), slopes))
    return np.asarray(np.sqrt(np.square(slopes).sum(axis=1)))


def _kinds(places: Floats, spreads: Floats, is_limited: Bools) -> tuple[Ints, Ints]:
    """Return a row of each kind, and each row's kind. Few rows are of a kind only if equal."""
    if len(is_limited) <= 2 * _MOST_KINDS:
        keys = np.vstack([is_limited, spreads.astype(np.float32), places])
        order = np.lexsort(keys)
        is_new = np.append(True, np.diff(keys[:, order]).any(axis=0))
        if is_new.sum() <= _MOST_KINDS:
            return order[is_new], (np.cumsum(is_new) - 1)[np.argsort(order)]
    octaves = np.log2(spreads.astype(np.float32).clip(_LEAST_MOVE) / np.float32(_LEAST_MOVE))
    cells, kinds = _MOST_CELLS, np.zeros(0, np.intp)
    while not len(kinds) or (kinds.max() >= _MOST_KINDS and cells > 1):
        if len(kinds):  # by about as much as would do
            share = (_MOST_KINDS / (kinds.max() + 1)) ** (1 / (len(places) + 1))
            cells = max(int(cells * share), 1)
        kinds = is_limited.astype(np.intp)
        sizes = [np.ceil(each * (4 * cells / _MOST_CELLS)) for each in octaves if each.any()]
        for key in (*sizes, *(cells_along(each, cells) for each in places)):
            kinds = kinds * int(key.max() + 1) + key.astype(np.intp)
            kinds = (np.cumsum(np.bincount(kinds) > 0) - 1)[kinds]
    # A real row stands for its cell, since a centroid would make the cloud too narrow. It is
    # chosen by its digits, so as not to depend on the order of the rows.
    digits, most = (places[0] + np.pi * places[1]) * 1e3, np.zeros(kinds.max() + 1)
    digits -= np.floor(digits)
    np.maximum.at(most, kinds, digits)
    chosen, firsts = np.flatnonzero(digits == most[kinds]), np.zeros(len(most), np.intp)
    firsts[kinds[chosen]] = chosen
    return firsts, kinds


@cache
def _rule(rank: int, has_limit: bool) -> tuple[Floats, Floats]:
    """Return nodes, by direction and node, and the logs of their weights, which integrate a
    standard Gaussian's first three moments exactly."""
    from scipy.special import ndtri

    if not rank:
        return np.zeros((0, 1)), np.zeros(1)
    if rank in _PRODUCT_NODES and not has_limit:
        return _product_rule(rank)
    counts = _NODES_WITH_A_LIMIT if has_limit else _NODES
    half = counts[min(rank, len(counts)) - 1] // 2
    first = 1 / 2 + (np.arange(half) + 1 / 2) / (2 * half)
    others = scattered(half + 1, rank - 1)[:, 1:] if rank > 1 else np.empty((0, half))
    nodes = _REACH * ndtri(np.vstack([first, others]))
    nodes = np.hstack([nodes, -nodes])
    weights = np.exp(-np.square(nodes).sum(axis=0) * (1 - _REACH**-2) / 2)
    weights /= weights.sum()
    nodes = np.linalg.solve(np.linalg.cholesky(nodes * weights @ nodes.T), nodes).astype(float)
    return nodes, np.log(weights) + np.square(nodes).sum(axis=0) / 2


def _product_rule(rank: int) -> tuple[Floats, Floats]:
    """Gauss and Hermite's rule along each direction. A few scattered nodes miss the higher
    moments, and so blur the cloud's correlations. It is turned, so that no edge runs along it."""
    points, weights = np.polynomial.hermite_e.hermegauss(_PRODUCT_NODES[rank])
    places = np.indices([len(points)] * rank).reshape(rank, -1)
    nodes = points[places]
    for first in range(rank - 1):
        nodes[first : first + 2] = _TURN @ nodes[first : first + 2]
    logs = np.log(weights / weights.sum())[places].sum(axis=0)
    return nodes, logs + np.square(nodes).sum(axis=0) / 2


@dataclass(frozen=True, eq=False)
class _Layout:
    """The nodes of the kinds that are uncertain in one number of directions."""

    frame: _Frame
    kinds: Ints
    rows: Ints
    #: Each one's place before it is moved, by coordinate; and its worth in independent rows.
    starts: Floats
    totals: Floats
    excess: Floats
    #: By kind, deviate and direction.
    directions: Floats
    #: Along those, the mean and the root of the covariance to which the nodes are fitted.
    means: Floats
    roots: Floats
    has_limit: bool

    @property
    def _rule(self) -> tuple[Floats, Floats]:
        return _rule(self.means.shape[1], self.has_limit)

    @cached_property
    def _along(self) -> Floats:
        """By kind, direction and node."""
        return np.asarray(self.means[..., None] + self.roots @ self._rule[0])

    @cached_property
    def nodes(self) -> Nodes:
        (places, logs), in_cloud = self.laid, self.frame.possible.in_cloud
        return Nodes(places[in_cloud], self.excess[in_cloud], logs, self.totals)

    @cached_property
    def laid(self) -> tuple[Floats, Floats]:
        """The nodes' places, in the cloud's coordinates and any others, and their logs."""
        if not self.means.shape[1]:
            return self.starts[:, None], np.zeros((1, len(self.rows)))
        deviates = (self.directions @ self._along).transpose(1, 2, 0)
        places, logs = self.frame.at(self.rows, deviates)
        nudges = _STEP * self.directions.transpose(2, 1, 0)[:, :, None]
        slopes = [(self.frame.at(self.rows, deviates + each)[0] - places) for each in nudges]
        with np.errstate(all="ignore"):
            sides = [each[self.frame.possible.in_cloud] for each in slopes]
            logs = logs + self._rule[1][:, None] + _log_volumes(sides)
        is_possible = np.isfinite(logs)
        places = np.where(is_possible, places, self.starts[:, None])
        logs = np.where(is_possible, logs, np.where(is_possible.any(axis=0), -np.inf, 0))
        return places, logs - logs.max(axis=0)

    def adapted(self, cloud: Cloud) -> "_Layout":
        """Return it with its nodes where the values now seem to be, or itself if they are."""
        if not (rank := self.means.shape[1]):
            return self
        chances, (nodes, _), identity = cloud.chances(self.nodes).T, self._rule, np.eye(rank)
        means = chances @ nodes.T
        offsets = nodes - means[..., None]
        spreads = offsets * chances[:, None] @ offsets.transpose(0, 2, 1)
        # Values that lie beyond the nodes look narrow, so the nodes go to them at full width.
        spreads += np.square(means).sum(axis=1).clip(1, 4)[:, None, None] * identity / 3
        spreads += (_MOST_NARROWING**-2 - 1 / 3) * identity
        misses = np.maximum(np.abs(means).max(axis=1), np.abs(spreads - identity).max(axis=(1, 2)))
        if (misses < _SETTLED).all():
            return self
        moved = self.means + (self.roots @ means[..., None])[..., 0]
        return replace(self, means=moved, roots=self.roots @ np.linalg.cholesky(spreads))


def _log_volumes(sides: list[Floats]) -> Floats:
    """The cloud's density is in the plane, so a node counts by the volume that it has there."""
    logs, units = np.zeros(sides[0].shape[1:]), list[Floats]()
    for side in sides:
        for unit in units:  # Gram and Schmidt's method
            side = side - unit * (side * unit).sum(axis=0)
        length = np.sqrt(np.square(side).sum(axis=0))
        units.append(side / length)
        logs += np.log(length)
    return logs


def _layouts(
    frame: _Frame, rows: Ints, starts: Floats, spreads: Floats, totals: Floats
) -> Iterator[_Layout]:
    ahead, behind = (frame.slopes(rows, starts, way) for way in (1, -1))
    slopes = np.where(np.isnan(ahead - behind), np.fmax(ahead, behind), (ahead + behind) / 2)
    slopes = np.nan_to_num(slopes).transpose(2, 0, 1)
    slopes[..., len(frame.possible.errors) :] *= _LIMITS_FIRST
    # The eigenvectors of this are the right singular vectors, and several times quicker to find.
    squares, directions = np.linalg.eigh(slopes.transpose(0, 2, 1) @ slopes)
    ranks = (squares > np.maximum(_LEAST_MOVE**2, 1e-12 * squares[:, -1:])).sum(axis=1)
    # Their signs are fixed by where they move the row, since rounding could choose either.
    ways = np.pi ** -np.arange(len(starts)) @ (slopes @ directions)
    directions = (directions * np.where(ways < 0, -1, 1)[:, None])[..., ::-1]
    is_limited = frame.possible.is_limited[rows]
    for rank, has_limit in sorted(set(zip(ranks.tolist(), is_limited.tolist(), strict=True))):
        own = np.flatnonzero((ranks == rank) & (is_limited == has_limit))
        along = directions[own, :, :rank]
        means, widths = np.zeros((len(own), rank)), np.ones((len(own), rank))
        if not has_limit and rank:
            means, widths = _first_nodes(frame, rows[own], starts[:, own], slopes[own], along)
        kinds = own, rows[own], starts[:, own], totals[own], excess(starts[:, own], spreads[:, own])
        yield _Layout(frame, *kinds, along, means, widths[..., None] * np.eye(rank), has_limit)


def _first_nodes(
    frame: _Frame, rows: Ints, starts: Floats, slopes: Floats, directions: Floats
) -> tuple[Floats, Floats]:
    """Return the nodes' first mean and width along each direction. Those of an error that is far
    wider than the cloud would step over it, so they start where a straight move meets it."""
    moves = slopes @ directions
    squares = np.square(moves).sum(axis=1)
    if not (is_wide := squares > _WIDE**2).any():
        return np.zeros(squares.shape), np.ones(squares.shape)
    means = -np.einsum("kcd,ck->kd", moves, starts) / (1 + squares) * is_wide
    widths = np.where(is_wide, 1 / np.sqrt(1 + squares), 1)
    for tried in (means - _WIDE * widths, means + _WIDE * widths):
        tried = (tried * is_wide)[..., None]
        reached = frame.at(rows, (directions @ tried).transpose(1, 2, 0))[0][:, 0]
        is_wide &= (np.abs(reached - starts - (moves @ tried)[..., 0].T) < 1 / 2).all(axis=0)[
            :, None
        ]
    return means * is_wide, np.where(is_wide, widths, 1)


def _cloud_of(
    layouts: list[_Layout], places: Floats, spreads: Floats, totals: Floats, names: tuple[str, ...]
) -> Cloud:
    """Fit the cloud, and move the layouts' nodes to suit it."""
    cloud = gaussian_cloud(places, spreads, totals, any(each.has_limit for each in layouts))
    for _ in range(_MOST_ADAPTATIONS):
        adapted = [each.adapted(cloud) for each in layouts]
        is_settled = all(new is old for new, old in zip(adapted, layouts, strict=True))
        layouts[:] = adapted
        cloud = cloud.refitted([each.nodes for each in layouts])
        if is_settled:
            break
    nodes = [each.nodes for each in layouts]
    limited = sum(float(each.totals.sum()) for each in layouts if each.has_limit)
    for name, reliability in zip(names, cloud.reliabilities(nodes), strict=False):
        if reliability >= _LEAST_RELIABILITY:
            continue
        if limited:
            raise InputError(
                f"Too few values of {name} are measured to tell where those beyond a limit lie. "
                f"To put a number in their place, give {spelled('below_limit', 'half')}."
            )
        raise InputError(
            f"The errors of {name} are as large as its whole spread, so the rows say nothing "
            "of where a boundary lies along it. Check that they are standard errors."
        )
    return likeliest_cloud(cloud, nodes, limited)


def _bootstrap(kinds: Ints, weights: Weights, random: np.random.Generator) -> Floats:
    """Return each kind's weight in a Bayesian bootstrap (Rubin, 1981) of the rows or groups."""
    each = weights.each(len(kinds))
    if (groups := weights.groups) is not None:
        drawn = each * random.standard_exponential(groups.max() + 1)[groups]
        return np.bincount(kinds, drawn).astype(float)
    counts = np.bincount(kinds, weights.counts).clip(1)
    return np.asarray(np.bincount(kinds, each) * random.gamma(counts) / counts)
