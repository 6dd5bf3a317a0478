"""The cloud of the rows' true places: a mixture of Gaussians, as in Kelly (2007).

It is fitted by expectation and maximisation to nodes, which are each row's possible values.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hotpot_core.arrays import Array, Floats

#: In scaled units. A row that is further out counts as here, so that it cannot widen the cloud.
_FURTHEST = 8
#: To which are added this many of its own standard errors.
_MOST_ERRORS = 4
#: And a node as here, where it has no chance, and its square is still a single float.
_FURTHEST_NODE = 1e6
#: The mixtures that are tried: the rows are cut into so many slices along each feature to start
#: one, if there are this many rows for each of its components.
_SLICES, _ROWS_FOR_EACH = (2, 3), 40
#: A fit ends when a cycle of steps gains less than this in log-likelihood, or after this many.
_TOLERANCE, _MOST_CYCLES = 0.2, 8
#: Each component is drawn towards the shape of the whole cloud by this many rows.
_PRIOR_ROWS = 2
#: A component's least variance in any direction, as a share of the measured cloud's.
_LEAST_VARIANCE = 1e-3
#: Beyond a limit, the rows tell how much of the cloud there is, but not its shape. So a component
#: then has at least this share of the whole's variance, and its mean lies among those of the rows.
_LEAST_SHARE_WITH_LIMITS = 0.15
#: In the log-likelihood of a row with a limit.
_NODES_ERROR = 0.01
#: The errors are first taken to leave at least this share of the measured variance.
_LEAST_FIRST_SHARE = 0.2
#: And this share in any one direction.
_LEAST_FIRST_EIGENVALUE = 0.01
#: A chance whose log is this far below the greatest is as good as none, and exp is slow beyond it.
_NEGLIGIBLE_LOG = -60


def excess(places: Floats, spreads: Floats) -> Floats:
    """Return how far rows lie beyond the cloud, and beyond where their errors could put them."""
    reach = _FURTHEST + _MOST_ERRORS * spreads
    return np.asarray(places - places.clip(-reach, reach))


@dataclass(frozen=True, eq=False)
class Nodes:
    #: By coordinate, node and row, in scaled units.
    places: Floats
    #: By coordinate and row, as `excess` gives it.
    excess: Floats
    #: By node and row: the log of the chance of what was seen, times the node's volume.
    logs: Floats
    #: How many independent rows each row is worth.
    weights: Floats
    _shared: dict[str, Array] = field(default_factory=dict)

    def weighted(self, weights: Floats) -> "Nodes":
        return replace(self, weights=weights)

    @property
    def drawn_in(self) -> Floats:
        places = self.places - self.excess[:, None]
        return np.asarray(places.clip(-_FURTHEST_NODE, _FURTHEST_NODE))

    @property
    def products(self) -> Array:
        """Those of every two of 1 and the coordinates, in which a Gaussian's log is linear."""
        if not self._shared:
            terms = np.ones((1 + len(self.places), self.logs.size), np.float32)
            terms[1:] = self.drawn_in.reshape(len(self.places), -1)
            first, second = np.triu_indices(len(terms))
            self._shared["products"] = terms[first] * terms[second]
        return self._shared["products"]


@dataclass(frozen=True, eq=False)
class Cloud:
    #: For each component, the weighted sums of the nodes' products, as a matrix.
    moments: Floats
    #: The least variance along each coordinate, and any spread to which components are drawn.
    floor: Floats
    prior: Floats | None = None
    #: Any least and greatest mean of a component.
    box: tuple[Floats, Floats] | None = None

    @cached_property
    def _factors(self) -> Array:
        """Those of the nodes' products, in the log of each component's density."""
        sizes = self.moments[:, 0, 0].clip(np.finfo(np.float32).eps)
        means = self.moments[:, 0, 1:] / sizes[:, None]
        spreads = self.moments[:, 1:, 1:] / sizes[:, None, None] - means[:, None] * means[..., None]
        if self.box:
            means = means.clip(*self.box)
        if self.prior is not None:
            spreads += (self.prior - spreads) * (_PRIOR_ROWS / (_PRIOR_ROWS + sizes))[:, None, None]
        units = np.sqrt(self.floor)
        variances, directions = np.linalg.eigh(spreads / np.outer(units, units))
        variances = variances.clip(1)
        roots = (directions / np.sqrt(variances)[:, None] / units[:, None]).transpose(0, 2, 1)
        roots = np.concatenate([-roots @ means[..., None], roots], axis=2)
        form = -roots.transpose(0, 2, 1) @ roots
        form[:, 0, 0] += 2 * np.log(sizes / sizes.sum()) - np.log(variances * self.floor).sum(
            axis=1
        )
        first, second = np.triu_indices(form.shape[1])
        return np.asarray(form[:, first, second] / (1 + (first == second)), np.float32)

    def _shares(self, nodes: Nodes) -> tuple[Array, Floats]:
        """Return chances by component, node and row; and each row's log-likelihood."""
        logs = (self._factors @ nodes.products).reshape(-1, *nodes.logs.shape)
        logs += nodes.logs.astype(np.float32)
        highest = logs.max(axis=(0, 1))
        logs -= highest
        shares = np.exp(np.maximum(logs, _NEGLIGIBLE_LOG, out=logs), out=logs)
        totals = shares.sum(axis=(0, 1))
        shares /= totals
        return shares, (highest + np.log(totals)).astype(float)

    def chances(self, nodes: Nodes) -> Floats:
        """Return, by node and row, the chance that the row is truly there."""
        chances = self._shares(nodes)[0].sum(axis=0, dtype=float)
        return np.asarray(chances / chances.sum(axis=0))

    def stepped(self, nodes: list[Nodes]) -> tuple["Cloud", float]:
        """Return it after one step, and the log-likelihood before that."""
        sums, log_likelihood = np.zeros(self._factors.shape), 0.0
        for own in nodes:
            shares, logs = self._shares(own)
            shares *= own.weights.astype(np.float32)
            sums += shares.reshape(len(shares), -1) @ own.products.T
            log_likelihood += float(logs @ own.weights)
        return replace(self, moments=_as_matrices(sums, self.moments.shape[1])), log_likelihood

    def refitted(self, nodes: list[Nodes]) -> "Cloud":
        """Plain steps crawl where the errors are large, so each two are extrapolated (Varadhan and
        Roland, 2008)."""
        here, (once, before) = self, self.stepped(nodes)
        for _ in range(_MOST_CYCLES):
            twice, halfway = once.stepped(nodes)
            first = once.moments - here.moments
            bend = twice.moments - once.moments - first
            length = max(float(np.linalg.norm(first) / (np.linalg.norm(bend) or np.inf)), 1)
            here = replace(self, moments=here.moments + 2 * length * first + length**2 * bend)
            if (here.moments[:, 0, 0] <= 0).any():
                here = twice
            once, after = here.stepped(nodes)
            if not after >= halfway:
                here, (once, after) = twice, twice.stepped(nodes)
            if after - before < _TOLERANCE:
                break
            before = after
        return once

    def reliabilities(self, nodes: list[Nodes]) -> Floats:
        """Return the share of each coordinate's true variance that lies between the rows' means."""
        means, within = [], []
        for own in nodes:
            chances, places = self.chances(own), own.drawn_in
            means.append((places * chances).sum(axis=1))
            within.append((np.square(places - means[-1][:, None]) * chances).sum(axis=1))
        weights = np.concatenate([own.weights for own in nodes])
        between = np.diag(np.cov(np.hstack(means), aweights=weights, ddof=0))
        unseen = np.average(np.hstack(within), axis=1, weights=weights)
        return np.asarray(1 - unseen / (between + unseen).clip(np.finfo(float).tiny))


