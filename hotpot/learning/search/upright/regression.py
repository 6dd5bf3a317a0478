"""Solve for a formula's linear parameters by logistic regression, given guesses at the rest."""

import numpy as np

from hotpot.learning.search.family import lowest
from hotpot.learning.search.screening import RANKING_STEPS, logistic
from hotpot.learning.search.upright.formula import LONG_STEP, Formula
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: How far inside its domain a curve is held, in scaled units, so that a pole's term stays modest.
_DOMAIN_INSET = 1e-3
#: The longest step that measures a term: enough for any physical constant, with a finite square.
_LONGEST_STEP = 1e84
#: For each candidate that is wanted, this many go on from one Newton step to the rest.
_SHORTLIST = 7
#: A term with less than this share of its length left is a sum of the others, but for rounding.
_DEPENDENT = 1e-13
#: Shrinking long rows spoils the orthogonality, so the terms are whitened this many times.
_PASSES = 3


def regress(formula: Formula, guesses: Floats, points: Points, count: int) -> tuple[Floats, Floats]:
    """Return the best candidates, with the side of each on which the positive class lies."""
    is_linear = formula.is_linear
    candidates = np.where(is_linear, 0, guesses[: 1 if is_linear.all() else None])

    def difference(values: Floats) -> Floats:
        return np.asarray(formula.differences(values, points.columns, inset=_DOMAIN_INSET)[0])

    base, terms, steps = difference(candidates), [], []
    for unit in np.eye(len(is_linear))[is_linear]:
        # Each term is measured by a step as large as the rest, so that rounding cannot swamp it.
        step = np.ones((len(candidates), 1))
        term = difference(candidates + unit) - base
        ratio = (np.abs(base).max(axis=1) / np.abs(term).max(axis=1))[:, None]
        if (is_swamped := ratio * LONG_STEP > 1).any():
            step = np.where(is_swamped, ratio.clip(max=_LONGEST_STEP), 1)
            term = difference(candidates + step * unit) - base
        terms.append(term)
        steps.append(step)
    design = np.stack([*terms, base], axis=1)
    is_finite = np.isfinite(np.square(design).sum(axis=(1, 2)))
    design, transform = _whitened(np.where(is_finite[:, None, None], design, 0))
    losses = logistic(design.astype(np.float32), points.votes, steps=1)[1]
    rows = lowest(np.where(is_finite, losses, np.inf), _SHORTLIST * count)
    coefficients, losses = logistic(design[rows], points.votes, RANKING_STEPS)
    coefficients, solved = (coefficients[:, None] @ transform[rows])[:, 0], candidates[rows]
    solved[:, is_linear] = coefficients[:, :-1] / coefficients[:, -1:] * np.hstack(steps)[rows]
    best = lowest(losses, len(losses))
    best = best[np.isfinite(solved[best]).all(axis=1)][:count]
    return solved[best], np.sign(coefficients[best, -1])


def _whitened(design: Floats) -> tuple[Floats, Floats]:
    """Make the terms orthonormal, by Gram and Schmidt's method; return them and the transform."""
    count, terms, points = design.shape
    design, transform = design.copy(), np.tile(np.eye(terms), (count, 1, 1))
    for _ in range(_PASSES):
        for i in range(terms):
            before = np.linalg.norm(design[:, i], axis=1)
            overlaps = (design[:, :i] @ design[:, i, :, None]).transpose(0, 2, 1) / points
            for matrix in (design, transform):
                matrix[:, i] -= (overlaps @ matrix[:, :i])[:, 0]
            size = np.linalg.norm(design[:, i], axis=1)
            factor = np.where(size > _DEPENDENT * before, np.sqrt(points) / size, 0)[:, None]
            design[:, i] *= factor
            transform[:, i] *= factor
        # Shrinking a long row changes no sign, and rows near a pole lose their sway.
        design /= np.sqrt(np.einsum("ctp,ctp->cp", design, design) / terms).clip(1)[:, None]
    return design, transform
