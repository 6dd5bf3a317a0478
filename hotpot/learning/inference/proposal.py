"""A mixture of Student's t distributions, fitted to draws so as to propose more like them."""

from typing import NamedTuple

import numpy as np

from hotpot_core.arrays import Floats

#: A proposal needs tails at least as heavy as its target's, so each t has few degrees of freedom.
_DEGREES = 4
#: Rounds of expectation and maximisation. A rough fit costs only some rejected steps.
_ITERATIONS = 10


class Mixture(NamedTuple):
    shares: Floats
    means: Floats
    #: Cholesky factors of the components' scale matrices, and their inverses.
    roots: Floats
    inverses: Floats

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        own = random.choice(len(self.shares), count, p=self.shares)
        steps = np.einsum("cij,cj->ci", self.roots[own], random.normal(size=self.means[own].shape))
        lengths = np.sqrt(_DEGREES / random.chisquare(_DEGREES, (count, 1)))
        return np.asarray(self.means[own] + steps * lengths)

    def parts(self, points: Floats) -> tuple[Floats, Floats]:
        """Return, by component and point, the log density less a constant, and the t's weight."""
        z = self.inverses @ (points.T - self.means[..., None])
        lengths, power = _DEGREES + np.einsum("kdp,kdp->kp", z, z), _DEGREES + points.shape[1]
        levels = np.log(self.shares) + np.log(np.einsum("kdd->kd", self.inverses)).sum(axis=1)
        return levels[:, None] - power / 2 * np.log(lengths), power / lengths

    def memberships(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the log of each point's density, and of each component's share in that."""
        logs = self.parts(points)[0]
        densities = logs.max(axis=0) + np.log(np.exp(logs - logs.max(axis=0)).sum(axis=0))
        return densities, logs - densities


def fit_mixture(points: Floats, count: int, random: np.random.Generator) -> Mixture:
    """Fit by expectation and maximisation (Peel and McLachlan, 2000)."""
    width = points.shape[1]
    spreads = np.diff(np.quantile(points, [0.25, 0.75], axis=0), axis=0)[0]
    floor = np.diag(spreads**2 * np.finfo(np.float32).eps + np.finfo(float).eps ** 2)
    means = points[random.choice(len(points), count)]
    scales = np.tile(np.diag(spreads**2) + floor, (count, 1, 1))
    shares = np.full(count, 1 / count)
    for _ in range(_ITERATIONS):
        roots = np.linalg.cholesky(scales)
        mixture = Mixture(shares, means, roots, np.linalg.inv(roots))
        logs, precisions = mixture.parts(points)
        responsibilities = np.exp(logs - logs.max(axis=0))
        responsibilities /= responsibilities.sum(axis=0)
        # Each keeps some of its last self, so that one with few points does not collapse.
        weights, sizes = responsibilities * precisions, responsibilities.sum(axis=1) + width
        means = (weights @ points + means) / (weights.sum(axis=1, keepdims=True) + 1)
        offsets = points - means[:, None]
        scatter = (offsets * weights[..., None]).transpose(0, 2, 1) @ offsets
        scales, shares = (
            (scatter + width * scales) / sizes[:, None, None] + floor,
            sizes / sizes.sum(),
        )
    return mixture
