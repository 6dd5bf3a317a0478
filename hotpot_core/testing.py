"""The one-line test for a plugin's author."""

from functools import partial
from itertools import islice, product

import numpy as np

from hotpot_core.angle import Points, best_angle, turn
from hotpot_core.boundary import Boundary
from hotpot_core.errors import CurveError
from hotpot_core.gaps import find_gap
from hotpot_core.proofs import check_boundary
from hotpot_core.registry import get_boundary

_PLANTED = (-130.0, -60.0, 25.0, 100.0)


def assert_conforms(name: str) -> None:
    """Raise AssertionError, with the cause, unless the installed curve is fit to publish.

    It must be discovered, be finite on [-2, 2] across its parameters' bounds, not be refuted
    as continuous or as having its claimed symmetry, and give back a planted angle.

    Examples
    --------
    >>> assert_conforms("sigmoid")
    """
    try:
        boundary = get_boundary(name)
        report = check_boundary(boundary)
        faults = report.faults or _infinite_values(boundary) or _missed_angles(boundary)
    except CurveError as error:
        raise AssertionError(f"{name} does not conform. {error}") from None
    if faults:
        raise AssertionError(f"{name} does not conform: {'; '.join(faults)}")


def _infinite_values(boundary: Boundary) -> list[str]:
    grid = np.linspace(-2, 2, 2001)
    choices = [(p.value, *filter(np.isfinite, p.bounds)) for p in boundary.params.values()]
    for setting in islice(product(*choices), 243):
        values = dict(zip(boundary.params, setting, strict=True))
        low, high = boundary.interval.edges(values)
        y = boundary(grid, **values)
        bad = grid[np.isnan(y) | (np.isinf(y) & (low < grid) & (grid < high))]
        gap = f"is not finite at x = {bad[0]:g}" if len(bad) else find_gap(boundary, values, -2, 2)
        if gap:
            return [f"it {gap} with {values}"]
    return []


def _missed_angles(boundary: Boundary) -> list[str]:
    curve = partial(boundary, **boundary.defaults)
    grid = np.linspace(-2, 2, 201)
    side = max(1.4, 2 * np.hypot(grid, curve(grid)).min())  # so that the curve crosses the square
    first, second = np.random.default_rng(0).uniform(-side, side, (2, 2000))
    faults = []
    for planted in _PLANTED:
        (a, b), (c, d) = turn(planted, (1, 1))
        points = Points((first, second), c * first + d * second <= curve(a * first + b * second))
        found = best_angle(points, curve)
        if not min(points.class_weights):
            return ["it leaves every test point on one side"]
        if points.score(curve, found.angle) != points.class_weights[1]:
            faults.append(f"planted at {planted:g} degrees, it was found at {found.angle:g}")
    return faults
