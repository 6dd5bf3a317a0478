"""Allow, in any fit's draws, for what its loss leaves out."""

from collections.abc import Iterable

import numpy as np

from hotpot.learning.inference.jackknife import widened_for_groups
from hotpot.learning.inference.linearisation import Linearisation
from hotpot_core.arrays import Floats


def widened(offsets: Floats, fit: Linearisation, other_gradients: Iterable[Floats] = ()) -> Floats:
    """Take and return the draws' offsets from the fit, in the boundary's coordinates.

    The loss takes the cloud of true places as known. ``other_gradients`` are those that it has
    with other clouds, and each is turned into a move by one Newton step (Murphy and Topel, 1985).
    """
    if fit.weights.groups is not None:
        offsets = widened_for_groups(offsets, fit)
    if not len(gradients := np.array(list(other_gradients))):
        return offsets
    moves = (gradients - gradients.mean(axis=0)) @ fit.covariance[:, : fit.size]
    shares = np.random.default_rng(1).standard_normal((len(offsets), len(moves)))
    return np.asarray(offsets + shares @ moves / np.sqrt(len(moves) - 1))
