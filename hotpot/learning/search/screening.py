"""Many small logistic regressions at once, to screen starting points."""

import numpy as np

from hotpot.rules import Columns
from hotpot_core.arrays import Array, Floats

#: Newton steps: enough to rank screened starts, and enough to converge on one line.
RANKING_STEPS, _CONVERGING_STEPS = 7, 14


def logistic(design: Array, signed_weights: Floats, steps: int) -> tuple[Floats, Floats]:
    """Fit through the origin, by Newton's method; return coefficients and mean losses.

    ``design`` is by regression, term and point, and its terms should be of about unit size.
    """
    share, terms = (
        (np.abs(signed_weights) / np.abs(signed_weights).sum()).astype(design.dtype),
        design.shape[1],
    )
    # Shrinking a long row changes no sign, and takes away the sway of an outlier or a pole.
    lengths = np.sqrt(np.einsum("ctp,ctp->cp", design, design) / (2 * terms))
    design = (
        design * (np.sign(signed_weights).astype(design.dtype) / np.maximum(lengths, 1))[:, None]
    )
    precision = np.finfo(design.dtype)
    ridge, certain = precision.resolution * np.eye(terms), -2 * np.log(precision.eps)
    beta, odds = np.zeros((len(design), 1, terms), design.dtype), np.zeros_like(design[:, :1])
    for _ in range(steps):
        wrong = 1 / (1 + np.exp(odds))
        hessian = (design * (share * wrong * (1 - wrong))) @ design.transpose(0, 2, 1)
        score = design @ (share * wrong).transpose(0, 2, 1)
        beta += np.linalg.solve(hessian * (1 + ridge) + ridge**2, score).transpose(0, 2, 1)
        odds = (beta @ design).clip(-certain, certain)
    losses = np.log(1 + np.exp(-odds[:, 0])) @ share
    return beta[:, 0].astype(float), np.nan_to_num(losses.astype(float), nan=np.inf)


def regression_line(at: Columns, signed_weights: Floats) -> list[float]:
    """Return logistic regression's boundary: its angle in the first two columns, its offset, and
    the factor of each further column."""
    design = np.array([[*at, np.ones(len(signed_weights))]])
    first, second, *rest, constant = logistic(design, signed_weights, _CONVERGING_STEPS)[0][0]
    length = np.hypot(first, second) or 1
    return [float(np.arctan2(first, -second)), *(float(k / length) for k in (constant, *rest))]
