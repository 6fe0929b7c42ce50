"""The error sum of squares of a standardized power of the response, as a function of the power."""

from collections.abc import Callable

import numpy as np
from scipy import special

from numeric.arithmetic.exact import Floats
from numeric.fits.least_squares import QRFit

_WIDEST = 10.0
_LARGEST_EXPONENT = 100
_GRID_POINTS = 81
_HALVINGS = 48


def crossing(function: Callable[[float], float], below: float, above: float) -> float:
    """By bisection, from a point where the function is negative and one where it is positive."""
    for _ in range(_HALVINGS):
        middle = (below + above) / 2
        below, above = (middle, above) if function(middle) < 0 else (below, middle)
    return (below + above) / 2


class Profile:
    def __init__(self, table: Floats, spans_constant: bool) -> None:
        """`table` holds the regressors and, last, the positive response."""
        logs = np.log(table[:, -1])
        self.geometric_mean = float(np.exp(logs.mean()))
        self._logs = logs - logs.mean()
        # Where the model absorbs the family's constant, leaving it out saves digits.
        self._origin = 0.0 if spans_constant else -float(logs.mean())
        self._basis = QRFit(table[:, :-1], table[:, -1]).basis
        sizes = np.abs(self._logs).max(), abs(self._origin), np.abs(logs).max() / 2
        self.limit = float(min(_WIDEST, _LARGEST_EXPONENT / max(*sizes, 1)))

    def _residuals(self, values: Floats) -> Floats:
        return np.asarray(self.geometric_mean * (values - self._basis @ (self._basis.T @ values)))

    def _transformed(self, power: float) -> Floats:
        own, origin = (x * special.exprel(power * x) for x in (self._logs, self._origin))
        return np.asarray(own - origin)

    def sse(self, power: float) -> float:
        return float(np.sum(self._residuals(self._transformed(power)) ** 2))

    def slope(self, power: float) -> float:
        own, origin = (x**2 * _exprel_slope(power * np.asarray(x)) for x in (self._logs, self._origin))
        return 2 * float(self._residuals(self._transformed(power)) @ self._residuals(own - origin))

    def bracket(self) -> tuple[float, float] | None:
        """The neighbours of a grid's lowest point. None if SSE still falls at the end of the range."""
        grid = np.linspace(-self.limit, self.limit, _GRID_POINTS)
        best = int(np.argmin([self.sse(power) for power in grid]))
        low, high = float(grid[max(best - 1, 0)]), float(grid[min(best + 1, len(grid) - 1)])
        return (low, high) if self.slope(low) < 0 < self.slope(high) else None

    def by_golden_section(self, low: float, high: float) -> float:
        """The minimum again, from values of SSE alone."""
        ratio = (5**0.5 - 1) / 2
        inner = low + ratio * (high - low)
        least = self.sse(inner)
        while abs(high - low) > 1e-7:
            other = high - ratio * (high - low)
            if (value := self.sse(other)) < least:
                high, inner, least = inner, other, value
            else:
                low, high = high, other
        return inner

    def end(self, best: float, level: float, direction: int) -> float | None:
        """Where SSE rises to the level, on one side of its minimum. None if it never does in the range."""
        edge = direction * self.limit
        return crossing(lambda x: self.sse(x) - level, best, edge) if self.sse(edge) > level else None


def _exprel_slope(x: Floats) -> Floats:
    """The derivative of (eˣ − 1)/x, by its series where the formula would cancel."""
    is_small = np.abs(x) < 1e-3
    series = 1 / 2 + x * (1 / 3 + x * (1 / 8 + x / 30))
    return np.where(is_small, series, (np.exp(x) - special.exprel(x)) / np.where(is_small, 1, x))
