"""The chance that a row's true point lies in each of a rule's fields.

Each column's error is normal, and its true value is possible: a flux, for one, is positive. The
integral is by Sobol's points, which are the same for every row and on every run. For each row they
are turned so that their two most even dimensions lie along the two directions in which its errors
move it in the plane (Imai and Tan, 2006).
"""

from dataclasses import replace
from functools import cache

import numpy as np

from hotpot.data.propagating import UncertainRows
from hotpot.rules import NO_CLASS, Rule
from hotpot_core.arrays import Array, Bools, Floats, Ints

#: Every row gets a few points, and one that has them in two fields gets some more. It gets many if
#: its likeliest field has less than this chance, and the most if this share are impossible, as
#: more than two directions then matter. Each count is a power of two, as Sobol's points need.
_FEW, _SOME, _MANY, _MOST = 256, 1024, 4096, 16384
_NEARLY_SURE, _OFTEN_IMPOSSIBLE = 0.97, 0.1
#: The first few are joined by a ring of this many, at this radius in standard errors. A straight
#: edge that passes outside it takes less than 0.0003.
_RING, _RING_RADIUS = 32, 3.5
#: The points that are prepared at once, which stay in the processor's cache.
_AT_ONCE = 1 << 15


def field_chances(rule: Rule, uncertain: UncertainRows, has_class: Bools) -> Floats:
    """Return a column for each class. A row that lacks a class or an error gets NaN."""
    deviates = _deviates(len(uncertain.errors))
    # No moved copy is on an edge, so none needs the slack for one, which is slow.
    rule = replace(rule, regions=tuple(replace(each, computed=None) for each in rule.regions))
    counts = np.zeros((len(has_class), len(rule.classes) + 1), np.int32)  # NO_CLASS is last
    rows = np.flatnonzero(has_class & uncertain.has_errors)
    counts[rows] = _counts(rule, uncertain, rows, deviates[:, :_FEW])
    reached = counts[rows] + _counts(rule, uncertain, rows, _ring(len(deviates)))
    rows = rows[(np.count_nonzero(reached[:, :-1], axis=1) > 1) | (counts[rows, NO_CLASS] > 0)]
    counts[rows] += _counts(rule, uncertain, rows, deviates[:, _FEW:_SOME])
    rows = rows[counts[rows, :-1].max(axis=1) < _NEARLY_SURE * _SOME]
    counts[rows] += _counts(rule, uncertain, rows, deviates[:, _SOME:_MANY])
    rows = rows[counts[rows, NO_CLASS] > _OFTEN_IMPOSSIBLE * _MANY]
    counts[rows] += _counts(rule, uncertain, rows, deviates[:, _MANY:])
    with np.errstate(invalid="ignore"):
        return np.asarray(counts[:, :-1] / counts[:, :-1].sum(axis=1, keepdims=True))


def _counts(rule: Rule, uncertain: UncertainRows, rows: Ints, deviates: Floats) -> Array:
    """Return how many of each row's moved copies are in each class, and last how many in none."""
    width, copies = len(rule.classes) + 1, deviates.shape[1]
    found, step = np.empty((len(rows), width), np.int32), _AT_ONCE // copies
    for start in range(0, len(rows), step):
        own = rows[start : start + step]
        turns = np.linalg.qr(uncertain.jacobians[own].transpose(0, 2, 1), mode="complete")[0]
        codes = rule.classify(uncertain.moved(own, turns @ deviates)).reshape(len(own), copies)
        cells = codes + (1 + width * np.arange(len(own)))[:, None]
        totals = np.bincount(cells.ravel(), minlength=len(own) * width).reshape(-1, width)
        found[start : start + step] = np.roll(totals, -1, axis=1)
    return found


@cache
def _deviates(count: int) -> Floats:
    """Return standard normal deviates, by error and point."""
    from scipy.special import ndtri
    from scipy.stats.qmc import Sobol

    return np.ascontiguousarray(ndtri(Sobol(count, rng=0, bits=52).random(_MOST)).T)


def _ring(count: int) -> Floats:
    angles = 2 * np.pi * np.arange(_RING) / _RING
    rest = np.zeros((max(count - 2, 0), _RING))
    return np.asarray(_RING_RADIUS * np.vstack([np.cos(angles), np.sin(angles), rest])[:count])
