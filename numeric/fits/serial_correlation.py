"""The exact distribution of the Durbin–Watson statistic for one design, with independent normal errors.

D is Σλz²/Σz² for standard normal z, where the λ are the eigenvalues of the differencing form on the
residuals' space. So P(D < d) is the chance that Σ(λ − d)z² is negative.
"""

import numpy as np

from numeric.arithmetic.exact import Floats

_REACH, _HALVINGS = 70, 60


def eigenvalues_by_projection(design: Floats) -> Floats:
    """Of MAM, where M makes residuals. The design's own directions give zeros, which come first."""
    basis = np.linalg.qr(design / np.linalg.norm(design, axis=0))[0]
    differences = np.diff(np.eye(len(design)) - basis @ basis.T, axis=0)
    return np.asarray(np.linalg.eigvalsh(differences.T @ differences)[design.shape[1] :], dtype=float)


def eigenvalues_by_basis(design: Floats) -> Floats:
    """As the squared singular values of the differences of a basis for the residuals."""
    rest = np.linalg.svd(design / np.linalg.norm(design, axis=0))[0][:, design.shape[1] :]
    return np.asarray(np.linalg.svd(np.diff(rest, axis=0), compute_uv=False)[::-1] ** 2)


def chance_negative(weights: Floats, step: float = 0.05) -> float:
    """P(Σ weight × z² < 0), by inverting the moment generating function.

    The line of integration runs through the saddle point, so that a tiny chance keeps its digits.
    """
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.min() < 0)
    edge = 1 / (2 * weights.min())
    low, high = edge, 0.0
    for _ in range(_HALVINGS):
        point = (low + high) / 2
        low, high = (low, point) if (weights / (1 - 2 * point * weights)).sum() > 1 / point else (point, high)
    curvature = (2 * (weights / (1 - 2 * point * weights)) ** 2).sum() + 1 / point**2
    width, places = min(curvature**-0.5, point - edge), np.arange(step / 2, _REACH, step)
    line = point + 1j * width * np.sinh(places)
    generating = np.exp(-np.log(1 - 2 * np.outer(line, weights)).sum(axis=1) / 2)
    return min(1.0, float(((generating / -line).real * width * np.cosh(places)).sum() * step / np.pi))
