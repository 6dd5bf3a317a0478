"""Levenberg and Marquardt's method, from many starts at once."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from hotpot.learning.inference.prior import Prior
from hotpot_core.arrays import Floats

#: From states, one to a row, to each one's loss, its gradient, and a positive definite curvature.
Derivatives: TypeAlias = Callable[[Floats], tuple[Floats, Floats, Floats]]

#: The steps of a whole descent, which usually ends far sooner.
MOST_STEPS = 40
#: The descent ends when a step promises to gain less than this, in log-likelihood.
TOLERANCE = 0.01
#: Marquardt's damping: at first, and its factors after a good step and after a bad one.
_DAMPING, _EASED, _TIGHTENED = 0.01, 0.2, 8


def minimise(
    derivatives: Derivatives,
    states: Floats,
    prior: Prior,
    steps: int = MOST_STEPS,
    tolerance: float = TOLERANCE,
    cautious: slice = slice(0),
) -> tuple[Floats, Floats]:
    """Return where each start ends, and its loss.

    The prior gives the bounds, and the coordinates that are fixed. No step changes a ``cautious``
    coordinate by more than 1.
    """
    (low, high), identity = prior.bounds, np.eye(states.shape[1])
    states, going = states.clip(low, high), np.arange(len(states))
    dampings, is_constant = np.full(len(states), _DAMPING), prior.widths == 0
    loss, gradient, information = derivatives(states)
    for _ in range(steps):
        here, slope = states[going], gradient[going]
        is_fixed = np.where(slope > 0, here <= low, here >= high) | is_constant
        is_fixed |= np.isinf(loss[going])[:, None]
        with np.errstate(all="ignore"):
            system = information[going] * (1 + dampings[going, None, None] * identity)
        system += identity * np.finfo(np.float32).eps  # an angle may change nothing
        system = np.where(is_fixed[:, None] | is_fixed[..., None], identity, system)
        slope = np.where(is_fixed, 0, slope)
        move = np.linalg.solve(system, slope[..., None])[..., 0]
        is_going = (move * slope).sum(axis=1) > tolerance
        if not is_going.any():
            break
        move /= np.abs(move[:, cautious]).max(axis=1, keepdims=True, initial=1)
        going, trial = going[is_going], (here - move)[is_going].clip(low, high)
        outcome = derivatives(trial)
        is_better = outcome[0] < loss[going]
        for old, new in zip((states, loss, gradient, information), (trial, *outcome), strict=True):
            old[going[is_better]] = new[is_better]
        dampings[going] *= np.where(is_better, _EASED, _TIGHTENED)
    return states, loss
