"""Screen many guesses, descend from the best, and mend the leaders a piece at a time."""

import numpy as np
import sympy as sp

from hotpot.learning.inference.optimizer import MOST_STEPS
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.link import SHARPNESS
from hotpot.learning.samples.sample import Sample
from hotpot.learning.search.descent import Estimate, descend, with_links
from hotpot.learning.search.family import agreement, lowest, subject_of
from hotpot.learning.search.racing import LEADERS_KEPT, STRONG_EVIDENCE, race, refine, separate
from hotpot.learning.search.upright.canonical import canonical_values
from hotpot.learning.search.upright.family import Upright
from hotpot.learning.search.upright.formula import Formula, formula_for
from hotpot.learning.search.upright.guesses import guesses
from hotpot.learning.search.upright.line import Line, line_basis
from hotpot.learning.search.upright.regression import regress
from hotpot.rules import Region
from hotpot_core import Boundary, CurveError
from hotpot_core.arrays import Floats

MAX_PARAMS = 12
#: Guesses, times the square of the parameters that a regression cannot solve for; least and most.
_GUESSES, _FEWEST_GUESSES, _MOST_GUESSES = 250, 25, 2000
#: The guesses that are raced of each kind: as they were drawn, and solved by regression.
_STARTS = 6
#: The chance that a fresh guess takes a parameter from a leader, as in differential evolution.
_CROSSOVER = 1 / 3
#: Coordinates are laid about the leader again, at most so many times, until it moves this little.
_MOST_RECENTRINGS, _SETTLED_MOVE = 6, 0.1
#: Noise cannot multiply a curve that is not positive at this share of the rows.
_MOST_NOT_POSITIVE = 0.1
#: How many times the rows outside a union are counted, to keep its parts from bridging a gap.
_OUTSIDE_WEIGHT = 10


def search_upright(shape: Boundary, sample: Sample) -> Estimate:
    """Return the best values that are found. The search is seeded, but not certain."""
    if len(shape.free) > MAX_PARAMS:
        raise CurveError(
            f"The curve has {len(shape.free)} free parameters; the limit is {MAX_PARAMS}."
        )
    formula = formula_for(shape, sample.scaled)
    basis = None if sample.side else line_basis(shape)
    with np.errstate(all="ignore"):
        if basis is not None:
            line = Line(shape, basis, sample.fine)
            leaders = [
                refine(race(line, line.start(sample.coarse), sample), sample.fine, sample.rows)
            ]
        elif shape.free:
            leaders = _leaders(formula, sample)
        else:
            leaders = _as_it_stands(formula, sample)
        if shape.free and leaders and shape.is_condition and shape.expr.has(sp.Or):
            leaders = _with_purer(formula, leaders, sample)
    if not leaders or np.isinf(leaders[0].loss):
        formula.require_defined(shape.defaults, sample.points)  # which names the place, if it can
        raise CurveError("No parameter values were found that keep it defined among the data.")
    found = _settle(formula, leaders, sample, False) if basis is None else leaders[0]
    if separate(found).errors and _may_be_proportional(found, sample):
        rival = _settle(formula, [found, *leaders], sample, True)
        is_better = rival.log_evidence > found.log_evidence + STRONG_EVIDENCE
        if is_better and _may_be_proportional(rival, sample):
            return rival
    return found


def _may_be_proportional(estimate: Estimate, sample: Sample) -> bool:
    """The blur may be a share of a feature if that, and the curve, are positive and vary widely."""
    (shape, values, *_), points = estimate.located, sample.coarse
    if not (subject := subject_of(shape)):
        return False
    (place, side), (low, high) = subject, sample.extent[subject[0]]
    curve = points.columns[place] + side * Region(shape, values).margin(points.columns)
    return bool(
        0 < low < high / 2
        and np.average(curve <= 0, weights=np.abs(points.votes)) < _MOST_NOT_POSITIVE
    )


def _as_it_stands(formula: Formula, sample: Sample) -> list[Estimate]:
    family = Upright(formula, np.zeros((2, 0)), np.array([1.0, -1.0]), sample.coarse)
    posterior = Posterior(family, sample.fine, sample.rows)
    states = with_links(posterior, family.origins)
    _require_division(formula, posterior.margins(states)[:1], "as it stands")
    return descend(posterior, states[[posterior.errors(states).argmin()]], MOST_STEPS)