def gaussian_cloud(places: Floats, spreads: Floats, weights: Floats, has_limits: bool) -> Cloud:
    """Return a first guess: the measured cloud, less the errors, of which ``spreads`` are sizes."""
    terms = np.vstack([np.ones(len(weights)), places.clip(-_FURTHEST, _FURTHEST)])
    measured = np.cov(terms[1:], aweights=weights, ddof=0)
    variances = np.diag(measured).clip(np.finfo(np.float32).eps)
    errors = np.average(np.square(spreads).clip(max=variances[:, None]), axis=1, weights=weights)
    kept = np.sqrt((1 - errors / variances).clip(_LEAST_FIRST_SHARE))
    moments = terms * weights @ terms.T
    lost = np.diag(variances * (1 - kept**2))
    # Errors leave the covariances alone, which the steps would be slow to find out. But if that
    # leaves next to nothing in some direction, the correlations are kept instead.
    left = np.linalg.eigvalsh((measured - lost) / np.sqrt(np.outer(variances, variances)))
    if has_limits or left[0] < _LEAST_FIRST_EIGENVALUE:
        lost = measured * (1 - np.outer(kept, kept))
    moments[1:, 1:] -= lost * weights.sum()
    return Cloud(moments[None], variances * _LEAST_VARIANCE)


def likeliest_cloud(single: Cloud, nodes: list[Nodes], limited: float) -> Cloud:
    """Try larger mixtures while they gain by Akaike's criterion, and by more than the error of
    the nodes could among those rows, worth ``limited``, that have limits."""
    [moments] = single.moments
    rows, mean = moments[0, 0], moments[0, 1:] / moments[0, 0]
    whole, for_each = moments[1:, 1:] / rows - np.outer(mean, mean), float(len(nodes[0].products))
    weights = np.concatenate([own.weights for own in nodes])
    by_row = np.hstack(
        [(n.products.reshape(-1, *n.logs.shape) * single.chances(n)).sum(axis=1) for n in nodes]
    )
    floor, box, means = single.floor, None, by_row[1 : len(moments)]
    if limited:
        floor = np.maximum(floor, _LEAST_SHARE_WITH_LIMITS * np.diag(whole))
        box = means.min(axis=1), means.max(axis=1)
    best, score = single, single.stepped(nodes)[1] - for_each
    for slices in _SLICES:
        if rows < _ROWS_FOR_EACH * slices**2:
            break
        start = _as_matrices(_sliced(by_row, weights, slices), len(moments))
        rival, fit = Cloud(start, floor, whole / slices, box).refitted(nodes).stepped(nodes)
        if fit - for_each * len(rival.moments) <= score + _NODES_ERROR * limited:
            break
        best, score = rival, fit - for_each * len(rival.moments)
    return best


def _sliced(by_row: Floats, weights: Floats, slices: int) -> Floats:
    """Add up the mean products of the rows in each cell of a grid of quantiles."""
    # A share is nudged, so that rounding in the weights cannot decide between two rows.
    cells, shares = np.zeros(len(weights), int), np.arange(1, slices) / slices + 1e-10
    for column in by_row[1:3].round(5):
        edges = np.quantile(column, shares, weights=weights, method="inverted_cdf")
        cells = cells * slices + np.searchsorted(edges, column)
    sums = np.array([np.bincount(cells, each * weights) for each in by_row], float).T
    return np.asarray(sums[sums[:, 0] > 0])


def _as_matrices(sums: Floats, size: int) -> Floats:
    found, (first, second) = np.empty((len(sums), size, size)), np.triu_indices(size)
    found[:, first, second] = found[:, second, first] = sums
    return found
