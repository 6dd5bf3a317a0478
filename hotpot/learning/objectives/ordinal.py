"""The cumulative link model (McCullagh, 1980), with the link of every other fit.

If a and b are the log-odds of the steps after and before a row's class, its probability is
``expit(a) - expit(b)``, which is ``expit(a) * expit(-b) * (1 - exp(b - a))``. So the likelihood is
that of each step between its two neighbouring classes, times a term that keeps the steps apart.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hotpot.learning.inference.linearisation import RowTerms
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.link import LINK, SHARPNESS, Link
from hotpot.learning.search.stepped import Stepped
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats, Ints

#: Far from the steps the link is level, and rounding can close the gap between two log-odds.
_LEAST_GAP = 1e-12


class _Term(NamedTuple):
    """One factor of some rows' probabilities, as a function of one number."""

    rows: slice
    #: Which of a row's three factors it is: of an even step, of an odd one, or of their gap.
    slot: int
    misfits: Floats
    #: The first derivative of its log by that number, and minus the second.
    residuals: Floats
    variances: Floats
    #: That number's derivatives by the state.
    jacobian: Floats


class OrderedPosterior(Posterior):
    family: Stepped

    def __init__(
        self, family: Stepped, points: Points, stages: Ints, rows: float, link: Link = LINK
    ) -> None:
        """The points are sorted by ``stages``, which are their classes' places in the order."""
        self.starts = np.searchsorted(stages, np.arange(family.steps + 2)).tolist()
        super().__init__(family, points, rows, link)

    def _take(self, points: Points) -> None:
        super()._take(points)
        family = self.family
        #: For each step, its own family on the classes to each side of it.
        self.sides = [
            Posterior(family.inner, points[self.starts[step] : self.starts[step + 2]], 1)
            for step in range(family.steps)
        ]

    def loss(self, states: Floats, margins: Floats | None = None) -> Floats:
        loss, before = self.prior.loss(states), None
        with np.errstate(all="ignore"):
            for step, side in enumerate(self.sides):
                odds = side.log_odds(self._inner(states, step))
                own, later = self._rows(step), self._rows(step + 1)
                odds, after = np.split(odds, [own.stop - own.start], axis=1)
                misfits = np.logaddexp(0, -odds)
                if before is not None:
                    misfits -= np.log(-np.expm1((before - odds).clip(max=-_LEAST_GAP)))
                loss += misfits @ self.weights[own] + np.logaddexp(0, after) @ self.weights[later]
                before = after
        return np.where(np.isnan(loss), np.inf, loss)

    def derivatives(self, states: Floats) -> tuple[Floats, Floats, Floats]:
        loss, gradient, curvature = self.prior.derivatives(states)
        information = curvature[:, None] * np.eye(states.shape[1])
        with np.errstate(all="ignore"):
            for rows, _, misfits, residuals, variances, jacobian in self._terms(states):
                weights = self.weights[rows]
                loss += misfits @ weights
                gradient -= (jacobian @ (residuals * weights)[..., None])[..., 0]
                information += jacobian * (variances * weights)[:, None] @ jacobian.swapaxes(1, 2)
            is_bad = ~np.isfinite(loss + information.sum(axis=(1, 2)))
            loss[is_bad | self.family.is_broken(states[:, :SHARPNESS])] = np.inf
        return loss, gradient, information

    @np.errstate(all="ignore")
    def terms(self, state: Floats) -> RowTerms:
        found = np.zeros((2 + len(state), 3, len(self.points)))
        for term in self._terms(state[None]):
            found[:, term.slot, term.rows] = np.vstack(
                [term.residuals, term.variances, *term.jacobian]
            )
        return RowTerms(found[0], found[1], found[2:]).finite()

    def _terms(self, states: Floats) -> Iterator[_Term]:
        before: tuple[Floats, Floats] | None = None
        for step, side in enumerate(self.sides):
            odds, jacobian = side.linearised_odds(self._inner(states, step))
            jacobian = self.family.by_own_coordinates(states[:, :SHARPNESS], step, jacobian)
            own, later = self._rows(step), self._rows(step + 1)
            count = own.stop - own.start
            signs = np.where(np.arange(odds.shape[1]) < count, 1, -1)
            misfits = np.logaddexp(0, -signs * odds)
            right = np.exp(-misfits)
            both = slice(own.start, later.stop)
            yield _Term(both, step % 2, misfits, signs * (1 - right), right * (1 - right), jacobian)
            if before:
                gaps = (odds[:, :count] - before[0]).clip(_LEAST_GAP)
                rates = np.where(gaps > _LEAST_GAP, 1 / np.expm1(gaps), 0)
                by_state = jacobian[..., :count] - before[1]
                yield _Term(own, 2, -np.log(-np.expm1(-gaps)), rates, rates * (1 + rates), by_state)
            before = odds[:, count:], jacobian[..., count:]

    def _rows(self, stage: int) -> slice:
        return slice(self.starts[stage], self.starts[stage + 1])

    def _inner(self, states: Floats, step: int) -> Floats:
        thetas, links = np.split(states, [states.shape[1] - len(LINK)], axis=1)
        return np.hstack([self.family.of_step(thetas, step), links])
