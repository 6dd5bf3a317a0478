"""The one-line test for a plugin's author."""

from itertools import islice, product

import numpy as np

from hotpot_core.angle import Points, best_angle, turn
from hotpot_core.boundary import Boundary
from hotpot_core.discovery import get_boundary, list_boundaries, list_diagrams
from hotpot_core.errors import CurveError
from hotpot_core.gaps import find_gap
from hotpot_core.placing import Placement, placed
from hotpot_core.proofs import check_boundary

_PLANTED = (-130.0, -60.0, 25.0, 100.0)


def assert_conforms(name: str) -> None:
    """Raise AssertionError, with the cause, unless the installed curve is fit to publish.

    It must be discovered, be finite on [-2, 2] across its parameters' bounds, not be refuted
    as continuous or as having its claimed symmetry, and give back a planted angle.

    Parameters
    ----------
    name : str
        The name of an installed curve or closed shape.

    Examples
    --------
    >>> assert_conforms("sigmoid")
    """
    if name in set(list_diagrams()) - set(list_boundaries()):
        raise TypeError(f"Test a diagram by: assert not hotpot.check_diagram({name!r}).faults")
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
        if boundary.is_condition:
            if np.isnan(boundary.margin(grid[::10], grid[::10, None], values)).any():
                return [f"it is undefined in places with {values}"]
            continue
        low, high = boundary.interval.edges(values)
        y = boundary(grid, **values)
        bad = grid[np.isnan(y) | (np.isinf(y) & (low < grid) & (grid < high))]
        gap = f"is not finite at x = {bad[0]:g}" if len(bad) else find_gap(boundary, values, -2, 2)
        if gap:
            return [f"it {gap} with {values}"]
    return []


def _missed_angles(boundary: Boundary) -> list[str]:
    side, grid = 1.4, np.linspace(-2, 2, 201)
    if not boundary.is_condition:  # so that the curve crosses the square
        side = max(side, 2 * np.hypot(grid, boundary(grid)).min())
    shape = placed(boundary, boundary.defaults, Placement(), 2**0.5 * side)
    first, second = np.random.default_rng(0).uniform(-side, side, (2, 2000))
    faults = []
    for planted in _PLANTED:
        (a, b), (c, d) = turn(planted, (1, 1))
        points = Points((first, second), boundary(a * first + b * second, c * first + d * second))
        found = best_angle(points, shape)
        if not min(points.class_weights):
            return ["it leaves every test point on one side"]
        if (
            found.correct != len(points)
            or abs(points.score(shape, found.angle)) not in points.class_weights
        ):
            faults.append(f"planted at {planted:g} degrees, it was found at {found.angle:g}")
    return faults
