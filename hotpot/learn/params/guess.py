"""The global stage: search the nonlinear parameters, and solve for the linear ones.

For each guess at the others, the linear parameters are a logistic regression. That is what
lets a*x + b be found when x is near 1e9, where the valley is far too narrow to search.
"""

import numpy as np

from hotpot.learn.params.search import WORST, Search, evolve
from hotpot_core import Param
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats


def best_guess(search: Search) -> Floats | None:
    """Return the likeliest candidate, or None if none is a curve across the data."""
    searched, genes = np.count_nonzero(~search.is_linear), np.zeros((1, 0))

    def loss(genes: Floats) -> Floats:
        return _completed(search, genes, search.coarse)[1]

    if searched:
        size = 24 * searched + 40
        start = np.random.default_rng(0).random((12 * size, searched))
        start = start[np.argsort(loss(start), kind="stable")[:size]]
        genes = evolve(loss, start, (0, 1), rounds=40)[:12]
    leaders, losses = _completed(search, genes, search.fine)
    return leaders[losses.argmin()] if losses.min() < WORST else None


def _decoded(search: Search, gene: Floats, param: Param) -> Floats:
    """Map [0, 1] onto the values a parameter may plausibly take, given the data's units."""
    part, t = np.divmod(gene.clip(0, 1 - 1e-12) * 8, 1)
    t = 2 * t - 1
    wide, (x, y), (dx, dy) = np.sinh(5 * t) / 5, search.centre, search.scale
    # A place along x or y, a length or rate along x, a pure number, or any magnitude at all.
    guesses = [x + dx * wide, -x + dx * wide, y + dy * wide, dx * wide, wide / dx, 2 * wide]
    guesses += [10 ** (12 * t), -(10 ** (12 * t))]
    value: Floats = np.choose(part.astype(int), guesses)
    low, high = param.bounds
    if np.isfinite(high - low):
        inside = low + (high - low) * (t + 1) / 2
    else:
        inside = 2 * (low if np.isfinite(low) else high) - value
    return np.where((low <= value) & (value <= high), value, inside)


def _completed(search: Search, genes: Floats, points: Points) -> tuple[Floats, Floats]:
    """Give each guess its best linear parameters; return the candidates and their losses."""
    is_linear = search.is_linear
    candidates = np.zeros((len(genes), len(is_linear)))
    for gene, column in zip(genes.T, np.flatnonzero(~is_linear), strict=True):
        candidates[:, column] = _decoded(search, gene, search.params[column])
    x, y = points.columns
    base = search.heights(candidates, x, inset=1e-3)
    units = np.eye(len(is_linear))[is_linear]
    terms = [search.heights(candidates + unit, x, inset=1e-3) - base for unit in units]
    design = np.stack([*terms, base - y], axis=2)
    is_bad = ~(np.abs(design) < 1e150).all(axis=(1, 2))
    design[is_bad] = 0
    coefficients, losses = _logistic(design, points)
    candidates[:, is_linear] = coefficients[:, :-1] / coefficients[:, -1:]
    is_bad |= ~np.isfinite(candidates).all(axis=1) | search.is_broken(candidates)
    return candidates, np.where(is_bad, WORST, losses)


def _logistic(design: Floats, points: Points) -> tuple[Floats, Floats]:
    """Fit a stack of logistic regressions through the origin; return coefficients and losses."""
    share = np.abs(points.votes) / np.abs(points.votes).sum()
    count = design.shape[2]
    transform = np.eye(count) / (np.abs(design).max(axis=1)[:, None] + 1e-300)
    design = design @ transform * np.sign(points.votes)[:, None]
    # Whiten, and shrink long rows. Neither changes a sign, and rows near a pole lose their sway.
    for _ in range(4):
        _, sizes, turn = np.linalg.svd(design * np.sqrt(share)[:, None], full_matrices=False)
        whitening = turn.transpose(0, 2, 1) / np.where(sizes > 1e-13, sizes, np.inf)[:, None]
        design, transform = design @ whitening, transform @ whitening
        design /= np.maximum(np.linalg.norm(design, axis=2, keepdims=True) / count**0.5, 1)
    ridge, beta = 1e-5, np.zeros((len(design), design.shape[2], 1))
    for _ in range(9):
        wrong = 1 / (1 + np.exp((design @ beta).clip(-40, 40)))
        weighted = (design * (share[:, None] * wrong)).transpose(0, 2, 1)
        stiffness = weighted @ (design * (1 - wrong)) + ridge * np.eye(design.shape[2])
        beta += np.linalg.solve(stiffness, weighted.sum(axis=2, keepdims=True) - ridge * beta)
    losses = np.logaddexp(0, -(design @ beta)[..., 0]) @ share
    return (transform @ beta)[..., 0], np.minimum(losses, 1.0)