def _leaders(formula: Formula, sample: Sample) -> list[Estimate]:
    """Race guesses in rounds, until as many rounds as the boundary has pieces gain nothing."""
    is_solved = formula.is_linear & (len(formula.shape.edges) == 1)
    searched, pieces = int(np.count_nonzero(~is_solved)), len(formula.pieces)
    count = int(np.clip(_GUESSES * searched**2, _FEWEST_GUESSES, _MOST_GUESSES))
    random, patience = np.random.default_rng(0), max(searched // 2 + pieces - 1, 0)
    leaders: list[Estimate] = []
    idle = 0
    for _ in range(1 + 2 * patience):
        candidates = guesses(formula, sample.coarse, count, random)
        if leaders:
            candidates = _crossed(formula, leaders, candidates, random)
        found = _race(formula, candidates, sample)
        if leaders and (not found or found[0].loss > leaders[0].loss - 1):
            idle += 1
        else:
            idle = 0
        leaders = sorted([*leaders, *found], key=_loss)[:LEADERS_KEPT]
        if idle >= patience or (leaders and not separate(leaders[0]).errors):
            break
    return leaders


def _with_purer(formula: Formula, leaders: list[Estimate], sample: Sample) -> list[Estimate]:
    """One part of a union may bridge the gap between two. It cannot if those rows count more."""
    if not separate(leaders[0]).errors:
        return leaders
    favour = 1 / _OUTSIDE_WEIGHT if leaders[0].located.positive_is_inside else _OUTSIDE_WEIGHT
    purer = _leaders(formula, sample.favouring(favour))
    return sorted(
        [*leaders, *(refine([each], sample.coarse, sample.rows) for each in purer)], key=_loss
    )


def _loss(estimate: Estimate) -> float:
    return round(estimate.loss, 2)


def _settle(
    formula: Formula, leaders: list[Estimate], sample: Sample, is_proportional: bool
) -> Estimate:
    """Descend in coordinates about the leaders, and again, since they suit only that place."""
    for _ in range(_MOST_RECENTRINGS):
        located = [canonical_values(each.located, sample.coarse) for each in leaders]
        anchors = np.array([[each.values[name] for name in formula.shape.free] for each in located])
        sides = np.array([1.0 if each.positive_is_inside else -1.0 for each in located])
        family = Upright(formula, anchors, sides, sample.coarse, is_proportional)
        posterior, points = Posterior(family, sample.fine, sample.rows), sample.coarse
        states = np.hstack([family.origins, [each.state[SHARPNESS:] for each in leaders]])
        moved = [Estimate(posterior, state, np.nan) for state in states]
        for before, after in zip(leaders, moved, strict=True):  # the margins have another scale
            sizes = [np.median(np.abs(each.margin(points))) for each in (before, after)]
            if np.all(sizes):
                after.state[SHARPNESS] += np.log(np.divide(*sizes))
        leaders = [refine(moved, sample.fine, sample.rows)]
        if np.abs(leaders[0].theta[1:]).max(initial=0) < _SETTLED_MOVE:
            break
    return leaders[0]


def _race(formula: Formula, candidates: Floats, sample: Sample) -> list[Estimate]:
    points = sample.coarse
    candidates = candidates[~np.broadcast_to(formula.is_broken(candidates), len(candidates))]
    if not len(candidates):
        return []
    differences, _, _, scales = formula.surveyed(candidates, points)
    margins = formula.margins(differences, scales)
    _require_division(formula, margins, "with every value that was tried")
    scores = agreement(margins, points)
    sides = np.where(sample.side, float(sample.side), np.copysign(1, scores))
    best = lowest(-sides * scores, 2 * _STARTS)
    anchors, sides = candidates[best], sides[best]
    if len(differences) == 1 and formula.is_linear.any():
        solved, solved_sides = regress(formula, candidates, points, _STARTS)
        is_allowed = solved_sides != -sample.side
        anchors = np.vstack([solved[is_allowed], anchors[:_STARTS]])
        sides = np.append(solved_sides[is_allowed], sides[:_STARTS])
    family = Upright(formula, anchors, sides, points)
    return race(family, family.origins, sample)


def _require_division(formula: Formula, margins: Floats, how: str) -> None:
    """Refuse a condition that holds for all the rows, or for none, whatever is done."""
    is_full = bool((margins >= 0).all())
    if len(formula.shape.variables) > 1 and (is_full or (margins < 0).all()):
        state = "covers the plane" if is_full else "is empty"
        raise CurveError(f"The condition {state} as far as the data reach, {how}.")


def _crossed(
    formula: Formula, leaders: list[Estimate], fresh: Floats, random: np.random.Generator
) -> Floats:
    """Give each fresh guess a leader's values, apart from one part's or some parameters'.

    Descent cannot revive a side of a wedge that has been pushed out of the data.
    """
    known = np.vstack([each.family.parameters(each.theta[None]) for each in leaders])
    parents = known[random.integers(len(known), size=len(fresh))]
    if len(formula.pieces) < 2:
        return np.where(random.random(fresh.shape) < _CROSSOVER, parents, fresh)
    groups = [formula.shape.expr, *formula.shape.expr.atoms(sp.And, sp.Or), *formula.pieces]
    owners = np.unique(
        [[name in map(str, part.free_symbols) for name in formula.shape.free] for part in groups],
        axis=0,
    )
    return np.where(owners[random.integers(len(owners), size=len(fresh))], fresh, parents)
