"""Made-up data with a known boundary."""

from typing import Any

import numpy as np

from hotpot.rules import Region
from hotpot_core import CurveError, InputError
from hotpot_core.arrays import Floats, Ints
from hotpot_core.discovery import as_boundary
from hotpot_core.gaps import require_unbroken
from hotpot_core.placing import Placement


def make_hotpot(
    n: int = 500,
    boundary: Any = "sigmoid",
    angle: float = -60.0,
    noise: float = 0.0,
    random_state: int | np.random.Generator | np.random.RandomState | None = None,
) -> tuple[Floats, Ints]:
    """Make points in the square from -1 to 1, labelled by a turned shape.

    Parameters
    ----------
    n : int
    boundary : any curve argument
    angle : float
        Degrees anticlockwise.
    noise : float
        The chance that a label is flipped. At 0.5 the labels are random.
    random_state : int or NumPy generator, optional

    Returns
    -------
    X, y
        Uniform points, and 1 for those below the curve or inside the condition.

    Examples
    --------
    >>> X, y = make_hotpot(200, angle=30, noise=0.1, random_state=0)
    >>> X.shape, y.shape
    ((200, 2), (200,))
    """
    if not isinstance(n, int | np.integer) or n < 1:
        raise InputError(f"n must be a whole number from 1 up, not {n!r}.")
    if not (0 <= noise <= 1 and np.isfinite(angle)):
        raise InputError(f"noise must be from 0 to 1 and angle finite, not {noise} and {angle}.")
    curve = as_boundary(boundary)
    require_unbroken(curve, curve.defaults, -(2**0.5), 2**0.5)
    is_legacy = isinstance(random_state, np.random.RandomState)
    random: Any = random_state if is_legacy else np.random.default_rng(random_state)
    X = random.uniform(-1, 1, (n, 2))
    margin = Region.placed(curve, curve.defaults, Placement(angle=angle)).margin((X[:, 0], X[:, 1]))
    if np.isnan(margin).any():
        raise CurveError("The condition is undefined in part of the square.")
    return X, ((margin >= 0) != (random.random(n) < noise)).astype(int)
