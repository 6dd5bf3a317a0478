"""Place a shape: screen many placements, race the best, and look again if it comes close."""

import numpy as np

from hotpot.learning.samples.sample import Sample
from hotpot.learning.search.descent import Estimate
from hotpot.learning.search.racing import race, refine
from hotpot.learning.search.turned.base import Turned
from hotpot.learning.search.turned.condition import TurnedCondition
from hotpot.learning.search.turned.curve import TurnedCurve
from hotpot_core import Boundary, CurveError

#: The screened placements that are raced.
_STARTS = 16


def family_for(shape: Boundary) -> type[TurnedCondition] | type[TurnedCurve]:
    return TurnedCondition if shape.is_condition else TurnedCurve


def search_turned(shape: Boundary, sample: Sample) -> list[Estimate]:
    family = family_for(shape)(shape, sample.fine)
    with np.errstate(all="ignore"):
        leaders = race(family, family.starts(sample.coarse, _STARTS, sample.side), sample)
    if np.isinf(leaders[0].loss):
        family.require_defined()
        raise CurveError("It is undefined among the data, however it is placed.")
    return leaders


def look_again(estimate: Estimate, sample: Sample) -> Estimate:
    """Race a placed shape against its near copies, which screening cannot tell from it."""
    family = estimate.family
    assert isinstance(family, Turned)
    with np.errstate(all="ignore"):
        rivals = family.rivals(estimate.theta, sample.fine, _STARTS)
    best = refine(race(family, rivals, sample), sample.fine, sample.rows)
    return best if round(best.loss - estimate.loss, 1) < 0 else estimate
