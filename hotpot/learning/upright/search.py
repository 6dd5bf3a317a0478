"""Screen many guesses, descend from the best, and mend the leaders a comparison at a time."""

import numpy as np

from hotpot.learning.family import Located, Starts, agreement
from hotpot.learning.likelihood import SHARPNESS, Estimate, Likelihood
from hotpot.learning.logistic import logistic
from hotpot.learning.search import Sample, finished, raced
from hotpot.learning.upright.canonical import canonical_values
from hotpot.learning.upright.family import Upright
from hotpot.learning.upright.formula import Formula
from hotpot.learning.upright.guesses import guesses
from hotpot_core import Boundary, CurveError
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats
from hotpot_core.gaps import require_unbroken

MAX_PARAMS = 12
#: Guesses for each parameter that a regression cannot solve for, and at most.
_GUESSES, _MOST_GUESSES = 250, 2000
_STARTS = 6


def search_upright(shape: Boundary, sample: Sample) -> Estimate:
    """Return the best values that are found. The search is seeded, but not certain."""
    if len(shape.free) > MAX_PARAMS:
        raise CurveError(
            f"The curve has {len(shape.free)} free parameters; the limit is {MAX_PARAMS}."
        )
    formula, random = Formula(shape, sample.points), np.random.default_rng(0)
    if not shape.free:
        family = Upright(formula, np.zeros((2, 0)), np.array([1.0, -1.0]), sample.coarse)
        likelihood = Likelihood(family, sample.fine, sample.worth)
        return min(
            likelihood.ranked(likelihood.retuned(family.origins), 0, 0), key=lambda e: e.errors
        )
    is_solved = formula.is_linear & (len(formula.expressions) == 1)
    searched = int(np.count_nonzero(~is_solved))
    count = min(_GUESSES * max(searched, 0.4) ** 2, _MOST_GUESSES)
    leaders: list[Estimate] = []
    for _ in range(1 + min(searched // 2, 4) + (len(formula.expressions) > 1)):
        candidates = guesses(formula, sample.coarse, int(count), random)
        if leaders:
            candidates = _crossed(formula, leaders, candidates, random)
        leaders = sorted(
            [*leaders, *_raced(formula, candidates, sample)], key=lambda e: round(e.cost, 2)
        )[:3]
        if leaders and not leaders[0].errors and len(formula.expressions) == 1:
            break
    if not leaders or np.isinf(leaders[0].loss):
        if not shape.is_condition:
            require_unbroken(
                shape, shape.defaults, *formula.ends
            )  # which names the place, if it can
        raise CurveError("No parameter values were found that keep it defined among the data.")
    best = finished(_anchored(leaders, sample.coarse), sample)
    for _ in range(4):  # coordinates suit only the place where they were made
        before, best = best, finished(_anchored([best], sample.coarse), sample)
        if before.loss - best.loss < 0.05:
            break
    return best


def _candidates(found: list[Located]) -> tuple[Floats, Floats]:
    """Return the free parameters' values, and the sides."""
    values = [[each.values[name] for name in each.shape.free] for each in found]
    return np.array(values), np.array([1.0 if each.positive_is_inside else -1.0 for each in found])


def _anchored(estimates: list[Estimate], points: Points) -> list[Estimate]:
    """Return the same boundaries, in fresh coordinates about themselves."""
    old = estimates[0].family
    assert isinstance(old, Upright)
    located = [canonical_values(each.located, points) for each in estimates]
    family, found = Upright(old.formula, *_candidates(located), points), []
    for origin, scales, each in zip(family.origins, family.scales, estimates, strict=True):
        assert isinstance(each.family, Upright)
        state = np.append(origin, each.state[SHARPNESS:])
        state[SHARPNESS] += np.log(each.family.scales[int(each.state[0])] / scales).mean()
        found.append(Estimate(family, state, each.loss, each.errors))
    return found


def _raced(formula: Formula, candidates: Floats, sample: Sample) -> list[Estimate]:
    points = sample.coarse
    candidates = candidates[
        np.broadcast_to(np.logical_not(formula.is_broken(candidates)), len(candidates))
    ]
    if not len(candidates):
        return []
    differences, _, _, scales = formula.surveyed(candidates, points)
    margins = formula.margins(differences, scales)
    scores = agreement(margins, points)
    best = np.argsort(-np.abs(scores), kind="stable")[: 2 * _STARTS]
    anchors, sides = candidates[best], np.where(scores[best] < 0, -1.0, 1.0)
    if len(formula.expressions) == 1 and formula.is_linear.any():
        solved, solved_sides = _regressed(formula, candidates, points)
        anchors = np.vstack([solved, anchors[:_STARTS]])
        sides = np.append(solved_sides, sides[:_STARTS])
    family = Upright(formula, anchors, sides, points)
    split = max(len(anchors) - _STARTS // 2, 1)
    return raced(family, Starts(family.origins[:split], family.origins[split:]), sample)


def _regressed(formula: Formula, candidates: Floats, points: Points) -> tuple[Floats, Floats]:
    """Solve for the linear parameters by logistic regression; return the best, with their sides."""
    is_linear = formula.is_linear
    candidates = np.where(is_linear, 0, candidates[: 1 if is_linear.all() else None])
    base = formula.differences(candidates, points.columns, inset=1e-3)[0]
    with np.errstate(all="ignore"):
        # Each term is measured by a step as large as the rest, so that rounding cannot swamp it.
        terms, steps = [], []
        for unit in np.eye(len(is_linear))[is_linear]:
            step = np.ones((len(candidates), 1))
            for _ in range(2):
                term = (
                    formula.differences(candidates + step * unit, points.columns, inset=1e-3)[0]
                    - base
                )
                ratio = (np.abs(base).max(axis=1) / np.abs(term).max(axis=1))[:, None]
                taken, step = step, step * np.where(ratio > 1e4, ratio.clip(max=1e100), 1)
                if (step == taken).all():
                    break
            terms.append(term)
            steps.append(taken)
        design = np.stack([*terms, base], axis=1)
        is_finite = (np.abs(design) < 1e150).all(axis=(1, 2))
        design, transform = _whitened(np.where(is_finite[:, None, None], design, 0))
        rows = np.argsort(
            logistic(design.astype(np.float32), points.votes, steps=1)[1].round(5), kind="stable"
        )
        rows = rows[is_finite[rows]][: 8 * _STARTS]
        coefficients, losses = logistic(design[rows], points.votes, steps=9)
        coefficients = (coefficients[:, None] @ transform[rows])[:, 0]
        solved = candidates[rows]
        solved[:, is_linear] = coefficients[:, :-1] / coefficients[:, -1:] * np.hstack(steps)[rows]
    best = np.argsort(losses.round(5), kind="stable")
    best = best[np.isfinite(solved[best]).all(axis=1)][:_STARTS]
    return solved[best], np.sign(coefficients[best, -1])


def _whitened(design: Floats) -> tuple[Floats, Floats]:
    """Make the terms orthonormal, by Gram and Schmidt's method; return them and the transform."""
    count, terms, points = design.shape
    design, transform = design.copy(), np.tile(np.eye(terms), (count, 1, 1))
    for _ in range(3):
        for i in range(terms):
            before = np.linalg.norm(design[:, i], axis=1)
            overlaps = (design[:, :i] @ design[:, i, :, None]).transpose(0, 2, 1) / points
            for matrix in (design, transform):
                matrix[:, i] -= (overlaps @ matrix[:, :i])[:, 0]
            size = np.linalg.norm(design[:, i], axis=1)
            factor = np.where(size > 1e-13 * before, points**0.5 / size, 0)[:, None]
            design[:, i] *= factor
            transform[:, i] *= factor
        # Shrinking a long row changes no sign, and rows near a pole lose their sway.
        design /= np.sqrt(np.einsum("ctp,ctp->cp", design, design) / terms).clip(1)[:, None]
    return design, transform


def _crossed(
    formula: Formula, leaders: list[Estimate], fresh: Floats, random: np.random.Generator
) -> Floats:
    """Give each fresh guess a leader's values, apart from one comparison's or some parameters'.

    Descent cannot revive a side of a wedge that has been pushed out of the data.
    """
    parents = _candidates([each.located for each in leaders])[0][
        random.integers(len(leaders), size=len(fresh))
    ]
    if len(formula.expressions) == 1:
        return np.where(random.random(fresh.shape) < 0.7, fresh, parents)
    owners = np.array(
        [
            [name in map(str, e.free_symbols) for name in formula.shape.free]
            for e in formula.expressions
        ]
    )
    is_fresh = owners[random.integers(len(owners), size=len(fresh))]
    return np.where(is_fresh | (random.random((len(fresh), 1)) < 0.2), fresh, parents)
